"""Moved."""

# ruff: noqa: F401
from hashbench.datasets.catalogue import Download, Entry

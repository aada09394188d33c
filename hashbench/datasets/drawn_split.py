"""Moved."""

# ruff: noqa: F401
from hashbench.datasets.splits import DrawnSplit

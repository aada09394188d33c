"""Moved."""

# ruff: noqa: F401
from hashbench.datasets.inspection import describe_dataset, describe_library

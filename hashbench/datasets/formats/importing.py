"""Moved."""

from hashbench.datasets.importing.reading import import_dataset

__all__ = ["import_dataset"]

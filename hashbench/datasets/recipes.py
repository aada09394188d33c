"""Moved."""

from hashbench.datasets.catalogue import recipe_for

__all__ = ["recipe_for"]

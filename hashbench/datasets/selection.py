"""Moved."""

# ruff: noqa: F401
from hashbench.datasets.dataset import select_view, select_views
from hashbench.datasets.preprocessing import EVERY_VIEW, select_steps
from hashbench.datasets.splits import select_split

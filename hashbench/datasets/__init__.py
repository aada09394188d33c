"""Datasets: their type, store, splits, importers and catalogue."""

from hashbench.datasets.dataset import Dataset, Split
from hashbench.datasets.library import MissingDataset, load_dataset, locate_dataset, save_dataset

__all__ = ["Dataset", "MissingDataset", "Split", "load_dataset", "locate_dataset", "save_dataset"]

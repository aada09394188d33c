"""Datasets: their type, store, splits, importers and catalogue."""

"""Moved."""

from hashbench.datasets.importing.codes import OutsideCodes, ReadOptions, read_codes

__all__ = ["OutsideCodes", "ReadOptions", "read_codes"]

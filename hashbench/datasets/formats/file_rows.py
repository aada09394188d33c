"""A large matrix that stays in its file while it is imported, and is read a block of rows at a time."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hashbench.core.arrays import RowSource
from hashbench.datasets.sizes import check_fits

LEFT_IN_FILE_FROM_BYTES = 2**26
_GATHERED_BYTES = 2**18  # scattered rows that lie this close are read together


class FileRows(RowSource):
    """`read(start, stop)` gives those rows. A memory map would count in full against a cap on memory."""

    def __init__(
        self, shape: tuple[int, int], dtype: DTypeLike, read: Callable[[int, int], NDArray[Any]]
    ) -> None:
        self.shape, self.dtype, self._read = shape, np.dtype(dtype), read

    def __getitem__(self, rows: Any) -> NDArray[Any]:
        row_bytes = self.shape[1] * self.dtype.itemsize
        if isinstance(rows, slice) and rows.step is None:
            start, stop, _ = rows.indices(len(self))
            check_fits((stop - start) * row_bytes)
            return self._read(start, stop).reshape(-1, self.shape[1]).astype(self.dtype, copy=False)
        wanted = np.arange(len(self))[rows]
        return self._gathered(wanted, wanted * row_bytes // _GATHERED_BYTES)


def leave_in_file(
    shape: tuple[int, ...], dtype: np.dtype[Any], read: Callable[[int, int], NDArray[Any]]
) -> FileRows | None:
    """None unless the array is large and plainly features, with items as rows."""
    width = prod(shape[1:])
    if dtype.kind not in "iuf" or width not in shape[1:] or not 1 < width <= shape[0]:
        return None
    if shape[0] * width * dtype.itemsize < LEFT_IN_FILE_FROM_BYTES:
        return None
    rows = FileRows((shape[0], width), dtype, read)
    return None if np.isin(rows[:64], (-1, 0, 1)).all() else rows  # those may be labels

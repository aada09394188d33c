"""Joining a view's parts, and holding a large one in the least memory that loses nothing."""

from collections.abc import Sequence
from itertools import accumulate
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Bits, Indices, Matrix, RowSource, View, row_blocks
from hashbench.core.linalg import SPARSE_BELOW
from hashbench.datasets.formats.file_rows import FileRows
from hashbench.datasets.store import as_features

_LARGE = 2**22  # entries; a smaller matrix stays as its file had it
_SAMPLE_STEP = 16  # every such row is counted, to judge whether a matrix is sparse


def loaded(value: View) -> Matrix:
    """In memory, wherever it was."""
    return value[:] if isinstance(value, RowSource) else value


def chosen_items(value: View, n_items: int, chosen: Indices) -> View:
    """Keep the chosen ones of `n_items`, be they rows or columns. A value of another size stays whole."""
    if n_items not in value.shape[:2]:
        return value
    return value[chosen] if value.shape[0] == n_items else loaded(value)[:, chosen]


def join_rows(pieces: Sequence[Matrix]) -> Matrix:
    """One under another; sparse if any is."""
    if all(isinstance(piece, np.ndarray) for piece in pieces):
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
    return sparse.csr_array(sparse.vstack([sparse.csr_array(piece) for piece in pieces], format="csr"))


def join_features(pieces: Sequence[View]) -> tuple[View, Bits]:
    """A view, and which items have it. A row that is all NaN marks one that does not, and becomes zeros."""
    ends = list(accumulate(piece.shape[0] for piece in pieces))
    if any(map(sparse.issparse, pieces)):
        return join_rows(list(map(loaded, pieces))), np.ones(ends[-1], dtype=bool)
    present = np.concatenate([~_all_nan(piece[rows]) for piece in pieces for rows in _blocks(piece)])
    if len(pieces) == 1 and present.all():
        return pieces[0], present

    def read(start: int, stop: int) -> NDArray[Any]:
        firsts = zip(pieces, [0, *ends], strict=False)
        rows = np.concatenate(
            [piece[max(start - first, 0) : max(stop - first, 0)] for piece, first in firsts]
        )
        rows[~present[start:stop]] = 0
        return rows

    joined = FileRows(
        (ends[-1], pieces[0].shape[1]), np.result_type(*(piece.dtype for piece in pieces)), read
    )
    return (joined if any(isinstance(piece, RowSource) for piece in pieces) else joined[:]), present


def _all_nan(block: NDArray[Any]) -> Bits:
    absent = np.isnan(block[:, 0])
    absent[absent] = np.isnan(block[absent]).all(axis=1)
    return absent


def _blocks(features: View) -> list[slice]:
    """Small ones, which also turn MATLAB's columns to rows within the processor's cache."""
    size = max(1, 2**18 // features.shape[1] // _SAMPLE_STEP) * _SAMPLE_STEP
    return list(row_blocks(features.shape[0], size))


def sparse_rows(matrix: NDArray[Any]) -> sparse.csr_array:
    """As `csr_array(matrix)`, which is several times slower."""
    flat = matrix.ravel()
    places = np.flatnonzero(flat != 0)
    starts = np.searchsorted(places, np.arange(len(matrix) + 1) * matrix.shape[1])
    return sparse.csr_array((flat[places], places % matrix.shape[1], starts), shape=matrix.shape)


def compact(features: View) -> View:
    """A large matrix becomes sparse if it is mostly zeros, or single precision if that changes no value."""
    if sparse.issparse(features) or prod(features.shape) < _LARGE or features.dtype.kind not in "biuf":
        return as_features(loaded(features))
    blocks = _blocks(features)
    allowed = SPARSE_BELOW * len(range(0, len(features), _SAMPLE_STEP)) * features.shape[1]
    counts = accumulate(np.count_nonzero(features[rows][::_SAMPLE_STEP]) for rows in blocks)
    if features.dtype != np.float16 and all(count < allowed for count in counts):
        return as_features(join_rows([sparse_rows(features[rows]) for rows in blocks]))
    with np.errstate(over="ignore"):
        is_single = np.can_cast(features.dtype, np.float32) or all(
            ((block := features[rows]).astype(np.float32) == block).all() for rows in blocks
        )
    dtype = np.float32 if is_single else np.float64
    if isinstance(features, RowSource):
        return FileRows(features.shape, dtype, lambda start, stop: features[start:stop])
    if features.dtype == dtype and features.flags.c_contiguous:
        return features
    converted = np.empty(features.shape, dtype)
    for rows in blocks:
        converted[rows] = features[rows]
    return converted

"""Joining blocks of rows, and holding large matrices in the least memory that loses nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Matrix, row_blocks
from hashbench.datasets.store import as_features

_LARGE = 2**22  # entries; a smaller matrix stays as its file had it
_SPARSE_BELOW = 0.1


def join_rows(pieces: Sequence[Matrix]) -> Matrix:
    if all(isinstance(piece, np.ndarray) for piece in pieces):
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
    return sparse.csr_array(sparse.vstack([sparse.csr_array(piece) for piece in pieces], format="csr"))


def sparse_rows(matrix: NDArray[Any]) -> sparse.csr_array:
    """As `csr_array(matrix)`, which is several times slower."""
    by_columns = matrix.flags.f_contiguous and not matrix.flags.c_contiguous
    lines = matrix.T if by_columns else matrix
    flat = lines.ravel()
    places = np.flatnonzero(flat != 0)
    starts = np.searchsorted(places, np.arange(len(lines) + 1) * lines.shape[1])
    result = sparse.csr_array((flat[places], places % lines.shape[1], starts), shape=lines.shape)
    return result.T.tocsr() if by_columns else result


def compact(features: Matrix) -> Matrix:
    """A large matrix becomes sparse if it is mostly zeros, or single precision if that changes no value."""
    if not isinstance(features, np.ndarray) or features.size < _LARGE or features.dtype.kind not in "biuf":
        return as_features(features)
    if (
        features.dtype != np.float16
        and np.count_nonzero(features[::16]) < _SPARSE_BELOW * features[::16].size
    ):
        return as_features(sparse_rows(features))
    if features.dtype == np.float32 and features.flags.c_contiguous:
        return features
    single = np.empty(features.shape, dtype=np.float32)
    for block in row_blocks(len(features), 256):  # small blocks also turn MATLAB's columns to rows in cache
        with np.errstate(over="ignore"):
            single[block] = features[block]
        if not np.can_cast(features.dtype, np.float32) and (single[block] != features[block]).any():
            return as_features(features)
    return single

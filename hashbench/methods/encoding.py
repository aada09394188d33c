"""Between a dataset's rows and a method, a block at a time, so that a large view is never held whole."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Indices, View, as_float64, row_blocks
from hashbench.core.transforms import Transform
from hashbench.methods.base import ENCODING_BLOCK, Hasher, Role

Packed: TypeAlias = NDArray[np.uint8]

_READ_WHOLE_VALUES = 2**26  # a training set of up to so many is read before a method samples it


def compact(codes: NDArray[Any]) -> NDArray[Any]:
    """Bits packed into bytes. Vectors stay as they are."""
    return np.packbits(codes, axis=1) if codes.dtype == bool else codes


def encode_rows(
    hasher: Hasher,
    view: str,
    preprocessing: Transform,
    features: View,
    rows: Indices,
    role: Role | None = None,
) -> NDArray[Any]:
    """The `compact` codes of some rows of raw features."""
    codes = np.empty((0, -(-hasher.n_bits // 8)), dtype=np.uint8)
    for block in row_blocks(len(rows), ENCODING_BLOCK):
        coded = compact(hasher.encode(view, preprocessing(as_float64(features[rows[block]])), role))
        if block.start == 0:
            codes = np.empty((len(rows), coded.shape[1]), coded.dtype)
        codes[block] = coded
    return codes


def rows_to_read(hasher: Hasher, train: Indices, n_dims: int) -> tuple[Indices, list[str]]:
    """The training rows, and notes for the tables.

    A method's `sample_size` is drawn here if the training set is large, so that the rest is never read.
    """
    size = hasher.sample_size
    if size is None or len(train) <= size or len(train) * n_dims <= _READ_WHOLE_VALUES:
        return train, []
    sample = np.sort(np.random.default_rng(hasher.seed).choice(len(train), size, replace=False))
    return train[sample], [f"trained on a sample of {size:,} of the {len(train):,} items"]

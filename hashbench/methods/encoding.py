"""Between a dataset's rows and a method, a block at a time, so that a large view is never held whole."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Indices, View, as_float64, row_blocks
from hashbench.core.transforms import Transform
from hashbench.methods.base import ENCODING_BLOCK, Hasher, Role

Packed: TypeAlias = NDArray[np.uint8]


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

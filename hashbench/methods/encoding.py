"""From rows of raw features to packed codes."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Indices, Matrix, as_float64, row_blocks
from hashbench.core.transforms import Transform
from hashbench.methods.base import ENCODING_BLOCK, Hasher

Packed: TypeAlias = NDArray[np.uint8]


def pack(codes: Bits) -> Packed:
    return np.packbits(codes, axis=1)


def packed_codes(
    hasher: Hasher, view: str, preprocessing: Transform, features: Matrix, rows: Indices
) -> Packed:
    """A block at a time, so that a large database is never copied whole."""
    codes = np.empty((len(rows), -(-hasher.n_bits // 8)), dtype=np.uint8)
    for block in row_blocks(len(rows), ENCODING_BLOCK):
        codes[block] = pack(hasher.encode(view, preprocessing(as_float64(features[rows[block]]))))
    return codes

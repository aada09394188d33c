"""Between a dataset's rows and a method, a block at a time, so that a large view is never held whole."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Indices, Matrix, View, as_float64, row_blocks
from hashbench.core.progress import report_step
from hashbench.core.raw_views import RawView
from hashbench.core.transforms import Transform
from hashbench.methods.base import ENCODING_BLOCK, Hasher, Role

Packed: TypeAlias = NDArray[np.uint8]


def compact(codes: NDArray[Any]) -> NDArray[Any]:
    """Bits packed into bytes. Vectors stay as they are."""
    return np.packbits(codes, axis=1) if codes.dtype == bool else codes


def method_input(
    hasher: Hasher, view: str, preprocessing: Transform, stored: View | RawView, rows: Indices
) -> Matrix:
    """Some rows of a view, as `encode` takes them. Those of a view that it fine-tuned stay as they are."""
    return stored[rows] if view in hasher.raw_views_ else preprocessing(as_float64(stored[rows]))


def encode_rows(
    hasher: Hasher,
    view: str,
    preprocessing: Transform,
    features: View | RawView,
    rows: Indices,
    role: Role | None = None,
) -> NDArray[Any]:
    """The `compact` codes of some rows of raw features."""
    codes = np.empty((0, -(-hasher.n_bits // 8)), dtype=np.uint8)
    for block in row_blocks(len(rows), ENCODING_BLOCK):
        coded = compact(
            hasher.encode(view, method_input(hasher, view, preprocessing, features, rows[block]), role)
        )
        if block.start == 0:
            codes = np.empty((len(rows), coded.shape[1]), coded.dtype)
        codes[block] = coded
        if view in hasher.raw_views_:  # a backbone is slow
            report_step("coding item", block.stop, len(rows))
    return codes

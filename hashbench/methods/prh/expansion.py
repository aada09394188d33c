"""Sums of Cauchy kernels in single precision. Import this module late: it loads numba.

BLAS would do the products, but it rounds a row differently according to its place in the batch, and in
single precision that is enough to flip a bit now and then. These loops treat every row alike.

Anchors come in tiles that stay in the processor's cache. A row times a tile gives the kernels' denominators.
"""

from functools import partial

import numpy as np

from hashbench.core.arrays import Indices, Singles
from hashbench.core.compiling import compiled

TILE = 256  # anchors
ROWS = 16  # that share one pass over a tile
UNROLLED = 8  # dimensions, of which dense rows must have a multiple

kernel = partial(compiled, fastmath=True, error_model="numpy")


@partial(kernel, inline="always")
def _add_terms(denominators: Singles, weights: Singles, outputs: Singles) -> None:
    for anchor in range(TILE):
        denominators[anchor] = np.float32(1) / denominators[anchor]
    for output in range(len(outputs)):
        total = np.float32(0)
        for anchor in range(TILE):
            total += denominators[anchor] * weights[output, anchor]
        outputs[output] += total


@kernel
def expand_dense(rows: Singles, anchors: Singles, weights: Singles) -> Singles:
    """`anchors` is tiles x dimensions x TILE, and `weights` is tiles x outputs x TILE."""
    outputs = np.zeros((len(rows), weights.shape[1]), np.float32)
    sums = np.empty((ROWS, TILE), np.float32)
    for first in range(0, len(rows), ROWS):
        count = min(ROWS, len(rows) - first)
        for tile in range(len(anchors)):
            sums[:] = 0
            for dimension in range(0, rows.shape[1], UNROLLED):
                block = anchors[tile, dimension : dimension + UNROLLED].ravel()
                for row in range(count):
                    x0, x1, x2, x3, x4, x5, x6, x7 = rows[first + row, dimension : dimension + UNROLLED]
                    for a in range(TILE):
                        total = sums[row, a] + x0 * block[a] + x1 * block[a + TILE]
                        total += x2 * block[a + 2 * TILE] + x3 * block[a + 3 * TILE]
                        total += x4 * block[a + 4 * TILE] + x5 * block[a + 5 * TILE]
                        sums[row, a] = total + x6 * block[a + 6 * TILE] + x7 * block[a + 7 * TILE]
            for row in range(count):
                _add_terms(sums[row], weights[tile], outputs[first + row])
    return outputs


@kernel
def expand_sparse(
    values: Singles, columns: Indices, starts: Indices, anchors: Singles, weights: Singles
) -> Singles:
    """The same, for the three arrays of CSR rows."""
    outputs = np.zeros((len(starts) - 1, weights.shape[1]), np.float32)
    sums = np.empty(TILE, np.float32)
    for tile in range(len(anchors)):
        for row in range(len(outputs)):
            sums[:] = 0
            for place in range(starts[row], starts[row + 1]):
                value, line = values[place], anchors[tile, columns[place]]
                for anchor in range(TILE):
                    sums[anchor] += value * line[anchor]
            _add_terms(sums, weights[tile], outputs[row])
    return outputs

"""The compiled product with a hypergraph's Laplacian. Importing this module loads numba."""

from functools import partial
from typing import Any

import numpy as np

from hashbench.core.arrays import Floats
from hashbench.core.compiling import compiled


@partial(compiled, fastmath={"contract"})
def subtract_spread(starts: Any, members: Any, weights: Floats, vectors: Floats, out: Floats) -> None:
    """out -= F F' vectors, where F is stored by column and each column is a hyperedge.

    The product waits on memory. A hyperedge's sum goes straight back to its members, so F' vectors, which has
    a row for each hyperedge, is never stored or searched.
    """
    total = np.empty(vectors.shape[1], vectors.dtype)
    for edge in range(len(starts) - 1):
        # Unsigned indices spare numba its test for negative ones.
        entries = range(np.uintp(starts[edge]), np.uintp(starts[edge + 1]))
        total[:] = 0
        for entry in entries:
            item, weight = np.uintp(members[entry]), weights[entry]
            for column in range(len(total)):
                total[column] += weight * vectors[item, column]
        for entry in entries:
            item, weight = np.uintp(members[entry]), weights[entry]
            for column in range(len(total)):
                out[item, column] -= weight * total[column]

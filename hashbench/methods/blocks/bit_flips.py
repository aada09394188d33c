"""The compiled inner loop of DLFH. Importing this module loads numba."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Singles
from hashbench.core.compiling import compiled


@partial(compiled, fastmath={"reassoc", "contract"})
def flip_bits(
    codes: Singles,
    partners: Singles,
    distances: NDArray[np.int32],
    related: Bits,
    chance: Singles,
    inertia: float,
) -> None:
    """Update each item's bits in turn, in place, each seeing the flips before it.

    `partners` is bits x sampled items. `distances` and `related` are items x sampled items, and
    `chance[d]` is the modelled probability that two items at Hamming distance d are related.
    """
    n_bits, n_partners = partners.shape
    surprise = np.empty(n_partners, dtype=np.float32)
    for item in range(len(codes)):
        distance, stale = distances[item], True
        for bit in range(n_bits):
            if stale:
                for j in range(n_partners):
                    surprise[j] = np.float32(related[item, j]) - chance[np.uint32(distance[j])]
            gradient = np.float32(0)
            for j in range(n_partners):
                gradient += surprise[j] * partners[bit, j]
            sign = codes[item, bit]
            stale = sign * gradient + inertia < 0
            if stale:
                codes[item, bit] = -sign
                for j in range(n_partners):
                    distance[j] += np.int32(sign * partners[bit, j])

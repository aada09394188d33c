"""The scan behind `nearest`. A key is a distance and a row in one integer, so keys sort as results should."""

from typing import Any

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from hashbench.core.compiling import kernel, step
from hashbench.metrics.hamming.intrinsics import popcount

ROW_BITS = 40

_CHUNK = 128  # items that are passed over together if none is near enough
_TILE_BYTES = 2**15


def smallest_keys(queries: NDArray[Any], database: NDArray[Any], top: int) -> NDArray[np.int64]:
    """Each query's `top` smallest keys, in no order."""
    heaps = np.full((len(queries), min(top, len(database))), 2**62, dtype=np.int64)
    tile = _CHUNK * max(1, _TILE_BYTES // (_CHUNK * database[0].nbytes))
    width = database.shape[1]
    queries, database = queries.reshape(-1), database.reshape(-1)
    queries.flags.writeable = database.flags.writeable = False  # so one compiled form serves any array
    _scan(queries, database, (0,) * width, tile, np.empty(_CHUNK, dtype=np.int64), heaps)
    return heaps


@kernel
def _scan(
    queries: NDArray[Any],
    database: NDArray[Any],
    columns: tuple[int, ...],
    tile: int,
    distances: NDArray[np.int64],
    heaps: NDArray[np.int64],
) -> None:
    """A tuple's length is part of its type, so the compiler knows the width and vectorises across items."""
    width = len(columns)
    n_items = len(database) // width
    for start in range(0, n_items, tile):
        for query in range(len(heaps)):
            for first in range(start, min(start + tile, n_items), _CHUNK):
                size, bound, signs = min(_CHUNK, n_items - first), heaps[query, 0] >> ROW_BITS, 0
                for k in range(size):
                    distance = 0
                    for column in range(width):
                        item = database[uintp((first + k) * width + column)]
                        distance += popcount(queries[uintp(query * width + column)] ^ item)
                    distances[k] = distance
                    signs |= distance - bound
                if signs >= 0:
                    continue
                for k in range(size):
                    if distances[k] < bound:
                        _replace_largest(heaps, query, distances[k] << ROW_BITS | first + k)
                        bound = heaps[query, 0] >> ROW_BITS


@step
def _replace_largest(heaps: NDArray[np.int64], query: int, key: int) -> None:
    place, child, size = 0, 1, heaps.shape[1]
    while child < size:
        child += heaps[query, uintp(min(child + 1, size - 1))] > heaps[query, uintp(child)]
        if heaps[query, uintp(child)] <= key:
            break
        heaps[query, uintp(place)] = heaps[query, uintp(child)]
        place, child = child, 2 * child + 1
    heaps[query, uintp(place)] = key

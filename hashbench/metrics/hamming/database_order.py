"""`ties: index`: a second pass that gives each hit its rank when ties keep the database's order.

Each distance has a counter, with the hits so far in its upper half and the items so far in its lower. It
starts from the totals of all smaller distances, which the count table gives.
"""

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from hashbench.core.arrays import Indices
from hashbench.core.compiling import kernel
from hashbench.metrics.hamming.codes import PackedCodes, Words
from hashbench.metrics.hamming.counting import ClassPlanes
from hashbench.metrics.hamming.intrinsics import lowest_set_bit, popcount
from hashbench.metrics.measures import HitList, within_radii

_CHUNK = 512


def list_hits(
    queries: PackedCodes, database: PackedCodes, classes: ClassPlanes, left_out: Indices, table: Indices
) -> HitList:
    """The planes of `classes` are in the database's own order."""
    items, hits = within_radii(table)
    starts = np.append(0, hits[:, -1].cumsum())
    counters = np.pad((hits << 32) + items, ((0, 0), (1, 0))) + (starts[:-1, None] << 32)
    found = HitList(starts, np.empty(starts[-1], dtype=np.int32), np.ones(starts[-1], dtype=np.int32))
    chunk, is_graded = np.zeros((2, _CHUNK), dtype=np.intp), table.shape[2] > 2
    _rank_hits(queries.words, database.columns, *classes, left_out, is_graded, counters, chunk, *found[1:])
    return found


@kernel
def _rank_hits(
    queries: Words,
    columns: Words,
    planes: Words,
    starts: Indices,
    rows: Indices,
    left_out: Indices,
    is_graded: bool,
    counters: Indices,
    chunk: Indices,
    ranks: NDArray[np.int32],
    grades: NDArray[np.int32],
) -> None:
    """chunk[0] takes some items' distances, and chunk[1] their counters as they stood.

    Stale distances past the database's end do no harm: they come last, and are not hits. The item that is
    left out is given a distance past all others.
    """
    for query in range(len(queries)):
        own = left_out[query]
        for first in range(0, columns.shape[1], _CHUNK):
            for column in range(len(columns)):
                code = queries[query, column]
                for k in range(min(_CHUNK, columns.shape[1] - first)):
                    differing = popcount(code ^ columns[column, uintp(first + k)])
                    chunk[0, k] = (chunk[0, k] if column else 0) + differing
            if first <= own < first + _CHUNK:
                chunk[0, uintp(own - first)] = counters.shape[1] - 1
            for start in range(0, _CHUNK, 64):
                word, hits = (first + start) >> 6, np.int64(0)
                for pair in range(starts[query], starts[query + 1]):
                    hits |= np.int64(planes[uintp(rows[uintp(pair)]), uintp(word)])
                if word == own >> 6:
                    hits &= ~(1 << (own & 63))
                for k in range(start, start + 64, 4):
                    # Read ahead of the stores, which some processors will not let a load overtake.
                    four = (
                        chunk[0, uintp(k)],
                        chunk[0, uintp(k + 1)],
                        chunk[0, uintp(k + 2)],
                        chunk[0, uintp(k + 3)],
                    )
                    bits = hits >> (k & 63)
                    for j in range(4):
                        counter = chunk[1, uintp(k + j)] = counters[query, uintp(four[j])]
                        counters[query, uintp(four[j])] = counter + ((bits >> j & 1) << 32) + 1
                while hits:
                    bit, hits = lowest_set_bit(hits), hits & hits - 1
                    counter = chunk[1, uintp(start + bit)]
                    ranks[uintp(counter >> 32)] = (counter & 2**32 - 1) + 1
                    if is_graded:
                        grade = 0
                        for pair in range(starts[query], starts[query + 1]):
                            grade += np.int64(planes[uintp(rows[uintp(pair)]), uintp(word)]) >> bit & 1
                        grades[uintp(counter >> 32)] = grade

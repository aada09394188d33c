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
from hashbench.metrics.hamming.counting import ClassPlanes, mark_hits
from hashbench.metrics.hamming.intrinsics import VECTOR_WORDS, lowest_set_bit, popcount
from hashbench.metrics.hamming.planes import STRIP_ITEMS
from hashbench.metrics.measures import within_radii
from hashbench.metrics.rankings import HitList


def list_hits(
    queries: PackedCodes, database: PackedCodes, classes: ClassPlanes, left_out: Indices, table: Indices
) -> HitList:
    """The planes of `classes` are in the database's own order."""
    items, hits = within_radii(table)
    starts = np.append(0, hits[:, -1].cumsum())
    counters = np.repeat(starts[:-1, None] << 32, table.shape[1] + 1, axis=1)
    counters[:, 1:] += (hits << 32) + items
    ranks = np.empty(starts[-1], dtype=np.int32)
    grades = np.empty(len(ranks) if table.shape[2] > 2 else 0, dtype=np.int32)
    chunk, is_hit = np.zeros((2, STRIP_ITEMS), dtype=np.intp), np.empty(VECTOR_WORDS, dtype=np.int64)
    _rank_hits(queries.words, database.columns, *classes, left_out, counters, chunk, is_hit, ranks, grades)
    return HitList(starts, ranks, grades)


@kernel
def _rank_hits(
    queries: Words,
    columns: Words,
    planes: Words,
    starts: Indices,
    rows: Indices,
    left_out: Indices,
    counters: Indices,
    chunk: Indices,
    is_hit: NDArray[np.int64],
    ranks: NDArray[np.int32],
    grades: NDArray[np.int32],
) -> None:
    """chunk[0] takes some items' distances, and chunk[1] their counters as they stood.

    Stale distances past the database's end do no harm: they come last, and are not hits. The item that is
    left out is given a distance past all others.
    """
    for query in range(len(queries)):
        own = left_out[query]
        for first in range(0, columns.shape[1], STRIP_ITEMS):
            for column in range(len(columns)):
                code = queries[query, column]
                for k in range(min(STRIP_ITEMS, columns.shape[1] - first)):
                    differing = popcount(code ^ columns[column, uintp(first + k)])
                    chunk[0, k] = (chunk[0, k] if column else 0) + differing
            if first <= own < first + STRIP_ITEMS:
                chunk[0, uintp(own - first)] = counters.shape[1] - 1
            mark_hits(planes, first // STRIP_ITEMS, rows, starts[query], starts[query + 1], is_hit, 0)
            for start in range(0, STRIP_ITEMS, 64):
                word, hits = (first + start) >> 6, is_hit[uintp(start >> 6)]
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
                    if len(grades):
                        grade = 0
                        for pair in range(starts[query], starts[query + 1]):
                            grade += np.int64(planes[uintp(rows[uintp(pair)]), uintp(word)]) >> bit & 1
                        grades[uintp(counter >> 32)] = grade

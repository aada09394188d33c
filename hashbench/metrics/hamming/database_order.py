"""`ties: index`: a second pass that gives each hit its rank when ties keep the database's order.

Each distance has a counter, with the place of its next hit in the upper half and the rank of its next item in
the lower. It starts from the totals of all smaller distances, which the count table gives.
"""

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from hashbench.core.arrays import Indices
from hashbench.core.compiling import aligned_empty, kernel
from hashbench.metrics.hamming.codes import PackedCodes, Words
from hashbench.metrics.hamming.counting import ClassPlanes
from hashbench.metrics.hamming.intrinsics import lowest_set_bit, popcount
from hashbench.metrics.hamming.planes import STRIP_ITEMS
from hashbench.metrics.measures import within_radii
from hashbench.metrics.rankings import HitList, ItemGroups


def list_hits(
    queries: PackedCodes,
    database: PackedCodes,
    classes: ClassPlanes,
    left_out: Indices,
    table: Indices,
    groups: ItemGroups,
) -> HitList:
    """The planes of `classes` are in the database's own order."""
    items, hits = np.zeros((2, len(queries), table.shape[1] + 1), dtype=np.intp)
    items[:, 1:], hits[:, 1:] = within_radii(table)
    found = HitList.empty(len(queries), hits.max() + 1, table.shape[2] > 2, len(groups))
    counters = (hits << 32) + items + 1
    distances, drawn = aligned_empty((STRIP_ITEMS,), np.uint16), aligned_empty((STRIP_ITEMS,), np.intp)
    given = queries.words, database.columns, *classes, left_out, groups
    _rank_hits(*given, counters, distances, drawn, found.ranks, found.grades, found.groups)
    return found


@kernel
def _rank_hits(
    queries: Words,
    columns: Words,
    planes: Words,
    starts: Indices,
    rows: Indices,
    left_out: Indices,
    groups: ItemGroups,
    counters: Indices,
    distances: NDArray[np.uint16],
    drawn: Indices,
    ranks: NDArray[np.int32],
    grades: NDArray[np.int32],
    ranked: ItemGroups,
) -> None:
    """`distances` takes those of a strip of items, and `drawn` the counter that each item found.

    The item that is left out, and the places past the database's end, get a distance beyond all others.
    """
    beyond = counters.shape[1] - 1
    for query in range(len(queries)):
        own = left_out[query]
        for first in range(0, columns.shape[1], STRIP_ITEMS):
            size = min(STRIP_ITEMS, columns.shape[1] - first)
            distances[size:] = beyond
            for column in range(len(columns)):
                code = queries[query, column]
                for k in range(size):
                    differing = popcount(code ^ columns[column, uintp(first + k)])
                    distances[k] = (distances[k] if column else 0) + differing
            if first <= own < first + size:
                distances[uintp(own - first)] = beyond
            for start in range(0, STRIP_ITEMS, 64):
                word, hits = uintp((first + start) >> 6), np.int64(0)
                for each in range(starts[query], starts[query + 1]):
                    hits |= np.int64(planes[uintp(rows[uintp(each)]), word])
                if first + start <= own < first + start + 64:
                    hits &= ~(1 << (own & 63))
                for k in range(start, start + 64, 4):
                    # Read ahead of the stores, which some processors will not let a load overtake.
                    four = (
                        distances[uintp(k)],
                        distances[uintp(k + 1)],
                        distances[uintp(k + 2)],
                        distances[uintp(k + 3)],
                    )
                    bits = hits >> (k & 63)
                    for j in range(4):
                        counter = drawn[uintp(k + j)] = counters[query, uintp(four[j])]
                        counters[query, uintp(four[j])] = counter + ((bits >> j & 1) << 32) + 1
                while hits:
                    bit, hits = lowest_set_bit(hits), hits & hits - 1
                    counter = drawn[uintp(start + bit)]
                    ranks[query, uintp(counter >> 32)] = np.int32(counter)
                    if grades.shape[1]:
                        grade = 0
                        for each in range(starts[query], starts[query + 1]):
                            grade += np.int64(planes[uintp(rows[uintp(each)]), word]) >> bit & 1
                        grades[query, uintp(counter >> 32)] = grade
            if len(groups):
                for k in range(size):
                    ranked[query, uintp(np.int32(drawn[k]) - 1)] = groups[uintp(first + k)]

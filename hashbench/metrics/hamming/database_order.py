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
from hashbench.metrics.hamming.intrinsics import popcount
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
    # Queries go in pairs, so that one is served while the other waits for a counter.
    pairs = np.arange(len(queries) + len(queries) % 2).clip(max=len(queries) - 1).reshape(-1, 2)
    room = found.ranks.shape[1] + hits.shape[1]
    places = hits[pairs] + np.arange(hits.shape[1]) + np.array([[0], [room]])
    counters = ((places << 32) + items[pairs] + 1).reshape(len(pairs), -1)
    chunk, lists = aligned_empty((2, 2, STRIP_ITEMS), np.uint16), np.empty((2, 2 * room), dtype=np.int32)
    given = queries.words, database.columns, *classes, left_out, groups
    _rank_hits(pairs, *given, hits, counters, chunk, lists, found.ranks, found.grades, found.groups)
    return found


@kernel
def _rank_hits(
    pairs: Indices,
    queries: Words,
    columns: Words,
    planes: Words,
    starts: Indices,
    rows: Indices,
    left_out: Indices,
    groups: ItemGroups,
    hits: Indices,
    counters: Indices,
    chunk: NDArray[np.uint16],
    lists: NDArray[np.int32],
    ranks: NDArray[np.int32],
    grades: NDArray[np.int32],
    ranked: ItemGroups,
) -> None:
    """`chunk` takes which counter and which grade some items have. One that is left out gets the last.

    `lists` takes ranks and grades. To spare a branch, a miss is written there too, and the next hit over it.
    Each distance therefore has one place more than it has hits.
    """
    n_counters = hits.shape[1]
    for pair in range(len(pairs)):
        both = uintp(pairs[pair, 0]), uintp(pairs[pair, 1])
        for first in range(0, columns.shape[1], STRIP_ITEMS):
            size = min(STRIP_ITEMS, columns.shape[1] - first)
            for turn in range(2):
                query = pairs[pair, turn]
                for k in range(STRIP_ITEMS):
                    chunk[turn, 0, k], chunk[turn, 1, k] = turn * n_counters, 0
                for column in range(len(columns)):
                    code = queries[query, column]
                    for k in range(size):
                        chunk[turn, 0, k] += popcount(code ^ columns[column, uintp(first + k)])
                for each in range(starts[query], starts[query + 1]):
                    for start in range(0, STRIP_ITEMS, 64):
                        members = np.int64(planes[uintp(rows[uintp(each)]), uintp(first + start >> 6)])
                        for bit in range(64):
                            chunk[turn, 1, uintp(start + bit)] += members >> bit & 1
                own = left_out[query] - first
                if 0 <= own < size:
                    chunk[turn, 0, own], chunk[turn, 1, own] = (turn + 1) * n_counters - 1, 0
            for k in range(size):
                for turn in range(2):
                    cell, grade = chunk[turn, 0, k], chunk[turn, 1, k]
                    counter = counters[pair, cell]
                    counters[pair, cell] = counter + (min(grade, 1) << 32) + 1
                    lists[0, uintp(counter >> 32)] = counter
                    if grades.shape[1]:
                        lists[1, uintp(counter >> 32)] = grade
                    if len(groups):
                        ranked[both[turn], uintp(np.int32(counter) - 1)] = groups[uintp(first + k)]
        for turn in range(2):
            query = pairs[pair, turn]
            for distance in range(n_counters - 1):
                shift = turn * lists.shape[1] // 2 + distance
                for hit in range(hits[query, distance], hits[query, distance + 1]):
                    ranks[query, uintp(hit)] = lists[0, uintp(hit + shift)]
                    if grades.shape[1]:
                        grades[query, uintp(hit)] = lists[1, uintp(hit + shift)]

"""`ties: index`: a second pass that gives each relevant item its rank when ties keep the database's order.

Each distance has a counter, with the hits so far in its upper half and the items so far in its lower. It
starts from the totals of all smaller distances, which the count table gives.
"""

import numpy as np
from numpy import uint64, uintp

from hashbench.core.arrays import Floats, Indices
from hashbench.metrics.hamming.codes import PackedCodes
from hashbench.metrics.hamming.intrinsics import VECTOR_WORDS, kernel, lowest_set_bit, popcount, step, store
from hashbench.metrics.hamming.planes import PLANE_WORDS, Queries, Words, relevance
from hashbench.metrics.scores import ANY_HIT, HITS, PRECISION_MEAN, PRECISION_SUM

_CHUNK = 64 * VECTOR_WORDS


def tally_in_order(
    queries: Queries, database: PackedCodes, class_tiles: Words, table: Indices, cutoffs: Indices, out: Floats
) -> None:
    """Fill `out` as `tally_runs` does. `class_tiles` is in the database's own order."""
    counts = (table[:, :, 1] << 32) + table[:, :, 0] + table[:, :, 1]
    counters = counts.cumsum(axis=1) - counts
    last_early_rank = cutoffs[-2] if len(cutoffs) > 1 else 0
    ranks = np.empty(last_early_rank + 1, dtype=np.intp)
    chunk, relevant = np.zeros((2, _CHUNK), dtype=np.intp), np.empty(VECTOR_WORDS, dtype=uint64)
    words, starts, planes = queries.codes.words, queries.starts, queries.class_planes
    _tally(
        words, starts, planes, database.columns, class_tiles, counters, cutoffs, ranks, chunk, relevant, out
    )


@kernel
def _tally(
    queries: Words,
    starts: Indices,
    class_planes: Indices,
    columns: Words,
    class_tiles: Words,
    counters: Indices,
    cutoffs: Indices,
    ranks: Indices,
    chunk: Indices,
    relevant: Words,
    out: Floats,
) -> None:
    """ranks[h] is the rank of hit h. It is kept only where a cut-off short of the whole database needs it."""
    for query in range(len(queries)):
        all_hits, early_hits, all_precisions = 0, 0, 0.0
        for first in range(0, columns.shape[1], _CHUNK):
            for column in range(len(columns)):
                code = queries[query, column]
                for k in range(min(_CHUNK, columns.shape[1] - first)):
                    differing = popcount(code ^ columns[column, uintp(first + k)])
                    chunk[0, k] = (chunk[0, k] if column else 0) + differing
            tile, word = first // 64 // PLANE_WORDS, first // 64 % PLANE_WORDS
            store(
                relevant,
                0,
                relevance(class_tiles, tile, word, class_planes, starts[query], starts[query + 1]),
            )
            for word in range(VECTOR_WORDS):
                bits = np.int64(relevant[word])
                _advance(counters, query, chunk, 64 * word, bits)
                while bits:
                    counter = chunk[1, uintp(64 * word + lowest_set_bit(bits))]
                    hit, rank, bits = counter >> 32, counter & 2**32 - 1, bits & bits - 1
                    all_hits, all_precisions = all_hits + 1, all_precisions + hit / rank
                    if rank < len(ranks):
                        ranks[uintp(hit)] = rank
                        early_hits += 1

        hits, precisions = 0, 0.0
        for column in range(len(cutoffs)):
            if column == len(cutoffs) - 1:
                hits, precisions = all_hits, all_precisions
            while hits < early_hits and ranks[hits + 1] <= cutoffs[column]:
                hits += 1
                precisions += hits / ranks[hits]
            out[query, column, HITS] = hits
            out[query, column, PRECISION_SUM] = precisions
            out[query, column, PRECISION_MEAN] = precisions / hits if hits else 0.0
            out[query, column, ANY_HIT] = hits > 0


@step
def _advance(counters: Indices, query: int, chunk: Indices, start: int, bits: np.int64) -> None:
    """Count 64 items by their distances in chunk[0], and leave each one's counter in chunk[1].

    Stale distances past the database's end do no harm: they come last, and are not relevant.
    """
    for first in range(start, start + 64, 4):
        # Read ahead of the stores, which some processors will not let a load overtake.
        distances = chunk[0, first], chunk[0, first + 1], chunk[0, first + 2], chunk[0, first + 3]
        for k in range(4):
            counter = counters[query, uintp(distances[k])] + ((bits >> k & 1) << 32) + 1
            counters[query, uintp(distances[k])] = chunk[1, first + k] = counter
        bits >>= 4

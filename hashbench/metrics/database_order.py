"""`ties: index`: a second pass that gives each relevant item its rank when ties keep the database's order."""

import numpy as np
from numpy import uint64, uintp
from numpy.typing import NDArray

from hashbench.core.arrays import Floats, Indices
from hashbench.metrics.codes import PackedCodes
from hashbench.metrics.compiling import VECTOR_WORDS, kernel, lowest_set_bit, popcount, store
from hashbench.metrics.planes import PLANE_WORDS, Queries, SlicedItems, Words, relevance
from hashbench.metrics.scores import ANY_HIT, HITS, PRECISION_MEAN, PRECISION_SUM

_CHUNK = 64 * VECTOR_WORDS


def tally_in_order(
    queries: Queries, database: PackedCodes, items: SlicedItems, table: Indices, cutoffs: Indices, out: Floats
) -> None:
    """Fill `out` as `tally_runs` does. `items` is the whole database in its own order."""
    # One counter for each distance: the hits so far in its upper half, and the items so far in its lower.
    counts = (table[:, :, 1] << 32) + table[:, :, 0] + table[:, :, 1]
    counters = counts.cumsum(axis=1) - counts
    n_hits = table[:, :, 1].sum(axis=1)
    ranks = np.empty(n_hits.max() + 1, dtype=np.int32)
    scratch = ranks, np.empty(_CHUNK, dtype=np.intp), np.empty(VECTOR_WORDS, dtype=uint64)
    _tally(
        queries.codes.words,
        *queries[1:],
        database.columns,
        items.tiles,
        counters,
        n_hits,
        cutoffs,
        *scratch,
        out,
    )


@kernel
def _tally(
    queries: Words,
    starts: Indices,
    class_planes: Indices,
    columns: Words,
    tiles: Words,
    counters: Indices,
    n_hits: Indices,
    cutoffs: Indices,
    ranks: NDArray[np.int32],
    distances: Indices,
    relevant: Words,
    out: Floats,
) -> None:
    n_items = columns.shape[1]
    for query in range(len(queries)):
        for first in range(0, n_items, _CHUNK):
            size = min(_CHUNK, n_items - first)
            for column in range(len(columns)):
                word = queries[query, column]
                for k in range(size):
                    distances[k] = (distances[k] if column else 0) + popcount(
                        word ^ columns[column, uintp(first + k)]
                    )
            tile, place = first // 64 // PLANE_WORDS, first // 64 % PLANE_WORDS
            place += tile * tiles.shape[1] * PLANE_WORDS
            store(relevant, 0, relevance(tiles, place, class_planes, starts[query], starts[query + 1]))
            for start in range(0, size, 64):
                bits = np.int64(relevant[uintp(start >> 6)])
                for k in range(start, min(start + 64, size)):
                    distance = uintp(distances[uintp(k)])
                    counter = counters[query, distance] + ((bits >> (k & 63) & 1) << 32) + 1
                    counters[query, distance] = distances[uintp(k)] = counter
                while bits:
                    counter = distances[uintp(start + lowest_set_bit(bits))]
                    ranks[uintp(counter >> 32)] = counter
                    bits &= bits - 1

        hits, precisions = 0, 0.0
        for column in range(len(cutoffs)):
            while hits < n_hits[query] and ranks[uintp(hits + 1)] <= cutoffs[column]:
                hits += 1
                precisions += hits / ranks[uintp(hits)]
            out[query, column, HITS] = hits
            out[query, column, PRECISION_SUM] = precisions
            out[query, column, PRECISION_MEAN] = precisions / hits if hits else 0.0
            out[query, column, ANY_HIT] = hits > 0

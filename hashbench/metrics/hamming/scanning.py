"""The two scans behind `nearest`: row by row for a few queries, and by planes for many.

Each query keeps its smallest keys in a heap, whose top bounds the distances that are still wanted.
"""

from typing import Any

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from hashbench.core.arrays import Indices, row_blocks
from hashbench.core.compiling import aligned_empty, kernel, step
from hashbench.metrics.hamming.codes import ROW_BITS, PackedCodes, Words, as_words
from hashbench.metrics.hamming.intrinsics import (
    VECTOR_WORDS,
    any_set,
    item_size,
    load,
    load_word,
    lowest_set_bit,
    popcount,
    prefetch,
    repeated,
    store,
    vector_popcount,
)
from hashbench.metrics.hamming.planes import (
    PARITY,
    PRESENT,
    QUERIES_A_VISIT,
    STRIP_ITEMS,
    add_planes,
    digits_of_sum,
    empty_strips,
    fill_strips,
    schedule_sums,
)

_QUERIES_WORTH_PLANES = 8  # turning the database on its side takes as long as scanning it this many times
_PAIRS_WORTH_PLANES = 2**22  # fewer do not repay compiling
_CHUNK = 128  # rows that are passed over together if none is near enough
_ROW_TILE_BYTES, _PLANE_TILE_BYTES = 2**15, 2**18
_BYTES_AHEAD = 2048


def smallest_keys(queries: NDArray[np.uint8], database: NDArray[np.uint8], top: int) -> NDArray[np.int64]:
    """Each query's `top` smallest keys, in no order."""
    past_every_key = (8 * database.shape[1] + 1) << ROW_BITS
    heaps = np.full((len(queries), min(top, len(database))), past_every_key, dtype=np.int64)
    if len(queries) >= _QUERIES_WORTH_PLANES and len(queries) * len(database) >= _PAIRS_WORTH_PLANES:
        _by_planes(queries, database, heaps)
    else:
        _by_rows(queries, database, heaps)
    return heaps


def _by_rows(queries: NDArray[np.uint8], database: NDArray[np.uint8], heaps: NDArray[np.int64]) -> None:
    n_bytes = database.shape[1]
    unit = min(n_bytes & -n_bytes, 8)  # the widest integer that a row is a whole number of
    flat = [np.ascontiguousarray(codes).view(f"u{unit}").reshape(-1) for codes in (queries, database)]
    flat[0].flags.writeable = flat[1].flags.writeable = False  # so one compiled form serves any array
    tile = _CHUNK * max(1, _ROW_TILE_BYTES // (_CHUNK * n_bytes))
    _scan_rows(flat[0], flat[1], (0,) * (n_bytes // unit), tile, np.empty(_CHUNK, dtype=np.int64), heaps)


@kernel
def _scan_rows(
    queries: NDArray[Any],
    database: NDArray[Any],
    columns: tuple[int, ...],
    tile: int,
    distances: NDArray[np.int64],
    heaps: NDArray[np.int64],
) -> None:
    """A tuple's length is part of its type, so the compiler knows the width, and keeps only what it needs."""
    width, a_word = len(columns), 8 // item_size(database)
    a_vector, n_items = VECTOR_WORDS * a_word, len(database) // width
    in_vectors, in_words = width - width % a_vector, width - width % a_word
    for start in range(0, n_items, tile):
        for query in range(len(heaps)):
            for first in range(start, min(start + tile, n_items), _CHUNK):
                size, bound, signs = min(_CHUNK, n_items - first), heaps[query, 0] >> ROW_BITS, 0
                for k in range(size):
                    distance, row = 0, (first + k) * width
                    if 2 * a_word <= width < a_vector:  # shorter rows are left for the compiler to vectorise
                        prefetch(database, row + _BYTES_AHEAD // item_size(database))
                    for column in range(0, in_vectors, a_vector):
                        distance += _vector_distance(queries, query * width + column, database, row + column)
                    for column in range(in_vectors, in_words, a_word):
                        distance += popcount(
                            load_word(queries, query * width + column) ^ load_word(database, row + column)
                        )
                    for column in range(in_words, width):
                        distance += popcount(
                            queries[uintp(query * width + column)] ^ database[uintp(row + column)]
                        )
                    distances[k] = distance
                    signs |= distance - bound
                if signs >= 0:
                    continue
                for k in range(size):
                    if distances[k] < bound:
                        _replace_largest(heaps, query, distances[k] << ROW_BITS | first + k)
                        bound = heaps[query, 0] >> ROW_BITS


@step
def _vector_distance(queries: NDArray[Any], query: int, database: NDArray[Any], item: int) -> int:
    prefetch(database, item + _BYTES_AHEAD // item_size(database))
    return vector_popcount(load(queries, query) ^ load(database, item))


def _by_planes(queries: NDArray[np.uint8], database: NDArray[np.uint8], heaps: NDArray[np.int64]) -> None:
    """The database is turned a tile at a time, and never copied whole."""
    codes = PackedCodes(as_words(queries), 8 * queries.shape[1])
    n_digits = digits_of_sum(codes.n_bits)
    schedule = schedule_sums(codes, n_digits * VECTOR_WORDS)
    sums = aligned_empty((1, QUERIES_A_VISIT + 1, n_digits, VECTOR_WORDS), np.uint64)
    found = np.empty(VECTOR_WORDS, np.int64)
    strips = empty_strips(max(1, _PLANE_TILE_BYTES // empty_strips(1, codes).nbytes), codes)
    rows = np.arange(len(strips) * STRIP_ITEMS)
    for tile in row_blocks(len(database), len(rows)):
        items = PackedCodes(as_words(database[tile]), codes.n_bits)
        rows[len(items) :] = -1
        used = strips[: -(-len(items) // STRIP_ITEMS)]
        fill_strips(items, rows, used)
        _scan_planes(used, *schedule, sums, found, codes.words, items.words, tile.start, heaps)


@kernel
def _scan_planes(
    strips: Words,
    order: Indices,
    starts: Indices,
    passes: Any,
    origins: Indices,
    directions: Indices,
    sums: Words,
    found: NDArray[np.int64],
    queries: Words,
    items: Words,
    first_row: int,
    heaps: NDArray[np.int64],
) -> None:
    """Compare each sum with its query's bound, a digit at a time, and look only at the items within it."""
    n_digits = sums.shape[2]
    for visit in range(len(starts) - 1):
        for strip in range(len(strips)):
            at = strip * strips.shape[1] * VECTOR_WORDS
            add_planes(strips, at, passes, starts[visit], starts[visit + 1], n_digits, sums, 0)
            for slot in range(min(QUERIES_A_VISIT, len(order) - visit * QUERIES_A_VISIT)):
                query = uintp(order[uintp(visit * QUERIES_A_VISIT + slot)])
                bound, ascends = heaps[query, 0] >> ROW_BITS, directions[query] > 0
                limit = bound - origins[query] if ascends else origins[query] - bound + 1  # of 2 s + parity
                reaches = load(strips, at + PARITY * VECTOR_WORDS) | repeated((limit & 1) - 1)
                for digit in range(n_digits):
                    limit, bits = limit >> 1, load(sums, (slot * n_digits + digit) * VECTOR_WORDS)
                    reaches = reaches & bits | (reaches | bits) & repeated((limit & 1) - 1)
                within = (reaches ^ repeated(-int(ascends))) & load(strips, at + PRESENT * VECTOR_WORDS)
                if not any_set(within):
                    continue
                store(found, 0, within)
                for word in range(VECTOR_WORDS):
                    places = found[word]
                    while places:
                        item, distance = strip * STRIP_ITEMS + 64 * word + lowest_set_bit(places), 0
                        for column in range(items.shape[1]):
                            distance += popcount(queries[query, column] ^ items[uintp(item), column])
                        if distance < heaps[query, 0] >> ROW_BITS:
                            _replace_largest(heaps, query, distance << ROW_BITS | first_row + item)
                        places &= places - 1


@step
def _replace_largest(heaps: NDArray[np.int64], query: Any, key: int) -> None:
    place, child, size = 0, 1, heaps.shape[1]
    while child < size:
        child += heaps[query, uintp(min(child + 1, size - 1))] > heaps[query, uintp(child)]
        if heaps[query, uintp(child)] <= key:
            break
        heaps[query, uintp(place)] = heaps[query, uintp(child)]
        place, child = child, 2 * child + 1
    heaps[query, uintp(place)] = key

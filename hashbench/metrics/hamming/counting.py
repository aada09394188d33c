"""The count table: how many items of each grade lie at each distance from each query.

Items of one parity share strips, so their distances follow from the sum s alone (see `planes`). The grade
becomes more digits above those of s, and a histogram of the whole number is again logic on vectors.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64, uintp

from hashbench.core.arrays import Indices
from hashbench.core.compiling import kernel, step
from hashbench.core.labels import Memberships
from hashbench.metrics.hamming.codes import PackedCodes, Words
from hashbench.metrics.hamming.intrinsics import (
    VECTOR_WORDS,
    any_set,
    count_into,
    load,
    lowest_set_bit,
    repeated,
    store,
    total,
)
from hashbench.metrics.hamming.planes import (
    PRESENT,
    STRIP_ITEMS,
    add_planes,
    aligned_zeros,
    choose_terms,
    digits_of_sum,
    empty_strips,
    fill_strips,
)

TILE_STRIPS = (
    33  # counted together. With a power of two, all queries' sums would compete for the same cache sets.
)
_QUERIES_A_VISIT = 16  # served by a strip while it is in the fastest cache
_LABEL_KEYS = 2**14


class SlicedCodes(NamedTuple):
    """A database in strips. Codes with an even number of unset bits come first, and the others begin a strip."""

    strips: Words
    first_odd_strip: int
    places: Indices  # of each item


class ClassPlanes(NamedTuple):
    """A plane of the database for each class. Those of query i are planes[rows[starts[i]:starts[i + 1]]]."""

    planes: Words
    starts: Indices
    rows: Indices


def slice_codes(codes: PackedCodes, labels: Memberships, demand: Indices) -> SlicedCodes:
    """Like label sets go together, so that most strips have a single grade for a query.

    Items are sorted by a sum of weights of their classes, in which those in most `demand` weigh most. Only
    speed depends on this order, so the sums may collide or wrap round.
    """
    rank = np.argsort(np.argsort(-demand))
    weights = (_LABEL_KEYS // 2 >> np.minimum(rank, 15)) + rank
    keys = np.zeros(len(codes), dtype=np.intp)
    np.add.at(keys, labels.items, weights.take(labels.classes))
    is_odd = (np.bitwise_count(np.bitwise_xor.reduce(codes.words, axis=1)) ^ codes.n_bits % 2) & 1
    order = np.argsort(keys.astype(np.uint16) % _LABEL_KEYS + is_odd * np.uint16(_LABEL_KEYS), kind="stable")
    even, odd = (
        np.pad(part, (0, -len(part) % STRIP_ITEMS), constant_values=-1)
        for part in np.split(order, [len(codes) - np.count_nonzero(is_odd)])
    )
    rows = np.concatenate([even, odd])
    places = np.empty(len(codes) + 1, dtype=np.intp)  # the last takes the empty places
    places[rows] = np.arange(len(rows))
    strips = empty_strips(len(rows) // STRIP_ITEMS, codes)
    fill_strips(codes.words, codes.n_bits, rows, strips)
    return SlicedCodes(strips, len(even) // STRIP_ITEMS, places[:-1])


def slice_classes(labels: Memberships, places: Indices, row_of_class: Indices) -> Words:
    """Each class goes to the plane named for it. Those that no query needs may all share one."""
    n_strips = int(places.max()) // STRIP_ITEMS + 1
    planes = aligned_zeros(int(row_of_class.max(initial=0)) + 1, n_strips * VECTOR_WORDS)
    _fill_classes(labels.items, labels.classes, row_of_class, places, planes)
    return planes


@kernel
def _fill_classes(
    items: Indices, classes: Indices, row_of_class: Indices, places: Indices, planes: Words
) -> None:
    for pair in range(len(items)):
        place = places[uintp(items[pair])]
        planes[uintp(row_of_class[uintp(classes[pair])]), uintp(place >> 6)] |= uint64(1 << (place & 63))


def count_table(queries: PackedCodes, database: SlicedCodes, classes: ClassPlanes, top_grade: int) -> Indices:
    """Queries x distances x grades."""
    n_digits = digits_of_sum(queries.n_bits)
    n_all_digits = n_digits + top_grade.bit_length()
    sums = aligned_zeros(_QUERIES_A_VISIT * TILE_STRIPS, n_all_digits, VECTOR_WORDS)
    masks = aligned_zeros(n_all_digits, TILE_STRIPS, VECTOR_WORDS)
    pending = np.empty((n_all_digits, 3), dtype=np.intp)
    table = np.zeros((len(queries), queries.n_bits + 1, top_grade + 1), dtype=np.intp)
    terms, first_odd = choose_terms(queries), database.first_odd_strip
    for parity, (first, last) in enumerate([(0, first_odd), (first_odd, len(database.strips))]):
        origins = terms.origins + parity * terms.directions
        _count(
            *(database.strips, first, last, terms.starts, terms.offsets, origins, 2 * terms.directions),
            *(*classes, n_digits, sums, masks, pending, table),
        )
    return table


@kernel
def _count(
    strips: Words,
    first: int,
    last: int,
    starts: Indices,
    offsets: Indices,
    origins: Indices,
    strides: Indices,
    planes: Words,
    class_starts: Indices,
    class_rows: Indices,
    n_digits: int,
    sums: Words,
    masks: Words,
    pending: Indices,
    table: Indices,
) -> None:
    """Add the items of strips[first:last] to the table, at the distance origin + stride s."""
    strip_words, sum_words = strips.shape[1] * VECTOR_WORDS, sums.shape[1] * VECTOR_WORDS
    for tile in range(first, last, TILE_STRIPS):
        n_strips = min(TILE_STRIPS, last - tile)
        for group in range(0, len(table), _QUERIES_A_VISIT):
            n_queries = min(_QUERIES_A_VISIT, len(table) - group)
            for strip in range(n_strips):
                for slot in range(n_queries):
                    start, stop = starts[uintp(group + slot)], starts[uintp(group + slot + 1)]
                    at = (slot * TILE_STRIPS + strip) * sum_words
                    add_planes(strips, (tile + strip) * strip_words, offsets, start, stop, n_digits, sums, at)
            for slot in range(n_queries):
                query, at = uintp(group + slot), slot * TILE_STRIPS * sum_words
                start, stop = class_starts[query], class_starts[uintp(group + slot + 1)]
                for strip in range(n_strips):
                    store(
                        masks,
                        strip * VECTOR_WORDS,
                        load(strips, (tile + strip) * strip_words + PRESENT * VECTOR_WORDS),
                    )
                    grade = at + strip * sum_words + n_digits * VECTOR_WORDS
                    _add_classes(
                        planes, tile + strip, class_rows, start, stop, sums, grade, sums.shape[1] - n_digits
                    )
                _histogram(
                    sums, at, n_strips, masks, pending, n_digits, table, query, origins[query], strides[query]
                )


@step
def _add_classes(
    planes: Words, strip: int, rows: Indices, start: int, stop: int, sums: Words, at: int, n_digits: int
) -> None:
    """Write the digits of a strip's grades. A single digit says whether any class is shared."""
    if n_digits == 1:
        relevant = repeated(0)
        for k in range(start, stop):
            relevant = relevant | load(planes, rows[uintp(k)] * planes.shape[1] + strip * VECTOR_WORDS)
        store(sums, at, relevant)
        return
    for digit in range(n_digits):
        store(sums, at + digit * VECTOR_WORDS, repeated(0))
    for k in range(start, stop):
        carry = load(planes, rows[uintp(k)] * planes.shape[1] + strip * VECTOR_WORDS)
        for digit in range(n_digits):
            before = load(sums, at + digit * VECTOR_WORDS)
            store(sums, at + digit * VECTOR_WORDS, before ^ carry)
            carry = before & carry


@step
def _histogram(
    sums: Words,
    at: int,
    n_strips: int,
    masks: Words,
    pending: Indices,
    n_digits: int,
    table: Indices,
    query: int,
    origin: int,
    stride: int,
) -> None:
    """Split the items in masks[0] by each digit from the top, depth first, and count by the last two digits.

    masks[depth] marks a set. pending[depth] holds a bit for each of its strips that is not empty, its next
    digit and its value so far. Empty strips are passed over, so the work follows the spread of the distances
    and not their range.
    """
    sum_words, mask_words = sums.shape[1] * VECTOR_WORDS, TILE_STRIPS * VECTOR_WORDS
    depth, strips, digit, value = 0, (1 << n_strips) - 1, sums.shape[1] - 1, 0
    while True:
        while strips and digit > 1:
            without = within = 0
            while strips:
                strip, strips = lowest_set_bit(strips), strips & strips - 1
                here = depth * mask_words + strip * VECTOR_WORDS
                mask = load(masks, here)
                inside = mask & load(sums, at + strip * sum_words + digit * VECTOR_WORDS)
                store(masks, here, mask ^ inside)
                store(masks, here + mask_words, inside)
                without, within = without | any_set(mask ^ inside) << strip, within | any_set(inside) << strip
            pending[uintp(depth), 0], pending[uintp(depth), 1], pending[uintp(depth), 2] = (
                without,
                digit - 1,
                value,
            )
            depth, strips, value, digit = depth + 1, within, value + (1 << digit), digit - 1
        if strips:
            every = odd = high = both = repeated(0)
            while strips:
                strip, strips = lowest_set_bit(strips), strips & strips - 1
                mask = load(masks, depth * mask_words + strip * VECTOR_WORDS)
                ones = mask & load(sums, at + strip * sum_words)
                twos = load(sums, at + strip * sum_words + VECTOR_WORDS)
                every, odd = count_into(every, mask), count_into(odd, ones)
                high, both = count_into(high, mask & twos), count_into(both, ones & twos)
            n_odd, n_high, n_both = total(odd), total(high), total(both)
            distance = origin + stride * (value & (1 << n_digits) - 1)
            for count in (total(every) - n_odd - n_high + n_both, n_odd - n_both, n_high - n_both, n_both):
                if count:  # otherwise there may be no such distance
                    table[query, uintp(distance), uintp(value >> n_digits)] += count
                distance += stride
        if depth == 0:
            return
        depth -= 1
        strips, digit, value = pending[uintp(depth), 0], pending[uintp(depth), 1], pending[uintp(depth), 2]

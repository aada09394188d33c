"""The count table: how many items of each grade lie at each distance from each query.

Items of one parity share strips, so their distances follow from the sum s alone (see `planes`). The grade
becomes more digits above those of s, and a histogram of the whole number is again logic on vectors.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64, uintp
from numpy.typing import NDArray

from hashbench.core.arrays import Indices
from hashbench.core.compiling import aligned_empty, kernel, step
from hashbench.core.labels import Memberships
from hashbench.metrics.hamming.codes import PackedCodes, Words
from hashbench.metrics.hamming.intrinsics import (
    VECTOR_WORDS,
    any_set,
    count_into,
    load,
    lowest_set_bit,
    popcount,
    repeated,
    store,
    total,
)
from hashbench.metrics.hamming.planes import (
    PRESENT,
    QUERIES_A_VISIT,
    STRIP_ITEMS,
    add_planes,
    digits_of_sum,
    empty_strips,
    fill_strips,
    schedule_sums,
)
from hashbench.metrics.rankings import ItemGroups

TILE_STRIPS = 24  # counted together; `count_into` allows 31
_LABEL_KEYS = 2**14


class SlicedCodes(NamedTuple):
    """A database in strips. Each section begins a strip.

    Section 2 g has the codes of group g that have an even number of unset bits, and section 2 g + 1 the rest.
    """

    strips: Words
    sections: Indices  # the first strip of each, and then the number of strips
    places: Indices  # of each item


class ClassPlanes(NamedTuple):
    """A plane of the database for each class. Those of query i are planes[rows[starts[i]:starts[i + 1]]]."""

    planes: Words
    starts: Indices
    rows: Indices


def slice_codes(
    codes: PackedCodes, labels: Memberships, demand: Indices, groups: ItemGroups, n_groups: int
) -> SlicedCodes:
    """Like label sets go together, so that most strips have a single grade for a query.

    Items are sorted by a sum of weights of their classes, in which those in most `demand` weigh most. Only
    speed depends on this order, so the sums may collide or wrap round.
    """
    rank = np.argsort(np.argsort(-demand))
    weights = (_LABEL_KEYS // 2 >> np.minimum(rank, 15)) + rank
    places, sections = np.zeros(len(codes), dtype=np.intp), np.zeros(2 * n_groups + 1, dtype=np.intp)
    next_free = np.zeros(2 * n_groups * _LABEL_KEYS, dtype=np.int32)
    rows = np.full(len(codes) + 2 * n_groups * STRIP_ITEMS, -1)
    given = codes.words, codes.n_bits, labels.items, labels.classes, weights, groups
    _sort(*given, next_free, places, rows, sections)
    strips = empty_strips(sections[-1], codes)
    fill_strips(codes, rows, strips)
    return SlicedCodes(strips, sections, places)


@kernel
def _sort(
    words: Words,
    n_bits: int,
    items: Indices,
    classes: Indices,
    weights: Indices,
    groups: ItemGroups,
    next_free: NDArray[np.int32],
    places: Indices,
    rows: Indices,
    sections: Indices,
) -> None:
    """A counting sort by section, and then by labels. `places` holds the keys meanwhile."""
    for pair in range(len(items)):
        places[uintp(items[pair])] += weights[uintp(classes[pair])]
    for item in range(len(places)):
        unset = n_bits
        for column in range(words.shape[1]):
            unset -= popcount(words[item, column])
        section = (2 * groups[item] if len(groups) else 0) + (unset & 1)
        places[item] = section * _LABEL_KEYS + (places[item] & _LABEL_KEYS - 1)
        next_free[uintp(places[item])] += 1
    for section in range(len(sections) - 1):
        end = sections[section] * STRIP_ITEMS
        for key in range(section * _LABEL_KEYS, (section + 1) * _LABEL_KEYS):
            next_free[uintp(key)], end = end, end + next_free[uintp(key)]
        sections[section + 1] = (end + STRIP_ITEMS - 1) // STRIP_ITEMS
    for item in range(len(places)):
        bucket = uintp(places[item])
        places[item] = next_free[bucket]
        rows[uintp(next_free[bucket])] = item
        next_free[bucket] += 1


def slice_classes(labels: Memberships, places: Indices, row_of_class: Indices) -> Words:
    """Each class goes to the plane named for it. Those that no query needs may all share one."""
    n_strips = int(places.max()) // STRIP_ITEMS + 1
    planes = aligned_empty((int(row_of_class.max(initial=0)) + 1, n_strips * VECTOR_WORDS), uint64)
    planes.fill(0)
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
    """Queries x groups x distances x grades."""
    n_digits = digits_of_sum(queries.n_bits)
    n_all_digits = n_digits + top_grade.bit_length()
    sums = aligned_empty((TILE_STRIPS, QUERIES_A_VISIT + 1, n_all_digits, VECTOR_WORDS), uint64)
    masks = aligned_empty((n_all_digits, TILE_STRIPS, VECTOR_WORDS), uint64)
    pending = np.empty((n_all_digits, 3), dtype=np.intp)
    table = np.zeros((len(queries), len(database.sections) // 2, queries.n_bits + 1, top_grade + 1), np.intp)
    schedule = schedule_sums(queries, n_all_digits * VECTOR_WORDS)
    _count(database.strips, database.sections, *schedule, *classes, n_digits, sums, masks, pending, table)
    return table


@kernel
def _count(
    strips: Words,
    sections: Indices,
    order: Indices,
    starts: Indices,
    passes: Any,
    origins: Indices,
    directions: Indices,
    planes: Words,
    class_starts: Indices,
    class_rows: Indices,
    n_digits: int,
    sums: Words,
    masks: Words,
    pending: Indices,
    table: Indices,
) -> None:
    """For each tile of strips and each visit: first all its sums, then each query's grades and histogram."""
    strip_words, sum_words = strips.shape[1] * VECTOR_WORDS, sums.shape[2] * VECTOR_WORDS
    visit_words, tile, section = sums.shape[1] * sum_words, 0, 0
    while tile < len(strips):
        while tile == sections[section + 1]:
            section += 1
        group, parity, n_strips = section >> 1, section & 1, min(TILE_STRIPS, sections[section + 1] - tile)
        for visit in range(len(starts) - 1):
            start, stop = starts[visit], starts[visit + 1]
            for strip in range(n_strips):
                add_planes(
                    strips,
                    (tile + strip) * strip_words,
                    passes,
                    start,
                    stop,
                    n_digits,
                    sums,
                    strip * visit_words,
                )
            for slot in range(min(QUERIES_A_VISIT, len(order) - visit * QUERIES_A_VISIT)):
                query, at = order[visit * QUERIES_A_VISIT + slot], slot * sum_words
                start, stop = class_starts[query], class_starts[query + 1]
                for strip in range(n_strips):
                    present = load(strips, (tile + strip) * strip_words + PRESENT * VECTOR_WORDS)
                    store(masks, strip * VECTOR_WORDS, present)
                    grade = at + strip * visit_words + n_digits * VECTOR_WORDS
                    _add_classes(
                        planes, tile + strip, class_rows, start, stop, sums, grade, sums.shape[2] - n_digits
                    )
                origin, stride = origins[query] + parity * directions[query], 2 * directions[query]
                _histogram(sums, at, n_strips, masks, pending, n_digits, table, query, group, origin, stride)
        tile += n_strips


@step  # written out in its one caller, it compiles to a far slower count
def _mark_hits(planes: Words, strip: int, rows: Indices, start: int, stop: int, out: Any, at: int) -> None:
    """Write the vector of a strip's items that are in any class of rows[start:stop]."""
    hits = repeated(0)
    for k in range(start, stop):
        hits = hits | load(planes, rows[uintp(k)] * planes.shape[1] + strip * VECTOR_WORDS)
    store(out, at, hits)


@step
def _add_classes(
    planes: Words, strip: int, rows: Indices, start: int, stop: int, sums: Words, at: int, n_digits: int
) -> None:
    """Write the digits of a strip's grades. A single digit says whether any class is shared."""
    if n_digits == 1:
        _mark_hits(planes, strip, rows, start, stop, sums, at)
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
    group: int,
    origin: int,
    stride: int,
) -> None:
    """Split the items in masks[0] by each digit from the top, depth first, and count by the last two digits.

    masks[depth] marks a set. pending[depth] holds a bit for each of its strips that is not empty, its next
    digit and its value so far. Empty strips are passed over, so the work follows the spread of the distances
    and not their range.
    """
    visit_words, mask_words = sums.shape[1] * sums.shape[2] * VECTOR_WORDS, TILE_STRIPS * VECTOR_WORDS
    depth, strips, digit, value = 0, (1 << n_strips) - 1, sums.shape[2] - 1, 0
    while True:
        while strips and digit > 1:
            without = within = 0
            while strips:
                strip, strips = lowest_set_bit(strips), strips & strips - 1
                here = depth * mask_words + strip * VECTOR_WORDS
                mask = load(masks, here)
                inside = mask & load(sums, at + strip * visit_words + digit * VECTOR_WORDS)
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
                ones = mask & load(sums, at + strip * visit_words)
                twos = load(sums, at + strip * visit_words + VECTOR_WORDS)
                every, odd = count_into(every, mask), count_into(odd, ones)
                high, both = count_into(high, mask & twos), count_into(both, ones & twos)
            n_odd, n_high, n_both = total(odd), total(high), total(both)
            # Where a count is 0 there may be no such distance, so any other will do.
            row, part, grade = uintp(query), uintp(group), uintp(value >> n_digits)
            distance, last = origin + stride * (value & (1 << n_digits) - 1), uintp(table.shape[2] - 1)
            table[row, part, min(uintp(distance), last), grade] += total(every) - n_odd - n_high + n_both
            table[row, part, min(uintp(distance + stride), last), grade] += n_odd - n_both
            table[row, part, min(uintp(distance + 2 * stride), last), grade] += n_high - n_both
            table[row, part, min(uintp(distance + 3 * stride), last), grade] += n_both
        if depth == 0:
            return
        depth -= 1
        strips, digit, value = pending[uintp(depth), 0], pending[uintp(depth), 1], pending[uintp(depth), 2]

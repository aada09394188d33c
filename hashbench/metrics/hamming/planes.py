"""Codes on their side: a plane holds one bit of each item, so one vector operation serves 512 items.

Items are cut into strips of 512. A strip has a vector for each plane: first a header, then the codes' bits.

With K bits, of which the query q has |q| set and an item x has u unset, the two agree in

    K - distance = 2 (s - c) + (u mod 2) - |q|,    s = c + floor(u / 2) + |q AND x|.

So s is a sum of only the planes where q is set, begun from digits that the header holds. It is all logic on
whole vectors. A query with most bits set is inverted, and its distances mirrored. Queries go in pairs, which
add the planes that they have in common once. The constant c is `_centring`.
"""

from math import ceil, log2
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy import uint64, uintp
from numpy.typing import NDArray

from hashbench.core.arrays import Indices
from hashbench.core.compiling import aligned_empty, kernel, step
from hashbench.metrics.hamming.codes import PackedCodes, Words, as_words
from hashbench.metrics.hamming.intrinsics import (
    VECTOR_WORDS,
    Vector,
    load,
    lowest_set_bit,
    popcount,
    prefetch,
    repeated,
    store,
)

STRIP_ITEMS = 64 * VECTOR_WORDS
QUERIES_A_VISIT = 32  # served by a strip while it is in the fastest cache
# The header holds the digits of u + 2 c, lowest first; then which places hold an item; then an empty plane.
PARITY, _FIRST_DIGIT, PRESENT, _EMPTY, _FIRST_BIT = 0, 1, 14, 15, 16
_PLANES_A_PASS = 16
_SOURCE, _TARGET = _PLANES_A_PASS, _PLANES_A_PASS + 1

# Two bits of equal weight, as the first and their XOR. In this form four are added in 8 operations, not 10.
Pair: TypeAlias = tuple[Vector, Vector]


class Schedule(NamedTuple):
    """How some queries' sums are made. Each visit to a strip makes those of the next queries in `order`."""

    order: Indices
    starts: Indices  # visit i makes passes[starts[i]:starts[i + 1]]
    passes: NDArray[
        np.uint16
    ]  # where 16 planes begin in a strip; then where two sums begin, before and after
    origins: Indices  # for each query, distance = origin + direction (2 s + parity)
    directions: Indices


def schedule_sums(queries: PackedCodes, sum_words: int) -> Schedule:
    """The sums will lie `sum_words` apart, with one more at the end for the header."""
    (n_queries, n_bits), order = queries.shape, np.arange(len(queries))
    n_set = np.bitwise_count(queries.words).sum(axis=1, dtype=np.intp)
    inverted = 2 * n_set > n_bits
    n_chosen = np.where(inverted, n_bits - n_set, n_set)
    chosen = (
        queries.words ^ as_words(np.packbits(np.ones((1, n_bits), dtype=bool), axis=1)) * inverted[:, None]
    )
    most_passes = (n_queries + 1) * (n_bits // 2 // _PLANES_A_PASS + 1)
    passes = np.full((most_passes, _PLANES_A_PASS + 2), _EMPTY * VECTOR_WORDS, dtype=np.uint16)
    starts = np.zeros(-(-n_queries // QUERIES_A_VISIT) + 1, dtype=np.intp)
    _schedule(chosen.view(np.int64), sum_words, order, starts, passes)
    shift = n_chosen + 2 * _centring(n_bits)
    return Schedule(
        order, starts, passes, np.where(inverted, -shift, n_bits + shift), np.where(inverted, 1, -1)
    )


@kernel
def _schedule(chosen: Indices, sum_words: int, order: Indices, starts: Indices, passes: Any) -> None:
    """Pair each query with the remaining one that has most planes in common with it, and list their passes.

    The common planes are added into the second one's sum, from which both then go on.
    """
    row = 0
    for first in range(0, len(order), 2):
        one, best, shared = order[first], first, -1
        for other in range(first + 1, len(order)):
            common = 0
            for column in range(chosen.shape[1]):
                common += popcount(chosen[one, column] & chosen[order[other], column])
            if common > shared:
                best, shared = other, common
        two = order[best]
        if best > first:
            order[best], order[first + 1] = order[first + 1], two
        shared = shared - shared % _PLANES_A_PASS if shared > 0 else 0  # whole passes only

        slot, source = first % QUERIES_A_VISIT, QUERIES_A_VISIT
        for part in range(0 if shared else 1, 3 if best > first else 2):  # common, first query, second query
            n_terms = n_common = 0
            for column in range(chosen.shape[1]):
                bits, both = (
                    chosen[two if part == 2 else one, column],
                    chosen[one, column] & chosen[two, column],
                )
                while bits:
                    bit, bits = lowest_set_bit(bits), bits & bits - 1
                    is_common = both >> bit & (n_common < shared)
                    n_common += is_common
                    if is_common == (part == 0):
                        plane = _FIRST_BIT + 64 * column + bit
                        passes[row + n_terms // _PLANES_A_PASS, n_terms % _PLANES_A_PASS] = (
                            plane * VECTOR_WORDS
                        )
                        n_terms += 1
            target = slot if part == 1 else slot + 1
            for done in range(0, max(n_terms, 1), _PLANES_A_PASS):
                passes[row, _SOURCE] = (target if done else source) * sum_words
                passes[row, _TARGET] = target * sum_words
                row += 1
            if part == 0:
                source = target
        starts[first // QUERIES_A_VISIT + 1] = row


def _centring(n_bits: int) -> int:
    """Sums of unrelated codes lie round K / 2. Moved off that power of two, they share their high digits."""
    return 2 ** ceil(log2(n_bits) / 2)


def digits_of_sum(n_bits: int) -> int:
    """Enough for s + 1, since 2 (s - c) <= K + |q| <= 3 K / 2."""
    return max(4, (_centring(n_bits) + 3 * n_bits // 4 + 1).bit_length())


def empty_strips(n_strips: int, codes: PackedCodes) -> Words:
    """Room for strips of such codes: strips x planes x words."""
    return aligned_empty((n_strips, _FIRST_BIT + 64 * codes.words.shape[1], VECTOR_WORDS), uint64)


def fill_strips(codes: PackedCodes, rows: Indices, strips: Words) -> None:
    """Put the codes of `rows` in the strips' places, in turn. A row of -1 leaves a place empty."""
    _fill_strips(codes.words, codes.n_bits + 2 * _centring(codes.n_bits), rows, strips)


@kernel
def _fill_strips(words: Words, all_unset: int, rows: Indices, strips: Words) -> None:
    """Each 64 items first go down the planes, a word apiece, and are then turned to lie along them."""
    for strip in range(len(strips)):
        for plane in range(_FIRST_BIT):
            store(strips, (strip * strips.shape[1] + plane) * VECTOR_WORDS, repeated(0))
        for place in range(STRIP_ITEMS):
            row, word, bit = rows[uintp(strip * STRIP_ITEMS + place)], uintp(place >> 6), place & 63
            if row >= 0:
                unset = all_unset
                for column in range(words.shape[1]):
                    strips[strip, uintp(_FIRST_BIT + 64 * column + bit), word] = words[uintp(row), column]
                    unset -= popcount(words[uintp(row), column])
                strips[strip, uintp(bit & 15), word] |= uint64(
                    (unset | 1 << PRESENT) << (bit & 48)
                )  # 4 a word
        for column in range(-1, words.shape[1]):
            first, size = (0, _FIRST_BIT) if column < 0 else (_FIRST_BIT + 64 * column, 64)
            start, block = (strip * strips.shape[1] + first) * VECTOR_WORDS, size >> 1
            while block:  # transpose a square of bits by swapping ever smaller blocks across its diagonal
                low_blocks = repeated(
                    ~uint64(0) // uint64((1 << block) + 1)
                )  # 0x5555..., 0x3333... and so on
                for pair in range(size >> 1):
                    here = start + (pair + (pair & -block)) * VECTOR_WORDS
                    above, below = load(strips, here), load(strips, here + block * VECTOR_WORDS)
                    difference = (above >> repeated(block) ^ below) & low_blocks
                    store(strips, here, above ^ difference << repeated(block))
                    store(strips, here + block * VECTOR_WORDS, below ^ difference)
                block >>= 1


@step
def _add_pairs(digit: Vector, first: Pair, second: Pair) -> tuple[Vector, Pair]:
    """The new digit, and the two carries."""
    between = digit ^ first[1]
    first_change = first[1] | (first[0] ^ digit)  # each change is a carry XOR `between`
    second_change = ((second[0] ^ between) | second[1]) ^ second[1]
    return between ^ second[1], (first_change ^ between, first_change ^ second_change)


@step
def _add_four(ones: Vector, strips: Words, strip: int, passes: Any, row: int, k: int) -> tuple[Vector, Pair]:
    a, b = load(strips, strip + passes[row, k]), load(strips, strip + passes[row, k + 1])
    c, d = load(strips, strip + passes[row, k + 2]), load(strips, strip + passes[row, k + 3])
    return _add_pairs(ones, (a, a ^ b), (c, c ^ d))


@step
def add_planes(
    strips: Words, strip: int, passes: Any, start: int, stop: int, n_digits: int, sums: Words, at: int
) -> None:
    """Make one visit's passes over the strip that begins at the word `strip`.

    `sums` is strips x (queries a visit + 1) x digits x words, and this strip's begin at the word `at`.
    """
    header = at + QUERIES_A_VISIT * sums.shape[2] * VECTOR_WORDS
    for digit in range(n_digits):
        store(
            sums, header + digit * VECTOR_WORDS, load(strips, strip + (_FIRST_DIGIT + digit) * VECTOR_WORDS)
        )
    upcoming = strip + strips.shape[1] * VECTOR_WORDS
    for row in range(uintp(start), uintp(stop)):
        prefetch(strips, upcoming)  # the planes are read in no order that the processor could foresee
        prefetch(strips, upcoming + VECTOR_WORDS)
        upcoming += 2 * VECTOR_WORDS
        old, new = at + passes[row, _SOURCE], at + passes[row, _TARGET]
        ones, left = _add_four(load(sums, old), strips, strip, passes, row, 0)
        ones, right = _add_four(ones, strips, strip, passes, row, 4)
        twos, early = _add_pairs(load(sums, old + VECTOR_WORDS), left, right)
        ones, left = _add_four(ones, strips, strip, passes, row, 8)
        ones, right = _add_four(ones, strips, strip, passes, row, 12)
        twos, late = _add_pairs(twos, left, right)
        fours, (one, either) = _add_pairs(load(sums, old + 2 * VECTOR_WORDS), early, late)
        eights = load(sums, old + 3 * VECTOR_WORDS)
        carry = (one ^ eights) & either ^ one
        store(sums, new, ones)
        store(sums, new + VECTOR_WORDS, twos)
        store(sums, new + 2 * VECTOR_WORDS, fours)
        store(sums, new + 3 * VECTOR_WORDS, eights ^ either)
        for higher in range(4, n_digits):
            before = load(sums, old + higher * VECTOR_WORDS)
            store(sums, new + higher * VECTOR_WORDS, before ^ carry)
            carry = before & carry

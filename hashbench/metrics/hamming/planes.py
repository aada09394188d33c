"""Codes on their side: a plane holds one bit of each item, so one vector operation serves 512 items.

Items are cut into strips of 512. A strip has a vector for each plane: first a header, then the codes' bits.

With K bits, of which the query q has |q| set and an item x has u unset, the two agree in

    K - distance = 2 s + (u mod 2) - |q|,    s = floor(u / 2) + |q AND x|.

So s is a sum of only the planes where q is set, begun from the digits of floor(u / 2) in the header. A query
with most bits set is inverted, and its distances mirrored. The sum is all logic on whole vectors.
"""

from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy import uint64, uintp

from hashbench.core.arrays import Indices
from hashbench.core.compiling import kernel, step
from hashbench.metrics.hamming.codes import PackedCodes, Words
from hashbench.metrics.hamming.intrinsics import VECTOR_WORDS, Vector, load, popcount, repeated, store

STRIP_ITEMS = 64 * VECTOR_WORDS
# The header holds the digits of u, lowest first; then which places hold an item; then an empty plane.
PARITY, HALF_UNSET, PRESENT, _EMPTY, _FIRST_BIT = 0, 1, 14, 15, 16
_PLANES_A_PASS = 16

# Two bits of equal weight, as the first and their XOR. In this form four are added in 8 operations, not 10.
Pair: TypeAlias = tuple[Vector, Vector]


class Terms(NamedTuple):
    """What to add for each query, and how to read the sum: distance = origin + direction (2 s + parity)."""

    starts: Indices  # query i adds the planes at offsets[starts[i]:starts[i + 1]] within a strip
    offsets: Indices
    origins: Indices
    directions: Indices


def choose_terms(queries: PackedCodes) -> Terms:
    """Each query's planes, made up to whole passes with the empty plane."""
    bits, n_bits = queries.unpacked(), queries.n_bits
    n_set = np.bitwise_count(queries.words).sum(axis=1, dtype=np.intp)
    inverted = 2 * n_set > n_bits
    n_chosen = np.where(inverted, n_bits - n_set, n_set)
    n_terms = np.maximum(1, -(-n_chosen // _PLANES_A_PASS)) * _PLANES_A_PASS
    chosen = np.hstack([bits ^ inverted[:, None], np.arange(_PLANES_A_PASS) < (n_terms - n_chosen)[:, None]])
    planes = np.append(_FIRST_BIT + queries.bit_places(), [_EMPTY] * _PLANES_A_PASS)
    offsets = np.tile(planes * VECTOR_WORDS, len(bits)).take(np.flatnonzero(chosen))
    origins = np.where(inverted, -n_chosen, n_bits + n_chosen)
    return Terms(np.append(0, n_terms.cumsum()), offsets, origins, np.where(inverted, 1, -1))


def digits_of_sum(n_bits: int) -> int:
    """Enough for s + 1, since 2 s <= K + |q| <= 3 K / 2."""
    return max(4, (3 * n_bits // 4 + 1).bit_length())


def aligned_zeros(*shape: int) -> Words:
    """Words of which no vector straddles two cache lines."""
    buffer = np.zeros(prod(shape) + VECTOR_WORDS, dtype=uint64)
    return buffer[-buffer.__array_interface__["data"][0] // 8 % VECTOR_WORDS :][: prod(shape)].reshape(shape)


def empty_strips(n_strips: int, codes: PackedCodes) -> Words:
    """Room for strips of such codes: strips x planes x words."""
    return aligned_zeros(n_strips, _FIRST_BIT + 64 * codes.words.shape[1], VECTOR_WORDS)


@kernel
def fill_strips(words: Words, n_bits: int, rows: Indices, strips: Words) -> None:
    """Put the codes of `rows` in the strips' places, in turn. A row of -1 leaves a place empty.

    Each 64 items first go down the planes, a word apiece, and are then turned to lie along them.
    """
    for strip in range(len(strips)):
        for plane in range(_FIRST_BIT):
            store(strips, (strip * strips.shape[1] + plane) * VECTOR_WORDS, repeated(0))
        for place in range(STRIP_ITEMS):
            row, word, bit = rows[uintp(strip * STRIP_ITEMS + place)], uintp(place >> 6), place & 63
            if row >= 0:
                unset = n_bits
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
def _add_four(ones: Vector, strips: Words, strip: int, offsets: Indices, k: int) -> tuple[Vector, Pair]:
    a, b = load(strips, strip + offsets[uintp(k)]), load(strips, strip + offsets[uintp(k + 1)])
    c, d = load(strips, strip + offsets[uintp(k + 2)]), load(strips, strip + offsets[uintp(k + 3)])
    return _add_pairs(ones, (a, a ^ b), (c, c ^ d))


@step
def add_planes(
    strips: Words, strip: int, offsets: Indices, start: int, stop: int, n_digits: int, sums: Words, at: int
) -> None:
    """Write the digits of s from `at` in `sums`, for the strip that begins at the word `strip`."""
    so_far, old = strips, strip + HALF_UNSET * VECTOR_WORDS
    for k in range(start, stop, _PLANES_A_PASS):
        ones, left = _add_four(load(so_far, old), strips, strip, offsets, k)
        ones, right = _add_four(ones, strips, strip, offsets, k + 4)
        twos, early = _add_pairs(load(so_far, old + VECTOR_WORDS), left, right)
        ones, left = _add_four(ones, strips, strip, offsets, k + 8)
        ones, right = _add_four(ones, strips, strip, offsets, k + 12)
        twos, late = _add_pairs(twos, left, right)
        fours, (one, either) = _add_pairs(load(so_far, old + 2 * VECTOR_WORDS), early, late)
        eights = load(so_far, old + 3 * VECTOR_WORDS)
        carry = (one ^ eights) & either ^ one
        store(sums, at, ones)
        store(sums, at + VECTOR_WORDS, twos)
        store(sums, at + 2 * VECTOR_WORDS, fours)
        store(sums, at + 3 * VECTOR_WORDS, eights ^ either)
        for higher in range(4, n_digits):
            digit = load(so_far, old + higher * VECTOR_WORDS)
            store(sums, at + higher * VECTOR_WORDS, digit ^ carry)
            carry = digit & carry
        so_far, old = sums, at

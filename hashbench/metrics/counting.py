"""The count table: how many irrelevant and relevant items lie at each distance from each query.

With K bits, of which the query q has |q| set and an item x has u unset, the two agree in

    K - distance = 2 s + (u mod 2) - |q|,    s = floor(u / 2) + |q AND x|.

So items of one parity need a histogram of s, which is a sum of only the planes where q is set. A query with
most bits set is inverted, and its distances mirrored. Sum and histogram are both logic on whole planes.
"""

import numpy as np
from numpy import uintp

from hashbench.core.arrays import Bits, Indices
from hashbench.metrics.compiling import (
    VECTOR_WORDS,
    any_set,
    count_into,
    kernel,
    load,
    lowest_set_bit,
    step,
    store,
    total,
    zeros,
)
from hashbench.metrics.planes import (
    EMPTY,
    FIRST_BIT,
    PLANE_WORDS,
    PRESENT,
    Queries,
    SlicedItems,
    Words,
    aligned_zeros,
    relevance,
)


def count_table(queries: Queries, even: SlicedItems, odd: SlicedItems) -> Indices:
    """table[query, distance, relevant], given the items with an even and an odd number of unset bits."""
    n_queries, n_bits = queries.codes.shape
    bits = queries.codes.unpacked()
    inverted = 2 * bits.sum(axis=1) > n_bits
    chosen = np.empty((n_queries, n_bits + 8), dtype=np.intp)
    n_chosen = np.empty(n_queries, dtype=np.intp)
    offsets = (FIRST_BIT + queries.codes.bit_places()) * PLANE_WORDS
    _choose_planes(bits ^ inverted[:, None], offsets, chosen, n_chosen)

    n_digits = max(3, (3 * n_bits // 4).bit_length())  # 2 s <= K + |q| <= 3 K / 2
    digits, masks = aligned_zeros(2, n_digits + 2, PLANE_WORDS)
    scratch = digits, masks, np.empty((n_digits + 2, 3), dtype=np.intp)
    table = np.zeros((n_queries, n_bits + 1, 2), dtype=np.intp)
    for parity, items in enumerate((even, odd)):
        counts = np.zeros((n_queries, 2 << n_digits), dtype=np.intp)
        _count(*items, chosen, n_chosen, queries.starts, queries.class_planes, *scratch, counts)
        _to_distances(counts, parity, n_chosen, inverted, table)
    return table


@kernel
def _choose_planes(bits: Bits, offsets: Indices, chosen: Indices, n_chosen: Indices) -> None:
    for query in range(len(bits)):
        n = 0
        for bit in range(len(offsets)):
            chosen[query, n] = offsets[bit]
            n += bits[query, bit]
        n_chosen[query] = n
        for spare in range(8):
            chosen[query, n + spare] = EMPTY * PLANE_WORDS


@kernel
def _to_distances(counts: Indices, parity: int, n_chosen: Indices, inverted: Bits, table: Indices) -> None:
    n_bits, n_sums = table.shape[1] - 1, counts.shape[1] // 2
    for query in range(len(table)):
        for s in range(n_sums):
            agreement = 2 * s + parity - n_chosen[query]
            if 0 <= agreement <= n_bits:
                distance = agreement if inverted[query] else n_bits - agreement
                table[query, distance, 0] = counts[query, s]
                table[query, distance, 1] = counts[query, n_sums + s]


@kernel
def _count(
    tiles: Words,
    n_items: int,
    chosen: Indices,
    n_chosen: Indices,
    starts: Indices,
    class_planes: Indices,
    digits: Words,
    masks: Words,
    pending: Indices,
    counts: Indices,
) -> None:
    """Add to counts[query, s], with relevance as one more digit above those of s."""
    n_digits = len(digits) - 2
    for tile in range(len(tiles)):
        first = tile * tiles.shape[1] * PLANE_WORDS
        n_words = min(PLANE_WORDS, (n_items + 63) // 64 - tile * PLANE_WORDS)
        for query in range(len(counts)):
            _add_planes(tiles, first, n_words, chosen, query, n_chosen[query], n_digits, digits)
            for word in range(0, n_words, VECTOR_WORDS):
                relevant = relevance(tiles, first + word, class_planes, starts[query], starts[query + 1])
                store(digits, n_digits * PLANE_WORDS + word, relevant)
                store(masks, word, load(tiles, first + PRESENT * PLANE_WORDS + word))
            vectors = (1 << (n_words + VECTOR_WORDS - 1) // VECTOR_WORDS) - 1
            _histogram(digits, n_digits, vectors, masks, pending, counts, query)


@step
def _full_adder(a: Words, b: Words, c: Words) -> tuple[Words, Words]:
    odd = b ^ c
    return odd ^ a, (b & c) | (odd & a)


@step
def _add_planes(
    tiles: Words, first: int, n_words: int, chosen: Indices, query: int, n: int, n_digits: int, digits: Words
) -> None:
    """Write the digits of s, adding eight planes at a time with carry-save adders."""
    so_far, at = tiles.reshape(-1), first
    for k in range(0, max(n, 1), 8):
        p0, p1, p2, p3 = chosen[query, k], chosen[query, k + 1], chosen[query, k + 2], chosen[query, k + 3]
        p4, p5, p6, p7 = (
            chosen[query, k + 4],
            chosen[query, k + 5],
            chosen[query, k + 6],
            chosen[query, k + 7],
        )
        for word in range(0, n_words, VECTOR_WORDS):
            new, old = first + word, at + word
            ones, left = _full_adder(load(so_far, old), load(tiles, new + p0), load(tiles, new + p1))
            ones, right = _full_adder(ones, load(tiles, new + p2), load(tiles, new + p3))
            twos, early = _full_adder(load(so_far, old + PLANE_WORDS), left, right)
            ones, left = _full_adder(ones, load(tiles, new + p4), load(tiles, new + p5))
            ones, right = _full_adder(ones, load(tiles, new + p6), load(tiles, new + p7))
            twos, late = _full_adder(twos, left, right)
            fours, carry = _full_adder(load(so_far, old + 2 * PLANE_WORDS), early, late)
            store(digits, word, ones)
            store(digits, word + PLANE_WORDS, twos)
            store(digits, word + 2 * PLANE_WORDS, fours)
            for higher in range(3, n_digits):
                digit = load(so_far, old + higher * PLANE_WORDS)
                store(digits, word + higher * PLANE_WORDS, digit ^ carry)
                carry = digit & carry
        so_far, at = digits.reshape(-1), 0


@step
def _histogram(
    digits: Words,
    digit: int,
    vectors: int,
    masks: Words,
    pending: Indices,
    counts: Indices,
    query: int,
) -> None:
    """Split the items by each digit from the top, depth first, and count by the last two.

    masks[depth] marks a set of items, and the bits of `vectors` say which of its vectors are not empty. Only
    those are visited, so the work follows the spread of the distances and not their range.
    """
    depth = value = 0
    while True:
        here = depth * PLANE_WORDS
        if digit > 1:
            with_zeros = with_ones = 0
            while vectors:
                vector = lowest_set_bit(vectors)
                vectors, word = vectors & vectors - 1, vector * VECTOR_WORDS
                mask = load(masks, here + word)
                ones = mask & load(digits, digit * PLANE_WORDS + word)
                store(masks, here + word, mask ^ ones)
                store(masks, here + PLANE_WORDS + word, ones)
                with_zeros |= any_set(mask ^ ones) << vector
                with_ones |= any_set(ones) << vector
            pending[depth, 0], pending[depth, 1], pending[depth, 2] = with_zeros, digit - 1, value
            depth, vectors, value, digit = depth + 1, with_ones, value + (1 << digit), digit - 1
        else:
            every = odd = high = both = zeros()
            while vectors:
                vectors, word = vectors & vectors - 1, lowest_set_bit(vectors) * VECTOR_WORDS
                mask = load(masks, here + word)
                ones, twos = mask & load(digits, word), load(digits, PLANE_WORDS + word)
                every, odd = count_into(every, mask), count_into(odd, ones)
                high, both = count_into(high, mask & twos), count_into(both, ones & twos)
            n_odd, n_high, n_both = total(odd), total(high), total(both)
            counts[query, uintp(value)] += total(every) - n_odd - n_high + n_both
            counts[query, uintp(value + 1)] += n_odd - n_both
            counts[query, uintp(value + 2)] += n_high - n_both
            counts[query, uintp(value + 3)] += n_both
        while not vectors:
            if depth == 0:
                return
            depth -= 1
            vectors, digit, value = pending[depth, 0], pending[depth, 1], pending[depth, 2]

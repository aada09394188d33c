"""The count table: how many irrelevant and relevant items lie at each distance from each query.

With K bits, of which the query q has |q| set and an item x has u unset, the two agree in

    K - distance = 2 s + (u mod 2) - |q|,    s = floor(u / 2) + |q AND x|.

So items of one parity need a histogram of s, which is a sum of only the planes where q is set. A query with
most bits set is inverted, and its distances mirrored. Sum and histogram are both logic on whole planes.
"""

from typing import TypeAlias

import numpy as np
from numpy import uintp

from hashbench.core.arrays import Bits, Indices
from hashbench.metrics.hamming.intrinsics import (
    VECTOR_WORDS,
    Vector,
    any_set,
    count_into,
    kernel,
    load,
    lowest_set_bit,
    repeated,
    step,
    store,
    total,
)
from hashbench.metrics.hamming.planes import (
    EMPTY,
    FIRST_BIT,
    PLANE_WORDS,
    PRESENT,
    TILE_ITEMS,
    Layout,
    Queries,
    Words,
    aligned_zeros,
    relevance,
)

_PLANES_A_PASS = 16

# Two bits of equal weight, as the first and their XOR. In this form four are added in 8 operations, not 10.
Pair: TypeAlias = tuple[Vector, Vector]


def count_table(queries: Queries, layout: Layout, code_tiles: Words, class_tiles: Words) -> Indices:
    """table[query, distance, relevant]."""
    n_queries, n_bits = queries.codes.shape
    bits = queries.codes.unpacked()
    inverted = 2 * bits.sum(axis=1) > n_bits
    chosen = np.empty((n_queries, n_bits + _PLANES_A_PASS), dtype=np.intp)
    n_chosen = np.empty(n_queries, dtype=np.intp)
    offsets = (FIRST_BIT + queries.codes.bit_places()) * PLANE_WORDS
    _choose_planes(bits ^ inverted[:, None], offsets, chosen, n_chosen)

    n_digits = max(4, (3 * n_bits // 4).bit_length())  # 2 s <= K + |q| <= 3 K / 2
    digits, masks = aligned_zeros(2, 1, n_digits + 2, PLANE_WORDS)  # a tile each
    pending = np.empty((n_digits + 2, 3), dtype=np.intp)
    table = np.zeros((n_queries, n_bits + 1, 2), dtype=np.intp)
    for parity, (first, n_items) in enumerate([(0, layout.n_even), (layout.first_odd_tile, layout.n_odd)]):
        counts = np.zeros((n_queries, 2 << n_digits), dtype=np.intp)
        items = code_tiles[first:], class_tiles[first:], n_items
        _count(*items, chosen, n_chosen, queries.starts, queries.class_planes, digits, masks, pending, counts)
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
        for spare in range(_PLANES_A_PASS):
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
    class_tiles: Words,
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
    n_digits = digits.shape[1] - 2
    for tile in range((n_items + TILE_ITEMS - 1) // TILE_ITEMS):
        first = tile * tiles.shape[1] * PLANE_WORDS
        n_words = min(PLANE_WORDS, (n_items + 63) // 64 - tile * PLANE_WORDS)
        for query in range(len(counts)):
            _add_planes(tiles, first, n_words, chosen, query, n_chosen[query], n_digits, digits)
            misses = hits = 0
            for word in range(0, n_words, VECTOR_WORDS):
                present = load(tiles, first + PRESENT * PLANE_WORDS + word)
                relevant = relevance(class_tiles, tile, word, class_planes, starts[query], starts[query + 1])
                misses, hits = _split(present, relevant, masks, 0, word, misses, hits)
            pending[0, 0], pending[0, 1], pending[0, 2] = misses, n_digits - 1, 0
            pending[1, 0], pending[1, 1], pending[1, 2] = hits, n_digits - 1, 1 << n_digits
            _histogram(digits, masks, pending, counts, query)


@step
def _add_pairs(digit: Vector, first: Pair, second: Pair) -> tuple[Vector, Pair]:
    """The new digit, and the two carries."""
    between = digit ^ first[1]
    first_change = first[1] | (first[0] ^ digit)  # each change is a carry XOR `between`
    second_change = ((second[0] ^ between) | second[1]) ^ second[1]
    return between ^ second[1], (first_change ^ between, first_change ^ second_change)


@step
def _add_four(
    ones: Vector, tiles: Words, place: int, chosen: Indices, query: int, k: int
) -> tuple[Vector, Pair]:
    a, b = load(tiles, place + chosen[query, uintp(k)]), load(tiles, place + chosen[query, uintp(k + 1)])
    c, d = load(tiles, place + chosen[query, uintp(k + 2)]), load(tiles, place + chosen[query, uintp(k + 3)])
    return _add_pairs(ones, (a, a ^ b), (c, c ^ d))


@step
def _add_planes(
    tiles: Words, first: int, n_words: int, chosen: Indices, query: int, n: int, n_digits: int, digits: Words
) -> None:
    """Write the digits of s, adding the chosen planes to those that the tile begins with."""
    so_far, at = tiles, first
    for k in range(0, max(n, 1), _PLANES_A_PASS):
        for word in range(0, n_words, VECTOR_WORDS):
            new, old = first + word, at + word
            ones, left = _add_four(load(so_far, old), tiles, new, chosen, query, k)
            ones, right = _add_four(ones, tiles, new, chosen, query, k + 4)
            twos, early = _add_pairs(load(so_far, old + PLANE_WORDS), left, right)
            ones, left = _add_four(ones, tiles, new, chosen, query, k + 8)
            ones, right = _add_four(ones, tiles, new, chosen, query, k + 12)
            twos, late = _add_pairs(twos, left, right)
            fours, (one, either) = _add_pairs(load(so_far, old + 2 * PLANE_WORDS), early, late)
            eights = load(so_far, old + 3 * PLANE_WORDS)
            carry = (one ^ eights) & either ^ one
            store(digits, word, ones)
            store(digits, word + PLANE_WORDS, twos)
            store(digits, word + 2 * PLANE_WORDS, fours)
            store(digits, word + 3 * PLANE_WORDS, eights ^ either)
            for higher in range(4, n_digits):
                digit = load(so_far, old + higher * PLANE_WORDS)
                store(digits, word + higher * PLANE_WORDS, digit ^ carry)
                carry = digit & carry
        so_far, at = digits, 0


@step
def _split(
    mask: Vector, by: Vector, masks: Words, depth: int, word: int, without: int, within: int
) -> tuple[int, int]:
    """Leave the items outside `by` at this depth and the others at the next, and note which are not empty."""
    inside = mask & by
    store(masks, depth * PLANE_WORDS + word, mask ^ inside)
    store(masks, (depth + 1) * PLANE_WORDS + word, inside)
    vector = np.intp(uintp(word) // uintp(VECTOR_WORDS))
    return without | any_set(mask ^ inside) << vector, within | any_set(inside) << vector


@step
def _histogram(digits: Words, masks: Words, pending: Indices, counts: Indices, query: int) -> None:
    """Split two sets of items by each digit from the top, depth first, and count by the last two digits.

    masks[depth] marks a set. pending[depth] holds a bit for each of its vectors that is not empty, its next
    digit and its value so far. Empty vectors are passed over, so the work follows the spread of the distances
    and not their range.
    """
    depth = 1
    while depth >= 0:
        vectors, digit, value = pending[depth, 0], pending[depth, 1], pending[depth, 2]
        while vectors and digit > 1:
            without = within = 0
            while vectors:
                vectors, word = vectors & vectors - 1, lowest_set_bit(vectors) * VECTOR_WORDS
                mask, by = load(masks, depth * PLANE_WORDS + word), load(digits, digit * PLANE_WORDS + word)
                without, within = _split(mask, by, masks, depth, word, without, within)
            pending[depth, 0], pending[depth, 1], pending[depth, 2] = without, digit - 1, value
            depth, vectors, value, digit = depth + 1, within, value + (1 << digit), digit - 1
        if vectors:
            every = odd = high = both = repeated(0)
            while vectors:
                vectors, word = vectors & vectors - 1, lowest_set_bit(vectors) * VECTOR_WORDS
                mask = load(masks, depth * PLANE_WORDS + word)
                ones, twos = mask & load(digits, word), load(digits, PLANE_WORDS + word)
                every, odd = count_into(every, mask), count_into(odd, ones)
                high, both = count_into(high, mask & twos), count_into(both, ones & twos)
            n_odd, n_high, n_both = total(odd), total(high), total(both)
            counts[query, uintp(value)] += total(every) - n_odd - n_high + n_both
            counts[query, uintp(value + 1)] += n_odd - n_both
            counts[query, uintp(value + 2)] += n_high - n_both
            counts[query, uintp(value + 3)] += n_both
        depth -= 1

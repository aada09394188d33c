"""The database on its side: a plane holds one bit of each item, so one vector operation serves 512 items.

Each item is given a position, and positions are cut into tiles that fit the processor's cache. Arrays are
tiles x planes x words. A tile of codes holds the digits of half the number of each code's unset bits, a plane
that marks the positions in use, an empty plane, and the codes' bits. A tile of classes has a plane for each.
"""

from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy import uint64, uintp
from numpy.typing import NDArray

from hashbench.core.arrays import Indices
from hashbench.core.labels import Memberships
from hashbench.metrics.hamming.codes import PackedCodes
from hashbench.metrics.hamming.intrinsics import (
    VECTOR_WORDS,
    Vector,
    kernel,
    load,
    popcount,
    repeated,
    step,
    store,
)

Words: TypeAlias = NDArray[np.uint64]

PLANE_WORDS = 33 * VECTOR_WORDS  # with a power of two, all planes would compete for the same cache sets
TILE_ITEMS = 64 * PLANE_WORDS
PRESENT, EMPTY, FIRST_BIT = 14, 15, 16
_KEYS = 2**14


class Layout(NamedTuple):
    """Codes with an even number of unset bits come first, and the others begin a new tile."""

    positions: Indices
    n_even: int
    n_odd: int

    @property
    def first_odd_tile(self) -> int:
        return -(-self.n_even // TILE_ITEMS)

    @property
    def n_tiles(self) -> int:
        return self.first_odd_tile + -(-self.n_odd // TILE_ITEMS)


class Queries(NamedTuple):
    """The planes of query i's classes are class_planes[starts[i]:starts[i + 1]]."""

    codes: PackedCodes
    starts: Indices
    class_planes: Indices


def aligned_zeros(*shape: int) -> Words:
    """No vector of it straddles two cache lines."""
    buffer = np.zeros(prod(shape) + VECTOR_WORDS, dtype=uint64)
    return buffer[-buffer.__array_interface__["data"][0] // 8 % VECTOR_WORDS :][: prod(shape)].reshape(shape)


def lay_out(codes: PackedCodes, labels: Memberships, demand: Indices) -> Layout:
    """Like label sets go together, so that most vectors are all relevant to a query or all irrelevant.

    Items are sorted by a sum of weights of their classes, in which those in most `demand` weigh most. Only
    speed depends on this order, so the sums may collide or wrap round.
    """
    rank = np.argsort(np.argsort(-demand))
    weights = (_KEYS // 2 >> np.minimum(rank, 15)) + rank
    keys = np.zeros(len(codes), dtype=np.intp)
    next_free = np.zeros(2 * _KEYS, dtype=np.intp)
    n_even = _place(codes.words, codes.n_bits, labels.items, labels.classes, weights, keys, next_free)
    return Layout(keys, n_even, len(codes) - n_even)


@kernel
def _place(
    words: Words,
    n_bits: int,
    items: Indices,
    classes: Indices,
    weights: Indices,
    keys: Indices,
    next_free: Indices,
) -> int:
    """A counting sort, which leaves positions in place of the keys."""
    for pair in range(len(items)):
        keys[uintp(items[pair])] += weights[uintp(classes[pair])]
    for item in range(len(keys)):
        keys[item] = keys[item] & _KEYS - 1 | (_unset_bits(words, item, n_bits) & 1) * _KEYS
        next_free[uintp(keys[item])] += 1
    position = n_even = 0
    for key in range(2 * _KEYS):
        if key == _KEYS:
            n_even, position = position, position + -position % TILE_ITEMS
        next_free[key], position = position, position + next_free[key]
    for item in range(len(keys)):
        bucket = uintp(keys[item])
        keys[item] = next_free[bucket]
        next_free[bucket] += 1
    return n_even


def slice_codes(codes: PackedCodes, layout: Layout) -> Words:
    tiles = aligned_zeros(layout.n_tiles, FIRST_BIT + 64 * codes.words.shape[1], PLANE_WORDS)
    _fill_codes(codes.words, codes.n_bits, layout.positions, tiles)
    return tiles


def slice_classes(labels: Memberships, layout: Layout, class_planes: Indices) -> Words:
    """Each class goes to the plane named for it. Those that no query needs may all share one."""
    tiles = aligned_zeros(layout.n_tiles, int(class_planes.max(initial=0)) + 1, PLANE_WORDS)
    _fill_classes(labels.items, labels.classes, class_planes, layout.positions, tiles)
    return tiles


@step
def _unset_bits(words: Words, item: int, n_bits: int) -> int:
    for column in range(words.shape[1]):
        n_bits -= popcount(words[item, column])
    return n_bits


@step
def _locate(position: int) -> tuple[Any, Any, int]:
    """Its tile, word and bit."""
    word = uintp(position >> 6)
    return word // uintp(PLANE_WORDS), word % uintp(PLANE_WORDS), position & 63


@kernel
def _fill_classes(
    items: Indices, classes: Indices, class_planes: Indices, positions: Indices, tiles: Words
) -> None:
    for pair in range(len(items)):
        tile, word, bit = _locate(positions[uintp(items[pair])])
        tiles[tile, uintp(class_planes[uintp(classes[pair])]), word] |= uint64(1 << bit)


@kernel
def _fill_codes(words: Words, n_bits: int, positions: Indices, tiles: Words) -> None:
    """Each 64 items first go down the planes, a word apiece, and are then turned to lie along them."""
    for item in range(len(positions)):
        tile, word, bit = _locate(positions[item])
        for column in range(words.shape[1]):
            tiles[tile, uintp(FIRST_BIT + 64 * column + bit), word] = words[item, column]
        digits = _unset_bits(words, item, n_bits) >> 1 | 1 << PRESENT
        tiles[tile, bit & 15, word] |= uint64(digits << (bit & 48))  # four items to a word
    for tile in range(len(tiles)):
        for column in range(-1, words.shape[1]):
            first, size = (0, FIRST_BIT) if column < 0 else (FIRST_BIT + 64 * column, 64)
            _transpose(tiles, (tile * tiles.shape[1] + first) * PLANE_WORDS, size)


@step
def _transpose(tiles: Words, start: int, size: int) -> None:
    """Transpose each square of bits in `size` planes, by swapping ever smaller blocks across its diagonal."""
    block = size // 2
    while block:
        low_blocks = repeated(~uint64(0) // uint64((1 << block) + 1))  # 0x5555..., 0x3333... and so on
        for pair in range(size // 2):
            upper = start + (pair + (pair & -block)) * PLANE_WORDS
            for here in range(upper, upper + PLANE_WORDS, VECTOR_WORDS):
                above, below = load(tiles, here), load(tiles, here + block * PLANE_WORDS)
                difference = (above >> repeated(block) ^ below) & low_blocks
                store(tiles, here, above ^ difference << repeated(block))
                store(tiles, here + block * PLANE_WORDS, below ^ difference)
        block //= 2


@step
def relevance(tiles: Words, tile: int, word: int, class_planes: Indices, start: int, stop: int) -> Vector:
    """The vector of items in any of class_planes[start:stop]."""
    relevant = repeated(0)
    for pair in range(start, stop):
        relevant = relevant | load(
            tiles, (tile * tiles.shape[1] + class_planes[uintp(pair)]) * PLANE_WORDS + word
        )
    return relevant

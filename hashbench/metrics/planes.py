"""The database on its side: a plane holds one bit of each item, so one vector operation serves 512 items.

Items are cut into tiles that fit the processor's cache. A tile holds, in this order, the digits of half the
number of each code's unset bits, a plane that marks the items present, an empty plane, the codes' bits and
the classes.
"""

from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy import uint64, uintp
from numpy.typing import NDArray

from hashbench.core.arrays import Indices
from hashbench.core.labels import Memberships
from hashbench.metrics.codes import PackedCodes
from hashbench.metrics.compiling import VECTOR_WORDS, kernel, load, popcount, step, zeros

Words: TypeAlias = NDArray[np.uint64]

PLANE_WORDS = 33 * VECTOR_WORDS  # with a power of two, all planes would compete for the same cache sets
TILE_ITEMS = 64 * PLANE_WORDS
PRESENT, EMPTY, FIRST_BIT = 14, 15, 16


class SlicedItems(NamedTuple):
    tiles: Words  # tiles x planes x words
    n_items: int


class Queries(NamedTuple):
    """The planes of query i's classes are class_planes[starts[i]:starts[i + 1]]."""

    codes: PackedCodes
    starts: Indices
    class_planes: Indices


def aligned_zeros(*shape: int) -> Words:
    """No vector of it straddles two cache lines."""
    buffer = np.zeros(prod(shape) + VECTOR_WORDS, dtype=uint64)
    return buffer[-buffer.ctypes.data // 8 % VECTOR_WORDS :][: prod(shape)].reshape(shape)


def first_class_plane(codes: PackedCodes) -> int:
    return FIRST_BIT + 64 * codes.words.shape[1]


def slice_items(codes: PackedCodes, labels: Memberships, rows: Indices, class_planes: Indices) -> SlicedItems:
    """Each class goes to the plane named for it, unless that is 0."""
    n_planes = max(first_class_plane(codes), class_planes.max(initial=0) + 1)
    tiles = aligned_zeros(-(-len(rows) // TILE_ITEMS), n_planes, PLANE_WORDS)
    squares = np.empty((codes.words.shape[1] + 1, 64), dtype=uint64)
    _fill(codes.words, codes.n_bits, labels.starts, labels.classes, rows, class_planes, squares, tiles)
    return SlicedItems(tiles, len(rows))


@kernel
def _fill(
    words: Words,
    n_bits: int,
    starts: Indices,
    classes: Indices,
    rows: Indices,
    class_planes: Indices,
    squares: Words,
    tiles: Words,
) -> None:
    for first in range(0, len(rows), 64):
        tile, word = uintp(first // TILE_ITEMS), uintp(first // 64 % PLANE_WORDS)
        for bit in range(64):
            if first + bit >= len(rows):
                for square in range(len(squares)):
                    squares[square, bit] = 0
                continue
            row, unset = uintp(rows[first + bit]), n_bits
            for column in range(words.shape[1]):
                squares[column + 1, bit] = words[row, column]
                unset -= popcount(words[row, column])
            squares[0, bit] = unset >> 1 | 1 << PRESENT
            for pair in range(starts[row], starts[row + uintp(1)]):
                plane = class_planes[uintp(classes[uintp(pair)])]
                if plane:
                    tiles[tile, uintp(plane), word] |= uint64(1 << bit)
        for square in range(len(squares)):
            _transpose(squares, square)
            first_plane = FIRST_BIT + 64 * (square - 1) if square else 0
            for bit in range(64 if square else FIRST_BIT):
                tiles[tile, uintp(first_plane + bit), word] = squares[square, bit]


@step
def _transpose(squares: Words, square: int) -> None:
    """Transpose 64 x 64 bits in place, by swapping ever smaller blocks across the diagonal."""
    mask = uint64(2**32 - 1)
    for stage in range(6):
        size = 32 >> stage
        for pair in range(32):
            upper = pair + (pair & -size)
            difference = (squares[square, upper] >> uint64(size) ^ squares[square, upper + size]) & mask
            squares[square, upper] ^= difference << uint64(size)
            squares[square, upper + size] ^= difference
        mask ^= mask << uint64(size >> 1)


@step
def relevance(tiles: Words, place: int, class_planes: Indices, start: int, stop: int) -> Words:
    """The vector of items in any of class_planes[start:stop]. `place` is its flat index in a first plane."""
    relevant = zeros()
    for pair in range(start, stop):
        relevant = relevant | load(tiles, place + class_planes[uintp(pair)] * PLANE_WORDS)
    return relevant

"""Each item's nearest other items, without an n x n matrix."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from hashbench.core.arrays import Floats, Indices, Matrix, row_blocks, squared_lengths
from hashbench.methods.blocks.kernels import squared_distances
from hashbench.methods.blocks.sharing import shared

TILE = 512
ROUNDING = 2.0**-47  # of |a|^2 + |b|^2 - 2 a.b, as a share of |a|^2 + |b|^2


class Neighbours(NamedTuple):
    """One row for each item, nearest first and ties by index. No item is its own neighbour."""

    indices: Indices
    distances: Floats


def nearest_neighbours(rows: Matrix, k: int, notes: list[str] | None = None) -> Neighbours:
    """The `k` nearest other rows, or all if there are fewer, with their SQUARED Euclidean distances.

    Pass uncentred rows, so that equal distances stay equal. If the search is approximate, it says so
    in `notes`.
    """
    return _exact_neighbours(rows, k)


@shared
def _exact_neighbours(rows: Matrix, k: int) -> Neighbours:
    noise = ROUNDING * squared_lengths(rows)
    return nearest_by(lambda some, others: squared_distances(rows[some], rows[others]), noise, k)


def nearest_by(distances: Callable[[slice, slice], Floats], noise: Floats, k: int) -> Neighbours:
    """Exact neighbours under any symmetric distance. `noise` is each item's share of its rounding error."""
    from hashbench.methods.blocks.selection import offer_tile

    shape = len(noise), min(k, len(noise) - 1)
    found = Neighbours(np.zeros(shape, dtype=np.intp), np.full(shape, np.inf))
    if found.indices.size:
        for some, others in upper_tiles(len(noise)):
            offer_tile(np.ascontiguousarray(distances(some, others)), some.start, others.start, noise, *found)
    return found


def upper_tiles(n_items: int) -> Iterator[tuple[slice, slice]]:
    """The tiles of a symmetric matrix on and above its diagonal, in row-major order."""
    blocks = list(row_blocks(n_items, TILE))
    return ((some, others) for first, some in enumerate(blocks) for others in blocks[first:])


def distance_tile(rows: Matrix, some: slice, others: slice) -> Floats:
    """Euclidean distances. Those within rounding of zero become zero first, as the root would magnify them."""
    left, right = rows[some], rows[others]
    squares = squared_distances(left, right)
    squares[squares <= ROUNDING * np.add.outer(squared_lengths(left), squared_lengths(right))] = 0
    return np.sqrt(squares, out=squares)


@shared
def mean_distance(rows: Matrix) -> float:
    """The mean Euclidean distance between two different items. It is 1 if all coincide, so that it can divide."""
    n_items = rows.shape[0]
    tiles = upper_tiles(n_items)
    total = sum(
        distance_tile(rows, some, others).sum() * (1 if some == others else 2) for some, others in tiles
    )
    return float(total / (n_items * (n_items - 1))) or 1.0

"""Each item's nearest other items, without an n x n matrix."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Floats, Indices, Matrix, Singles, dense, row_blocks, squared_lengths
from hashbench.core.linalg import Features, in_fastest_form
from hashbench.methods.blocks.graphs import directed_graph
from hashbench.methods.blocks.kernels import draw_rows, k_means, nearest_anchors, squared_distances
from hashbench.methods.blocks.sharing import shared

EXACT_UP_TO = 10_000  # dense rows
RECALL_PROBES = 100
TILE = 512
ROUNDING = 2.0**-47  # of |a|^2 + |b|^2 - 2 a.b, as a share of |a|^2 + |b|^2

# The approximate search
SKETCH_AXES = 63
AXES_SAMPLE = 2000  # rows from which those axes are found
CELL_SIZE = 256
CELLS_SEARCHED = 12
LARGEST_CELL = 16 * CELL_SIZE


class Neighbours(NamedTuple):
    """One row for each item, nearest first and ties by index. No item is its own neighbour."""

    indices: Indices
    distances: Floats


def nearest_neighbours(rows: Matrix, k: int, notes: list[str] | None = None) -> Neighbours:
    """The `k` nearest other rows, or all if there are fewer, with their SQUARED Euclidean distances.

    Pass uncentred rows, so that equal distances stay equal. The search is exact for rows that are mostly
    zeros, and for up to EXACT_UP_TO others. Past that it is approximate, and says so in `notes`.
    """
    found, recall = _search(rows, k)
    if recall is not None and notes is not None:
        notes.append(
            f"its neighbour graph is approximate, with a recall of about {round(recall * 20) / 20:.0%}"
        )
    return found


@shared
def _search(features: Matrix, k: int) -> tuple[Neighbours, float | None]:
    rows = in_fastest_form(features)
    if not isinstance(rows, np.ndarray):
        return _sparse_neighbours(rows, k), None
    if len(rows) > EXACT_UP_TO:
        found = _approximate_neighbours(rows, k)
        return found, _recall(rows, found)
    noise = ROUNDING * squared_lengths(rows)
    return nearest_by(lambda some, others: squared_distances(rows[some], rows[others]), noise, k), None


def _empty_lists(n_items: int, k: int) -> Neighbours:
    shape = n_items, max(min(k, n_items - 1), 0)
    return Neighbours(np.zeros(shape, dtype=np.intp), np.full(shape, np.inf))


def nearest_by(distances: Callable[[slice, slice], Floats], noise: Floats, k: int) -> Neighbours:
    """Exact neighbours under any symmetric distance. `noise` is each item's share of its rounding error."""
    from hashbench.methods.blocks.neighbour_loops import offer_tile

    found = _empty_lists(len(noise), k)
    if found.indices.size:
        for some, others in upper_tiles(len(noise)):
            offer_tile(np.ascontiguousarray(distances(some, others)), some.start, others.start, noise, *found)
    return found


def _sparse_neighbours(rows: sparse.csr_array, k: int) -> Neighbours:
    from hashbench.methods.blocks.neighbour_loops import search_inverted_index, ten_digits

    found, lengths = _empty_lists(rows.shape[0], k), squared_lengths(rows)
    shortest_first = np.argsort(ten_digits(lengths), kind="stable")
    by_row, by_column = (
        (matrix.indptr.astype(np.intp), matrix.indices.astype(np.uint32), matrix.data.copy())  # one signature
        for matrix in (rows, rows.tocsc())
    )
    if found.indices.size:
        search_inverted_index(by_row, by_column, lengths, shortest_first, ROUNDING, *found)
    return found


def _approximate_neighbours(rows: Floats, k: int) -> Neighbours:
    from hashbench.methods.blocks.neighbour_loops import offer_candidates

    found = _empty_lists(len(rows), k)
    by_cell, candidates = _candidates(_sketch(rows), 4 * k + 40)
    # Items of one cell have much the same candidates, which then stay in the processor's cache.
    offer_candidates(rows, by_cell, candidates[by_cell], *found)
    # An item whose nearest cells are almost empty, such as an outlier, is compared with all the others.
    for item in np.flatnonzero(np.isinf(found.distances[:, -1])):
        found.distances[item] = np.inf
        offer_candidates(rows, np.array([item]), np.arange(len(rows), dtype=np.int32)[None], *found)
    return found


def _candidates(points: Singles, count: int) -> tuple[Indices, NDArray[Any]]:
    """The items in the order of their cells, and for each item up to `count` likely neighbours and then -1.

    The points are cut into cells by k-means. An item meets the members of the cells nearest to it.
    """
    from hashbench.methods.blocks.neighbour_loops import offer_cell

    rng, n_cells = np.random.default_rng(0), max(len(points) // CELL_SIZE, 1)
    sample = points[draw_rows(len(points), 40 * n_cells, rng)]
    centres: NDArray[Any] = k_means(sample, n_cells, 5, rng).astype(np.float32)
    queries = points * (np.arange(points.shape[1]) > 0)
    homes = nearest_anchors(points, centres, 1)[0]
    visits = nearest_anchors(queries, centres, min(CELLS_SEARCHED, len(centres)))[0]
    members = directed_graph(homes, n_columns=len(centres)).tocsc()
    lengths = squared_lengths(points)
    found: NDArray[Any] = np.full((len(points), count), -1, np.int32)
    distances = np.full(found.shape, np.inf, np.float32)
    # The nearest cells go first, so that few of the later members displace a candidate.
    for ranks in np.array_split(visits, [1, 3], axis=1):
        visitors = directed_graph(ranks, n_columns=len(centres)).tocsc()
        for cell in range(len(centres)):
            inside = _column(members, cell)[:LARGEST_CELL]  # copies of one row can fill a cell of any size
            asking, others = _column(visitors, cell), -2 * points[inside].T
            for block in row_blocks(len(asking), TILE):
                tile = queries[asking[block]] @ others
                tile += lengths[inside]
                offer_cell(tile, asking[block], inside, found, distances)
    return np.argsort(visits[:, 0], kind="stable"), found


def _column(matrix: sparse.csc_array, column: int) -> Indices:
    return matrix.indices[matrix.indptr[column] : matrix.indptr[column + 1]].astype(np.intp)


def _sketch(rows: Floats) -> Singles:
    """The length of what the leading principal axes leave out of a row, and then its place on those axes.

    Two rows' remainders are taken to be orthogonal. A query with its first entry zeroed then ranks the
    others by their expected distance, so that a short remainder counts in a candidate's favour.
    """
    sample = Features(rows[np.linspace(0, len(rows) - 1, min(AXES_SAMPLE, len(rows)), dtype=np.intp)])
    axes = sample.principal_axes(SKETCH_AXES)
    points = np.empty((len(rows), 1 + axes.shape[1]))
    for block in row_blocks(len(rows), 1024):
        centred = rows[block] - sample.mean
        points[block, 1:] = places = centred @ axes
        points[block, 0] = np.sqrt(np.maximum(squared_lengths(centred) - squared_lengths(places), 0))
    return (points / (np.abs(points).max() or 1.0)).astype(np.float32)


def _recall(rows: Floats, found: Neighbours) -> float:
    """The share of the neighbours found that are as near as the true k-th, for some evenly spaced items."""
    probes = np.linspace(0, len(rows) - 1, RECALL_PROBES, dtype=np.intp)
    limits = kth_distances(rows, probes, found.indices.shape[1])
    noise = 1e-9 * limits + 2 * ROUNDING * squared_lengths(rows[probes])
    return float(np.mean(found.distances[probes] <= (limits + noise)[:, None]))


def kth_distances(rows: Matrix, probes: Indices, k: int) -> Floats:
    """The squared distance from each of a few rows to its k-th nearest other row, or else its farthest."""
    rank, points = min(k, rows.shape[0] - 1), dense(rows[probes])  # rank 0 is the probe itself
    nearest = np.empty((len(probes), 0))
    for block in row_blocks(rows.shape[0], 2048):
        nearest = np.hstack([nearest, squared_distances(rows[block], points).T])
        if nearest.shape[1] > rank:
            nearest = np.partition(nearest, rank, axis=1)[:, : rank + 1]
    return nearest[:, rank]


def upper_tiles(n_items: int) -> Iterator[tuple[slice, slice]]:
    """The tiles of a symmetric matrix on and above its diagonal, in row-major order."""
    blocks = list(row_blocks(n_items, TILE))
    return ((some, others) for first, some in enumerate(blocks) for others in blocks[first:])


def distance_tile(rows: Matrix, some: slice, others: slice) -> Floats:
    """Euclidean distances. A square within rounding of zero is zeroed, as the root would magnify it."""
    left, right = rows[some], rows[others]
    squares = squared_distances(left, right)
    squares[squares <= ROUNDING * np.add.outer(squared_lengths(left), squared_lengths(right))] = 0
    return np.sqrt(squares, out=squares)


@shared
def mean_distance(rows: Matrix) -> float:
    """The mean Euclidean distance between two items. It is 1 if all coincide, so that it can divide."""
    n_items = rows.shape[0]
    tiles = upper_tiles(n_items)
    total = sum(
        distance_tile(rows, some, others).sum() * (1 if some == others else 2) for some, others in tiles
    )
    return float(total / (n_items * (n_items - 1))) or 1.0

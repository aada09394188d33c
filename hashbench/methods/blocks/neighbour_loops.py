"""The compiled inner loops of the neighbour search. Importing this module loads numba.

Each kernel fills `indices` and `distances`, which hold a sorted list for each item and start at infinity.
`noise` is each item's share of the rounding error in a distance.
"""

from functools import partial
from typing import Any

import numpy as np

from hashbench.core.arrays import Floats, Indices, Singles
from hashbench.core.compiling import compiled

SPLITTER = 2.0**20 + 1  # Veltkamp's splitting with this constant rounds a double to 33 bits

Compressed = tuple[Indices, Any, Floats]  # the starts, indices and values of a sparse matrix


@compiled
def ten_digits(values: Any) -> Any:
    """Distances that differ only by rounding must tie."""
    spread = values * SPLITTER
    return spread - (spread - values)


@compiled
def _settled(distance: float, noise: float) -> float:
    return ten_digits(distance) if distance > noise else 0.0


@compiled
def _insert(indices: Indices, distances: Floats, item: int, other: int | np.intp, distance: float) -> float:
    """Put `other` in its place in the item's list, if it has one. Returns the list's last distance."""
    last = place = indices.shape[1] - 1
    while place >= 0 and (distance, other) < (distances[item, place], indices[item, place]):
        if place < last:
            distances[item, place + 1], indices[item, place + 1] = (
                distances[item, place],
                indices[item, place],
            )
        distances[item, place], indices[item, place] = distance, other
        place -= 1
    return distances[item, last]


@compiled
def offer_tile(tile: Floats, top: int, left: int, noise: Floats, indices: Indices, distances: Floats) -> None:
    """Offer each pair above the diagonal to both its items.

    Tiles must come in row-major order. Every list then meets its candidates by rising index, so one that
    only ties with the last can be passed over.
    """
    column_limits = distances[left : left + tile.shape[1], -1].copy()
    for row in range(tile.shape[0]):
        i = top + row
        limit = distances[i, -1]
        for column in range(max(0, i + 1 - left), tile.shape[1]):
            j = left + column
            distance = _settled(tile[row, column], noise[i] + noise[j])
            if distance < limit:
                limit = _insert(indices, distances, i, j, distance)
            if distance < column_limits[column]:
                column_limits[column] = _insert(indices, distances, j, i, distance)


@compiled
def search_inverted_index(
    rows: Compressed,
    columns: Compressed,
    lengths: Floats,
    shortest_first: Indices,
    rounding: float,
    indices: Indices,
    distances: Floats,
) -> None:
    """Visit only the rows that share a column with an item. Of the others, the shortest are the nearest."""
    (row_starts, row_columns, row_values), (column_starts, column_rows, column_values) = rows, columns
    n_items, k = indices.shape
    products, everyone = np.zeros(n_items), np.arange(n_items).astype(np.uint32)
    for i in range(n_items):
        visits = 0
        for entry in range(row_starts[i], row_starts[i + 1]):
            column, value = row_columns[entry], row_values[entry]
            first, last = column_starts[column], column_starts[column + 1]
            others, values = column_rows[first:last], column_values[first:last]
            for position in range(len(others)):
                products[others[position]] += value * values[position]
            visits += last - first
        products[i], wanted, limit = 0.0, k, np.inf
        for j in shortest_first:
            if j != i and products[j] == 0:
                limit = _insert(indices, distances, i, j, ten_digits(lengths[i] + lengths[j]))
                wanted -= 1
                if not wanted:
                    break
        if visits > n_items:
            _offer_products(i, everyone, products, lengths, rounding, limit, indices, distances)
            continue
        for column in row_columns[row_starts[i] : row_starts[i + 1]]:
            others = column_rows[column_starts[column] : column_starts[column + 1]]
            limit = _offer_products(i, others, products, lengths, rounding, limit, indices, distances)


@compiled
def _offer_products(
    i: int,
    others: Any,
    products: Floats,
    lengths: Floats,
    rounding: float,
    limit: float,
    indices: Indices,
    distances: Floats,
) -> float:
    """Offer item i those `others` that have a product with it, and clear that. Returns the new limit."""
    own = lengths[i]
    for position in range(len(others)):
        j = others[position]
        product, both = products[j], own + lengths[j]
        products[j] = 0.0
        if both * (1 - 1e-9) - 2 * product <= limit and product != 0:
            limit = _insert(indices, distances, i, np.intp(j), _settled(both - 2 * product, rounding * both))
    return limit


@partial(compiled, fastmath={"reassoc", "contract"})
def _squared_distance(rows: Floats, i: int, j: int) -> float:
    total = 0.0
    for column in range(rows.shape[1]):
        total += (rows[i, column] - rows[j, column]) ** 2
    return total


@compiled
def offer_candidates(
    rows: Floats, items: Indices, candidates: Any, indices: Indices, distances: Floats
) -> None:
    """Offer each of `items` its row of `candidates`, at their true distances. A negative one is a gap."""
    for position, i in enumerate(items):
        for j in candidates[position]:
            if j >= 0 and j != i:
                _insert(indices, distances, i, j, ten_digits(_squared_distance(rows, i, j)))


@compiled
def offer_cell(tile: Singles, items: Indices, members: Indices, indices: Indices, distances: Singles) -> None:
    """Offer each of `items` all the `members`, at its row of `tile`. Its list is a heap, farthest first."""
    size = indices.shape[1]
    for row, item in enumerate(items):
        heap, names = distances[item], indices[item]
        for column, distance in enumerate(tile[row]):
            if distance < heap[0]:
                place, child = 0, 1
                while child < size:
                    child += child + 1 < size and heap[child + 1] > heap[child]
                    if heap[child] <= distance:
                        break
                    heap[place], names[place] = heap[child], names[child]
                    place, child = child, 2 * child + 1
                heap[place], names[place] = distance, members[column]

"""The compiled inner loops of the neighbour search. Importing this module loads numba.

Each kernel fills `indices` and `distances`, which hold a sorted list for each item and start at infinity.
`noise` is each item's share of the rounding error in a distance.
"""

from functools import partial
from typing import Any

import numpy as np

from hashbench.core.arrays import Floats, Indices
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
    products, met_by, met = (
        np.zeros(n_items),
        np.full(n_items, -1, np.int32),
        np.empty(n_items + 1, np.uint32),
    )
    for i in range(n_items):
        met_by[i], count = i, 0
        for entry in range(row_starts[i], row_starts[i + 1]):
            column, value = row_columns[entry], row_values[entry]
            for position in range(column_starts[column], column_starts[column + 1]):
                j = column_rows[position]
                products[j] += value * column_values[position]
                met[count] = j
                count += met_by[j] != i
                met_by[j] = i
        products[i], enough = 0.0, count + k
        for j in shortest_first:
            if count == enough:
                break
            met[count] = j
            count += met_by[j] != i
        limit = np.inf
        for j in met[:count]:
            both = lengths[i] + lengths[j]
            distance = _settled(both - 2 * products[j], rounding * both)
            products[j] = 0.0
            if distance <= limit:
                limit = _insert(indices, distances, i, np.intp(j), distance)


@partial(compiled, fastmath={"reassoc", "contract"})
def _squared_distance(rows: Floats, i: int, j: int) -> float:
    total = 0.0
    for column in range(rows.shape[1]):
        total += (rows[i, column] - rows[j, column]) ** 2
    return total


@compiled
def offer_candidates(
    rows: Floats, items: Indices, candidates: Indices, indices: Indices, distances: Floats
) -> None:
    """Offer each of `items` its row of `candidates`, at their true distances. A negative one is a gap."""
    for position, i in enumerate(items):
        for j in candidates[position]:
            if j >= 0 and j != i:
                _insert(indices, distances, i, j, ten_digits(_squared_distance(rows, i, j)))

"""The compiled inner loop of the neighbour search. Importing this module loads numba."""

from numba import njit

from hashbench.core.arrays import Floats, Indices

SPLITTER = 2.0**20 + 1  # Veltkamp's splitting with this constant rounds a double to 33 bits


@njit(cache=True, nogil=True)
def offer_tile(tile: Floats, top: int, left: int, noise: Floats, indices: Indices, distances: Floats) -> None:
    """Offer each pair above the diagonal to the sorted lists of both its items.

    Distances that differ only by rounding must tie, so they are rounded to about ten digits, and those
    within the two items' `noise` become zero. Tiles must come in row-major order: every list then
    meets its candidates by rising index, and a tie stays with the earlier one.
    """
    last = indices.shape[1] - 1
    worst = distances[left : left + tile.shape[1], last].copy()
    for row in range(tile.shape[0]):
        i = top + row
        for column in range(max(0, i + 1 - left), tile.shape[1]):
            j = left + column
            distance = tile[row, column]
            if distance <= noise[i] + noise[j]:
                distance = 0.0
            spread = distance * SPLITTER
            distance = spread - (spread - distance)
            if distance < distances[i, last]:
                _insert(indices, distances, i, j, distance)
            if distance < worst[column]:
                _insert(indices, distances, j, i, distance)
                worst[column] = distances[j, last]


@njit(cache=True, nogil=True)
def _insert(indices: Indices, distances: Floats, item: int, other: int, distance: float) -> None:
    place = indices.shape[1] - 1
    while place > 0 and distances[item, place - 1] > distance:
        distances[item, place] = distances[item, place - 1]
        indices[item, place] = indices[item, place - 1]
        place -= 1
    distances[item, place] = distance
    indices[item, place] = other

"""Checking stored nearest neighbours against the vectors that they are said to belong to."""

from collections.abc import Iterable

import numpy as np

from hashbench.core.arrays import (
    Floats,
    Indices,
    VectorDistance,
    View,
    as_float64,
    blocks_of,
    dense,
    reciprocal,
    squared_lengths,
)
from hashbench.datasets.dataset import Split

_CHECKED_QUERIES = 20
_ROUNDING = 1e-4  # of the terms of a distance that was computed in single precision


def distance_of_neighbours(
    features: View, split: Split, positions: Indices, candidates: Iterable[VectorDistance]
) -> VectorDistance | None:
    """The first of `candidates` by which `positions` are the first queries' nearest items, nearest first."""
    queries = dense(as_float64(features[split.query[:_CHECKED_QUERIES]]))
    products, squares = np.empty((len(queries), features.shape[0])), np.empty(features.shape[0])
    for rows, block in blocks_of(features):
        vectors = as_float64(block)
        products[:, rows], squares[rows] = (vectors @ queries.T).T, squared_lengths(vectors)
    for distance in candidates:
        if all(
            _are_nearest(listed, with_query[split.database], squares[split.database], query @ query, distance)
            for listed, with_query, query in zip(positions, products, queries, strict=False)
        ):
            return distance
    return None


def _are_nearest(
    listed: Indices, products: Floats, squares: Floats, query_square: float, distance: VectorDistance
) -> bool:
    """Whether the k-th listed item is as near as the k-th nearest. So tied items may come in any order."""
    lengths = np.sqrt(squares * query_square)
    if distance == "euclidean":
        distances, scale = squares - 2 * products, query_square + squares[listed].max()
    elif distance == "inner-product":
        distances, scale = -products, lengths[listed].max()
    else:
        # A row of zeros has no angle, and programs rank it first, last or anywhere between.
        distances, scale = np.where(lengths > 0, -products * reciprocal(lengths), np.inf), 1.0
        listed = listed[lengths[listed] > 0]
    nearest = np.sort(distances)[: len(listed)]
    return len(nearest) == len(listed) and bool((abs(distances[listed] - nearest) <= _ROUNDING * scale).all())

"""The true neighbours of each query, by exhaustive search in double precision."""

from numbers import Integral
from typing import Any

import numpy as np

from hashbench.core.arrays import Indices, Matrix, VectorDistance, as_float64, dense, unit_rows
from hashbench.core.errors import InputError
from hashbench.metrics.conventions import check_choice
from hashbench.metrics.relevance import Neighbours
from hashbench.metrics.vectors import Vectors, as_keys, for_each_query

# Keys this close are distances that agree to nine digits. Equal distances can differ so through rounding.
_TIED_KEYS = 2**22


def true_neighbours(
    query_features: Any,
    database_features: Any,
    k: int,
    *,
    distance: VectorDistance = "euclidean",
    threads: int | None = None,
) -> Indices:
    """Return the positions of each query's `k` nearest database items, nearest first.

    Items at one distance come in database order. `evaluate` takes the result as `neighbours`.
    """
    query, database = _checked(query_features, database_features, k, distance)

    def nearest(_: int, keys: Indices) -> Indices:
        near = _within_kth(keys, k)
        return near[np.argsort(keys[near], kind="stable")[:k]]

    return np.array(list(for_each_query(query, database, distance, threads, nearest)))


def neighbours_with_ties(
    query_features: Any,
    database_features: Any,
    k: int,
    *,
    distance: VectorDistance = "euclidean",
    known: Indices | None = None,
    threads: int | None = None,
) -> Neighbours:
    """Return each query's `k` nearest database items, and any others that are as near as the last of those.

    `evaluate` takes the result as `neighbours`, and counts any `k` of them as a recall of 1. `known` may list
    more than `k` of each query's nearest items, which spares the search wherever no tie runs past them.
    """
    query, database = _checked(query_features, database_features, k, distance)
    rows: dict[int, Indices] = {}
    for row, candidates in enumerate(known if known is not None and known.shape[1] > k else ()):
        near = _within_kth(_keys(query.values[[row]], database.values[candidates], distance), k)
        if len(near) < len(candidates):
            rows[row] = candidates[near].astype(np.intp)
    if unsettled := [row for row in range(len(query)) if row not in rows]:
        rest = Vectors(query.values[unsettled], query.fingerprints[unsettled])
        found = for_each_query(rest, database, distance, threads, lambda _, keys: _within_kth(keys, k))
        rows |= zip(unsettled, found, strict=True)
    return Neighbours(k, [rows[row] for row in range(len(query))])


def _within_kth(keys: Indices, k: int) -> Indices:
    return np.flatnonzero(keys <= np.partition(keys, k - 1)[k - 1] + _TIED_KEYS)


def _keys(query: Matrix, items: Matrix, distance: VectorDistance) -> Indices:
    """Keys that sort as a few items' distances from one query do."""
    query, items = as_float64(dense(query)), as_float64(dense(items))
    if distance == "euclidean":
        return as_keys(np.square(items - query).sum(axis=1))
    if distance == "cosine":
        query, items = unit_rows(query), unit_rows(items)
    return as_keys(-(items * query).sum(axis=1))


def _checked(query_features: Any, database_features: Any, k: int, distance: str) -> tuple[Vectors, Vectors]:
    check_choice("distance", distance, VectorDistance)
    query = Vectors.checked(query_features, "query_features")
    database = Vectors.checked(database_features, "database_features")
    if query.shape[1] != database.shape[1]:
        raise InputError(
            f"query_features has shape {query.shape} and database_features {database.shape}. "
            "Both need a row for each item and the same dimensions."
        )
    if not isinstance(k, Integral) or not 1 <= k <= len(database):
        raise InputError(f"k must be from 1 to the database's {len(database):,}, not {k!r}.")
    return query, database

"""Which database items are relevant to each query, and how much.

An item's grade is the number of classes that it shares with the query, and a hit is an item of grade 1 or
more. True neighbours fit the same form: each query is a class, and its neighbours are the members.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Indices
from hashbench.core.errors import InputError
from hashbench.core.labels import Memberships, share_classes

MAX_GRADE = 512  # the gain 2^grade - 1, summed over a database, must fit a double


@dataclass(frozen=True)
class Neighbours:
    """Each query's `k` nearest items, and any others that are as near as the last of those."""

    k: int
    rows: list[Indices]  # positions in the database, for each query


@dataclass(frozen=True)
class Relevance:
    """The classes of the queries and of the database, under one numbering."""

    query: Memberships
    database: Memberships
    by_labels: bool = True
    top_grade: int = 1  # higher grades count as this one
    enough: int | None = None  # this many hits are a recall of 1, though more items may be relevant

    @classmethod
    def of_labels(cls, query_labels: Any, database_labels: Any) -> "Relevance":
        """From labels in any usual form."""
        query, database = share_classes(query_labels, database_labels)
        if (names := query.names) is not None and database.names is not None:
            _check_named_alike(
                *(names[np.flatnonzero(np.bincount(side.classes))] for side in (query, database))
            )
        return cls(query, database)

    @classmethod
    def of_neighbours(cls, neighbours: Any, n_queries: int, n_items: int) -> "Relevance":
        """From a row of database positions for each query."""
        if not isinstance(neighbours, Neighbours):
            rows = _checked_positions(neighbours, n_queries, n_items)
            neighbours = Neighbours(rows.shape[1], list(rows))
        queries, items = np.arange(n_queries), np.concatenate(neighbours.rows)
        if len(neighbours.rows) != n_queries or items.max() >= n_items:
            raise InputError("neighbours were found for other queries, or in another database.")
        owners = np.repeat(queries, [len(row) for row in neighbours.rows])
        by_item = np.argsort(items, kind="stable")
        return cls(
            Memberships(n_queries, queries, queries, n_queries),
            Memberships(n_items, items[by_item], owners[by_item], n_queries),
            by_labels=False,
            enough=neighbours.k if len(items) > neighbours.k * n_queries else None,
        )

    def among(self, queries: Indices, items: Indices) -> "Relevance":
        """The same for some of the queries and some of the items, in the order given."""
        return replace(self, query=_of_rows(self.query, queries), database=_of_rows(self.database, items))

    def graded(self) -> "Relevance":
        """The same, with every grade told apart."""
        most = int(np.diff(self.query_classes.indptr).max())
        if most > 1:
            most = min(most, int(np.diff(self.database.starts).max()))
        if most > MAX_GRADE:
            raise InputError(
                f"ndcg, acg and wmap take at most {MAX_GRADE} labels an item, but both sides have items with "
                f"{most:,} or more. Check that rows are items and columns are classes."
            )
        return replace(self, top_grade=max(1, most))

    @cached_property
    def query_classes(self) -> sparse.csr_array:
        """Queries x classes. A class that a query names twice is there once."""
        return _as_matrix(self.query)

    @cached_property
    def _members(self) -> sparse.csc_array:
        return _as_matrix(self.database).tocsc()

    def grades(self, query: int) -> NDArray[np.int16]:
        """The grade of every database item for one query."""
        grades = np.zeros(self.database.n_items, dtype=np.int16)
        for each in _row(self.query_classes, query):
            members = _row(self._members, each).astype(np.intp, copy=False)
            grades[members] = 1 if self.top_grade == 1 else grades[members] + 1
        return grades

    def all_grades(self) -> NDArray[np.int16]:
        """Queries x items, for a small task."""
        shared = self.query_classes.astype(np.int32) @ self._members.T
        shared.data = np.minimum(shared.data, self.top_grade).astype(np.int16)
        return shared.toarray()

    def grades_of_pairs(self, queries: Indices, items: Indices) -> Indices:
        """The grade of items[k] for queries[k]."""
        shared = self.query_classes[queries].multiply(_as_matrix(self.database)[items]).sum(axis=1)
        return np.minimum(shared, self.top_grade)


def _check_named_alike(query: NDArray[Any], database: NDArray[Any]) -> None:
    """Refuse each side's classes, in order, if they are the same ones under other numbers or spellings."""
    if query.dtype.kind == "U":
        by_lower_case = {name.lower(): name for name in np.setdiff1d(database, query).tolist()}
        for name in np.setdiff1d(query, database).tolist():
            if twin := by_lower_case.get(name.lower()):
                raise InputError(
                    f"the queries have the class {name!r} and the database {twin!r}. Spell them alike."
                )
    elif (
        len(query) == len(database) > 2
        and {query[0], database[0]} == {0, 1}
        and np.ptp(query - database) == 0
    ):
        raise InputError(
            f"the queries' classes run from {query[0]} to {query[-1]} and the database's from {database[0]} "
            f"to {database[-1]}. Number both sides alike or, if that is meant, give 0/1 matrices."
        )


def _of_rows(labels: Memberships, rows: Indices) -> Memberships:
    starts, sizes = labels.starts[rows], np.diff(labels.starts)[rows]
    items = np.repeat(np.arange(len(rows)), sizes)
    place_within_item = np.arange(len(items)) - (np.cumsum(sizes) - sizes)[items]
    classes = labels.classes[starts[items] + place_within_item]
    return replace(labels, n_items=len(rows), items=items, classes=classes)


def _as_matrix(labels: Memberships) -> sparse.csr_array:
    present = np.ones(len(labels.items), dtype=bool)
    return sparse.csr_array((present, (labels.items, labels.classes)), (labels.n_items, labels.n_columns))


def _row(matrix: sparse.csr_array | sparse.csc_array, number: int) -> Indices:
    return matrix.indices[matrix.indptr[number] : matrix.indptr[number + 1]]


def _checked_positions(neighbours: Any, n_queries: int, n_items: int) -> Indices:
    try:
        rows = np.asarray(neighbours)
    except ValueError:
        raise InputError("neighbours has rows of unequal lengths. Give each query as many.") from None
    if rows.ndim != 2 or len(rows) != n_queries or not rows.size or rows.dtype.kind not in "iuf":
        raise InputError(
            f"neighbours has shape {rows.shape} and type {rows.dtype}. "
            f"Give a row of database positions for each of the {n_queries:,} queries."
        )
    if (wrong := rows[~((rows >= 0) & (rows < n_items) & (rows == np.floor(rows)))]).size:
        raise InputError(
            f"neighbours: {wrong.size:,} entries, such as {wrong[0]:g}, are not positions in a database of "
            f"{n_items:,} items. Positions are whole numbers that count from 0."
        )
    if repeating := np.count_nonzero((np.diff(np.sort(rows), axis=1) == 0).any(axis=1)):
        raise InputError(
            f"neighbours: {repeating:,} rows name an item twice. Give positions, not a 0/1 matrix."
        )
    return rows.astype(np.intp)

"""Queries, a database and their relevance, checked against one another, and what is suspect in them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from hashbench.core.arrays import Distance, Indices
from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_DATABASE_ITEMS
from hashbench.metrics import hamming
from hashbench.metrics.conventions import check_choice
from hashbench.metrics.copies import Copies, CopyCount, check_codes, count_copies
from hashbench.metrics.hamming import PackedCodes
from hashbench.metrics.rankings import NO_GROUPS, ItemGroups, Rankings
from hashbench.metrics.relevance import Relevance
from hashbench.metrics.vectors import Vectors, rank_vectors

Result = TypeVar("Result")


@dataclass(frozen=True)
class RetrievalTask:
    """What is to be ranked, and the truth to score it by."""

    query: PackedCodes | Vectors
    database: PackedCodes | Vectors
    distance: Distance
    relevance: Relevance
    left_out: Indices  # for each query, the item that is the query itself and is not ranked; or -1

    @classmethod
    def checked(
        cls,
        query_codes: Any,
        database_codes: Any,
        query_labels: Any = None,
        database_labels: Any = None,
        *,
        neighbours: Any = None,
        distance: Distance = "hamming",
        threshold: float | None = None,
        packed_bits: int | None = None,
    ) -> "RetrievalTask":
        """From the arguments of `evaluate`."""
        check_choice("distance", distance, Distance)
        query: PackedCodes | Vectors
        database: PackedCodes | Vectors
        if distance == "hamming":
            query, database = hamming.pack_codes(
                query_codes, database_codes, threshold=threshold, packed_bits=packed_bits
            )
        elif threshold is None and packed_bits is None:
            query = Vectors.checked(query_codes, "query_codes")
            database = Vectors.checked(database_codes, "database_codes")
        else:
            raise InputError(f"threshold and packed_bits make binary codes, which {distance} does not rank.")
        if query.shape[1] != database.shape[1]:
            raise InputError(
                f"query_codes has shape {query.shape} and database_codes {database.shape}. "
                "Both need a row for each item and the same number of columns."
            )
        if len(database) > MAX_DATABASE_ITEMS:
            raise InputError(f"{len(database):,} database items is past the limit of {MAX_DATABASE_ITEMS:,}.")

        has_labels = [labels is not None for labels in (query_labels, database_labels)]
        if neighbours is not None and not any(has_labels):
            relevance = Relevance.of_neighbours(neighbours, len(query), len(database))
        elif neighbours is None and all(has_labels):
            relevance = Relevance.of_labels(query_labels, database_labels)
        else:
            raise InputError("Give query_labels and database_labels, or else neighbours in place of both.")
        for side, codes, labels in [
            ("query", query, relevance.query),
            ("database", database, relevance.database),
        ]:
            if len(codes) != labels.n_items:
                raise InputError(
                    f"{side}_codes has shape {codes.shape} and {side}_labels {labels.shape}. "
                    "Both need one row for each item."
                )
        return cls(query, database, distance, relevance, np.full(len(query), -1))

    def with_copies_settled(self, copies: Copies) -> tuple["RetrievalTask", CopyCount]:
        """Refuse queries that are in the database, or leave each out of its own ranking, or keep them."""
        if self.database.distinct == 1 or (
            isinstance(self.query, PackedCodes)
            and isinstance(self.database, PackedCodes)
            and not self.database.may_hold_any(self.query)
        ):
            return self, count_copies(len(self.query), {}, {}, copies)  # no item stands out by being a query
        query, database = (
            side.words if isinstance(side, PackedCodes) else side.fingerprints for side in self.sides
        )
        labels = (self.relevance.query, self.relevance.database) if self.relevance.by_labels else (None, None)
        own, count = check_codes(query, database, labels[0], labels[1], copies)
        return (self if own is None else replace(self, left_out=own)), count

    @property
    def sides(self) -> tuple[PackedCodes | Vectors, PackedCodes | Vectors]:
        """The queries and the database."""
        return self.query, self.database

    @property
    def shape(self) -> tuple[int, int]:
        """The number of queries and of database items."""
        return len(self.query), len(self.database)

    @property
    def constant_bits(self) -> int:
        """The bits that are the same throughout the database. Real vectors have none."""
        return self.database.constant_bits if isinstance(self.database, PackedCodes) else 0

    def graded(self) -> "RetrievalTask":
        """The same, with items told apart by how many labels they share with a query."""
        return replace(self, relevance=self.relevance.graded())

    def rank(
        self,
        visit: Callable[[Rankings], Result],
        *,
        in_database_order: bool,
        threads: int | None,
        groups: ItemGroups = NO_GROUPS,
    ) -> list[Result]:
        """Hand the rankings to `visit` in blocks, perhaps from several threads, and return what it gives.

        Given each item's group, a hit list has the group at each rank. Without one, counts are by group too.
        """
        how: dict[str, Any] = {
            "in_database_order": in_database_order,
            "left_out": self.left_out,
            "groups": groups,
            "threads": threads,
        }
        if isinstance(self.query, PackedCodes) and isinstance(self.database, PackedCodes):
            return hamming.rank_codes(self.query, self.database, self.relevance, visit, **how)
        assert isinstance(self.query, Vectors)
        assert isinstance(self.database, Vectors)
        return rank_vectors(self.query, self.database, self.distance, self.relevance, visit, **how)

    def warnings(self, relevant: Indices) -> list[str]:
        """What a reader of the scores should know, given each query's number of relevant items."""
        found, (n_queries, n_items) = [], self.shape
        if self.database.distinct == 1 and n_items > 1:
            found.append(
                "The database has one distinct code: every item ties, so the codes do no better than chance."
            )
        if self.query.distinct == 1 and n_queries > 1:
            found.append("The queries have one distinct code: they all get the same ranking.")
        if not self.relevance.by_labels:
            return found
        unlabelled = self.relevance.query.unlabelled, self.relevance.database.unlabelled
        if any(unlabelled):
            found.append(
                f"{unlabelled[0]:,} of {n_queries:,} queries and {unlabelled[1]:,} of "
                f"{n_items:,} database items have no label, so nothing is relevant to them."
            )
        if unmatched := np.count_nonzero(relevant == 0) - unlabelled[0]:
            found.append(
                f"{unmatched:,} of {n_queries:,} queries share no label with any database item. "
                "Check that both sides number their classes alike."
            )
        return found

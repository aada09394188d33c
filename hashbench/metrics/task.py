"""Codes and labels that have been checked against one another, and what is suspect in them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hashbench.core.errors import InputError
from hashbench.core.labels import Memberships, share_classes
from hashbench.core.limits import MAX_DATABASE_ITEMS
from hashbench.metrics.hamming.codes import PackedCodes, pack_codes
from hashbench.metrics.hamming.workers import thread_count, together

_LABELS_WORTH_A_THREAD = 20_000


@dataclass(frozen=True)
class RetrievalTask:
    query: PackedCodes
    database: PackedCodes
    query_labels: Memberships
    database_labels: Memberships
    threads: int

    @classmethod
    def checked(
        cls,
        query_codes: Any,
        database_codes: Any,
        query_labels: Any,
        database_labels: Any,
        threads: int | None = None,
        **form: Any,
    ) -> "RetrievalTask":
        """`form` is passed to `pack_codes`."""
        threads = thread_count(threads)
        query = pack_codes(query_codes, "query_codes", **form)
        database, labels = together(
            threads if np.prod(getattr(database_labels, "shape", 0)) > _LABELS_WORTH_A_THREAD else 1,
            lambda: pack_codes(database_codes, "database_codes", **form),
            lambda: share_classes(query_labels, database_labels),
        )
        if query.n_bits != database.n_bits:
            raise InputError(
                f"query_codes has shape {query.shape} and database_codes {database.shape}. "
                "Both need a row for each item and the same number of bits."
            )
        for side, codes, members in zip(("query", "database"), (query, database), labels, strict=True):
            if len(codes) != members.n_items:
                raise InputError(
                    f"{side}_codes has shape {codes.shape} and {side}_labels {members.shape}. "
                    "Both need one row for each item."
                )
        if len(database) > MAX_DATABASE_ITEMS:
            raise InputError(f"{len(database):,} database items is past the limit of {MAX_DATABASE_ITEMS:,}.")
        return cls(query, database, labels[0], labels[1], threads)

    def without_information(self) -> "RetrievalTask":
        """The same labels under constant codes. Expected over its ties, each score is that of chance."""
        query, database = (
            PackedCodes(np.zeros((len(codes), 1), dtype=np.uint64), 1)
            for codes in (self.query, self.database)
        )
        return replace(self, query=query, database=database)

    def find_facts(self) -> tuple[int, int, int]:
        return self.database.distinct, self.database.constant_bits, self.database_labels.unlabelled

    def warnings(self, queries_without_relevant: int) -> list[str]:
        found = []
        if self.database.distinct == 1 and len(self.database) > 1:
            found.append(
                "The database has one distinct code: every item ties, so the codes do no better than chance."
            )
        if len(self.query) > 1 and self.query.constant_bits == self.query.n_bits:
            found.append("The queries have one distinct code: they all get the same ranking.")
        unlabelled = self.query_labels.unlabelled, self.database_labels.unlabelled
        if any(unlabelled):
            found.append(
                f"{unlabelled[0]:,} of {len(self.query):,} queries and {unlabelled[1]:,} of "
                f"{len(self.database):,} database items have no label, so nothing is relevant to them."
            )
        if unmatched := queries_without_relevant - unlabelled[0]:
            found.append(
                f"{unmatched:,} of {len(self.query):,} queries share no label with any database item. "
                "Check that both sides number their classes alike."
            )
        return found

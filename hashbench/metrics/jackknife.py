"""The scores that remain when each group of items in turn is deleted from the queries and the database.

The test of significance learns from them how much a score owes to the items that a dataset happens to hold.
A ranking is a table of counts, so the ranking without a group is the whole table less that group's counts.
Where hits are listed, each moves up by the group's items ahead of it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hashbench.core.arrays import Floats, Indices, row_blocks
from hashbench.core.errors import InputError
from hashbench.metrics.conventions import Conventions, Metric
from hashbench.metrics.hamming import PackedCodes, count_plainly
from hashbench.metrics.measures import Score, Tallies
from hashbench.metrics.rankings import N_GROUPS, HitList, Rankings
from hashbench.metrics.task import RetrievalTask

_DEALING_SEED = 20  # stored scores are paired by group, so this must never change
_CELLS_AT_ONCE = 2**22
_HITS_AT_ONCE = 2**15
_PAIRS_COUNTED_PLAINLY = 2**22  # below this, setting up the kernel for each group costs more than it saves


class Groups(NamedTuple):
    """The group of each query and of each database item, from 0 to N_GROUPS - 1."""

    query: Indices
    database: Indices

    @classmethod
    def checked(cls, groups: tuple[Indices, Indices], shape: tuple[int, int]) -> "Groups":
        """For so many queries and items. The kernels index by a group, and check no bounds."""
        sides = cls(*map(np.asarray, groups))
        for name, side, size in zip(cls._fields, sides, shape, strict=True):
            is_known = side.dtype.kind in "iu" and ((side >= 0) & (side < N_GROUPS)).all()
            if side.shape != (size,) or not is_known:
                raise InputError(
                    f"groups: give a whole number from 0 to {N_GROUPS - 1} "
                    f"for each of the {size:,} {name} rows."
                )
        return sides


def deal_groups(n_items: int) -> Indices:
    """Deal a dataset's items into groups of equal size, in the same way for every seed and method."""
    return np.random.default_rng(_DEALING_SEED).permutation(n_items) % N_GROUPS


class Jackknife:
    """Tallies a metric for each query without each group, as a query of its own in row q * N_GROUPS + g."""

    def __init__(self, task: RetrievalTask, metric: Metric, conventions: Conventions, groups: Groups) -> None:
        self._task, self._metric, self._conventions, self._groups = task, metric, conventions, groups
        self._is_listed = task.distance != "hamming" or conventions.ties == "index"
        if not self._is_listed and not metric.is_graded:
            self._task = replace(task, relevance=replace(task.relevance, top_grade=1))
        relevance, shape = self._task.relevance, (len(task.query) * N_GROUPS, len(task.database))
        self._tallies = Tallies([metric], conventions.ties, shape, relevance.top_grade, relevance.enough)
        # Whichever group is deleted, nothing past this place can move above the cut-off.
        self._depth = len(task.database)
        if metric.cutoff.unit == "items":
            self._depth = metric.cutoff.size + np.bincount(groups.database).max()

    def add(self, rankings: Rankings) -> None:
        """Tally a block of queries, if their hits are listed. The list must have the items' groups."""
        from hashbench.metrics.running_sums import split_by_group  # loads numba

        queries, counts, hit_list, in_order = rankings
        if hit_list is None:
            return
        if in_order is not None and self._depth < len(self._task.database):  # the runs past it become one
            kept = np.searchsorted(counts[0].sum(axis=1).cumsum(), self._depth) + 1
            counts = np.concatenate([counts[:, :kept], counts[:, kept:].sum(axis=1, keepdims=True)], axis=1)
        n_hits = min(self._depth, hit_list.ranks.shape[1])
        passed = np.empty((2, N_GROUPS), dtype=np.intp)
        for few in row_blocks(len(counts), max(1, _HITS_AT_ONCE // (n_hits + counts[0].size))):
            by_group = np.zeros((len(counts[few]), N_GROUPS, *counts.shape[1:]), dtype=np.intp)
            remaining = HitList.empty(len(by_group) * N_GROUPS, n_hits, counts.shape[2] > 2)
            lists = hit_list.ranks[few], hit_list.grades[few], hit_list.groups[few]
            split_by_group(counts[few], *lists, passed, by_group, remaining.ranks, remaining.grades)
            without = _without_each(queries.start + few.start, by_group)
            self._tallies.add(without._replace(hit_list=remaining, in_order=in_order))

    def values(self, threads: int | None) -> Floats:
        """The metric's value without each group, or NaN if no query is left, once all queries are added."""
        if not self._is_listed:
            _tally_counts(self._task, self._groups.database, self._tallies, threads)
        settings = self._conventions.ap_divisor, self._conventions.empty_queries
        weighted, weights = (
            part.reshape(-1, N_GROUPS) for part in self._tallies.score(self._metric, *settings)
        )
        remaining = self._groups.query[:, None] != np.arange(N_GROUPS)
        return np.array(
            [
                Score(weighted[kept, group], weights[kept, group]).value if kept.any() else np.nan
                for group, kept in enumerate(remaining.T)
            ]
        )


def _without_each(first_query: int, by_group: Indices) -> Rankings:
    """From some queries' counts, which are queries x groups x runs x grades."""
    without = (by_group.sum(axis=1, keepdims=True) - by_group).reshape(-1, *by_group.shape[2:])
    return Rankings(slice(first_query * N_GROUPS, first_query * N_GROUPS + len(without)), without)


def _tally_counts(task: RetrievalTask, groups: Indices, tallies: Tallies, threads: int | None) -> None:
    query, database, n_grades = task.query, task.database, task.relevance.top_grade + 1
    assert isinstance(query, PackedCodes)
    assert isinstance(database, PackedCodes)
    cells_a_query = N_GROUPS * (query.n_bits + 1) * n_grades
    is_small = len(query) * max(database.words.size, cells_a_query) <= _PAIRS_COUNTED_PLAINLY
    if is_small and task.left_out.max() < 0:
        tallies.add(_without_each(0, count_plainly(query, database, task.relevance, groups, N_GROUPS)))
        return
    members = {group: np.flatnonzero(groups == group) for group in np.unique(groups)}
    for block in row_blocks(len(query), max(1, _CELLS_AT_ONCE // cells_a_query)):
        queries = np.arange(block.start, block.stop)
        by_group = np.zeros((len(queries), N_GROUPS, query.n_bits + 1, n_grades), dtype=np.intp)
        for group, items in members.items():
            part = task.among(queries, items)
            counts = part.rank(lambda rankings: rankings.counts, in_database_order=False, threads=threads)
            by_group[:, group] = np.concatenate(counts)
        tallies.add(_without_each(block.start, by_group))

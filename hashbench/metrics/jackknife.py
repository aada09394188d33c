"""The scores that remain when each group of items in turn is deleted from the queries and the database.

The test of significance learns from them how much a score owes to the items that a dataset happens to hold.
A ranking is a table of counts, so the ranking without a group is the whole table less that group's counts.
Where hits are listed, each moves up by the group's items ahead of it.
"""

from typing import NamedTuple

import numpy as np

from hashbench.core.arrays import Floats, Indices, row_blocks
from hashbench.core.errors import InputError
from hashbench.metrics.conventions import Conventions, Metric
from hashbench.metrics.measures import Score, Tallies
from hashbench.metrics.rankings import N_GROUPS, HitList, Rankings
from hashbench.metrics.task import RetrievalTask

WITHOUT_GROUPS = [f"without_{group + 1}" for group in range(N_GROUPS)]  # the names of these scores

_DEALING_SEED = 20  # stored scores are paired by group, so this must never change
_ENTRIES_AT_ONCE = 2**15  # counts and hits; each is copied for every group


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
        self._metric, self._conventions, self._groups = metric, conventions, groups
        n_items, relevance = len(task.database), task.relevance
        self._top_grade = relevance.top_grade if metric.is_graded else 1
        shape = len(task.query) * N_GROUPS, n_items
        self._tallies = Tallies([metric], conventions.ties, shape, self._top_grade, relevance.enough)
        # Whichever group is deleted, nothing past this place can move above the cut-off.
        self._depth = n_items
        if metric.cutoff.unit == "items":
            self._depth = metric.cutoff.size + np.bincount(groups.database).max()

    def add(self, rankings: Rankings) -> None:
        """Tally a block of queries, which were ranked with the items' groups."""
        hit_list = rankings.hit_list
        counts = self._fewest_runs(rankings) if hit_list else rankings.counts
        row_size = counts[0].size + (min(self._depth, hit_list.ranks.shape[1]) if hit_list else 0)
        for few in row_blocks(len(counts), max(1, _ENTRIES_AT_ONCE // row_size)):
            if hit_list:
                of_few = HitList(hit_list.ranks[few], hit_list.grades[few], hit_list.groups[few])
                by_group, hits = self._split_list(counts[few], of_few)
            else:
                assert rankings.by_group is not None
                by_group, hits = rankings.by_group[few], None
            without = self._counts_without_each(by_group)
            first = (rankings.queries.start + few.start) * N_GROUPS
            self._tallies.add(Rankings(slice(first, first + len(without)), without, hits, rankings.in_order))

    def _fewest_runs(self, rankings: Rankings) -> Indices:
        """Return the counts of listed rankings, with one run for all that the metric does not tell apart."""
        counts = rankings.counts
        if self._metric.cutoff.unit == "radius":
            return counts
        kept = 0  # in database order, the list tells all
        if self._conventions.ties != "index":  # so these are real vectors, which come one query at a time
            kept = int(np.searchsorted(counts[0].sum(axis=1).cumsum(), self._depth)) + 1
        if kept >= counts.shape[1]:
            return counts
        return np.concatenate([counts[:, :kept], counts[:, kept:].sum(axis=1, keepdims=True)], axis=1)

    def _split_list(self, counts: Indices, hit_list: HitList) -> tuple[Indices, HitList]:
        """Return some queries' counts by group, and their hits without each group, as deep as they matter."""
        from hashbench.metrics.running_sums import split_by_group  # loads numba

        by_group = np.zeros((len(counts), N_GROUPS, *counts.shape[1:]), dtype=np.intp)
        n_hits = min(self._depth, hit_list.ranks.shape[1])
        remaining = HitList.empty(len(counts) * N_GROUPS, n_hits, self._top_grade > 1)
        passed, starts = np.empty((2, N_GROUPS), dtype=np.intp)
        lists = remaining.ranks.ravel(), remaining.grades.ravel()
        split_by_group(counts, *hit_list, passed, starts, by_group, *lists)
        return by_group, remaining

    def _counts_without_each(self, by_group: Indices) -> Indices:
        """Return a row of counts for each query and group, with only the grades that the metric reads."""
        if by_group.shape[3] > self._top_grade + 1:
            hits = np.einsum("qgrk->qgr", by_group[..., 1:])  # `sum` is slow over a short axis
            by_group = np.stack([by_group[..., 0], hits], axis=3)
        return (by_group.sum(axis=1, keepdims=True) - by_group).reshape(-1, *by_group.shape[2:])

    def values(self) -> Floats:
        """The metric's value without each group, or NaN if no query is left, once all queries are added."""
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

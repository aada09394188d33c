"""The scores that remain when each group of items in turn is deleted from the queries and the database.

The test of significance learns from them how much a score owes to the items that a dataset happens to hold.
A ranking is a table of counts, so the ranking without a group is the whole table less that group's counts.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Floats, Indices, row_blocks
from hashbench.metrics.conventions import Conventions, Metric, Ties
from hashbench.metrics.hamming import PackedCodes, count_plainly
from hashbench.metrics.measures import Score, Tallies
from hashbench.metrics.rankings import Rankings
from hashbench.metrics.task import RetrievalTask
from hashbench.metrics.vectors import Vectors, for_each_query

N_GROUPS = 20

_DEALING_SEED = 20  # stored scores are paired by group, so this must never change
_CELLS_AT_ONCE = 2**22
_PAIRS_COUNTED_PLAINLY = 2**22  # below this, setting up the kernel for each group costs more than it saves


class Groups(NamedTuple):
    """The group of each query and of each database item, from 0 to N_GROUPS - 1."""

    query: Indices
    database: Indices


def deal_groups(n_items: int) -> Indices:
    """Deal a dataset's items into groups of equal size, in the same way for every seed and method."""
    return np.random.default_rng(_DEALING_SEED).permutation(n_items) % N_GROUPS


def scores_without_groups(
    task: RetrievalTask, metric: Metric, conventions: Conventions, groups: Groups, threads: int | None
) -> Floats:
    """Return the metric's value without each group. It is NaN where no query would be left."""
    if not metric.is_graded:
        task = replace(task, relevance=replace(task.relevance, top_grade=1))
    if task.distance == "hamming" and conventions.ties == "index":
        values = [
            _by_deleting(task, metric, conventions, groups, group, threads) for group in range(N_GROUPS)
        ]
        return np.array(values)

    # Query q without group g is tallied as a query of its own, in row q * N_GROUPS + g.
    # In database order each run of vectors has one grade, so shuffling the runs changes nothing.
    in_order = conventions.ties == "index"
    tallies = _tallies(task, metric, "expected" if in_order else conventions.ties, N_GROUPS)
    if task.distance == "hamming":
        _tally_codes(task, groups.database, tallies, threads)
    else:
        _tally_vectors(task, metric, groups.database, tallies, threads, in_database_order=in_order)
    score = tallies.score(metric, conventions.ap_divisor, conventions.empty_queries)
    weighted, weights = (part.reshape(-1, N_GROUPS) for part in score)
    remaining = groups.query[:, None] != np.arange(N_GROUPS)
    return np.array(
        [
            Score(weighted[kept, group], weights[kept, group]).value if kept.any() else np.nan
            for group, kept in enumerate(remaining.T)
        ]
    )


def _tallies(task: RetrievalTask, metric: Metric, ties: Ties, rows_a_query: int) -> Tallies:
    shape = (len(task.query) * rows_a_query, len(task.database))
    return Tallies([metric], ties, shape, task.relevance.top_grade, task.relevance.enough)


def _add_without_each(tallies: Tallies, first_query: int, by_group: Indices) -> None:
    """Tally some queries from their counts, which are queries x groups x distances x grades."""
    without = (by_group.sum(axis=1, keepdims=True) - by_group).reshape(-1, *by_group.shape[2:])
    tallies.add(Rankings(slice(first_query * N_GROUPS, first_query * N_GROUPS + len(without)), without))


def _by_deleting(
    task: RetrievalTask,
    metric: Metric,
    conventions: Conventions,
    groups: Groups,
    group: int,
    threads: int | None,
) -> float:
    """Counts do not say where an item stands in database order, so the rest is really ranked again."""
    queries, items = np.flatnonzero(groups.query != group), np.flatnonzero(groups.database != group)
    if not len(queries) or not len(items):
        return 0.0 if len(queries) else np.nan
    rest = task.among(queries, items)
    tallies = _tallies(rest, metric, "index", 1)
    rest.rank(tallies.add, in_database_order=True, threads=threads)
    return tallies.score(metric, conventions.ap_divisor, conventions.empty_queries).value


def _tally_codes(task: RetrievalTask, groups: Indices, tallies: Tallies, threads: int | None) -> None:
    query, database, n_grades = task.query, task.database, task.relevance.top_grade + 1
    assert isinstance(query, PackedCodes)
    assert isinstance(database, PackedCodes)
    cells_a_query = N_GROUPS * (query.n_bits + 1) * n_grades
    is_small = len(query) * max(database.words.size, cells_a_query) <= _PAIRS_COUNTED_PLAINLY
    if is_small and task.left_out.max() < 0:
        _add_without_each(tallies, 0, count_plainly(query, database, task.relevance, groups, N_GROUPS))
        return
    members = {group: np.flatnonzero(groups == group) for group in np.unique(groups)}
    for block in row_blocks(len(query), max(1, _CELLS_AT_ONCE // cells_a_query)):
        queries = np.arange(block.start, block.stop)
        by_group = np.zeros((len(queries), N_GROUPS, query.n_bits + 1, n_grades), dtype=np.intp)
        for group, items in members.items():
            part = task.among(queries, items)
            counts = part.rank(lambda rankings: rankings.counts, in_database_order=False, threads=threads)
            by_group[:, group] = np.concatenate(counts)
        _add_without_each(tallies, block.start, by_group)


def _tally_vectors(
    task: RetrievalTask,
    metric: Metric,
    groups: Indices,
    tallies: Tallies,
    threads: int | None,
    *,
    in_database_order: bool,
) -> None:
    assert isinstance(task.query, Vectors)
    assert isinstance(task.database, Vectors)
    n_grades = task.relevance.top_grade + 1
    # Whichever group is deleted, no item below this place can move above the cut-off.
    depth = metric.cutoff.size + np.bincount(groups).max() if metric.cutoff.unit == "items" else len(groups)

    def tally(row: int, keys: Indices) -> None:
        grades, own = task.relevance.grades(row), groups
        if (itself := task.left_out[row]) >= 0:
            keys, grades, own = np.delete(keys, itself), np.delete(grades, itself), np.delete(own, itself)
        runs = _runs(keys, grades, depth, in_database_order)
        n_runs = runs.max() + 1
        counts = np.bincount(
            (own * n_runs + runs) * n_grades + grades, minlength=N_GROUPS * n_runs * n_grades
        )
        _add_without_each(tallies, row, counts.reshape(1, N_GROUPS, n_runs, n_grades))

    for _ in for_each_query(task.query, task.database, task.distance, threads, tally):
        pass


def _runs(keys: Indices, grades: NDArray[np.int32], depth: int, in_database_order: bool) -> Indices:
    """Number each item by its run in the ranking. Within a run, the items tie or else have one grade.

    The items that lie past `depth`, or past the last hit, are one last run.
    """
    last = keys[grades > 0].max(initial=keys.min())
    if depth < len(keys):
        last = min(last, np.partition(keys, depth)[depth])
    near = np.flatnonzero(keys <= last)
    order = near[np.argsort(keys[near], kind="stable" if in_database_order else None)]
    starts_run = np.diff(grades[order]) != 0
    if not in_database_order:
        starts_tie = np.diff(keys[order]) != 0
        tie = np.concatenate([[0], np.cumsum(starts_tie)])
        is_mixed = np.bincount(tie[1:][starts_run & ~starts_tie], minlength=tie[-1] + 1) > 0
        starts_run = starts_tie & (starts_run | is_mixed[tie[1:]] | is_mixed[tie[:-1]])
    runs = np.full(len(keys), np.count_nonzero(starts_run) + 1)
    runs[order] = np.concatenate([[0], np.cumsum(starts_run)])
    return runs

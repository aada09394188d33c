"""The scorer that every number goes through."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from hashbench.core.arrays import Distance, Floats, Matrix
from hashbench.core.errors import InputError, Unsupported
from hashbench.metrics.conventions import (
    ApDivisor,
    Conventions,
    Cutoff,
    EmptyQueries,
    Metric,
    Ties,
    parse_metric,
)
from hashbench.metrics.copies import Copies
from hashbench.metrics.jackknife import Groups, Jackknife
from hashbench.metrics.measures import Curve, Score, Tallies, radius_curve, radius_sums
from hashbench.metrics.rankings import NO_GROUPS, Rankings
from hashbench.metrics.task import RetrievalTask


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Mapping[str, float]):
    """Each metric's value by name, as in `evaluation["map@100"]`, and what lies behind the values.

    Attributes:
        per_query: Each metric's value for each query, or NaN where the query is left out.
        queries_without_hit: Their number, for `map` and `wmap`. Under `ties="expected"` it is an expectation.
        scope_curve: The arrays `at`, `precision`, `recall` and `answered`, at each of the `scopes`.
        radius_curve: The same at each Hamming radius. It has no points for real vectors.
        distinct_codes: The number of different codes in the database.
        constant_bits: The number of bits that are the same throughout the database.
        warnings: Sentences on equal codes, unlabelled items, queries with nothing relevant, and kept copies.
        conventions: The metrics and the settings.
        without_groups: The first metric with each group deleted in turn, if `groups` were given.
    """

    scores: dict[str, float]
    per_query: dict[str, Floats]
    queries_without_hit: dict[str, float]
    scope_curve: Curve
    radius_curve: Curve
    distinct_codes: int
    constant_bits: int
    warnings: list[str]
    conventions: Conventions
    without_groups: Floats
    _tallies: Tallies = field(repr=False)

    @cached_property
    def chance(self) -> dict[str, float]:
        """Each metric's exact mean over all random rankings, for the same labels and settings."""
        settings = self.conventions.ap_divisor, self.conventions.empty_queries
        return {
            name: self._tallies.score(parse_metric(name), *settings, by_chance=True).value for name in self
        }

    def of_queries(self, metric: str, chosen: Matrix) -> Floats:
        """The metric's mean over each set of queries. `chosen` is 0/1, with a column for each set."""
        settings = self.conventions.ap_divisor, self.conventions.empty_queries
        weighted, weights = self._tallies.score(parse_metric(metric), *settings)
        return Score(weighted @ chosen, weights @ chosen).per_query

    def __getitem__(self, metric: str) -> float:
        try:
            return self.scores[str(parse_metric(metric))]
        except InputError:
            raise KeyError(metric) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.scores)

    def __repr__(self) -> str:
        return f"Evaluation({self.scores})"


def evaluate(
    query_codes: Any,
    database_codes: Any,
    query_labels: Any = None,
    database_labels: Any = None,
    metrics: str | Iterable[str | Metric] = Conventions.metrics,
    *,
    neighbours: Any = None,
    distance: Distance = "hamming",
    ties: Ties = Conventions.ties,
    ap_divisor: ApDivisor = Conventions.ap_divisor,
    empty_queries: EmptyQueries = Conventions.empty_queries,
    scopes: Iterable[int] = Conventions.scopes,
    copies: Copies | None = "refuse",
    threshold: float | None = None,
    packed_bits: int | None = None,
    groups: Groups | None = None,
    threads: int | None = None,
    warn: bool = True,
) -> Evaluation:
    """Rank the database by its distance from each query, and score the rankings.

    Args:
        query_codes: A row for each query, of 0/1, -1/+1 or bool.
        database_codes: The same for each database item.
        query_labels: Class numbers, text, or a multi-hot matrix, dense or sparse.
        database_labels: The same. An item is relevant to a query when they share a label.
        metrics: `map`, `precision`, `recall`, `hit`, `ndcg`, `acg` or `wmap`, cut off as in `map@100`,
            `precision@radius2` or `map@r`.
        neighbours: In place of labels, a row of relevant database positions for each query, such as
            `true_neighbours` finds; or what `neighbours_with_ties` returns.
        distance: `hamming`; or `euclidean`, `inner-product` or `cosine`, if the codes are real vectors.
        ties: Items at one distance count as the mean over all their orders (`expected`), in database order
            (`index`), with the relevant first (`optimistic`) or with the relevant last (`pessimistic`).
        ap_divisor: AP@N divides by the `hits` in the top N, by the `min` of N and all relevant items, or by
            all `relevant` items.
        empty_queries: A query with no hit has an AP of `zero`, or is left out of AP (`skip`). With
            `skip-absent`, every metric leaves out just the queries with no relevant item in the database.
        scopes: The cut-offs of the scope curve.
        copies: If the queries are among the database's items: `refuse` them, `drop` each from its own
            ranking, or `keep` them. None does not look, for a caller that has checked the items themselves.
        threshold: Make codes of real values, with a bit set where a value is above this.
        packed_bits: The codes are bytes or words that hold this many bits.
        groups: The queries' groups and the database items', from 0 to 19, for the scores `without_groups`.
        threads: By default, one for each usable core. Results do not depend on it.
        warn: Whether to emit the result's `warnings` as well.
    """
    conventions = Conventions(cast(Any, metrics), cast(Any, scopes), ties, ap_divisor, empty_queries)
    task = RetrievalTask.checked(
        query_codes,
        database_codes,
        query_labels,
        database_labels,
        neighbours=neighbours,
        distance=distance,
        threshold=threshold,
        packed_bits=packed_bits,
    )
    groups = None if groups is None else Groups.checked(groups, task.shape)
    note = ""
    if copies is not None:
        task, count = task.with_copies_settled(copies)
        note = count["note"] if copies == "keep" else ""
    evaluation = evaluate_task(task, conventions, threads, groups)
    if note:
        evaluation = replace(evaluation, warnings=[note, *evaluation.warnings])
    for warning in evaluation.warnings if warn else ():
        warnings.warn(warning, stacklevel=2)
    return evaluation


def evaluate_task(
    task: RetrievalTask, conventions: Conventions, threads: int | None, groups: Groups | None = None
) -> Evaluation:
    """`evaluate`, for input that has been checked."""
    metrics = {name: parse_metric(name) for name in conventions.metrics}
    if lacking := metrics.keys() - conventions.for_distance(task.distance).metrics:
        raise Unsupported(
            f"{min(lacking)} needs binary codes: {task.distance} rankings have no Hamming radius."
        )
    if any(metric.is_graded for metric in metrics.values()):
        task = task.graded()
    scopes = [Metric("precision", Cutoff("items", scope)) for scope in conventions.scopes]
    top_grade, enough = task.relevance.top_grade, task.relevance.enough
    tallies = Tallies([*metrics.values(), *scopes], conventions.ties, task.shape, top_grade, enough)
    jackknife = Jackknife(task, metrics[conventions.metrics[0]], conventions, groups) if groups else None

    def tally(rankings: Rankings) -> Floats:
        tallies.add(rankings)
        if jackknife:
            jackknife.add(rankings)
        return radius_sums(rankings.counts, enough) if task.distance == "hamming" else np.empty((3, 0))

    grouped = groups.database.astype(np.uint8) if groups else NO_GROUPS
    by_radius = task.rank(
        tally, in_database_order=conventions.ties == "index", threads=threads, groups=grouped
    )
    scores = {
        name: tallies.score(metric, conventions.ap_divisor, conventions.empty_queries)
        for name, metric in metrics.items()
    }
    return Evaluation(
        scores={name: score.value for name, score in scores.items()},
        per_query={name: score.per_query for name, score in scores.items()},
        queries_without_hit={
            name: tallies.queries_without_hit(metric)
            for name, metric in metrics.items()
            if metric.is_average_precision
        },
        scope_curve=tallies.scope_curve(conventions.scopes, conventions.empty_queries),
        radius_curve=radius_curve(np.sum(by_radius, axis=0), len(task.query)),
        distinct_codes=task.database.distinct,
        constant_bits=task.constant_bits,
        warnings=task.warnings(tallies.relevant),
        conventions=conventions,
        without_groups=jackknife.values() if jackknife else np.empty(0),
        _tallies=tallies,
    )

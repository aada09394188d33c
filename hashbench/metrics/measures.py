"""The metrics' formulas, over sums that are tallied from each query's ranking.

Every kind of distance hands over its rankings in one form, as counts of tied items, so each metric is
written once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Floats, Indices, reciprocal
from hashbench.metrics.conventions import ApDivisor, Cutoff, EmptyQueries, Metric, Ties

# What is tallied above a cut-off: the hits, their grades, their gains discounted by rank, and whether there
# is any; then sums and means over the hits. Where ties are shuffled, each is the mean over their orders.
HITS, GRADES, GAINS, ANY_HIT, PRECISION_SUM, PRECISION_MEAN, WEIGHTED_SUM, WEIGHTED_MEAN = range(8)
_N_TALLIES = 8


class HitList(NamedTuple):
    """The hits of query i, nearest first, are at starts[i]:starts[i + 1]. Ranks count from 1."""

    starts: Indices
    ranks: NDArray[np.int32]
    grades: NDArray[np.int32]  # may be empty, if all are 1


class Rankings(NamedTuple):
    """What is known of the rankings of a block of queries."""

    queries: slice
    counts: Indices  # queries x distances x grades. Distances ascend; for codes they are 0 to the length.
    in_database_order: HitList | None = None  # only if asked for, since it takes a second pass


class Score(NamedTuple):
    """A metric's mean, and each query's value."""

    value: float
    per_query: Floats


@dataclass(frozen=True)
class Curve:
    """Means over the queries, at each scope or Hamming radius.

    `answered` is the share of queries that retrieve anything. Precision is the mean over those, or 0 if
    there are none; recall is the mean over all.
    """

    at: Indices
    precision: Floats
    recall: Floats
    answered: Floats


class Tallies:
    """Each query's sums at the cut-offs of some metrics, under one tie rule. Threads may add at once."""

    def __init__(self, metrics: Sequence[Metric], ties: Ties, shape: tuple[int, int], top_grade: int) -> None:
        """`shape` is the number of queries and of database items."""
        n_queries, n_items = shape
        self._ties = ties
        self._cutoffs = list(dict.fromkeys(metric.cutoff for metric in metrics))
        self._fixed_ends = np.array(
            [size if unit == "items" else n_items for unit, size in self._cutoffs], int
        )
        by_hit = {metric.cutoff for metric in metrics if metric.is_average_precision or metric.kind == "hit"}
        self._needs_precisions = np.array([cutoff in by_hit for cutoff in self._cutoffs], dtype=bool)

        self._needs_grades = any(metric.is_graded for metric in metrics)
        self._gains = 2 ** np.arange(top_grade + 1.0) - 1
        self._harmonic = self._discounts = _running_sums(n_items)
        if any(metric.kind == "ndcg" for metric in metrics):  # no other reads the gains
            self._discounts = _running_sums(n_items, of_discounts=True)

        self._totals = np.zeros((n_queries, top_grade + 1), dtype=np.intp)  # items of each grade
        self._ends = np.zeros((n_queries, len(self._cutoffs)), dtype=np.intp)  # items above each cut-off
        self._sums = np.zeros((*self._ends.shape, _N_TALLIES))

    def add(self, rankings: Rankings) -> None:
        """Tally a block of queries."""
        from hashbench.metrics.running_sums import sum_hits  # loads numba

        queries, counts, hit_list = rankings
        for grade in range(counts.shape[2]):  # NumPy is slow to sum over a middle axis
            self._totals[queries, grade] = counts[:, :, grade].sum(axis=1)
        ends = self._ends[queries] = self._find_ends(rankings)
        if self._ties == "index":
            assert hit_list is not None
            sum_hits(
                *hit_list,
                self._needs_grades,
                self._gains,
                self._discounts,
                ends,
                ends.argsort(),
                self._sums[queries],
            )
        else:
            self._sum_runs(counts, self._ties, ends, self._sums[queries])

    def _sum_runs(self, counts: Indices, ties: Ties, ends: Indices, out: Floats) -> None:
        from hashbench.metrics.running_sums import sum_runs

        grades = np.arange(counts.shape[2])
        if ties == "optimistic":
            counts, grades = counts[:, :, ::-1], grades[::-1].copy()
        cells, span = (
            np.ascontiguousarray(counts).reshape(len(counts), -1),
            len(grades) if ties == "expected" else 1,
        )
        by_rank = self._harmonic, self._discounts
        sum_runs(
            cells, span, grades, self._gains, *by_rank, ends, ends.argsort(), self._needs_precisions, out
        )

    def _find_ends(self, rankings: Rankings) -> Indices:
        totals = self._totals[rankings.queries]
        ends = np.minimum(self._fixed_ends, totals.sum(axis=1, keepdims=True))
        for column, (unit, size) in enumerate(self._cutoffs):
            if unit == "radius":
                ends[:, column] = rankings.counts[:, : size + 1].sum(axis=(1, 2))
            elif unit == "relevant":
                ends[:, column] = totals[:, 1:].sum(axis=1)
            elif unit == "hits":
                ends[:, column] = self._rank_of_hit(rankings, np.minimum(size, totals[:, 1:].sum(axis=1)))
        return ends

    def _rank_of_hit(self, rankings: Rankings, number: Indices) -> Indices:
        """Of each query's hit with this number, from 1, or 0 for 0. The order of ties must be fixed."""
        _, counts, hit_list = rankings
        if self._ties == "index" and hit_list is not None:
            ranks, found = np.zeros_like(number), number > 0
            ranks[found] = hit_list.ranks[(hit_list.starts[:-1] + number - 1)[found]]
            return ranks
        hits = counts[:, :, 1:].sum(axis=2)
        hits_before_misses = hits.cumsum(axis=1) - (hits if self._ties == "pessimistic" else 0)
        return number + (counts[:, :, 0] * (hits_before_misses < number[:, None])).sum(axis=1)

    @cached_property
    def _sums_by_chance(self) -> Floats:
        """With the whole database in one tie, and as many items above each cut-off as there really are."""
        sums = np.zeros_like(self._sums)
        self._sum_runs(self._totals[:, None], "expected", self._ends, sums)
        return sums

    @cached_property
    def relevant(self) -> Indices:
        """Each query's number of relevant items, once every query has been added."""
        return self._totals[:, 1:].sum(axis=1)

    def score(
        self,
        metric: Metric,
        ap_divisor: ApDivisor | Literal["length"] = "hits",
        empty_queries: EmptyQueries = "zero",
        *,
        by_chance: bool = False,
    ) -> Score:
        """A metric of these rankings or, `by_chance`, its exact mean over all random rankings.

        With N items above the cut-off, h hits among them, and G relevant items in all:

            precision = h / N        recall = h / G        hit = 1 if h > 0        acg = their mean grade
            map = (sum of the precisions at the hits) / (h, min(N, G), G or N, as `ap_divisor` says)
            wmap = map with acg in place of precision
            ndcg = sum of (2^grade - 1) / log2(rank + 1), over the same sum for the best order of all items
        """
        column = self._cutoffs.index(metric.cutoff)
        sums = (self._sums_by_chance if by_chance else self._sums)[:, column].T
        ends = self._ends[:, column]
        if not metric.is_average_precision:
            if metric.kind == "ndcg":
                values = _ratio(sums[GAINS], self._ideal_gains(ends))
            elif metric.kind == "hit":
                values = sums[ANY_HIT].copy()
            elif metric.kind == "recall":
                values = _ratio(sums[HITS], self.relevant)
            else:
                values = _ratio(sums[GRADES if metric.kind == "acg" else HITS], ends)
            return Score(float(values.mean()), values)

        total, mean = (WEIGHTED_SUM, WEIGHTED_MEAN) if metric.is_graded else (PRECISION_SUM, PRECISION_MEAN)
        if metric.cutoff.unit == "relevant":  # MAP@R divides by R, by its definition
            ap_divisor = "relevant"
        if ap_divisor == "hits":
            values = sums[mean].copy()
        else:
            divisors = {"min": np.minimum(ends, self.relevant), "relevant": self.relevant, "length": ends}
            values = _ratio(sums[total], divisors[ap_divisor])
        if empty_queries == "zero":
            return Score(float(values.mean()), values)
        chances = sums[ANY_HIT]
        given_a_hit = np.divide(values, chances, out=np.full(len(values), np.nan), where=chances > 0)
        return Score(float(values.sum() / chances.sum()) if chances.any() else 0.0, given_a_hit)

    def _ideal_gains(self, ends: Indices) -> Floats:
        """The discounted gains of the items in order of grade."""
        last_ranks = np.minimum(self._totals[:, ::-1].cumsum(axis=1), ends[:, None])
        discounts = sum(np.diff(part[last_ranks], axis=1, prepend=0) for part in self._discounts)
        return discounts @ self._gains[::-1]

    def queries_without_hit(self, metric: Metric) -> float:
        """Their number above the cut-off of an AP metric; its mean, where ties are shuffled."""
        return float((1 - self._sums[:, self._cutoffs.index(metric.cutoff), ANY_HIT]).sum())

    def scope_curve(self, scopes: Sequence[int]) -> Curve:
        """Precision and recall at cut-offs that were tallied."""
        precision, recall = (
            np.array([self.score(Metric(kind, Cutoff("items", scope))).value for scope in scopes])
            for kind in ("precision", "recall")
        )
        return Curve(np.array(scopes, dtype=np.intp), precision, recall, np.ones(len(scopes)))


def within_radii(counts: Indices) -> tuple[Indices, Indices]:
    """The items and the hits within each Hamming radius, as queries x radii."""
    hits = sum(counts[:, :, grade] for grade in range(1, counts.shape[2]))
    return np.cumsum(hits + counts[:, :, 0], axis=1), np.cumsum(hits, axis=1)


def radius_sums(counts: Indices) -> Floats:
    """Precision, recall and whether anything is retrieved at each radius, summed over some queries."""
    from hashbench.metrics.running_sums import sum_radii

    sums = np.zeros((3, counts.shape[1]))
    sum_radii(counts, counts[:, :, 1:].sum(axis=(1, 2)), sums)
    return sums


def radius_curve(sums: Floats, n_queries: int) -> Curve:
    """From the `radius_sums` of all the queries."""
    precision, recall, answered = sums
    radii = np.arange(len(answered))
    return Curve(radii, precision * reciprocal(answered), recall / n_queries, answered / n_queries)


def _ratio(part: Floats | Indices, whole: Floats | Indices) -> Floats:
    """0 where the whole is 0. No whole lies between 0 and 1."""
    return part / np.maximum(whole, 1)


@lru_cache(maxsize=2)
def _running_sums(n_items: int, *, of_discounts: bool = False) -> Floats:
    """The sums of 1 / rank, or of NDCG's discounts, up to each rank from 0.

    Row 1 has their rounding errors, which would swamp the difference of two sums.
    """
    ranks = np.arange(1.0, n_items + 1)
    terms, table = 1 / (np.log2(ranks + 1) if of_discounts else ranks), np.zeros((2, n_items + 1))
    np.cumsum(terms, out=table[0, 1:])
    np.cumsum(terms - np.diff(table[0]), out=table[1, 1:])
    return table

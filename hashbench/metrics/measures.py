"""The metrics' formulas, over sums that are tallied from each query's ranking.

Every kind of distance hands over its rankings in one form, so each metric is written once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from hashbench.core.arrays import Floats, Indices, reciprocal
from hashbench.core.limits import MAX_DATABASE_ITEMS
from hashbench.metrics.conventions import ApDivisor, Cutoff, EmptyQueries, Metric, Ties
from hashbench.metrics.rankings import (
    ANY_HIT,
    FOUND,
    GAINS,
    GRADES,
    HITS,
    N_TALLIES,
    PRECISION_MEAN,
    PRECISION_SUM,
    WEIGHTED_MEAN,
    WEIGHTED_SUM,
    HitList,
    Rankings,
)

_NO_HITS = HitList.empty(0, 0, is_graded=False)


class Score(NamedTuple):
    """Each query's value of a metric, and its weight in the mean.

    A query that is left out weighs 0. If that depends on the order of ties, it weighs its chance of counting.
    """

    weighted: Floats  # each value times its weight
    weights: Floats

    @property
    def value(self) -> float:
        """The mean over the queries, or 0 if all are left out."""
        return float(self.weighted.sum() / self.weights.sum()) if self.weights.any() else 0.0

    @property
    def per_query(self) -> Floats:
        """Each query's value, or NaN if it is left out."""
        left_out = np.full(len(self.weights), np.nan)
        return np.divide(self.weighted, self.weights, out=left_out, where=self.weights > 0)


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

    def __init__(
        self,
        metrics: Sequence[Metric],
        ties: Ties,
        shape: tuple[int, int],
        top_grade: int,
        enough: int | None = None,
    ) -> None:
        """`shape` is the number of queries and of database items. The rest is as in `Relevance`."""
        n_queries, n_items = shape
        self._ties = ties
        self._enough = enough or n_items
        self._caps_recall = enough is not None
        self._cutoffs = list(dict.fromkeys(metric.cutoff for metric in metrics))
        self._fixed_ends = np.array(
            [size if unit == "items" else n_items for unit, size in self._cutoffs], int
        )
        by_hit = {metric.cutoff for metric in metrics if metric.is_average_precision or metric.kind == "hit"}
        self._needs_precisions = np.array(
            [self._caps_recall or cutoff in by_hit for cutoff in self._cutoffs], dtype=bool
        )

        self._needs_grades = any(metric.is_graded for metric in metrics)
        self._gains = 2 ** np.arange(top_grade + 1.0) - 1
        self._harmonic = self._discounts = _running_sums(n_items)
        if any(metric.kind == "ndcg" for metric in metrics):  # no other reads the gains
            self._discounts = _running_sums(n_items, of_discounts=True)

        self._totals = np.zeros((n_queries, top_grade + 1), dtype=np.intp)  # items of each grade
        self._ends = np.zeros((n_queries, len(self._cutoffs)), dtype=np.intp)  # items above each cut-off
        self._sums = np.zeros((*self._ends.shape, N_TALLIES))

    def add(self, rankings: Rankings) -> None:
        """Tally a block of queries."""
        queries, counts = rankings.queries, rankings.counts
        for grade in range(counts.shape[2]):  # NumPy is slow to sum over a middle axis
            self._totals[queries, grade] = counts[:, :, grade].sum(axis=1)
        ends = self._ends[queries] = self._find_ends(rankings)
        if self._ties == "index":
            rankings = rankings._replace(in_order=np.ones(counts.shape[1], dtype=bool))
        self._sum_runs(rankings, self._ties, ends, self._sums[queries])

    def _sum_runs(self, rankings: Rankings, ties: Ties, ends: Indices, out: Floats) -> None:
        from hashbench.metrics.running_sums import sum_runs  # loads numba

        counts, hit_list = rankings.counts, rankings.hit_list or _NO_HITS
        grades = np.arange(counts.shape[2])
        if ties == "optimistic":
            counts, grades = counts[:, :, ::-1], grades[::-1].copy()
        cells, span = (
            np.ascontiguousarray(counts).reshape(len(counts), -1),
            len(grades) if ties == "expected" else 1,
        )
        by_rank = self._harmonic, self._discounts
        sum_runs(
            cells,
            span,
            rankings.in_order,
            hit_list.ranks,
            hit_list.grades,
            self._needs_grades,
            grades,
            self._gains,
            *by_rank,
            ends,
            ends.argsort(),
            self._needs_precisions,
            self._enough,
            out,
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
        counts, hit_list = rankings.counts, rankings.hit_list
        if self._ties == "index" and hit_list is not None:
            return np.where(number > 0, hit_list.ranks[np.arange(len(number)), number - 1], 0)
        hits = counts[:, :, 1:].sum(axis=2)
        hits_before_misses = hits.cumsum(axis=1) - (hits if self._ties == "pessimistic" else 0)
        return number + (counts[:, :, 0] * (hits_before_misses < number[:, None])).sum(axis=1)

    @cached_property
    def _sums_by_chance(self) -> Floats:
        """With the whole database in one tie, and as many items above each cut-off as there really are."""
        sums = np.zeros_like(self._sums)
        self._sum_runs(Rankings(slice(None), self._totals[:, None]), "expected", self._ends, sums)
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

        Where any K of the relevant items are enough, as with tied neighbours, recall = min(h, K) / K.
        """
        column = self._cutoffs.index(metric.cutoff)
        sums = (self._sums_by_chance if by_chance else self._sums)[:, column].T
        ends = self._ends[:, column]
        weights = ((self.relevant > 0) | (empty_queries != "skip-absent")).astype(np.float64)
        if not metric.is_average_precision:
            if metric.kind == "ndcg":
                values = _ratio(sums[GAINS], self._ideal_gains(ends))
            elif metric.kind == "hit":
                values = sums[ANY_HIT].copy()
            elif metric.kind == "recall":
                found = sums[FOUND if self._caps_recall else HITS]
                values = _ratio(found, np.minimum(self.relevant, self._enough))
            else:
                values = _ratio(sums[GRADES if metric.kind == "acg" else HITS], ends)
            return Score(values, weights)

        total, mean = (WEIGHTED_SUM, WEIGHTED_MEAN) if metric.is_graded else (PRECISION_SUM, PRECISION_MEAN)
        if metric.cutoff.unit == "relevant":  # MAP@R divides by R, by its definition
            ap_divisor = "relevant"
        if ap_divisor == "hits":
            values = sums[mean].copy()
        else:
            divisors = {"min": np.minimum(ends, self.relevant), "relevant": self.relevant, "length": ends}
            values = _ratio(sums[total], divisors[ap_divisor])
        return Score(values, sums[ANY_HIT].copy() if empty_queries == "skip" else weights)

    def _ideal_gains(self, ends: Indices) -> Floats:
        """The discounted gains of the items in order of grade."""
        last_ranks = np.minimum(self._totals[:, ::-1].cumsum(axis=1), ends[:, None])
        discounts = sum(np.diff(part[last_ranks], axis=1, prepend=0) for part in self._discounts)
        return discounts @ self._gains[::-1]

    def queries_without_hit(self, metric: Metric) -> float:
        """Their number above the cut-off of an AP metric; its mean, where ties are shuffled."""
        return float((1 - self._sums[:, self._cutoffs.index(metric.cutoff), ANY_HIT]).sum())

    def scope_curve(self, scopes: Sequence[int], empty_queries: EmptyQueries) -> Curve:
        """Precision and recall at cut-offs that were tallied."""
        precision, recall = (
            np.array(
                [
                    self.score(Metric(kind, Cutoff("items", scope)), empty_queries=empty_queries).value
                    for scope in scopes
                ]
            )
            for kind in ("precision", "recall")
        )
        return Curve(np.array(scopes, dtype=np.intp), precision, recall, np.ones(len(scopes)))


def within_radii(counts: Indices) -> tuple[Indices, Indices]:
    """The items and the hits within each Hamming radius, as queries x radii."""
    hits = sum(counts[:, :, grade] for grade in range(1, counts.shape[2]))
    return np.cumsum(hits + counts[:, :, 0], axis=1), np.cumsum(hits, axis=1)


def radius_sums(counts: Indices, enough: int | None = None) -> Floats:
    """Precision, recall and whether anything is retrieved at each radius, summed over some queries."""
    from hashbench.metrics.running_sums import sum_radii

    sums = np.zeros((3, counts.shape[1]))
    sum_radii(counts, counts[:, :, 1:].sum(axis=(1, 2)), enough or MAX_DATABASE_ITEMS, sums)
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

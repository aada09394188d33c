"""The metrics, from what was tallied of each query's ranking."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hashbench.core.arrays import Floats, Indices, reciprocal
from hashbench.metrics.conventions import ApDivisor, EmptyQueries, Metric

# What is tallied for each query and cut-off. Under `expected`, each is a mean over the orders of tied items.
HITS, PRECISION_SUM, PRECISION_MEAN, ANY_HIT = range(4)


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


class Score(NamedTuple):
    value: float
    per_query: Floats


@dataclass(frozen=True)
class Tallies:
    cutoffs: Indices  # ascending; the last is the size of the database
    values: Floats  # queries x cut-offs x the four tallies above
    radius_sums: Floats  # precision, recall and answered queries x radii

    @property
    def relevant(self) -> Floats:
        return self.values[:, -1, HITS]

    @property
    def queries_without_relevant(self) -> int:
        return int(np.count_nonzero(self.relevant == 0))

    def _at(self, cutoff: int | None) -> tuple[int, Floats]:
        column = -1 if cutoff is None or cutoff >= self.cutoffs[-1] else np.searchsorted(self.cutoffs, cutoff)
        return self.cutoffs[column], self.values[:, column].T

    def score(
        self, metric: Metric, divisor: ApDivisor = "hits", empty_queries: EmptyQueries = "zero"
    ) -> Score:
        """With h hits among the first R items, and G relevant items in all:

        precision = h / R,  recall = h / G,  AP = (sum of the precisions at those hits) / (h, min(R, G) or G).
        """
        cutoff, tallies = self._at(metric.cutoff)
        relevant = np.maximum(self.relevant, 1)
        if metric.kind != "map":
            values = tallies[HITS] / (cutoff if metric.kind == "precision" else relevant)
        elif divisor == "hits":
            values = tallies[PRECISION_MEAN].copy()
        else:
            values = tallies[PRECISION_SUM] / (np.minimum(relevant, cutoff) if divisor == "min" else relevant)
        if metric.kind != "map" or empty_queries == "zero":
            return Score(float(values.mean()), values)
        chances = tallies[ANY_HIT]
        given_a_hit = np.divide(values, chances, out=np.full(len(values), np.nan), where=chances > 0)
        return Score(float(values.sum() / chances.sum()) if chances.any() else 0.0, given_a_hit)

    def queries_without_hit(self, metric: Metric) -> float:
        return float((1 - self._at(metric.cutoff)[1][ANY_HIT]).sum())

    def scope_curve(self, scopes: list[int]) -> Curve:
        precision, recall = (
            np.array([self.score(Metric(kind, scope)).value for scope in scopes])
            for kind in ("precision", "recall")
        )
        return Curve(np.array(scopes, dtype=np.intp), precision, recall, np.ones(len(scopes)))

    def radius_curve(self) -> Curve:
        precision, recall, answered = self.radius_sums
        n_queries = len(self.values)
        return Curve(
            np.arange(len(answered)),
            precision * reciprocal(answered),
            recall / n_queries,
            answered / n_queries,
        )

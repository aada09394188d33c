"""The scorer that every number goes through."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from hashbench.core.arrays import Floats, Indices
from hashbench.core.errors import InputError
from hashbench.core.labels import share_classes
from hashbench.metrics.codes import pack_codes
from hashbench.metrics.conventions import ApDivisor, EmptyQueries, Metric, Ties, check_setting, parse_metric
from hashbench.metrics.tallies import Tallies, tally
from hashbench.metrics.workers import thread_count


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


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Mapping[str, float]):
    """Each metric's value by name, as in `evaluation["map@100"]`, and what lies behind the values."""

    scores: dict[str, float]
    per_query: dict[str, Floats]  # NaN where a query is left out
    queries_without_hit: dict[str, float]  # for AP only; an expected count under `expected`
    scope_curve: Curve
    radius_curve: Curve
    distinct_codes: int  # of the database, as is the next
    constant_bits: int
    warnings: list[str]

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
    query_labels: Any,
    database_labels: Any,
    metrics: str | Iterable[str | Metric] = ("map",),
    *,
    ties: Ties = "expected",
    ap_divisor: ApDivisor = "hits",
    empty_queries: EmptyQueries = "zero",
    scopes: Iterable[int] = (),
    threshold: float | None = None,
    packed_bits: int | None = None,
    threads: int | None = None,
    warn: bool = True,
) -> Evaluation:
    """Rank the database by Hamming distance from each query, and score the rankings.

    Two items are relevant to each other when they share a label.
    """
    check_setting("ties", ties, Ties)
    check_setting("ap_divisor", ap_divisor, ApDivisor)
    check_setting("empty_queries", empty_queries, EmptyQueries)
    wanted = [parse_metric(name) for name in ([metrics] if isinstance(metrics, str | Metric) else metrics)]
    scopes = list(scopes)
    if not all(isinstance(scope, Integral) and scope > 0 for scope in scopes):
        raise InputError(f"scopes must be whole numbers of at least 1, not {scopes}.")
    query = pack_codes(query_codes, "query_codes", threshold=threshold, packed_bits=packed_bits)
    database = pack_codes(database_codes, "database_codes", threshold=threshold, packed_bits=packed_bits)
    labels = share_classes(query_labels, database_labels)
    if query.n_bits != database.n_bits or (len(query), len(database)) != tuple(m.n_items for m in labels):
        raise InputError(f"shapes differ: {query.shape}, {database.shape}, {[m.n_items for m in labels]}")
    n = len(database)
    cutoffs = np.unique([n, *(min(c or n, n) for c in [*scopes, *(m.cutoff for m in wanted)])])
    for_ap = np.isin(cutoffs, [min(m.cutoff or n, n) for m in wanted if m.kind == "map"]).astype(np.intp)
    tallies = tally(query, database, *labels, cutoffs, for_ap, ties, thread_count(threads))
    scored = {str(m): score(tallies, m, ap_divisor, empty_queries) for m in wanted}
    precision, recall, answered = tallies.radius_sums
    distinct = database.count_distinct()
    notes = ["the database has one distinct code, so scores are at chance level"] if distinct == 1 else []
    if warn:
        for note in notes:
            warnings.warn(note, stacklevel=2)
    return Evaluation(
        {k: v[0] for k, v in scored.items()},
        {k: v[1] for k, v in scored.items()},
        {k: v[2] for k, v in scored.items() if k.startswith("map")},
        Curve(
            np.array(scopes, dtype=np.intp),
            *(
                np.array([score(tallies, Metric(kind, s), ap_divisor, empty_queries)[0] for s in scopes])
                for kind in ("precision", "recall")
            ),
            np.ones(len(scopes)),
        ),
        Curve(
            np.arange(query.n_bits + 1),
            precision / np.maximum(answered, 1),
            recall / len(query),
            answered / len(query),
        ),
        distinct,
        database.count_constant_bits(),
        notes,
    )


def score(
    tallies: Tallies, metric: Metric, ap_divisor: ApDivisor, empty_queries: EmptyQueries
) -> tuple[float, Floats, float]:
    cutoff = min(metric.cutoff or tallies.cutoffs[-1], tallies.cutoffs[-1])
    column = np.searchsorted(tallies.cutoffs, cutoff)
    relevant = np.maximum(tallies.relevant, 1)
    if metric.kind != "map":
        values = tallies.hits[:, column] / (cutoff if metric.kind == "precision" else relevant)
        return float(values.mean()), values, 0.0
    if ap_divisor == "hits":
        values = tallies.precision_mean[:, column].copy()
    else:
        values = tallies.precision_sum[:, column] / (
            np.minimum(relevant, cutoff) if ap_divisor == "min" else relevant
        )
    any_hit = tallies.any_hit[:, column]
    without_hit = float((1 - any_hit).sum())
    if empty_queries == "zero":
        return float(values.mean()), values, without_hit
    mean = float(values.sum() / any_hit.sum()) if any_hit.any() else 0.0
    return mean, np.divide(values, any_hit, out=np.full(len(values), np.nan), where=any_hit > 0), without_hit

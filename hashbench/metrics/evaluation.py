"""The scorer that every number goes through."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from hashbench.core.arrays import Floats
from hashbench.core.errors import InputError
from hashbench.metrics.conventions import ApDivisor, EmptyQueries, Metric, Request, Ties, parse_metric
from hashbench.metrics.scores import Curve
from hashbench.metrics.task import RetrievalTask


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

    Codes have a row for each item, of 0/1, -1/+1 or bool. Real values need a `threshold`, above which a bit
    is set; rows of `np.packbits` need `packed_bits`, their length. Labels are class numbers, text or a
    multi-hot matrix, and two items are relevant to each other when they share a label.

    metrics: `map`, `map@R`, `precision@N` or `recall@N`.
    ties: items at one distance count as the mean over all their orders (`expected`), in database order
        (`index`), with the relevant first (`optimistic`) or with the relevant last (`pessimistic`).
    ap_divisor: AP@R divides by the `hits` in the top R, by the `min` of R and all relevant items, or by all
        `relevant` items.
    empty_queries: a query with no hit has an AP of `zero`, or is left out (`skip`).
    scopes: the cut-offs of the scope curve.
    threads: by default, every usable core. Results do not depend on it.
    warn: whether to emit the result's `warnings` as well.
    """
    request = Request.checked(metrics, scopes, ties, ap_divisor, empty_queries)
    task = RetrievalTask.checked(
        query_codes,
        database_codes,
        query_labels,
        database_labels,
        threads,
        threshold=threshold,
        packed_bits=packed_bits,
    )
    evaluation = evaluate_task(task, request)
    for warning in evaluation.warnings if warn else ():
        warnings.warn(warning, stacklevel=2)
    return evaluation


def evaluate_task(task: RetrievalTask, request: Request) -> Evaluation:
    from hashbench.metrics.hamming.tallying import tally  # loads numba

    metrics = request.metrics
    tallies = tally(task, [*metrics, *(Metric("precision", scope) for scope in request.scopes)], request.ties)
    scores = {
        str(metric): tallies.score(metric, request.ap_divisor, request.empty_queries) for metric in metrics
    }
    return Evaluation(
        scores={name: score.value for name, score in scores.items()},
        per_query={name: score.per_query for name, score in scores.items()},
        queries_without_hit={
            str(metric): tallies.queries_without_hit(metric) for metric in metrics if metric.kind == "map"
        },
        scope_curve=tallies.scope_curve(request.scopes),
        radius_curve=tallies.radius_curve(),
        distinct_codes=task.database.distinct,
        constant_bits=task.database.constant_bits,
        warnings=task.warnings(tallies.queries_without_relevant),
    )

"""The names of the metrics, and the settings on which published scores differ."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Literal, get_args

from hashbench.core.errors import InputError, suggest

Ties = Literal["expected", "index", "optimistic", "pessimistic"]
ApDivisor = Literal["hits", "min", "relevant"]
EmptyQueries = Literal["zero", "skip"]

_METRIC = re.compile(r"(map|precision|recall)(?:@(all|[0-9]{1,15}))?")


@dataclass(frozen=True)
class Metric:
    kind: str  # map, precision or recall
    cutoff: int | None = None  # None is the whole database

    def __str__(self) -> str:
        return self.kind if self.cutoff is None else f"{self.kind}@{self.cutoff}"


def parse_metric(name: str | Metric) -> Metric:
    """Read `map`, `map@R`, `precision@N` or `recall@N`, ignoring case and spaces."""
    if match := _METRIC.fullmatch("".join(str(name).lower().split())):
        kind, cutoff = match.groups()
        if cutoff in (None, "all"):
            if kind == "map":
                return Metric(kind)
        elif int(cutoff) > 0:
            return Metric(kind, int(cutoff))
    raise InputError(
        f"unknown metric {name!r}. Choose from: map, map@R, precision@N, recall@N, "
        "with a cut-off of at least 1, as in map@100."
    )


@dataclass(frozen=True)
class Request:
    """What to score, and under which settings."""

    metrics: list[Metric]
    scopes: list[int]
    ties: Ties
    ap_divisor: ApDivisor
    empty_queries: EmptyQueries

    @classmethod
    def checked(
        cls,
        metrics: str | Iterable[str | Metric],
        scopes: Iterable[int],
        ties: Ties,
        ap_divisor: ApDivisor,
        empty_queries: EmptyQueries,
    ) -> "Request":
        for name, value, choices in (
            ("ties", ties, get_args(Ties)),
            ("ap_divisor", ap_divisor, get_args(ApDivisor)),
            ("empty_queries", empty_queries, get_args(EmptyQueries)),
        ):
            if value not in choices:
                raise InputError(f"{name}: unknown value {value!r}. {suggest(value, choices)}")
        scopes = list(scopes) if isinstance(scopes, Iterable) else [scopes]
        if not all(isinstance(scope, Integral) and 0 < int(scope) < 10**15 for scope in scopes):
            raise InputError(f"scopes must be whole numbers of at least 1, not {scopes}.")
        names = [metrics] if isinstance(metrics, str | Metric) else metrics
        return cls([*map(parse_metric, names)], [*map(int, scopes)], ties, ap_divisor, empty_queries)

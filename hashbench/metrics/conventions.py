"""The names of the metrics, and the settings on which published scores differ."""

import re
from dataclasses import dataclass
from typing import Any, Literal, get_args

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


def check_setting(name: str, value: object, choices: Any) -> None:
    """`choices` is one of the Literal types above."""
    if value not in get_args(choices):
        raise InputError(f"{name}: unknown value {value!r}. {suggest(value, get_args(choices))}")

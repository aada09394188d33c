"""The names of the metrics, and the settings on which published scores differ."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Literal, NamedTuple, get_args

from hashbench.core.arrays import Distance
from hashbench.core.errors import InputError, suggest

Ties = Literal["expected", "index", "optimistic", "pessimistic"]
ApDivisor = Literal["hits", "min", "relevant"]
EmptyQueries = Literal["zero", "skip", "skip-absent"]

_TITLES = {
    "map": "mAP",
    "precision": "Precision",
    "recall": "Recall",
    "hit": "Hit rate",
    "ndcg": "NDCG",
    "acg": "ACG",
    "wmap": "Weighted mAP",
}
_OVER_EVERYTHING = ("map", "ndcg", "wmap")  # the others say nothing of a ranking without a cut-off
_METRIC = re.compile(rf"({'|'.join(_TITLES)})(?:@(?:all|(r)|(radius)?([0-9]{{1,15}})))?")


class Cutoff(NamedTuple):
    """Where a query's ranking is cut.

    That is after `size` items, after the Hamming radius `size`, after as many items as are relevant to the
    query, after its first `size` hits, or nowhere.
    """

    unit: Literal["items", "radius", "relevant", "hits", "all"] = "all"
    size: int = 0


_NO_CUTOFF = Cutoff()


@dataclass(frozen=True)
class Metric:
    """A measure of the top of a ranking. `str` gives its name, as configs and results write it."""

    kind: str
    cutoff: Cutoff = _NO_CUTOFF

    def __str__(self) -> str:
        unit, size = self.cutoff
        ending = {"all": "", "items": f"@{size}", "relevant": "@r"}.get(unit, f"@{unit}{size}")
        return self.kind + ending

    @property
    def title(self) -> str:
        """The name as papers print it, for captions and axes."""
        name, (unit, size) = _TITLES[self.kind], self.cutoff
        if unit == "radius":
            return f"{name} within Hamming radius {size}"
        if unit == "relevant":
            return {"map": "MAP@R", "precision": "R-precision"}.get(self.kind, f"{name}@R")
        return name if unit == "all" else f"{name}@{size}"

    @property
    def is_average_precision(self) -> bool:
        """Whether `ap_divisor` and `empty_queries: skip` apply to it."""
        return self.kind in ("map", "wmap")

    @property
    def is_graded(self) -> bool:
        """Whether it counts the labels that an item shares with the query."""
        return self.kind in ("ndcg", "acg", "wmap")

    @property
    def needs_hamming(self) -> bool:
        """Whether only binary codes have it."""
        return self.cutoff.unit == "radius"


def parse_metric(name: str | Metric) -> Metric:
    """Read a name such as `map`, `ndcg@100`, `precision@radius2` or `map@r`, ignoring case and spaces."""
    if match := _METRIC.fullmatch("".join(str(name).lower().split())):
        kind, relevant, radius, size = match.groups()
        if relevant:
            return Metric(kind, Cutoff("relevant"))
        if radius:
            return Metric(kind, Cutoff("radius", int(size)))
        if size and int(size) > 0:
            return Metric(kind, Cutoff("items", int(size)))
        if not size and kind in _OVER_EVERYTHING:
            return Metric(kind)
    raise InputError(
        f"unknown metric {name!r}. Choose from: {', '.join(_TITLES)}, with a cut-off as in map@100, "
        f"precision@radius2 or map@r. Only {', '.join(_OVER_EVERYTHING)} may go without one."
    )


def check_choice(setting: str, value: object, choices: Any) -> None:
    """Refuse a value that the Literal type `choices` does not list."""
    if value not in get_args(choices):
        raise InputError(f"{setting}: unknown value {value!r}. {suggest(value, get_args(choices))}")


@dataclass(frozen=True)
class Conventions:
    """What to score, and under which settings. Its fields are arguments of `evaluate`, and keys of a config.

    Making one checks the values and spells the metrics' names in the one standard way.
    """

    metrics: tuple[str, ...] = ("map",)
    scopes: tuple[int, ...] = ()
    ties: Ties = "expected"
    ap_divisor: ApDivisor = "hits"
    empty_queries: EmptyQueries = "zero"

    def __post_init__(self) -> None:
        check_choice("ties", self.ties, Ties)
        check_choice("ap_divisor", self.ap_divisor, ApDivisor)
        check_choice("empty_queries", self.empty_queries, EmptyQueries)
        scopes = _listed(self.scopes)
        if not all(isinstance(scope, Integral) and 0 < int(scope) < 10**15 for scope in scopes):
            raise InputError(f"scopes must be whole numbers of at least 1, not {scopes}.")
        names = dict.fromkeys(str(parse_metric(name)) for name in _listed(self.metrics))
        object.__setattr__(self, "metrics", tuple(names))
        object.__setattr__(self, "scopes", tuple(map(int, scopes)))

    def for_distance(self, distance: Distance) -> "Conventions":
        """The same, less the metrics that rankings by this distance do not have."""
        kept = [
            name for name in self.metrics if distance == "hamming" or not parse_metric(name).needs_hamming
        ]
        return replace(self, metrics=tuple(kept))


def _listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]

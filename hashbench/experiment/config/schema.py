"""The schema of an experiment. docs/experiments.md explains each key."""

import re
from collections import Counter
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    field_validator,
    model_validator,
)

from hashbench.core.limits import MAX_BITS
from hashbench.datasets.preprocessing import Step
from hashbench.datasets.splits import DrawnSplit
from hashbench.experiment.config.report_options import ReportOptions
from hashbench.metrics import parse_metric
from hashbench.metrics.conventions import ApDivisor, EmptyQueries, Ties

T = TypeVar("T")


class Task(NamedTuple):
    query: str
    database: str

    def __str__(self) -> str:
        return f"{self.query}->{self.database}"

    @classmethod
    def parse(cls, text: str) -> "Task":
        views = [view.strip() for view in re.split("-+>|→", text)]
        if len(views) != 2 or not all(views):
            raise ValueError(f"{text!r} is not a task. Write the query's view, `->` and the database's.")
        return cls(*views)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple | range) else [value]


def _as_list_at_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else _as_list(value)


def _without_repeats(values: list[T]) -> list[T]:
    if repeated := [value for value, count in Counter(map(str, values)).items() if count > 1]:
        raise ValueError(f"{repeated[0]} is given twice. Keep one.")
    return values


def _lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}.")
    return value


def _empty_if_blank(value: Any) -> Any:
    return {} if value is None else value


def _lower_case_keys(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return dict(zip(_without_repeats([_lower_case(key) for key in value]), value.values(), strict=True))


Listed = Annotated[list[T], BeforeValidator(_as_list)]
Distinct = Annotated[
    list[T], Field(min_length=1), BeforeValidator(_as_list_at_commas), AfterValidator(_without_repeats)
]
Keyword = Annotated[T, BeforeValidator(_lower_case)]
Named = Annotated[dict[str, T], BeforeValidator(_empty_if_blank)]
Bits = Annotated[int, Field(ge=1, le=MAX_BITS), BeforeValidator(_not_boolean)]
Seed = Annotated[int, Field(ge=0, lt=2**32), BeforeValidator(_not_boolean)]
Scope = Annotated[int, Field(ge=1, lt=2**40), BeforeValidator(_not_boolean)]
MetricName = Annotated[str, AfterValidator(lambda name: str(parse_metric(name)))]
TaskName = Annotated[str, AfterValidator(lambda name: str(Task.parse(name)))]
Text = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]
Protocol = Literal["encoded", "learned"]
SplitChoice = Annotated[
    Annotated[str, Tag("<stored>")] | Annotated[DrawnSplit, Tag("<drawn>")],
    Discriminator(lambda value: "<stored>" if isinstance(value, str) else "<drawn>"),
    BeforeValidator(_lower_case_keys),
]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, value: Any) -> Any:
        return _lower_case_keys(value)


class MethodEntry(_Section):
    """A method with its parameters, or files of codes that were made elsewhere."""

    name: str = ""
    label: Text = ""
    params: Named[Any] = {}
    grid: Named[Distinct[Any]] = {}
    tune: Named[Distinct[Any]] = {}
    codes: str | None = None
    read: Named[Any] = {}  # how to read the files of `codes`

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.codes is None and (self.read or not self.name):
            raise ValueError("give a method's `name`, or a `label` and the files of its `codes`.")
        if self.codes is not None and (
            self.params or self.grid or self.tune or not (self.name or self.label)
        ):
            raise ValueError("a row of `codes` needs a `label`, and takes no params, grid or tune.")
        _without_repeats([*self.params, *self.grid, *self.tune])
        return self


class Config(_Section):
    title: Text = ""
    assumptions: Listed[Text] = []
    dataset: str
    split: SplitChoice | None = None
    views: Distinct[str] | None = None
    preprocess: Named[Listed[Step]] = {}
    bits: Distinct[Bits] = [16, 32, 64]
    seeds: Distinct[Seed] = [0]
    tasks: Distinct[TaskName] | None = None
    database_codes: Distinct[Keyword[Protocol]] = ["encoded"]
    metrics: Distinct[MetricName] = ["map"]
    scopes: Annotated[list[Scope], BeforeValidator(_as_list_at_commas)] | None = None
    ties: Keyword[Ties] = "expected"
    ap_divisor: Keyword[ApDivisor] = "hits"
    empty_queries: Keyword[EmptyQueries] = "zero"
    tune_by: MetricName = "map"
    methods: Annotated[list[MethodEntry], Field(min_length=1), BeforeValidator(_as_list_at_commas)]
    report: ReportOptions = ReportOptions()

    @field_validator("seeds", mode="before")
    @classmethod
    def _not_a_count(cls, value: Any) -> Any:
        if isinstance(value, int) and value > 1:
            raise ValueError(
                f"{value} could be one seed or a number of them. Write [{value}], or list them: [0, 1, 2]."
            )
        return value

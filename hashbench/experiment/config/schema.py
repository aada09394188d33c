"""The schema of an experiment. docs/config.md explains each key."""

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
    InstanceOf,
    Tag,
    field_validator,
    model_validator,
)

from hashbench.core.arrays import Protocol, VectorDistance
from hashbench.core.limits import MAX_BITS
from hashbench.core.validation import as_list, from_percent
from hashbench.datasets.preprocessing import Step
from hashbench.datasets.split_specs import DrawnSplit, SearchedQueries
from hashbench.metrics import Conventions, parse_metric
from hashbench.metrics.conventions import ApDivisor, EmptyQueries, Ties
from hashbench.metrics.copies import Copies
from hashbench.results.report_options import ReportOptions, task_name

T = TypeVar("T")
Word = TypeVar("Word")


class Task(NamedTuple):
    """The view that the queries are in, and the view that is searched."""

    query: str
    database: str

    def __str__(self) -> str:
        return f"{self.query}->{self.database}"

    @classmethod
    def parse(cls, text: str) -> "Task":
        """From `image->text`."""
        views = task_name(text).split("->")
        if len(views) != 2 or not all(views):
            raise ValueError(f"{text!r} is not a task. Write the query's view, `->` and the database's.")
        return cls(*views)


def _as_list_at_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else as_list(value)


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


def _training_size(value: Any) -> Any:
    """A count, or a share. The share 1.0 is all the training items."""
    if _lower_case(value) == "all" or (isinstance(value, float) and value == 1):
        return 1.0
    if isinstance(value := from_percent(value), float) and value > 1 and value.is_integer():
        return int(value)
    if (type(value) is int and value >= 2) or (isinstance(value, float) and 0 < value <= 1):
        return value
    raise ValueError(f"{value!r} is not a count (2 or more), a share (above 0, up to 1.0) or `all`.")


def _share(value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError(f"{value:g} is not from 0 to 1. Write a share, such as 0.4 or 40%.")
    return value


def _bibtex_key(key: str) -> str:
    if not re.fullmatch(r"[\w:./+-]+", key, flags=re.ASCII):
        raise ValueError(f"{key!r} is not a BibTeX key. Write the key alone, as in `cite: gong2011itq`.")
    return key


def _word_or_mapping(value: Any) -> str:
    return "<word>" if isinstance(value, str) else "<mapping>"


def _kind_of_split(value: Any) -> str:
    is_named = isinstance(value, SearchedQueries) or (isinstance(value, dict) and "name" in value)
    return "<named>" if is_named else _word_or_mapping(value)


Listed = Annotated[list[T], BeforeValidator(as_list)]
Distinct = Annotated[
    list[T], Field(min_length=1), BeforeValidator(_as_list_at_commas), AfterValidator(_without_repeats)
]
Keyword = Annotated[T, BeforeValidator(_lower_case)]
Named = Annotated[dict[str, T], BeforeValidator(_empty_if_blank)]
Bits = Annotated[int, Field(ge=1, le=MAX_BITS), BeforeValidator(_not_boolean)]
Seed = Annotated[int, Field(ge=0, lt=2**32), BeforeValidator(_not_boolean)]
Count = Annotated[int, Field(ge=1, lt=2**40), BeforeValidator(_not_boolean)]
MetricName = Annotated[str, AfterValidator(lambda name: str(parse_metric(name)))]
TaskName = Annotated[str, AfterValidator(lambda name: str(Task.parse(name)))]
Text = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]
Share = Annotated[float, BeforeValidator(_not_boolean), BeforeValidator(from_percent), AfterValidator(_share)]
BibtexKey = Annotated[str, AfterValidator(_bibtex_key)]
WordOr = Annotated[
    Annotated[Word, Tag("<word>")] | Annotated[T, Tag("<mapping>")], Discriminator(_word_or_mapping)
]
SplitChoice = Annotated[
    Annotated[str, Tag("<word>")]
    | Annotated[DrawnSplit, Tag("<mapping>")]
    | Annotated[SearchedQueries, Tag("<named>")],
    Discriminator(_kind_of_split),
    BeforeValidator(_lower_case_keys),
]
Auto = Keyword[Literal["auto"]]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, value: Any) -> Any:
        return _lower_case_keys(value)


class MethodEntry(_Section):
    """A method with its parameters, files of codes made elsewhere, or scores quoted from a paper."""

    name: WordOr[str, InstanceOf[type]] = ""  # from Python, it may be the class itself
    label: Text = ""
    params: Named[Any] = {}
    grid: Named[Distinct[Any]] = {}
    tune: WordOr[Auto, Named[Distinct[Any]]] = {}
    bits: Distinct[Bits] | None = None  # those of the config's that it is run at; by default, all
    codes: str | None = None
    read: Named[Any] = {}  # how to read the files of `codes`
    quoted: dict[str, dict[TaskName, dict[Bits, Share]]] | None = None  # by dataset, task and length
    source: Text = ""  # of `quoted`
    supervised: bool = False  # of `codes` or `quoted`; a method says so itself
    database_codes: Keyword[Protocol] | None = None  # in place of the config's, for this row alone
    cite: Annotated[list[BibtexKey], BeforeValidator(_as_list_at_commas)] = []

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str | type) else value

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        has_settings = bool(self.params or self.grid or self.tune)
        if self.quoted is not None:
            if has_settings or self.bits or self.codes or self.read or not self.label or not self.source:
                raise ValueError("a `quoted` row needs a `label` and a `source`, and takes nothing else.")
        elif self.source:
            raise ValueError("`source` says where `quoted` scores come from, and this row has none.")
        elif self.codes is not None:
            if has_settings or not (self.name or self.label):
                raise ValueError("a row of `codes` needs a `label`, and takes no params, grid or tune.")
        elif self.read or not self.name:
            raise ValueError("give a method's `name`, or a `label` and the files of its `codes`.")
        elif self.supervised:
            raise ValueError("`supervised` is for `quoted` rows and `codes`. A method says so itself.")
        _without_repeats([*self.params, *self.grid, *self.tuned_values])
        return self

    @property
    def tuned_values(self) -> dict[str, list[Any]]:
        """The values that the config itself lists under `tune`."""
        return {} if isinstance(self.tune, str) else self.tune


class Conditions(_Section):
    """Hardships for training. Each list that is given becomes an axis of the results."""

    train_size: Distinct[Annotated[int | float, BeforeValidator(_training_size)]] | None = None
    label_noise: Distinct[Share] | None = None
    missing: Distinct[Share] | None = None
    pair_noise: Distinct[Share] | None = None


class Stream(_Section):
    """The training items arrive in chunks, and methods are scored after each."""

    chunk: Annotated[Count, Field(ge=2)]
    order: Keyword[Literal["shuffled", "stored"]] = "shuffled"


class Neighbours(_Section):
    """The items relevant to a query are its nearest ones."""

    neighbours: Count
    distance: Keyword[VectorDistance] | None = None  # by default the dataset's own, or else Euclidean


class Config(_Section):
    """An experiment on one dataset. A file that lists several gives one of these for each."""

    title: Text = ""
    assumptions: Listed[Text] = []
    dataset: str
    label: Text = ""  # what tables call the dataset
    fingerprint: str = ""  # that the dataset must have
    split: SplitChoice | None = None
    copies: Keyword[Copies] = "refuse"
    views: Distinct[str] | None = None
    backbone: Named[Annotated[str, Field(min_length=1)]] = {}  # a model's name or folder, by raw view
    preprocess: Named[Listed[Step]] = {}
    bits: Distinct[Bits] = [16, 32, 64]
    seeds: Distinct[Seed] = [0]
    tasks: Distinct[TaskName] | None = None
    conditions: Annotated[Conditions, BeforeValidator(_empty_if_blank)] = Conditions()
    stream: Stream | None = None
    relevance: WordOr[Keyword[Literal["labels"]], Neighbours] = "labels"
    shared_space: bool = False
    database_codes: Distinct[Keyword[Protocol]] = ["encoded"]
    metrics: Distinct[MetricName] = ["map"]
    scopes: Annotated[list[Count], BeforeValidator(_as_list_at_commas)] | None = None
    ties: Keyword[Ties] = Conventions.ties
    ap_divisor: Keyword[ApDivisor] = Conventions.ap_divisor
    empty_queries: Keyword[EmptyQueries] = Conventions.empty_queries
    tune: Auto | None = None  # for every method that has no `tune` of its own
    tune_by: MetricName = "map"
    tune_budget: Count = 8
    methods: Annotated[list[MethodEntry], Field(min_length=1), BeforeValidator(_as_list_at_commas)]
    report: ReportOptions = ReportOptions()

    @property
    def conventions(self) -> Conventions:
        """What the scorer is asked for."""
        metrics, scopes = tuple(self.metrics), tuple(self.scopes or ())
        return Conventions(metrics, scopes, self.ties, self.ap_divisor, self.empty_queries)

    @field_validator("seeds", mode="before")
    @classmethod
    def _not_a_count(cls, value: Any) -> Any:
        if isinstance(value, int) and value > 1:
            raise ValueError(
                f"{value} could be one seed or a number of them. Write [{value}], or list them: [0, 1, 2]."
            )
        return value

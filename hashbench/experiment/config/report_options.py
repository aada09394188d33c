"""A config's `report:` section. Nothing in it changes a score, so editing it never retrains."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from hashbench.core.errors import InputError, suggest
from hashbench.core.files import configs_folder

FigureKind = Literal[
    "precision-scope",
    "precision-recall",
    "bits",
    "conditions",
    "rounds",
    "epochs",
    "sensitivity",
    "convergence",
    "time-accuracy",
    "top-results",
    "code-map",
]
# These need a trial's codes, so a run keeps what they draw only if they are asked for.
SAMPLED_FIGURES = ("top-results", "code-map")

_PRINTED_KEYS = ("datasets", "shared")
_ONE_OR_MORE = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
_Names = Annotated[list[str], _ONE_OR_MORE]
_Score = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Claim(_Section):
    """That one row scores above some others, at every code length and in every task."""

    statement: str
    better: str  # a row's label
    than: _Names = []  # by default, every other row that was run at the table's code lengths


class ReportOptions(_Section):
    """What a report holds, and how it looks."""

    ours: _Names = []  # labels or method names to emphasise; by default, the user's own methods
    printed: str | None = None  # a bundled name or a YAML file; shown beside ours, where it has the dataset
    claims: list[Claim] = []
    require_claims: bool | Literal["strictly"] = False
    figures: Annotated[list[FigureKind], _ONE_OR_MORE] | None = None
    queries: Annotated[_Names, Field(max_length=8)] = []  # the item ids that `top-results` shows
    timing: bool = False  # the table of times comes first, and is printed too
    leaderboard: bool = False  # so does a table of scores beside training times, best row first
    decimals: Annotated[int, Field(ge=1, le=8)] = 4  # as both papers print
    deviations: bool = True
    columns: Literal[1, 2] | None = None  # of a two-column page; by default, as many as each needs
    math: bool = False  # whether $...$ in a label is mathematics

    @field_validator("printed")
    @classmethod
    def _is_bundled_or_a_file(cls, name: str | None) -> str | None:
        if name is not None and not name.lower().endswith((".yaml", ".yml")) and name not in printed_files():
            raise ValueError(
                f"there is no printed table {name!r}. {suggest(name, printed_files())} "
                "A file of your own ends in .yaml."
            )
        return name

    @property
    def wants_samples(self) -> bool:
        """Whether a figure needs what `experiment.samples` keeps of a trial's codes."""
        return any(kind in SAMPLED_FIGURES for kind in self.figures or [])

    def check_labels(self, names: Collection[str]) -> None:
        """Raise InputError unless `ours` is among these labels, groups and method names of a run's rows."""
        known = {name.casefold() for name in names}
        for name in self.ours:
            if name.casefold() not in known:
                raise InputError(f"ours: no row is called {name!r}. {suggest(name, names)}")


class RebuiltDataset(_Section):
    """What marks a dataset as made by the recipe of a paper's features."""

    name: str
    items: int
    classes: int
    variant: str


class PrintedTable(_Section):
    """What a paper reports on one dataset, and the conditions under which ours is the same experiment."""

    source: str
    metric: str = "map"
    database_codes: Literal["encoded", "learned"] = "encoded"
    bits: list[int]
    views: dict[str, int] = {}  # dimensions, where the paper gives them
    split: dict[Literal["train", "query", "database"], int] = {}  # counts of items
    rebuilt: RebuiltDataset | None = None
    proposed: str = ""  # the label of the paper's own method
    values: dict[str, dict[str, list[_Score | None]]]  # task -> label -> a number for each code length

    @field_validator("metric")
    @classmethod
    def _as_results_name_it(cls, metric: str) -> str:
        return "".join(metric.lower().split()).removesuffix("@all")

    @model_validator(mode="after")
    def _has_a_number_for_each_length(self) -> Self:
        for task, by_label in self.values.items():
            for label, values in by_label.items():
                if len(values) != len(self.bits):
                    raise ValueError(
                        f"{label} has {len(values)} numbers in {task}, for {len(self.bits)} code lengths. "
                        "Write null where the paper has none"
                    )
        return self


def printed_files() -> dict[str, Path]:
    """The bundled files of the papers' numbers, by name."""
    return {path.stem: path for path in sorted(configs_folder().glob("printed/*.yaml"))}


def read_printed(content: bytes, name: str) -> dict[str, PrintedTable]:
    """The tables of a file of printed numbers, by dataset. Errors call the file `name`."""
    try:
        document = YAML(typ="safe").load(content)
    except YAMLError as error:
        raise InputError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from None
    datasets, shared = (
        document.get(key, {}) if isinstance(document, dict) else None for key in _PRINTED_KEYS
    )
    parts = [shared, *datasets.values()] if isinstance(datasets, dict) and datasets else [None]
    if not all(isinstance(part, dict) for part in parts) or set(document).difference(_PRINTED_KEYS):
        raise InputError(
            f"{name} must hold `datasets:`, with a table under each dataset's name, and may hold `shared:`, "
            "with the keys that all of them have."
        )
    tables = {}
    for dataset, own in document["datasets"].items():
        try:
            tables[str(dataset)] = PrintedTable.model_validate(document.get("shared", {}) | own)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, ("datasets", dataset, *first["loc"])))
            advice = " Write a percentage as a share." if first["type"] == "less_than_equal" else ""
            raise InputError(
                f"{name}: {place}: {first['msg'].removeprefix('Value error, ')}.{advice}"
            ) from None
    return tables

"""Files of the numbers that a paper printed: the bundled ones, and a user's own."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from hashbench.core.arrays import Protocol
from hashbench.core.errors import InputError
from hashbench.core.files import configs_folder
from hashbench.metrics.conventions import EmptyQueries

_PRINTED_KEYS = ("datasets", "shared")
_Score = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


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
    database_codes: Protocol = "encoded"
    row_codes: dict[str, Protocol] = {}  # by label, for rows whose database is coded in another way
    empty_queries: EmptyQueries = "zero"
    protocol_known: bool = True  # if not, a protocol that fits the numbers is no evidence, so none is judged
    bits: list[int]
    views: dict[str, int] = {}  # dimensions, where the paper gives them
    split: dict[Literal["train", "query", "database"], int] = {}  # counts of items
    rebuilt: RebuiltDataset | None = None
    rebuilt_rows: dict[str, list[str]] = {}  # by task: the only rows that rebuilt data can judge, if not all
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

    @model_validator(mode="after")
    def _names_its_own_rows(self) -> Self:
        labels = {label for by_label in self.values.values() for label in by_label}
        if unknown := self.row_codes.keys() - labels:
            raise ValueError(f"row_codes names {min(unknown)}, which is no row of `values`")
        for task, named in self.rebuilt_rows.items():
            if unknown := set(named) - self.values.get(task, {}).keys():
                raise ValueError(f"rebuilt_rows names {min(unknown)}, which is no row of `values` in {task}")
        return self

    def on_rebuilt_data(self) -> Self:
        """Return the table with only the rows that its `rebuilt` dataset can judge."""
        if not self.rebuilt_rows:
            return self
        values = {
            task: {label: row for label, row in by_label.items() if label in self.rebuilt_rows[task]}
            for task, by_label in self.values.items()
            if task in self.rebuilt_rows
        }
        return self.model_copy(update={"values": values})

    def cells(self) -> list[dict[str, Any]]:
        """Return each printed number as a task, a label, a code length and a value."""
        return [
            {"task": task, "label": label, "bits": bits, "value": value}
            for task, by_label in self.values.items()
            for label, values in by_label.items()
            for bits, value in zip(self.bits, values, strict=True)
            if value is not None
        ]


@cache
def bundled_tables(name: str) -> dict[str, PrintedTable]:
    """Return the tables of a bundled file, by dataset. Any other name has none."""
    return read_printed(printed_files()[name].read_bytes(), name) if name in printed_files() else {}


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

"""A config's `report:` section. Nothing in it changes a score, so editing it never retrains."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, field_validator

from hashbench.core.errors import suggest
from hashbench.core.files import configs_folder

FigureKind = Literal[
    "precision-scope", "precision-recall", "bits", "sensitivity", "convergence", "time-accuracy"
]


def printed_files() -> dict[str, Path]:
    """The papers' printed numbers, by name."""
    return {path.stem: path for path in sorted(configs_folder().glob("printed/*.yaml"))}


class Claim(BaseModel):
    """That one row scores above some others, at every code length and in every task."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    statement: str
    better: str  # a row's label
    than: list[str] = []  # by default, every other row

    @field_validator("than", mode="before")
    @classmethod
    def _one_or_more(cls, labels: object) -> object:
        return [labels] if isinstance(labels, str) else labels


class ReportOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    printed: str | None = None  # shown beside ours, if it has numbers for this dataset
    claims: list[Claim] = []
    figures: list[FigureKind] | None = None  # by default, every kind that the results can fill
    timing: bool = False  # the table of times comes first, and is printed too

    @field_validator("printed")
    @classmethod
    def _is_bundled(cls, name: str | None) -> str | None:
        if name is not None and name not in printed_files():
            raise ValueError(f"there is no printed table {name!r}. {suggest(name, printed_files())}")
        return name

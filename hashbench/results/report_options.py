"""A config's `report:` section. Nothing in it changes a score, so editing it never trains anything again."""

import re
from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from hashbench.core.errors import InputError, suggest
from hashbench.core.validation import as_list
from hashbench.results.printed_tables import printed_files

TableKind = Literal[
    "datasets", "parameters", "scores", "leaderboard", "summary", "tuning", "ablation", "by-class", "timing"
]
FigureKind = Literal[
    "precision-scope",
    "precision-recall",
    "precision-recall-ranking",
    "bits",
    "conditions",
    "rounds",
    "epochs",
    "sensitivity",
    "convergence",
    "loss-terms",
    "time-accuracy",
    "by-class",
    "top-results",
    "code-map",
]


def task_name(text: str) -> str:
    """Spell a task as results do: `image → text` becomes `image->text`."""
    return "->".join(view.strip() for view in re.split("-+>|→", text))


_ONE_OR_MORE = BeforeValidator(as_list)
_Names = Annotated[list[str], _ONE_OR_MORE]
_Tasks = Annotated[list[Annotated[str, AfterValidator(task_name)]], _ONE_OR_MORE]
_Lengths = Annotated[list[Annotated[int, Field(ge=1, strict=True)]], _ONE_OR_MORE]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Claim(_Section):
    """That one row scores above some others, on average over some code lengths and tasks."""

    statement: str
    better: str  # a row's label
    than: _Names = []  # by default, every other row that was run and has a code length
    bits: _Lengths = []  # by default, all
    than_bits: _Lengths = []  # the rivals' code lengths, if they are not the same
    tasks: _Tasks = []  # by default, all
    margin: Annotated[float, Field(gt=0, le=1)] = 0.01  # a smaller lead is no gain


class Entry(_Section):
    """A table or a figure that the report is asked for. An empty list leaves the choice to its kind."""

    kind: str
    name: Annotated[str, Field(pattern=r"^[a-z0-9-]{0,60}$")] = ""  # of its files
    caption: str = ""
    datasets: _Names = []
    tasks: _Tasks = []
    bits: _Lengths = []
    rows: _Names = []  # labels or method names
    columns: Literal[1, 2] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_bare_kind(cls, value: Any) -> Any:
        return {"kind": value} if isinstance(value, str) else value


class TableEntry(Entry):
    """An entry of `tables`."""

    kind: TableKind


class FigureEntry(Entry):
    """An entry of `figures`."""

    kind: FigureKind


class ReportOptions(_Section):
    """What a report holds, and how it looks."""

    ours: _Names = []  # labels or method names to emphasise; by default, the user's own methods
    printed: str | None = None  # a bundled name or a YAML file; shown beside ours, where it has the dataset
    claims: list[Claim] = []
    require_claims: bool | Literal["strictly"] = False
    tables: Annotated[list[TableEntry], _ONE_OR_MORE] | None = None
    figures: Annotated[list[FigureEntry], _ONE_OR_MORE] | None = None
    names: dict[Annotated[str, AfterValidator(task_name)], str] = {}  # of tasks, views, parameters, classes
    queries: Annotated[_Names, Field(max_length=8)] = []  # the item ids that `top-results` shows
    timing: bool = False  # adds `timing` to the default tables
    leaderboard: bool = False  # adds `leaderboard` to them
    decimals: Annotated[int, Field(ge=1, le=8)] = 4  # as both papers print
    deviations: bool = True
    citations: bool = True  # whether rows of LaTeX tables cite their papers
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

    def entries(self, *kinds: str) -> list[Entry]:
        """Return the listed tables and figures of these kinds, or of every kind."""
        listed: list[Entry] = [*(self.tables or []), *(self.figures or [])]
        return [entry for entry in listed if entry.kind in kinds or not kinds]

    def check_labels(self, names: Collection[str]) -> None:
        """Raise InputError if a row is asked for by a name that is not among these."""
        known = {name.casefold() for name in names}
        asked = [("ours", name) for name in self.ours]
        asked += [(entry.kind, name) for entry in self.entries() for name in entry.rows]
        for place, name in asked:
            if name.casefold() not in known:
                raise InputError(f"{place}: no row is called {name!r}. {suggest(name, names)}")

"""The options of an import. Each one that is given is applied, or else refused."""

from dataclasses import dataclass, field, fields
from typing import Literal

from hashbench.core.errors import InputError

_SPELLINGS = {"views": "--view", "drop_columns": "--drop-column", "keep_columns": "--keep-column"}


@dataclass(frozen=True)
class Choices:
    """The options of `hashbench data import`. A variable may be a list: TRAIN,QUERY[,DATABASE]."""

    views: dict[str, str] = field(default_factory=dict)
    labels: str | None = None
    label_column: str | None = None
    label_separator: str | None = None  # "none" takes each entry as one label
    no_labels: bool = False
    no_neighbours: bool = False
    drop_columns: tuple[str, ...] = ()  # each is [VIEW:]COLUMN
    keep_columns: tuple[str, ...] = ()
    train: str | None = None  # this and the next two name variables of row numbers
    query: str | None = None
    database: str | None = None
    index_base: int | None = None
    items: Literal["rows", "columns"] | None = None
    concepts: int | None = None  # of NUS-WIDE

    def __post_init__(self) -> None:
        if self.no_labels:
            self.refuse("--no-labels was given too", "labels", "label_column", "label_separator")
        if self.items not in (None, "rows", "columns") or self.index_base not in (None, 0, 1):
            raise InputError("items must be rows or columns, and index_base 0 or 1.")

    @property
    def rows(self) -> dict[str, str]:
        """The variables of row numbers, by role."""
        named = {"train": self.train, "query": self.query, "database": self.database}
        return {role: variable for role, variable in named.items() if variable}

    @property
    def given(self) -> list[str]:
        """The names of the options that are not at their defaults."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return [name for name, value in values.items() if value or (name == "index_base" and value == 0)]

    def refuse(self, reason: str, *options: str) -> None:
        """Raise InputError if any of `options` is given, since for this `reason` it would do nothing."""
        refuse_options([_SPELLINGS.get(name, name) for name in self.given if name in options], reason)


def refuse_options(given: list[str], reason: str) -> None:
    """Raise InputError if there are any of these options, which for this `reason` would do nothing."""
    if given:
        spelt = " and ".join(f"--{name.removeprefix('--').replace('_', '-')}" for name in given)
        raise InputError(
            f"{spelt} cannot apply, since {reason}. Leave {'them' if len(given) > 1 else 'it'} out."
        )

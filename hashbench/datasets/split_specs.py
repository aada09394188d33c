"""How a config or the catalogue asks for a split to be drawn."""

import re
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from hashbench.core.errors import suggest
from hashbench.core.validation import from_percent

UNSEEN_DATABASE = "unseen-database"
_DATABASES = {
    "train": "the training items",
    "rest": "the items that are neither queries nor training items",
    "non_query": "all items but the queries",
    "query": "the queries themselves, in another view",
}


class PerClass(BaseModel):
    """So many items of each class."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    per_class: int


Amount: TypeAlias = int | float | PerClass


def _amount(value: Any) -> Any:
    value = from_percent(value)
    if isinstance(value, str) and re.fullmatch(r"\d*\.?\d+", value.strip()):  # a number in quotation marks
        value = float(value) if "." in value else int(value)
    elif isinstance(value, float) and value > 1 and value.is_integer():  # such as 5e3
        value = int(value)
    if (type(value) is int and value >= 1) or (isinstance(value, float) and 0 < value < 1):
        return value
    raise ValueError(f"{value!r} is neither a count (1 or more) nor a share (above 0 and below 1)")


def _item_amount(value: Any) -> Any:
    if not isinstance(value, dict | PerClass):
        return _amount(value)
    keys = [_word(key) for key in dict(value)]
    if keys != ["per_class"]:
        raise ValueError(f"{value!r} is not a count, a share or a count for each class: {{per_class: 100}}")
    (count,) = dict(value).values()
    if type(count) is not int or count < 1:
        raise ValueError(f"per_class needs a count of 1 or more, not {count!r}")
    return PerClass(per_class=count)


def _word(value: Any) -> str:
    return str(value).strip().lower().replace("-", "_").replace(" ", "_")


def _training_amount(value: Any) -> Any:
    return "rest" if _word(value) == "rest" else _item_amount(value)


def _database(value: Any) -> Any:
    if not isinstance(value, str) or re.match(r"\s*[\d.]", value):
        return _item_amount(value)
    if (word := _word(value)) not in _DATABASES:
        raise ValueError(f"unknown database {value!r}. {suggest(value, _DATABASES)}")
    return word


def _classes(value: Any) -> Any:
    if isinstance(value, list | tuple):
        if not value:
            raise ValueError("name at least one class")
        return tuple(dict.fromkeys(map(str, value)))
    if isinstance(value, str) and not value.rstrip().endswith("%"):
        return (value,)
    return value if value is None else _amount(value)


def _spelt(amount: Amount) -> str:
    if isinstance(amount, PerClass):
        return f"{amount.per_class:,} for each class"
    return f"{amount:,}" if isinstance(amount, int) else f"{amount * 100:g}%"


class DrawnSplit(BaseModel):
    """Counts or shares of the items, and what is searched.

    With `unseen_classes`, training items have none of those classes, and queries have only those. `query`
    and `train` are then shares of these two pools, and `rest` is what remains of the queries' pool.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    query: Annotated[Amount, BeforeValidator(_item_amount)]
    train: Annotated[Amount | Literal["rest"], BeforeValidator(_training_amount)] = "rest"
    database: Annotated[Amount | Literal["train", "rest", "non_query", "query"], BeforeValidator(_database)]
    unseen_classes: Annotated[int | float | tuple[str, ...] | None, BeforeValidator(_classes)] = None

    @model_validator(mode="after")
    def _something_to_find(self) -> Self:
        if self.unseen_classes and self.database == "train":
            raise ValueError("no training item is relevant to a query of an unseen class. Use database: rest")
        if (
            not self.unseen_classes
            and self.train == "rest"
            and self.database not in ("train", "non_query", "query")
        ):
            raise ValueError(
                "training takes all the rest, so none is left. Give train, or use database: train"
            )
        return self

    def describe(self) -> str:
        """The split in words, for captions."""
        training = "the rest" if self.train == "rest" else _spelt(self.train)
        searched = (
            _DATABASES[self.database]
            if isinstance(self.database, str)
            else f"{_spelt(self.database)} of {_DATABASES['rest']}"
        )
        if not self.unseen_classes:
            return f"{_spelt(self.query)} as queries, {training} for training; the database is {searched}"
        held_out = self.unseen_classes
        classes = ", ".join(held_out) if isinstance(held_out, tuple) else _spelt(held_out)
        return (
            f"unseen classes: {classes}; {_spelt(self.query)} of their items as queries, "
            f"{'all' if self.train == 'rest' else training} of the other classes' items for training; "
            f"the database is {'the rest of the unseen items' if self.database == 'rest' else searched}"
        )


class SearchedQueries(BaseModel):
    """A named split whose queries are searched in place of its database."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    database: Literal["query"]

    @model_validator(mode="before")
    @classmethod
    def _changes_only_the_database(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.keys() != {"name", "database"} or _word(given["database"]) != "query":
            raise ValueError(
                "beside `name`, a split takes only `database: query`. To use the split as it is, write "
                f"`split: {given['name']}`. To change more, leave out `name` and draw a split"
            )
        return given | {"database": "query"}

    def describe(self) -> str:
        """The split in words, for captions."""
        return f"{self.name}; the database is {_DATABASES[self.database]}"


SplitSpec: TypeAlias = str | DrawnSplit | SearchedQueries

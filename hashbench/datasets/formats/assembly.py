"""From variables with known roles to a dataset: items as rows, parts joined, and a split."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Matrix, dense
from hashbench.core.errors import InputError
from hashbench.core.labels import as_multi_hot
from hashbench.datasets.dataset import Dataset
from hashbench.datasets.formats.choices import Choices
from hashbench.datasets.formats.gathering import Contents
from hashbench.datasets.formats.matrices import join_rows
from hashbench.datasets.formats.naming import Name
from hashbench.datasets.formats.roles import Family, Roles, is_vector
from hashbench.datasets.formats.stated_splits import split_from_parts, split_from_rows


@dataclass(frozen=True)
class Imported:
    dataset: Dataset
    origins: dict[str, str] = field(default_factory=dict)  # of "labels", "split" and each "view NAME"
    notes: list[str] = field(default_factory=list)


def assemble(contents: Contents, choices: Choices) -> Imported:
    return _Assembly(contents, choices).build()


class _Assembly:
    def __init__(self, contents: Contents, choices: Choices) -> None:
        self.contents, self.choices = contents, choices
        self.roles = Roles(contents, choices)
        self.parts = self.roles.labels.parts
        self.notes = list(contents.notes)
        self.used: set[str] = set()
        self.turned: set[str] = set()
        self.counts = {part: self._count_items(part) for part in self.parts}

    def build(self) -> Imported:
        roles = self.roles
        labels, class_names = self._labels()
        views = {view: self._pieces(family) for view, family in roles.views.items()}
        self._refuse_labels_among_features(views, labels)
        ids = self._item_ids()
        origins = {f"view {view}": self._origin(family) for view, family in roles.views.items()}
        origins["labels"] = self._origin(roles.labels)
        kept, split = self.parts, None
        if len(self.parts) > 1:
            if "query" not in self.parts:
                raise self.contents.doubt("it has training and database parts, but no queries.", "Add them.")
            kept, split = split_from_parts([labels, *views.values()])
            if len(kept) < len(self.parts):
                self.notes.append("Every training item is also in the database, so each is stored once.")
            origins["split"] = "the parts of the variables"
        elif found := split_from_rows(roles, self.counts[self.parts[0]]):
            split, variables, origins["split"] = found
            self.used.update(variables)
        if unused := [
            name for name in self.contents.variables | self.contents.unreadable if name not in self.used
        ]:
            self.notes.append(f"Not used: {', '.join(unused[:20])}{' and more' * (len(unused) > 20)}.")
        dataset = Dataset(
            name="",
            views={view: join_rows([pieces[part] for part in kept]) for view, pieces in views.items()},
            labels=np.concatenate([labels[part] for part in kept]),
            class_names=class_names,
            splits={"standard": split} if split else {},
            item_ids=[item for part in kept for item in ids[part]] if ids else None,
        )
        return Imported(dataset, origins, self.notes)

    def _value(self, family: Family, part: str) -> Matrix:
        if part not in family.variables:
            raise self.contents.doubt(
                f"the labels ({self.roles.labels}) and the features ({family}) are not in the same parts.",
                "Give both whole, or both in parts: --view image=TRAIN,QUERY --labels TRAIN,QUERY",
            )
        value = self.contents.variables[family.variables[part]]
        if value.ndim not in (1, 2) or not min(value.shape):
            raise self.contents.doubt(f"{family.variables[part]} is not a matrix of items.", "Name another.")
        return value

    def _origin(self, family: Family) -> str:
        variables = [family.variables[part] for part in self.parts]
        self.used.update(variables)
        return ", ".join(variables) + (" (items as columns)" if self.turned.intersection(variables) else "")

    def _count_items(self, part: str) -> int:
        """The length that the labels share with every view."""
        labels = self._value(self.roles.labels, part)
        lengths = [max(labels.shape)] if is_vector(labels) else sorted(labels.shape, reverse=True)
        if is_vector(labels) and len(self.parts) > 1 and labels.ndim == 2:
            lengths.append(1)  # a part of one item, with a row of multi-hot labels
        if self.choices.items and not is_vector(labels):
            lengths.sort(key=lambda length: length != labels.shape[self.choices.items == "columns"])
        wanted = lengths[0]
        for family in self.roles.views.values():
            shape = self._value(family, part).shape
            if not (lengths := [length for length in lengths if length in shape]):
                is_text = self.contents.from_text & {
                    family.variables[part],
                    self.roles.labels.variables[part],
                }
                raise self.contents.doubt(
                    f"{self.roles.labels.variables[part]} has labels for {wanted:,} items, but "
                    f"{family.variables[part]} is {' x '.join(map(str, shape))}.",
                    "Look for a missing row, or a title or header that reads as data."
                    if is_text
                    else "Each view needs one row for each item. Choose variables with --view NAME=VARIABLE.",
                )
        return lengths[0]

    def _axis(self, family: Family) -> int | None:
        """Which axis counts items, where the shapes show it."""
        shapes = {part: (*self._value(family, part).shape, 1)[:2] for part in self.parts}
        axes = [
            axis for axis in (0, 1) if all(shapes[part][axis] == self.counts[part] for part in self.parts)
        ]
        widths = {shape[1 - axes[0]] for shape in shapes.values()} if axes else set()
        if len(widths) != 1:
            described = ", ".join(
                f"{family.variables[part]} is {rows} x {width}" for part, (rows, width) in shapes.items()
            )
            raise InputError(f"{self.contents.place}: the parts need the same columns, but {described}.")
        return axes[0] if len(axes) == 1 else None

    def _axis_of_square(self, family: Family) -> int:
        if self.choices.items:
            return int(self.choices.items == "columns")
        others = {self._axis(other) for other in self.roles.views.values()} - {None}
        if len(others) == 1:
            return others.pop() or 0
        if not others and (family.name.view or len(self.parts) > 1 or str(family) in self.contents.from_text):
            return 0  # I_tr and its kin, and tables, have items as rows
        raise self.contents.doubt(
            f"{family} is square, so its items could be rows or columns.",
            "Say which: --items rows or --items columns",
        )

    def _pieces(self, family: Family) -> dict[str, Matrix]:
        axis = self._axis(family)
        axis = self._axis_of_square(family) if axis is None else axis
        pieces = {}
        for part in self.parts:
            value = self._value(family, part)
            if value.dtype.kind not in "biuf":
                raise self.contents.doubt(
                    f"{family.variables[part]} holds text, not numbers.", "Name another."
                )
            pieces[part] = value.reshape(-1, 1) if value.ndim == 1 else value.T if axis else value
            self.turned.update([family.variables[part]] * axis)
        return pieces

    def _labels(self) -> tuple[dict[str, Bits], list[str]]:
        family = self.roles.labels
        values = [self._value(family, part) for part in self.parts]
        are_vectors = all(map(is_vector, values))
        if are_vectors and len({value.dtype.kind in "UO" for value in values}) > 1:
            raise InputError(f"{self.contents.place}: {family} mixes labels as text with labels as numbers.")
        joined: Any = (
            np.concatenate([dense(value).ravel() for value in values])
            if are_vectors
            else join_rows(list(self._pieces(family).values()))
        )
        labels, names = as_multi_hot(joined, f"{self.contents.place}: {family}")
        if joined.dtype.kind in "UO":
            self._refuse_near_repeats(names)
        elif stated := self._class_names(len(names)):
            names = stated
        if len(labels) >= 10 and labels.sum(axis=0).max(initial=0) == 1:
            raise self.contents.doubt(f"no two items share a label in {family}.", "Name other --labels.")
        bounds = np.cumsum(list(self.counts.values()))[:-1]
        return dict(zip(self.parts, np.split(labels, bounds), strict=True)), names

    def _refuse_labels_among_features(
        self, views: dict[str, dict[str, Matrix]], labels: dict[str, Bits]
    ) -> None:
        """A table often ends in its labels, even when they also have a file of their own."""
        part = self.parts[0]
        classes = labels[part].argmax(axis=1)
        for view, pieces in views.items():
            variable = self.roles.views[view].variables[part]
            if variable not in self.contents.from_text or len(classes) < 10 or not classes.any():
                continue
            for word, column in [("first", 0), ("last", -1)]:
                if np.ptp(pieces[part][:, column] - classes) == 0:
                    raise InputError(
                        f"{self.contents.place}: the {word} column of {variable} repeats the labels, "
                        f"and would give them away. Take them from there with --label-column {word}."
                    )

    def _refuse_near_repeats(self, names: list[str]) -> None:
        first_spelling: dict[str, str] = {}
        for name in names:
            other = first_spelling.setdefault(name.casefold(), name)
            if other != name and len(name) > 1:
                raise InputError(
                    f"{self.contents.place}: the labels {other!r} and {name!r} differ only in letter case. "
                    "Spell them alike if they are one class, or rename one."
                )

    def _class_names(self, count: int) -> list[str] | None:
        headings = self.contents.headings.get(self.roles.labels.variables[self.parts[0]], [])
        if len(set(headings)) == count > 1:
            return headings
        for family in self._extras(lambda name: name.is_class_names):
            names = self.roles.first(family)
            if names.dtype.kind == "U" and len(np.unique(names)) == names.size == count:
                self.used.add(str(family))
                return names.ravel().tolist()
        return None

    def _extras(self, wanted: Callable[[Name], bool]) -> list[Family]:
        return [
            family
            for family in self.roles.families
            if wanted(family.name) and isinstance(self.roles.first(family), np.ndarray)
            if is_vector(self.roles.first(family)) and str(family) != str(self.roles.labels)
        ]

    def _item_ids(self) -> dict[str, list[str]] | None:
        """Tables that each have ids must list them in one order, since rows are paired by position."""
        found = {}
        for family in self._extras(lambda name: name.is_ids):
            values = {
                part: self.contents.variables.get(family.variables.get(part, "")) for part in self.parts
            }
            if all(value is not None and value.size == self.counts[part] for part, value in values.items()):
                found[self._origin(family)] = {part: _spelt(value) for part, value in values.items()}
        for (name, ids), (other_name, other) in zip(found.items(), list(found.items())[1:], strict=False):
            shared = sum(len(set(ids[part]) & set(other[part])) for part in self.parts)
            if ids != other and 2 * shared > sum(self.counts.values()):
                raise InputError(
                    f"{self.contents.place}: {name} and {other_name} do not list the same items in one "
                    "order. Rows are paired by position, so sort the files alike."
                )
        return next(iter(found.values()), None)


def _spelt(ids: Any) -> list[str]:
    values: NDArray[Any] = ids.ravel()
    whole = values.dtype.kind == "f" and (np.abs(values) < 2**53).all() and (values % 1 == 0).all()
    return [str(item) for item in (values.astype(np.int64) if whole else values).tolist()]

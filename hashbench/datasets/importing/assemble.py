"""From variables with known roles to a dataset: items as rows, parts joined, and a split."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Matrix, View, dense
from hashbench.core.errors import InputError
from hashbench.core.labels import as_labels
from hashbench.datasets.dataset import ROLES, Dataset
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.giveaways import FEWEST_ROWS, find_giveaway
from hashbench.datasets.importing.label_text import label_array, refuse_near_repeats
from hashbench.datasets.importing.matrices import join_features, join_rows, loaded
from hashbench.datasets.importing.names import SURE, Name
from hashbench.datasets.importing.roles import Family, Roles, is_vector
from hashbench.datasets.importing.stated_splits import split_from_parts, split_from_rows
from hashbench.datasets.importing.variables import Contents, spell_shape


@dataclass(frozen=True)
class Imported:
    """A dataset, and how it was read."""

    dataset: Dataset
    origins: dict[str, str] = field(default_factory=dict)  # of "labels", "split" and each "view NAME"
    notes: list[str] = field(default_factory=list)


def assemble(contents: Contents, choices: Choices) -> Imported:
    """The dataset that the variables hold, not yet named or validated."""
    choices.refuse("this is not NUS-WIDE's release", "concepts")
    choices.refuse("no true neighbours are stored", "no_neighbours")
    return _Assembly(contents, choices).build()


class _Assembly:
    def __init__(self, contents: Contents, choices: Choices) -> None:
        self.contents, self.choices = contents, choices
        self.roles = Roles(contents, choices)
        self.guide = self.roles.labels or next(iter(self.roles.views.values()))  # the others must fit it
        self.parts = self.guide.parts
        self.used: set[str] = set()
        self.turned: set[Family] = set()
        self.unmatched = {"drop": set(choices.drop_columns), "keep": set(choices.keep_columns)}
        self.counts = {part: self._count_items(part) for part in self.parts}

    def build(self) -> Imported:
        roles, notes = self.roles, list(self.contents.notes)
        labels, class_names = self._labels()
        views = {view: self._features(view, family, labels) for view, family in roles.views.items()}
        self._refuse_idle_options()
        ids = self._item_ids()
        origins = {f"view {view}": self._origin(family) for view, family in roles.views.items()}
        if roles.labels:
            origins["labels"] = self._origin(roles.labels)
        kept, split = self.parts, None
        if len(self.parts) > 1:
            if "query" not in self.parts:
                raise self.contents.doubt("it has training and database parts, but no queries.", "Add them.")
            self.choices.refuse("the variables come in parts, which are the split", *ROLES, "index_base")
            kept, split = split_from_parts([labels, *views.values()])
            if len(kept) < len(self.parts):
                notes.append("Every training item is also in the database, so each is stored once.")
            origins["split"] = "the parts of the variables"
        elif found := split_from_rows(self.contents, self.choices, self.counts[self.parts[0]]):
            split, variables, origins["split"] = found
            self.used.update(variables)
        if unused := [
            name for name in self.contents.variables | self.contents.unreadable if name not in self.used
        ]:
            notes.append(f"Not used: {', '.join(unused[:20])}{' and more' if len(unused) > 20 else ''}.")
        joined = {view: join_features([pieces[part] for part in kept]) for view, pieces in views.items()}
        dataset = Dataset(
            name="",
            views={view: features for view, (features, _) in joined.items()},
            present={view: present for view, (_, present) in joined.items() if not present.all()},
            labels=join_rows([labels[part] for part in kept]),
            class_names=class_names,
            splits={"standard": split} if split else {},
            item_ids=[item for part in kept for item in ids[part]] if ids else None,
        )
        return Imported(dataset, origins, notes)

    def _refuse_idle_options(self) -> None:
        roles, choices = self.roles, self.choices
        for action, columns in self.unmatched.items():
            if columns:
                raise InputError(
                    f"{self.contents.place}: --{action}-column: no view has a column {min(columns)}."
                )
        if not any(
            (family in self.turned) == (choices.items == "columns") for family in roles.views.values()
        ):
            choices.refuse("the shapes show the items to be the other way round", "items")
        label_variables = set(roles.labels.variables.values()) if roles.labels else set()
        if label_variables.isdisjoint(table.label_column for table in self.contents.tables.values()):
            choices.refuse("other labels were named", "label_column")
        if not roles.labels or roles.labels.first.dtype.kind != "U":
            choices.refuse("the labels are not text", "label_separator")

    def _value(self, family: Family, part: str) -> View:
        if part not in family.values:
            raise self.contents.doubt(
                f"{self.guide} and {family} are not in the same parts.",
                "Give both whole, or both in parts: --view image=TRAIN,QUERY --labels TRAIN,QUERY",
            )
        value = family.values[part]
        if value.ndim > 2:
            raise self.contents.doubt(
                f"{family.variables[part]} is not a matrix of items: at {spell_shape(value)}, "
                "it may be pixels or feature maps.",
                "For photos, use `hashbench data extract --image-features raw`. Or save one row for each "
                "item, or leave it out by naming the other views with --view NAME=VARIABLE.",
            )
        if not value.ndim or not min(value.shape):
            raise self.contents.doubt(f"{family.variables[part]} is not a matrix of items.", "Name another.")
        return value

    def _origin(self, family: Family) -> str:
        variables = [family.variables[part] for part in self.parts]
        self.used.update(variables)
        return ", ".join(variables) + (" (items as columns)" if family in self.turned else "")

    def _count_items(self, part: str) -> int:
        """The length that the labels share with every view. With no labels, rows are tried first."""
        guide = self._value(self.guide, part)
        lengths = sorted(guide.shape, reverse=True) if self.roles.labels else list(guide.shape)
        if self.roles.labels and is_vector(guide) and len(self.parts) == 1:
            lengths = lengths[:1]  # in one of several parts, it may be one item's row of a label matrix
        if self.choices.items and not is_vector(guide):
            lengths.sort(key=lambda length: length != guide.shape[self.choices.items == "columns"])
        wanted = lengths[0]
        for family in self.roles.views.values():
            value = self._value(family, part)
            if not (lengths := [length for length in lengths if length in value.shape]):
                raise self.contents.doubt(
                    f"{self.guide.variables[part]} has {'labels' if self.roles.labels else 'rows'} for "
                    f"{wanted:,} items, but {family.variables[part]} is {spell_shape(value)}.",
                    "Look for a missing row, or a title or header that reads as data."
                    if self.contents.tables
                    else "Each view needs one row for each item. Choose variables with --view NAME=VARIABLE.",
                )
        return lengths[0]

    def _axis(self, family: Family) -> int | None:
        """Which axis counts items, where the shapes show it."""
        shapes = {part: (*self._value(family, part).shape, 1)[:2] for part in self.parts}
        axes = [
            axis for axis in (0, 1) if all(shapes[part][axis] == self.counts[part] for part in self.parts)
        ]
        if not axes or len({shape[1 - axes[0]] for shape in shapes.values()}) != 1:
            described = ", ".join(
                f"{family.variables[part]} is {spell_shape(family.values[part])}" for part in shapes
            )
            raise InputError(f"{self.contents.place}: the parts need the same columns, but {described}.")
        return axes[0] if len(axes) == 1 else None

    def _axis_of_square(self, family: Family) -> int:
        if self.choices.items:
            return int(self.choices.items == "columns")
        others = {self._axis(other) for other in self.roles.views.values()} - {None}
        if len(others) == 1:
            return others.pop() or 0
        if not others and (family.name.view or len(self.parts) > 1 or str(family) in self.contents.tables):
            return 0  # I_tr and its kin, and tables, have items as rows
        raise self.contents.doubt(
            f"{family} is square, so its items could be rows or columns.",
            "Say which: --items rows or --items columns",
        )

    def _pieces(self, family: Family) -> dict[str, View]:
        """Each part with items as rows, and with its columns in the order of the first part's headings."""
        axis = self._axis(family)
        if self._axis_of_square(family) if axis is None else axis:
            self.turned.add(family)
        pieces = {}
        for part in self.parts:
            value = family.values[part]
            if value.dtype.kind not in "biuf":
                raise self.contents.doubt(
                    f"{family.variables[part]} holds text, not numbers.", "Name another."
                )
            if value.ndim == 1 or family in self.turned:
                value = loaded(value).reshape(-1, 1) if value.ndim == 1 else loaded(value).T
            pieces[part] = sparse.csr_array(value) if sparse.issparse(value) else value
        return self._matched_by_heading(family, pieces)

    def _matched_by_heading(self, family: Family, pieces: dict[str, View]) -> dict[str, View]:
        headed = {
            part: [name.lower() for name in names]
            for part in pieces
            if (names := self._headings(family, part))
        }
        wanted = next(iter(headed.values()), [])
        for part, names in headed.items():
            if names != wanted and (sorted(names) != sorted(wanted) or len(set(names)) < len(names)):
                odd = min(set(names) ^ set(wanted) or {name for name in names if names.count(name) > 1})
                raise InputError(
                    f"{self.contents.place}: the columns of {family} cannot be matched by heading, "
                    f"since {odd!r} is not once in each. Head them alike."
                )
            if names != wanted:
                columns = {name: column for column, name in enumerate(names)}
                pieces[part] = loaded(pieces[part])[:, [columns[name] for name in wanted]]
        return pieces

    def _headings(self, family: Family, part: str) -> list[str]:
        table = self.contents.tables.get(family.variables[part])
        return table.headings if table and family.values[part].ndim == 2 and family not in self.turned else []

    def _features(self, view: str, family: Family, labels: dict[str, Matrix]) -> dict[str, View]:
        """A view's parts, less the columns that the user drops. Ids and labels among the rest are refused."""
        pieces = self._pieces(family)
        table = None if family in self.turned else self.contents.tables.get(family.variables[self.parts[0]])
        names = self._headings(family, self.parts[0])
        numbers = (
            table.positions
            if table and table.positions and family.first.ndim == 2
            else range(1, pieces[self.parts[0]].shape[1] + 1)
        )

        def columns(options: tuple[str, ...]) -> dict[str, int]:
            places = {
                str(key).lower(): at for keys in (numbers, names) for at, key in enumerate(keys) if options
            }
            return {
                option: places[key]
                for option in options
                if (key := option.removeprefix(f"{view}:").lower()) in places
            }

        dropped, vouched = columns(self.choices.drop_columns), columns(self.choices.keep_columns)
        self.unmatched["drop"] -= dropped.keys()
        self.unmatched["keep"] -= vouched.keys()
        largest = max(self.parts, key=self.counts.__getitem__)
        if found := find_giveaway(pieces[largest], labels[largest], [*dropped.values(), *vouched.values()]):
            suspects, fault = found
            spelt = [(names and names[column]) or str(numbers[column]) for column in suspects]
            options = [shlex.quote(f"{view}:{name}") for name in spelt]
            raise InputError(
                f"{self.contents.place}: column {', '.join(spelt)} of {family} {fault}. "
                f"If it is a feature, add --keep-column {options[0]}. "
                f"To leave it out, add: {' '.join(f'--drop-column {option}' for option in options)}"
            )
        if dropped:
            return {
                part: loaded(piece)[:, np.delete(np.arange(len(numbers)), list(dropped.values()))]
                for part, piece in pieces.items()
            }
        return pieces

    def _labels(self) -> tuple[dict[str, Matrix], list[str]]:
        if not (family := self.roles.labels):
            return {part: np.zeros((count, 0), dtype=bool) for part, count in self.counts.items()}, []
        place = f"{self.contents.place}: {family}"
        values = [loaded(self._value(family, part)) for part in self.parts]
        are_vectors = all(map(is_vector, values))
        if are_vectors and len({value.dtype.kind in "UO" for value in values}) > 1:
            raise InputError(f"{place} mixes labels as text with labels as numbers.")
        joined: Any = (
            np.concatenate([dense(value).ravel() for value in values])
            if are_vectors
            else join_rows(list(map(loaded, self._pieces(family).values())))
        )
        if joined.dtype.kind == "U":
            in_table = family.variables[self.parts[0]] in self.contents.tables
            joined = label_array(
                joined.tolist(), place, in_table=in_table, separator=self.choices.label_separator
            )
        elif joined.dtype.kind == "O":
            refuse_near_repeats(as_labels(joined, place)[1], place)
        labels, names = as_labels(joined, place)
        if labels.shape[0] != sum(self.counts.values()):
            raise self.contents.doubt(f"{family} does not have labels for each item.", "Name other --labels.")
        if joined.dtype.kind not in "UO" and (stated := self._class_names(family, len(names))):
            names = stated
        if labels.shape[0] >= 10 and labels.sum(axis=0).max(initial=0) <= 1:
            raise self.contents.doubt(
                f"no two items share a label in {family}.", "Name other --labels, or add --no-labels."
            )
        ends = np.cumsum(list(self.counts.values())).tolist()
        return {
            part: labels[end - self.counts[part] : end] for part, end in zip(self.parts, ends, strict=True)
        }, names

    def _class_names(self, labels: Family, count: int) -> list[str] | None:
        headings = next(filter(None, (self._headings(labels, part) for part in self.parts)), [])
        if len(set(headings)) == count > 1:
            return headings
        for family in self._vectors(lambda name: name.is_class_names):
            names = np.ravel(family.first)
            if names.dtype.kind == "U" and len(np.unique(names)) == len(names) == count:
                self.used.add(str(family))
                return names.tolist()
        return None

    def _vectors(self, wanted: Callable[[Name], bool]) -> list[Family]:
        return [
            family
            for family in self.roles.families
            if wanted(family.name) and isinstance(family.first, np.ndarray)
            if is_vector(family.first) and str(family) != str(self.roles.labels)
        ]

    def _item_ids(self) -> dict[str, list[str]] | None:
        """Tables that each have ids must list them in one order, since rows are paired by position."""
        found = {
            family: {part: _spelt(dense(loaded(family.values[part]))) for part in self.parts}
            for family in self._vectors(lambda name: name.is_ids)
            if all(
                part in family.values and prod(family.values[part].shape) == self.counts[part]
                for part in self.parts
            )
        }
        for (one, ids), (other, other_ids) in combinations(found.items(), 2):
            table, other_table = (self.contents.tables.get(f.variables[self.parts[0]]) for f in (one, other))
            shared = sum(len(set(ids[part]) & set(other_ids[part])) for part in self.parts)
            is_reordered = ids != other_ids and 2 * shared > sum(self.counts.values())
            if is_reordered and (table is None or table is not other_table):
                raise InputError(
                    f"{self.contents.place}: {one} and {other} do not list the same items in one order. "
                    "Rows are paired by position, so sort the files alike."
                )

        def n_distinct(family: Family) -> int:
            return sum(len(set(some)) for some in found[family].values())

        # A photo's id repeats for each of its captions, and marks their rows as one item. A user_id does not.
        usable = [
            family
            for family in found
            if family.name.rank("ids") == SURE or 2 * n_distinct(family) > sum(self.counts.values())
        ]
        if not usable:
            return None
        chosen = min(usable, key=lambda family: (n_distinct(family) < FEWEST_ROWS, n_distinct(family)))
        self._origin(chosen)
        return found[chosen]


def _spelt(ids: NDArray[Any]) -> list[str]:
    values = ids.ravel()
    whole = values.dtype.kind == "f" and (np.abs(values) < 2**53).all() and (values % 1 == 0).all()
    return [str(item) for item in (values.astype(np.int64) if whole else values).tolist()]

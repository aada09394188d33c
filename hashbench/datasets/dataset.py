"""The Dataset type, and what makes one valid."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import (
    Bits,
    Indices,
    Matrix,
    RowSource,
    VectorDistance,
    View,
    blocks_of,
    dense,
    digest,
    stored_values,
)
from hashbench.core.errors import InputError, suggest
from hashbench.datasets.groups import find_groups
from hashbench.datasets.split_specs import DrawnSplit
from hashbench.metrics.copies import Copies, Identities
from hashbench.metrics.twins import NO_KIND, Twins, kinds_of, label_keys

ROLES = ("train", "query", "database")
DISTANCES: tuple[VectorDistance, ...] = get_args(VectorDistance)


@dataclass(frozen=True)
class Split:
    """Row numbers, from 0."""

    train: Indices
    query: Indices
    database: Indices
    groups: Indices | None = None  # as `Dataset.groups`, for whoever splits these rows further

    def by_role(self) -> dict[str, Indices]:
        """The rows under train, query and database."""
        return {role: getattr(self, role) for role in ROLES}

    def sizes(self) -> dict[str, int]:
        """How many rows each role has."""
        return {role: len(rows) for role, rows in self.by_role().items()}

    @property
    def searches_queries(self) -> bool:
        """Whether the queries are themselves the database, as only a task across views allows."""
        return np.array_equal(self.query, self.database)

    @property
    def database_seen(self) -> float:
        """The share of the database that training sees."""
        return float(np.isin(self.database, self.train).mean())


@dataclass(frozen=True)
class Dataset:
    """Items described in one or more views. Row i of every matrix is item i.

    A view is an array, a CSR array or, if it is too large to hold, a `RowSource`. `labels` has a column for
    each class: none if there are no labels, and it is sparse if there are very many.
    """

    name: str
    views: dict[str, View]
    labels: Matrix
    class_names: list[str]
    splits: dict[str, Split] = field(default_factory=dict)
    item_ids: list[str] | None = None
    source: str = ""
    variant: str = ""
    citation: str = ""
    attachments: dict[str, NDArray[Any]] = field(default_factory=dict)
    # Which items have a view, for the views that some lack. The other rows hold zeros.
    present: dict[str, Bits] = field(default_factory=dict)
    # By stored split: for each query, the positions in the database of its nearest items, nearest first.
    neighbours: dict[str, Indices] = field(default_factory=dict)
    # What its source measures nearness by. Stored neighbours count as true ones only under this distance.
    distance: VectorDistance | None = None
    copies: Copies = "refuse"  # what to do about copied queries, as chosen at import
    # The catalogue entry whose own files gave the features. Saving appends ":" and the fingerprint.
    release: str = ""
    # These are never stored: loading works them out from the catalogue.
    catalogue_name: str | None = None
    class_titles: dict[str, str] = field(default_factory=dict)  # by class name, where that is a number
    mismatches: list[str] = field(default_factory=list)
    drawn_splits: dict[str, DrawnSplit] = field(default_factory=dict)
    how_to_remake: str = ""  # the steps that make a dataset of this name, if they are known
    # Nor are these, which `with_backbones` sets: the model that gave each view, and the dataset that it read.
    # That one still gives the fingerprint and tells which rows are one item, so no split depends on a model.
    backbones: dict[str, str] = field(default_factory=dict)
    raw: "Dataset | None" = None

    @property
    def n_items(self) -> int:
        """How many items there are."""
        return int(self.labels.shape[0])

    @property
    def dimensions(self) -> dict[str, int]:
        """The width of each view."""
        return {name: features.shape[1] for name, features in self.views.items()}

    @property
    def display_class_names(self) -> list[str]:
        """The classes as a table should call them: Wiki's `art` for its class `1`."""
        return [self.class_titles.get(name, name) for name in self.class_names]

    @cached_property
    def fingerprint(self) -> str:
        """Of the features and labels as they are now, whatever the file's attributes say."""
        if self.raw:
            return self.raw.fingerprint
        labels = self.labels
        if not isinstance(labels, np.ndarray) and labels.shape[0] * labels.shape[1] < 2**32:
            labels = _DenseRows(labels)  # the same labels then have the same fingerprint in either form
        parts = [self.views, labels, self.present] if self.present else [self.views, labels]
        return digest(*parts)

    @cached_property
    def identities(self) -> Identities:
        """Which rows have the same features, labels or id."""
        if self.raw:
            return self.raw.identities
        labels = sparse.csr_array(self.labels, dtype=bool)
        ids = None
        if self.item_ids is not None:
            numbers = {name: number for number, name in enumerate(self.item_ids)} | {"": NO_KIND}
            ids = np.array([numbers[name] for name in self.item_ids])
        return Identities(
            views={name: Twins.of(features) for name, features in self.views.items()},
            labels=kinds_of(label_keys(labels.indices, labels.indptr)) if self.class_names else None,
            ids=ids,
        )

    @cached_property
    def groups(self) -> Indices | None:
        """A number for each row, which the rows of one item share. None if each row is an item of its own."""
        return find_groups(self.identities, self.labels)

    def complete(self, views: Iterable[str] | None = None) -> Bits:
        """Which items have all of `views`, by default every view."""
        masks = [self.present[view] for view in views or self.views if view in self.present]
        return np.logical_and.reduce([np.ones(self.n_items, dtype=bool), *masks])

    def validate(self) -> None:
        """Raise InputError if the parts disagree, or would give a meaningless score."""
        if not self.views or not self.n_items:
            raise InputError("a dataset needs at least one view and one item.")
        if self.labels.ndim != 2 or self.labels.shape[1] != len(self.class_names):
            raise InputError(f"{len(self.class_names)} class names for labels of shape {self.labels.shape}.")
        if self.item_ids is not None and len(self.item_ids) != self.n_items:
            raise InputError(f"{len(self.item_ids):,} item ids for {self.n_items:,} items.")
        for name, features in self.views.items():
            _check_view(name, features, self.n_items)
        for name, split in self.splits.items():
            _check_split(name, split, self.n_items)
        for name, mask in self.present.items():
            if name not in self.views or mask.dtype != bool or mask.shape != (self.n_items,):
                raise InputError(f"present[{name!r}] must name a view, and say true or false for each item.")
        for name, positions in self.neighbours.items():
            _check_neighbours(name, positions, self.splits.get(name))
        if self.distance not in (None, *DISTANCES):
            raise InputError(f"distance must be one of {', '.join(DISTANCES)}, not {self.distance!r}.")
        if self.copies not in ("refuse", "drop", "keep"):
            raise InputError(f"copies must be refuse, drop or keep, not {self.copies!r}.")


class _DenseRows(RowSource):
    def __init__(self, matrix: Matrix) -> None:
        self.matrix, self.shape, self.dtype = matrix, matrix.shape, matrix.dtype

    def __getitem__(self, rows: Any) -> NDArray[Any]:
        return dense(self.matrix[rows])


def select_view(dataset: Dataset, name: str) -> str:
    """The view that a user means by `name`."""
    if (view := in_own_case(name, dataset.views)) not in dataset.views:
        message = f"dataset {dataset.name} has no view {name!r}. {suggest(name, dataset.views)}"
        if name in ("image", "text") and (dataset.how_to_remake or dataset.attachments):
            extraction = f"Run: hashbench data extract items.csv --name {dataset.name} --replace"
            message += f" To have it, make the dataset again. {dataset.how_to_remake or extraction}"
        raise InputError(message)
    return view


def select_views(dataset: Dataset, names: Iterable[str] | None) -> list[str]:
    """By default, all."""
    return list(dict.fromkeys(select_view(dataset, name) for name in names or dataset.views))


def in_own_case(name: str, names: Iterable[str]) -> str:
    """`name` as the dataset spells it, if only the letter case differs."""
    matches = [other for other in names if other.lower() == name.lower()]
    return matches[0] if len(matches) == 1 else name


def _check_view(name: str, features: View, n_items: int) -> None:
    if not name.strip(". ") or "/" in name or "->" in name or not name.isprintable():
        raise InputError(f"{name!r} cannot name a view. Use letters, digits, - and _.")
    if features.ndim != 2 or features.shape[0] != n_items or not features.shape[1]:
        raise InputError(
            f"view {name!r} has shape {features.shape}, but there are labels for {n_items:,} items. "
            "A view needs one row for each item."
        )
    rows = [
        place.start + row
        for place, block in blocks_of(features)
        if not np.isfinite(stored_values(block)).all()
        for row in _rows_not_finite(block)
    ]
    if rows:
        raise InputError(
            f"view {name!r} has NaN or infinite values in {len(rows):,} of {n_items:,} items (first in row "
            f"{rows[0]}, counting from 0). Remove those items or fill them in. To say that an item lacks "
            "the view, make its whole row NaN and use `hashbench data import`."
        )


def _rows_not_finite(block: Matrix) -> Indices:
    if isinstance(block, np.ndarray):
        return np.flatnonzero(~np.isfinite(block).all(axis=1))
    return np.unique(block.tocoo().row[~np.isfinite(block.data)])


def _check_neighbours(name: str, positions: Indices, split: Split | None) -> None:
    if split is None:
        raise InputError(f"there are neighbours for a split {name!r}, but no such split.")
    if positions.ndim != 2 or len(positions) != len(split.query) or not positions.size:
        raise InputError(
            f"split {name!r}: the neighbours have shape {positions.shape}. "
            f"They need a row for each of the {len(split.query):,} queries."
        )
    if positions.min() < 0 or positions.max() >= len(split.database):
        raise InputError(
            f"split {name!r}: the neighbours run from {positions.min()} to {positions.max()}, "
            f"but the database's positions are 0 to {len(split.database) - 1}."
        )


def _check_split(name: str, split: Split, n_items: int) -> None:
    for role, rows in split.by_role().items():
        if rows.ndim != 1 or not len(rows):
            raise InputError(f"split {name!r}: {role} must be a list of one or more row numbers.")
        if rows.min() < 0 or rows.max() >= n_items:
            raise InputError(
                f"split {name!r}: {role} has rows from {rows.min()} to {rows.max()}, "
                f"but the dataset's rows are 0 to {n_items - 1}."
            )
        if repeats := len(rows) - np.count_nonzero(np.bincount(rows)):
            raise InputError(f"split {name!r}: {role} repeats {repeats:,} rows. List each row once.")
    overlaps = [
        f"{count:,} of the {len(split.query):,} queries are also in the {description}"
        for description, rows in [("training set", split.train), ("database", split.database)]
        if (count := np.isin(split.query, rows).sum())
    ]
    if overlaps:
        raise InputError(
            f"split {name!r} overlaps: {' and '.join(overlaps)}. That inflates scores; keep queries apart."
        )

"""The Dataset type, and what makes one valid."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Floats, Indices, Matrix, digest, row_blocks, stored_values
from hashbench.core.errors import InputError
from hashbench.core.leaks import Copies, sketch
from hashbench.datasets.drawn_split import DrawnSplit

ROLES = ("train", "query", "database")


@dataclass(frozen=True)
class Split:
    """Row numbers, from 0."""

    train: Indices
    query: Indices
    database: Indices

    def by_role(self) -> dict[str, Indices]:
        return {role: getattr(self, role) for role in ROLES}

    def sizes(self) -> dict[str, int]:
        return {role: len(rows) for role, rows in self.by_role().items()}


@dataclass(frozen=True)
class Dataset:
    """Items described in one or more views. Row i of every matrix is item i."""

    name: str
    views: dict[str, Matrix]
    labels: Bits
    class_names: list[str]
    splits: dict[str, Split] = field(default_factory=dict)
    item_ids: list[str] | None = None
    source: str = ""
    variant: str = ""
    citation: str = ""
    attachments: dict[str, NDArray[Any]] = field(default_factory=dict)
    copies: Copies = "refuse"  # the choice made at import
    # These three are never stored: loading works them out from the catalogue.
    catalogue_name: str | None = None
    mismatches: list[str] = field(default_factory=list)
    drawn_splits: dict[str, DrawnSplit] = field(default_factory=dict)

    @property
    def n_items(self) -> int:
        return len(self.labels)

    @property
    def dimensions(self) -> dict[str, int]:
        return {name: features.shape[1] for name, features in self.views.items()}

    @cached_property
    def fingerprint(self) -> str:
        """Of the features and labels as they are now, whatever the file's attributes say."""
        return digest(self.views, self.labels)

    @cached_property
    def sketches(self) -> dict[str, Floats]:
        """Each view in a few numbers an item, from which the leak check finds copies."""
        return {name: sketch(features) for name, features in self.views.items()}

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


def _check_view(name: str, features: Matrix, n_items: int) -> None:
    if not name.strip(". ") or "/" in name or "->" in name or not name.isprintable():
        raise InputError(f"{name!r} cannot name a view. Use letters, digits, - and _.")
    if features.ndim != 2 or features.shape[0] != n_items or not features.shape[1]:
        raise InputError(
            f"view {name!r} has shape {features.shape}, but there are labels for {n_items:,} items. "
            "A view needs one row for each item."
        )
    values = stored_values(features)
    if all(np.isfinite(values[block]).all() for block in row_blocks(len(values), 2**14)):
        return
    if isinstance(features, np.ndarray):
        rows = np.flatnonzero(~np.isfinite(features).all(axis=1))
    else:
        rows = np.unique(features.tocoo().row[~np.isfinite(values)])
    raise InputError(
        f"view {name!r} has NaN or infinite values in {len(rows):,} of {n_items:,} items (first in row "
        f"{rows[0]}, counting from 0). Missing views are not supported: remove those items or fill them in."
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

"""A trained model with its database's codes: THH's Algorithm 3, for any method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Indices
from hashbench.core.errors import InputError, suggest
from hashbench.core.transforms import Transform
from hashbench.datasets import Dataset, Split
from hashbench.datasets.preprocessing import Step, prepare_view
from hashbench.datasets.selection import select_split, select_steps, select_views
from hashbench.datasets.splits import resolve_split
from hashbench.methods.base import Hasher, checked_features
from hashbench.methods.encoding import Packed, packed_codes
from hashbench.metrics.hamming.nearest import nearest


class Neighbours(NamedTuple):
    """One row for each query, nearest first. Items at one distance are in database order."""

    ids: NDArray[np.str_]
    distances: NDArray[np.int32]
    rows: Indices  # of the index's codes


@dataclass(frozen=True)
class Index:
    hasher: Hasher
    preprocessing: dict[str, Transform]  # for each view that it hashes
    dimensions: dict[str, int]  # before preprocessing
    codes: dict[str, Packed]  # the database in each view, as faiss's binary indexes take it
    item_ids: NDArray[Any]  # UTF-8 bytes, or the dataset's row numbers if it has no ids
    attachments: dict[str, NDArray[Any]]  # the dataset's, which hold the vocabularies of extraction

    def choose_view(self, name: str | None) -> str:
        """By default the first, which in the usual datasets is the image."""
        if name is None:
            return next(iter(self.dimensions))
        if name not in self.dimensions:
            raise InputError(
                f"this {self.hasher.name()} index cannot encode {name!r}. {suggest(name, self.dimensions)}"
            )
        return name

    def encode(self, features: Any, view: str | None = None) -> Packed:
        """Packed codes of raw features, with one row for each item."""
        view = self.choose_view(view)
        rows = checked_features(view, features, self.dimensions[view])
        return packed_codes(self.hasher, view, self.preprocessing[view], rows, np.arange(rows.shape[0]))

    def search(
        self, features: Any, view: str | None = None, *, top: int = 10, among: str | None = None
    ) -> Neighbours:
        """The items nearest to each row of `features`, judged by their codes in the view `among`."""
        distances, rows = nearest(self.encode(features, view), self.codes[self.choose_view(among)], top)
        found = self.item_ids[rows]
        ids = np.strings.decode(found, "utf-8") if found.dtype.kind == "S" else found.astype(str)
        return Neighbours(ids, distances, rows)


def build_index(
    dataset: Dataset,
    hasher: Hasher,
    *,
    split: str | None = None,
    views: Sequence[str] = (),
    preprocess: Mapping[str, Sequence[Step]] | None = None,
) -> Index:
    """Fit `hasher` to the training items and encode the database. With no split, every item is both."""
    steps = select_steps(dataset, preprocess or {})
    rows = _rows_of(dataset, split, hasher.seed)
    prepared = {
        view: prepare_view(dataset.views[view][rows.train], steps[view])
        for view in select_views(dataset, views)
    }
    preprocessing = {view: each.preprocessing for view, each in prepared.items()}
    training = {view: each.training for view, each in prepared.items()}
    labels = dataset.labels[rows.train]
    hasher.fit(training, labels if labels.any() else None)
    hashed = list(hasher.dimensions_)
    ids = dataset.item_ids
    return Index(
        hasher,
        preprocessing={view: preprocessing[view] for view in hashed},
        dimensions={view: dataset.dimensions[view] for view in hashed},
        codes={
            view: packed_codes(hasher, view, preprocessing[view], dataset.views[view], rows.database)
            for view in hashed
        },
        item_ids=np.array([ids[row].encode() for row in rows.database]) if ids else rows.database,
        attachments=dataset.attachments,
    )


def _rows_of(dataset: Dataset, split: str | None, seed: int) -> Split:
    if split is None and not dataset.splits:
        every = np.arange(dataset.n_items)
        return Split(train=every, query=every[:0], database=every)
    return resolve_split(dataset, select_split(dataset, split), seed)

"""A trained model with its database's codes: THH's Algorithm 3, for any method."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Indices, Matrix, as_float64
from hashbench.core.errors import InputError, suggest
from hashbench.core.progress import showing_steps
from hashbench.core.raw_views import RawView
from hashbench.core.transforms import Transform
from hashbench.datasets import Dataset, Split
from hashbench.datasets.backbones import with_backbones
from hashbench.datasets.dataset import select_views
from hashbench.datasets.fine_tuning import raw_views
from hashbench.datasets.preprocessing import Step, fit_preprocessing, select_steps
from hashbench.datasets.splits import resolve_split, select_split
from hashbench.datasets.vocabularies import COUNTS, restrict_stored_view
from hashbench.methods.base import Hasher, Role
from hashbench.methods.encoding import Packed, encode_rows
from hashbench.methods.fitting import (
    check_memory,
    fine_tuned_views,
    fit_to_rows,
    holding_device,
    training_bytes,
)
from hashbench.metrics.hamming import nearest


class Neighbours(NamedTuple):
    """One row for each query, nearest first. Items at one distance are in database order."""

    ids: NDArray[np.str_]
    distances: NDArray[np.int32]
    rows: Indices  # of the index's codes


@dataclass(frozen=True)
class Index:
    """All that a search needs. `build_index` makes one, and `load_index` reads one."""

    hasher: Hasher
    preprocessing: dict[str, Transform]  # for each view that it hashes
    dimensions: dict[str, int]  # before preprocessing
    codes: dict[str, Packed]  # the database in each view, as faiss's binary indexes take it
    item_ids: NDArray[Any]  # UTF-8 bytes, or the dataset's row numbers if it has no ids
    attachments: dict[str, NDArray[Any]]  # the dataset's, which hold its extractors

    def choose_view(self, name: str | None) -> str:
        """By default the first, which in the usual datasets is the image."""
        if name is None:
            return next(iter(self.dimensions))
        if name not in self.dimensions:
            raise InputError(
                f"this {self.hasher.name()} index cannot encode {name!r}. {suggest(name, self.dimensions)}"
            )
        return name

    def encode(self, features: Any, view: str | None = None, role: Role = "query") -> Packed:
        """Packed codes of raw features, a row for each item. Some methods code a database differently."""
        view = self.choose_view(view)
        rows = self.hasher.checked_input(view, features, self.dimensions[view])
        return encode_rows(self.hasher, view, self.preprocessing[view], rows, np.arange(rows.shape[0]), role)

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
    backbone: Mapping[str, str] | None = None,
) -> Index:
    """Fit `hasher` to the training items, and encode the database a block at a time.

    With no split, every item is both. An item that lacks a view which is hashed is not indexed.
    `backbone` gives the name or folder of a pretrained model for each raw view.
    """
    if hasher.ranked_by != "hamming":
        raise InputError(
            f"an index holds binary codes, but {hasher.name()} gives vectors that are ranked by "
            f"{hasher.ranked_by} distance. It is a row for tables; index with a hashing method, such as itq."
        )
    rows = _rows_of(dataset, split, hasher.seed)
    names = training_views(dataset, hasher, views)
    dataset = with_backbones(dataset, backbone or {}, names)
    steps = select_steps(dataset, preprocess or {})
    raw = fine_tuned_views(hasher, raw_views(dataset), names)
    for view in filter(steps.get, raw):
        raise InputError(
            f"the view {view} is fine-tuned, so it has no fixed features to preprocess. Leave that out."
        )
    inputs = dataset.views | raw
    with holding_device(type(hasher), hasher.get_params()):
        preprocessing = _fit(hasher, dataset, rows, names, steps, raw)
        hashed = list(hasher.dimensions_)
        database = rows.database[dataset.complete(hashed)[rows.database]]
        with showing_steps(hasher.name()):
            codes = {
                view: encode_rows(hasher, view, preprocessing[view], inputs[view], database, "database")
                for view in hashed
            }
    if left_out := len(rows.database) - len(database):
        hasher.notes_.append(f"{left_out:,} database items lack a view, and are not indexed")
    ids = dataset.item_ids
    return Index(
        hasher,
        preprocessing={view: preprocessing[view] for view in hashed},
        dimensions={view: inputs[view].shape[1] for view in hashed},
        codes=codes,
        item_ids=np.array([ids[row].encode() for row in database]) if ids else database,
        attachments=_attachments(dataset, raw),
    )


def _attachments(dataset: Dataset, fine_tuned: Collection[str]) -> dict[str, NDArray[Any]]:
    """A fine-tuned backbone is part of the model, so a query in its view is only made raw."""
    kept = {name: array for name, array in dataset.attachments.items() if not name.startswith(COUNTS)}
    for view in fine_tuned:
        assert dataset.raw is not None
        kept |= {
            name: array for name, array in dataset.raw.attachments.items() if name.startswith(f"{view}/")
        }
    return kept


def training_views(dataset: Dataset, hasher: Hasher, views: Sequence[str]) -> list[str]:
    """Those of `views`, by default all, that the method trains on."""
    names = select_views(dataset, views)
    if hasher.cross_modal or hasher.assisted:
        return names
    return [hasher.view] if hasher.view in names else names[:1]


def _fit(
    hasher: Hasher,
    dataset: Dataset,
    rows: Split,
    views: list[str],
    steps: Mapping[str, Sequence[Step]],
    raw: Mapping[str, RawView],
) -> dict[str, Transform]:
    """Train the method, and return each view's fitted preprocessing."""
    stored = {view: dataset.views[view] for view in views}
    check_memory(
        training_bytes(hasher, stored, len(dataset.class_names), rows.train, list(filter(steps.get, views))),
        f"{hasher.name()} on {dataset.name}",
        "Train on a sample, as with --param sample_size=10000; the whole database is still indexed.",
    )
    present = {view: dataset.complete([view]) for view in views}
    preprocessing: dict[str, Transform] = {}

    def prepare(view: str, train: Indices) -> Matrix:
        restriction, having = restrict_stored_view(dataset, view, rows), present[view][train]
        features = restriction(as_float64(stored[view][train]))
        fitted = fit_preprocessing(steps[view], features if having.all() else features[having])
        preprocessing[view] = restriction.then(fitted)
        return fitted(features)

    fit_to_rows(hasher, stored, dataset.labels, present, rows.train, prepare, raw=raw)
    return preprocessing


def _rows_of(dataset: Dataset, split: str | None, seed: int) -> Split:
    if split is None and not dataset.splits:
        every = np.arange(dataset.n_items)
        return Split(train=every, query=every[:0], database=every)
    return resolve_split(dataset, select_split(dataset, split), seed)

"""Fitting a method to some rows of a dataset, and the memory that this takes, for trials and indexes."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeGuard

import numpy as np
from scipy import sparse

from hashbench.core.arrays import Bits, Indices, Matrix, View
from hashbench.core.errors import InputError
from hashbench.core.memory import memory_left
from hashbench.core.raw_views import RawView
from hashbench.methods.base import Hasher
from hashbench.methods.neural.base import NeuralHasher
from hashbench.methods.neural.checkpoints import Checkpoint
from hashbench.methods.neural.devices import claimed_device
from hashbench.methods.registry import check_installed

_READ_WHOLE_VALUES = 2**26  # a training set of up to so many is read before a method samples it


def fine_tunes(hasher: Hasher) -> TypeGuard[NeuralHasher]:
    """Return whether the method trains the backbones of its raw views."""
    return isinstance(hasher, NeuralHasher) and hasher.fine_tune


def fine_tuned_views(hasher: Hasher, raw: Mapping[str, RawView], views: Iterable[str]) -> dict[str, RawView]:
    """Return those of the views that it trains on whose backbones it trains too."""
    return {view: raw[view] for view in views if view in raw and fine_tunes(hasher)}


def holding_device(method: type[Hasher], parameters: Mapping[str, Any]) -> AbstractContextManager[object]:
    """Return a block in which the method's fits and its encoding have their GPU, if any, to themselves."""
    if not issubclass(method, NeuralHasher):
        return nullcontext()
    check_installed(method)
    return claimed_device(parameters.get("device", method.device))


def fit_to_rows(
    hasher: Hasher,
    views: Mapping[str, View],
    labels: Matrix,
    present: Mapping[str, Bits],
    train: Indices,
    prepare: Callable[[str, Indices], Matrix],
    timer: Callable[[], AbstractContextManager[None]] = nullcontext,
    raw: Mapping[str, RawView] | None = None,
    checkpoint: Checkpoint | None = None,
) -> Indices:
    """Fit `hasher`, and return the dataset's rows that it trained on.

    `prepare` gives the preprocessed features of some training rows of one view.
    `timer` surrounds the fit alone. `raw` has the views that it fine-tunes, with a row for each item.
    """
    rows = _rows_to_read(hasher, views, train)
    features = {view: prepare(view, rows) for view in views}
    targets = None
    if hasher.supervised:  # it must not learn even that a class with no training item exists
        targets = labels[rows][:, np.flatnonzero(labels[rows].sum(axis=0))]
    masks = {view: mask[rows] for view, mask in present.items()}
    with timer():
        if raw and fine_tunes(hasher):
            items = {view: each[rows] for view, each in raw.items()}
            hasher.fit_end_to_end(features, targets, masks, items, checkpoint)
        else:
            hasher.fit(features, targets, masks)
    if len(rows) < len(train):
        hasher.notes_.append(f"trained on a sample of {len(rows):,} of the {len(train):,} items")
    return rows[hasher.trained_rows_]


def training_bytes(
    hasher: Hasher, views: Mapping[str, View], n_classes: int, train: Indices, preprocessed: Collection[str]
) -> int:
    """Return the memory that the training data takes, before the method does anything."""
    n_read = len(_rows_to_read(hasher, views, train))
    n_fitted = min(n_read, hasher.sample_size or n_read)
    values = n_fitted * n_classes if hasher.supervised and not hasher.sparse_labels else 0
    for name, view in views.items():
        if not sparse.issparse(view):
            values += n_read * view.shape[1]
        elif not hasher.accepts_sparse and name not in preprocessed:  # preprocessing may narrow it
            values += n_fitted * view.shape[1]
    return 8 * values


def check_memory(needed: int, whose: str, way_out: str) -> None:
    """Raise InputError if some `training_bytes` are more than is left."""
    if needed > (left := memory_left()):
        raise InputError(
            f"the training data of {whose} takes {needed / 1e9:.2g} GB, and {left / 1e9:.2g} GB of memory is "
            f"left. {way_out}"
        )


def _rows_to_read(hasher: Hasher, views: Mapping[str, View], train: Indices) -> Indices:
    """Draw a method's `sample_size` here if the training set is large, so that the rest is never read."""
    size, n_dims = hasher.sample_size, sum(view.shape[1] for view in views.values())
    if size is None or len(train) <= size or len(train) * n_dims <= _READ_WHOLE_VALUES:
        return train
    return train[np.sort(np.random.default_rng(hasher.seed).choice(len(train), size, replace=False))]

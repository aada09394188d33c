"""Fitting a method to some rows of a dataset, and the memory that this takes, for trials and indexes."""

from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, nullcontext

import numpy as np
from scipy import sparse

from hashbench.core.arrays import Bits, Indices, Matrix, View
from hashbench.core.errors import InputError
from hashbench.core.memory import memory_left
from hashbench.methods.base import Hasher

_READ_WHOLE_VALUES = 2**26  # a training set of up to so many is read before a method samples it


def fit_to_rows(
    hasher: Hasher,
    views: Mapping[str, View],
    labels: Matrix,
    present: Mapping[str, Bits],
    train: Indices,
    prepare: Callable[[str, Indices], Matrix],
    timer: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> Indices:
    """Fit `hasher`, and return the dataset's rows that it trained on.

    `prepare` gives the preprocessed features of some training rows of one view.
    `timer` surrounds the fit alone.
    """
    rows = _rows_to_read(hasher, views, train)
    features = {view: prepare(view, rows) for view in views}
    targets = None
    if hasher.supervised:  # it must not learn even that a class with no training item exists
        targets = labels[rows][:, np.flatnonzero(labels[rows].sum(axis=0))]
    with timer():
        hasher.fit(features, targets, {view: mask[rows] for view, mask in present.items()})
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

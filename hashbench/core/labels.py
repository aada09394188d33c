"""Labels in any usual form, as a matrix of items by classes.

A matrix (0/1, -1/+1 or bool; dense or sparse) has a column for each class. A vector, or a single column that
is not bool, names each item's class by number or by text. A list of lists or sets names several for each.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Bits, Indices, Matrix, dense, row_blocks
from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_CLASSES, MAX_DECLARED_BYTES


@dataclass(frozen=True)
class Memberships:
    """Item `items[k]` is in class `classes[k]`. The pairs are ordered by item."""

    n_items: int
    items: Indices
    classes: NDArray[Any]
    n_columns: int | None = None  # None while `classes` holds the user's own numbers or names
    names: NDArray[Any] | None = None  # of the columns, once those have been numbered

    @property
    def shape(self) -> tuple[int, ...]:
        """As the user gave it."""
        return (self.n_items, self.n_columns or 0) if self.names is None else (self.n_items,)

    @cached_property
    def unlabelled(self) -> int:
        """How many items are in no class."""
        return self.n_items - int(np.count_nonzero(self.items[1:] != self.items[:-1])) - bool(len(self.items))

    def numbered(self, names: NDArray[Any]) -> "Memberships":
        """`names` is sorted, and has every class."""
        if _are_small_numbers(names):
            table = np.zeros(names[-1] + 1, dtype=np.intp)
            table[names] = np.arange(len(names))
            columns = table.take(self.classes)
        else:
            columns = np.searchsorted(names, self.classes)
        return Memberships(self.n_items, self.items, columns, len(names), names)

    @cached_property
    def starts(self) -> Indices:
        """Where each item's pairs begin, and where the last item's end."""
        return np.bincount(self.items + 1, minlength=self.n_items + 1).cumsum()


def as_multi_hot(labels: Any, name: str = "labels") -> tuple[Bits, list[str]]:
    """An items x classes array, and the names of its columns. Messages call the labels `name`."""
    matrix, names = as_labels(labels, name)
    if matrix.shape[0] * matrix.shape[1] > MAX_DECLARED_BYTES:
        raise InputError(f"{name}: {matrix.shape[0]:,} items by {len(names):,} classes is past the limit.")
    return dense(matrix), names


def as_labels(labels: Any, name: str = "labels") -> tuple[Matrix, list[str]]:
    """As `as_multi_hot`, but sparse if there are very many classes."""
    members = _read(labels, name)
    if members.n_columns is None:
        names = _class_names(members.classes, name)
        members = members.numbered(names)
    else:
        names = np.arange(members.n_columns)
    shape, places = (members.n_items, len(names)), (members.items, members.classes)
    if are_many_labels(shape):
        matrix = sparse.csr_array((np.ones(len(members.items), dtype=bool), places), shape=shape)
    else:
        matrix = np.zeros(shape, dtype=bool)
        matrix[places] = True
    return matrix, [str(each) for each in names]


def are_many_labels(shape: tuple[int, ...]) -> bool:
    """Whether a label matrix of this shape is held sparse."""
    return shape[1] > 256 and shape[0] * shape[1] > 2**24


def share_classes(query_labels: Any, database_labels: Any) -> tuple[Memberships, Memberships]:
    """Both sides' labels under one numbering, even if a class occurs on one side only."""
    query, database = _read(query_labels, "query_labels"), _read(database_labels, "database_labels")
    if query.n_columns is None and database.n_columns is None:
        if (query.classes.dtype.kind == "U") != (database.classes.dtype.kind == "U"):
            raise InputError(
                "One of query_labels and database_labels holds text and the other numbers. "
                "Give both in one form."
            )
        names = _class_names(np.concatenate([query.classes, database.classes]), "labels")
        return query.numbered(names), database.numbered(names)
    if query.n_columns is None:
        query = _as_columns_of(database, query, "query_labels")
    if database.n_columns is None:
        database = _as_columns_of(query, database, "database_labels")
    if query.n_columns != database.n_columns:
        raise InputError(
            f"query_labels has shape {query.shape} and database_labels {database.shape}. "
            "Both need a row for each item and the same classes as columns."
        )
    return query, database


def _as_columns_of(matrix: Memberships, vector: Memberships, name: str) -> Memberships:
    """Class numbers beside a matrix, provided that they can only count from 0 or only from 1."""
    columns = np.arange(matrix.n_columns or 0)
    fitting = [names for names in (columns, columns + 1) if np.isin(vector.classes, names).all()]
    if len(fitting) != 1 or vector.classes.dtype.kind == "U":
        raise InputError(
            f"{name} names classes but the other labels are a matrix of {len(columns)} columns, and nothing "
            "shows which column is which class. Give both in one form."
        )
    return vector.numbered(fitting[0])


def _are_small_numbers(classes: NDArray[Any]) -> bool:
    """If so, a table numbers them several times faster than sorting does."""
    return (
        classes.dtype.kind == "i" and classes.size > 0 and 0 <= classes.min() <= classes.max() <= MAX_CLASSES
    )


def _class_names(classes: NDArray[Any], name: str) -> NDArray[Any]:
    names = np.flatnonzero(np.bincount(classes)) if _are_small_numbers(classes) else np.unique(classes)
    if len(names) > MAX_CLASSES:
        raise InputError(f"{name}: {len(names):,} classes is past the limit of {MAX_CLASSES:,}.")
    if names.dtype.kind != "U" and len(names) > 2 and names[0] == -1:
        raise InputError(
            f"{name}: {np.count_nonzero(classes == -1):,} items have class -1, which may mean 'no label'. "
            "Number the classes from 0 or 1, or give a 0/1 matrix with empty rows for such items."
        )
    return names


def _read(labels: Any, name: str) -> Memberships:
    if sparse.issparse(labels):
        if labels.ndim == 2 and (labels.shape[1] != 1 or labels.dtype == bool):
            return _from_sparse(labels, name)
        labels = labels.toarray()
    try:
        values = np.asarray(labels)
    except ValueError:  # lists of unequal lengths
        return _from_collections(list(labels), name)
    if values.ndim not in (1, 2):
        raise InputError(f"{name} has shape {values.shape}. Give a vector, or a matrix of items by classes.")
    if values.dtype.kind in "OSUT":
        if values.ndim == 2 and values.shape[1] > 1:
            unboxed = np.array(values.tolist())  # a table whose columns differ in type holds objects
            if unboxed.dtype.kind in "biuf":
                return _from_matrix(unboxed, name)
            return _from_collections(values.tolist(), name)
        return _from_collections(values.ravel().tolist(), name)
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} has type {values.dtype}. Give numbers or text.")
    if values.ndim == 2 and (values.shape[1] != 1 or values.dtype == bool):
        return _from_matrix(values, name)
    return Memberships(len(values), np.arange(len(values)), _whole_numbers(values.ravel(), name))


def _whole_numbers(values: NDArray[Any], name: str) -> NDArray[np.int64]:
    if values.dtype.kind == "f":
        if missing := np.count_nonzero(~np.isfinite(values)):
            raise InputError(
                f"{name}: {missing:,} of {values.size:,} entries are NaN or infinite. Remove those items, "
                "or give a 0/1 matrix with empty rows for them."
            )
        if broken := np.count_nonzero((values != np.rint(values)) | (np.abs(values) >= np.float64(2**63))):
            raise InputError(
                f"{name}: {broken:,} of {values.size:,} entries are not class numbers. "
                "Give whole numbers, text or a 0/1 matrix."
            )
    return values.astype(np.int64, copy=False)


def _from_collections(entries: list[Any], name: str) -> Memberships:
    """Each entry is a class, several classes, or None or blank text for no class."""
    items, classes = [], []
    for item, entry in enumerate(entries):
        if isinstance(entry, np.ndarray):
            entry = entry.ravel().tolist()
        for label in entry if isinstance(entry, list | tuple | set | frozenset) else (entry,):
            if isinstance(label, bytes):
                label = label.decode(errors="backslashreplace")
            if isinstance(label, str):
                # MATLAB pads the rows of a character matrix, and macOS stores accents apart.
                label = normalize("NFC", label.strip()) or None
            if label is not None:
                items.append(item)
                classes.append(label)
    others = [label for label in classes if not isinstance(label, str)]
    if not all(isinstance(label, int | float | np.integer | np.floating | np.bool_) for label in others):
        raise InputError(f"{name} holds values that are neither numbers nor text.")
    numbers = _whole_numbers(np.array(others), name)
    if 0 < len(others) < len(classes):
        raise InputError(f"{name} mixes text with {len(others):,} numbers. Give one or the other.")
    return Memberships(
        len(entries), np.array(items, dtype=np.intp), numbers if others else np.array(classes, str)
    )


def _from_matrix(values: NDArray[Any], name: str) -> Memberships:
    n_items, n_columns = values.shape
    _check_width(values.shape, name)
    if values.dtype == bool:
        places = _true_places(values)
    else:
        blocks = row_blocks(n_items, max(1, 2**18 // max(1, n_columns)))
        found, zeros = [np.empty(0, dtype=np.intp)], 0
        for block in blocks:
            found.append(np.flatnonzero(values[block] == 1) + block.start * n_columns)
            zeros += int(np.count_nonzero(values[block] == 0))
        places = np.concatenate(found)
        if len(places) + (zeros or np.count_nonzero(values == -1)) != values.size:
            raise _not_multi_hot(values, name)
    items = places // max(1, n_columns)
    return Memberships(n_items, items, places - items * n_columns, n_columns)


def _true_places(values: Bits) -> Indices:
    """`np.flatnonzero`, which for many classes is three times as fast if it first skips empty words."""
    if values.shape[1] < 256 or not values.flags.c_contiguous:
        return np.flatnonzero(values)
    whole, rest = np.split(values.ravel(), [values.size - values.size % 8])
    words = whole.view(np.uint64)
    filled = np.flatnonzero(words != 0)
    within = np.flatnonzero(words[filled].view(bool))
    return np.append(8 * filled[within >> 3] + (within & 7), len(whole) + np.flatnonzero(rest))


def _from_sparse(labels: Any, name: str) -> Memberships:
    _check_width(labels.shape, name)
    rows = sparse.csr_array(labels, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    if rows.nnz == rows.shape[0] * rows.shape[1]:  # -1/+1 leaves no gaps
        return _from_matrix(rows.toarray(), name)
    if (rows.data != 1).any():
        raise _not_multi_hot(rows.data, name)
    items = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    return Memberships(rows.shape[0], items, rows.indices.astype(np.intp), rows.shape[1])


def _check_width(shape: tuple[int, ...], name: str) -> None:
    if shape[1] > MAX_CLASSES:
        raise InputError(
            f"{name} has shape {shape}: past the limit of {MAX_CLASSES:,} classes. Rows are items."
        )


def _not_multi_hot(values: NDArray[Any], name: str) -> InputError:
    if missing := np.count_nonzero(np.isnan(values)):
        cause = f"{missing:,} entries are NaN"
    elif (others := values[~np.isin(values, (-1, 0, 1))]).size:
        cause = f"{others.size:,} entries have other values, such as {others[0]:g}"
    else:
        cause = f"this one mixes 0 with {np.count_nonzero(values == -1):,} entries of -1"
    return InputError(
        f"{name}: a label matrix holds 0/1 or -1/+1, but {cause}. Set 1 where an item is in a class "
        "and 0 elsewhere, or give one class number for each item."
    )

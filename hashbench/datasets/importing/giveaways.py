"""Columns of ids or labels among a view's features, which would give the answer away."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Indices, Matrix, View, blocks_of, dense, row_blocks

FEWEST_ROWS = 10  # in fewer, a feature may count the rows or follow the labels by chance
_FEWEST_SCATTERED_IDS = 50  # the same, for whole numbers that merely all differ


def find_giveaway(
    features: View, labels: Matrix, ignored: Sequence[int] = ()
) -> tuple[list[int], str] | None:
    """Columns that are ids or labels rather than features, and what is wrong with them.

    Either lets a method score without looking at the item, since files are often sorted by class. A view
    that consists of such columns is taken to be meant so.
    """
    columns = np.delete(np.arange(features.shape[1]), list(ignored))
    if features.shape[0] < FEWEST_ROWS or len(columns) < 2:
        return None
    repeats = _class_columns(features, columns, labels) or _indicator_columns(features, columns, labels)
    if 0 < len(repeats) < len(columns):
        return repeats, "repeats the labels, and would give them away"
    if 0 < len(ids := _id_columns(features, columns)) < len(columns):
        return ids, "holds a different whole number for each item, so looks like ids"
    return None


def _whole_columns_where(
    features: View, columns: Indices, holds: Callable[[NDArray[Any], slice, Indices], Bits]
) -> Indices:
    """Those of whole numbers that pass in every block of rows. Most fail in the first, so little is read."""
    for rows in row_blocks(features.shape[0], max(2, min(1024, 2**22 // len(columns)))):
        if len(columns):
            block = dense(features[rows][:, columns])
            is_whole = (np.rint(block) == block).all(axis=0) if block.dtype.kind == "f" else slice(None)
            columns = columns[is_whole][holds(block[:, is_whole], rows, columns[is_whole])]
    return columns


def _column(features: View, column: int) -> NDArray[Any]:
    return np.concatenate([dense(block[:, [column]]).ravel() for _, block in blocks_of(features)])


def _class_columns(features: View, columns: Indices, labels: Matrix) -> list[int]:
    """One or two that name each item's class, under any numbering. Many such are a class's attributes."""
    if not labels.shape[1]:
        return []
    _, firsts, classes = np.unique(labels.argmax(axis=1), return_index=True, return_inverse=True)
    if not 2 <= len(firsts) <= len(classes) / 2:
        return []
    examples = features[firsts]

    def follows_class(block: NDArray[Any], rows: slice, columns: Indices) -> Bits:
        return (block == dense(examples[classes[rows]][:, columns])).all(axis=0)

    columns = _whole_columns_where(features, columns, follows_class)
    found = columns[_all_differ(dense(examples[:, columns]))].tolist()
    return found if len(found) <= 2 else []


def _indicator_columns(features: View, columns: Indices, labels: Matrix) -> list[int]:
    """A copy of every column of the label matrix."""
    if not isinstance(labels, np.ndarray) or not 2 <= labels.shape[1] < len(columns):
        return []

    def matches_a_class(block: NDArray[Any], rows: slice, _: Indices) -> Bits:
        known = {marks.tobytes() for marks in labels[rows].T}
        matches = np.array([marks.tobytes() in known for marks in (block == 1).T], dtype=bool)
        return matches & (block <= 1).all(axis=0)

    wanted = {marks.tobytes() for marks in labels.T if marks.any()}
    if not 1 < len(wanted) <= len(columns := _whole_columns_where(features, columns, matches_a_class)):
        return []
    marked = np.concatenate([dense(block[:, columns]) == 1 for _, block in blocks_of(features)])
    found = {marks.tobytes(): column for column, marks in zip(columns.tolist(), marked.T, strict=True)}
    return sorted(found[marks] for marks in wanted) if wanted <= found.keys() else []


def _id_columns(features: View, columns: Indices) -> list[int]:
    """One or two whose values all differ. Many such are measurements."""
    columns, n_items = _whole_columns_where(features, columns, _all_differ), features.shape[0]
    distinct = {
        column: np.unique(_column(features, column)) for column in columns.tolist() if len(columns) <= 2
    }
    return [
        column
        for column, values in distinct.items()
        if len(values) == n_items and (n_items >= _FEWEST_SCATTERED_IDS or np.ptp(values) == n_items - 1)
    ]


def _all_differ(block: NDArray[Any], *_: object) -> Bits:
    ordered = np.sort(block, axis=0)
    return (ordered[1:] != ordered[:-1]).all(axis=0)

"""Which rows of a view are twins: equal, or so nearly equal that chance cannot have put them together."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Bits, Floats, Indices, View, blocks_of, dense
from hashbench.metrics.hamming import as_words

NO_KIND = -1  # of a row of zeros, which stands for missing or empty features and is nobody's twin
_SKETCH_WIDTH = 8
# These two are shares of the usual distance between two items.
_EQUAL = 1e-9
_NEARLY_EQUAL = (1e-2, 1e-3, 1e-4, 1e-5)  # the widest is used at which the view is not crowded
_CROWDED_SHARE = 0.05  # of the rows, that have another just outside the radius
_LINKS = 8  # from each row to its nearest twins, which is enough to connect them all
_SAMPLE = 500
_FARTHEST = 1e60  # so that no squared distance overflows
_MEASURED_COLUMNS, _MEASURED_VALUES = 5, 16
_FEW_TAGS = 10


@dataclass(frozen=True)
class Twins:
    """A view's rows by kind. A kind is a number from 0, which the rows of that kind share."""

    sketch: Floats  # a few numbers for each row, with two different items about 1 apart
    equal: Indices  # the kind of each row, where rows of one kind are equal
    near: Indices  # the same, where they are equal or nearly so
    is_measured: bool  # whether it has many-valued columns, in which two items do not coincide by chance
    is_tags: bool  # whether a row is a few marks, so that many items may share a common one

    @classmethod
    def of(cls, features: View) -> "Twins":
        """Find the twins, in one pass over the view."""
        points = _sketch(features)
        filled = np.flatnonzero(points.any(axis=1))
        equal, near = np.full((2, len(points)), NO_KIND)
        if len(filled):
            firsts, equal[filled] = _cells(points[filled], _EQUAL)
            near[filled] = _clumps(points[filled[firsts]])[equal[filled]]
        sample = _sample(features)
        is_measured = _is_measured(sample)
        return cls(points, equal, near, is_measured, not is_measured and _has_few_marks(sample))


def _sketch(features: View) -> Floats:
    """Random projections of each row. Rows that are near each other stay so, and zeros stay zeros."""
    n_items, n_dims = features.shape
    rng = np.random.default_rng(0)
    directions = rng.standard_normal((n_dims, _SKETCH_WIDTH))
    points = np.empty((n_items, _SKETCH_WIDTH))
    for rows, block in blocks_of(features):
        with np.errstate(over="ignore", invalid="ignore"):
            points[rows] = np.nan_to_num(block @ directions).clip(-_FARTHEST, _FARTHEST)
    if len(filled := np.flatnonzero(points.any(axis=1))):
        first, second = points[rng.choice(filled, (2, 4 * _SAMPLE))]
        gaps = np.linalg.norm(first - second, axis=1)
        size = np.linalg.norm(first, axis=1)
        gaps = gaps[gaps > 1e-12 * size]  # equal rows may differ by rounding
        points /= max(np.median(gaps if len(gaps) else size), 1 / _FARTHEST)
    return points


def _cells(points: Floats, width: float) -> tuple[Indices, Indices]:
    """Put the points on a grid. Returns one point of each filled cell, and each point's cell."""
    keys = row_keys(np.rint(points / width) + 0.0)  # adding 0 turns -0.0 into 0.0
    _, firsts, cells = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, cells


def _clumps(points: Floats) -> Indices:
    """A number for each of these distinct points, which nearly equal points share."""
    from scipy.spatial import KDTree  # slow to import, and codes do not need it

    for radius in _NEARLY_EQUAL:
        firsts, cells = _cells(points, radius / 4)  # so that a huge clump costs no more than a small one
        tree = KDTree(points[firsts], leafsize=32, balanced_tree=False, compact_nodes=False)
        sample = points[np.random.default_rng(0).choice(len(points), _SAMPLE)]
        inside, around = (tree.query_ball_point(sample, r, return_length=True) for r in (radius, 3 * radius))
        if np.mean(around > inside) <= _CROWDED_SHARE:
            break
    else:
        return np.arange(len(points))

    # Probing in the tree's own order keeps its nodes in the processor's cache.
    second_nearest = tree.query(tree.data[tree.indices], k=[2], distance_upper_bound=radius)[0]
    linked = tree.indices[np.isfinite(second_nearest).ravel()]
    if not len(linked):
        return cells
    from scipy.sparse.csgraph import connected_components

    distances, others = tree.query(tree.data[linked], k=_LINKS, distance_upper_bound=radius)
    sources, ranks = np.nonzero(np.isfinite(distances))
    links = np.ones(len(sources), dtype=bool), (linked[sources], others[sources, ranks])
    return connected_components(sparse.coo_array(links, shape=(tree.n, tree.n)), directed=False)[1][cells]


def _sample(features: View) -> Floats:
    """Up to 256 rows from all over the view."""
    n_items, n_dims = features.shape
    n_rows = min(n_items, max(64, min(256, 2**20 // n_dims)))
    # A few runs of rows, since a view that stays in its file is read by whole chunks.
    starts = np.linspace(0, n_items, 16, endpoint=False).astype(int)
    rows = np.unique(np.minimum(starts[:, None] + np.arange(-(-n_rows // 16)), n_items - 1))
    return dense(features[rows][:, : 2**14]).astype(np.float64)


def _has_few_marks(sample: Floats) -> bool:
    """Whether most rows differ from the usual value, which for tags is 0, in only a few columns."""
    return bool(np.median(np.count_nonzero(sample != np.median(sample, axis=0), axis=1)) <= _FEW_TAGS)


def _is_measured(sample: Floats) -> bool:
    """Tags and counts are not: most of their rows share one value in nearly every column."""
    ordered = np.sort(sample, axis=0)
    n_values = 1 + np.count_nonzero(np.diff(ordered, axis=0), axis=0)
    is_spread = np.mean(ordered == ordered[len(sample) // 2], axis=0) < 0.5
    return bool(np.count_nonzero(is_spread & (n_values >= _MEASURED_VALUES)) >= _MEASURED_COLUMNS)


def kinds_of(values: Any) -> Indices:
    """A number from 0 for each value, which equal values share."""
    return np.unique(values, return_inverse=True)[1]


def joint_kinds(kinds: Iterable[Indices]) -> Indices:
    """The kinds of whole items, which are twins if they are so in every view."""
    columns = np.column_stack(list(kinds))
    return np.where((columns != NO_KIND).all(axis=1), kinds_of(row_keys(columns)), NO_KIND)


def kind_sizes(kinds: Indices, among: Indices | slice = slice(None)) -> Indices:
    """For each row, how many of the rows `among` are of its kind. It is 0 for a row of no kind."""
    counts = np.bincount(kinds[among] + 1, minlength=kinds.max() + 2)
    counts[0] = 0
    return counts[kinds + 1]


def has_one_value(kinds: Indices, values: Indices) -> Bits:
    """For each row, whether all the rows of its kind have the same value."""
    example = np.empty(kinds.max() + 2, dtype=values.dtype)
    example[kinds + 1] = values
    return kind_sizes(kinds, np.flatnonzero(values != example[kinds + 1])) == 0


def _scrambled(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's mixing function, which hashes a whole array at once."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words = (words ^ (words >> np.uint64(shift))) * np.uint64(factor)
    return words ^ (words >> np.uint64(31))


def row_words(rows: NDArray[Any]) -> NDArray[np.uint64]:
    """The bytes of each row, of any type, padded to whole words. It may share memory with `rows`."""
    return as_words(np.ascontiguousarray(rows).reshape(len(rows), -1).view(np.uint8))


def row_keys(rows: NDArray[Any]) -> NDArray[np.uint64]:
    """A hash of each row."""
    keys = np.ones(len(rows), dtype=np.uint64)
    for column in row_words(rows).T:
        keys = _scrambled(_scrambled(keys) ^ column)
    return keys


def label_keys(classes: Indices, starts: Indices) -> NDArray[np.uint64]:
    """A hash of each item's set of classes. Those of item i are `classes[starts[i]:starts[i + 1]]`."""
    totals = np.zeros(len(classes) + 1, dtype=np.uint64)
    np.cumsum(_scrambled(classes.astype(np.uint64) + np.uint64(1)), out=totals[1:])
    return np.diff(totals[starts])

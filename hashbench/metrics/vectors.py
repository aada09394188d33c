"""Real vectors, ranked by Euclidean distance, inner product or cosine, a block of queries at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import xxhash
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import threadpool_limits

from hashbench.core.arrays import (
    Distance,
    Floats,
    Indices,
    Matrix,
    as_float64,
    dense,
    row_blocks,
    squared_lengths,
    unit_rows,
)
from hashbench.core.errors import InputError
from hashbench.metrics.rankings import HitList, Rankings
from hashbench.metrics.relevance import MAX_GRADE, Relevance
from hashbench.metrics.threads import in_threads, thread_count

Result = TypeVar("Result")

_DISTANCES_AT_ONCE = 2**24
_VALUES_IN_CACHE = 2**17
_PAIRS_A_THREAD = 10**6
_LARGEST = 1e150  # its square fits a double
# A distance is rounded to 42 bits, or 12 digits. That leaves room for a grade, so one plain sort orders both.
_GRADE_BITS = MAX_GRADE.bit_length()
_GRADE_MASK = 2**_GRADE_BITS - 1


@dataclass(frozen=True)
class Vectors:
    """Finite real values, with a row for each item."""

    values: Matrix
    fingerprints: NDArray[np.uint64]  # two words for each row; equal rows have equal ones

    @classmethod
    def checked(cls, vectors: Any, name: str) -> "Vectors":
        """Messages call the vectors `name`. An array is not copied."""
        try:
            values = as_float64(vectors) if sparse.issparse(vectors) else np.asarray(vectors)
        except ValueError:
            raise InputError(f"{name} has rows of unequal lengths. Give a row for each item.") from None
        if values.ndim != 2 or 0 in values.shape or values.dtype.kind not in "biuf":
            raise InputError(
                f"{name} has shape {values.shape} and type {values.dtype}. Give rows of numbers."
            )
        digests = bytearray()
        for block in row_blocks(values.shape[0], max(1, _VALUES_IN_CACHE // values.shape[1])):
            rows = as_float64(dense(values[block])) + 0.0  # which makes -0.0 into 0.0
            if not np.abs(rows).max() < _LARGEST:
                row = block.start + int(np.argmin((np.abs(rows) < _LARGEST).all(axis=1)))
                raise InputError(
                    f"{name}: row {row:,} has a value that is NaN, infinite or past {_LARGEST:g}."
                )
            digests += b"".join(map(xxhash.xxh3_128_digest, rows))
        return cls(values, np.frombuffer(digests, dtype=np.uint64).reshape(-1, 2))

    def __len__(self) -> int:
        return len(self.fingerprints)

    @property
    def shape(self) -> tuple[int, ...]:
        """Items and dimensions."""
        return self.values.shape

    @cached_property
    def kinds(self) -> tuple[Indices, Indices]:
        """A row for each distinct vector, in an order that their values fix, and each item's place in it."""
        return np.unique(self.fingerprints.view("S16").ravel(), return_index=True, return_inverse=True)[1:]

    @property
    def distinct(self) -> int:
        """The number of different vectors."""
        return len(self.kinds[0])


def rank_vectors(
    query: Vectors,
    database: Vectors,
    distance: Distance,
    relevance: Relevance,
    visit: Callable[[Rankings], Result],
    *,
    in_database_order: bool,
    left_out: Indices,
    threads: int | None,
) -> list[Result]:
    """Hand each query's ranking to `visit`, less the item `left_out` for it, and return what that gives."""

    def rank(row: int, keys: Indices) -> Result:
        grades = relevance.grades(row)
        if left_out[row] >= 0:
            keys, grades = np.delete(keys, left_out[row]), np.delete(grades, left_out[row])
        n_items, n_grades = len(keys), relevance.top_grade + 1
        near = np.flatnonzero(keys <= keys[grades > 0].max(initial=keys.min()))  # the rest are all misses
        if len(near) < n_items // 2:
            keys, grades = keys[near], grades[near]
        if in_database_order:
            grades = grades[np.argsort(keys, kind="stable")]
            hits = np.flatnonzero(grades)
            hit_list = HitList(np.array([0, len(hits)]), (hits + 1).astype(np.int32), grades[hits])
            counts = np.bincount(grades, minlength=2 * n_grades).reshape(1, 2, n_grades)
        else:
            hit_list, counts = None, _count_ties(keys | grades, n_grades)
        counts[0, -1, 0] = n_items - len(keys)
        return visit(Rankings(slice(row, row + 1), counts, hit_list))

    return list(for_each_query(query, database, distance, threads, rank))


def _count_ties(keys: Indices, n_grades: int) -> Indices:
    """1 x distances x grades, with a last distance that is empty."""
    keys.sort()
    cells = np.zeros(len(keys), dtype=np.intp)
    np.cumsum((keys[1:] ^ keys[:-1]).view(np.uint64) > _GRADE_MASK, out=cells[1:])
    n_distances = cells[-1] + 2
    cells *= n_grades
    cells += keys & _GRADE_MASK
    return np.bincount(cells, minlength=n_distances * n_grades).reshape(1, n_distances, n_grades)


def for_each_query(
    query: Vectors,
    database: Vectors,
    distance: Distance,
    threads: int | None,
    function: Callable[[int, Indices], Result],
) -> Iterator[Result]:
    """Call `function` with each query's row, and a key for each item that sorts as its distance does.

    A matrix product may round equal rows differently, so each distinct vector is multiplied only once.
    A vector of zeros has a cosine of 0 with every other.
    """
    threads = thread_count(threads, len(query) * len(database) // _PAIRS_A_THREAD)
    distinct_rows, places = database.kinds
    is_euclidean = distance == "euclidean"
    origin = _origin(database) if is_euclidean else None
    width = database.shape[1] if isinstance(database.values, np.ndarray) else 1
    parts = list(row_blocks(len(distinct_rows), min(4096, max(16, _VALUES_IN_CACHE // width))))
    block_size = max(1, _DISTANCES_AT_ONCE // max(len(distinct_rows), database.shape[1]))
    distances = np.empty((min(block_size, len(query)), len(distinct_rows)))

    def prepared(rows: Matrix) -> Matrix:
        rows = as_float64(rows) if origin is None else rows - origin
        return unit_rows(rows) if distance == "cosine" else rows

    def measure(columns: Floats, lengths: Floats, part: slice) -> None:
        items = prepared(database.values[distinct_rows[part]])
        found = items @ columns
        if is_euclidean:
            found += squared_lengths(items)[:, None]
            found += lengths
        distances[: len(lengths), part] = found.T

    def finish(first: int, row: int) -> Result:
        return function(row, as_keys(distances[row - first])[places])

    with threadpool_limits(1):  # so that the number of threads changes no rounding
        for block in row_blocks(len(query), block_size):
            queries = dense(prepared(dense(query.values[block])))
            columns = np.ascontiguousarray(queries.T) * (-2 if is_euclidean else -1)
            in_threads(partial(measure, columns, squared_lengths(queries)), parts, threads)
            yield from in_threads(partial(finish, block.start), range(block.start, block.stop), threads)


def _origin(database: Vectors) -> Floats | None:
    """A point amid dense rows, from which their products lose no digits. Whole numbers stay whole."""
    if not isinstance(database.values, np.ndarray):
        return None
    sample = np.sort(as_float64(database.values[database.kinds[0][:101]]), axis=0)
    return sample[len(sample) // 2]


def as_keys(distances: Floats) -> Indices:
    """Whole numbers in the same order, whose grade bits are 0."""
    keys = np.abs(distances).view(np.int64)
    keys += 2 ** (_GRADE_BITS - 1)
    keys &= ~_GRADE_MASK
    signs = distances.view(np.int64) >> 63
    keys ^= signs
    keys -= signs
    return keys

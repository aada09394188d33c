"""Real vectors, ranked by Euclidean distance, inner product or cosine, a block of queries at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeAlias, TypeVar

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
from hashbench.metrics.rankings import N_GROUPS, HitList, ItemGroups, Rankings
from hashbench.metrics.relevance import Relevance
from hashbench.metrics.threads import in_threads, thread_count

Result = TypeVar("Result")
Tags: TypeAlias = NDArray[np.int16]

_DISTANCES_AT_ONCE = 2**24
_VALUES_IN_CACHE = 2**17
_PAIRS_A_THREAD = 10**6
_FEW_HITS = 1 / 16
_LARGEST = 1e150  # its square fits a double
# A distance is rounded to 42 bits, or 12 digits. That leaves room for a tag of the item's grade and group, so
# one plain sort orders them all.
_KEY_STEP = 2**10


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
    groups: ItemGroups,
    threads: int | None,
) -> list[Result]:
    """Hand each query's ranking to `visit`, less the item `left_out` for it, and return what that gives."""
    from hashbench.metrics.running_sums import cut_into_runs  # loads numba

    n_grades, group_bits = relevance.top_grade + 1, N_GROUPS.bit_length() if len(groups) else 0
    # Where their own order is of no account, the items are taken as their distances lie in memory.
    items = np.arange(len(database)) if in_database_order else np.argsort(database.kinds[1])
    relevance, groups = relevance.among(np.arange(len(query)), items), groups[items] if group_bits else groups

    def rank(row: int, keys: Indices) -> Result:
        tags = relevance.grades(row)
        has_few_hits = np.count_nonzero(tags) < _FEW_HITS * len(tags)
        if group_bits:
            tags = tags << group_bits | groups
        if left_out[row] >= 0:
            keys, tags = (each[items != left_out[row]] for each in (keys, tags))
        unsorted = tags[:0]
        if has_few_hits:  # the items past the last hit need no order
            is_near = keys <= keys[tags >= 1 << group_bits].max(initial=np.iinfo(keys.dtype).min)
            if np.count_nonzero(is_near) < len(keys) // 2:
                keys, tags, unsorted = keys[is_near], tags[is_near], tags[~is_near]
        keys, tags = _sort(keys, tags, is_stable=in_database_order or n_grades << group_bits > _KEY_STEP)

        room, tie_width = len(keys) + 1, 0 if in_database_order else _KEY_STEP
        ranks, grades = np.empty((2, room), dtype=np.int32)
        counts, listed = np.empty((room, n_grades), dtype=np.intp), np.empty(room, dtype=bool)
        n_hits, n_runs = cut_into_runs(keys, tags, group_bits, tie_width, ranks, grades, counts, listed)
        counts[n_runs - 1, 0] += len(unsorted)
        ranked = np.append(tags, unsorted).astype(np.uint8) & 2**group_bits - 1 if group_bits else groups
        hit_list = HitList(ranks[None, :n_hits], grades[None, : n_hits if n_grades > 2 else 0], ranked[None])
        return visit(Rankings(slice(row, row + 1), counts[None, :n_runs], hit_list, listed[:n_runs]))

    return list(for_each_query(query, database, distance, threads, rank, items))


def _sort(keys: Indices, tags: Tags, *, is_stable: bool) -> tuple[Indices, Tags]:
    """Both in the order of the keys. A plain sort, with passengers in the low bits, far outruns `argsort`."""
    if not is_stable:
        keys |= tags
        keys.sort()
        return keys, keys.astype(np.int16) & _KEY_STEP - 1
    places = 2 ** len(keys).bit_length() - 1
    order = np.sort(keys & ~places | np.arange(len(keys))) & places
    order = order.take(np.argsort(keys.take(order), kind="stable"))  # quick, with so little left to do
    return keys.take(order), tags.take(order)


def for_each_query(
    query: Vectors,
    database: Vectors,
    distance: Distance,
    threads: int | None,
    function: Callable[[int, Indices], Result],
    items: Indices | slice = slice(None),
) -> Iterator[Result]:
    """Call `function` with each query's row, and a key for each of `items` that sorts as its distance does.

    A matrix product may round equal rows differently, so each distinct vector is multiplied only once.
    A vector of zeros has a cosine of 0 with every other.
    """
    threads = thread_count(threads, len(query) * len(database) // _PAIRS_A_THREAD)
    distinct_rows, places = database.kinds[0], database.kinds[1][items]
    is_euclidean = distance == "euclidean"
    origin = _origin(database) if is_euclidean else None
    width = database.shape[1] if isinstance(database.values, np.ndarray) else 1
    parts = list(row_blocks(len(distinct_rows), min(4096, max(16, _VALUES_IN_CACHE // width))))
    block_size = max(1, _DISTANCES_AT_ONCE // max(len(distinct_rows), database.shape[1]))
    distances = np.empty((min(block_size, len(query)), len(distinct_rows)))

    def prepared(rows: Matrix) -> Matrix:
        rows = as_float64(rows) if origin is None else as_float64(rows) - origin
        return unit_rows(rows) if distance == "cosine" else rows

    def measure(columns: Floats, lengths: Floats, part: slice) -> None:
        items = prepared(database.values[distinct_rows[part]])
        found = items @ columns
        if is_euclidean:
            found += squared_lengths(items)[:, None]
            found += lengths
        distances[: len(lengths), part] = found.T

    def finish(first: int, row: int) -> Result:
        return function(row, as_keys(distances[row - first]).take(places))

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
    """Whole numbers in the same order, with room for a tag. They overwrite the distances."""
    keys = distances.view(np.int64)
    keys += _KEY_STEP // 2
    keys &= -_KEY_STEP
    if keys.min() < 0:  # a double has a sign and a size
        signs = keys >> 63
        keys &= 2**63 - 1
        keys ^= signs
        keys -= signs
    return keys

"""Real vectors, ranked by Euclidean distance, inner product or cosine, a block of queries at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import xxhash
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import threadpool_limits

from hashbench.core.arrays import (
    Bits,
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
from hashbench.metrics.rankings import N_GROUPS, NO_GROUPS, HitList, ItemGroups, Rankings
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
    tagging = _Tagging(relevance.top_grade + 1, N_GROUPS.bit_length() if len(groups) else 0)
    # Where their own order is of no account, the items are taken as their distances lie in memory.
    items = np.arange(len(database)) if in_database_order else np.argsort(database.kinds[1])
    relevance = relevance.among(np.arange(len(query)), items)
    groups = groups[items] if len(groups) else groups
    sort = _sort_stably if in_database_order or not tagging.fits_in_keys else _sort_with_tags_in_keys

    def rank(row: int, keys: Indices) -> Result:
        tags = tagging.pack(relevance.grades(row), groups)
        if left_out[row] >= 0:
            keys, tags = (each[items != left_out[row]] for each in (keys, tags))
        keys, tags, far_tags = _set_far_misses_aside(keys, tags, tagging)
        keys, tags = sort(keys, tags)
        return visit(_as_rankings(row, keys, tags, far_tags, tagging, has_ties=not in_database_order))

    return list(for_each_query(query, database, distance, threads, rank, items))


class _Tagging(NamedTuple):
    """How an item's grade and group make one small number, its tag, which is sorted along with its key."""

    n_grades: int
    group_bits: int  # the low bits; there are none without groups

    @property
    def fits_in_keys(self) -> bool:
        return self.n_grades << self.group_bits <= _KEY_STEP

    def pack(self, grades: Tags, groups: ItemGroups) -> Tags:
        return grades << self.group_bits | groups if self.group_bits else grades

    def are_hits(self, tags: Tags) -> Bits:
        return tags >= 1 << self.group_bits

    def groups(self, *tags: Tags) -> ItemGroups:
        """Return the groups of these tags, one array after another."""
        if not self.group_bits:
            return NO_GROUPS
        return np.concatenate(tags).astype(np.uint8) & 2**self.group_bits - 1


def _set_far_misses_aside(keys: Indices, tags: Tags, tagging: _Tagging) -> tuple[Indices, Tags, Tags]:
    """Return the keys and tags to sort, and the tags of items past the last hit, which need no order.

    Nothing is set aside unless that spares half of the sort.
    """
    is_hit = tagging.are_hits(tags)
    if np.count_nonzero(is_hit) < _FEW_HITS * len(tags):
        is_near = keys <= keys[is_hit].max(initial=np.iinfo(keys.dtype).min)
        if np.count_nonzero(is_near) < len(keys) // 2:
            return keys[is_near], tags[is_near], tags[~is_near]
    return keys, tags, tags[:0]


def _sort_with_tags_in_keys(keys: Indices, tags: Tags) -> tuple[Indices, Tags]:
    """Sort both by key. A plain sort, with the tags in the keys' spare bits, far outruns `argsort`."""
    keys |= tags
    keys.sort()
    return keys, keys.astype(np.int16) & _KEY_STEP - 1


def _sort_stably(keys: Indices, tags: Tags) -> tuple[Indices, Tags]:
    """Sort both by key, and keep ties in order. A plain sort of the keys' high bits does most of the work."""
    places = 2 ** len(keys).bit_length() - 1
    order = np.sort(keys & ~places | np.arange(len(keys))) & places
    order = order.take(np.argsort(keys.take(order), kind="stable"))
    return keys.take(order), tags.take(order)


def _as_rankings(
    row: int, keys: Indices, tags: Tags, far_tags: Tags, tagging: _Tagging, *, has_ties: bool
) -> Rankings:
    """Return one query's runs and hits, from its sorted items and the misses that were set aside."""
    from hashbench.metrics.running_sums import cut_into_runs  # loads numba

    room, tie_width = len(keys) + 1, _KEY_STEP if has_ties else 0
    ranks, grades = np.empty((2, 1, room), dtype=np.int32)
    counts, in_order = np.empty((room, tagging.n_grades), dtype=np.intp), np.empty(room, dtype=bool)
    n_hits, n_runs = cut_into_runs(
        keys, tags, tagging.group_bits, tie_width, ranks[0], grades[0], counts, in_order
    )
    counts[n_runs - 1, 0] += len(far_tags)
    n_graded = n_hits if tagging.n_grades > 2 else 0
    hit_list = HitList(ranks[:, :n_hits], grades[:, :n_graded], tagging.groups(tags, far_tags)[None])
    return Rankings(slice(row, row + 1), counts[None, :n_runs], hit_list, in_order[:n_runs])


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
    is_in_place = np.array_equal(places, np.arange(len(distinct_rows)))
    is_euclidean = distance == "euclidean"
    origin = _origin(database) if is_euclidean else None
    width = database.shape[1] if isinstance(database.values, np.ndarray) else 1
    parts = list(row_blocks(len(distinct_rows), min(4096, max(16, _VALUES_IN_CACHE // width))))
    block_size = max(1, _DISTANCES_AT_ONCE // max(len(distinct_rows), database.shape[1]))
    distances = np.empty((min(block_size, len(query)), len(distinct_rows)))

    def prepared(rows: Matrix) -> Matrix:
        if origin is not None:
            return np.subtract(rows, origin, dtype=np.float64, order="C")
        return unit_rows(as_float64(rows)) if distance == "cosine" else as_float64(rows)

    def measure(columns: Floats, part: slice) -> None:
        items = prepared(database.values[distinct_rows[part]])
        found = items @ columns
        if is_euclidean:
            np.add(found.T, squared_lengths(items), out=distances[: columns.shape[1], part])
        else:
            distances[: columns.shape[1], part] = found.T

    def finish(first: int, lengths: Floats, row: int) -> Result:
        if is_euclidean:
            distances[row - first] += lengths[row - first]
        keys = as_keys(distances[row - first])
        return function(row, keys if is_in_place else keys.take(places))

    with threadpool_limits(1):  # so that the number of threads changes no rounding
        for block in row_blocks(len(query), block_size):
            queries = dense(prepared(dense(query.values[block])))
            columns = np.ascontiguousarray(queries.T) * (-2 if is_euclidean else -1)
            in_threads(partial(measure, columns), parts, threads)
            yield from in_threads(
                partial(finish, block.start, squared_lengths(queries)),
                range(block.start, block.stop),
                threads,
            )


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

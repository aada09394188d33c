"""Exact search: each query's nearest codes by Hamming distance."""

from itertools import count
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Indices, row_blocks
from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_BITS
from hashbench.metrics.hamming.codes import ROW_BITS, as_words
from hashbench.metrics.threads import in_threads, thread_count

_BYTES_WORTH_LOADING = 2**25
_QUERIES_A_JOB = 512
_BYTES_A_THREAD = 2**24  # compared; less takes no longer than starting the thread

_searches = count()  # of this process


def nearest(
    query_bytes: NDArray[np.uint8],
    database_bytes: NDArray[np.uint8],
    top: int,
    *,
    threads: int | None = None,
) -> tuple[NDArray[np.int32], Indices]:
    """The distances and rows of each query's `top` nearest items, or of all if there are fewer.

    Codes are rows of `np.packbits`. The nearest comes first, and items at one distance are in row order.
    """
    queries, database = np.asarray(query_bytes), np.asarray(database_bytes)
    _check_codes(queries, database)
    if not isinstance(top, Integral) or top < 1:
        raise InputError(f"top must be a whole number of at least 1, not {top!r}.")
    top = min(top, len(database))
    # A process may never search again, so a small first search does not wait for the kernels to load.
    is_first = next(_searches) == 0
    if not len(queries) or not top:
        keys = np.empty((len(queries), top), dtype=np.int64)
    elif is_first and len(queries) * database.nbytes <= _BYTES_WORTH_LOADING:
        keys = _search_plainly(queries, database, top)
    else:
        threads = thread_count(threads, len(queries) * database.nbytes // _BYTES_A_THREAD + 1)
        keys = _search_in_threads(queries, database, top, threads)
    return (keys >> ROW_BITS).astype(np.int32), keys & (2**ROW_BITS - 1)


def _search_plainly(queries: NDArray[np.uint8], database: NDArray[np.uint8], top: int) -> NDArray[np.int64]:
    """Return each query's `top` smallest keys in order, with NumPy alone."""
    items, rows = as_words(database), np.arange(len(database))
    keys = np.empty((len(queries), top), dtype=np.int64)
    for query, code in enumerate(as_words(queries)):
        distances = np.bitwise_count(items ^ code).sum(axis=1, dtype=np.int64)
        keys[query] = np.sort(np.partition(distances << ROW_BITS | rows, top - 1)[:top])
    return keys


def _search_in_threads(
    queries: NDArray[np.uint8], database: NDArray[np.uint8], top: int, threads: int
) -> NDArray[np.int64]:
    """Return the same keys from the kernels."""
    from hashbench.metrics.hamming.scanning import smallest_keys  # loads numba

    blocks = list(row_blocks(len(queries), _QUERIES_A_JOB))
    n_parts = threads if len(blocks) < 2 * threads else 1  # few blocks would leave threads idle
    parts = list(row_blocks(len(database), -(-len(database) // n_parts)))
    found = in_threads(
        lambda job: smallest_keys(queries[job[0]], database[job[1]], top) + job[1].start,
        [(block, part) for block in blocks for part in parts],
        threads,
    )
    keys = np.empty((len(queries), top), dtype=np.int64)
    for number, block in enumerate(blocks):
        keys[block] = np.sort(np.hstack(found[number * len(parts) : (number + 1) * len(parts)]))[:, :top]
    return keys


def _check_codes(queries: NDArray[Any], database: NDArray[Any]) -> None:
    for name, codes in (("queries", queries), ("database", database)):
        if codes.dtype != np.uint8 or codes.ndim != 2 or not 0 < 8 * codes.shape[1] <= MAX_BITS:
            raise InputError(
                f"The {name} must be rows of up to {MAX_BITS // 8} packed bytes (uint8), "
                f"not {codes.dtype} of shape {codes.shape}."
            )
    if queries.shape[1] != database.shape[1]:
        raise InputError(
            f"The code lengths differ: the queries have shape {queries.shape}, the database {database.shape}."
        )

"""Exact search: each query's nearest codes by Hamming distance."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Indices, row_blocks
from hashbench.core.errors import InputError
from hashbench.metrics.hamming.codes import as_words
from hashbench.metrics.threads import in_threads, thread_count

_QUERIES_A_JOB = 32
_BYTES_A_THREAD = 2**24  # compared; less takes no longer than starting the thread


def nearest(
    query_bytes: NDArray[np.uint8], database_bytes: NDArray[np.uint8], top: int, *, threads: int | None = None
) -> tuple[NDArray[np.int32], Indices]:
    """The distances and rows of each query's `top` nearest items, or of all if there are fewer.

    Codes are rows of `np.packbits`. The nearest comes first, and items at one distance are in row order.
    """
    from hashbench.metrics.hamming.scanning import ROW_BITS, smallest_keys  # loads numba

    queries, database = _as_units(np.asarray(query_bytes), np.asarray(database_bytes))
    if not isinstance(top, Integral) or top < 1:
        raise InputError(f"top must be a whole number of at least 1, not {top!r}.")
    top = min(top, len(database))
    keys = np.empty((len(queries), top), dtype=np.int64)
    if keys.size:
        threads = thread_count(threads, len(queries) * database.nbytes // _BYTES_A_THREAD + 1)
        blocks = list(row_blocks(len(queries), _QUERIES_A_JOB))
        n_parts = -(-threads // len(blocks))  # a few queries are shared out by parts of the database
        parts = list(row_blocks(len(database), -(-len(database) // n_parts)))
        found = in_threads(
            lambda job: smallest_keys(queries[job[0]], database[job[1]], top) + job[1].start,
            [(block, part) for block in blocks for part in parts],
            threads,
        )
        for number, block in enumerate(blocks):
            keys[block] = np.sort(np.hstack(found[number * len(parts) : (number + 1) * len(parts)]))[:, :top]
    return (keys >> ROW_BITS).astype(np.int32), keys & (2**ROW_BITS - 1)


def _as_units(queries: NDArray[Any], database: NDArray[Any]) -> list[NDArray[Any]]:
    """Rows of the widest integers that fit them. Padding to whole words repays its copy for many queries."""
    for name, codes in (("queries", queries), ("database", database)):
        if codes.dtype != np.uint8 or codes.ndim != 2 or not codes.shape[1]:
            raise InputError(
                f"The {name} must be rows of packed bytes (uint8), not {codes.dtype} of shape {codes.shape}."
            )
    n_bytes = database.shape[1]
    if queries.shape[1] != n_bytes:
        raise InputError(
            f"The code lengths differ: the queries have shape {queries.shape}, the database {database.shape}."
        )
    unit = min(n_bytes & -n_bytes, 8)
    if unit < 8 and len(queries) >= 16:
        return [as_words(queries), as_words(database)]
    return [np.ascontiguousarray(codes).view(f"u{unit}") for codes in (queries, database)]

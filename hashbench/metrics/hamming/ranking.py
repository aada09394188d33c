"""Ranking a database by Hamming distance without sorting it: the queries are shared out to be counted."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Indices, row_blocks
from hashbench.metrics.hamming.codes import PackedCodes
from hashbench.metrics.rankings import N_GROUPS, NO_GROUPS, ItemGroups, Rankings
from hashbench.metrics.relevance import Relevance
from hashbench.metrics.threads import in_threads, thread_count

Result = TypeVar("Result")

_CLASS_PLANE_BYTES = 2**26
_WORK_WORTH_COMPILING = 2**20  # NumPy counts this many pairs in a few milliseconds; compiling takes seconds
_WORDS_IN_CACHE = 2**15
_PAIRS_A_THREAD = 10**7
# A job's size never depends on the threads, so that sums are rounded alike whatever their number.
_QUERIES_A_JOB = 128
_CELLS_A_JOB = 2**19  # of the count table, which every thread holds
_HITS_A_LIST = 2**21


def rank_codes(
    query: PackedCodes,
    database: PackedCodes,
    relevance: Relevance,
    visit: Callable[[Rankings], Result],
    *,
    in_database_order: bool,
    left_out: Indices,
    groups: ItemGroups,
    threads: int | None,
) -> list[Result]:
    """Hand blocks of rankings to `visit`, without the items `left_out`, and return what it gives, in order.

    An item that is left out has the code of its query.
    """
    threads = thread_count(threads, len(query) * len(database) // _PAIRS_A_THREAD + 1)
    counted_groups = NO_GROUPS if in_database_order else groups  # a hit list has the groups itself
    n_grades, n_groups = relevance.top_grade + 1, N_GROUPS if len(counted_groups) else 1
    most_queries = max(1, _CELLS_A_JOB // (n_groups * query.n_bits * n_grades))
    is_small = len(query) * max(database.words.size, query.n_bits * n_grades) <= _WORK_WORTH_COMPILING
    if is_small and not in_database_order and left_out.max() < 0:
        grades = relevance.all_grades()
        return [
            visit(_rankings(job, _count_plainly(query[job], database, grades[job], n_grades, groups)))
            for job in row_blocks(len(query), most_queries)
        ]

    from hashbench.metrics.hamming.counting import ClassPlanes, count_table, slice_classes, slice_codes
    from hashbench.metrics.hamming.database_order import list_hits
    from hashbench.metrics.hamming.planes import STRIP_ITEMS

    starts, classes = (
        each.astype(np.intp) for each in (relevance.query_classes.indptr, relevance.query_classes.indices)
    )
    n_classes = relevance.query_classes.shape[1]
    demand = np.bincount(classes, minlength=n_classes)
    sliced = slice_codes(database, relevance.database, demand, counted_groups, n_groups)
    own_groups, own_grades = np.zeros((2, len(query)), dtype=np.intp)
    if (leaving := np.flatnonzero(left_out >= 0)).size:
        own_groups[leaving] = groups[left_out[leaving]] if n_groups > 1 else 0
        own_grades[leaving] = relevance.grades_of_pairs(leaving, left_out[leaving])

    def rank_batch(batch: slice) -> list[list[Result]]:
        needed = np.unique(classes[starts[batch.start] : starts[batch.stop]])
        row_of_class = np.zeros(n_classes, dtype=np.intp)  # the other classes share plane 0
        row_of_class[needed] = np.arange(1, len(needed) + 1)
        rows = row_of_class[classes]
        planes = slice_classes(relevance.database, sliced.places, row_of_class)
        if in_database_order:
            planes_in_order = slice_classes(relevance.database, np.arange(len(database)), row_of_class)

        def rank_job(job: slice) -> list[Result]:
            job_classes = ClassPlanes(planes, starts[job.start : job.stop + 1], rows)
            table = count_table(query[job], sliced, job_classes, relevance.top_grade)
            table[np.arange(len(table)), own_groups[job], 0, own_grades[job]] -= left_out[job] >= 0
            if not in_database_order:
                return [visit(_rankings(job, table))]
            results = []
            listed = int(table[..., 1:].sum(axis=(1, 2, 3)).max()) + len(groups) // 4 + 1
            for few in _blocks(job, max(1, _HITS_A_LIST // listed)):
                counts = table[few.start - job.start : few.stop - job.start, 0]
                in_order = ClassPlanes(planes_in_order, starts[few.start : few.stop + 1], rows)
                hit_list = list_hits(query[few], database, in_order, left_out[few], counts, groups)
                results.append(visit(Rankings(few, counts, hit_list)))
            return results

        return in_threads(rank_job, _blocks(batch, min(_QUERIES_A_JOB, most_queries)), threads)

    batches = _batches(starts, classes, len(sliced.strips) * STRIP_ITEMS)
    return [result for batch in batches for job in rank_batch(batch) for result in job]


def _rankings(queries: slice, table: Indices) -> Rankings:
    """From counts that are queries x groups x distances x grades. With no groups given, there is one."""
    if table.shape[1] == 1:
        return Rankings(queries, table[:, 0])
    return Rankings(queries, table.sum(axis=1), by_group=table)


def _count_plainly(
    query: PackedCodes, database: PackedCodes, grades: NDArray[np.int16], n_grades: int, groups: ItemGroups
) -> Indices:
    """Count with NumPy alone, as queries x groups x distances x grades."""
    n_groups = N_GROUPS if len(groups) else 1
    table = np.empty((len(query), n_groups, query.n_bits + 1, n_grades), dtype=np.intp)
    first_cell_of_group = table[0, 0].size * groups.astype(np.int32) if len(groups) else 0
    for block in row_blocks(len(query), max(1, _WORDS_IN_CACHE // database.words.size)):
        differing = np.bitwise_count(query.columns[:, block, None] ^ database.columns[:, None])
        cells = differing.sum(axis=0, dtype=np.int32) * n_grades + grades[block] + first_cell_of_group
        cells += table[0].size * np.arange(len(cells), dtype=np.int32)[:, None]
        table[block] = np.bincount(cells.ravel(), minlength=table[block].size).reshape(table[block].shape)
    return table


def _batches(starts: Indices, classes: Indices, plane_bits: int) -> Iterator[slice]:
    """All the queries at once, unless planes for all their classes would take too much memory.

    A plane has a bit for each item, and for each gap between sections. Groups make many such gaps.
    """
    n_queries, n_planes = len(starts) - 1, max(256, _CLASS_PLANE_BYTES * 8 // plane_bits)
    if len(np.unique(classes)) <= n_planes:
        return row_blocks(n_queries, n_queries)
    return row_blocks(n_queries, max(1, n_planes // int(np.diff(starts).max())))


def _blocks(rows: slice, size: int) -> list[slice]:
    return [slice(start, min(start + size, rows.stop)) for start in range(rows.start, rows.stop, size)]

"""One pass over the database for each query: count by distance, then tally at each cut-off."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from hashbench.core.arrays import Bits, Floats, Indices, row_blocks
from hashbench.core.labels import Memberships
from hashbench.metrics.conventions import Metric, Ties
from hashbench.metrics.hamming.counting import count_table
from hashbench.metrics.hamming.database_order import tally_in_order
from hashbench.metrics.hamming.planes import (
    TILE_ITEMS,
    Layout,
    Queries,
    Words,
    lay_out,
    slice_classes,
    slice_codes,
)
from hashbench.metrics.hamming.workers import together
from hashbench.metrics.measures import add_radius_sums, harmonic_numbers, tally_runs
from hashbench.metrics.scores import Tallies
from hashbench.metrics.task import RetrievalTask

_CLASS_PLANE_BYTES = 2**27
_QUERIES_A_JOB = 64  # fixed, so that sums are rounded alike whatever the number of threads
_PAIRS_A_THREAD = 10**7


def tally(task: RetrievalTask, metrics: Sequence[Metric], ties: Ties) -> Tallies:
    database, n_items = task.database, len(task.database)
    ends = [min(metric.cutoff or n_items, n_items) for metric in metrics]
    cutoffs = np.array(sorted({*ends, n_items}))
    for_ap = np.isin(
        cutoffs, [end for end, metric in zip(ends, metrics, strict=True) if metric.kind == "map"]
    )
    out = Tallies(cutoffs, np.zeros((len(task.query), len(cutoffs), 4)), np.zeros((3, database.n_bits + 1)))

    threads = min(task.threads, len(task.query) * n_items // _PAIRS_A_THREAD + 1)
    demand = np.bincount(task.query_labels.classes, minlength=task.query_labels.n_columns or 0)
    layout, harmonic = together(
        threads, partial(lay_out, database, task.database_labels, demand), partial(harmonic_numbers, n_items)
    )
    code_tiles = cache(partial(slice_codes, database, layout))
    for batch in _batches(task):
        class_planes = _number_planes(task.query_labels, batch)
        slicing: list[Callable[[], Words]] = [
            code_tiles,
            partial(slice_classes, task.database_labels, layout, class_planes),
        ]
        if ties == "index":
            as_given = Layout(np.arange(n_items), n_items, 0)
            slicing.append(partial(slice_classes, task.database_labels, as_given, class_planes))
        query_planes = class_planes[task.query_labels.classes]
        tallier = _Tallier(
            task, ties, for_ap, harmonic, query_planes, out, layout, *together(threads, *slicing)
        )
        starts = range(batch.start, batch.stop, _QUERIES_A_JOB)
        blocks = [slice(start, min(start + _QUERIES_A_JOB, batch.stop)) for start in starts]
        # The facts of the database are cached for later. Found here, they keep no thread waiting.
        _, *sums = together(threads, task.find_facts, *(partial(tallier, block) for block in blocks))
        out.radius_sums[:] += sum(sums)
    return out


def _batches(task: RetrievalTask) -> Iterator[slice]:
    """All the queries at once, unless planes for all their classes would take too much memory."""
    labels = task.query_labels
    n_planes = max(256, _CLASS_PLANE_BYTES * 8 // (len(task.database) + 2 * TILE_ITEMS))
    if len(np.unique(labels.classes)) <= n_planes:
        return row_blocks(labels.n_items, labels.n_items)
    return row_blocks(labels.n_items, max(1, n_planes // int(np.diff(labels.starts).max())))


def _number_planes(labels: Memberships, batch: slice) -> Indices:
    """A plane for each class of these queries. The other classes share plane 0."""
    used = np.unique(labels.classes[labels.starts[batch.start] : labels.starts[batch.stop]])
    planes = np.zeros(labels.n_columns or 0, dtype=np.intp)
    planes[used] = np.arange(1, len(used) + 1)
    return planes


@dataclass(frozen=True)
class _Tallier:
    task: RetrievalTask
    ties: Ties
    for_ap: Bits
    harmonic: Floats
    query_planes: Indices
    out: Tallies
    layout: Layout
    code_tiles: Words
    class_tiles: Words
    class_tiles_in_order: Words | None = None

    def __call__(self, block: slice) -> Floats:
        """Fill in the tallies of these queries, and return their share of the radius sums."""
        starts = self.task.query_labels.starts[block.start : block.stop + 1]
        queries = Queries(self.task.query[block], starts, self.query_planes)
        table = count_table(queries, self.layout, self.code_tiles, self.class_tiles)
        cutoffs, values = self.out.cutoffs, self.out.values[block]
        if self.class_tiles_in_order is None:
            tally_runs(*_runs(table, self.ties), cutoffs, self.for_ap, self.harmonic, values)
        else:
            tally_in_order(queries, self.task.database, self.class_tiles_in_order, table, cutoffs, values)
        sums = np.zeros_like(self.out.radius_sums)
        add_radius_sums(table, sums)
        return sums


def _runs(table: Indices, ties: Ties) -> tuple[Indices, Indices]:
    """Each ranking as runs of shuffled items: their lengths, and the relevant items in each."""
    if ties == "expected":
        return table[:, :, 0] + table[:, :, 1], table[:, :, 1].copy()
    order = 1 if ties == "pessimistic" else -1
    items, relevant = table[:, :, ::order], (table * np.arange(2))[:, :, ::order]
    return items.reshape(len(table), -1), relevant.reshape(len(table), -1)

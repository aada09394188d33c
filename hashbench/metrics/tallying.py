"""One pass over the database for each query: count by distance, then tally at each cut-off."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Floats, Indices, row_blocks
from hashbench.core.labels import Memberships
from hashbench.metrics.conventions import Metric, Ties
from hashbench.metrics.counting import count_table
from hashbench.metrics.database_order import tally_in_order
from hashbench.metrics.measures import add_radius_sums, harmonic_numbers, tally_runs
from hashbench.metrics.planes import TILE_ITEMS, Queries, SlicedItems, first_class_plane, slice_items
from hashbench.metrics.scores import Tallies
from hashbench.metrics.task import RetrievalTask
from hashbench.metrics.workers import in_threads, together

_CLASS_PLANE_BYTES = 2**27
_QUERIES_A_JOB = 64  # fixed, so that sums are rounded alike whatever the number of threads
_PAIRS_A_THREAD = 10**7


def tally(task: RetrievalTask, metrics: Sequence[Metric], ties: Ties) -> Tallies:
    n_items = len(task.database)
    ends = [min(metric.cutoff or n_items, n_items) for metric in metrics]
    cutoffs = np.array(sorted({*ends, n_items}))
    for_ap = np.isin(
        cutoffs, [end for end, metric in zip(ends, metrics, strict=True) if metric.kind == "map"]
    )
    threads = min(task.threads, len(task.query) * n_items // _PAIRS_A_THREAD + 1)
    keys, harmonic, parities = together(
        threads,
        partial(_label_keys, task.database_labels),
        partial(harmonic_numbers, n_items),
        task.database.unset_parities,
    )
    tallies = Tallies(
        cutoffs, np.zeros((len(task.query), len(cutoffs), 4)), np.zeros((3, task.query.n_bits + 1))
    )
    tallier = _Tallier(task, ties, threads, for_ap, harmonic, keys, parities, tallies)
    for batch in _batches(task):
        tallier.tally_batch(batch)
    return tallies


def _label_keys(labels: Memberships) -> NDArray[np.uint16]:
    """Sorting by these puts like label sets together, so that most vectors are all relevant or all not."""
    rank = np.argsort(np.argsort(-np.bincount(labels.classes, minlength=labels.n_columns or 0)))
    weights = ((2**14 >> np.minimum(rank, 15)) + rank).astype(np.uint16)
    running = np.zeros(len(labels.classes) + 1, dtype=np.uint16)  # wrapping round does no harm
    np.cumsum(weights.take(labels.classes), out=running[1:])
    return np.diff(running.take(labels.starts))


def _batches(task: RetrievalTask) -> Iterator[slice]:
    """All the queries at once, unless planes for all their classes would take too much memory."""
    labels = task.query_labels
    n_planes = _CLASS_PLANE_BYTES * 8 // (len(task.database) + 2 * TILE_ITEMS)
    if len(np.unique(labels.classes)) <= n_planes:
        return row_blocks(labels.n_items, labels.n_items)
    return row_blocks(labels.n_items, max(1, n_planes // int(np.diff(labels.starts).max())))


@dataclass(frozen=True)
class _Tallier:
    task: RetrievalTask
    ties: Ties
    threads: int
    for_ap: Bits
    harmonic: Floats
    label_keys: NDArray[np.uint16]
    parities: NDArray[np.uint8]
    out: Tallies

    def tally_batch(self, batch: slice) -> None:
        database, labels = self.task.database, self.task.query_labels
        used = np.unique(labels.classes[labels.starts[batch.start] : labels.starts[batch.stop]])
        class_planes = np.zeros(labels.n_columns or 0, dtype=np.intp)
        class_planes[used] = first_class_plane(database) + np.arange(len(used))

        def sliced(parity: int | None) -> SlicedItems:
            if parity is None:
                rows = np.arange(len(database))
            else:
                rows = np.flatnonzero(self.parities == parity)
                rows = rows.take(np.argsort(self.label_keys.take(rows), kind="stable"))
            return slice_items(database, self.task.database_labels, rows, class_planes)

        even, odd, *in_order = in_threads(
            sliced, (0, 1, None) if self.ties == "index" else (0, 1), self.threads
        )
        query_planes = class_planes[labels.classes]

        def tally_block(first: int) -> Floats:
            block = slice(first, min(first + _QUERIES_A_JOB, batch.stop))
            queries = Queries(self.task.query[block], labels.starts[first : block.stop + 1], query_planes)
            table, values = count_table(queries, even, odd), self.out.values[block]
            if in_order:
                tally_in_order(queries, database, in_order[0], table, self.out.cutoffs, values)
            else:
                tally_runs(*_runs(table, self.ties), self.out.cutoffs, self.for_ap, self.harmonic, values)
            sums = np.zeros_like(self.out.radius_sums)
            add_radius_sums(table, sums)
            return sums

        for sums in in_threads(tally_block, range(batch.start, batch.stop, _QUERIES_A_JOB), self.threads):
            self.out.radius_sums[:] += sums


def _runs(table: Indices, ties: Ties) -> tuple[Indices, Indices]:
    """Each ranking as runs of shuffled items: their lengths, and the relevant items in each."""
    if ties == "expected":
        return table[:, :, 0] + table[:, :, 1], table[:, :, 1].copy()
    order = 1 if ties == "pessimistic" else -1
    items, relevant = table[:, :, ::order], (table * [0, 1])[:, :, ::order]
    return items.reshape(len(table), -1), relevant.reshape(len(table), -1)

"""Likely neighbours of many dense rows, from faiss, in time linear in their number."""

from collections.abc import Iterator

import faiss
import numpy as np
from threadpoolctl import threadpool_limits

from hashbench.core.arrays import Floats, Indices, row_blocks, squared_lengths
from hashbench.core.linalg import Features

SKETCH_AXES = 63
AXES_SAMPLE = 2000  # rows from which those axes are found
CELL_SIZE = 256
CELLS_SEARCHED = 12


def candidate_blocks(rows: Floats, count: int) -> Iterator[tuple[Indices, Indices]]:
    """Some items at a time, each with up to `count` candidates and then -1. Every run gives the same."""
    points = _sketch(rows)
    queries = points * (np.arange(points.shape[1]) > 0)
    cells = faiss.IndexFlatL2(points.shape[1])
    index = faiss.IndexIVFFlat(cells, points.shape[1], max(len(rows) // CELL_SIZE, 1))
    index.cp.niter, index.cp.max_points_per_centroid = 5, 40
    index.nprobe = CELLS_SEARCHED
    index.max_codes = 4 * CELLS_SEARCHED * CELL_SIZE  # copies of one row can fill a cell of any size
    with threadpool_limits(1):
        index.train(points)
        index.add(points)
        # Items of one cell have much the same candidates, which then stay in the processor's cache.
        by_cell = np.argsort(cells.assign(queries, 1).ravel(), kind="stable")
        for block in row_blocks(len(rows), 8192):
            yield by_cell[block], index.search(queries[by_cell[block]], count)[1]


def _sketch(rows: Floats) -> Floats:
    """The length of what the leading principal axes leave out of a row, and then its place on those axes.

    Two rows' remainders are taken to be orthogonal. A query with its first entry zeroed then ranks the
    others by their expected distance, so that a short remainder counts in a candidate's favour.
    """
    sample = Features(rows[np.linspace(0, len(rows) - 1, min(AXES_SAMPLE, len(rows)), dtype=np.intp)])
    axes = sample.principal_axes(SKETCH_AXES)
    points = np.empty((len(rows), 1 + axes.shape[1]))
    for block in row_blocks(len(rows), 1024):
        centred = rows[block] - sample.mean
        points[block, 1:] = places = centred @ axes
        points[block, 0] = np.sqrt(np.maximum(squared_lengths(centred) - squared_lengths(places), 0))
    return (points / (np.abs(points).max() or 1.0)).astype(np.float32)

"""The regression of labels on one view, with every setting chosen on training rows that it left out."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import sparse

from hashbench.core.arrays import Bits, Floats, Indices, Matrix, row_blocks, scale_rows
from hashbench.core.transforms import Affine, Transform
from hashbench.methods.blocks.kernels import draw_rows, squared_distances
from hashbench.methods.prh.kernel_ridge import BLOCK, AnchoredRidge, CauchyKernel, ExactRidge, as_anchors
from hashbench.methods.prh.scalings import candidate_scalings

WIDTHS = [2 * 3.0**power for power in range(-5, 2)]  # in median squared distances
PENALTIES = [4.0**power for power in range(-5, 4)]
FIRST_TRIES = [(WIDTHS[4], PENALTIES[2]), (WIDTHS[4], PENALTIES[5])]
PILOT_ROWS, PILOT_CLASSES = 600, 24
CLOSE_CALL = 1.02  # a scaling whose pilot error is within this factor of the best is tried on all rows
HELD_OUT_ROWS = 2000
ROWS_PER_CENTRE = 4


class Regression(NamedTuple):
    """`kernel`, then `linear`, estimates a row's labels. `held_out` is for `rows`, out of sample."""

    kernel: Transform
    linear: Affine
    rows: Indices
    held_out: Floats


def regress_labels(features: Matrix, labels: Bits, n_anchors: int, rng: Generator) -> Regression:
    """Exact if every row can be an anchor; otherwise linear in the number of rows."""
    sample = _pilot_rows(labels, rng)
    rows, classes = features[sample], labels[sample][:, labels[sample].any(axis=0)]
    scalings = candidate_scalings(features[draw_rows(len(labels), PILOT_ROWS, rng)])
    pilots = [(scaling, ExactRidge(scaling(rows), classes)) for scaling in scalings]
    errors = np.array([min(pilot.error(*setting) for setting in FIRST_TRIES) for _, pilot in pilots])
    scaling, pilot = pilots[errors.argmin()]
    start = min(FIRST_TRIES, key=lambda setting: pilot.error(*setting))
    width, penalty = descend(pilot.error, [WIDTHS, PENALTIES], start)
    if len(labels) > n_anchors:
        return _through_anchors(features, labels, scaling, width * pilot.spread, n_anchors, rng)
    close = [scalings[place] for place in np.flatnonzero(errors <= CLOSE_CALL * errors.min())]
    fits = ((scaling, ExactRidge(scaling(features), labels)) for scaling in close)
    scaling, ridge = min(fits, key=lambda fit: fit[1].error(width, penalty))
    setting = descend(ridge.error, [WIDTHS, PENALTIES], (width, penalty))
    kernel, linear = ridge.model(*setting)
    return Regression(scaling.then(kernel), linear, np.arange(len(labels)), ridge.held_out(*setting))


def descend(error: Callable[..., float], grids: list[list[float]], start: Sequence[float]) -> list[float]:
    """Step along one grid at a time for as long as the error falls. `error` should remember its values."""
    here, previous = list(start), None
    while here != previous:
        previous = here
        for axis, direction in product(range(len(grids)), (-1, 1)):
            grid = grids[axis][::direction]
            for value in grid[grid.index(here[axis]) + 1 :]:
                there = [*here[:axis], value, *here[axis + 1 :]]
                if not error(*there) < (1 - 1e-4) * error(*here):
                    break
                here = there
    return here


def _pilot_rows(labels: Bits, rng: Generator) -> Indices:
    """A sample from few enough classes that its rows have classmates in it."""
    first_class = labels[:, rng.permutation(labels.shape[1])].argmax(axis=1)
    enough = np.sort(first_class)[:PILOT_ROWS][-1]
    pool = np.flatnonzero(first_class <= max(enough, PILOT_CLASSES))
    return pool[draw_rows(len(pool), PILOT_ROWS, rng)]


def _through_anchors(
    features: Matrix, labels: Bits, scaling: Transform, width: float, n_centres: int, rng: Generator
) -> Regression:
    aside = np.sort(draw_rows(len(labels), min(HELD_OUT_ROWS, max(len(labels) // 5, 1)), rng))
    members = labels.copy()
    members[aside] = False  # or the anchors would know the labels that judge them
    sample = scaling(features[draw_rows(len(labels), ROWS_PER_CENTRE * n_centres, rng)])
    parts = [_centres(sample, n_centres, rng), _means(members, features, scaling)]
    kernel = CauchyKernel(
        as_anchors(sparse.vstack(parts, "csr") if sparse.issparse(sample) else np.vstack(parts)), width
    )
    ridge = AnchoredRidge(features, labels, scaling, kernel, aside)
    [penalty] = descend(ridge.error, [PENALTIES], [PENALTIES[4]])
    return Regression(scaling.then(kernel), ridge.linear(penalty), aside, ridge.held_out(penalty))


def _centres(sample: Matrix, count: int, rng: Generator) -> Matrix:
    """One step of k-means from distinct rows. Means cover more of the space than as many single rows."""
    _, distinct = np.unique(sample @ rng.standard_normal(sample.shape[1]), return_index=True)
    seeds = as_anchors(sample[np.sort(distinct)[:count]]).astype(np.float32)
    nearest = squared_distances(sample.astype(np.float32), seeds).argmin(axis=1)
    return _means(nearest[:, None] == np.arange(seeds.shape[0]), sample, lambda rows: rows)


def _means(members: Bits, features: Matrix, scaling: Callable[[Matrix], Matrix]) -> Matrix:
    """The mean of the scaled rows in each group (a column of `members`) that has any."""
    sizes = members.sum(axis=0)
    totals = sum(
        sparse.csr_array(members[block], dtype=float).T @ scaling(features[block])
        for block in row_blocks(len(members), BLOCK)
    )
    totals = sparse.csr_array(totals) if sparse.issparse(totals) else np.asarray(totals)
    return scale_rows(totals[sizes > 0], 1 / sizes[sizes > 0])

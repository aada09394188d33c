"""Kernel ridge regression on one view, with every setting chosen on training rows that it left out.

The kernel is Cauchy's, 1 / (1 + |x - a|^2 / width). It mixes Gaussians of every width, so a coarse search
for its own width is enough. The large products run in single precision; encoding never does.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import linalg, sparse

from hashbench.core.arrays import Bits, Floats, Indices, Matrix, dense, row_blocks, scale_rows
from hashbench.core.transforms import Affine, Transform
from hashbench.methods.blocks.kernels import draw_rows, squared_distances
from hashbench.methods.prh.scalings import candidate_scalings

WIDTHS = [2 * 3.0**power for power in range(-5, 2)]  # in median squared distances
PENALTIES = [4.0**power for power in range(-5, 4)]
FIRST_TRIES = [(WIDTHS[4], PENALTIES[2]), (WIDTHS[4], PENALTIES[5])]
PILOT_ROWS, PILOT_CLASSES = 600, 24
CLOSE_CALL = 1.02  # a scaling whose pilot error is within this factor of the best is tried on all rows
HELD_OUT_ROWS = 2000
ROWS_PER_CENTRE = 4

DENSE_ANCHOR_VALUES = 2**24
BLOCK = 2048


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


@dataclass(frozen=True)
class CauchyKernel(Transform):
    """1 / (1 + |x - a|^2 / width) for each anchor a."""

    anchors: Matrix
    width: float

    def __call__(self, features: Matrix) -> Floats:
        return _cauchy(squared_distances(features, self.anchors), self.width)


def as_anchors(rows: Matrix) -> Matrix:
    """Dense, and by column as sparse products read them, unless a large vocabulary makes that too big."""
    return rows if rows.shape[0] * rows.shape[1] > DENSE_ANCHOR_VALUES else np.asfortranarray(dense(rows))


class ExactRidge:
    """Every row is an anchor. Widths are given in units of `spread`, the median squared distance.

    With A = (K + penalty I)^-1 the weights are A Y, and row i's residual, had it been left out, is
    (A Y)_i / A_ii.
    """

    def __init__(self, rows: Matrix, labels: Bits) -> None:
        self._anchors, self._labels = as_anchors(rows), labels
        distances = squared_distances(rows, self._anchors)
        self.spread = _median_apart(distances)
        self._distances = (distances / self.spread).clip(max=1e30).astype(np.float32)
        self._targets = (labels - labels.mean(axis=0)).astype(np.float32)
        self._solved: dict[tuple[float, float], tuple[Floats, Floats]] = {}

    def held_out(self, width: float, penalty: float) -> Floats:
        return self._labels - self._solve(width, penalty)[1]

    def error(self, width: float, penalty: float) -> float:
        return float(np.square(self._solve(width, penalty)[1]).sum())

    def model(self, width: float, penalty: float) -> tuple[CauchyKernel, Affine]:
        linear = Affine(self._solve(width, penalty)[0], -self._labels.mean(axis=0))
        return CauchyKernel(self._anchors, width * self.spread), linear

    def _solve(self, width: float, penalty: float) -> tuple[Floats, Floats]:
        if (width, penalty) not in self._solved:
            factor = _cholesky(_cauchy(self._distances.copy(), width), penalty)
            inverse, _ = linalg.lapack.strtri(factor, lower=True, overwrite_c=True)
            weights = (inverse.T @ (inverse @ self._targets)).astype(np.float64)
            self._solved[width, penalty] = weights, weights / np.einsum("ij,ij->j", inverse, inverse)[:, None]
        return self._solved[width, penalty]


class AnchoredRidge:
    """Minimises |Y - F W - b|^2 + penalty tr(W' K W), where F is the rows' kernel and K the anchors' own.

    F is never held whole. The rows `aside` judge each penalty, and join the rest for the final model.
    """

    def __init__(
        self, features: Matrix, labels: Bits, scaling: Transform, kernel: CauchyKernel, aside: Indices
    ) -> None:
        among_anchors = kernel(kernel.anchors)
        self._roughness = linalg.block_diag(among_anchors, 0.0)
        # This nearly centres F, without which single precision would not do for F'F.
        self._shift = among_anchors.mean(axis=0).astype(np.float32)
        self._kernel = scaling, CauchyKernel(kernel.anchors.astype(np.float32), kernel.width)
        self._aside = self._design(features[aside]), labels[aside].astype(np.float32)
        self._gram = np.zeros_like(self._roughness)
        self._moments = np.zeros((len(self._gram), labels.shape[1]))
        others = np.delete(np.arange(len(labels)), aside)
        for block in row_blocks(len(others), BLOCK):
            design = self._design(features[others[block]])
            self._gram += design.T @ design
            self._moments += design.T @ labels[others[block]].astype(np.float32)
        self._held_out: dict[float, Floats] = {}

    def held_out(self, penalty: float) -> Floats:
        if penalty not in self._held_out:
            weights = self._solve(self._gram, self._moments, penalty)
            self._held_out[penalty] = (self._aside[0] @ weights.astype(np.float32)).astype(np.float64)
        return self._held_out[penalty]

    def error(self, penalty: float) -> float:
        return float(np.square(self.held_out(penalty) - self._aside[1]).sum())

    def linear(self, penalty: float) -> Affine:
        design, targets = self._aside
        weights = self._solve(self._gram + design.T @ design, self._moments + design.T @ targets, penalty)
        return Affine(weights[:-1], self._shift @ weights[:-1] - weights[-1])

    def _design(self, features: Matrix) -> NDArray[np.float32]:
        scaling, kernel = self._kernel
        design = np.ones((features.shape[0], len(self._roughness)), dtype=np.float32)
        np.subtract(kernel(scaling(features).astype(np.float32)), self._shift, out=design[:, :-1])
        return design

    def _solve(self, gram: Floats, moments: Floats, penalty: float) -> Floats:
        rounding = 1e-6 * gram.diagonal()[:-1].mean() + 1e-9
        factor = _cholesky(gram + penalty * self._roughness, rounding)
        return linalg.cho_solve((factor, True), moments, check_finite=False)


def _cauchy(distances: NDArray[Any], width: float) -> NDArray[Any]:
    """In place, and in the precision of `distances`."""
    distances += float(width)
    return np.divide(float(width), distances, out=distances)


def _median_apart(distances: Floats) -> float:
    """The median squared distance between rows that differ, which no outlier moves."""
    some = distances[:: len(distances) // 64 + 1]
    apart = some[some > 1e-9 * np.quantile(some, 0.9) + 1e-12]  # rows are scaled, so this is rounding
    return float(np.median(apart)) if len(apart) else 1.0


def _cholesky(matrix: NDArray[Any], shift: float) -> NDArray[Any]:
    """The lower factor of matrix + shift I. The shift grows if rounding left the sum indefinite."""
    while True:
        shifted = matrix.copy().T  # symmetric, and now in LAPACK's order
        shifted[np.diag_indices_from(shifted)] += shift
        try:
            return linalg.cholesky(shifted, lower=True, overwrite_a=True, check_finite=False)
        except linalg.LinAlgError:
            if not np.isfinite(shifted.diagonal()).all():
                raise
            shift *= 10

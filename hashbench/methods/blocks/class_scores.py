"""Kernel ridge regression of labels on one view, with its settings chosen on training rows that it left out.

The kernel is Cauchy's, 1 / (1 + |x - a|^2 / width). It mixes Gaussians of every width, so a coarse
search for its own width is enough.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import linalg, sparse

from hashbench.core.arrays import Bits, Floats, Indices, Matrix, dense, row_blocks, scale_rows
from hashbench.core.transforms import Affine, Chain, Transform
from hashbench.methods.blocks.kernels import draw_rows, squared_distances
from hashbench.methods.blocks.scalings import Scaling, candidate_scalings

WIDTHS = 3.0 ** np.arange(-4, 3) * 2 / 3  # in median squared distances
PENALTIES = 4.0 ** np.arange(-5, 4)
USUAL_WIDTH, LIGHT_PENALTY, HEAVY_PENALTY = 4, 2, 5  # places in those grids
PILOT_ROWS, PILOT_CLASSES = 600, 24
HELD_OUT_ROWS = 2000
ROWS_PER_ANCHOR = 4  # that are averaged into the anchors
DENSE_ANCHOR_VALUES = 2**24
BLOCK = 2048

Setting = tuple[int, int]  # places in WIDTHS and PENALTIES


@dataclass(frozen=True)
class CauchyKernel(Transform):
    anchors: Matrix
    width: float

    def __call__(self, features: Matrix) -> Floats:
        return _cauchy(squared_distances(features, self.anchors), self.width)


class Regression(NamedTuple):
    """`kernel`, then `linear`, estimates a row's labels. `held_out` has unbiased estimates for `rows`."""

    kernel: Transform
    linear: Affine
    rows: Indices
    held_out: Floats


def regress_labels(features: Matrix, labels: Bits, n_anchors: int, rng: Generator) -> Regression:
    """Exact regression if every row can be an anchor; otherwise linear in the number of rows."""
    pilot = _pilot_rows(labels, rng)
    scaling, spread, setting = _choose_on_pilot(features[pilot], labels[pilot])
    if len(labels) > n_anchors:
        anchors = _centres(features, scaling, n_anchors, rng)
        kernel = CauchyKernel(anchors, spread * WIDTHS[setting[0]])
        return _regress_on_anchors(features, labels, scaling, kernel, rng)
    rows = scaling(features)
    problem = LeaveOneOut(rows, labels, spread)
    setting = _descend(problem.error, setting)
    weights, residuals = problem.solve(setting)
    kernel = CauchyKernel(_stored(rows), spread * WIDTHS[setting[0]])
    linear = Affine(weights, -labels.mean(axis=0))
    return Regression(scaling.then(kernel), linear, np.arange(len(labels)), labels - residuals)


class LeaveOneOut:
    """With A = (K + penalty I)^-1, the weights are A Y, and leaving out row i leaves (A Y)_i / A_ii."""

    def __init__(self, rows: Matrix, labels: Bits, spread: float | None = None) -> None:
        distances = squared_distances(rows, _stored(rows))
        self.spread = spread or _median_apart(distances)
        self._distances = (distances / self.spread).clip(max=1e30).astype(np.float32)
        self._targets = (labels - labels.mean(axis=0)).astype(np.float32)
        self._solved: dict[Setting, tuple[Floats, Floats]] = {}

    def solve(self, setting: Setting) -> tuple[Floats, Floats]:
        """The weights, and each row's residual when it is left out."""
        if setting not in self._solved:
            kernel = _cauchy(self._distances.copy(), WIDTHS[setting[0]])
            factor = _cholesky(kernel, PENALTIES[setting[1]])
            inverse, _ = linalg.lapack.strtri(factor, lower=True, overwrite_c=True)
            weights = (inverse.T @ (inverse @ self._targets)).astype(np.float64)
            self._solved[setting] = weights, weights / np.einsum("ij,ij->j", inverse, inverse)[:, None]
        return self._solved[setting]

    def error(self, setting: Setting) -> float:
        return float(np.square(self.solve(setting)[1]).sum())


def _pilot_rows(labels: Bits, rng: Generator) -> Indices:
    """A sample from few enough classes that its rows have classmates in it."""
    turn = rng.permutation(labels.shape[1])
    first_class = labels[:, turn].argmax(axis=1)
    enough = np.sort(first_class)[:PILOT_ROWS][-1]
    pool = np.flatnonzero(first_class <= max(enough, PILOT_CLASSES))
    return pool[draw_rows(len(pool), PILOT_ROWS, rng)]


def _choose_on_pilot(features: Matrix, labels: Bits) -> tuple[Scaling, float, Setting]:
    labels = labels[:, labels.any(axis=0)]
    trials = [
        (scaling, problem, (USUAL_WIDTH, penalty))
        for scaling in candidate_scalings(features)
        for problem in [LeaveOneOut(scaling(features), labels)]
        for penalty in (LIGHT_PENALTY, HEAVY_PENALTY)
    ]
    scaling, problem, setting = min(trials, key=lambda trial: trial[1].error(trial[2]))
    return scaling, problem.spread, _descend(problem.error, setting)


def _descend(error: Callable[[Setting], float], start: Setting, *, widths: bool = True) -> Setting:
    """Walk the grid, one direction at a time, for as long as the error falls."""
    moves = [(0, -1), (0, 1), (-1, 0), (1, 0)] if widths else [(0, -1), (0, 1)]
    here, previous = start, None
    while here != previous:
        previous = here
        for across, up in moves:
            while True:
                there = here[0] + across, here[1] + up
                inside = 0 <= there[0] < len(WIDTHS) and 0 <= there[1] < len(PENALTIES)
                if not inside or error(there) >= error(here) * (1 - 1e-4):
                    break
                here = there
    return here


def _centres(features: Matrix, scaling: Scaling, count: int, rng: Generator) -> Matrix:
    """One step of k-means on a sample. Means cover more of the space than as many single rows."""
    sample = scaling(features[draw_rows(features.shape[0], ROWS_PER_ANCHOR * count, rng)])
    _, distinct = np.unique(sample @ rng.standard_normal(sample.shape[1]), return_index=True)
    seeds = _stored(sample[np.sort(distinct)[:count]]).astype(np.float32)
    nearest = squared_distances(sample.astype(np.float32), seeds).argmin(axis=1)
    _, cluster, sizes = np.unique(nearest, return_inverse=True, return_counts=True)
    members = sparse.csr_array((np.ones(len(cluster)), (cluster, np.arange(len(cluster)))))
    return _stored(scale_rows(members @ sample, 1 / sizes))


def _regress_on_anchors(
    features: Matrix, labels: Bits, scaling: Scaling, kernel: CauchyKernel, rng: Generator
) -> Regression:
    """Minimises |Y - F W - b|^2 + penalty tr(W' K W): F is the rows' kernel, and K the anchors' own."""
    among_anchors = kernel(kernel.anchors)
    shift = among_anchors.mean(axis=0)  # nearly centres F, so that single precision is enough for F'F
    quick_kernel = CauchyKernel(kernel.anchors.astype(np.float32), kernel.width)
    roughness = linalg.block_diag(among_anchors, 0.0)

    def design(rows: Indices) -> NDArray[np.float32]:
        block = np.ones((len(rows), len(roughness)), dtype=np.float32)
        values = quick_kernel(scaling(features[rows]).astype(np.float32))
        np.subtract(values, shift.astype(np.float32), out=block[:, :-1])
        return block

    gram, moments = np.zeros_like(roughness), np.zeros((len(roughness), labels.shape[1]))

    def include(rows: Indices, block: NDArray[np.float32]) -> None:
        gram[:] += block.T @ block
        moments[:] += block.T @ labels[rows].astype(np.float32)

    def solve(penalty: float) -> Floats:
        rounding = 1e-6 * gram.diagonal()[:-1].mean() + 1e-9
        factor = _cholesky(gram + penalty * roughness, rounding)
        return linalg.cho_solve((factor, True), moments, check_finite=False)

    aside = np.sort(draw_rows(len(labels), min(HELD_OUT_ROWS, max(len(labels) // 5, 1)), rng))
    others = np.setdiff1d(np.arange(len(labels)), aside, assume_unique=True)
    for block in row_blocks(len(others), BLOCK):
        include(others[block], design(others[block]))
    aside_design = design(aside)

    @cache
    def held_out(penalty: int) -> Floats:
        return (aside_design @ solve(PENALTIES[penalty]).astype(np.float32)).astype(np.float64)

    def error(setting: Setting) -> float:
        return float(np.square(held_out(setting[1]) - labels[aside]).sum())

    _, penalty = _descend(error, (0, HEAVY_PENALTY - 1), widths=False)
    include(aside, aside_design)
    weights = solve(PENALTIES[penalty])
    linear = Affine(weights[:-1], shift @ weights[:-1] - weights[-1])
    return Regression(Chain((scaling, kernel)), linear, aside, held_out(penalty))


def _cauchy(distances: NDArray[Any], width: float) -> NDArray[Any]:
    """In place, and in the precision of `distances`."""
    distances += float(width)
    return np.divide(float(width), distances, out=distances)


def _median_apart(distances: Floats) -> float:
    """The median squared distance between rows that differ, which no outlier moves."""
    some = distances[:100]
    apart = some[some > 1e-9 * np.median(some.max(axis=1).clip(max=np.quantile(some, 0.99)))]
    return float(np.median(apart)) if len(apart) else 1.0


def _cholesky(matrix: NDArray[Any], shift: float) -> NDArray[Any]:
    """The lower factor of matrix + shift I. The shift grows if rounding left the sum indefinite."""
    while True:
        shifted = matrix.copy().T  # symmetric, and now in LAPACK's order
        shifted[np.diag_indices_from(shifted)] += shift
        try:
            return linalg.cholesky(shifted, lower=True, overwrite_a=True, check_finite=False)
        except linalg.LinAlgError:
            shift *= 10


def _stored(anchors: Matrix) -> Matrix:
    """Dense, and by column as sparse products read them, unless a large vocabulary makes that too big."""
    if anchors.shape[0] * anchors.shape[1] > DENSE_ANCHOR_VALUES:
        return anchors
    return np.asfortranarray(dense(anchors))

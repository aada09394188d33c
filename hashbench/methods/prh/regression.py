"""Kernel ridge regression on one view, with every setting chosen on training rows that it left out.

The kernel is Cauchy's, 1 / (1 + |x - a|^2 / width). It mixes Gaussians of every width, so a coarse search
for its own width is enough. The large products run in single precision.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import linalg, sparse

from hashbench.core.arrays import (
    Bits,
    Floats,
    Indices,
    Matrix,
    Singles,
    dense,
    row_blocks,
    scale_rows,
    squared_lengths,
)
from hashbench.core.transforms import Affine, Chain, Transform
from hashbench.methods.blocks.kernels import draw_rows, squared_distances
from hashbench.methods.prh.scalings import candidate_scalings

WIDTHS = [2 * 3.0**power for power in range(-5, 2)]  # in median squared distances
PENALTIES = [4.0**power for power in range(-5, 4)]
FIRST_TRIES = [(WIDTHS[4], PENALTIES[2]), (WIDTHS[4], PENALTIES[5])]
PILOT_ROWS, PILOT_CLASSES = 600, 24
CLOSE_CALL = 1.02  # a family's runner-up is tried again if its pilot error is within this factor of the best
TIE = 1.001  # topics may be nearly all noise, so within this factor the smoother, reduced view wins
SECOND_TRIAL_ROWS = 2000  # if there are more rows than anchors
HELD_OUT_ROWS = 3000
GRAM_WORK = 2e10  # items x anchors^2, down to the fewest anchors
FEWEST_ANCHORS = 1000
ROWS_PER_CENTRE = 4
DENSE_ANCHOR_VALUES = 2**24
BLOCK = 2048

Targets = Bits | Floats  # labels, or real values
Sample = tuple[Matrix, Targets]


@dataclass(frozen=True)
class CauchyKernel(Transform):
    """1 / (1 + |x - a|^2 / width) for each anchor a."""

    anchors: Matrix
    width: float

    def __call__(self, features: Matrix) -> Floats:
        return _cauchy(squared_distances(features, self.anchors), self.width)


@dataclass(frozen=True)
class KernelExpansion(Transform):
    """`kernel`, then `linear`, several times faster, in single precision. The anchors must be dense."""

    kernel: CauchyKernel
    linear: Affine

    def __call__(self, features: Matrix) -> Floats:
        from hashbench.methods.prh.expansion import expand_dense, expand_sparse

        anchors, weights = self._tiles
        n_rows, n_dims = features.shape
        ends = np.column_stack([squared_lengths(features), np.ones(n_rows)])
        if isinstance(features, np.ndarray):
            rows = np.zeros((n_rows, anchors.shape[1]), np.float32)
            rows[:, :n_dims], rows[:, n_dims : n_dims + 2] = features, ends
            outputs = expand_dense(rows, anchors, weights)
        else:
            joined = sparse.hstack([features, sparse.csr_array(ends)], "csr", np.float32)
            places = joined.indices.astype(np.intp), joined.indptr.astype(np.intp)
            outputs = expand_sparse(joined.data, *places, anchors, weights)
        return outputs.astype(np.float64) - self.linear.offset

    @cached_property
    def _tiles(self) -> tuple[Singles, Singles]:
        """Anchors whose product with [x, |x|^2, 1] is 1 + |x - a|^2 / width, and their weights."""
        from hashbench.methods.prh.expansion import TILE, UNROLLED

        anchors, width = dense(self.kernel.anchors), self.kernel.width
        lengths = squared_lengths(anchors)
        # Rounding grows with the lengths. This margin keeps it from taking a denominator down to zero.
        constants = lengths + np.maximum(width, 1e-5 * lengths)
        terms = np.column_stack([-2 * anchors, np.ones_like(lengths), constants]) / width
        spare = (0, -len(terms) % TILE)  # filled with copies that have no weight
        terms = np.pad(np.pad(terms, [spare, (0, 0)], "edge"), [(0, 0), (0, -terms.shape[1] % UNROLLED)])

        def tiled(rows: Floats) -> Singles:
            return np.ascontiguousarray(rows.reshape(-1, TILE, rows.shape[1]).transpose(0, 2, 1), np.float32)

        return tiled(terms), tiled(np.pad(self.linear.weights, [spare, (0, 0)]))


class Regression(NamedTuple):
    """`scaling`, `kernel` and `linear` in turn estimate a row's targets."""

    scaling: Transform
    kernel: CauchyKernel
    linear: Affine
    rows: Indices
    held_out: Floats  # for each of `rows`, the estimate of a fit without it

    def function(self) -> Transform:
        """The three as one map."""
        return Chain((self.scaling, self.kernel, self.linear))

    def quick_function(self) -> Transform:
        """The same in single precision. That is too coarse for a search, which magnifies rounding."""
        if sparse.issparse(self.kernel.anchors):
            return self.function()
        return self.scaling.then(KernelExpansion(self.kernel, self.linear))


def default_anchors(n_items: int) -> int:
    """Every item up to 2,714 of them; then fewer, for constant work, down to 1,000."""
    return max(int((GRAM_WORK / n_items) ** 0.5), FEWEST_ANCHORS)


def regress(
    features: Matrix, targets: Targets, n_anchors: int | None, rng: Generator, turns: Floats | None = None
) -> Regression:
    """Exact if every row can be an anchor; otherwise linear in the number of rows.

    Then only some rows get left-out estimates: those with the lowest `turns`, or by default random ones.
    """
    n_items = len(targets)
    n_anchors = n_anchors or default_anchors(n_items)
    families, pilot = candidate_scalings(features, rng), _sample(features, targets, PILOT_ROWS, rng)
    exact = n_items <= n_anchors
    trial = (features, targets) if exact else _sample(features, targets, SECOND_TRIAL_ROWS, rng)
    # A few rows can rank the scalings of one family, but reduced ones show their worth only on more.
    choice, *reduced = (_choose(family, pilot, trial) for family in families)
    allowance = 1.0 if targets.dtype == bool else TIE
    if reduced and reduced[0].error() < allowance * choice.error():
        choice = reduced[0]
    scaling, ridge, (width, penalty) = choice
    if exact:
        kernel, linear = ridge.model(width, penalty)
        return Regression(scaling, kernel, linear, np.arange(n_items), ridge.held_out(width, penalty))
    n_aside = min(HELD_OUT_ROWS, n_items // 2)
    aside = np.sort(draw_rows(n_items, n_aside, rng) if turns is None else np.argsort(turns)[:n_aside])
    return _through_anchors(features, targets, scaling, width * ridge.spread, penalty, n_anchors, aside, rng)


class _Choice(NamedTuple):
    scaling: Transform
    ridge: "ExactRidge"
    setting: list[float]  # the width and the penalty

    def error(self) -> float:
        return self.ridge.error(*self.setting)


def _choose(family: list[Transform], pilot: Sample, trial: Sample) -> _Choice:
    """The best scaling and setting on the pilot's rows; then, from there, on the trial's."""
    pilots = [ExactRidge(scaling(pilot[0]), pilot[1]) for scaling in family]
    errors = np.array([min(ridge.error(*setting) for setting in FIRST_TRIES) for ridge in pilots])
    leaders = np.argsort(errors, kind="stable")[:2]
    best = pilots[leaders[0]]
    start = descend(best.error, [WIDTHS, PENALTIES], min(FIRST_TRIES, key=lambda pair: best.error(*pair)))
    close = (family[place] for place in leaders if errors[place] <= CLOSE_CALL * errors.min())
    finalists = (_Choice(scaling, ExactRidge(scaling(trial[0]), trial[1]), start) for scaling in close)
    winner = min(finalists, key=_Choice.error)
    return winner._replace(setting=descend(winner.ridge.error, [WIDTHS, PENALTIES], start))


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


def _sample(features: Matrix, targets: Targets, count: int, rng: Generator) -> Sample:
    """With labels, the rows come from few enough classes that they have classmates in the sample."""
    pool = np.arange(len(targets))
    if targets.dtype == bool:
        first_class = targets[:, rng.permutation(targets.shape[1])].argmax(axis=1)
        pool = pool[first_class <= max(np.sort(first_class)[:count][-1], PILOT_CLASSES)]
    rows = pool[draw_rows(len(pool), count, rng)]
    return features[rows], targets[rows][:, targets[rows].any(axis=0)]


def _through_anchors(
    features: Matrix,
    targets: Targets,
    scaling: Transform,
    width: float,
    penalty: float,
    n_centres: int,
    aside: Indices,
    rng: Generator,
) -> Regression:
    n_items = len(targets)
    sample = scaling(features[draw_rows(n_items, ROWS_PER_CENTRE * n_centres, rng)])
    parts = [_centres(sample, n_centres, rng)]
    if targets.dtype == bool:
        members = targets.astype(bool)
        members[aside] = False  # or the classes' means would know the labels that judge them
        parts.append(_means(members, features, scaling))
    anchors = sparse.vstack(parts, "csr") if sparse.issparse(sample) else np.vstack(parts)
    kernel = CauchyKernel(_as_anchors(anchors), width)
    ridge = AnchoredRidge(features, targets, scaling, kernel, aside)
    [penalty] = descend(ridge.error, [PENALTIES], [penalty])
    return Regression(scaling, kernel, ridge.linear(penalty), aside, ridge.held_out(penalty))


def _centres(sample: Matrix, count: int, rng: Generator) -> Matrix:
    """One step of k-means from distinct rows. Means cover more of the space than as many single rows."""
    _, distinct = np.unique(sample @ rng.standard_normal(sample.shape[1]), return_index=True)
    seeds = _as_anchors(sample[np.sort(distinct)[:count]]).astype(np.float32)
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


class ExactRidge:
    """Every row is an anchor. Widths are given in units of `spread`, the median squared distance.

    With A = (K + penalty I)^-1 the weights are A Y, and row i's residual, had it been left out, is
    (A Y)_i / A_ii.
    """

    def __init__(self, rows: Matrix, targets: Targets) -> None:
        self._anchors, self._targets = _as_anchors(rows), targets
        distances = squared_distances(rows, self._anchors)
        self.spread = _median_apart(distances)
        self._distances = (distances / self.spread).clip(max=1e30).astype(np.float32)
        self._centred = (targets - targets.mean(axis=0)).astype(np.float32)
        self._solved: dict[tuple[float, float], tuple[Floats, Floats]] = {}

    def held_out(self, width: float, penalty: float) -> Floats:
        """Each row's estimate, had it been left out."""
        return self._targets - self._solve(width, penalty)[1]

    def error(self, width: float, penalty: float) -> float:
        """The squared error of `held_out`."""
        return float(np.square(self._solve(width, penalty)[1]).sum())

    def model(self, width: float, penalty: float) -> tuple[CauchyKernel, Affine]:
        """The fit to all rows."""
        linear = Affine(self._solve(width, penalty)[0], -self._targets.mean(axis=0))
        return CauchyKernel(self._anchors, width * self.spread), linear

    def _solve(self, width: float, penalty: float) -> tuple[Floats, Floats]:
        if (width, penalty) not in self._solved:
            factor = _cholesky(_cauchy(self._distances.copy(), width), penalty)
            inverse, _ = linalg.lapack.strtri(factor, lower=True, overwrite_c=True)
            weights = (inverse.T @ (inverse @ self._centred)).astype(np.float64)
            self._solved[width, penalty] = weights, weights / np.einsum("ij,ij->j", inverse, inverse)[:, None]
        return self._solved[width, penalty]


class AnchoredRidge:
    """Minimises |Y - F W - b|^2 + penalty tr(W' K W), where F is the rows' kernel and K the anchors' own.

    F is never held whole. The rows `aside` judge each penalty: row i's residual, had it been left out, is
    its residual over 1 - h_i, where h_i = f_i (F'F + penalty K)^-1 f_i' is its leverage.
    """

    def __init__(
        self, features: Matrix, targets: Targets, scaling: Transform, kernel: CauchyKernel, aside: Indices
    ) -> None:
        among_anchors = kernel(kernel.anchors)
        self._roughness = linalg.block_diag(among_anchors, 0.0)
        # This nearly centres F, without which single precision would not do for F'F.
        self._shift = among_anchors.mean(axis=0).astype(np.float32)
        self._kernel = scaling, CauchyKernel(kernel.anchors.astype(np.float32), kernel.width)
        self._aside = self._design(features[aside]), targets[aside]
        self._gram = np.zeros_like(self._roughness)
        self._moments = np.zeros((len(self._gram), targets.shape[1]))
        for block in row_blocks(len(targets), BLOCK):
            design = self._design(features[block])
            self._gram += design.T @ design
            self._moments += design.T @ targets[block].astype(np.float32)
        self._solved: dict[float, tuple[Floats, Floats]] = {}

    def held_out(self, penalty: float) -> Floats:
        """The estimate for each row aside, had it been left out."""
        return self._aside[1] - self._solve(penalty)[1]

    def error(self, penalty: float) -> float:
        """The squared error of `held_out`."""
        return float(np.square(self._solve(penalty)[1]).sum())

    def linear(self, penalty: float) -> Affine:
        """The fit to all rows."""
        weights = self._solve(penalty)[0]
        return Affine(weights[:-1], self._shift @ weights[:-1] - weights[-1])

    def _design(self, features: Matrix) -> Singles:
        scaling, kernel = self._kernel
        design = np.ones((features.shape[0], len(self._roughness)), dtype=np.float32)
        np.subtract(kernel(scaling(features).astype(np.float32)), self._shift, out=design[:, :-1])
        return design

    def _solve(self, penalty: float) -> tuple[Floats, Floats]:
        if penalty not in self._solved:
            rounding = 1e-6 * self._gram.diagonal()[:-1].mean() + 1e-9
            factor = _cholesky(self._gram + penalty * self._roughness, rounding)
            weights = linalg.cho_solve((factor, True), self._moments, check_finite=False)
            design, targets = self._aside
            whitened = linalg.solve_triangular(
                factor.astype(np.float32), design.T, lower=True, check_finite=False
            )
            freedom = np.maximum(1 - squared_lengths(whitened.T), 1e-4).astype(np.float64)
            self._solved[penalty] = (
                weights,
                (targets - design @ weights.astype(np.float32)) / freedom[:, None],
            )
        return self._solved[penalty]


def _as_anchors(rows: Matrix) -> Matrix:
    """Dense, and by column as sparse products read them, unless a large vocabulary makes that too big."""
    return rows if rows.shape[0] * rows.shape[1] > DENSE_ANCHOR_VALUES else np.asfortranarray(dense(rows))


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

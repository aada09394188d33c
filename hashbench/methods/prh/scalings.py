"""Ways to rescale features before a kernel, none of which depends on the features' unit."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import sparse

from hashbench.core.arrays import Floats, Matrix, dense, stored_values, unit_rows
from hashbench.core.linalg import leading_eigenpairs
from hashbench.core.transforms import Affine, Transform
from hashbench.methods.blocks.kernels import draw_rows

KEPT_SPARSE_BELOW = (
    0.05  # the share of non-zero values under which a view is neither centred nor standardised
)
SAMPLE_ROWS, ROWS_FOR_AXES = 600, 3000
DAMPED_AXES = 48
KEPT_AXES = (40, 128)
FARTHEST = 1e9  # values are clipped here, so that their squares fit in single precision


@dataclass(frozen=True)
class Scaling(Transform):
    """(f(x / unit) - centre) * factors, where f may take signed square roots and make rows of length 1."""

    unit: float
    root: bool
    unit_length: bool
    factors: Floats
    centre: Floats | None  # None for a view that is kept sparse

    def __call__(self, features: Matrix) -> Matrix:
        rows = _reshaped(features, self.centre is None, self.unit, self.root, self.unit_length)
        values = stored_values(rows)
        if isinstance(rows, np.ndarray):
            values -= self.centre
            values *= self.factors
        else:
            values *= self.factors[rows.indices]
        np.clip(values, -FARTHEST, FARTHEST, out=values)
        return rows


@dataclass(frozen=True)
class Damping(Transform):
    """x - x A A': shrinks a few directions, so that they do not drown the rest in every distance."""

    axes: Floats

    def __call__(self, features: Matrix) -> Floats:
        return features - features @ self.axes @ self.axes.T


def damp_leading_axes(sample: Floats) -> Damping:
    """Brings the variance along each leading principal axis down to that along the last of them."""
    count = max(min(DAMPED_AXES, sample.shape[1] // 2, len(sample) // 4), 1)
    centred = sample - sample.mean(axis=0)
    variances, mixtures = leading_eigenpairs(centred @ centred.T, count)
    real = variances > 1e-9 * variances[0]  # the rest are rounding, if the rank is lower than `count`
    spreads = np.sqrt(variances[real])
    axes = centred.T @ mixtures[:, real] / spreads
    return Damping(axes * np.sqrt(1 - spreads.min(initial=np.inf) / spreads))


def singular_axes(rows: Matrix, count: int) -> tuple[Floats, Floats]:
    """Up to `count` leading right singular vectors, as columns, and the rows' spread along each."""
    from sklearn.utils.extmath import randomized_svd  # slow to import, and encoding does not need it

    _, values, axes = randomized_svd(
        rows.astype(np.float32), min(count, *rows.shape), n_iter=3, random_state=0
    )
    real = values > 1e-5 * values[0]
    return axes[real].T.astype(np.float64), values[real].astype(np.float64) / np.sqrt(rows.shape[0])


def _reductions(rows: Matrix) -> list[Affine]:
    """To the leading axes alone, half whitened. In counts of many words, the other axes are mostly noise."""
    counts = [count for count in KEPT_AXES if 2 * count <= min(rows.shape)]
    if not counts:
        return []
    axes, spreads = singular_axes(rows, counts[-1])
    weights = axes / np.sqrt(spreads * spreads.sum())
    return [Affine(np.ascontiguousarray(weights[:, :count])) for count in counts if count <= len(spreads)]


def candidate_scalings(features: Matrix, rng: Generator) -> list[list[Transform]]:
    """Features as they are, their roots, their roots in rows of length 1, standardised, and damped.

    A view of many dimensions has a second family, reduced to its leading axes.
    Whether a view is kept sparse follows from its values, so its storage has no effect on the codes.
    """
    rows_for_axes = features[draw_rows(features.shape[0], ROWS_FOR_AXES, rng)]
    sample = rows_for_axes[:SAMPLE_ROWS]
    n_items, n_dims = sample.shape
    sizes = np.abs(stored_values(sample))
    sizes = sizes[sizes > 0]
    unit = _typical(sizes)
    keep_sparse = len(sizes) < KEPT_SPARSE_BELOW * n_items * n_dims
    binary = not len(sizes) or sizes.min() == sizes.max()

    def scaling(root: bool = False, unit_length: bool = False, standardise: bool = False) -> Scaling:
        if keep_sparse:
            return Scaling(unit, root, unit_length, np.ones(n_dims), None)
        rows = dense(_reshaped(sample, False, unit, root, unit_length))
        factors = np.ones(n_dims)
        if standardise:
            varies = rows.min(axis=0) < rows.max(axis=0)
            factors = np.divide(1, rows.std(axis=0), out=np.zeros(n_dims), where=varies)
        centre = np.median(rows, axis=0)
        lengths = np.linalg.norm((rows - centre) * factors, axis=1)
        return Scaling(unit, root, unit_length, factors / _typical(lengths[lengths > 1e-12]), centre)

    candidates: list[Transform] = [scaling(), scaling(root=True, unit_length=True)]
    if not binary:
        candidates.append(scaling(root=True))
    if not keep_sparse:  # these would make the rarest words the loudest
        standardised = scaling(standardise=True)
        candidates += [standardised, standardised.then(damp_leading_axes(dense(standardised(sample))))]
    reduced: list[Transform] = [
        base.then(reduction) for base in candidates[:2] for reduction in _reductions(base(rows_for_axes))
    ]
    return [candidates, reduced] if reduced else [candidates]


def _typical(sizes: Floats) -> float:
    return float(np.median(sizes)) if len(sizes) else 1.0


def _reshaped(features: Matrix, keep_sparse: bool, unit: float, root: bool, unit_length: bool) -> Matrix:
    rows = sparse.csr_array(features, copy=True) if keep_sparse else np.array(dense(features))
    values = stored_values(rows)
    np.clip(values, -unit * 1e100, unit * 1e100, out=values)  # so that squares are finite
    values /= unit
    if root:
        np.copysign(np.sqrt(np.abs(values)), values, out=values)
    return unit_rows(rows) if unit_length else rows

"""Ways to rescale features before a kernel, none of which depends on the features' unit."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hashbench.core.arrays import Floats, Matrix, dense, stored_values, unit_rows
from hashbench.core.transforms import Transform

SPARSE_BELOW = 0.05  # the share of non-zero values under which sparse products are the quicker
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


def candidate_scalings(sample: Matrix) -> list[Scaling]:
    """Features as they are, their roots, their roots in rows of length 1, and standardised features.

    Whether a view is kept sparse follows from its values, so its storage has no effect on the codes.
    """
    n_items, n_dims = sample.shape
    sizes = np.abs(stored_values(sample))
    sizes = sizes[sizes > 0]
    unit = float(np.median(sizes)) if len(sizes) else 1.0
    keep_sparse = len(sizes) < SPARSE_BELOW * n_items * n_dims
    binary = not len(sizes) or sizes.min() == sizes.max()

    def scaling(root: bool = False, unit_length: bool = False, standardise: bool = False) -> Scaling:
        if keep_sparse:
            return Scaling(unit, root, unit_length, np.ones(n_dims), None)
        rows = dense(_reshaped(sample, False, unit, root, unit_length))
        factors = np.ones(n_dims)
        if standardise:
            varies = rows.min(axis=0) < rows.max(axis=0)
            factors = np.divide(1, rows.std(axis=0), out=np.zeros(n_dims), where=varies)
        return Scaling(unit, root, unit_length, factors, np.median(rows, axis=0))

    candidates = [scaling(), scaling(root=True, unit_length=True)]
    if not binary:
        candidates.append(scaling(root=True))
    if not keep_sparse:  # it would make the rarest words the loudest
        candidates.append(scaling(standardise=True))
    return candidates


def _reshaped(features: Matrix, keep_sparse: bool, unit: float, root: bool, unit_length: bool) -> Matrix:
    rows = sparse.csr_array(features, copy=True) if keep_sparse else np.array(dense(features))
    values = stored_values(rows)
    values /= unit
    if root:
        np.copysign(np.sqrt(np.abs(values)), values, out=values)
    return unit_rows(rows) if unit_length else rows

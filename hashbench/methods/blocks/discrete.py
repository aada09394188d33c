"""Steps for methods that keep a matrix of +1 and -1 while they train."""

import numpy as np
from scipy import linalg, sparse

from hashbench.core.arrays import Bits, Floats, Matrix
from hashbench.core.linalg import SPARSE_BELOW, Features, Ridge, polar, signs
from hashbench.core.transforms import Affine


def best_rotation(latent: Floats, codes: Floats, previous: Floats) -> Floats:
    """The orthogonal R that minimises |B - V R|^2."""
    return rotation_for((latent.T @ codes).astype(np.float64), previous)


def rotation_for(agreement: Floats, previous: Floats) -> Floats:
    """`best_rotation`, given V'B.

    Repeated bits leave many minimisers. It takes the one nearest `previous`, or rounding error would choose.
    """
    return polar(agreement + 1e-9 * np.abs(agreement).max() * previous)


def flips(before: Bits, after: Bits) -> Matrix:
    """The change in a matrix of +1 and -1. It is sparse if few bits flip, so a product with it is cheap."""
    flipped = np.flatnonzero(before != after)
    if len(flipped) >= SPARSE_BELOW * after.size:
        return signs(after, np.float32) - signs(before, np.float32)
    steps = 2 * signs(after.ravel()[flipped], np.float32)
    return sparse.csr_array((steps, divmod(flipped, after.shape[1])), after.shape)


def nearest_whitened(targets: Floats) -> Floats:
    """The V that maximises tr(V' Z), among those with centred columns and V' V = n I.

    The constant goes first in the QR decomposition, so that V is orthogonal to it whatever Z's rank.
    """
    basis, triangle = linalg.qr(np.c_[np.ones(len(targets)), targets], mode="economic", check_finite=False)
    return basis[:, 1:] @ (np.sqrt(len(targets)) * polar(triangle[1:, 1:]))


class CodeRegression:
    """Ridge regressions of the codes on every view. Only the bits that have changed are fitted again."""

    def __init__(self, features: dict[str, Features], penalty: float, codes: Floats) -> None:
        self._regressions = {name: Ridge(x, penalty) for name, x in features.items()}
        self._weights = {name: np.zeros((x.n_dims, codes.shape[1])) for name, x in features.items()}
        self._codes = np.zeros_like(codes)
        self.predictions = np.zeros_like(codes)  # sum_t X_t W_t
        self.refit(codes)

    def refit(self, codes: Floats) -> bool:
        """Whether any bit has changed."""
        changed = np.flatnonzero((codes != self._codes).any(axis=0))
        if changed.size:
            self._codes, targets = codes, codes.take(changed, axis=1)
            predictions = np.zeros_like(targets)
            for name, regression in self._regressions.items():
                self._weights[name][:, changed] = weights = regression.weights(targets)
                predictions += regression.features @ weights
            self.predictions[:, changed] = predictions
        return bool(changed.size)

    def cost(self) -> float:
        """sum_t |B - X_t W_t|^2 + penalty |W_t|^2, shortened by the normal equations."""
        return len(self._regressions) * self._codes.size - float(np.vdot(self._codes, self.predictions))

    def hash_function(self, view: str) -> Affine:
        """x W_t, for the view of that name."""
        return self._regressions[view].features.projection(self._weights[view])

"""The kernel of SDH and SRLCH: Gaussian, between rows of length 1, with a constant column."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import DTypeLike

from hashbench.core.arrays import Floats, Matrix, dense, reciprocal, squared_lengths, unit_rows
from hashbench.core.transforms import Transform
from hashbench.methods.blocks.kernels import draw_rows


@dataclass(frozen=True)
class UnitKernel(Transform):
    """exp(-|u - a|^2 / width) for each anchor a, and then 1. u is x - origin at length 1, or else zero."""

    origin: Floats
    anchors: Floats
    width: float

    def __call__(self, features: Matrix, dtype: DTypeLike = np.float64) -> Floats:
        """Map each row by itself. Training may ask for float32."""
        # The origin is taken from the products, so that sparse rows stay sparse.
        sizes = squared_lengths(features) + self.origin @ self.origin
        squares = sizes - 2 * (features @ self.origin)
        squares[squares <= 1e-14 * sizes] = 0
        anchors = np.vstack([self.anchors, np.zeros_like(self.origin)])
        products = features @ anchors.T
        products -= anchors @ self.origin
        exponents = products.astype(dtype, copy=False)
        exponents *= (2 / self.width * reciprocal(np.sqrt(squares))).astype(dtype)[:, None]
        exponents -= ((squares > 0) / self.width).astype(dtype)[:, None]
        exponents -= (squared_lengths(anchors) / self.width).astype(dtype)
        exponents[:, -1] = 0
        return np.exp(exponents, out=exponents)


def unit_kernel(features: Matrix, count: int, sigma: float, rng: Generator, *, centre: bool) -> UnitKernel:
    """A kernel of deviation `sigma` on random training rows."""
    n_items, n_dims = features.shape
    origin = features.mean(axis=0) if centre else np.zeros(n_dims)
    anchors = dense(features[draw_rows(n_items, count, rng)])
    return UnitKernel(origin, unit_rows(anchors - origin), 2 * sigma**2)

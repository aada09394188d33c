"""Dense linear algebra on features that may be sparse: centring, ridge, principal axes, Procrustes."""

from functools import cached_property

import numpy as np
from scipy import linalg

from hashbench.core.arrays import Floats, Matrix, dense
from hashbench.core.transforms import Affine


class Features:
    """A training matrix X, less its column means if `centre`. Sparse rows are never made dense."""

    def __init__(self, matrix: Matrix, *, centre: bool = True) -> None:
        self.n_items, self.n_dims = matrix.shape
        self.mean: Floats = matrix.mean(axis=0) if centre else np.zeros(self.n_dims)
        # Dense rows are centred outright, since a large mean would cancel digits in every product.
        self._outright = centre and isinstance(matrix, np.ndarray)
        self._implicit = centre and not self._outright
        self._rows = matrix - self.mean if self._outright else matrix

    def __matmul__(self, weights: Floats) -> Floats:
        """X W."""
        product = self._rows @ weights
        if self._implicit:
            product -= self.mean @ weights
        return product

    def cross(self, targets: Floats) -> Floats:
        """X' Z."""
        product = self._rows.T @ targets
        if self._implicit:
            product -= np.multiply.outer(self.mean, targets.sum(axis=0))
        return product

    @cached_property
    def gram(self) -> Floats:
        """X' X."""
        gram = dense(self._rows.T @ self._rows)
        return gram - self.n_items * np.outer(self.mean, self.mean) if self._implicit else gram

    def projection(self, weights: Floats) -> Affine:
        """The map that does to a new row what `self @ weights` does to the training rows."""
        return Affine(weights, self.mean @ weights)


class Ridge:
    """Minimises |Z - X W|^2 + penalty |W|^2 for one X and many Z. The Gram matrix is factored once."""

    def __init__(self, features: Features, penalty: float) -> None:
        self.features = features
        self._factor = factor_regularised(features.gram, penalty)

    def solve(self, moments: Floats) -> Floats:
        """W, given X' Z."""
        return linalg.cho_solve(self._factor, moments, check_finite=False)

    def weights(self, targets: Floats) -> Floats:
        return self.solve(self.features.cross(targets))

    def projection(self, targets: Floats) -> Affine:
        return self.features.projection(self.weights(targets))


def factor_regularised(gram: Floats, penalty: float) -> tuple[Floats, bool]:
    """The lower Cholesky factor of gram + penalty I, as `cho_solve` takes it.

    A penalty below the rounding error of `gram` is raised to it, or a singular `gram` would not factor.
    """
    rounding = len(gram) * np.finfo(float).eps * gram.diagonal().max(initial=0.0)
    shifted = gram + (max(penalty, rounding) or 1.0) * np.eye(len(gram))
    return linalg.cholesky(shifted, lower=True, overwrite_a=True, check_finite=False), True


def solve_regularised(gram: Floats, moments: Floats, penalty: float) -> Floats:
    """(gram + penalty I)^-1 moments."""
    return linalg.cho_solve(factor_regularised(gram, penalty), moments, check_finite=False)


def leading_eigenpairs(symmetric: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues, in falling order, and their eigenvectors as columns."""
    size = len(symmetric)
    values, vectors = linalg.eigh(symmetric, subset_by_index=(size - count, size - 1), check_finite=False)
    return values[::-1], with_fixed_signs(vectors[:, ::-1])


def with_fixed_signs(vectors: Floats) -> Floats:
    """Columns whose largest entry is positive, so that a solver's choice of sign does not reach the codes."""
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    return vectors * np.where(largest < 0, -1.0, 1.0)


def polar(matrix: Floats) -> Floats:
    """The nearest matrix with orthonormal columns: P Q', where matrix = P S Q'. It solves Procrustes."""
    left, _, right = linalg.svd(matrix, full_matrices=False, check_finite=False)
    return left @ right


def random_rotation(size: int, rng: np.random.Generator) -> Floats:
    return polar(rng.standard_normal((size, size)))


def signs(values: Floats) -> Floats:
    """+1 where a value is positive, else -1."""
    return (values > 0) * 2.0 - 1.0

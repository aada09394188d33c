"""The lowest eigenvectors of large symmetric matrices, given as sums of sparse and low-rank parts."""

from inspect import signature
from typing import Any

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, eigsh

from hashbench.core.arrays import Floats, Matrix, dense
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import Features, factor_regularised, leading_eigenpairs, with_fixed_signs

DENSE_UP_TO = 300  # items; below this, or for over a fifth of the spectrum, LAPACK beats Lanczos


def symmetric_operator(size: int, apply: Any) -> LinearOperator:
    """`apply` takes a vector or a matrix. Operators can be added, scaled and multiplied with `@`."""
    return LinearOperator((size, size), matvec=apply, rmatvec=apply, matmat=apply, dtype=np.float64)


def minus_low_rank(matrix: Any, *factors: Matrix) -> LinearOperator:
    """matrix - F F' - G G' - ..., for dense or sparse factors F, G, ..."""
    pairs = [(factor, factor.T) for factor in factors]

    def apply(vectors: Floats) -> Floats:
        product = matrix @ vectors
        for factor, transposed in pairs:
            product = product - factor @ (transposed @ vectors)
        return product

    return symmetric_operator(matrix.shape[0], apply)


def ridge_factor(features: Features, penalty: float) -> Floats:
    """F with F F' = X (X'X + penalty I)^-1 X'. Ridge regression on X fits z at a cost of z'(I - F F')z."""
    lower, _ = factor_regularised(features.gram, penalty)
    return features @ linalg.solve_triangular(lower, np.eye(len(lower)), lower=True, check_finite=False).T


def lowest_eigenpairs(
    matrix: Any, count: int, *, orthogonal_to: Matrix | None = None, tolerance: float = 1e-9
) -> tuple[Floats, Floats]:
    """The smallest eigenvalues, in rising order, and their eigenvectors as columns.

    `matrix` is positive semi-definite: dense, sparse or an operator. `orthogonal_to` has orthonormal
    columns, and the search stays outside their span. Lanczos can miss copies of a repeated eigenvalue, so
    pass a Laplacian's null space there. `tolerance` bounds the residuals, relative to the matrix's norm.
    """
    size = matrix.shape[0]
    excluded = np.empty((size, 0)) if orthogonal_to is None else orthogonal_to
    available = size - excluded.shape[1]
    if count > available:
        raise Unsupported(f"needs {count} eigenvectors, but {size} training items give only {available}")
    rng = np.random.default_rng(0)  # the start moves the answer only within the tolerance
    shift = 2 * _norm_estimate(matrix, rng) or 1.0
    excluded_rows = excluded.T

    def outside(vectors: Floats) -> Floats:
        return vectors - excluded @ (excluded_rows @ vectors) if excluded.shape[1] else vectors

    def flipped(vectors: Floats) -> Floats:
        """The wanted eigenvalues become the largest, and the excluded ones zero."""
        vectors = outside(vectors)
        return outside(shift * vectors - dense(matrix @ vectors))

    if size <= DENSE_UP_TO or count > available // 5:
        values, vectors = leading_eigenpairs(flipped(np.eye(size)), count)
        return shift - values, vectors
    start = outside(rng.standard_normal(size))
    basis_size = min(available, max(2 * count + 1, 40))
    # ARPACK draws a new vector when it runs out of directions. SciPy lets that be seeded from 1.17 on.
    seeded = {"rng": rng} if "rng" in signature(eigsh).parameters else {}
    operator = symmetric_operator(size, flipped)
    values, vectors = eigsh(operator, count, which="LA", v0=start, ncv=basis_size, tol=tolerance, **seeded)
    return shift - values[::-1], with_fixed_signs(vectors[:, ::-1])


def _norm_estimate(matrix: Any, rng: np.random.Generator) -> float:
    """By power iteration, which after these steps is well within a factor of two."""
    vector, length = rng.standard_normal(matrix.shape[0]), 1.0
    for _ in range(20):
        vector = matrix @ (vector / (length or 1.0))
        length = float(np.linalg.norm(vector))
    return length

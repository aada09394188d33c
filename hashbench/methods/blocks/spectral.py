"""The lowest eigenvectors of large symmetric matrices, given as sums of sparse and low-rank parts."""

from inspect import signature
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from hashbench.core.arrays import Floats, Matrix, dense
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import (
    Features,
    factor_regularised,
    leading_eigenpairs,
    solve_regularised,
    with_fixed_signs,
)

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
    _check_count(count, size, available)
    rng = np.random.default_rng(0)  # the start moves the answer only within the tolerance
    shift = 2 * _norm_estimate(matrix, rng) or 1.0
    excluded_rows = excluded.T

    def outside(vectors: Floats) -> Floats:
        return vectors - excluded @ (excluded_rows @ vectors) if excluded.shape[1] else vectors

    def flipped(vectors: Floats) -> Floats:
        """The wanted eigenvalues become the largest, and the excluded ones zero."""
        vectors = outside(vectors)
        return outside(shift * vectors - dense(matrix @ vectors))

    values, vectors = _largest(flipped, outside(rng.standard_normal(size)), count, available, tolerance, rng)
    return shift - values, vectors


def lowest_by_inversion(local: sparse.csr_array, factor: Floats, count: int, tolerance: float) -> Floats:
    """The lowest eigenvectors of L - F F', for a Laplacian L whose graph is nearly a forest, and a thin F.

    Such an L has many small eigenvalues, which Lanczos separates slowly. They lie far apart in the inverse,
    which a sparse factor and Woodbury's identity give. With more edges, that factor would be dense.
    """
    size = local.shape[0]
    _check_count(count, size, size)
    depth = np.linalg.eigvalsh(factor.T @ factor)[-1]  # no eigenvalue lies further below zero
    shift = depth + 1e-3 * (depth + local.diagonal().mean()) or 1.0
    shifted = (local + shift * sparse.eye_array(size)).tocsc()
    solve = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve
    solved = solve(factor)
    middle = solve_regularised(-(factor.T @ solved), np.eye(factor.shape[1]), 1.0)

    def inverse(vectors: Floats) -> Floats:
        return solve(vectors) + solved @ (middle @ (solved.T @ vectors))

    rng = np.random.default_rng(0)
    return _largest(inverse, rng.standard_normal(size), count, size, tolerance, rng)[1]


def _check_count(count: int, size: int, available: int) -> None:
    if count > available:
        raise Unsupported(f"needs {count} eigenvectors, but {size} training items give only {available}")


def _largest(
    apply: Any, start: Floats, count: int, rank: int, tolerance: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The leading eigenpairs of the positive semi-definite matrix that `apply` multiplies by."""
    size = len(start)
    if size <= DENSE_UP_TO or count > rank // 5:
        return leading_eigenpairs(apply(np.eye(size)), count)
    basis_size = min(rank, max(2 * count + 1, 40))
    # ARPACK draws a new vector when it runs out of directions. SciPy lets that be seeded from 1.17 on.
    seeded = {"rng": rng} if "rng" in signature(eigsh).parameters else {}
    operator = symmetric_operator(size, apply)
    values, vectors = eigsh(operator, count, which="LA", v0=start, ncv=basis_size, tol=tolerance, **seeded)
    return values[::-1], with_fixed_signs(vectors[:, ::-1])


def _norm_estimate(matrix: Any, rng: np.random.Generator) -> float:
    """By power iteration, which after these steps is well within a factor of two."""
    vector, length = rng.standard_normal(matrix.shape[0]), 1.0
    for _ in range(20):
        vector = matrix @ (vector / (length or 1.0))
        length = float(np.linalg.norm(vector))
    return length

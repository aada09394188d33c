"""The Sylvester equation V G + weight L V = R, for a small G and a large Laplacian L that is never formed."""

import numpy as np
from scipy import linalg, sparse

from hashbench.core.arrays import Floats, Matrix, squared_lengths
from hashbench.core.linalg import column_dots
from hashbench.methods.blocks.factorisation import divide_right, inner

MAX_STEPS = 2000
LEAST_GAIN = 0.3  # the share of its first residual that a solve may leave


class Laplacian:
    """S - F F', with S sparse and F sparse or thin. It is positive semi-definite, and maps constants to 0."""

    def __init__(self, sparse_part: sparse.csr_array, factor: Matrix) -> None:
        self._sparse_part = sparse_part
        self._factor = factor if isinstance(factor, np.ndarray) else factor.tocsc()
        self.diagonal: Floats = np.maximum(sparse_part.diagonal() - squared_lengths(factor), 0)

    def __matmul__(self, vectors: Floats) -> Floats:
        product, factor = self._sparse_part @ vectors, self._factor
        if isinstance(factor, np.ndarray):
            product -= factor @ (factor.T @ vectors)
        else:
            from hashbench.methods.blocks.hypergraph_loops import subtract_spread

            subtract_spread(factor.indptr, factor.indices, factor.data, vectors, product)
        return product


def solve_sylvester(
    curvature: Floats,
    laplacian: Laplacian,
    weight: float,
    targets: Floats,
    start: Floats | None = None,
    tolerance: float = 1e-6,
) -> tuple[Floats, float]:
    """Return V and its penalty weight tr(V' L V), which the residual gives without a product with L.

    In the eigenbasis of G, each column is a system (g I + weight L) v = r. All are solved at once.
    A column's mean is solved directly, as L maps constants to 0. That removes the smallest eigenvalue
    from the iteration. The result is never worse than `start`, so an alternating method still descends.
    The work is in the precision of `targets`.
    """
    if weight == 0:
        return divide_right(targets, curvature), 0.0
    shifts, basis = linalg.eigh(curvature, check_finite=False)
    shifts = np.maximum(shifts, np.finfo(float).eps * shifts[-1])
    dtype = targets.dtype
    rotated = targets @ (basis / weight).astype(dtype)
    rotated -= (means := _column_means(rotated))
    guess = np.zeros_like(rotated) if start is None else start @ basis.astype(dtype)
    guess -= _column_means(guess)
    shifts = (shifts / weight).astype(dtype)
    solution, residual = _conjugate_gradients(laplacian, shifts, rotated, guess, tolerance)
    rotated -= residual
    rotated -= np.multiply(solution, shifts, out=residual)  # L times the solution
    penalty = weight * inner(solution, rotated)
    solution += means / shifts - _column_means(solution)
    return np.matmul(solution, basis.T.astype(dtype), out=guess), penalty


def _column_means(matrix: Floats) -> Floats:
    return np.full(len(matrix), 1 / len(matrix), matrix.dtype) @ matrix


def _ratio(sizes: Floats, divisors: Floats) -> Floats:
    """Divide, with 0 for 0 / 0. A finished column's divisor can be so small that its reciprocal overflows."""
    return np.divide(sizes, divisors, out=np.zeros_like(sizes), where=divisors != 0)


def _conjugate_gradients(
    laplacian: Laplacian, shifts: Floats, targets: Floats, guess: Floats, tolerance: float
) -> tuple[Floats, Floats]:
    """Solve (L + shift_k I) v_k = r_k among centred vectors, and return the solution and its residual.

    Jacobi's preconditioner evens out the hubs.
    """
    preconditioner = 1 / (laplacian.diagonal[:, None] + shifts)
    enough = tolerance**2 * column_dots(targets, targets * preconditioner)

    # The first step is along the guess, which scales it to fit: between rounds it may be far too long.
    # The last solve's residual cannot stand in for its product with L: that scaling would compound the error.
    solution, residual, direction = np.zeros_like(targets), targets.copy(), guess
    size, scratch = column_dots(residual, guess), np.empty_like(targets)
    for step in range(MAX_STEPS):
        image = laplacian @ direction
        image += np.multiply(direction, shifts, out=scratch)
        length = _ratio(size, column_dots(direction, image))
        solution += np.multiply(direction, length, out=scratch)
        residual -= np.multiply(image, length, out=scratch)
        residual -= _column_means(residual)  # no step could remove a mean that rounding leaves here
        descent = np.multiply(residual, preconditioner, out=scratch)
        previous, size = size, column_dots(residual, descent)
        if step == 0:  # a start that is nearly good enough must still gain, or the alternation would stall
            enough = np.clip(LEAST_GAIN**2 * size, 1e-4 * enough, enough)
        if (size <= enough).all():
            break
        size[size <= enough] = 0  # a finished column rests, or rounding would lead it astray
        descent -= _column_means(descent)
        direction *= _ratio(size, previous) if step else 0
        direction += descent
    return solution, residual

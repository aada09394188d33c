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


class SmoothLatent:
    """A matrix V with the penalty weight tr(V' L V), for methods that solve for V again in every round.

    Products with L cost the most. A solve's residual gives weight L V without one, so that is kept: it serves
    the penalty, and the next solve's first step. The work is in the precision of `start`.
    """

    def __init__(self, laplacian: Laplacian, weight: float, start: Floats) -> None:
        self._laplacian, self._weight = laplacian, weight
        self.latent, self._roughness = start, weight * (laplacian @ start)

    def cost(self) -> float:
        """Return the penalty."""
        return inner(self.latent, self._roughness)

    def solve(self, curvature: Floats, targets: Floats, tolerance: float = 1e-6) -> Floats:
        """Move V to the solution of V G + weight L V = R, and return it.

        In the eigenbasis of G, each column is a system (g I + weight L) v = r. All are solved at once.
        A column's mean is solved directly, as L maps constants to 0. That removes the smallest eigenvalue
        from the iteration. The new V is never worse than the last, so an alternating method still descends.
        """
        weight, dtype = self._weight, self.latent.dtype
        if weight == 0:
            self.latent = divide_right(targets, curvature)
            return self.latent
        shifts, basis = linalg.eigh(curvature, check_finite=False)
        shifts = (np.maximum(shifts, np.finfo(float).eps * shifts[-1]) / weight).astype(dtype)
        rotated = targets @ (basis / weight).astype(dtype)
        rotated -= (means := _column_means(rotated))
        guess, image = self.latent @ basis.astype(dtype), self._roughness @ (basis / weight).astype(dtype)
        guess -= _column_means(guess)
        solution, residual = _conjugate_gradients(self._laplacian, shifts, rotated, guess, image, tolerance)
        rotated -= residual
        rotated -= np.multiply(solution, shifts, out=residual)  # L times the solution
        rotated -= _column_means(rotated)
        np.matmul(rotated, (weight * basis.T).astype(dtype), out=self._roughness)
        solution += means / shifts - _column_means(solution)
        self.latent = np.matmul(solution, basis.T.astype(dtype), out=guess)
        return self.latent


def _column_means(matrix: Floats) -> Floats:
    return np.full(len(matrix), 1 / len(matrix), matrix.dtype) @ matrix


def _ratio(sizes: Floats, divisors: Floats) -> Floats:
    """Divide, with 0 for 0 / 0. A finished column's divisor can be so small that its reciprocal overflows."""
    return np.divide(sizes, divisors, out=np.zeros_like(sizes), where=divisors != 0)


def _conjugate_gradients(
    laplacian: Laplacian, shifts: Floats, targets: Floats, guess: Floats, image: Floats, tolerance: float
) -> tuple[Floats, Floats]:
    """Solve (L + shift_k I) v_k = r_k among centred vectors, and return the solution and its residual.

    `image` is L times `guess`, and both are overwritten. Jacobi's preconditioner evens out the hubs.
    """
    preconditioner = 1 / (laplacian.diagonal[:, None] + shifts)
    enough = tolerance**2 * column_dots(targets, targets * preconditioner)

    # The first step is along the guess, which scales it to fit: between rounds it may be far too long.
    solution, residual, direction = np.zeros_like(targets), targets.copy(), guess
    size, scratch = column_dots(residual, guess), np.empty_like(targets)
    for step in range(MAX_STEPS):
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
        image = laplacian @ direction
    return solution, residual

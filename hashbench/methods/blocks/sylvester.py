"""The Sylvester equation V G + weight L V = R, for a small G and a large Laplacian L that is never formed."""

from math import ceil
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from hashbench.core.arrays import Floats, Matrix, squared_lengths
from hashbench.core.linalg import column_dots
from hashbench.methods.blocks.factorisation import divide_right, inner

MAX_STEPS = 2000
LEAST_GAIN = 0.3  # the share of its first residual that a solve may leave
COLUMNS_TOGETHER = 8  # a product with L costs no less for fewer, as the processor takes this many at once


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
    preconditioner = laplacian.diagonal[:, None] + shifts
    np.reciprocal(preconditioner, out=preconditioner)
    descent = targets * preconditioner
    enough = tolerance**2 * column_dots(targets, descent)
    search = _Search(shifts, preconditioner, np.zeros_like(targets), targets.copy(), descent, guess)

    # The first step is along the guess, which scales it to fit: between rounds it may be far too long.
    # The last solve's residual cannot stand in for its product with L: that scaling would compound the error.
    size = search.advance(laplacian, column_dots(targets, guess))
    # A start that is nearly good enough must still gain, or the alternation would stall.
    enough = np.clip(LEAST_GAIN**2 * size, 1e-4 * enough, enough)
    search.finish(laplacian, size, np.zeros_like(size), enough)
    return search.solution, search.residual


class _Search(NamedTuple):
    """The arrays of conjugate gradients, which change in place. Each column is a system of its own."""

    shifts: Floats
    preconditioner: Floats
    solution: Floats
    residual: Floats
    descent: Floats  # the preconditioned residual; a size is the product of the two
    direction: Floats

    def advance(self, laplacian: Laplacian, size: Floats) -> Floats:
        """Step along the direction, and return the new size."""
        shifts, preconditioner, solution, residual, scratch, direction = self
        image = laplacian @ direction
        image += np.multiply(direction, shifts, out=scratch)
        length = _ratio(size, column_dots(direction, image))
        solution += np.multiply(direction, length, out=scratch)
        residual -= np.multiply(image, length, out=scratch)
        residual -= _column_means(residual)  # no step could remove a mean that rounding leaves here
        return column_dots(residual, np.multiply(residual, preconditioner, out=self.descent))

    def finish(self, laplacian: Laplacian, size: Floats, previous: Floats, enough: Floats) -> None:
        """Step until each column's size is `enough`. Once half are done, the others go on alone."""
        descent, direction = self.descent, self.direction
        for _ in range(MAX_STEPS):
            done = size <= enough
            if done.all():
                return
            width = COLUMNS_TOGETHER * ceil(np.count_nonzero(~done) / COLUMNS_TOGETHER)
            if width <= len(done) // 2:
                kept = np.argsort(done, kind="stable")[:width]
                rest = _Search(*(array.take(kept, axis=-1) for array in self))
                rest.finish(laplacian, size[kept], previous[kept], enough[kept])
                self.solution[:, kept], self.residual[:, kept] = rest.solution, rest.residual
                return
            size[done] = 0  # a finished column rests, or rounding would lead it astray
            descent -= _column_means(descent)
            direction *= _ratio(size, previous)
            direction += descent
            previous, size = size, self.advance(laplacian, size)

"""Dense linear algebra on features that may be sparse: centring, ridge, principal axes, Procrustes."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import linalg, sparse

from hashbench.core.arrays import Bits, Floats, Matrix, dense, row_blocks, squared_lengths, stored_values
from hashbench.core.errors import Unsupported
from hashbench.core.limits import MAX_GRAM_SIZE
from hashbench.core.transforms import Affine

EPSILON = float(np.finfo(float).eps)
SPARSE_BELOW = 0.08  # the share of non-zero values under which sparse products are the faster
SINGLE_PAST = 10_000  # items


def training_precision(views: Iterable[Matrix]) -> type[np.floating[Any]]:
    """float32 for many items of a scale that it can hold, else float64.

    On few items the time saved is small, and one bit flipped by rounding can move a discrete method's scores.
    """
    fits = (x.shape[0] > SINGLE_PAST and _fits_single(x) for x in views)
    return np.float32 if all(fits) else np.float64


def _fits_single(matrix: Matrix) -> bool:
    return bool(1e-4 < np.linalg.norm(stored_values(matrix)) < 1e7)


def in_fastest_form(matrix: Matrix) -> Matrix:
    """Dense or sparse by its contents. The form in which it came then cannot reach a result either."""
    mostly_zeros = np.count_nonzero(stored_values(matrix)) < SPARSE_BELOW * np.prod(matrix.shape)
    return sparse.csr_array(matrix) if mostly_zeros else dense(matrix)


class Features:
    """A training matrix X, less its column means if `centre`. Sparse rows are never made dense.

    With `overwrite`, a dense matrix is centred in place, which saves a copy of it. Products with a float32
    matrix are float32, at twice the speed. Its Gram matrices are still double, so that they can be factored.
    """

    def __init__(self, matrix: Matrix, *, centre: bool = True, overwrite: bool = False) -> None:
        self.n_items, self.n_dims = matrix.shape
        self.centred = centre
        self.mean: Floats = matrix.mean(axis=0, dtype=np.float64) if centre else np.zeros(self.n_dims)
        self.dtype = np.dtype(np.float32 if matrix.dtype == np.float32 else np.float64)
        # Dense rows are centred outright, since a large mean would cancel digits in every product.
        self._outright = centre and isinstance(matrix, np.ndarray)
        self._implicit = centre and not self._outright
        self._rows = matrix
        if self._outright:
            self._rows = np.subtract(matrix, self.mean.astype(self.dtype), out=matrix if overwrite else None)

    def __matmul__(self, weights: Floats) -> Floats:
        """X W."""
        product = self._rows @ weights.astype(self.dtype, copy=False)
        if self._implicit:
            product -= (self.mean @ weights).astype(self.dtype)
        return product

    def cross(self, targets: Matrix) -> Floats:
        """X' Z, as doubles."""
        product = dense(self._rows.T @ targets.astype(self.dtype, copy=False)).astype(np.float64, copy=False)
        if self._implicit:
            product -= np.multiply.outer(self.mean, targets.sum(axis=0))
        return product

    def covariance(self, other: "Features") -> Floats:
        """X' Z, where Z is `other`, worked out in double precision."""
        product = _inner_products(self._rows, other._rows)
        if self._implicit:
            product -= np.outer(self.mean, other._rows.sum(axis=0, dtype=np.float64))
        elif other._implicit:
            product -= np.outer(self._rows.sum(axis=0, dtype=np.float64), other.mean)
        return product

    @cached_property
    def gram(self) -> Floats:
        """X' X."""
        _check_gram_size(self.n_dims, "dimensions")
        return self.covariance(self)

    @cached_property
    def energy(self) -> float:
        """|X|^2."""
        total = float(squared_lengths(self._rows).sum(dtype=np.float64))
        return total - self.n_items * float(self.mean @ self.mean) if self._implicit else total

    def principal_axes(self, count: int) -> Floats:
        """The leading right singular vectors as columns: `count` of them, or as many as the rank."""
        return self.spectrum(count)[1]

    def spectrum(self, count: int) -> tuple[Floats, Floats]:
        """The squared singular values that go with `principal_axes`, and those axes."""
        wide = self.n_dims > self.n_items
        gram = self._item_gram() if wide else self.gram
        values, vectors = leading_eigenpairs(gram, min(count, len(gram)))
        # Centring leaves rounding errors in proportion to the mean: in the products, or only in the rows.
        cancelled = self.n_items * (self.mean @ self.mean) * (1 if self._implicit else EPSILON)
        real = values > max(len(gram), 64) * EPSILON * (values[0] + cancelled)
        if wide:
            return values[real], with_fixed_signs(self.cross(vectors[:, real]) / np.sqrt(values[real]))
        return values[real], vectors[:, real]

    def _item_gram(self) -> Floats:
        """X X'."""
        _check_gram_size(self.n_items, "items and more dimensions")
        gram = _inner_products(self._rows.T, self._rows.T)
        return doubly_centred(gram) if self._implicit else gram

    def projection(self, weights: Floats) -> Affine:
        """The map that does to a new row what `self @ weights` does to the training rows."""
        return Affine(weights, self.mean @ weights)


def _inner_products(left: Matrix, right: Matrix) -> Floats:
    """left' right in double precision. Dense float32 rows are widened a block at a time."""
    if sparse.issparse(left) or sparse.issparse(right) or left.dtype == right.dtype == np.float64:
        return dense(left.astype(np.float64, copy=False).T @ right.astype(np.float64, copy=False))
    total = np.zeros((left.shape[1], right.shape[1]))
    for block in row_blocks(left.shape[0], 4096):
        some = left[block].astype(np.float64)
        total += some.T @ (some if right is left else right[block].astype(np.float64))  # BLAS spots X'X
    return total


def _check_gram_size(size: int, what: str) -> None:
    if size > MAX_GRAM_SIZE:
        raise Unsupported(
            f"needs a dense square matrix for {size:,} {what}, past the limit of {MAX_GRAM_SIZE:,}; "
            "keep fewer features"
        )


class Ridge:
    """Minimises |Z - X W|^2 + penalty |W|^2 for one X and many Z. The Gram matrix is factored once."""

    def __init__(self, features: Features, penalty: float) -> None:
        self.features = features
        self._factor = factor_regularised(features.gram, penalty)

    def solve(self, moments: Floats) -> Floats:
        """W, given X' Z."""
        return linalg.cho_solve(self._factor, moments, check_finite=False)

    def weights(self, targets: Floats) -> Floats:
        """W. Centred features say nothing of a constant column of Z, so its weights are exactly 0."""
        moments = self.features.cross(targets)
        if self.features.centred:  # or they would be rounding errors, whose signs pass for a bit
            moments *= (targets != targets[0]).any(axis=0)
        return self.solve(moments)

    def projection(self, targets: Floats) -> Affine:
        """The map from a new row to its prediction of Z."""
        return self.features.projection(self.weights(targets))


def factor_regularised(gram: Floats, penalty: float) -> tuple[Floats, bool]:
    """The lower Cholesky factor of gram + penalty I, as `cho_solve` takes it.

    A penalty below the rounding error of `gram` is raised to it, or a singular `gram` would not factor.
    """
    rounding = len(gram) * EPSILON * gram.diagonal().max(initial=0.0)
    shifted = np.array(gram, dtype=np.float64, order="F")  # which LAPACK factors in place
    np.fill_diagonal(shifted, shifted.diagonal() + (max(penalty, rounding) or 1.0))
    return linalg.cholesky(shifted, lower=True, overwrite_a=True, check_finite=False), True


def solve_regularised(gram: Floats, moments: Floats, penalty: float) -> Floats:
    """(gram + penalty I)^-1 moments."""
    return linalg.cho_solve(factor_regularised(gram, penalty), moments, check_finite=False)


def leading_eigenpairs(symmetric: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues, in falling order, and their eigenvectors. It reads the lower triangle."""
    size = len(symmetric)
    if count > size // 8:  # divide and conquer then finds all of them sooner than bisection finds these
        values, vectors = linalg.eigh(symmetric, driver="evd", check_finite=False)
    else:
        values, vectors = linalg.eigh(symmetric, subset_by_index=(size - count, size - 1), check_finite=False)
    return values[::-1][:count], with_fixed_signs(vectors[:, ::-1][:, :count])


def doubly_centred(symmetric: Floats) -> Floats:
    """J S J, where J removes the mean: the Gram matrix of centred points. It takes a stack of them too."""
    centred = symmetric - symmetric.mean(axis=-1, keepdims=True)
    centred -= centred.mean(axis=-2, keepdims=True)
    return centred


def with_fixed_signs(vectors: Floats) -> Floats:
    """Columns whose largest entry is positive, so that a solver's choice of sign does not reach the codes."""
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    return vectors * np.where(largest < 0, -1.0, 1.0)


def polar(matrix: Floats) -> Floats:
    """The nearest matrix with orthonormal columns: P Q', where matrix = P S Q'. It solves Procrustes."""
    if matrix.shape[0] < matrix.shape[1]:
        return polar(matrix.T).T
    # M (M'M)^-1/2 takes half of the SVD's time, but squares the condition number. A Newton step repairs that.
    squares, axes = np.linalg.eigh(matrix.T @ matrix)
    if squares.size and squares[0] > 1e-9 * squares[-1]:
        rough = matrix @ (axes / np.sqrt(squares))
        return (1.5 * rough - 0.5 * rough @ (rough.T @ rough)) @ axes.T
    left, _, right = linalg.svd(matrix, full_matrices=False, check_finite=False)
    return left @ right


def random_rotation(size: int, rng: np.random.Generator) -> Floats:
    """An orthogonal matrix, drawn uniformly."""
    return polar(rng.standard_normal((size, size)))


def signs(values: Floats | Bits, dtype: DTypeLike = np.float64) -> Floats:
    """+1 where a value is positive, else -1."""
    result = (values > 0).astype(dtype)
    result *= 2
    result -= 1
    return result


def column_dots(left: Floats, right: Floats) -> Floats:
    """The dot product of each column with its partner."""
    return np.einsum("ij,ij->j", left, right)

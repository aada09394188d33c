"""Spline regression hashing."""

from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field
from scipy import linalg, sparse, special

from hashbench.core.arrays import Floats, Indices, Matrix, dense
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import doubly_centred, factor_regularised, leading_eigenpairs
from hashbench.core.transforms import Affine
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.kernels import GaussianKernel, mean_squared_distance, squared_distances
from hashbench.methods.blocks.neighbours import nearest_neighbours
from hashbench.methods.blocks.sharing import shared
from hashbench.methods.blocks.thresholds import median_thresholds
from hashbench.methods.parameters import Count, NonNegative, ParameterError, Positive

SOLVED_TOGETHER = 128  # codes are nested, and this many eigenvectors cost little more than one


class SRH(Hasher):
    """Spline regression hashing (Liu, Wu, Yang, Zhuang and Hauptmann, 2012), rebuilt from its abstract.

    It minimises tr(Y'(L_local + eta L_global) Y) over centred, orthonormal Y. L_local is the cost of
    fitting a thin-plate spline to Y in every neighbourhood, and L_global that of kernel ridge regression
    from the features, which is also the hash function.

    Departures: the kernel, the cut at the median and every default are choices made here.
    """

    standing = Standing.RECONSTRUCTION
    citation = "liu2012srh"
    accepts_sparse = True
    search_space: ClassVar[dict[str, list[Any]]] = {"gamma": [0.1, 1.0, 10.0], "eta": [0.1, 1.0, 10.0]}

    sample_size: Annotated[int, Field(ge=2)] | None = 3000  # the kernel matrix is dense
    k: Count = 10  # items in a neighbourhood, with its centre
    p: Count = 2  # local coordinates
    smoothing: Positive = 1.0  # the splines' penalty
    gamma: Positive = 1.0  # the kernel regression's penalty
    eta: NonNegative = 1.0

    def _check_parameters(self) -> None:
        if self.k <= self.p + 1:
            raise ParameterError("k", f"srh's k must exceed p + 1 = {self.p + 1}, or a plane fits any codes.")

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        rows = views[self.view_]
        n_items = rows.shape[0]
        if n_items < (needed := max(self.n_bits + 1, self.k)):
            raise Unsupported(f"needs at least {needed} training items, not {n_items}")
        kernel = GaussianKernel(dense(rows).copy(), mean_squared_distance(rows, rows))
        count = min(max(self.n_bits, SOLVED_TOGETHER), n_items - 1)
        weights, cuts = spline_regression(
            rows, kernel.width, count, self.k, self.p, self.smoothing, self.gamma, self.eta
        )
        self.functions_ = {self.view_: kernel.then(Affine(weights[:, : self.n_bits], cuts[: self.n_bits]))}


@shared
def spline_regression(
    rows: Matrix, width: float, count: int, k: int, p: int, smoothing: float, gamma: float, eta: float
) -> tuple[Floats, Floats]:
    """The weights (C + gamma I)^-1 Y, where C is the centred kernel matrix, and each bit's median cut."""
    n_items = rows.shape[0]
    distances = squared_distances(rows, rows)
    neighbourhoods = np.column_stack([np.arange(n_items), nearest_neighbours(rows, k - 1).indices])
    local = local_cost(distances, neighbourhoods, p, smoothing).tocoo()
    kernel = np.exp(np.divide(distances, -width, out=distances), out=distances)
    # From here on only lower triangles count. They are in LAPACK's column order, so nothing is transposed.
    lower, _ = factor_regularised(doubly_centred(kernel).T, gamma)
    inverse = linalg.lapack.dpotri(lower, lower=True, overwrite_c=True)[0]
    gain = -eta * gamma * inverse  # the cost, negated
    gain[local.coords] -= local.data
    gain -= (abs(local).sum(axis=1).max() + eta) / n_items  # sinks the constant vector below all the others
    weights = linalg.blas.dsymm(1.0, inverse, leading_eigenpairs(gain, count)[1], lower=True)
    return weights, median_thresholds(kernel @ weights)


def local_cost(distances: Floats, neighbourhoods: Indices, p: int, smoothing: float) -> sparse.csr_array:
    """L_local, from squared distances, scaled so that its trace is the number of items."""
    n_items, k = neighbourhoods.shape
    pairs = np.broadcast_arrays(neighbourhoods[:, :, None], neighbourhoods[:, None, :])
    spreads, axes = np.linalg.eigh(doubly_centred(distances[*pairs]) / -2)
    axes = axes[:, :, -p:] * (
        spreads[:, None, -p:] > 1e-10 * distances.mean()
    )  # copies of a row span nothing
    squared_gaps = k * ((axes[:, :, None] - axes[:, None]) ** 2).sum(axis=3)
    bending = special.xlogy(squared_gaps, squared_gaps) / 2  # rho^2 ln rho
    not_affine = np.eye(k) - 1 / k - axes @ axes.mT
    costs = not_affine @ np.linalg.solve(
        not_affine @ bending @ not_affine + smoothing * np.eye(k), not_affine
    )
    total = sparse.coo_array(
        (costs.ravel(), (pairs[0].ravel(), pairs[1].ravel())), (n_items, n_items)
    ).tocsr()
    return total * (n_items / total.trace())

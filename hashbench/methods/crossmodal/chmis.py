"""Composite hashing with multiple information sources."""

from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from scipy import linalg, optimize, sparse

from hashbench.core.arrays import Floats, Matrix, reciprocal, unit_rows
from hashbench.core.linalg import factor_regularised
from hashbench.core.progress import report_step
from hashbench.core.transforms import UnitRows
from hashbench.methods.base import SampleSize, Standing, Views
from hashbench.methods.blocks.graphs import normalised_laplacian, undirected_graph
from hashbench.methods.blocks.joined import JoinedViews
from hashbench.methods.blocks.neighbours import Neighbours, nearest_neighbours
from hashbench.methods.blocks.sharing import shared
from hashbench.methods.blocks.spectral import lowest_eigenpairs, symmetric_operator
from hashbench.methods.blocks.thresholds import above_median, cut_at_median
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative, Positive


class CHMIS(CrossModalHasher):
    """After composite hashing with multiple information sources (Zhang, Wang and Si, SIGIR 2011).

    With L the sum of the normalised Laplacians of the views' graphs of k nearest neighbours, it alternates
    over orthonormal Z, W_t, and weights alpha that sum to 1, in

        c1 tr(Z' L Z) + c2 |Z - sum_t alpha_t X_t W_t|^2 + sum_t |W_t|^2.

    Rows are scaled to length 1 and then centred. With `rounds: 1` the weights stay equal.

    Departures:
    - Only the paper's abstract was at hand. The formulas are recalled, and every default is ours.
    - The paper hashes an item from all its views. Here each view is hashed alone, as THH's comparison
      does it: x W_t is cut at its own training medians.
    - So that each view can be hashed, the rounds stop before any weight falls to 0, as it can on small sets.
    """

    title = "CHMIS-AW"
    standing = Standing.RECONSTRUCTION
    citation = "zhang2011chmis"
    search_space: ClassVar[dict[str, list[Any]]] = {"c1": [0.1, 1.0, 10.0], "c2": [0.1, 1.0, 10.0]}

    c1: NonNegative = 1.0
    c2: Positive = 1.0
    k: Count = 7
    rounds: Count = 3
    sample_size: SampleSize = 10_000

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        rows = [unit_rows(matrix) for matrix in views.values()]
        graphs = [self_tuned_graph(nearest_neighbours(matrix, self.k, self.notes_)) for matrix in rows]
        smoothness = self.c1 * sum(map(normalised_laplacian, graphs))
        embedding, weights, self.objective_ = _alternate(rows, smoothness, self.c2, self.n_bits, self.rounds)
        if len(self.objective_) < self.rounds:
            self.notes_.append("it stopped early, before a view's weight fell to 0")
        self.codes_ = above_median(embedding)
        self.functions_ = {}
        for name, matrix, block in zip(views, rows, weights, strict=True):
            self.functions_[name] = UnitRows().then(cut_at_median(block, matrix))


def self_tuned_graph(neighbours: Neighbours) -> sparse.csr_array:
    """Weights exp(-d_ij^2 / (s_i s_j)), or 1 where an s is 0. s is the distance to the last neighbour."""
    scale = reciprocal(np.sqrt(neighbours.distances[:, -1]))
    exponents = neighbours.distances * scale[:, None] * scale[neighbours.indices]
    return undirected_graph(neighbours.indices, np.exp(-exponents))


@shared
def _alternate(
    views: list[Matrix], smoothness: sparse.csr_array, c2: float, n_bits: int, rounds: int
) -> tuple[Floats, list[Floats], list[float]]:
    """Z, each W_t, and the objective after each round."""
    local = smoothness / c2 + sparse.eye_array(smoothness.shape[0])
    joined = JoinedViews(views)
    alpha, objective = np.full(len(views), 1 / len(views)), []
    for _ in range(rounds):
        costs, embedding, weights = _embed(joined, alpha, local, 1 / c2, n_bits)
        objective.append(c2 * float(costs.sum()))
        report_step("round", len(objective), rounds, objective[-1])
        best = best_mixture([x @ w - embedding for x, w in zip(joined.parts, weights, strict=True)])
        if not best.all():  # a view with no weight would get constant codes
            break
        alpha = best
    return embedding, weights, objective


def _embed(
    joined: JoinedViews, alpha: Floats, local: sparse.csr_array, penalty: float, n_bits: int
) -> tuple[Floats, Floats, list[Floats]]:
    """The eigenvalues, Z and each W_t. Eliminating W leaves an eigenproblem in Z."""
    scale = sparse.diags_array(np.repeat(alpha, [part.n_dims for part in joined.parts]))
    factor = factor_regularised(joined.gram * np.outer(scale.diagonal(), scale.diagonal()), penalty)

    def regress(targets: Floats) -> Floats:
        return linalg.cho_solve(factor, scale @ joined.cross(targets), check_finite=False)

    cost = symmetric_operator(local.shape[0], lambda z: local @ z - joined @ (scale @ regress(z)))
    values, embedding = lowest_eigenpairs(cost, n_bits, tolerance=1e-7)
    weights = regress(embedding)
    return values, embedding, [weights[own] for own in joined.columns]


def best_mixture(errors: list[Floats]) -> Floats:
    """The weights, not negative and summing to 1, that make the mixed error smallest.

    Least squares with the sum as one more equation finds them up to a positive factor.
    """
    triangle = np.linalg.qr(np.column_stack([error.ravel() for error in errors]), mode="r")
    weights = optimize.nnls(np.vstack([triangle, np.ones(len(errors))]), np.r_[np.zeros(len(triangle)), 1.0])[
        0
    ]
    return weights / weights.sum()

"""Hypergraph based discrete matrix factorisation hashing."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import DTypeLike
from scipy import sparse

from hashbench.core.arrays import Floats, Matrix
from hashbench.core.linalg import Features, Ridge, random_rotation, signs, training_precision
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.discrete import best_rotation
from hashbench.methods.blocks.factorisation import (
    Factor,
    Factorisation,
    Lambda,
    inner,
    squared_norm,
    view_weights,
)
from hashbench.methods.blocks.graphs import hypergraph_factor, neighbourhood_incidence
from hashbench.methods.blocks.neighbours import nearest_neighbours
from hashbench.methods.blocks.sylvester import Laplacian, solve_sylvester
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative, ParameterError, Positive, Share

# Section 3.1 of the paper.
TWO_VIEWS = {"beta": 0.1, "gamma": 100.0, "theta": 5.0}
MORE_VIEWS = {"beta": 1.0, "gamma": 0.01, "theta": 1e-4}
LAMBDA_BY_VIEW_COUNT = {2: [0.3, 0.7], 3: [0.3, 0.4, 0.3]}


class HDMFH(CrossModalHasher):
    """Hypergraph based discrete matrix factorisation hashing (Gao, Zhang, Chen and Zhong).

    With L the sum of the views' hypergraph Laplacians, and Y the labels, it minimises Eq. 6,

        sum_t lambda_t |X_t - V U_t|^2 + mu tr(V' L V) + alpha |B - V R|^2 + beta |B - Y G|^2
        + gamma (sum_t |U_t|^2 + |V|^2 + |G|^2),

    over U_t, V, G, orthogonal R and binary B. Each view's hash function is a ridge regression onto B,
    with penalty theta. Parameters left at null take the paper's values. For two views these are lambda
    (0.3, 0.7), beta 0.1, gamma 100 and theta 5. For more they are lambda (0.3, 0.4, 0.3), or equal
    past three views, beta 1, gamma 0.01 and theta 1e-4.

    The updates are:

        U_t = (V'V + gamma / lambda_t I)^-1 V' X_t
        G   = (Y'Y + gamma / beta I)^-1 Y' B
        V   solves V A + mu L V = sum_t lambda_t X_t U_t' + alpha B R' by conjugate gradients,
            where A = sum_t lambda_t U_t U_t' + (alpha + gamma) I
        R   = P Q', where V'B = P S Q' is a singular value decomposition
        B   = sgn(alpha V R + beta Y G)

    No matrix of items by items is formed. Past 10,000 items the rounds run in single precision, if the
    features' scale allows. The hash functions are always fitted in double precision.

    Departures:
    - The paper gives no solver. Each round minimises over U_t, G, V, R and B in turn, from a random start.
      The V step is iterative, and stops at `tolerance`.
    - The paper does not define its hyperedges. Each holds one item and its k nearest neighbours in one view.
    - `max_overlap` under 1 is our addition, and is off by default. On multi-label data the paper's B and G
      steps drive most bits to a constant, or to copies of each other. With it, after the first round a bit
      keeps its values if its mean product with another bit, or with 1, would pass that limit in size.
    """

    standing = Standing.PAPER
    citation = "gao2020hdmfh"
    supervised = True
    search_space: ClassVar[dict[str, list[Any]]] = {"theta": [0.01, 0.5, None, 100.0], "alpha": [0.1, 10.0]}

    lam: Lambda = None
    mu: NonNegative = 1000.0
    alpha: NonNegative = 0.1
    beta: NonNegative | None = None
    gamma: Positive | None = None
    theta: NonNegative | None = None
    k: Count = 10
    max_overlap: Share = 1.0
    rounds: Count = 15
    tolerance: Positive | None = None  # of the V step's residual: 1e-3, or 1e-2 in single precision

    def _check_parameters(self) -> None:
        if self.alpha == 0 and self.beta == 0:
            raise ParameterError(
                "beta", "hdmfh's alpha and beta cannot both be 0: no term would set the codes."
            )

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        lam, beta, gamma, theta = self._weights(views)
        dtype = training_precision(views.values())
        features = (Features(rows.astype(dtype), overwrite=True) for rows in views.values())
        factors = Factorisation(map(Factor, features, lam.values(), repeat(gamma)), gamma)  # Eq. 2
        hypergraph = summed_laplacian(views.values(), self.k if self.mu else 0, dtype, self.notes_)  # Eq. 3
        classes = Features(labels.astype(dtype), centre=False)
        label_model = Ridge(classes, gamma / (beta or 1.0))  # Eq. 5

        latent, codes, rotation = random_start(len(labels), self.n_bits, dtype, rng)
        factors.refit(latent)
        for round_number in range(self.rounds):
            label_map = label_model.weights(codes) if beta else np.zeros((classes.n_dims, self.n_bits))  # G
            latent, penalty = self._best_latent(factors, hypergraph, codes, rotation, latent)  # V
            rotation = best_rotation(latent, codes, rotation)  # R
            limit = self.max_overlap if round_number else 1
            codes, agreement = self._best_codes(latent, rotation, classes @ (beta * label_map), codes, limit)
            factors.refit(latent)  # U_t
            cost = (  # Eq. 6, with the two squares in B multiplied out
                factors.cost()
                + penalty
                + self.alpha * (codes.size + squared_norm(latent))
                + beta * (codes.size + inner(label_map, classes.gram @ label_map))
                - 2 * agreement
                + gamma * squared_norm(label_map)
            )
            self._record(cost, self.rounds)
        if self.max_overlap < 1:
            self.notes_.append("its bits are kept apart, which is hashbench's addition to the paper's B step")
        self.codes_ = codes
        del factors, hypergraph  # Eq. 8 needs the memory, for features in double precision
        self.functions_ = {t: Ridge(Features(views[t]), theta).projection(codes) for t in views}  # Eq. 8

    def _weights(self, views: Views) -> tuple[dict[str, float], float, float, float]:
        """Each view's lambda, beta, gamma and theta: as given, or else the paper's for that many views."""
        papers = TWO_VIEWS if len(views) == 2 else MORE_VIEWS
        return (
            view_weights(LAMBDA_BY_VIEW_COUNT.get(len(views)) if self.lam is None else self.lam, views),
            papers["beta"] if self.beta is None else self.beta,
            papers["gamma"] if self.gamma is None else self.gamma,
            papers["theta"] if self.theta is None else self.theta,
        )

    def _best_latent(
        self, factors: Factorisation, hypergraph: Laplacian, codes: Floats, rotation: Floats, last: Floats
    ) -> tuple[Floats, float]:
        """Solves V A + mu L V = sum_t lambda_t X_t U_t' + alpha B R', for the other terms' curvature A."""
        curvature, targets = factors.normal_equations()
        curvature += self.alpha * np.eye(self.n_bits)
        targets += codes @ (self.alpha * rotation.T).astype(codes.dtype)
        tolerance = self.tolerance or (1e-2 if targets.dtype == np.float32 else 1e-3)
        return solve_sylvester(curvature, hypergraph, self.mu, targets, last, tolerance)

    def _best_codes(
        self, latent: Floats, rotation: Floats, pull: Floats, last: Floats, limit: float
    ) -> tuple[Floats, float]:
        """Add alpha V R to the labels' `pull`. Return that sum's signs B, and its product with them."""
        pull += latent @ (self.alpha * rotation).astype(latent.dtype)
        codes = update_distinct_bits(last, signs(pull, latent.dtype), limit)
        return codes, inner(codes, pull)


def summed_laplacian(views: Iterable[Matrix], k: int, dtype: DTypeLike, notes: list[str]) -> Laplacian:
    """The sum of the views' hypergraph Laplacians, which is that of all their hyperedges together."""
    incidences = [neighbourhood_incidence(nearest_neighbours(rows, k, notes).indices) for rows in views]
    degrees, factor = hypergraph_factor(sparse.hstack(incidences, format="csr"))
    return Laplacian(sparse.diags_array(degrees, format="csr").astype(dtype), factor.astype(dtype))


def random_start(
    n_items: int, n_bits: int, dtype: DTypeLike, rng: Generator
) -> tuple[Floats, Floats, Floats]:
    """V, B and R. B is centred, or with few classes many bits would start constant."""
    latent, codes = rng.standard_normal((n_items, n_bits)), signs(rng.standard_normal((n_items, n_bits)))
    return latent.astype(dtype), (codes - codes.mean(axis=0)).astype(dtype), random_rotation(n_bits, rng)


def update_distinct_bits(codes: Floats, proposed: Floats, limit: float) -> Floats:
    """Each column of `proposed` in turn, unless it would nearly copy another bit or be nearly constant.

    A column stays as it is in `codes` if the mean product of the new one with another bit, or with 1,
    would pass `limit` in size.
    """
    if limit >= 1 or np.array_equal(codes, proposed):
        return proposed
    n_items, n_bits = codes.shape
    overlap = np.abs(proposed.T @ codes) / n_items
    overlap_if_taken = np.abs(proposed.T @ proposed) / n_items
    imbalance = np.abs(proposed.mean(axis=0))
    taken = np.zeros(n_bits, dtype=bool)
    for bit in range(n_bits):
        overlap[bit, bit] = imbalance[bit]
        if overlap[bit].max() <= limit:
            taken[bit] = True
            overlap[:, bit] = overlap_if_taken[:, bit]
    return proposed if taken.all() else np.where(taken, proposed, codes)

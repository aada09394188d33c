"""Hypergraph based discrete matrix factorisation hashing."""

import numpy as np
from numpy.random import Generator
from scipy import sparse

from hashbench.core.arrays import Floats
from hashbench.core.linalg import Features, Ridge, random_rotation, signs
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.discrete import best_rotation
from hashbench.methods.blocks.factorisation import Factor, Factorisation, Lambda, squared_norm, view_weights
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

    Departures:
    - The paper gives no solver. Each round minimises over U_t, G, V, R and B in turn, from a random start.
    - The paper does not define its hyperedges. Each holds one item and its k nearest neighbours in one view.
    - On multi-label data the B and G steps drive most bits to a constant, or to copies of each other.
      So after the first round a bit keeps its values if its mean product with another bit, or with 1,
      would pass `max_overlap` in size. The objective still falls. `max_overlap: 1` lifts the rule.
    """

    standing = Standing.PAPER
    citation = "gao2020hdmfh"
    supervised = True

    lam: Lambda = None
    mu: NonNegative = 1000.0
    alpha: NonNegative = 0.1
    beta: NonNegative | None = None
    gamma: Positive | None = None
    theta: NonNegative | None = None
    k: Count = 10
    max_overlap: Share = 0.8
    rounds: Count = 15

    def _check_parameters(self) -> None:
        if self.alpha == 0 and self.beta == 0:
            raise ParameterError(
                "beta", "hdmfh's alpha and beta cannot both be 0: no term would set the codes."
            )

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        beta, gamma, theta = (
            default if (given := getattr(self, name)) is None else given
            for name, default in (TWO_VIEWS if len(views) == 2 else MORE_VIEWS).items()
        )
        weights = view_weights(LAMBDA_BY_VIEW_COUNT.get(len(views)) if self.lam is None else self.lam, views)
        features = {name: Features(matrix) for name, matrix in views.items()}
        model = Factorisation(
            [Factor(features[name], weights[name], gamma) for name in views], gamma
        )  # Eq. 2
        label_model = Ridge(Features(labels, centre=False), gamma / (beta or 1.0))  # Eq. 5
        self.codes_ = self._alternate(model, self._hypergraphs(views), label_model, beta, rng)
        self.functions_ = {
            name: Ridge(x, theta).projection(self.codes_) for name, x in features.items()
        }  # Eq. 8

    def _hypergraphs(self, views: Views) -> Laplacian:
        """Eq. 3. The Laplacians of several hypergraphs sum to that of all their hyperedges together."""
        k = self.k if self.mu else 0
        found = [nearest_neighbours(matrix, k, self.notes_).indices for matrix in views.values()]
        degrees, factor = hypergraph_factor(
            sparse.hstack(list(map(neighbourhood_incidence, found)), format="csr")
        )
        return Laplacian(sparse.diags_array(degrees, format="csr"), factor)

    def _alternate(
        self, model: Factorisation, graph: Laplacian, label_model: Ridge, beta: float, rng: Generator
    ) -> Floats:
        shape = label_model.features.n_items, self.n_bits
        latent, codes = rng.standard_normal(shape), signs(rng.standard_normal(shape))
        codes -= codes.mean(axis=0)  # or, with few classes, many bits would start constant
        rotation = random_rotation(self.n_bits, rng)
        model.refit(latent)
        for round_number in range(self.rounds):
            label_map = label_model.weights(codes) * (beta > 0)
            curvature, targets = model.normal_equations()
            curvature += self.alpha * np.eye(self.n_bits)
            targets += codes @ (self.alpha * rotation.T)
            latent = solve_sylvester(curvature, graph, self.mu, targets, start=latent)
            rotation = best_rotation(latent, codes, rotation)
            from_views, from_labels = latent @ rotation, label_model.features @ label_map
            best = signs(self.alpha * from_views + beta * from_labels)
            codes = update_distinct_bits(codes, best, self.max_overlap) if round_number else best
            model.refit(latent)
            self.objective_.append(
                model.cost()
                + self.mu * graph.cost(latent)
                + self.alpha * squared_norm(codes - from_views)
                + beta * squared_norm(codes - from_labels)
                + model.gamma * squared_norm(label_map)
            )
        return codes


def update_distinct_bits(codes: Floats, proposed: Floats, limit: float) -> Floats:
    """Each column of `proposed` in turn, unless it would nearly copy another bit or be nearly constant.

    A column stays as it is in `codes` if the mean product of the new one with another bit, or with 1,
    would pass `limit` in size.
    """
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
    return np.where(taken, proposed, codes)

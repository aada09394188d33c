"""Topic hypergraph hashing."""

from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field
from scipy import sparse

from hashbench.core.arrays import Floats, Matrix, dense, stored_values
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import Features, solve_regularised
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.graphs import directed_graph, normalised_hypergraph_factor
from hashbench.methods.blocks.thresholds import cut_at_mean
from hashbench.methods.parameters import Count, NonNegative, ParameterError, Positive
from hashbench.methods.thh.topics import discover_topics


class TopicHasher(Hasher):
    """What THH and its graph ablations share: the topics T, and the weights of Eq. 25.

    The defaults of mu, beta and gamma are the paper's for Wiki. It gives no iteration counts.
    """

    citation = "zhu2017thh"
    assisted = True
    learns_codes = True
    accepts_sparse = True

    mu: Positive = 1e4  # keeps the relaxed codes near the topics
    beta: NonNegative = 1e-2  # keeps them near a linear function of the hashed view
    gamma: Positive = 1e-4  # that function's ridge penalty
    norm: Literal["l21", "frobenius"] = "l21"  # THH-F is "frobenius"
    xi: Annotated[float, Field(gt=1)] | None = (
        None  # learn the views' weights by Eq. 13; None keeps them equal
    )
    start_updates: Count = 20  # passes of the plain factorisation that gives the start
    rounds: Count = 20  # of Algorithm 1's outer loop
    updates: Count = 2  # passes of its inner loop; a pass applies Eqs. 6 and 7 several times each

    def _hashed_view_first(self, views: Views) -> list[Matrix]:
        return [views[self.view_], *(features for name, features in views.items() if name != self.view_)]

    def _discover_topics(self, views: list[Matrix], rng: Generator) -> Floats:
        if any(stored_values(features).min(initial=0) < 0 for features in views):
            self.notes_.append("signed features were split into positive and negative parts to find topics")
        topics, self.objective_ = discover_topics(
            views,
            self.n_bits,
            robust=self.norm == "l21",
            xi=self.xi,
            start_updates=self.start_updates,
            rounds=self.rounds,
            updates=self.updates,
            seed=int(rng.integers(2**62)),
        )
        return topics

    def _keep(self, relaxed_codes: Floats, weights: Floats, images: Matrix) -> None:
        """Eq. 29: codes and projections are both cut at their training means."""
        self.codes_ = relaxed_codes - relaxed_codes.mean(axis=0)
        self.functions_ = {self.view_: cut_at_mean(weights, images)}


class THH(TopicHasher):
    """Topic hypergraph hashing (Zhu, Shen, Xie and Cheng, IEEE Transactions on Cybernetics 2017).

    Text helps to find topics T, and each topic is a hyperedge over the items in which it is strong. With
    Delta that hypergraph's Laplacian and X the hashed view, it minimises over Z and P

        tr(Z' Delta Z) + mu |Z - T|^2 + beta (|Z - X P|^2 + gamma |P|^2).

    Departures, each explained in docs/thh.md: the minimum is found exactly and not by Algorithm 2; the
    views keep equal weights unless `xi` is given; signed features are split for the factorisation.
    """

    standing = Standing.PAPER

    topics_per_item: Count = 4  # S
    visual_only: bool = False  # THH-VisualOnly finds its topics in the hashed view alone

    def _check_parameters(self) -> None:
        if self.topics_per_item > self.n_bits:
            raise ParameterError(
                "topics_per_item",
                f"thh has one topic for each bit, so topics_per_item cannot be {self.topics_per_item} "
                f"at {self.n_bits} bits. Lower it, or use longer codes.",
            )

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        images, *texts = self._hashed_view_first(views)
        if not texts and not self.visual_only:
            raise Unsupported("needs a second view to assist the first, unless visual_only is true")
        topics = self._discover_topics([images] if self.visual_only else [images, *texts], rng)  # Algorithm 1
        incidence = strongest_topics(topics, self.topics_per_item)  # Eq. 14
        factor = normalised_hypergraph_factor(incidence)  # Eq. 21 is I - A A'
        relaxed_codes, weights = smooth(topics, factor, images, self.mu, self.beta, self.gamma)  # Eqs. 26, 28
        self._keep(relaxed_codes, weights, images)


def strongest_topics(topics: Floats, per_item: int) -> sparse.csr_array:
    """Items x topics, with a 1 at each item's largest entries. Ties go to the earlier topic."""
    strongest = np.argsort(-topics, axis=1, kind="stable")[:, :per_item]
    return directed_graph(strongest, n_columns=topics.shape[1])


def smooth(
    topics: Floats, factor: sparse.csr_array, images: Matrix, mu: float, beta: float, gamma: float
) -> tuple[Floats, Floats]:
    """Z and P at the minimum of Eq. 25, from one system of the topics' size and one of the features'.

    With c = 1 + mu + beta, the gradients vanish where (c I - A A') Z = mu T + beta X P and
    (X'X + gamma I) P = X'Z. Woodbury gives c (c I - A A')^-1 = I + A (c I - A'A)^-1 A'. Putting the first
    equation into the second leaves P alone, and beta X'X cancels on paper instead of in floating point.
    """
    features, c = Features(images, centre=False), 1 + mu + beta
    overlap = -dense(factor.T @ factor)

    def spread(topic_sums: Floats) -> Floats:
        return solve_regularised(overlap, topic_sums, c)

    topic_images = dense(factor.T @ images)
    curvature = (1 + mu) * features.gram - beta * topic_images.T @ spread(topic_images)
    moments = features.cross(topics) + topic_images.T @ spread(factor.T @ topics)
    weights = solve_regularised(curvature, mu * moments, c * gamma)
    targets = mu * topics + beta * (features @ weights)
    return (targets + factor @ spread(factor.T @ targets)) / c, weights

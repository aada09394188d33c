"""Topic hypergraph hashing."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field
from scipy import sparse

from hashbench.core.arrays import Floats, Matrix, dense, squared_lengths, stored_values
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import Features, solve_regularised
from hashbench.methods.base import Hasher, SampleSize, Standing, Views
from hashbench.methods.blocks.factorisation import squared_norm
from hashbench.methods.blocks.graphs import directed_graph, normalised_hypergraph_factor
from hashbench.methods.blocks.kernels import smallest_columns
from hashbench.methods.blocks.sharing import shared
from hashbench.methods.blocks.thresholds import cut_at_mean
from hashbench.methods.parameters import Count, NonNegative, ParameterError, Positive
from hashbench.methods.thh.topics import discover_topics

RIDGES = np.logspace(-4, 1.5, 23)  # the candidates for gamma, in units of the mean eigenvalue of X'X
VALIDATION_ITEMS = 3000


class TopicHasher(Hasher):
    """What THH and its graph ablations share: the topics T, and the weights of Eq. 25.

    The defaults of mu and beta are the paper's for Wiki. It gives no iteration counts.
    """

    citation = "zhu2017thh"
    assisted = True
    learns_codes = True
    accepts_sparse = True
    search_space: ClassVar[dict[str, list[Any]]] = {"gamma": [1e-4, 1e-2, None, 1e2], "mu": [1.0, 1e4]}

    mu: Positive = 1e4  # keeps the relaxed codes near the topics
    beta: NonNegative = 1e-2  # keeps them near a linear function of the hashed view
    gamma: Positive | None = None  # that function's ridge penalty; by default, cross-validation chooses it
    norm: Literal["l21", "frobenius"] = "l21"  # THH-F is "frobenius"
    xi: Annotated[float, Field(gt=1)] | None = None  # if given, Eq. 13 learns the views' weights
    start_updates: Count = 20  # passes of the plain factorisation that gives the start
    rounds: Count = 20  # of Algorithm 1's outer loop
    updates: Count = 2  # passes of its inner loop; a pass applies Eqs. 6 and 7 several times each
    basis_items: SampleSize = 10_000  # past this many, a sample defines the topics, which all items then get

    def _hashed_view_first(self, views: Views) -> list[Matrix]:
        return [views[self.view_], *(features for name, features in views.items() if name != self.view_)]

    def _discover_topics(self, views: list[Matrix], rng: Generator) -> Floats:
        if any(stored_values(features).min(initial=0) < 0 for features in views):
            self.notes_.append("signed features were split into positive and negative parts to find topics")
        if self.basis_items and (n_items := views[0].shape[0]) > self.basis_items:
            self.notes_.append(f"its topics come from {self.basis_items:,} of the {n_items:,} items")
        topics, self.objective_ = discover_topics(
            views,
            self.n_bits,
            robust=self.norm == "l21",
            xi=self.xi,
            start_updates=self.start_updates,
            rounds=self.rounds,
            updates=self.updates,
            basis_items=self.basis_items,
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

    Departures:
    - Unless gamma is given, cross-validation on the training items chooses it. The paper searches a grid.
      The 23 candidates scale with the features, and are judged on at most 3,000 items.
    - The minimum is found exactly, and not by Algorithm 2.
    - The views keep equal weights unless `xi` is given. With two views, equal weights are a fixed point of
      Eq. 13, but an unstable one: rounding alone ends by giving one view nearly all the weight.
    - Signed features are split into positive and negative parts to find the topics.
    - Past `basis_items` items, the topics are defined on a sample, and then applied to all.
    - Each pass of Algorithm 1 applies Eq. 6 three to eight times, and Eq. 7 twice, to reuse the costly
      products with the features. Every update still lowers the objective.
    - The factorisation runs in single precision. Eq. 28 is solved in double precision.

    Choices where the paper is silent:
    - The factors start uniform on (0, 1]. The bases are updated first, so they take up the features' unit.
    - Features are not scaled. The larger they are, the weaker is the pull of Eq. 3 towards T.
    - In the l2,1 norm, a residual counts as at least 0.001 of the view's root-mean-square row length.
      `objective_` holds Eq. 3 after each round, with the matching Huber loss, over the sampled items.
    - Entries of the factors are kept above 1e-12, so that they can grow again.
    - If an item's topics tie, the earlier one wins. A topic that no item picks is left out of the
      hypergraph, but keeps its bit.
    - With `visual_only`, T is the hashed view's own factor.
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
        gamma = self.gamma or cross_validated_ridge(images, topics)
        relaxed_codes, weights = smooth(topics, factor, images, self.mu, self.beta, gamma)  # Eqs. 26, 28
        self._keep(relaxed_codes, weights, images)


def strongest_topics(topics: Floats, per_item: int) -> sparse.csr_array:
    """Items x topics, with a 1 at each item's largest entries. Ties go to the earlier topic."""
    strongest = smallest_columns(-topics, per_item)[0]
    return directed_graph(strongest, n_columns=topics.shape[1])


def cross_validated_ridge(images: Matrix, topics: Floats) -> float:
    """The gamma at which the images best predict the topics of unseen items, by generalised cross-validation.

    Topics that come from text are mostly noise to the images, and too small a ridge hashes that noise. The
    best ridge hardly depends on the number of items, so some evenly spaced ones are enough to find it.
    """
    rows = np.linspace(0, len(topics) - 1, min(len(topics), VALIDATION_ITEMS), dtype=np.intp)
    spreads, left_vectors = _singular_pairs(images[rows])
    if not spreads.size:
        return 1.0
    targets = topics[rows] - topics[rows].mean(axis=0)
    ridges = RIDGES * spreads.sum() / images.shape[1]
    kept = spreads / (spreads + ridges[:, None])  # the share of each direction that a ridge keeps
    errors = squared_norm(targets) - (2 * kept - kept**2) @ squared_lengths(left_vectors.T @ targets)
    return float(ridges[np.argmin(errors / (len(rows) - 1 - kept.sum(axis=1)) ** 2)])


@shared
def _singular_pairs(rows: Matrix) -> tuple[Floats, Floats]:
    """The squared singular values of the centred rows, and their left singular vectors."""
    features = Features(rows)
    spreads, axes = features.spectrum(features.n_dims)
    return spreads, features @ (axes / np.sqrt(spreads))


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

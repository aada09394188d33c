"""THH's four graph ablations. Each puts a Laplacian of its own in place of THH's."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, cg

from hashbench.core.arrays import Floats, Matrix
from hashbench.core.linalg import Features, Ridge
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.graphs import (
    neighbourhood_incidence,
    normalised_hypergraph_laplacian,
    normalised_laplacian,
    undirected_graph,
)
from hashbench.methods.blocks.neighbours import (
    Neighbours,
    distance_tile,
    mean_distance,
    nearest_by,
    nearest_neighbours,
)
from hashbench.methods.blocks.sharing import shared
from hashbench.methods.blocks.spectral import (
    lowest_eigenpairs,
    minus_low_rank,
    ridge_factor,
    symmetric_operator,
)
from hashbench.methods.parameters import Count, Share
from hashbench.methods.thh.thh import TopicHasher, cross_validated_ridge

MAX_STEPS = 2000


class GraphAblation(TopicHasher):
    """With Delta' = Delta + beta (I - X (X'X + gamma I)^-1 X'), the paper's text has two readings.

    `literal` changes nothing else, so Z = (I + Delta' / mu)^-1 T. `graph_only` drops the topics too, and
    takes the lowest eigenvectors of Delta', skipping one for each component of the graph.
    """

    standing = Standing.RECONSTRUCTION
    min_views = 2

    # Two of the graphs need the distance between every pair. All four sample alike, to stay comparable.
    sample_size: Annotated[int, Field(ge=2)] | None = 10_000
    reading: Literal["literal", "graph_only"] = "literal"
    k: Count = 10  # neighbours of each item

    def _laplacian(self, views: list[Matrix]) -> sparse.csr_array:
        """Delta, from the views with the hashed one first."""
        raise NotImplementedError

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        ordered = self._hashed_view_first(views)
        features, laplacian = Features(ordered[0], centre=False), self._laplacian(ordered)
        topics = cache(lambda: self._discover_topics(ordered, rng))  # `graph_only` may need none
        gamma = self.gamma or cross_validated_ridge(ordered[0], topics())
        shifted = laplacian + self.beta * sparse.eye_array(features.n_items)
        cost = minus_low_rank(shifted, np.sqrt(self.beta) * ridge_factor(features, gamma))  # Delta'
        if self.reading == "literal":
            relaxed_codes = self._smooth(topics(), cost, features, gamma)
        else:
            skipped, _ = connected_components(laplacian != 0, directed=False)
            relaxed_codes = lowest_eigenpairs(cost, skipped + self.n_bits)[1][:, skipped:]
        self._keep(relaxed_codes, Ridge(features, gamma).weights(relaxed_codes), ordered[0])

    def _smooth(self, topics: Floats, cost: LinearOperator, features: Features, gamma: float) -> Floats:
        """Eq. 28 by conjugate gradients. The preconditioner is exact for Delta = I, whatever beta is."""
        ratio = self.beta / (1 + self.mu)
        ridge = Ridge(features, (1 + ratio) * gamma)

        def on_columns(apply: Callable[[Floats], Floats]) -> LinearOperator:
            return symmetric_operator(topics.size, lambda flat: apply(flat.reshape(topics.shape)).ravel())

        system = on_columns(lambda codes: codes + cost @ codes / self.mu)
        preconditioner = on_columns(lambda codes: codes + ratio * (features @ ridge.weights(codes)))
        solution, unfinished = cg(system, topics.ravel(), rtol=1e-9, maxiter=MAX_STEPS, M=preconditioner)
        if unfinished:
            self.notes_.append(f"the graph solve had not converged after {MAX_STEPS:,} steps")
        return solution.reshape(topics.shape)


class WeightedAblation(GraphAblation):
    """An ablation whose Delta is a weighted sum of one Laplacian for each view."""

    search_space: ClassVar[dict[str, list[Any]]] = GraphAblation.search_space | {"alpha": [0.2, 0.5, 0.8]}

    alpha: Share = 0.5  # the hashed view's weight; the other views share the rest equally

    def _view_laplacian(self, rows: Matrix) -> sparse.csr_array:
        raise NotImplementedError

    def _laplacian(self, views: list[Matrix]) -> sparse.csr_array:
        hashed, *others = map(self._view_laplacian, views)
        return self.alpha * hashed + (1 - self.alpha) / len(others) * sum(others)


class MGH(WeightedAblation):
    """Multimodal graph hashing: THH with a weighted sum of simple neighbour graphs.

    An edge weighs exp(-delta^2), where delta is its length over the view's mean distance. Two items are
    joined if either is among the other's neighbours, and each view's Laplacian is normalised.
    """

    def _view_laplacian(self, rows: Matrix) -> sparse.csr_array:
        indices, squared = nearest_neighbours(rows, self.k, self.notes_)
        return normalised_laplacian(undirected_graph(indices, np.exp(-squared / mean_distance(rows) ** 2)))


class UHGH(GraphAblation):
    """Unified hypergraph hashing: THH with one hypergraph that holds every view's neighbourhoods."""

    def _laplacian(self, views: list[Matrix]) -> sparse.csr_array:
        neighbours = [nearest_neighbours(rows, self.k, self.notes_).indices for rows in views]
        incidence = sparse.hstack(list(map(neighbourhood_incidence, neighbours)), format="csr")
        return normalised_hypergraph_laplacian(incidence)


class PHGH(GraphAblation):
    """Probabilistic hypergraph hashing: THH with a neighbourhood hypergraph of graded memberships.

    With delta the mean over views of distance / mean distance, a neighbour belongs to an item's hyperedge
    to the degree exp(-delta). A hyperedge weighs the sum of its memberships.
    """

    def _laplacian(self, views: list[Matrix]) -> sparse.csr_array:
        indices, deltas = joint_neighbours(views, self.k)
        incidence = neighbourhood_incidence(indices, np.exp(-deltas))
        return normalised_hypergraph_laplacian(incidence, incidence.sum(axis=0))


@shared
def joint_neighbours(views: list[Matrix], k: int) -> Neighbours:
    """Each item's nearest others by PHGH's delta."""
    units = [len(views) * mean_distance(rows) for rows in views]

    def deltas(some: slice, others: slice) -> Floats:
        tiles = [distance_tile(rows, some, others) / unit for rows, unit in zip(views, units, strict=True)]
        return sum(tiles[1:], tiles[0])

    return nearest_by(deltas, np.zeros(views[0].shape[0]), k)


class MHGH(WeightedAblation):
    """Multiple hypergraph hashing: THH with a weighted sum of one neighbourhood hypergraph for each view."""

    def _view_laplacian(self, rows: Matrix) -> sparse.csr_array:
        indices, _ = nearest_neighbours(rows, self.k, self.notes_)
        return normalised_hypergraph_laplacian(neighbourhood_incidence(indices))

"""Probabilistic hypergraph hashing."""

import numpy as np
from scipy import sparse

from hashbench.core.arrays import Floats, Matrix
from hashbench.methods.blocks.graphs import neighbourhood_incidence, normalised_hypergraph_laplacian
from hashbench.methods.blocks.neighbours import Neighbours, distance_tile, mean_distance, nearest_by
from hashbench.methods.blocks.sharing import shared
from hashbench.methods.thh.ablation import GraphAblation


class PHGH(GraphAblation):
    """THH with a probabilistic neighbourhood hypergraph in place of its topic hypergraph.

    With delta the mean over views of distance / mean distance, a neighbour belongs to an item's hyperedge
    to the degree exp(-delta). A hyperedge weighs the sum of its memberships.
    """

    def _laplacian(self, views: list[Matrix]) -> sparse.csr_array:
        indices, deltas = joint_neighbours(views, self.k)
        incidence = neighbourhood_incidence(indices, np.exp(-deltas))
        return normalised_hypergraph_laplacian(incidence, incidence.sum(axis=0))


@shared
def joint_neighbours(views: list[Matrix], k: int) -> Neighbours:
    units = [len(views) * mean_distance(rows) for rows in views]

    def deltas(some: slice, others: slice) -> Floats:
        tiles = [distance_tile(rows, some, others) / unit for rows, unit in zip(views, units, strict=True)]
        return sum(tiles[1:], tiles[0])

    return nearest_by(deltas, np.zeros(views[0].shape[0]), k)

"""Multimodal graph hashing."""

import numpy as np
from scipy import sparse

from hashbench.core.arrays import Matrix
from hashbench.methods.blocks.graphs import normalised_laplacian, undirected_graph
from hashbench.methods.blocks.neighbours import mean_distance, nearest_neighbours
from hashbench.methods.thh.ablation import WeightedAblation


class MGH(WeightedAblation):
    """THH with a weighted sum of simple neighbour graphs in place of its topic hypergraph.

    An edge weighs exp(-delta^2), where delta is its length over the view's mean distance.
    """

    def _view_laplacian(self, rows: Matrix) -> sparse.csr_array:
        indices, squared = nearest_neighbours(rows, self.k, self.notes_)
        return normalised_laplacian(undirected_graph(indices, np.exp(-squared / mean_distance(rows) ** 2)))

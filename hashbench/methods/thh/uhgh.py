"""Unified hypergraph hashing."""

from scipy import sparse

from hashbench.core.arrays import Matrix
from hashbench.methods.blocks.graphs import neighbourhood_incidence, normalised_hypergraph_laplacian
from hashbench.methods.blocks.neighbours import nearest_neighbours
from hashbench.methods.thh.ablation import GraphAblation


class UHGH(GraphAblation):
    """THH with one hypergraph that holds every view's neighbourhoods, in place of its topic hypergraph."""

    def _laplacian(self, views: list[Matrix]) -> sparse.csr_array:
        neighbours = [nearest_neighbours(rows, self.k, self.notes_).indices for rows in views]
        incidence = sparse.hstack(list(map(neighbourhood_incidence, neighbours)), format="csr")
        return normalised_hypergraph_laplacian(incidence)

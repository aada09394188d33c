"""Multiple hypergraph hashing."""

from scipy import sparse

from hashbench.core.arrays import Matrix
from hashbench.methods.blocks.graphs import neighbourhood_incidence, normalised_hypergraph_laplacian
from hashbench.methods.blocks.neighbours import nearest_neighbours
from hashbench.methods.thh.ablation import WeightedAblation


class MHGH(WeightedAblation):
    """THH with a weighted sum of neighbourhood hypergraphs, one for each view, in place of its own."""

    def _view_laplacian(self, rows: Matrix) -> sparse.csr_array:
        indices, _ = nearest_neighbours(rows, self.k, self.notes_)
        return normalised_hypergraph_laplacian(neighbourhood_incidence(indices))

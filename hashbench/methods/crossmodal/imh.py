"""Inter-media hashing."""

from typing import Annotated, Any, ClassVar

from numpy.random import Generator
from pydantic import Field
from scipy import sparse

from hashbench.core.arrays import Floats, Indices, Matrix
from hashbench.core.linalg import Features, Ridge
from hashbench.methods.base import SampleSize, Standing, Views
from hashbench.methods.blocks.graphs import directed_graph, laplacian
from hashbench.methods.blocks.neighbours import nearest_neighbours
from hashbench.methods.blocks.sharing import shared
from hashbench.methods.blocks.spectral import lowest_eigenpairs, symmetric_operator
from hashbench.methods.blocks.thresholds import above_median, cut_at_median
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative, Positive


class IMH(CrossModalHasher):
    """Inter-media hashing (Song, Yang, Yang, Huang and Shen, SIGMOD 2013).

    With L_t the Laplacian of view t's graph of k nearest neighbours, it minimises

        sum_t [lambda tr(Z' L_t Z) + |Z - X_t W_t|^2 + beta |W_t|^2]

    over W_t and orthonormal Z. Bits are x W_t, cut at its training medians. As with the original,
    scores on Wiki fall as the codes get longer.

    Departures:
    - All views share one Z. The original ties one Z for each view together with a weight of 1e10.
    - The learned codes, Z cut at its medians, are an addition.
    """

    standing = Standing.CHECKED
    citation = "song2013imh"
    search_space: ClassVar[dict[str, list[Any]]] = {"lam": [0.01, 1.0, 100.0], "beta": [0.01, 1.0, 100.0]}

    lam: Annotated[NonNegative, Field(alias="lambda")] = 1.0
    beta: Positive = 1.0
    k: Count = 1
    sample_size: SampleSize = 10_000

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        neighbours = [nearest_neighbours(matrix, self.k, self.notes_).indices for matrix in views.values()]
        embedding = _embedding(list(views.values()), neighbours, self.lam, self.beta, self.n_bits)
        self.codes_ = above_median(embedding)
        self.functions_ = {
            name: cut_at_median(Ridge(Features(matrix), self.beta).weights(embedding), matrix)
            for name, matrix in views.items()
        }


@shared
def _embedding(views: list[Matrix], neighbours: list[Indices], lam: float, beta: float, count: int) -> Floats:
    """Eliminating each W_t leaves an eigenproblem in Z."""
    local = len(views) * sparse.eye_array(len(neighbours[0]), format="csr")
    for graph in map(directed_graph, neighbours):
        local += lam / 2 * laplacian(graph + graph.T)
    ridges = [Ridge(Features(matrix), beta) for matrix in views]

    def cost(vectors: Floats) -> Floats:
        return local @ vectors - sum(ridge.features @ ridge.weights(vectors) for ridge in ridges)

    return lowest_eigenpairs(symmetric_operator(local.shape[0], cost), count, tolerance=1e-7)[1]

"""Inter-media hashing."""

from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field
from scipy import sparse

from hashbench.core.arrays import Floats, Indices, Matrix
from hashbench.core.linalg import Features, Ridge
from hashbench.methods.base import SampleSize, Standing, Views
from hashbench.methods.blocks.graphs import directed_graph, laplacian
from hashbench.methods.blocks.neighbours import nearest_neighbours
from hashbench.methods.blocks.sharing import shared
from hashbench.methods.blocks.spectral import (
    lowest_by_inversion,
    lowest_eigenpairs,
    ridge_factor,
    symmetric_operator,
)
from hashbench.methods.blocks.thresholds import above_median, constant_bits_note, cut_at_median
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative, Positive

FLAT = 1e-3  # of an eigenvector's largest entry. One that varies less is constant but for the solver's error
TOLERANCE = 1e-7
# Up to these sizes, inverting the eigenproblem's matrix saves more than it costs.
INVERTED_EDGES, INVERTED_ITEMS, INVERTED_DIMENSIONS = 2, 3000, 400


class IMH(CrossModalHasher):
    """Inter-media hashing (Song, Yang, Yang, Huang and Shen, SIGMOD 2013).

    With L_t the Laplacian of view t's graph of k nearest neighbours, it minimises

        sum_t [lambda tr(Z' L_t Z) + |Z - X_t W_t|^2 + beta |W_t|^2]

    over W_t and orthonormal Z. Bits are x W_t, cut at its training medians.

    Departures:
    - beta is 1e5, which did best on held-out training items. The code that circulates has `beta: 1`, at
      which scores on Wiki fall below chance from 32 bits.
    - One eigenvector may be constant. Its bit is then constant too, and not rounding noise.
    - All views share one Z. The original ties one Z for each view together with a weight of 1e10.
    - The learned codes, Z cut at its medians, are an addition.
    """

    standing = Standing.CHECKED
    citation = "song2013imh"
    search_space: ClassVar[dict[str, list[Any]]] = {
        "lam": [0.01, 1.0, 100.0],
        "beta": [0.01, 1.0, 100.0, 1e5],
    }

    lam: Annotated[NonNegative, Field(alias="lambda")] = 1.0
    beta: Positive = 1e5
    k: Count = 1
    sample_size: SampleSize = 10_000

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        neighbours = [nearest_neighbours(matrix, self.k, self.notes_).indices for matrix in views.values()]
        embedding = _embedding(list(views.values()), neighbours, self.lam, self.beta, self.n_bits)
        is_flat = np.ptp(embedding, axis=0) < FLAT * np.abs(embedding).max(axis=0)
        if is_flat.any():
            embedding[:, is_flat] = 0
            self.notes_.append(constant_bits_note(1, self.n_bits, "one of its eigenvectors is constant"))
        self.codes_ = above_median(embedding)
        self.functions_ = {
            name: cut_at_median(Ridge(Features(matrix), self.beta).weights(embedding), matrix)
            for name, matrix in views.items()
        }


@shared
def _embedding(views: list[Matrix], neighbours: list[Indices], lam: float, beta: float, count: int) -> Floats:
    """Eliminating each W_t leaves an eigenproblem in Z."""
    local = sum(lam / 2 * laplacian(graph + graph.T) for graph in map(directed_graph, neighbours))
    n_items, n_dims = len(neighbours[0]), sum(matrix.shape[1] for matrix in views)
    edges_per_item = sum(indices.shape[1] for indices in neighbours)
    if edges_per_item <= INVERTED_EDGES and n_items <= INVERTED_ITEMS and n_dims <= INVERTED_DIMENSIONS:
        factor = np.hstack([ridge_factor(Features(matrix), beta) for matrix in views])
        return lowest_by_inversion(local, factor, count, TOLERANCE)
    ridges = [Ridge(Features(matrix), beta) for matrix in views]
    local += len(views) * sparse.eye_array(n_items, format="csr")

    def cost(vectors: Floats) -> Floats:
        return local @ vectors - sum(ridge.features @ ridge.weights(vectors) for ridge in ridges)

    return lowest_eigenpairs(symmetric_operator(n_items, cost), count, tolerance=TOLERANCE)[1]

"""Supervised matrix factorisation hashing."""

from collections.abc import Iterable
from typing import Any, ClassVar

from numpy.random import Generator
from scipy import sparse

from hashbench.core.arrays import Floats
from hashbench.core.linalg import Features
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.factorisation import Factorisation, HashedFactor, view_weights
from hashbench.methods.blocks.graphs import laplacian, undirected_graph
from hashbench.methods.blocks.neighbours import nearest_neighbours
from hashbench.methods.blocks.sylvester import Laplacian, solve_sylvester
from hashbench.methods.crossmodal.base import CollectiveHasher
from hashbench.methods.parameters import Count, NonNegative


class SMFH(CollectiveHasher):
    """Supervised matrix factorisation hashing (Tang, Wang and Shao, TIP 2016).

    It minimises CMFH's objective plus nu tr(V' L V). L is the Laplacian of Y Y', which counts shared
    labels, plus each view's graph of k nearest neighbours.

    Departures:
    - The V step is solved by conjugate gradients, so time and memory are linear in the number of items.
    - It stops by CMFH's relative rule. The authors' absolute rule quits after one round on large inputs.
    - Identical rows can be neighbours. The authors' code drops those edges.
    - Its random start is centred, as CMFH's is.
    """

    standing = Standing.CHECKED
    citation = "tang2016smfh"
    supervised = True
    search_space: ClassVar[dict[str, list[Any]]] = {"nu": [0.1, 1.0, 10.0], "gamma": [0.01, 1.0, 100.0]}

    nu: NonNegative = 1.0
    k: Count = 5

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        factors = {
            name: HashedFactor(Features(views[name]), weight, self.gamma, self.mu)
            for name, weight in view_weights(self.lam, views).items()
        }
        graph = self._mixed_graph(views, labels)
        self._descend(factors, _Smoothed(factors.values(), self.gamma, graph, self.nu), rng)

    def _mixed_graph(self, views: Views, labels: Floats) -> Laplacian:
        sparse_part = sparse.diags_array(labels @ labels.sum(axis=0), format="csr")
        for matrix in views.values():
            found = nearest_neighbours(matrix, self.k, self.notes_)
            sparse_part += laplacian(undirected_graph(found.indices))
        return Laplacian(sparse_part, labels)


class _Smoothed(Factorisation):
    """Adds nu tr(V' L V)."""

    def __init__(self, factors: Iterable[HashedFactor], gamma: float, graph: Laplacian, nu: float) -> None:
        super().__init__(factors, gamma)
        self._graph, self._nu = graph, nu

    def refit(self, latent: Floats) -> None:
        super().refit(latent)
        self._latent = latent

    def sweep(self) -> None:
        curvature, targets = self.normal_equations()
        latent, self._penalty = solve_sylvester(curvature, self._graph, self._nu, targets, start=self._latent)
        self.refit(latent)

    def latent(self) -> Floats:
        return self._latent

    def cost(self) -> float:
        return super().cost() + self._penalty

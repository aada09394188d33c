"""Supervised matrix factorisation hashing."""

from numpy.random import Generator
from scipy import sparse

from hashbench.core.arrays import Floats
from hashbench.core.linalg import Features
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.factorisation import (
    Factorisation,
    HashedFactor,
    Lambda,
    has_settled,
    view_weights,
)
from hashbench.methods.blocks.graphs import laplacian, undirected_graph
from hashbench.methods.blocks.neighbours import nearest_neighbours
from hashbench.methods.blocks.sylvester import Laplacian, solve_sylvester
from hashbench.methods.parameters import Count, NonNegative, Positive


class SMFH(Hasher):
    """Supervised matrix factorisation hashing (Tang, Wang and Shao, TIP 2016).

    It minimises CMFH's objective plus nu tr(V' L V). L is the Laplacian of Y Y', which counts shared
    labels, plus each view's graph of k nearest neighbours.

    Departures:
    - The V step is solved by conjugate gradients, so time and memory are linear in the number of items.
    - It stops by CMFH's relative rule. The authors' absolute rule quits after one round on large inputs.
    - Identical rows can be neighbours. The authors' code drops those edges.
    """

    standing = Standing.CHECKED
    citation = "tang2016smfh"
    supervised = True
    cross_modal = True
    min_views = 2
    learns_codes = True
    accepts_sparse = True

    lam: Lambda = None
    mu: Positive = 100.0
    gamma: Positive = 0.01
    nu: NonNegative = 1.0
    k: Count = 5
    tolerance: NonNegative = 1e-4
    rounds: Count = 500

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        factors = {
            name: HashedFactor(Features(views[name]), weight, self.gamma, self.mu)
            for name, weight in view_weights(self.lam, views).items()
        }
        model, graph = Factorisation(factors.values(), self.gamma), self._mixed_graph(views, labels)
        model.start_uniform(self.n_bits, rng)
        latent = None
        for _ in range(self.rounds):
            curvature, targets = model.normal_equations()
            self.codes_ = latent = solve_sylvester(curvature, graph, self.nu, targets, start=latent)
            model.refit(latent)
            self.objective_.append(model.cost() + self.nu * graph.cost(latent))
            if has_settled(self.objective_, self.tolerance):
                break
        self.functions_ = {name: factor.hash_function() for name, factor in factors.items()}

    def _mixed_graph(self, views: Views, labels: Floats) -> Laplacian:
        sparse_part = sparse.diags_array(labels @ labels.sum(axis=0), format="csr")
        for matrix in views.values():
            sparse_part += laplacian(
                undirected_graph(nearest_neighbours(matrix, self.k, self.notes_).indices)
            )
        return Laplacian(sparse_part, labels)

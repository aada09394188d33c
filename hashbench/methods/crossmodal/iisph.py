"""Intra- and inter-modality similarity preserving hashing."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import Generator
from scipy import linalg, sparse

from hashbench.core.arrays import Floats, Matrix, dense, row_blocks
from hashbench.core.linalg import Features, factor_regularised
from hashbench.methods.base import SampleSize, Standing, Views
from hashbench.methods.blocks.factorisation import GramFactorisation, HashedFactor, view_weights
from hashbench.methods.blocks.graphs import directed_graph, laplacian, undirected_graph
from hashbench.methods.blocks.kernels import mean_squared_distance
from hashbench.methods.blocks.neighbours import nearest_neighbours
from hashbench.methods.crossmodal.base import CollectiveHasher
from hashbench.methods.parameters import Count, NonNegative


class IISPH(CollectiveHasher):
    """After intra- and inter-modality similarity preserving hashing (Chen et al., IEEE Access 2018).

    It minimises CMFH's objective plus

        a sum_t tr(P_t' X_t' L_t X_t P_t) + b sum_{t < u} sum_ij S_ij |x_i^t P_t - x_j^u P_u|^2.

    S marks the pairs that share a label, and is scaled to a mean row sum of 1. L_t is the Laplacian of view
    t's graph of k nearest neighbours, in which the distances of those pairs are shrunk.

    Departures:
    - Only the paper's abstract was at hand. The formulas and every default are ours.
    - Its random start is centred, as CMFH's is.
    """

    standing = Standing.RECONSTRUCTION
    citation = "chen2018iisph"
    supervised = True
    search_space: ClassVar[dict[str, list[Any]]] = {"b": [10.0, 100.0, 1000.0], "gamma": [0.01, 1.0, 100.0]}

    a: NonNegative = 1.0
    b: NonNegative = 100.0
    k: Count = 10
    sample_size: SampleSize = 20_000  # S is quadratic in the distinct label rows

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        similarity = LabelSimilarity(labels)
        factors: dict[str, _CoupledFactor] = {}
        for name, weight in view_weights(self.lam, views).items():
            graph = self.a * laplacian(shrunk_graph(views[name], labels, self.k, self.notes_))
            graph += sparse.diags_array(self.b * (len(views) - 1) * similarity.degrees)
            factor = _CoupledFactor(Features(views[name]), weight, self.gamma, self.mu)
            factor.couple(
                dense(views[name]) - factor.features.mean, graph, similarity, self.b, factors.values()
            )
            factors[name] = factor
        self._descend(factors, GramFactorisation(factors.values(), self.gamma), rng)


def shrunk_graph(rows: Matrix, labels: Floats, k: int, notes: list[str]) -> sparse.csr_array:
    """Weights exp(-d), with d the squared distance over its mean, or d exp(-d) if a label is shared."""
    indices, distances = nearest_neighbours(rows, k, notes)
    relative = distances / mean_squared_distance(rows, rows)
    related = np.column_stack([(labels * labels[column]).any(axis=1) for column in indices.T])
    return undirected_graph(indices, np.exp(-relative * np.where(related, np.exp(-relative), 1.0)))


class LabelSimilarity:
    """S, through the distinct rows of the labels: items with the same labels have the same row of S."""

    def __init__(self, labels: Floats) -> None:
        self._distinct, groups = np.unique(labels, axis=0, return_inverse=True)
        self.members = directed_graph(groups.reshape(-1, 1), n_columns=len(self._distinct)).T
        self._scale = 1.0
        degrees = self.between_groups(self.members.sum(axis=1))[groups.ravel()]
        self._scale = 1 / degrees.mean()
        self.degrees: Floats = self._scale * degrees

    def between_groups(self, sums: Floats) -> Floats:
        """Each group's row of S X, given the sums `members @ X`."""
        blocks = row_blocks(len(sums), 1024)
        return self._scale * np.concatenate(
            [(self._distinct[b] @ self._distinct.T > 0) @ sums for b in blocks]
        )


class _CoupledFactor(HashedFactor):
    """Adds tr(P' X' M X P) for a sparse M, and -2 b tr(P' X' S X_u P_u) for each other view u."""

    def couple(
        self, centred: Floats, graph: Matrix, similarity: LabelSimilarity, b: float, earlier: Iterable[Self]
    ) -> None:
        self._stiffness = centred.T @ (graph @ centred)
        self._system = factor_regularised(self.mu * self.features.gram + self._stiffness, self.gamma)
        self._sums: Floats = similarity.members @ centred
        related = b * similarity.between_groups(self._sums)
        self._couplings: list[tuple[Floats, Self]] = [(related.T @ other._sums, other) for other in earlier]
        for block, other in self._couplings:
            other._couplings.append((block.T, self))

    def _attraction(self) -> Floats:
        started = [
            block @ other.projection for block, other in self._couplings if hasattr(other, "projection")
        ]
        return sum(started, np.zeros_like(self.moments))

    def _fit_projection(self) -> Floats:
        return linalg.cho_solve(self._system, self.mu * self.moments + self._attraction(), check_finite=False)

    def _projected_energy(self) -> float:
        return float(np.vdot(self.projection, self.features.gram @ self.projection))

    def cost(self) -> float:
        return super().cost() + float(
            np.vdot(self.projection, self._stiffness @ self.projection - self._attraction())
        )

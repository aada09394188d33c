"""Anchor graph hashing."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field
from scipy import sparse

from hashbench.core.arrays import Floats, Indices, Matrix, dense, reciprocal
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import leading_eigenpairs
from hashbench.core.transforms import Affine, Transform
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.graphs import directed_graph
from hashbench.methods.blocks.kernels import k_means, nearest_anchors
from hashbench.methods.blocks.thresholds import constant_bits_note
from hashbench.methods.parameters import Count

ANCHORS = 300
TRIVIAL = 0.999  # each component of the graph has an eigenvalue of 1; the original drops all from here up
NEGLIGIBLE = 1e-10
TIE_BREAK = 1e-9  # far above an eigenvector's rounding error, and far below its real entries


@dataclass(frozen=True)
class AnchorWeights(Transform):
    """z(x): exp(-|x - c|^2 / width) on the s nearest anchors c, scaled to sum to 1."""

    anchors: Floats
    s: int
    width: float

    def __call__(self, features: Matrix) -> sparse.csr_array:
        """One column for each anchor."""
        return self.from_nearest(*nearest_anchors(features, self.anchors, self.s))

    def from_nearest(self, indices: Indices, distances: Floats) -> sparse.csr_array:
        """z(x), given what `nearest_anchors` found."""
        weights = np.exp((distances[:, :1] - distances) / self.width)  # shifted, or a far item gives 0 / 0
        return directed_graph(indices, weights / weights.sum(axis=1, keepdims=True), len(self.anchors))


@dataclass(frozen=True)
class SecondLayer(Transform):
    """Each value y, and then how far it lies outwards of `upper` if positive, or else of `lower`."""

    upper: Floats
    lower: Floats

    def __call__(self, features: Matrix) -> Floats:
        """The first layer's columns, and then the second's."""
        values = dense(features)
        return np.hstack([values, np.where(values > 0, values - self.upper, self.lower - values)])


class AGH(Hasher):
    """Anchor graph hashing (Liu, Wang, Kumar and Chang, ICML 2011).

    Z ties each item to its s nearest k-means centres, and A = Z diag(Z'1)^-1 Z' stands for the neighbour
    graph. It minimises tr(Y'(I - A) Y) over centred, uncorrelated Y. With two layers, each eigenvector
    gives a second bit, which splits both sides of the first again.

    Departures:
    - With few items to an anchor the graph falls apart. So by default there is at most one anchor for
      four items, or two for each bit if that is more.
    - Where an eigenvector is zero, as on another component of the graph, the seed decides the bit. The
      original leaves it to the sign of the rounding error.
    """

    standing = Standing.CHECKED
    citation = "liu2011agh"
    accepts_sparse = True
    search_space: ClassVar[dict[str, list[Any]]] = {"s": [2, 5, 10], "anchors": [150, None, 600]}

    layers: Literal[1, 2] = 1
    anchors: Annotated[int, Field(ge=2)] | None = None  # m: 300, or fewer for under 1,200 items
    s: Annotated[int, Field(ge=2)] = 2
    kmeans_rounds: Count = 5

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        rows = views[self.view_]
        wanted = self.anchors or min(ANCHORS, max(rows.shape[0] // 4, 2 * self.n_bits))
        if self.anchors is None and wanted < ANCHORS:
            self.notes_.append(f"its training set is small, so it has {wanted} anchors and not {ANCHORS}")
        count = self._eigenvector_count(min(wanted, rows.shape[0]))
        anchors = k_means(rows, wanted, self.kmeans_rounds, rng)
        indices, distances = nearest_anchors(rows, anchors, min(self.s, len(anchors)))
        to_anchors = AnchorWeights(anchors, indices.shape[1], np.sqrt(distances[:, -1]).mean() ** 2 or 1.0)
        z = to_anchors.from_nearest(indices, distances)
        weights = eigenfunctions(z, count, rng)
        if surplus := self.n_bits - self.layers * weights.shape[1]:
            self.notes_.append(constant_bits_note(surplus, self.n_bits, "the anchor graph's rank is too low"))
            weights = np.pad(weights, ((0, 0), (0, count - weights.shape[1])))
        function = to_anchors.then(Affine(weights))
        if self.layers == 2:
            function = function.then(second_layer(z, z @ weights))
        self.functions_ = {self.view_: function}

    def _eigenvector_count(self, n_anchors: int) -> int:
        count, odd = divmod(self.n_bits, self.layers)
        if odd:
            raise Unsupported(f"two layers need an even number of bits, not {self.n_bits}")
        if count >= n_anchors:
            raise Unsupported(f"cannot make {self.n_bits} bits from {n_anchors} anchors")
        return count


def eigenfunctions(z: sparse.csr_array, count: int, rng: Generator) -> Floats:
    """W, such that Z W holds the smoothest eigenvectors of A that are not trivial, at variance 1."""
    scale = reciprocal(np.sqrt(z.sum(axis=0)))
    values, vectors = leading_eigenpairs(dense(z.T @ z) * np.outer(scale, scale), len(scale))
    kept = np.flatnonzero((values < TRIVIAL) & (values > NEGLIGIBLE))[:count]
    trivial = vectors[:, values >= TRIVIAL]
    tie_breaks = TIE_BREAK * trivial @ (trivial.T @ rng.standard_normal((len(scale), len(kept))))
    return scale[:, None] * (vectors[:, kept] + tie_breaks) * np.sqrt(z.shape[0] / values[kept])


def second_layer(z: sparse.csr_array, values: Floats) -> SecondLayer:
    """The two thresholds that cut the least graph weight while the shifted values sum to zero."""
    positive = (values > 0).astype(float)
    pulled = positive - z @ (reciprocal(z.sum(axis=0))[:, None] * (z.T @ positive))  # (I - A) p
    beta = (pulled * np.abs(values)).sum(axis=0) * reciprocal((pulled * positive).sum(axis=0))
    share, mass = positive.mean(axis=0), 2 * (positive * values).mean(axis=0)
    return SecondLayer(upper=mass + (1 - share) * beta, lower=share * beta - mass)

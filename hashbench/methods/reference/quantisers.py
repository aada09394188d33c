"""Product quantisation: as many bits an item as a hash code, but not ranked by Hamming distance."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Floats, Matrix, Singles, dense
from hashbench.core.errors import Unsupported
from hashbench.core.transforms import Affine, Chain, Transform
from hashbench.methods.base import Hasher, SampleSize, Standing, Views

_FAISS_SEED = 1234  # its default, so that seed 0 trains the very quantiser that faiss's own index does


def _faiss() -> Any:
    """The library. Nothing stands in for it, so that no score depends on whether it is installed."""
    try:
        import faiss
    except ImportError:
        raise Unsupported('needs faiss. Run: pip install ".[faiss]"') from None
    return faiss


@dataclass(frozen=True)
class EqualParts(Transform):
    """The columns cut into `count` parts, with a column of zeros added to any that is narrower."""

    count: int

    def __call__(self, features: Matrix) -> Matrix:
        width, wide = divmod(features.shape[1], self.count)
        if not wide:
            return features
        narrow_ends = wide + width * np.arange(wide + 1, self.count + 1)
        return np.insert(dense(features), narrow_ends, 0, axis=1)


@dataclass(frozen=True)
class NearestCentroids(Transform):
    """Each part of a row, replaced by its nearest centroid."""

    centroids: Floats  # parts x centroids x the width of a part

    def __call__(self, features: Matrix) -> Floats:
        parts = np.split(dense(features), len(self.centroids), axis=1)
        return np.hstack(
            [_nearest(part, centroids) for part, centroids in zip(parts, self.centroids, strict=True)]
        )


def _nearest(rows: Floats, centroids: Floats) -> Floats:
    closeness = rows @ centroids.T
    closeness -= (centroids**2).sum(axis=1) / 2
    return centroids[closeness.argmax(axis=1)]


class PQ(Hasher):
    """Product quantisation (Jégou, Douze and Schmid, IEEE TPAMI 2011), trained by faiss.

    The dimensions are cut into n_bits / `part_bits` parts, and k-means finds 2^`part_bits` centroids for
    each. A database item is its nearest centroids, side by side. A query is not quantised, so its Euclidean
    distance to that item is the paper's asymmetric distance, which faiss's IndexPQ ranks by.

    A part takes fewer bits if `part_bits` does not divide `n_bits`, or if there are too few training items
    for its centroids. A note then says so.
    """

    standing = Standing.PAPER
    citation = "pq"
    ranked_by = "euclidean"
    keeps_geometry = True
    single_precision = True

    sample_size: SampleSize = 65_536  # as many as faiss uses
    part_bits: Annotated[int, Field(ge=1, le=12)] = 8

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        faiss = _faiss()
        n_items, n_dims = views[self.view_].shape
        part_bits = max(
            bits for bits in range(1, self.part_bits + 1) if self.n_bits % bits == 0 and 2**bits <= n_items
        )
        n_parts = self.n_bits // part_bits
        if n_parts > n_dims:
            raise Unsupported(f"cannot make {n_parts} parts of {part_bits} bits from {n_dims} dimensions")
        if part_bits < self.part_bits:
            self.notes_.append(f"quantised in {n_parts} parts of {part_bits} bits, not of {self.part_bits}")

        into_parts = EqualParts(n_parts)
        features = dense(into_parts(views[self.view_]))
        rotation = self._rotation(features, self._quantiser(features.shape[1], part_bits))
        quantiser = self._quantiser(features.shape[1], part_bits)
        quantiser.train(rotation(features))
        centroids = faiss.vector_to_array(quantiser.centroids).reshape(n_parts, 2**part_bits, -1)

        as_query = into_parts.then(rotation)
        self.functions_ = {self.view_: as_query.then(NearestCentroids(centroids.astype(np.float64)))}
        self.role_functions_ = {"query": {self.view_: as_query}, "database": self.functions_}

    def _quantiser(self, n_dims: int, part_bits: int) -> Any:
        faiss = _faiss()
        quantiser = faiss.ProductQuantizer(n_dims, self.n_bits // part_bits, part_bits)
        quantiser.cp.seed = (_FAISS_SEED + self.seed) % 2**31
        quantiser.cp.min_points_per_centroid = 1  # below it, faiss prints a warning for every part
        return quantiser

    def _rotation(self, features: Singles, quantiser: Any) -> Transform:
        return Chain()


class OPQ(PQ):
    """Optimised product quantisation (Ge, He, Ke and Sun, CVPR 2013), trained by faiss.

    It is PQ after the rotation R that minimises |X R - quantised(X R)|^2, found by turns with the centroids.
    """

    citation = "opq"

    rounds: Annotated[int, Field(ge=1)] = 50

    def _rotation(self, features: Singles, quantiser: Any) -> Transform:
        faiss = _faiss()
        trainer = faiss.OPQMatrix(quantiser.d, quantiser.M)
        trainer.pq, trainer.niter = quantiser, self.rounds
        trainer.train(features)
        return Affine(faiss.vector_to_array(trainer.A).reshape(quantiser.d, -1).T.astype(np.float64))

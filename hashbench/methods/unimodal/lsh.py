"""Locality-sensitive hashing."""

from numpy.random import Generator

from hashbench.core.arrays import Floats
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.thresholds import cut_at_mean


class LSH(Hasher):
    """Locality-sensitive hashing by random hyperplanes (Charikar, STOC 2002).

    Two items at an angle theta differ in a bit with probability theta / pi.

    Departure: the planes pass through the training mean. Through the origin, most would leave non-negative
    features all on one side.
    """

    standing = Standing.CHECKED
    citation = "charikar2002lsh"
    accepts_sparse = True

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        features = views[self.view_]
        normals = rng.standard_normal((features.shape[1], self.n_bits))
        self.functions_ = {self.view_: cut_at_mean(normals, features)}

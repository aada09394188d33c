"""Hashing by principal components."""

from numpy.random import Generator

from hashbench.core.arrays import Floats
from hashbench.core.linalg import Features
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.axes import axis_for_each_bit


class PCAH(Hasher):
    """PCA hashing (Wang, Kumar and Chang, 2010): each bit is the sign of one principal component.

    Departure: bits past the rank are constant, where the original hashes rounding errors.
    """

    standing = Standing.CHECKED
    citation = "wang2010pcah"
    accepts_sparse = True

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        features = Features(views[self.view_])
        axes = axis_for_each_bit(features, self.n_bits, self.notes_)
        self.functions_ = {self.view_: features.projection(axes)}

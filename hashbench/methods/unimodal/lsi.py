"""Binarised latent semantic indexing."""

from numpy.random import Generator

from hashbench.core.arrays import Floats
from hashbench.core.linalg import Features
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.axes import axis_for_each_bit
from hashbench.methods.blocks.thresholds import cut_at_median


class LSI(Hasher):
    """Latent semantic indexing (Deerwester and others, 1990), with each component cut at its median.

    The components come from the best low-rank approximation of the features, which are not centred.
    Departure: bits past the rank are constant.
    """

    standing = Standing.CHECKED
    citation = "deerwester1990lsi"
    accepts_sparse = True

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        rows = views[self.view_]
        axes = axis_for_each_bit(Features(rows, centre=False), self.n_bits, self.notes_)
        self.functions_ = {self.view_: cut_at_median(axes, rows)}

"""Spectral hashing."""

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Floats, Indices
from hashbench.core.linalg import Features
from hashbench.core.transforms import Affine
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.thresholds import Cosine, with_constant_bits


class SPH(Hasher):
    """Spectral hashing (Weiss, Torralba and Fergus, NIPS 2008).

    It takes the items to fill a box along their principal axes evenly. The smoothest functions on that
    box are cos(pi f (u - a) / r), for an axis u that runs from a to a + r and a whole number f. The bits
    are the signs of those with the smallest f / r, so a long axis gives several.
    """

    standing = Standing.CHECKED
    citation = "weiss2008sph"
    accepts_sparse = True

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        rows = views[self.view_]
        axes = Features(rows).principal_axes(self.n_bits)
        coordinates = rows @ axes
        axis, frequency = smoothest_modes(np.ptp(coordinates, axis=0), self.n_bits)
        waves = np.vstack([axes, coordinates.min(axis=0)])[:, axis] * frequency
        waves = with_constant_bits(waves, self.n_bits, self.notes_, "all training items are the same")
        self.functions_ = {self.view_: Affine(waves[:-1], waves[-1]).then(Cosine())}


def smoothest_modes(ranges: Floats, count: int) -> tuple[Indices, Floats]:
    """The axis of each of the lowest modes, and its frequency pi f / r."""
    frequencies = np.outer(np.pi / ranges, np.arange(1, count + 1)).ravel()
    lowest = np.argsort(frequencies, kind="stable")[:count]
    return lowest // count, frequencies[lowest]

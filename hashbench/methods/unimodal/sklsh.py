"""Locality-sensitive hashing for shift-invariant kernels."""

from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Floats, Matrix
from hashbench.core.transforms import Affine
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.kernels import draw_rows
from hashbench.methods.blocks.neighbours import kth_distances
from hashbench.methods.blocks.thresholds import Cosine
from hashbench.methods.parameters import Count, Positive

PROBES = 128  # items from which the bandwidth is estimated


class SKLSH(Hasher):
    """Shift-invariant kernel hashing (Raginsky and Lazebnik, NIPS 2009).

    A bit is the sign of cos(w.x + phi) + t, with w normal of deviation 1 / sigma, and phi and t uniform.
    Hamming distance then grows as the Gaussian kernel of bandwidth sigma falls.
    """

    standing = Standing.CHECKED
    citation = "raginsky2009sklsh"
    accepts_sparse = True
    search_space: ClassVar[dict[str, list[Any]]] = {"k": [5, 50, 200, 1000]}

    sigma: Positive | None = None  # by default the mean distance to the k-th nearest training item
    k: Count = 50

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        rows = views[self.view_]
        sigma = self.sigma or neighbourhood_radius(rows, self.k, rng)
        frequencies = rng.standard_normal((rows.shape[1], self.n_bits)) / sigma
        phases, offsets = rng.uniform(0, 2 * np.pi, self.n_bits), rng.uniform(-1, 1, self.n_bits)
        self.functions_ = {self.view_: Affine(frequencies, phases).then(Cosine(offsets))}


def neighbourhood_radius(rows: Matrix, k: int, rng: Generator) -> float:
    """The mean distance to the k-th nearest other row, estimated from a few rows."""
    probes = draw_rows(rows.shape[0], PROBES, rng)
    return float(np.sqrt(kth_distances(rows, probes, k)).mean()) or 1.0

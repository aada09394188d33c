"""Squared distances to a few points, and the Gaussian kernel on anchors."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Floats, Indices, Matrix, dense, squared_lengths
from hashbench.core.linalg import Features
from hashbench.core.transforms import Chain, Transform


def squared_distances(rows: Matrix, others: Matrix) -> Floats:
    """A dense matrix with one row for each of `rows`, and one column for each of `others`."""
    distances = dense(rows @ (-2 * others).T)
    distances += squared_lengths(rows)[:, None]
    distances += squared_lengths(others)
    return np.maximum(distances, 0, out=distances)


def mean_squared_distance(rows: Matrix, others: Matrix) -> float:
    """The mean of `squared_distances`, in linear time. It is 1 if all coincide, so that it can divide."""
    lengths = squared_lengths(rows).mean() + squared_lengths(others).mean()
    mean = lengths - 2 * rows.mean(axis=0) @ others.mean(axis=0)
    return float(mean) if mean > 64 * np.finfo(float).eps * lengths else 1.0


@dataclass(frozen=True)
class GaussianKernel(Transform):
    """exp(-|x - a|^2 / width) for each anchor a."""

    anchors: Floats
    width: float

    def __call__(self, features: Matrix) -> Floats:
        exponents = squared_distances(features, self.anchors)
        exponents *= -1 / self.width
        return np.exp(exponents, out=exponents)


def draw_rows(n_items: int, count: int, rng: Generator) -> Indices:
    """`count` distinct row numbers, or all of them if there are no more."""
    return rng.choice(n_items, min(count, n_items), replace=False)


def anchor_kernel(features: Matrix, count: int, rng: Generator, *, spread: float = 2.0) -> GaussianKernel:
    """A kernel on random training rows. Its width is `spread` times their mean squared distance."""
    anchors = dense(features[draw_rows(features.shape[0], count, rng)])
    return GaussianKernel(anchors, spread * mean_squared_distance(features, anchors))


def kernel_features(
    views: dict[str, Matrix], counts: Iterable[int | None], rng: Generator
) -> tuple[dict[str, Transform], dict[str, Features]]:
    """Each view's anchor kernel, and its centred training features. A count of None leaves a view linear."""
    kernels: dict[str, Transform] = {}
    features = {}
    for (name, rows), count in zip(views.items(), counts, strict=False):
        kernels[name] = Chain() if count is None else anchor_kernel(rows, count, rng)
        features[name] = Features(kernels[name](rows), overwrite=count is not None)
    return kernels, features

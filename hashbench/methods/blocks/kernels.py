"""Anchors: a few points that stand for the training items, the distances to them, and their kernel."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import DTypeLike

from hashbench.core.arrays import Floats, Indices, Matrix, dense, row_blocks, squared_lengths
from hashbench.core.linalg import Features
from hashbench.core.transforms import Chain, Transform
from hashbench.methods.blocks.graphs import directed_graph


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

    def __call__(self, features: Matrix, dtype: DTypeLike = np.float64) -> Floats:
        """One column for each anchor, worked out in `dtype`."""
        values = np.empty((features.shape[0], len(self.anchors)), dtype)
        # Distances ignore a shift, and about the anchors' mean a dense product cancels few digits.
        origin = self.anchors.mean(axis=0) if isinstance(features, np.ndarray) else 0.0
        scale = 1 / np.sqrt(self.width)
        anchors = ((self.anchors - origin) * scale).astype(dtype)
        weights, offsets = np.ascontiguousarray(2 * anchors.T), squared_lengths(anchors)
        for block in row_blocks(len(values), 512):  # each stays in the cache for all its steps
            rows = features[block] - origin if isinstance(features, np.ndarray) else features[block]
            rows = (rows * scale).astype(dtype, copy=False)
            exponents = rows @ weights
            exponents -= offsets
            exponents -= squared_lengths(rows)[:, None]
            np.exp(np.minimum(exponents, 0, out=exponents), out=values[block])
        return values


def draw_rows(n_items: int, count: int, rng: Generator) -> Indices:
    """`count` distinct row numbers, or all of them if there are no more."""
    return rng.choice(n_items, min(count, n_items), replace=False)


def anchor_kernel(features: Matrix, count: int, rng: Generator, *, spread: float = 2.0) -> GaussianKernel:
    """A kernel on random training rows. Its width is `spread` times their mean squared distance."""
    anchors = dense(features[draw_rows(features.shape[0], count, rng)])
    return GaussianKernel(anchors, spread * mean_squared_distance(features, anchors))


def kernel_features(
    views: dict[str, Matrix], counts: Iterable[int | None], rng: Generator, dtype: DTypeLike = np.float64
) -> tuple[dict[str, Transform], dict[str, Features]]:
    """Each view's anchor kernel, and its centred training features. A count of None leaves a view linear.

    `dtype` is that of the kernels' features.
    """
    kernels: dict[str, Transform] = {}
    features = {}
    for (name, rows), count in zip(views.items(), counts, strict=False):
        if count is None:
            kernels[name], features[name] = Chain(), Features(rows)
        else:
            kernels[name] = kernel = anchor_kernel(rows, count, rng)
            features[name] = Features(kernel(rows, dtype), overwrite=True)
    return kernels, features


def nearest_anchors(rows: Matrix, anchors: Floats, count: int) -> tuple[Indices, Floats]:
    """Each row's nearest anchors in order, and its squared distances to them."""
    indices, distances = np.empty((rows.shape[0], count), np.intp), np.empty((rows.shape[0], count))
    for block in row_blocks(rows.shape[0], 1024):
        indices[block], distances[block] = smallest_columns(squared_distances(rows[block], anchors), count)
    return indices, distances


def smallest_columns(table: Floats, count: int) -> tuple[Indices, Floats]:
    """The columns of each row's few smallest values, in order and ties by index, and those values.

    It overwrites `table`.
    """
    indices, values = np.empty((len(table), count), np.intp), np.empty((len(table), count))
    rows = np.arange(len(table))
    for rank in range(count):
        indices[:, rank] = smallest = table.argmin(axis=1)
        values[:, rank] = table[rows, smallest]
        table[rows, smallest] = np.inf
    return indices, values


def k_means(rows: Matrix, count: int, rounds: int, rng: Generator) -> Floats:
    """Lloyd's algorithm from random rows. A centre that loses all its items is dropped."""
    centres = dense(rows[draw_rows(rows.shape[0], count, rng)])
    for _ in range(rounds):
        members = directed_graph(nearest_anchors(rows, centres, 1)[0], n_columns=len(centres))
        sizes = members.sum(axis=0)
        centres = dense(members.T @ rows)[sizes > 0] / sizes[sizes > 0, None]
    return centres

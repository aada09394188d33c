"""A small multi-label problem, and the dense textbook forms that the cross-modal tests compare with."""

import numpy as np
from scipy.spatial.distance import cdist


def paired_views(n_items=60, dimensions=(9, 7), n_classes=4, extra_labels=0.2, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.random((n_items, n_classes)) < extra_labels
    labels[np.arange(n_items), np.arange(n_items) % n_classes] = True
    views = {
        f"view{t}": labels @ rng.normal(size=(n_classes, d)) + rng.normal(1, 0.7, (n_items, d))
        for t, d in enumerate(dimensions)
    }
    return views, labels.astype(float)


def centred(matrix):
    return matrix - matrix.mean(axis=0)


def unit(matrix):
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def sign(matrix):
    return np.where(matrix > 0, 1.0, -1.0)


def ridge(inputs, targets, penalty):
    return np.linalg.solve(inputs.T @ inputs + penalty * np.eye(inputs.shape[1]), inputs.T @ targets)


def polar(matrix):
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right


def norm2(*matrices):
    return sum((matrix**2).sum() for matrix in matrices)


def laplacian(graph):
    return np.diag(graph.sum(axis=1)) - graph


def neighbour_matrix(rows, k):
    distances = cdist(rows, rows) + np.diag(np.full(len(rows), np.inf))
    return (distances.argsort(axis=1).argsort(axis=1) < k).astype(float)


def assert_falls(objective):
    assert np.diff(objective).max() <= 1e-10 * np.abs(objective).max()
    assert objective[-1] < objective[0]


def assert_same_bits(actual, expected):
    """Up to complementing whole bits, as an eigenvector's sign is arbitrary."""
    np.testing.assert_array_equal(actual ^ actual[0], expected ^ expected[0])

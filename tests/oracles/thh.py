"""THH as a careful reader of its paper would write it.

It uses dense doubles with items as columns, forms residuals in full, and solves Eq. 28 as an n x n system.
It is not slow on purpose: diagonal matrices are vectors, and products are taken in the cheapest order.
"""

import numpy as np
from scipy import linalg

TINY = 1e-30


def plain_nmf(x, n_topics, rng, updates=100):
    b, t = rng.random((len(x), n_topics)), rng.random((n_topics, x.shape[1]))
    for _ in range(updates):
        b *= (x @ t.T) / (b @ (t @ t.T) + TINY)
        t *= (b.T @ x) / ((b.T @ b) @ t + TINY)
    return b, t


def algorithm_1(xs, starts, *, robust=True, xi=None, rounds=20, updates=5):
    """T, and Eq. 3 at the end. It changes `starts`, which holds (B_m, T_m) for each view."""
    alpha = np.full(len(xs), 1 / len(xs))
    common = sum(t for _, t in starts) / len(xs)
    for _ in range(rounds):
        for x, (b, t), a in zip(xs, starts, alpha, strict=True):
            lam = 1 / (2 * np.linalg.norm(x - b @ t, axis=0) + 1e-8) if robust else 1.0
            for _ in range(updates):
                weighted = (t * lam).T
                b *= (x @ weighted) / (b @ (t @ weighted) + TINY)  # Eq. 6
                t *= (b.T @ x * lam + a * common) / ((b.T @ b) @ t * lam + a * t + TINY)  # Eq. 7
        common = sum(a * t for a, (_, t) in zip(alpha, starts, strict=True))  # Eq. 9
        gaps = np.array([np.sum((t - common) ** 2) for _, t in starts])
        if xi:
            alpha = gaps ** (-1 / (xi - 1)) / np.sum(gaps ** (-1 / (xi - 1)))  # Eq. 13
    residuals = [np.linalg.norm(x - b @ t, axis=0) for x, (b, t) in zip(xs, starts, strict=True)]
    return common, np.sum(np.power(residuals, 1 if robust else 2)) + alpha @ gaps


def topic_laplacian(t, per_item):
    """Eqs. 14 and 21."""
    h = np.zeros(t.T.shape)
    np.put_along_axis(h, np.argsort(-t.T, axis=1, kind="stable")[:, :per_item], 1, axis=1)
    h = h[:, h.any(axis=0)]
    scaled = h / np.sqrt(h.sum(axis=1, keepdims=True))
    return np.eye(len(h)) - (scaled / h.sum(axis=0)) @ scaled.T


def equation_28(t, delta, x, mu, beta, gamma):
    """Z, and P of Eq. 26."""
    identity = np.eye(len(delta))
    mx = np.linalg.solve(x @ x.T + gamma * np.eye(len(x)), x)
    z = linalg.solve(identity + (delta + beta * (identity - x.T @ mx)) / mu, t.T, assume_a="pos").T
    return z, mx @ z.T

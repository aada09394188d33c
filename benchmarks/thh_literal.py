"""THH beside a literal implementation of its paper, at the shape of the paper's NUS-WIDE training set.

    python benchmarks/thh_literal.py [BITS ...]

The literal one is what a careful reader would write: dense doubles with items as columns, residuals
formed in full, and Eq. 28 solved as an n x n system. It is not made slow on purpose: diagonal matrices
are vectors, and products are taken in the cheapest order. The paper gives no iteration counts. It takes
100 updates for the start and 20 x 5 for Algorithm 1. THH makes fewer passes over the features, with several
updates in each, so the table shows how low each brought Eq. 3. The tests use these functions as an oracle.
"""

import sys
import time

import numpy as np
from scipy import linalg

TINY = 1e-30
PARAMETERS = {"mu": 1e2, "beta": 1e2, "gamma": 1e4}  # the paper's for NUS-WIDE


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


def literal_thh(images, tags, n_bits, seed):
    """Eq. 29 as a function of rows, and the final value of Eq. 3."""
    rng = np.random.default_rng(seed)
    xs = [np.ascontiguousarray(images.T), np.ascontiguousarray(tags.toarray().T)]
    topics, objective = algorithm_1(xs, [plain_nmf(x, n_bits, rng) for x in xs])
    _, projection = equation_28(topics, topic_laplacian(topics, 4), xs[0], **PARAMETERS)
    return (lambda rows: rows @ projection > images.mean(axis=0) @ projection), objective


def main(lengths):
    from generated import generated_counts, generated_labels, generated_tags
    from harness import print_table
    from threadpoolctl import threadpool_limits

    from hashbench.methods.thh.thh import THH
    from hashbench.metrics import evaluate

    def our_thh(images, tags, n_bits, seed):
        model = THH(n_bits=n_bits, seed=seed, **PARAMETERS).fit({"image": images, "text": tags})
        return (lambda rows: model.encode("image", rows)), model.objective_[-1]

    rng = np.random.default_rng(0)
    labels = generated_labels(17_000, 10, rng, extra_labels=0.8)
    train, query, database = slice(5000), slice(5000, 7000), slice(7000, None)
    images = generated_counts(labels, 500, rng).astype(float)
    tags = generated_tags(labels[train], 1000, rng).astype(float)

    def measure(fit, n_bits, seed):
        start = time.process_time()
        with threadpool_limits(1):
            encode, objective = fit(images[train], tags, n_bits, seed)
        seconds = time.process_time() - start
        codes = encode(images[query]), encode(images[database])
        return seconds, objective, evaluate(*codes, labels[query], labels[database], ["map@100"])["map@100"]

    rows = []
    for n_bits in lengths:
        literal_seconds, literal_objective, literal_score = measure(literal_thh, n_bits, 0)
        seconds, objectives, scores = np.transpose([measure(our_thh, n_bits, seed) for seed in range(3)])
        ours, spread = float(np.median(seconds)), f"{scores.min():.3f} to {scores.max():.3f}"
        rows.append([n_bits, literal_seconds, ours, literal_seconds / ours, f"{literal_score:.3f}", spread])
        rows[-1].append(f"{objectives.mean() / literal_objective:.3f}")
    print_table(
        "THH on 5,000 generated items of 500 and 1,000 dimensions, one thread (target: 10x)",
        [
            "Bits",
            "Literal (s)",
            "THH (s)",
            "Ratio",
            "Literal mAP@100",
            "THH mAP@100, 3 seeds",
            "Eq. 3, THH / literal",
        ],
        rows,
    )


if __name__ == "__main__":
    main([int(argument) for argument in sys.argv[1:]] or [16, 32, 64, 128])

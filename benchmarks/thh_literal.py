"""THH beside a literal implementation of its paper, at the shape of the paper's NUS-WIDE training set.

    python benchmarks/thh_literal.py [BITS ...]

The paper gives no iteration counts. The literal form, in tests/oracles/thh.py, takes 100 updates for the
start and 20 x 5 for Algorithm 1. THH makes fewer passes over the features, with several updates in each, so
the table shows how low each brought Eq. 3.
"""

import sys
import time

import numpy as np
from harness import print_table
from oracles.generated import generated_counts, generated_labels, generated_tags
from oracles.thh import algorithm_1, equation_28, plain_nmf, topic_laplacian
from threadpoolctl import threadpool_limits

from hashbench.methods.thh.thh import THH
from hashbench.metrics import evaluate

PARAMETERS = {"mu": 1e2, "beta": 1e2, "gamma": 1e4}  # the paper's for NUS-WIDE


def literal_thh(images, tags, n_bits, seed):
    """Eq. 29 as a function of rows, and the final value of Eq. 3."""
    rng = np.random.default_rng(seed)
    xs = [np.ascontiguousarray(images.T), np.ascontiguousarray(tags.toarray().T)]
    topics, objective = algorithm_1(xs, [plain_nmf(x, n_bits, rng) for x in xs])
    _, projection = equation_28(topics, topic_laplacian(topics, 4), xs[0], **PARAMETERS)
    return (lambda rows: rows @ projection > images.mean(axis=0) @ projection), objective


def our_thh(images, tags, n_bits, seed):
    model = THH(n_bits=n_bits, seed=seed, **PARAMETERS).fit({"image": images, "text": tags})
    return (lambda rows: model.encode("image", rows)), model.objective_[-1]


def main(lengths):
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
        "THH on 5,000 generated items of 500 and 1,000 dimensions, one thread",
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

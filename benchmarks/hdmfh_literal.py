"""HDMFH beside a literal implementation of its equations, at the paper's NUS-WIDE shape, on generated data.

The literal form holds dense Laplacians and calls `solve_sylvester` each round, which takes minutes. So both
run 2 rounds unless --rounds says otherwise. That understates the ratio, as our graphs are built only once.
"""

import argparse
import time

import numpy as np
from harness import print_table
from oracles.generated import generated_counts, generated_labels, generated_tags
from oracles.hdmfh import literal_hdmfh
from threadpoolctl import threadpool_limits

from hashbench.methods.crossmodal.hdmfh import HDMFH, TWO_VIEWS
from hashbench.metrics import evaluate


def compare(n_items, n_bits, rounds):
    """For each fit, its seconds and its mAP in both directions against the learned codes."""
    rng = np.random.default_rng(0)
    labels = generated_labels(n_items + 1000, 10, rng, extra_labels=0.8)
    views = {"image": generated_counts(labels, 500, rng), "text": generated_tags(labels, 1000, rng)}
    views["image"] /= np.linalg.norm(views["image"], axis=1, keepdims=True)
    train = {name: rows[:n_items] for name, rows in views.items()}
    full = [views["image"].astype(float), views["text"].toarray().astype(float)]

    def scores(queries, database):
        return [
            evaluate(codes, database, labels[n_items:], labels[:n_items], warn=False)["map"]
            for codes in queries
        ]

    HDMFH(rounds=1).fit(
        {name: rows[:200] for name, rows in train.items()}, labels[:200]
    )  # loads compiled code
    start = time.process_time()
    model = HDMFH(n_bits=n_bits, rounds=rounds, max_overlap=1).fit(train, labels[:n_items])
    seconds = time.process_time() - start
    queries = [model.encode(name, rows[n_items:]) for name, rows in views.items()]
    yield ["hashbench", seconds, *scores(queries, model.learned_codes("image"))]

    start = time.process_time()
    codes, projections, _ = literal_hdmfh(
        [rows[:n_items] for rows in full],
        labels[:n_items],
        n_bits,
        rounds,
        [0.3, 0.7],
        1000,
        0.1,
        **TWO_VIEWS,
    )
    seconds = time.process_time() - start
    queries = [
        (x[n_items:] - x[:n_items].mean(axis=0)) @ w.T > 0 for x, w in zip(full, projections, strict=True)
    ]
    yield ["literal", seconds, *scores(queries, codes.T > 0)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=5000)
    parser.add_argument("--bits", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=2, help="the method's default is 15")
    options = parser.parse_args()
    with threadpool_limits(1):
        ours, literal = compare(options.items, options.bits, options.rounds)
    print_table(
        f"HDMFH, {options.items:,} x (500, 1,000), {options.bits} bits, {options.rounds} rounds, one thread",
        ["Implementation", "Fit (s)", "mAP image->text", "mAP text->image", "Speed-up"],
        [[*row, literal[1] / row[1]] for row in (literal, ours)],
    )


if __name__ == "__main__":
    main()

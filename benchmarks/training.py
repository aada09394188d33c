"""Fits at NUS-WIDE's shape, beside an earlier install of hashbench and beside their dense matrix products.

    python benchmarks/training.py [METHOD]... [--items N]

Each fit runs in a process of its own, on one thread. Times are processor seconds at 64 bits. The data is
generated: 500-d counts and 1,000-d tags. mAP is that of 1,000 unseen queries in each hashed view, and serves
only to compare the fits.
"""

import argparse
import pickle
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import (
    beside_earlier,
    best_seconds,
    earlier_header,
    in_fresh_process,
    installs,
    peak_megabytes,
    print_table,
)
from oracles.generated import generated_counts, generated_labels, generated_tags

BITS, QUERIES, DENSE = 64, 1000, 500
METHODS = "hdmfh", "thh", "scratch", "cmfh"


def write_items(path, n_items):
    rng = np.random.default_rng(0)
    labels = generated_labels(n_items + QUERIES, 10, rng, extra_labels=0.8)
    views = {"dense": generated_counts(labels, DENSE, rng), "sparse": generated_tags(labels, 1000, rng)}
    path.write_bytes(pickle.dumps((views, labels)))


def measure(name, path):
    """Runs in either install, so it uses only what release 0.1.0 had."""
    import hashbench
    from hashbench.methods.blocks.neighbours import EXACT_UP_TO, nearest_neighbours

    with path.open("rb") as file:
        views, labels = pickle.load(file)
    train = {view: rows[:-QUERIES] for view, rows in views.items()}
    # Imports and compilation are not timed.
    hashbench.make_hasher(name, n_bits=8, rounds=1).fit({v: x[:300] for v, x in train.items()}, labels[:300])
    if name == "hdmfh":
        points = np.random.default_rng(0).random((EXACT_UP_TO + 1, 2))
        points.flags.writeable = False
        nearest_neighbours(points, 1)
    start = time.process_time()
    model = hashbench.make_hasher(name, n_bits=BITS).fit(train, labels[:-QUERIES])
    seconds, megabytes = time.process_time() - start, peak_megabytes()
    database = model.learned_codes("dense") if model.cross_modal else model.encode("dense", train["dense"])
    queries = [model.encode(view, views[view][-QUERIES:]) for view in model.dimensions_]
    truth = labels[-QUERIES:], labels[:-QUERIES]
    scores = [hashbench.evaluate(codes, database, *truth, warn=False)["map"] for codes in queries]
    return {"seconds": seconds, "megabytes": megabytes, "scores": scores, "notes": model.notes_}


def product_seconds(name, n_items):
    """The products with an items x 500 matrix that the method cannot do without, timed on 8,192 rows."""
    rng = np.random.default_rng(0)
    doubles = rng.random((8192, DENSE))
    singles = doubles.astype(np.float32)
    products = {
        "gram": lambda: doubles.T @ doubles,
        "double": lambda: doubles @ doubles[:BITS].T,
        "single": lambda: singles @ singles[:BITS].T,
        "kernel": lambda: singles @ singles[:DENSE].T,
    }
    sampled = min(1, 10_000 / n_items)
    counts = {
        "hdmfh": {"gram": 1, "single": 31, "double": 1},  # X U' and X'V in each round, and Eq. 8
        "thh": {"gram": 1, "single": 120 * sampled + 15 * (1 - sampled), "double": 3},
        "scratch": {
            "kernel": 1,
            "gram": 4,
            "single": 2 * 21,
        },  # two kernels: one Gram matrix of 1,000 columns
        "cmfh": {"gram": 1, "double": 2},
    }[name]
    best = best_seconds(products, 5, time.process_time)
    return sum(count * best[kind] for kind, count in counts.items()) * n_items / len(doubles)


def row(name, path, n_items):
    fits = {python: in_fresh_process(measure, name, path, python=python)[0] for python in installs()}
    return [
        name,
        *beside_earlier(lambda python: fits[python]["seconds"]),
        in_fresh_process(product_seconds, name, n_items)[0],
        " / ".join(f"{fit['megabytes']:,.0f}" for fit in fits.values()),
        " / ".join(", ".join(f"{score:.4f}" for score in fit["scores"]) for fit in fits.values()),
        " / ".join("; ".join(fit["notes"]) for fit in fits.values() if fit["notes"]),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("methods", nargs="*", help=", ".join(METHODS))
    parser.add_argument("--items", type=int, default=184_711)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_items(file := Path(folder) / "items.pickle", options.items)
        print_table(
            f"Training on {options.items:,} generated items (this install / an earlier one)",
            ["Method", *earlier_header(), "Products, s", "Peak memory, MB", "mAP", "Notes"],
            (row(name, file, options.items) for name in options.methods or METHODS),
        )

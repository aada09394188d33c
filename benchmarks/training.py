"""Fits at NUS-WIDE's shape, beside another install of hashbench and beside their dense matrix products.

    python benchmarks/training.py [METHOD]... [--items N] [--against PYTHON]

PYTHON is the interpreter of the other install. Each fit runs in a process of its own, on one thread, and the
two installs take turns. Times are processor seconds at 64 bits. The data is generated: 500-d counts and
1,000-d tags. mAP is that of 1,000 unseen queries in each hashed view, and serves only to compare the fits.
"""

import argparse
import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import best_seconds, peak_megabytes, print_table

BITS, QUERIES, DENSE = 64, 1000, 500
METHODS = "hdmfh", "thh", "scratch", "cmfh"
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def write_items(path, n_items):
    from generated import generated_counts, generated_labels, generated_tags

    rng = np.random.default_rng(0)
    labels = generated_labels(n_items + QUERIES, 10, rng, extra_labels=0.8)
    views = {"dense": generated_counts(labels, DENSE, rng), "sparse": generated_tags(labels, 1000, rng)}
    path.write_bytes(pickle.dumps((views, labels)))


def measure(name, path):
    """Runs in either install, so it uses only what release 0.1.0 had."""
    import hashbench
    from hashbench.methods.blocks.neighbours import EXACT_UP_TO, nearest_neighbours

    with Path(path).open("rb") as file:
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


def in_process(python, *call):
    """One of the functions above, run outside the checkout, so that each install imports itself."""
    command = [python, str(Path(__file__).resolve()), "--call", json.dumps(call)]
    return json.loads(
        subprocess.check_output(command, cwd=tempfile.gettempdir(), env=os.environ | ONE_THREAD)
    )


def row(name, path, n_items, against):
    ours = in_process(sys.executable, "measure", name, str(path))
    fits = [in_process(against, "measure", name, str(path)), ours] if against else [ours]
    floor = in_process(sys.executable, "product_seconds", name, n_items)
    return [
        name,
        " / ".join(f"{fit['seconds']:.1f}" for fit in fits),
        fits[0]["seconds"] / ours["seconds"] if against else "-",
        floor,
        " / ".join(f"{fit['megabytes']:,.0f}" for fit in fits),
        " / ".join(", ".join(f"{score:.4f}" for score in fit["scores"]) for fit in fits),
        " / ".join("; ".join(fit["notes"]) for fit in fits if fit["notes"]),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("methods", nargs="*", help=", ".join(METHODS))
    parser.add_argument("--items", type=int, default=60_000)
    parser.add_argument("--against")
    parser.add_argument("--call", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.call:
        function, *arguments = json.loads(options.call)
        print(json.dumps({"measure": measure, "product_seconds": product_seconds}[function](*arguments)))
    else:
        with tempfile.TemporaryDirectory() as folder:
            write_items(file := Path(folder) / "items.pickle", options.items)
            print_table(
                f"Training on {options.items:,} generated items (the other install / this one)",
                ["Method", "Fit (s)", "Times as fast", "Products (s)", "Peak memory (MB)", "mAP", "Notes"],
                (row(name, file, options.items, options.against) for name in options.methods or METHODS),
            )

"""The check for copies, in processor time, as the number of items grows. All features are generated."""

import time

import numpy as np
from harness import print_table

from hashbench.datasets import Dataset, Split
from hashbench.datasets.splits import check_leaks

SIZES, WIDTH = (100_000, 1_000_000), 32


def features(kind, n_items, rng):
    noise = rng.standard_normal((n_items, WIDTH), dtype=np.float32)
    few = noise[rng.integers(20, size=n_items)]
    return {
        "all distinct": noise,
        "each row five times": noise[np.arange(n_items) // 5],
        "20 distinct rows": few,
        "20 rows, each with noise of 1e-4": few + 1e-4 * noise,
    }[kind]


def seconds(kind, n_items):
    """To find the twins and the groups, and to check one split with a tenth of the items as queries."""
    rng = np.random.default_rng(0)
    labels = np.eye(10, dtype=bool)[rng.integers(10, size=n_items)]
    dataset = Dataset("generated", {"x": features(kind, n_items, rng)}, labels, list("0123456789"))
    query, rest = np.split(np.arange(n_items), [n_items // 10])
    start = time.process_time()
    check_leaks(dataset, Split(rest, query, rest, dataset.groups))
    return time.process_time() - start


if __name__ == "__main__":
    seconds("all distinct", 1000)  # imports
    rows = []
    for kind in (
        "all distinct",
        "each row five times",
        "20 distinct rows",
        "20 rows, each with noise of 1e-4",
    ):
        small, large = (seconds(kind, n_items) for n_items in SIZES)
        rows.append([kind, small, large, large / small])
    print_table("The check for copies, in seconds", ["rows", *(f"{n:,} items" for n in SIZES), "ratio"], rows)

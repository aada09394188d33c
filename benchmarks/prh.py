"""PRH's cost: its fit beside SCRATCH's, its time for a query, and its growth to NUS-WIDE's size."""

import time
from functools import partial

import numpy as np
from generated import generated_counts, generated_labels, generated_tags
from harness import best_seconds, in_fresh_process, print_table, real_file
from scipy import sparse
from scipy.io import loadmat
from threadpoolctl import threadpool_limits

from hashbench.methods.crossmodal.scratch import SCRATCH
from hashbench.methods.prh.prh import PRH

QUERIES = 1000


def generated(n_items, n_classes=10, extra_labels=1.0):
    rng = np.random.default_rng(0)
    labels = generated_labels(n_items, n_classes, rng, extra_labels)
    return {"image": generated_counts(labels, 500, rng), "text": generated_tags(labels, 1000, rng)}, labels


def problems():
    yield "generated, 500 dense and 1,000 sparse", *generated(20_015, 24)
    tags, labels = (real_file(f"mirflickr/mirflickr25k-{part}.mat") for part in ("yall", "lall"))
    if tags and labels:
        words = sparse.csr_array(loadmat(tags)["YAll"], dtype=float)
        yield (
            "MIRFlickr's tags, in halves",
            {"a": words[:, :693], "b": words[:, 693:]},
            loadmat(labels)["LAll"],
        )


def query_milliseconds(hasher, views):
    """In the view that is slowest."""
    batches = {name: partial(hasher.encode, name, view[:QUERIES]) for name, view in views.items()}
    return max(best_seconds(batches, repeats=2, clock=time.process_time).values()) / QUERIES * 1000


def beside_scratch():
    for name, views, labels in problems():
        for n_bits in (16, 64):
            ours, theirs = PRH(n_bits=n_bits), SCRATCH(n_bits=n_bits)
            fits = {hasher: partial(hasher.fit, views, labels) for hasher in (ours, theirs)}
            took = best_seconds(fits, repeats=2, clock=time.process_time)
            yield (
                name,
                n_bits,
                took[ours],
                took[theirs],
                took[ours] / took[theirs],
                query_milliseconds(ours, views),
            )


def extremes():
    for n_classes, n_bits in [(10, 1024), (1000, 16), (1000, 1024)]:
        views, labels = generated(2500, n_classes, extra_labels=0)
        hasher = PRH(n_bits=n_bits)
        seconds = best_seconds(
            {"fit": partial(hasher.fit, views, labels)}, repeats=1, clock=time.process_time
        )
        yield n_classes, n_bits, seconds["fit"], query_milliseconds(hasher, views)


def fit_seconds(n_items):
    with threadpool_limits(1):
        PRH().fit(*generated(50))  # loads the compiled code
        return best_seconds({"fit": partial(PRH().fit, *generated(n_items))}, 1, time.process_time)["fit"]


if __name__ == "__main__":
    with threadpool_limits(1):
        header = ["Data", "Bits", "PRH (s)", "SCRATCH (s)", "Ratio", "A query (ms)"]
        print_table("Fitting 20,015 items on one thread", header, list(beside_scratch()))
        header = ["Classes", "Bits", "Fit (s)", "A query (ms)"]
        print_table("Many classes and long codes, 2,500 generated items", header, list(extremes()))
    small, large = (in_fresh_process(fit_seconds, n_items) for n_items in (18_471, 184_711))
    rows = [("18,471", *small), ("184,711", *large), ("Ratio", *np.divide(large, small))]
    print_table(
        "Ten times the generated items, 32 bits", ["Items", "Fit (s)", "Peak, with the data (MB)"], rows
    )

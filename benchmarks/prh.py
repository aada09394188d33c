"""What PRH, CDH and TDH cost: encoding beside SCRATCH, and their fits' growth to NUS-WIDE's size."""

import time
from functools import partial

import numpy as np
from harness import best_seconds, can_measure, in_fresh_process, print_table
from oracles.generated import generated_counts, generated_labels, generated_tags
from threadpoolctl import threadpool_limits

from hashbench.datasets import load_dataset
from hashbench.methods.registry import find_method

ENCODED = 4000


def generated(n_items, n_classes=10):
    rng = np.random.default_rng(0)
    labels = generated_labels(n_items, n_classes, rng, extra_labels=1.0)
    return {"image": generated_counts(labels, 500, rng), "text": generated_tags(labels, 1000, rng)}, labels


def problems():
    yield "generated, 5,000 items", *generated(5000, 24)
    digits = load_dataset("mfeat")
    yield "mfeat, 2,000 items", {name: digits.views[name] for name in ("pix", "fou")}, digits.labels


def encoding():
    for name, views, labels in problems():
        prh, cdh, scratch = (
            find_method(each)(n_bits=64).fit(views, labels) for each in ("prh", "cdh", "scratch")
        )
        rows = {view: features[np.arange(ENCODED) % len(labels)] for view, features in views.items()}
        for view, features in rows.items():
            encoders = [partial(model.encode, view, features, "database") for model in (scratch, prh, cdh)]
            yield (
                name,
                f"{view}, {features.shape[1]:,}",
                *microseconds(*encoders, partial(prh.encode, view, features)),
            )
        yield (
            name,
            "fused",
            *microseconds(*(partial(model.encode_fused, rows) for model in (scratch, prh, cdh))),
            "-",
        )


def microseconds(*encoders):
    took = best_seconds(dict(enumerate(encoders)), repeats=3, clock=time.process_time)
    return [seconds / ENCODED * 1e6 for seconds in took.values()]


def fit_seconds(method, n_items):
    with threadpool_limits(1):
        hasher = find_method(method)().fit(*generated(50))  # loads the compiled code
        return best_seconds({"fit": partial(hasher.fit, *generated(n_items))}, 1, time.process_time)["fit"]


if __name__ == "__main__":
    with threadpool_limits(1):
        header = ["Training set", "View", "SCRATCH", "PRH", "CDH", "PRH, no role"]
        print_table("Microseconds to encode a database item in 64 bits", header, list(encoding()))
    rows = [
        (method, f"{n_items:,}", *in_fresh_process(fit_seconds, method, n_items))
        for method in ("prh", "cdh", "tdh")
        if can_measure(method, *find_method(method).required_packages)
        for n_items in (18_471, 184_711)
    ]
    print_table("Generated items, 32 bits", ["Method", "Items", "Fit (s)", "Peak, with the data (MB)"], rows)

"""How every method's time and memory grow with the training set, on generated items of NUS-WIDE's shape.

    python benchmarks/scaling.py [METHOD ...]            5,000 and 50,000 items; 10 to 15 minutes for all
    python benchmarks/scaling.py --large [METHOD ...]    184,711 items; by default thh, hdmfh, scratch and prh

Times are processor seconds on one thread. "Dense" hashes 500-d counts and "sparse" hashes 1,000-d tags;
a method that trains on both views is fitted once. Memory in the first table is the most that the fit
allocates, as tracemalloc counts it, so that the interpreter and the input do not flatter the ratio.
"""

import argparse
import sys
import time
import tracemalloc

import numpy as np
from harness import can_measure, in_fresh_process, print_table
from oracles.generated import generated_counts, generated_labels, generated_tags
from threadpoolctl import threadpool_limits

from hashbench.methods.blocks.neighbours import EXACT_UP_TO, nearest_neighbours
from hashbench.methods.registry import BUILT_IN, find_method

SMALL, LARGE, NUS_WIDE = 5000, 50_000, 184_711
TOO_SHORT = 0.05  # seconds; a fit this quick is repeated, and its best time is kept


def generated_items(n_items):
    rng = np.random.default_rng(0)
    labels = generated_labels(n_items, 10, rng, extra_labels=0.8)
    return {"dense": generated_counts(labels, 500, rng), "sparse": generated_tags(labels, 1000, rng)}, labels


def seconds_of(function):
    times = []
    while not times or (min(times) < TOO_SHORT and len(times) < 5):
        start = time.process_time()
        with threadpool_limits(1):
            function()
        times.append(time.process_time() - start)
    return min(times)


def measure_fit(model, views, labels):
    """Seconds, and the peak of allocated megabytes."""
    tracemalloc.start()
    seconds = seconds_of(lambda: model.fit(views, labels))
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return seconds, peak


def growth_row(name, view, sizes):
    print(f"Timing {name}", file=sys.stderr)
    model = find_method(name)(view=view)
    model.fit(*first(*sizes[0], 500))  # imports and compiled kernels are not timed
    (_, small_peak), (seconds, peak) = (measure_fit(model, *size) for size in sizes)
    small_seconds = seconds_of(lambda: model.fit(*sizes[0]))  # untraced: tracing would slow it the more
    time_ratio, memory_ratio = seconds / small_seconds, peak / small_peak
    sample = "-" if model.sample_size is None else f"{model.sample_size:,}"
    encoding = [
        1e6 * seconds_of(lambda form=form: model.encode(form, sizes[0][0][form])) / SMALL
        if form in model.dimensions_
        else "-"
        for form in ("dense", "sparse")
    ]
    return [name, view or "both", small_seconds, seconds, time_ratio, peak, memory_ratio, sample, *encoding]


def first(views, labels, n_items):
    return {name: rows[:n_items] for name, rows in views.items()}, labels[:n_items]


def load_approximate_search():
    """Only large fits use it, and they should not be charged for importing or compiling it."""
    rows = np.random.default_rng(0).random((EXACT_UP_TO + 1, 2))
    for writeable in True, False:  # numba compiles for each
        rows.flags.writeable = writeable
        nearest_neighbours(rows, 1)


def growth(names):
    load_approximate_search()
    views, labels = generated_items(LARGE)
    views = {name: rows.astype(float) for name, rows in views.items()}  # or small fits time the conversion
    sizes = first(views, labels, SMALL), (views, labels)
    print_table(
        "Ten times the training items, at 32 bits",
        [
            *("Method", "Hashes", f"Fit {SMALL:,} (s)", f"Fit {LARGE:,} (s)", "Time ratio", "Memory (MB)"),
            *("Memory ratio", "Items sampled", "Encode dense (µs an item)", "Encode sparse (µs an item)"),
        ],
        (
            growth_row(name, view, sizes)
            for name in names
            if can_measure(name, *find_method(name).required_packages)
            for view in ([None] if find_method(name).cross_modal else ["dense", "sparse"])
        ),
    )


def fit_nus_wide_shape(name):
    views, labels = generated_items(NUS_WIDE)
    model = find_method(name)(n_bits=64)
    return seconds_of(lambda: model.fit(views, labels)), "; ".join(model.notes_)


def large(names):
    rows = []
    for name in names:
        (seconds, notes), megabytes = in_fresh_process(fit_nus_wide_shape, name)
        rows.append([name, seconds, megabytes, notes])
    print_table(
        f"Training on {NUS_WIDE:,} generated items at 64 bits",
        ["Method", "Fit (s)", "Peak resident memory, with the data (MB)", "Notes"],
        rows,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("methods", nargs="*")
    parser.add_argument("--large", action="store_true")
    arguments = parser.parse_args()
    if arguments.large:
        large(arguments.methods or ["thh", "hdmfh", "scratch", "prh"])
    else:
        growth(arguments.methods or list(BUILT_IN))

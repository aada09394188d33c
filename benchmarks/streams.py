"""An online method's time and memory for one chunk, early and late in a stream of 100 chunks."""

import time
import tracemalloc
from statistics import median

import numpy as np
from harness import print_table
from threadpoolctl import threadpool_limits

from hashbench.methods.online import METHODS
from hashbench.methods.registry import find_method

N_CHUNKS, CHUNK, N_BITS, N_CLASSES = 100, 500, 32, 10
EARLY, LATE = slice(5, 15), slice(90, 100)


def chunks():
    """Generated multi-label items, with views as wide as Wiki's."""
    rng = np.random.default_rng(0)
    centres = {view: rng.normal(size=(N_CLASSES, width)) for view, width in [("image", 128), ("text", 10)]}
    for _ in range(N_CHUNKS):
        labels = rng.random((CHUNK, N_CLASSES)) < 0.2
        yield {view: rng.normal(labels @ centre) for view, centre in centres.items()}, labels


def measure(name):
    """Milliseconds for each chunk; and the megabytes that the last of each window allocates."""
    model, times, needed = find_method(name)(n_bits=N_BITS), [], []
    for number, chunk in enumerate(chunks(), start=1):
        if is_traced := number in (EARLY.stop, LATE.stop):
            tracemalloc.start()
        start = time.process_time()
        model.partial_fit(*chunk)
        times.append(1000 * (time.process_time() - start))  # a median ignores the one that tracing slows
        if is_traced:
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            needed.append(peak / 2**20)
    return [name, median(times[EARLY]), median(times[LATE]), *needed]


def main():
    with threadpool_limits(1):
        rows = [measure(name) for name in METHODS]
    header = ["Method", "Chunks 6-15 (ms)", "Chunks 91-100 (ms)", "Chunk 15 (MB)", "Chunk 100 (MB)"]
    print_table(
        f"One chunk of {CHUNK} generated items at {N_BITS} bits: time, and memory allocated", header, rows
    )
    print("\nDOCH's method compares a chunk with 50 items of every earlier chunk, so its cost must grow.")


if __name__ == "__main__":
    main()

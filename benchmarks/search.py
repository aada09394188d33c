"""Exact search of a million generated codes, beside faiss's IndexBinaryFlat. An argument sets the threads."""

import sys
import time
from functools import partial

import faiss
import numpy as np
from harness import best_seconds, print_table

from hashbench.metrics.hamming import nearest

TOP = 100
FAISS_QUERIES = 32  # its own batch size. Its time for these is scaled to all the queries.


def faiss_searches(queries, database, top, threads):
    """Its two modes: a heap, and counting by distance. Building the index is not timed."""
    index = faiss.IndexBinaryFlat(8 * database.shape[1])
    index.add(database)

    def search(use_heap):
        faiss.omp_set_num_threads(threads)
        index.use_heap = use_heap
        return index.search(queries, top)

    return {"heap": partial(search, True), "counting": partial(search, False)}


def compare(database, n_queries, threads, rng):
    """Our milliseconds, and how many times as long faiss's best mode takes."""
    queries = rng.integers(0, 256, (n_queries, database.shape[1]), dtype=np.uint8)
    ours = partial(nearest, queries, database, TOP, threads=threads)
    few = queries[:FAISS_QUERIES]
    theirs = faiss_searches(few, database, TOP, threads)
    np.testing.assert_array_equal(ours()[0][: len(few)], theirs["heap"]()[0])
    clock = time.process_time if threads == 1 else time.perf_counter
    seconds = best_seconds({"ours": ours, **theirs}, repeats=15 if n_queries == 1 else 2, clock=clock)
    best = min(seconds[mode] for mode in theirs) * n_queries / len(few)
    return [1000 * seconds["ours"], best / seconds["ours"]]


def main():
    threads = int(sys.argv[1]) if sys.argv[1:] else 1
    rng, rows, batches = np.random.default_rng(0), [], (1, 16, 100, 1000)
    for n_bits in (16, 32, 48, 64, 128, 256, 512, 1024):
        database = rng.integers(0, 256, (10**6, n_bits // 8), dtype=np.uint8)
        rows.append([n_bits, *(cell for size in batches for cell in compare(database, size, threads, rng))])
    header = [cell for size in batches for cell in (f"{size:,} at once, ms", "times as fast")]
    print_table(
        f"The top {TOP} of a million codes, beside faiss. Threads: {threads}", ["bits", *header], rows
    )


if __name__ == "__main__":
    main()

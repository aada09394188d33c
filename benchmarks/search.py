"""Exact search beside faiss's IndexBinaryFlat, on a million generated codes."""

from functools import partial

import faiss
import numpy as np
from harness import best_seconds, print_table

from hashbench.metrics.hamming import nearest

TOP = 100


def faiss_searches(queries, database, top, threads):
    """Its two modes: a heap, and counting by distance. Building the index is not timed."""
    index = faiss.IndexBinaryFlat(8 * database.shape[1])
    index.add(database)

    def search(use_heap):
        faiss.omp_set_num_threads(threads)
        index.use_heap = use_heap
        return index.search(queries, top)

    return {"heap": partial(search, True), "counting": partial(search, False)}


def compare(n_bits, n_queries, threads, rng):
    queries, database = (rng.integers(0, 256, (n, n_bits // 8), dtype=np.uint8) for n in (n_queries, 10**6))
    ours = partial(nearest, queries, database, TOP, threads=threads)
    theirs = faiss_searches(queries, database, TOP, threads)
    np.testing.assert_array_equal(ours()[0], theirs["heap"]()[0])
    seconds = best_seconds({"ours": ours, **theirs}, repeats=30 if n_queries == 1 else 2)
    best = min(seconds[mode] for mode in theirs)
    return [n_bits, f"{n_queries:,}", threads, 1000 * seconds["ours"], 1000 * best, best / seconds["ours"]]


def main():
    rng = np.random.default_rng(0)
    cases = [(64, n_queries, threads) for n_queries in (1000, 1) for threads in (1, 2)]
    cases += [(n_bits, n_queries, 1) for n_bits in (16, 32, 128, 256, 1024) for n_queries in (100, 1)]
    print_table(
        f"The top {TOP} of a million codes",
        ["bits", "queries", "threads", "hashbench, ms", "faiss's best mode, ms", "times as fast"],
        [compare(*case, rng) for case in cases],
    )


if __name__ == "__main__":
    main()

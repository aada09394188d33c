"""`evaluate` at NUS-WIDE's size, beside faiss and the loops of published code.

The whole call is timed, from bool codes to map, map@100 and ten scopes. faiss is given packed codes and a
built index, and only searches. Codes are generated. The other contenders run on the first queries only, and
their times are scaled to all of them.
"""

import zipfile
from functools import partial

import numpy as np
from generated import generated_labels
from harness import best_seconds, in_fresh_process, print_table, real_file
from search import faiss_searches

from hashbench.metrics import evaluate

N_QUERIES, N_ITEMS = 1866, 184_711
RANDOM, TRAINED, LEARNED = "random", "near their labels", "one for each label set"


def nus_wide_labels(archive, n_classes, rng):
    """Items that have one of the most frequent concepts, shuffled."""
    with zipfile.ZipFile(archive) as files:
        names = sorted(name for name in files.namelist() if "AllLabels/Labels_" in name)
        text = (np.frombuffer(files.read(name), dtype=np.uint8) for name in names)
        labels = np.array([each[each >= ord("0")] == ord("1") for each in text]).T
    labels = labels[:, np.argsort(-labels.sum(axis=0))[:n_classes]]
    return labels[rng.permutation(np.flatnonzero(labels.any(axis=1)))[: N_QUERIES + N_ITEMS]]


def generated_problem(labels, n_bits, kind, rng):
    centres = rng.standard_normal((labels.shape[1], n_bits), dtype=np.float32)
    signal, noise = {RANDOM: (0, 1), TRAINED: (1, 1.5), LEARNED: (1, 0)}[kind]
    blocks = np.array_split(labels, 50)
    codes = np.vstack(
        [
            signal * block.astype(np.float32) @ centres
            > noise * rng.standard_normal((len(block), n_bits), dtype=np.float32)
            for block in blocks
        ]
    )
    return codes[:N_QUERIES], codes[N_QUERIES:], labels[:N_QUERIES], labels[N_QUERIES:]


def ours(problem, threads=1, ties="expected"):
    scopes = range(100, 1001, 100)
    return evaluate(*problem, ["map", "map@100"], scopes=scopes, ties=ties, threads=threads, warn=False)


def average_precision(ranked_relevance):
    ranks = np.flatnonzero(ranked_relevance) + 1
    return (np.arange(1, len(ranks) + 1) / ranks).mean() if len(ranks) else 0.0


def common_loop(query_codes, database_codes, query_labels, database_labels):
    """Codes of -1 and +1, and labels, all as floats: single from PyTorch, or double from NumPy and MATLAB."""
    return [
        average_precision(
            (database_labels @ labels > 0)[np.argsort(0.5 * (len(code) - database_codes @ code))]
        )
        for code, labels in zip(query_codes, query_labels, strict=True)
    ]


def good_loop(query_codes, database_codes, query_labels, database_labels):
    """One integer for each code and each label set."""
    return [
        average_precision(
            (database_labels & labels != 0)[np.bitwise_count(database_codes ^ code).argsort(kind="stable")]
        )
        for code, labels in zip(query_codes, query_labels, strict=True)
    ]


def first_queries(problem, count):
    return problem[0][:count], problem[1], problem[2][:count], problem[3]


def beside_faiss(problem):
    """Our seconds, and how many times as long faiss takes for the top 100 and the top 5,000."""
    few = N_QUERIES // 6
    queries, database = (np.packbits(codes, axis=1) for codes in first_queries(problem, few)[:2])
    searches = {
        (top, mode): search
        for top in (100, 5000)
        for mode, search in faiss_searches(queries, database, top, threads=1).items()
    }
    once = best_seconds(searches, repeats=1)
    best_modes = {
        top: searches[min((key for key in once if key[0] == top), key=once.get)] for top in (100, 5000)
    }
    seconds = best_seconds({"ours": partial(ours, problem), **best_modes})
    return [seconds["ours"], *(seconds[top] * N_QUERIES / few / seconds["ours"] for top in (100, 5000))]


def beside_loops(problem):
    few = 100
    sample = first_queries(problem, few)
    floats = [*(np.where(codes, 1, -1).astype(np.float32) for codes in sample[:2])]
    floats += [labels.astype(np.float32) for labels in sample[2:]]
    integers = [np.packbits(codes, axis=1).view(np.uint64).ravel() for codes in sample[:2]]
    integers += [(labels @ 2 ** np.arange(labels.shape[1])).astype(np.uint16) for labels in sample[2:]]
    np.testing.assert_allclose(ours(sample, ties="index").per_query["map"], good_loop(*integers))
    as_floats = [np.where(codes, 1, -1).astype(np.float32) for codes in problem[:2]]
    seconds = best_seconds(
        {
            "expected": partial(ours, problem),
            "index": partial(ours, problem, ties="index"),
            "floats": partial(ours, [*as_floats, *(labels.astype(np.float32) for labels in problem[2:])]),
            "common": partial(common_loop, *floats),
            "double": partial(common_loop, *(values.astype(float) for values in floats)),
            "good": partial(good_loop, *integers),
        }
    )
    common, double, good = (seconds[name] * N_QUERIES / few for name in ("common", "double", "good"))
    by_threads = best_seconds({threads: partial(ours, problem, threads) for threads in (1, 2)}, repeats=15)
    return [
        [name, mine, other, theirs, theirs / mine]
        for name, mine, other, theirs in [
            ("default", seconds["expected"], "float64 product and argsort", double),
            ("default", seconds["expected"], "float32 product and argsort", common),
            ("float32 input", seconds["floats"], "float32 product and argsort", common),
            ("ties: index", seconds["index"], "popcount and stable byte sort", good),
            ("two threads", by_threads[2], "one thread", by_threads[1]),
        ]
    ]


def main():
    rng = np.random.default_rng(0)
    n_rows = N_QUERIES + N_ITEMS
    if archive := real_file("nuswide/Groundtruth.zip"):
        label_sets = {f"NUS-WIDE, {n}": nus_wide_labels(archive, n, rng) for n in (10, 81)}
    else:
        label_sets = {f"generated, {n}": generated_labels(n_rows, n, rng, extra_labels=1) for n in (10, 81)}
    ten, many = label_sets
    label_sets["generated, 1,000"] = generated_labels(n_rows, 1000, rng)

    problem = generated_problem(label_sets[ten], 64, RANDOM, rng)
    ours(problem)  # compiles
    print_table(
        f"{N_QUERIES:,} queries by {N_ITEMS:,} items, 64 random bits, labels: {ten}",
        ["hashbench", "seconds", "beside", "seconds", "times as fast"],
        beside_loops(problem),
    )
    print(f"\nPeak memory of a process that scores them: {in_fresh_process(ours, problem)[1]:.0f} MB")

    cases = [(ten, n_bits, RANDOM) for n_bits in (8, 16, 32, 64, 128, 256, 1024)]
    cases += [(ten, 64, TRAINED), (ten, 64, LEARNED), (many, 64, TRAINED), ("generated, 1,000", 64, TRAINED)]
    print_table(
        "Every metric, beside faiss's best mode finding the nearest items alone, on one thread",
        ["labels", "bits", "codes", "seconds", "times as fast as top 100", "times as fast as top 5,000"],
        [
            [name, n_bits, kind, *beside_faiss(generated_problem(label_sets[name], n_bits, kind, rng))]
            for name, n_bits, kind in cases
        ],
    )


if __name__ == "__main__":
    main()

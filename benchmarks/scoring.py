"""`evaluate` at NUS-WIDE's size, beside faiss, the loops of published code and an earlier install.

The whole call is timed, from bool codes to map, map@100 and ten scopes. faiss is given packed codes and a
built index, and only searches. Codes are generated. The other contenders run on the first queries only, and
their times are scaled to all of them. Arguments choose among the parts at the end of this file.
"""

import os
import subprocess
import sys
import tempfile
import time
import zipfile
from functools import cache, partial

import numpy as np
from harness import beside_earlier, best_seconds, earlier_header, in_fresh_process, print_table, real_file
from oracles.generated import generated_labels
from scipy import sparse

from hashbench import evaluate, make_hasher

N_QUERIES, N_ITEMS = 1866, 184_711
FAISS_QUERIES = 192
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


def ours(problem, more_metrics=(), **options):
    options = {"scopes": range(100, 1001, 100), "threads": 1, "warn": False} | options
    return evaluate(*problem, ["map", "map@100", *more_metrics], **options)


def average_precision(ranked_relevance):
    ranks = np.flatnonzero(ranked_relevance) + 1
    return (np.arange(1, len(ranks) + 1) / ranks).mean() if len(ranks) else 0.0


def common_loop(query_codes, database_codes, query_labels, database_labels):
    """Codes of -1 and +1, and labels, all as floats."""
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


@cache
def label_set(n_classes):
    """A name and the labels: NUS-WIDE's own, if they are there and have so many classes."""
    rng = np.random.default_rng(0)
    if n_classes <= 81 and (archive := real_file("nuswide/Groundtruth.zip")):
        return f"NUS-WIDE, {n_classes}", nus_wide_labels(archive, n_classes, rng)
    extra_labels = 1 if n_classes <= 81 else 0
    return f"generated, {n_classes:,}", generated_labels(
        N_QUERIES + N_ITEMS, n_classes, rng, extra_labels=extra_labels
    )


def sample_searches(problem):
    from search import faiss_searches  # the earlier install runs this file too, and need not have faiss

    queries, database = (np.packbits(codes, axis=1) for codes in first_queries(problem, FAISS_QUERIES)[:2])
    return faiss_searches(queries, database, 100, threads=1)


def beside_faiss(n_classes, n_bits, kind, more_metrics=()):
    name, labels = label_set(n_classes)
    problem = generated_problem(labels, n_bits, kind, np.random.default_rng(0))
    searches = sample_searches(problem)
    contenders = {
        "checked": partial(ours, problem, more_metrics),
        "unchecked": partial(ours, problem, more_metrics, copies=None),
    }
    seconds = best_seconds(contenders | searches, repeats=4, clock=time.process_time)
    theirs = min(seconds[mode] for mode in searches) * N_QUERIES / FAISS_QUERIES
    row = [name, n_bits, ", ".join([kind, *more_metrics]), seconds["checked"]]
    return [*row, *(theirs / seconds[each] for each in contenders)]


def lengths_and_classes():
    cases = [(10, n_bits, RANDOM) for n_bits in (16, 32, 64, 128, 256, 512, 1024)]
    cases += [(10, 64, TRAINED), (10, 64, LEARNED), (81, 64, TRAINED), (1000, 64, TRAINED)]
    cases += [(10, 64, TRAINED, ["ndcg@1000"]), (81, 64, TRAINED, ["ndcg@1000"])]
    print_table(
        "Every metric, beside faiss's best mode finding the top 100 alone, on one thread",
        [
            "labels",
            "bits",
            "codes",
            "seconds",
            "times as fast",
            "the same with no check for copies, as in a run",
        ],
        [beside_faiss(*case) for case in cases],
    )


def loops():
    problem, few = generated_problem(label_set(10)[1], 64, RANDOM, np.random.default_rng(0)), 50
    sample = first_queries(problem, few)
    floats = [*(np.where(codes, 1, -1).astype(np.float32) for codes in sample[:2])]
    floats += [labels.astype(np.float32) for labels in sample[2:]]
    integers = [np.packbits(codes, axis=1).view(np.uint64).ravel() for codes in sample[:2]]
    integers += [(labels @ 2 ** np.arange(labels.shape[1])).astype(np.uint16) for labels in sample[2:]]
    np.testing.assert_allclose(ours(sample, ties="index").per_query["map"], good_loop(*integers))
    contenders = {
        "expected": partial(ours, problem),
        "index": partial(ours, problem, ties="index"),
        "common": partial(common_loop, *floats),
        "good": partial(good_loop, *integers),
    }
    seconds = best_seconds(contenders, clock=time.process_time)
    common, good = (seconds[name] * N_QUERIES / few for name in ("common", "good"))
    by_threads = best_seconds(
        {threads: partial(ours, problem, threads=threads) for threads in (1, 2)}, repeats=10
    )
    print_table(
        "64 random bits",
        ["hashbench", "seconds", "beside", "seconds", "times as fast"],
        [
            [name, mine, other, theirs, theirs / mine]
            for name, mine, other, theirs in [
                ("default", seconds["expected"], "float32 product and argsort", common),
                ("default", seconds["expected"], "popcount and stable byte sort", good),
                ("ties: index", seconds["index"], "popcount and stable byte sort", good),
                ("two threads, by the clock", by_threads[2], "one thread", by_threads[1]),
            ]
        ],
    )


def timed(function, *arguments, **options):
    start = time.process_time()
    function(*arguments, **options)
    return time.process_time() - start


def many_classes():
    rng, n_rows = np.random.default_rng(0), 110_000
    labels = sparse.csr_array((np.ones(n_rows, bool), (np.arange(n_rows), rng.integers(10_000, size=n_rows))))
    codes = rng.integers(2, size=(n_rows, 64), dtype=bool)
    problem = codes[:10_000], codes[10_000:], labels[:10_000], labels[10_000:]
    ours(problem)  # loads the kernels
    return timed(ours, problem)


def real_vectors(method, n_dims, labels):
    """The features are made and encoded in blocks, as a run reads them."""
    rng = np.random.default_rng(0)
    centres = rng.standard_normal((labels.shape[1], n_dims), dtype=np.float32)

    def features(rows):
        return labels[rows] @ centres + 2 * rng.standard_normal((len(rows), n_dims), dtype=np.float32)

    hasher = make_hasher(method, n_bits=64).fit({"view": features(np.arange(N_QUERIES, N_QUERIES + 5000))})
    queries = hasher.encode("view", features(np.arange(N_QUERIES)), "query")
    database = np.empty((len(labels) - N_QUERIES, queries.shape[1]), dtype=np.float32)
    for rows in np.array_split(np.arange(len(database)), 50):
        database[rows] = hasher.encode("view", features(N_QUERIES + rows), "database")
    problem = queries, database, labels[:N_QUERIES], labels[N_QUERIES:]
    ours([side[:9] for side in problem], distance="euclidean")  # loads the kernels
    return timed(ours, problem, distance="euclidean")


def random_codes(labels, ties="expected"):
    problem = generated_problem(labels, 64, RANDOM, np.random.default_rng(0))
    return min(timed(ours, problem, ties=ties) for _ in range(4))  # the first loads the kernels


def bare_product(n_dims):
    """Of the queries and the database in double precision, scaled up from blocks that fit the cache."""
    queries, items = np.ones((n_dims, 96)), np.ones((1024, n_dims))
    seconds = min(timed(np.matmul, items, queries) for _ in range(100))
    return seconds * N_QUERIES / 96 * N_ITEMS / 1024


def seconds_of(call, python):
    return in_fresh_process(*call, python=python)[0]


def earlier():
    labels = label_set(10)[1]
    searches = sample_searches(generated_problem(labels, 64, RANDOM, np.random.default_rng(0)))
    faiss = (
        "faiss's top 100",
        min(best_seconds(searches, 4, time.process_time).values()) * N_QUERIES / FAISS_QUERIES,
    )
    product = "the bare product", in_fresh_process(bare_product, 128)[0]
    cases = {
        "64-bit codes": (faiss, 3, random_codes, labels),
        "64-bit codes, `ties: index`": (faiss, 3, random_codes, labels, "index"),
        "`exact`, 128 dimensions": (product, 1, real_vectors, "exact", 128, labels),
    }
    rows = [
        [name, *beside_earlier(partial(seconds_of, call), repeats), *peer]
        for name, (peer, repeats, *call) in cases.items()
    ]
    print_table("Beside an earlier install", ["", *earlier_header(), "Peer", "Its seconds"], rows)


def memory():
    labels = label_set(10)[1]
    cases = {
        "64-bit codes": (random_codes, labels),
        "10,000 queries by 100,000 items in 10,000 classes": (many_classes,),
        "exact, 128 dimensions": (real_vectors, "exact", 128, labels),
        "pq, 500 dimensions": (real_vectors, "pq", 500, labels),
    }
    rows = [[name, *in_fresh_process(*case)] for name, case in cases.items()]
    print_table("A whole process", ["", "seconds of scoring", "peak MB"], rows)


def compiling():
    program = (
        "import sys, time, numpy as np; from hashbench import evaluate; n = int(sys.argv[1]); "
        "codes, labels = np.random.default_rng(0).random((n, 64)) < 0.5, np.arange(n) % 10; "
        "start = time.process_time(); evaluate(codes[:200], codes[200:], labels[:200], labels[200:]); "
        "print(time.process_time() - start)"
    )
    rows = []
    for n_items in (1800, 20_000):
        with tempfile.TemporaryDirectory() as kernels:
            command = [sys.executable, "-c", program, str(200 + n_items)]
            environment = os.environ | {"NUMBA_CACHE_DIR": kernels}
            rows.append(
                [n_items, *(float(subprocess.check_output(command, env=environment)) for _ in range(2))]
            )
    print_table(
        "The first call of a process, with 200 queries", ["items", "just installed, s", "later, s"], rows
    )


if __name__ == "__main__":
    for part in (lengths_and_classes, loops, earlier, memory, compiling):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()

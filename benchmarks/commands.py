"""Commands as a user types them: start-up, indexing, search, the scoring within a run, and extraction.

Times are processor times on one thread, except that one job is compared with two by the clock. Arguments
choose among the parts at the end of this file.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import faiss
import numpy as np
from harness import (
    ONE_THREAD,
    beside_earlier,
    best_seconds,
    children_time,
    command_seconds,
    earlier_header,
    installs,
    print_table,
    real_file,
)
from oracles.generated import generated_counts, generated_labels

FAISS_SEARCH = (
    "import faiss, numpy; print(faiss.read_index_binary('codes.faiss').search(numpy.load('codes.npy'), 100))"
)


def seconds_in_own_folder(python, *arguments):
    """Each install keeps its own files, since an earlier one may not open ours."""
    folder = Path(f"install {installs().index(python)}").absolute()
    folder.mkdir(exist_ok=True)
    with contextlib.chdir(folder), tempfile.TemporaryDirectory() as cache:
        return command_seconds(*arguments, python=python, HASHBENCH_DATA=folder, HASHBENCH_CACHE=cache)


def timed(*arguments, repeats=1):
    return beside_earlier(lambda python: seconds_in_own_folder(python, *arguments), repeats)


def import_generated(n_items):
    """Every install gets the dataset `generated`. Its features are returned."""
    rng = np.random.default_rng(0)
    labels = generated_labels(n_items, 10, rng, extra_labels=1)
    np.savez("items.npz", features=(features := generated_counts(labels, 64, rng)), labels=labels)
    timed("data", "import", "../items.npz", "--name", "generated", "--replace")
    return features


def start_up():
    contenders = {
        "click": lambda: subprocess.run([sys.executable, "-c", "import click"], check=True),
        "help": lambda: command_seconds("--help"),
    }
    best = best_seconds(contenders, repeats=10, clock=children_time)
    row = [best["click"], best["help"], best["help"] / best["click"]]
    print_table("Start-up", ["`import click`, s", "`hashbench --help`, s", "Ratio"], [row])


def faiss_seconds(n_items, n_queries):
    """A program that starts, reads an index of random codes and searches it. It encodes no query."""
    codes = np.random.default_rng(0).integers(256, size=(n_queries + n_items, 8), dtype=np.uint8)
    index = faiss.IndexBinaryFlat(64)
    index.add(codes[n_queries:])
    faiss.write_index_binary(index, "codes.faiss")
    np.save("codes.npy", codes[:n_queries])
    command = [sys.executable, "-c", FAISS_SEARCH]
    search = partial(subprocess.run, command, env=os.environ | ONE_THREAD, check=True, capture_output=True)
    return best_seconds({"faiss": search}, clock=children_time)["faiss"]


def index_and_search():
    rows = []
    for n_items in (2000, 1_000_000):
        features = import_generated(n_items)
        indexing = timed("index", "generated", "--method", "lsh", "-o", "index.h5", repeats=3)
        rows.append([f"{n_items:,}", "`index`, by LSH at 64 bits", *indexing, ""])
        for name, n_queries in {"1 query": 1, "1,000 queries": 1000}.items():
            np.save("queries.npy", features[:n_queries])
            search = timed("search", "index.h5", "--features", "../queries.npy", "--top", 100, repeats=3)
            rows.append([f"{n_items:,}", f"`search`, {name}", *search, faiss_seconds(n_items, n_queries)])
    header = ["Generated items", "Command", *earlier_header(), "A program that only calls faiss, s"]
    print_table("Indexing and search", header, rows)


def scoring_in_a_run():
    """One trial that trains in no time. Its scoring includes the jackknife, which 0.2.0 does not have."""
    import_generated(1866 + 184_711)
    split = {"query": 1866, "train": 5000, "database": "rest"}
    config = {"dataset": "generated", "split": split, "bits": 64, "seeds": [0], "report": {"figures": []}}
    cases = {
        "`lsh`": {"methods": "lsh"},
        "`lsh`, `ties: index`": {"methods": "lsh", "ties": "index"},
        "`lsh`, `ties: index`, `map@100`": {"methods": "lsh", "ties": "index", "metrics": ["map@100"]},
        "`exact`, 64 dimensions": {"methods": "exact"},
    }
    rows = []
    for name, settings in cases.items():
        Path("trial.yaml").write_text(json.dumps(config | settings))
        rows.append([name, *timed("run", "../trial.yaml", "--jobs", 1, repeats=2)])
    print_table("`hashbench run` of one trial at NUS-WIDE's size", ["Row", *earlier_header()], rows)


def photos():
    if archive := real_file("mirflickr/photos724.zip"):
        extract = "data", "extract", archive, "--name", "photos", "--replace"
        times = [command_seconds(*extract, "-j", jobs, clock=time.perf_counter) for jobs in (1, 2)]
        print_table("`hashbench data extract`, 724 photos", ["1 job, s", "2 jobs, s"], [times])


if __name__ == "__main__":
    installs()  # before leaving the folder that its path may start from
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.environ.update(HASHBENCH_DATA=f"{scratch}/data", HASHBENCH_CACHE=f"{scratch}/cache")
        for part in (start_up, index_and_search, scoring_in_a_run, photos):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()

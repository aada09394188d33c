"""Whole commands as a user types them: start-up, a first run, more jobs, grids, indexing and search.

Times are processor times with one job. Comparisons of one job with two go by the clock. Arguments choose
among the parts at the end of this file.
"""

import contextlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from generated import generated_counts, generated_labels
from harness import best_seconds, print_table, real_file

from hashbench.datasets import Dataset
from hashbench.datasets.store import write_dataset

HASHBENCH = Path(sys.executable).with_name("hashbench")


def processor_time():
    """Of the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(*arguments, clock=processor_time, **environment):
    start = clock()
    command = [HASHBENCH, *map(str, arguments)]
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return clock() - start


def cold_run(config, jobs=1, clock=processor_time):
    """With no cached trials and no earlier report."""
    with tempfile.TemporaryDirectory() as folder:
        return seconds(
            "run", config, "--out", f"{folder}/out", "--jobs", jobs, clock=clock, HASHBENCH_CACHE=folder
        )


def start_up():
    contenders = {
        "click": lambda: subprocess.run([sys.executable, "-c", "import click"], check=True),
        "help": lambda: seconds("--help"),
    }
    best = best_seconds(contenders, repeats=10, clock=processor_time)
    row = [best["click"], best["help"], best["help"] / best["click"]]
    print_table(
        "Start-up", ["`import click`, s", "`hashbench --help`, s", "Ratio (target: 5 at most)"], [row]
    )


def quickstart():
    with tempfile.TemporaryDirectory() as kernels:
        first = seconds("run", "quickstart", "--jobs", 1, NUMBA_CACHE_DIR=kernels)
    rows = [
        ["First run, compiling the kernels", first],
        ["No cached trials", min(cold_run("quickstart") for _ in range(2))],
        ["Everything cached", seconds("run", "quickstart", "--jobs", 1)],
    ]
    print_table("`hashbench run quickstart`", ["", "Seconds"], rows)


PLUGIN = """
from hashbench.methods.unimodal.itq import ITQ

class Mine(ITQ):
    pass
"""


def plugins():
    """The same method built in and as a plugin, which has a private working folder and is watched."""
    config = {"dataset": "mfeat", "views": ["kar"], "bits": [16, 32], "seeds": list(range(20))}
    rows = []
    for n_files in (0, 1900):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            Path("mine.py").write_text(PLUGIN)
            for number in range(n_files):
                Path(f"{number}.txt").write_bytes(bytes(10_000))
            times = []
            for method in ("itq", "mine.py:Mine"):
                Path("one.yaml").write_text(
                    json.dumps(config | {"methods": method, "report": {"figures": []}})
                )
                times.append(min(cold_run("one.yaml") for _ in range(3)))
        rows.append([n_files, *times, times[1] - times[0]])
    header = ["Files in its folder", "Built in, s", "As a plugin, s", "More, s (target: 2 at most)"]
    print_table("40 trials of ITQ on one worker", header, rows)


def jobs():
    if not (wiki := real_file("wiki/wikiData.mat")):
        return
    seconds("data", "import", wiki, "--name", "wiki")
    one, two = (cold_run("thh-table3-wiki", count, time.perf_counter) for count in (1, 2))
    header = ["1 job, s", "2 jobs, s", "Ratio (target: 1.7)"]
    print_table("`hashbench run thh-table3-wiki`, report included", header, [[one, two, one / two]])


def grids():
    """A run's time beside the sum of its trials' own fit times, each of which includes the shared work."""
    values = [1e-4, 1e-2, 1, 1e2, 1e4]
    cases = {
        "THH, 25 values of mu and beta": {
            "bits": 64,
            "methods": [{"name": "thh", "grid": {"mu": values, "beta": values}}],
        },
        "SRH, 4 lengths and 5 seeds": {"bits": [16, 32, 64, 128], "seeds": list(range(5)), "methods": "srh"},
    }
    rows = []
    for name, settings in cases.items():
        config = {"dataset": "mfeat", "views": ["pix", "fou"], "tasks": "pix->pix", "report": {"figures": []}}
        Path("grid.yaml").write_text(json.dumps(config | settings))
        whole = seconds("run", "grid.yaml", "--jobs", 1)
        alone = pd.read_csv("runs/grid/cells.csv")["fit_seconds"].sum()
        rows.append([name, float(alone), whole, float(alone / whole)])
    print_table("Shared work, on mfeat", ["Grid", "Fits apart, s", "Whole command, s", "Ratio"], rows)


def index_and_search():
    rng, rows = np.random.default_rng(0), []
    for n_items in (2000, 1_000_000):
        labels = generated_labels(n_items, 10, rng)
        features = generated_counts(labels, 64, rng)
        write_dataset(
            Dataset("generated", {"image": features}, labels, list("abcdefghij")), Path("generated.h5")
        )
        np.save("one.npy", features[:1])
        np.save("many.npy", features[:1000])
        indexing = seconds("index", "generated.h5", "--method", "lsh", "-o", "index.h5")
        searches = [
            min(seconds("search", "index.h5", "--features", name, "--top", 100) for _ in range(3))
            for name in ("one.npy", "many.npy")
        ]
        rows.append([f"{n_items:,}", indexing, *searches])
    header = ["Generated items", "`index` (LSH, 64 bits), s", "`search`, 1 query, s", "1,000 queries, s"]
    print_table("Indexing and search", header, rows)


def photos():
    if archive := real_file("mirflickr/photos724.zip"):
        times = [
            seconds(
                "data", "extract", archive, "--name", "photos", "--replace", "-j", n, clock=time.perf_counter
            )
            for n in (1, 2)
        ]
        print_table("`hashbench data extract`, 724 photos", ["1 job, s", "2 jobs, s"], [times])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HASHBENCH_DATA=f"{scratch}/data", HASHBENCH_CACHE=f"{scratch}/cache")
        with contextlib.chdir(scratch):
            for part in (start_up, quickstart, plugins, jobs, grids, index_and_search, photos):
                if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                    part()

"""Experiments as whole commands, with their start-up and their reports, beside an earlier install.

    python benchmarks/runs.py [table] [jobs] [quickstart] [plugins] [grids] [growth] [reproduce [CONFIG]...]

With no argument, every part runs. `reproduce` takes about half an hour with an earlier install.
`table`, `jobs` and `reproduce` need wiki/wikiData.mat under HASHBENCH_TEST_DATA.
Times are processor times with one job. The comparison of one job with two goes by the clock.
"""

import json
import os
import sys
import tempfile
import time
from contextlib import chdir
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import (
    beside_earlier,
    best_seconds,
    command_seconds,
    earlier_header,
    installs,
    print_table,
    real_file,
)
from oracles.generated import generated_counts, generated_labels
from oracles.problems import WIKI_FILE

from hashbench.datasets import Dataset, save_dataset
from hashbench.experiment.config.loading import load_experiment
from hashbench.experiment.runner import RunOptions, run_experiment

TABLE = {
    "dataset": "wiki",
    "split": "standard",
    "methods": ["cvh", "imh", "cmfh", "smfh", "lssh", "fsh", "iisph", "scratch", "dlfh", "batch", "hdmfh"],
    "bits": [16, 32, 64],
    "seeds": [0, 1, 2],
}
# Those that release 0.2.0 reproduces from Wiki and mfeat, with the number of seeds that it gives each.
PAPERS_CONFIGS = {
    **{f"hdmfh-{name}-{data}": 5 for name in ("ablations", "table2") for data in ("mfeat", "wiki")},
    "hdmfh-table3-mfeat": 5,
    **{
        f"thh-{name}-{data}": 10 if name in ("table3", "table6", "fig7") else 5
        for name in ("table3", "table6", "fig6", "fig7", "fig8")
        for data in ("mfeat", "wiki")
    },
    "thh-fig4-wiki": 10,
    "thh-table5-wiki": 10,
    "thh-table3-wiki-tuned": 3,
}
FEATURES = {
    "CMFH, with none of the below": {},
    "`database_codes: fused`": {"database_codes": "fused"},
    "`pair_noise`": {"conditions": {"pair_noise": [0.2]}},
    "`database: query`": {"split": {"query": 0.1, "database": "query"}},
    "`tune: auto`, with preprocessing": {"tune": "auto"},
    "`shared_space`, with ITQ": {"shared_space": True, "methods": "itq"},
    "`scm`": {"methods": "scm"},
    "`seph` with k-means anchors": {"methods": [{"name": "seph", "params": {"kmeans_rounds": 10}}]},
    "`ksh` with every label": {"methods": [{"name": "ksh", "params": {"labelled": None}}], "tasks": "a->a"},
}
PLUGIN = """
from hashbench.methods.unimodal.itq import ITQ

class Mine(ITQ):
    pass
"""


def own_folders(python):
    """Each install has its own datasets and its own cache."""
    folder = Path(os.environ["HASHBENCH_CACHE"]) / str(installs().index(python))
    return {"HASHBENCH_DATA": f"{folder}/data", "HASHBENCH_CACHE": f"{folder}/cache"}


def written(config):
    Path("config.yaml").write_text(json.dumps(config))
    return "config.yaml"


def cold_run(config, python=sys.executable, jobs=1, **environment):
    """With no cached trials and no earlier report."""
    with tempfile.TemporaryDirectory() as folder:
        environment |= own_folders(python) | {"HASHBENCH_CACHE": folder}
        arguments = "run", config, "--out", f"{folder}/out", "--jobs", jobs
        return command_seconds(*arguments, python=python, **environment)


@cache
def has_wiki():
    """Import Wiki into each install, and have it compile its kernels, which users wait for only once."""
    if not (path := real_file(WIKI_FILE)):
        return False
    for python in installs():
        command_seconds("data", "import", path, "--name", "wiki", python=python, **own_folders(python))
        cold_run(written(TABLE | {"bits": 8, "seeds": [0], "report": {"figures": []}}), python)
    return True


def table():
    if has_wiki():
        cells = beside_earlier(partial(cold_run, written(TABLE)))
        print_table("A paper's table on Wiki: 11 methods, 3 lengths, 3 seeds", earlier_header(), [cells])


def jobs():
    if has_wiki():
        runs = {count: partial(cold_run, written(TABLE), jobs=count) for count in (1, 2)}
        one, two = best_seconds(runs).values()
        header = ["1 job, s", "2 jobs, s", "Times as fast"]
        print_table("The table on Wiki with two jobs", header, [[one, two, one / two]])


def reproduce(configs):
    """The work of `reproduce`, done by `run` so that both installs can be given the same seeds.

    The configs share a cache, as they do in one command, but each has a start-up of its own.
    """

    def seconds(config, python):
        path = written({"extends": config, "seeds": list(range(PAPERS_CONFIGS[config]))})
        with tempfile.TemporaryDirectory() as folder:
            arguments = "run", path, "--out", f"{folder}/out", "--jobs", 1
            return command_seconds(*arguments, python=python, **own_folders(python))

    def rows():
        totals = dict.fromkeys(installs(), 0.0)
        for config in configs or PAPERS_CONFIGS:
            times = {python: seconds(config, python) for python in installs()}
            totals = {python: total + times[python] for python, total in totals.items()}
            yield [config, *beside_earlier(times.get)]
        yield ["All", *beside_earlier(totals.get)]

    if has_wiki():
        print_table("`hashbench reproduce`, from an empty cache", ["Config", *earlier_header()], rows())


def quickstart():
    config = written({"extends": "quickstart", "seeds": [0, 1, 2]})  # those of release 0.2.0

    def first(python):
        with tempfile.TemporaryDirectory() as kernels:
            return cold_run(config, python, NUMBA_CACHE_DIR=kernels)

    def again(python):
        arguments = "run", config, "--out", f"again-{installs().index(python)}", "--jobs", 1
        return command_seconds(*arguments, python=python, **own_folders(python))

    rows = [
        ["First run, compiling the kernels", *beside_earlier(first)],
        ["No cached trials", *beside_earlier(partial(cold_run, config), repeats=2)],
        ["Everything cached", *beside_earlier(again, repeats=2)],  # the first turn fills the cache
    ]
    print_table("`quickstart`, with three seeds", ["", *earlier_header()], rows)


def plugins():
    """The same method built in and as a plugin, which has a private working folder and is watched."""
    config = {"dataset": "mfeat", "views": ["kar"], "bits": [16, 32], "seeds": list(range(20))}
    rows = []
    for n_files in (0, 1900):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            Path("mine.py").write_text(PLUGIN)
            for number in range(n_files):
                Path(f"{number}.txt").write_bytes(bytes(10_000))
            times = []
            for method in ("itq", "mine.py:Mine"):
                path = written(config | {"methods": method, "report": {"figures": []}})
                times.append(min(cold_run(path) for _ in range(3)))
        rows.append([n_files, *times, times[1] - times[0]])
    header = ["Files in its folder", "Built in, s", "As a plugin, s", "More, s"]
    print_table("40 trials of ITQ on one worker", header, rows)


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
        whole = command_seconds("run", written(config | settings), "--out", "grid", "--jobs", 1)
        alone = pd.read_csv("grid/cells.csv")["fit_seconds"].sum()
        rows.append([name, float(alone), whole, float(alone / whole)])
    print_table("Shared work, on mfeat", ["Grid", "Fits apart, s", "Whole command, s", "Ratio"], rows)


def growth():
    """One trial and its scores, in this process, for options of a config and for some methods."""

    def seconds(name, settings):
        split = {"query": 200, "database": "train"}
        config = {
            "dataset": name,
            "split": split,
            "tasks": "a->b",
            "methods": "cmfh",
            "bits": 16,
            "seeds": [0],
        }
        experiment, start = load_experiment(written(config | settings)), time.process_time()
        run_experiment(experiment, RunOptions(debug=True))
        return time.process_time() - start

    rng, sizes = np.random.default_rng(0), {"warm-up": 1000, "small": 2000, "large": 20_000}
    for name, n_items in sizes.items():
        labels = generated_labels(n_items, 10, rng)
        views = {view: generated_counts(labels, 128, rng) for view in "ab"}
        save_dataset(Dataset(name, views, labels, list("abcdefghij")))
    rows = []
    for feature, settings in FEATURES.items():
        _, small, large = (seconds(name, settings) for name in sizes)
        rows.append([feature, small, large, large / small])
    header = ["", "2,000 items, s", "20,000 items, s", "Ratio"]
    print_table("Ten times the items: two generated views of 128 dimensions, at 16 bits", header, rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (table, jobs, quickstart, plugins, grids, growth, reproduce)}
    configs = [name for name in sys.argv[1:] if name not in parts]
    if configs and not ("reproduce" in sys.argv and PAPERS_CONFIGS.keys() >= set(configs)):
        sys.exit(__doc__)
    parts["reproduce"] = partial(reproduce, configs)
    installs()  # before leaving the folder that its path may start from
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ.update(HASHBENCH_DATA=f"{scratch}/data", HASHBENCH_CACHE=f"{scratch}/cache")
        for name, part in parts.items():
            if name in sys.argv[1:] or not sys.argv[1:]:
                part()

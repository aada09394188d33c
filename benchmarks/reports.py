"""What a report costs: beside an earlier release, and for three datasets together beside each alone.

    python benchmarks/reports.py [EARLIER]

EARLIER is the `hashbench` program of another release. It runs the configs, and both then redraw its folders.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from itertools import count, product
from pathlib import Path

import numpy as np
from harness import best_seconds, print_table

from hashbench.experiment.results import Results
from hashbench.report.publishing import publish

CONFIGS = ("quickstart", "hdmfh-table2-mfeat")
N_METHODS, BITS, SEEDS, N_QUERIES = 30, [16, 32, 64, 128], [0, 1, 2, 3, 4], 700
TASKS = ["image->text", "text->image"]

# In a new process each time, as a command is; the clock starts once the results could have been read.
REDRAW = """
import sys, time, pathlib, pandas, scipy.special
from hashbench.experiment.results import Results
results = Results.read(pathlib.Path(sys.argv[1]))
for name in ("first", "later"):
    start = time.process_time()
    from hashbench.report.publishing import publish
    publish(results, pathlib.Path(sys.argv[2]) / name)
    print(time.process_time() - start)
"""


def generated_results(name, rng):
    """Random scores in the shape of a large comparison on a stored split, where tests cost most."""
    labels = [f"Method {number}" for number in range(N_METHODS)]
    tables, per_query = {"scores": [], "cells": [], "curves": []}, {}
    for (number, label), bits, seed, task in product(enumerate(labels), BITS, SEEDS, TASKS):
        key = {"label": label, "bits": bits, "seed": seed, "task": task, "protocol": "encoded"}
        cell = key | {"method": label, "status": "done", "database_codes": "encoded", "reason": ""}
        cell |= dict.fromkeys(["notes", "parameters", "tuned"], "")
        cell |= dict.fromkeys(
            ["fit_seconds", "encode_seconds", "distinct_codes", "constant_bits"], 2 + number
        )
        values = per_query[len(per_query)] = rng.random(N_QUERIES) * (0.5 + number / 60)
        conventions = {"ties": "expected", "ap_divisor": "hits", "empty_queries": "zero"}
        tables["cells"].append(cell)
        tables["scores"].append(
            cell | conventions | {"metric": "map", "value": values.mean(), "queries_without_hit": 0}
        )
        tables["curves"] += [
            key
            | {
                "axis": axis,
                "at": at,
                "precision": values.mean() * (1 - at / size / 2),
                "recall": at / size,
                "answered": 1,
            }
            for axis, size in (("scope", 10), ("radius", bits))
            for at in range(1, size + 1)
        ]
    record = {
        **dict.fromkeys(["name", "title"], name),
        **dict.fromkeys(["assumptions", "warnings"], ()),
        "config": {"dataset": name, "methods": labels},
        "seeds": SEEDS,
        "versions": {},
        "dataset": dict.fromkeys(["source", "variant", "citation", "fingerprint"], "")
        | {"name": name, "items": 2700, "classes": 10, "views": {"image": 8, "text": 8}},
        "split": {
            "description": "standard",
            "drawn": False,
            "train": 2000,
            "query": N_QUERIES,
            "database": 2000,
        },
        "rows": [{"label": label, "method": label, "group": label} for label in labels],
    }
    return Results.of_dataset(record, per_query=per_query, **tables)


def together_and_apart(scratch):
    rng, numbers = np.random.default_rng(0), count()
    parts = [generated_results(f"generated-{name}", rng) for name in "abc"]
    contenders = {
        "apart": lambda: [publish(part, scratch / str(next(numbers))) for part in parts],
        "together": lambda: publish(Results.combine(parts), scratch / str(next(numbers))),
    }
    apart, together = best_seconds(contenders, 2, time.process_time).values()
    header = ["Three reports (s)", "One report of all three (s)", "Ratio"]
    title = f"3 datasets, {N_METHODS} methods, {len(BITS)} lengths, {len(SEEDS)} seeds (processor time)"
    print_table(title, header, [[apart, together, together / apart]])


def beside_release(program, scratch):
    rows = []
    for config in CONFIGS:
        folder = scratch / config
        subprocess.run(
            [program, "run", config, "--jobs", "1", "--out", folder], check=True, capture_output=True
        )
        times = {Path(program).with_name("python"): [], Path(sys.executable): []}
        for _, (python, taken) in product(range(3), times.items()):
            command = [python, "-I", "-c", REDRAW, folder, scratch / "drawn"]
            taken.append([float(line) for line in subprocess.check_output(command).split()])
            shutil.rmtree(scratch / "drawn")
        before, now = (np.min(taken, axis=0).tolist() for taken in times.values())
        rows += [
            [config, which, old, new, old / new]
            for which, old, new in zip(["first", "later"], before, now, strict=True)
        ]
    print_table(
        "Every file of a report (processor time)",
        ["Run", "Report of its process", "Earlier (s)", "Now (s)", "Ratio"],
        rows,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for earlier in sys.argv[1:]:
            beside_release(earlier, Path(temporary))
        together_and_apart(Path(temporary))

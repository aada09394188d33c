"""What verdicts and reports cost: the jackknife's share of a whole run, and drawing a folder again.

    python benchmarks/reports.py [EARLIER]

EARLIER is the `hashbench` program of another release, whose redrawing is then timed too. Times are processor
times on one thread.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import children_time, print_table
from oracles.generated import generated_labels

import hashbench
from hashbench.datasets import save_dataset

NUS_WIDE_SIZE = """
dataset: generated
split: {query: 1866, train: 5000, database: rest}
tasks: [image->text, text->image]
methods: [cvh, cmfh, scratch]
"""
# Trials run in this one process, so that a patch reaches them and its processor time counts them.
WITHOUT_JACKKNIFE = """
from dataclasses import replace
import numpy as np
from hashbench.experiment import scoring

def without_groups(*arguments, groups, evaluate=scoring.evaluate, **options):
    return replace(evaluate(*arguments, **options), without_groups=np.zeros(20))

scoring.evaluate = without_groups
"""
RUN = "import sys, hashbench; hashbench.run(sys.argv[1], sys.argv[2], debug=True)"


def seconds(*command):
    start = children_time()
    subprocess.run(command, check=True, capture_output=True)
    return children_time() - start


def save_generated():
    rng = np.random.default_rng(0)
    labels = generated_labels(186_577, 10, rng)
    views = {
        view: (labels @ rng.normal(size=(10, size))).astype("f4")
        + 4 * rng.standard_normal((len(labels), size), "f4")
        for view, size in (("image", 500), ("text", 1000))
    }
    save_dataset(hashbench.Dataset("generated", views, labels, list("abcdefghij")))


def jackknife(scratch):
    save_generated()
    (scratch / "large.yaml").write_text(NUS_WIDE_SIZE)
    rows = []
    for name, config in {"`quickstart`": "quickstart", "At NUS-WIDE's size": scratch / "large.yaml"}.items():
        times = {WITHOUT_JACKKNIFE: [], "": []}
        for _ in range(2):
            for patch, taken in times.items():
                taken.append(seconds(sys.executable, "-c", patch + RUN, config, scratch / "out"))
                shutil.rmtree(scratch / "out")
        without, whole = map(min, times.values())
        rows.append([name, without, whole, f"{whole / without - 1:.0%}"])
    print_table(
        "A whole run, with no cache", ["Run", "Without the jackknife (s)", "With it (s)", "Added"], rows
    )


def redrawing(programs, scratch):
    rows = []
    for program in programs:
        seconds(program, "run", "quickstart", "--out", scratch / "run")
        taken = min(seconds(program, "report", scratch / "run", "--out", scratch / str(n)) for n in range(2))
        rows.append([program, len(list(scratch.glob("0/figures/*.png"))), taken])
        for name in ("run", "0", "1"):
            shutil.rmtree(scratch / name)
    print_table("`hashbench report` on quickstart's results", ["Program", "Figures", "Seconds"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.environ |= {"HASHBENCH_DATA": f"{temporary}/data", "HASHBENCH_CACHE": f"{temporary}/cache"}
        jackknife(Path(temporary))
        redrawing([Path(sys.executable).with_name("hashbench"), *sys.argv[1:]], Path(temporary))

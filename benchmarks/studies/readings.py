"""Other readings of CMDH and SCRATCH, beside their MIRFlickr rows in HDMFH's Table 2.

It needs the dataset mirflickr-rebuilt, and takes a quarter of a minute. No default is chosen by its scores.
See results/notes/hdmfh.md.
"""

from pathlib import Path

import numpy as np
from ruamel.yaml import YAML

from benchmarks.harness import print_table
from hashbench import load_dataset, make_hasher
from hashbench.core.arrays import as_float64
from hashbench.datasets.preprocessing import Pca, fit_preprocessing
from tests.oracles.problems import Problem

PRINTED = Path(__file__).parents[2] / "configs/printed/hdmfh-comparison.yaml"
TASKS, LENGTHS = ("text->image", "image->text"), (8, 16, 32, 64)
READINGS = [
    ("CMDH", {}),
    ("CMDH", {"anchors": 500}),
    ("CMDH", {"affinity": "cosine"}),
    ("CMDH", {"affinity": "counts"}),
    ("SCRATCH", {}),
    ("SCRATCH", {"anchors": None}),
]


def rebuilt_problem():
    """836 queries, 5,000 training items, and the tags on 500 principal axes of those."""
    dataset = load_dataset("mirflickr-rebuilt")
    query, train, _ = np.split(np.random.default_rng(0).permutation(len(dataset.labels)), [836, 5836])
    image, tags = (as_float64(dataset.views[view]) for view in ("image", "text"))
    views = {"image": image, "text": fit_preprocessing([Pca(pca=500)], tags[train])(tags)}
    return Problem.at_rows(views, dataset.labels, train, query)


def rows(problem, printed):
    for name, params in READINGS:
        models = [problem.fit(make_hasher(name, n_bits=bits, **params)) for bits in LENGTHS]
        for kind in "learned", "encoded":
            ours = [[problem.score(model, f"{task} {kind} map") for model in models] for task in TASKS]
            gaps = np.subtract(ours, [printed[task][name] for task in TASKS])
            spans = [f"{task.min():+.3f} to {task.max():+.3f}" for task in gaps]
            yield [name, params or "", kind, *spans, np.count_nonzero(np.abs(gaps) <= 0.02)]


if __name__ == "__main__":
    printed = YAML(typ="safe").load(PRINTED)["datasets"]["mirflickr"]["values"]
    header = ["Method", "Reading", "Database", *TASKS, "Within 0.02, of 8"]
    print_table("Ours minus the print, from 8 to 64 bits", header, rows(rebuilt_problem(), printed))

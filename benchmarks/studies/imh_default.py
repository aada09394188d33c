"""The evidence for IMH's default beta: mAP on training items that were held out. No query is read.

It needs the datasets wiki and mirflickr-rebuilt. See results/notes/defaults.md.
"""

import numpy as np

from benchmarks.harness import print_table
from hashbench import load_dataset, make_hasher
from hashbench.core.arrays import as_float64, unit_rows
from hashbench.datasets.splits import resolve_split
from tests.oracles.problems import Problem

BETAS, LENGTHS = (1.0, 10.0, 100.0, 1e3, 1e4, 1e5, 1e6), (16, 32, 64)
MOST_ITEMS, HELD_OUT = 2500, 0.2
DATASETS = [  # with the split, the views, and what is done to the rows
    ("wiki", "standard", ("image", "text"), as_float64),
    ("mfeat", "standard", ("pix", "fou"), lambda rows: unit_rows(as_float64(rows))),
    ("mirflickr-rebuilt", "hdmfh", ("image", "text"), as_float64),
]


def held_out_problem(name, split, views, prepare):
    dataset = load_dataset(name)
    rows = np.random.default_rng(0).permutation(resolve_split(dataset, split, 0).train)[:MOST_ITEMS]
    asked, trained = np.split(rows, [round(HELD_OUT * len(rows))])
    features = {view: prepare(dataset.views[view]) for view in views}
    return Problem.at_rows(features, dataset.labels, trained, asked)


def mean_score(problem, method, **params):
    """Over both directions and the code lengths, against an encoded database."""
    one, other = problem.train
    models = [problem.fit(make_hasher(method, n_bits=bits, **params)) for bits in LENGTHS]
    cells = [f"{one}->{other} encoded map", f"{other}->{one} encoded map"]
    return float(np.mean([problem.score(model, cell) for model in models for cell in cells]))


if __name__ == "__main__":
    rows = []
    for settings in DATASETS:
        problem = held_out_problem(*settings)
        scores = [mean_score(problem, "imh", beta=beta) for beta in BETAS]
        rows.append([settings[0], mean_score(problem, "random"), *scores])
    rows.append(["Mean", *np.mean([row[1:] for row in rows], axis=0).tolist()])
    print_table("Held-out mAP of IMH", ["Data", "Random codes", *(f"beta {beta:g}" for beta in BETAS)], rows)

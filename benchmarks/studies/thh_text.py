"""When does text help THH? The experiment of results/notes/thh.md, on held-out training rows alone.

    python -m benchmarks.studies.thh_text [DATASET]     by default corel5k; about half a minute

Scores are mAP@100 of image queries against the encoded training images, at 32 bits, as means of 3 seeds.
"""

import sys

import numpy as np

from benchmarks.harness import print_table
from hashbench import load_dataset, make_hasher
from hashbench.core.arrays import as_float64, unit_rows
from hashbench.methods.blocks.sharing import SharedWork
from tests.oracles.problems import Problem

HELD_OUT, SEEDS = 700, range(3)
PAPERS = {"gamma": 1e-4}


def held_out_problem(name, n_train, seed):
    dataset = load_dataset(name)
    views = {view: unit_rows(as_float64(dataset.views[view])) for view in ("image", "text")}
    rows = np.random.default_rng(seed).permutation(dataset.splits["standard"].train)
    return Problem.at_rows(views, dataset.labels, rows[HELD_OUT:][:n_train], rows[:HELD_OUT])


def scores(problem, seed):
    def fitted(name, on=problem, **params):
        return on.fit(make_hasher(name, n_bits=32, seed=seed, **params))

    def score(model, on=problem):
        return on.score(model, "image->image encoded map@100")

    texts = problem.train["text"]
    shuffled = problem.train | {"text": texts[np.random.default_rng(seed).permutation(texts.shape[0])]}
    unrelated = Problem(shuffled, problem.query, problem.train_labels, problem.query_labels)
    ideal = Problem(problem.train | {"text": problem.train_labels * 1.0}, *list(vars(problem).values())[1:])
    thh = fitted("thh")
    projections = (
        {"image": thh.functions_["image"](part["image"])} for part in (problem.train, problem.query)
    )
    projected = Problem(*projections, problem.train_labels, problem.query_labels)
    return {
        "Chance": score(fitted("random")),
        "ITQ": score(fitted("itq")),
        "THH, gamma 1e-4": score(fitted("thh", **PAPERS)),
        "THH-VisualOnly, gamma 1e-4": score(fitted("thh", visual_only=True, **PAPERS)),
        "THH": score(thh),
        "THH-VisualOnly": score(fitted("thh", visual_only=True)),
        "THH, texts shuffled": score(fitted("thh", unrelated)),
        "THH, true classes as text": score(fitted("thh", ideal)),
        "THH's projections, rotated by ITQ": score(fitted("itq", projected), projected),
    }


if __name__ == "__main__":
    name, columns = (sys.argv[1:] or ["corel5k"])[0], {}
    with SharedWork().active():
        for n_train in 3800, 500:
            runs = [scores(held_out_problem(name, n_train, seed), seed) for seed in SEEDS]
            columns[f"At most {n_train:,} items"] = {row: [run[row] for run in runs] for row in runs[0]}
    cells = [
        [
            row,
            *(
                f"{np.mean(column[row]):.3f} ± {np.std(column[row], ddof=1):.3f}"
                for column in columns.values()
            ),
        ]
        for row in runs[0]
    ]
    print_table(f"Text and THH on {name}", ["", *columns], cells)

"""Other readings of the rows that miss their prints, at 32 bits. See results/notes/printed.md.

It needs the datasets wiki, mnist and cifar10-gist; name some to run only those. The prints were in view when
the readings were listed, so a reading that fits is a possible cause, and no default is chosen by it.
"""

import sys
from dataclasses import dataclass

import numpy as np

from benchmarks.harness import print_table
from hashbench import evaluate, load_dataset, make_hasher
from hashbench.core.arrays import as_float64
from hashbench.core.linalg import Features
from hashbench.datasets.splits import resolve_split
from hashbench.experiment.config.loading import load_experiment
from hashbench.results.printed_tables import bundled_tables

BITS = 32
CORRELATED_BITS = 9  # of CVH on Wiki, whose centred text has that rank


def with_noise(weights, rng):
    """An eigensolver's rounding errors give each view directions that have nothing to do with the other's."""
    return np.c_[weights[:, :CORRELATED_BITS], rng.standard_normal(weights[:, CORRELATED_BITS:].shape)]


def with_noise_and_free_signs(weights, rng):
    """If each view's directions come from an eigenproblem of its own, their signs need not agree."""
    return with_noise(weights, rng) * rng.choice([-1, 1], BITS)


@dataclass(frozen=True)
class Reading:
    config: str
    row: str
    params: dict
    seeds: int = 1
    alter: object = None  # what is then done to each view's directions
    trains_on_database: bool = False

    def cells(self):
        config = load_experiment(self.config).config
        (printed,) = (
            table
            for name, table in bundled_tables(config.report.printed).items()
            if config.dataset.startswith(name)
        )
        dataset = load_dataset(config.dataset)
        ours = np.mean([self._scores(config, dataset, seed) for seed in range(self.seeds)], axis=0)
        theirs = [printed.values[task][self.row][printed.bits.index(BITS)] for task in config.tasks]
        reading = self.alter.__name__.replace("_", " ") if self.alter else self.params or "default"
        reading = f"{reading}, trained on the database" if self.trains_on_database else reading
        scores = (" / ".join(f"{value:.3f}" for value in values) for values in (theirs, ours))
        return [self.config, self.row, reading, self.seeds, *scores]

    def _scores(self, config, dataset, seed):
        split, rng = resolve_split(dataset, config.split, seed), np.random.default_rng(seed)
        model = make_hasher(self.row, n_bits=BITS, seed=seed, **self.params)
        train = split.database if self.trains_on_database else split.train
        training = {view: as_float64(rows[train]) for view, rows in dataset.views.items()}
        model.fit(training, dataset.labels[train])
        for view, rows in training.items() if self.alter else ():
            model.functions_[view] = Features(rows).projection(
                self.alter(model.functions_[view].weights, rng)
            )
        scores = []
        for task in config.tasks:
            sides = zip(task.split("->"), (split.query, split.database), strict=True)
            codes = [model.encode(view, dataset.views[view][rows]) for view, rows in sides]
            labels = dataset.labels[split.query], dataset.labels[split.database]
            asked = {"metrics": config.metrics, "empty_queries": config.empty_queries}
            scores.append(evaluate(*codes, *labels, **asked, copies=None, warn=False)[config.metrics[0]])
        return scores


READINGS = [
    *(
        Reading(config, "CVH", {}, 10, alter)
        for config in ("mandal2017-wiki", "ma2016dash-wiki", "ma2017-wiki")
        for alter in (with_noise, with_noise_and_free_signs)
    ),
    *(
        Reading(config, "IMH", {"beta": 100})
        for config in ("mandal2017-wiki", "ma2016dash-wiki", "ma2017-wiki")
    ),
    Reading("moran2015grh-mnist", "AGH", {"anchors": 300}, 3),
    Reading("moran2015grh-mnist", "AGH", {"kmeans_rounds": 30}, 3),
    Reading("moran2015grh-mnist", "AGH", {"layers": 2, "s": 5}, 3),
    Reading("moran2015grh-mnist", "AGH", {}, 3, trains_on_database=True),
    Reading("moran2015grh-mnist", "AGH", {"layers": 2}, 3, trains_on_database=True),
    Reading("moran2015grh-cifar10-gist", "AGH", {"layers": 2}, 3, trains_on_database=True),
    Reading("luo2018-mnist", "SDH", {"anchors": 500}),
    Reading("luo2018-mnist", "SDH", {"anchors": 300}),
    Reading("luo2018-mnist", "SDH", {"sample_size": 2000}),
    Reading("luo2018-cifar10-gist", "SDH", {"anchors": 500}),
    Reading("luo2018-cifar10-gist", "SDH", {"anchors": 300}),
    Reading("cao2016dqn-cifar10-gist", "KSH", {"labelled": 2000}),
    Reading("cao2016dqn-cifar10-gist", "KSH", {"labelled": None, "anchors": 1000}),
]

if __name__ == "__main__":
    chosen = [reading for reading in READINGS if reading.config.endswith(tuple(sys.argv[1:]) or "")]
    header = ["Table", "Row", "Reading", "Seeds", "Printed", "Ours"]
    print_table(f"Other readings, at {BITS} bits", header, [reading.cells() for reading in chosen])

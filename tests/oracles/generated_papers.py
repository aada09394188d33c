"""The papers' configs on generated data, in the shapes of datasets that cannot be redistributed."""

from dataclasses import replace

import numpy as np

from hashbench.api import run_and_publish
from hashbench.datasets import Dataset
from hashbench.datasets.catalogue import CATALOGUE
from hashbench.datasets.store import write_dataset
from hashbench.experiment.config.loading import bundled_configs, load_experiment
from hashbench.experiment.runner import RunOptions

from .generated import generated_counts, generated_labels, generated_tags

# The labels that an item has beyond its first, on average.
EXTRA_LABELS = {"nus-wide": 0.9, "mirflickr": 2.8, "pascal-voc": 0.0, "xmedia": 0.0}
LARGEST_DENSE_TEXT = 10  # XMedia's text is topic shares; the others' is tags


def paper_configs():
    """Each config's name, and the catalogue entry whose shape it needs."""
    datasets = {name: load_experiment(path).config.dataset for name, path in bundled_configs().items()}
    return {name: CATALOGUE[dataset] for name, dataset in datasets.items() if dataset in EXTRA_LABELS}


def write_generated(entry, folder):
    """Once for each shape, under a name that no real dataset has."""
    path = folder / f"generated-{entry.items}x{entry.classes}.h5"
    if not path.exists():
        rng = np.random.default_rng(0)
        labels = generated_labels(entry.items, entry.classes, rng, EXTRA_LABELS[entry.name])
        views = {
            view: (generated_tags if view == "text" and size > LARGEST_DENSE_TEXT else generated_counts)(
                labels, size, rng
            )
            for view, size in entry.views.items()
        }
        write_dataset(
            Dataset(path.stem, views, labels, [str(number) for number in range(entry.classes)]), path
        )
    return path


def run_on_generated(name, entry, folder, jobs, **overrides):
    """The bundled config as it is, but for its data, its title and `overrides`."""
    split = load_experiment(bundled_configs()[name]).config.split
    settings = {
        "dataset": str(write_generated(entry, folder)),
        "split": (entry.splits[split] if isinstance(split, str) else split).model_dump(exclude_defaults=True),
        "title": "Generated data",
        "assumptions": ["The data is generated, so the scores mean nothing."],
    }
    experiment = replace(load_experiment(bundled_configs()[name], settings | overrides), name="generated")
    return run_and_publish(experiment, RunOptions(jobs), folder / name).results

"""Runs the NUS-WIDE, MIRFlickr, Pascal VOC and XMedia configs on generated data of those datasets' shapes.

It shows that each config runs to the end at full size, and what that costs. The scores mean nothing.

    python benchmarks/paper_shapes.py [CONFIG]... [--seeds N] [--bits K]... [--jobs N]
"""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from generated import generated_counts, generated_labels, generated_tags
from harness import print_table

from hashbench.api import run_and_publish
from hashbench.datasets import Dataset
from hashbench.datasets.catalogue import CATALOGUE
from hashbench.datasets.store import write_dataset
from hashbench.experiment.config.loading import bundled_configs, load_experiment
from hashbench.experiment.runner import RunOptions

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


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(paper_configs())))
@click.option("--seeds", default=1, help="How many seeds to run.")
@click.option("--bits", multiple=True, type=int, help="Only these code lengths.")
@click.option("--jobs", type=int)
def main(names, seeds, bits, jobs):
    rows, failed = [], False
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["HASHBENCH_CACHE"] = str(folder / "cache")
        overrides = {"seeds": list(range(seeds))} | ({"bits": list(bits)} if bits else {})
        for name, entry in paper_configs().items():
            if name in names or not names:
                write_generated(entry, folder)
                start = time.perf_counter()
                results = run_on_generated(name, entry, folder, jobs, **overrides)
                seconds, counts = time.perf_counter() - start, results.cells["status"].value_counts()
                cells = [counts.get(status, 0) for status in ("done", "skipped", "failed")]
                rows.append([name, f"{entry.items:,}", *cells, seconds])
                failed |= results.failed
                click.echo(f"{name} took {seconds:.0f} s.", err=True)
    title = (
        f"The papers' configs on generated data, {seeds} seed(s); each reuses the trials of those above it"
    )
    print_table(title, ["Config", "Items", "Cells done", "Skipped", "Failed", "Seconds"], rows)
    raise SystemExit(int(failed))


if __name__ == "__main__":
    main()

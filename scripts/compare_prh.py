"""Compare PRH with its rivals on two datasets that are not in the catalogue, as docs/prh.md tabulates.

    HASHBENCH_TEST_DATA=FOLDER python scripts/compare_prh.py [COMPARISON]...

FOLDER holds pascal/pascal_sentences.mat, and mirflickr/mirflickr25k-yall.mat and -lall.mat. Each comparison
is an ordinary experiment: its trials are cached, and its full report goes to runs/prh-COMPARISON.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse
from scipy.io import loadmat

from hashbench.api import run_and_publish
from hashbench.datasets import Dataset, Split
from hashbench.datasets.store import write_dataset
from hashbench.experiment.config.loading import load_experiment
from hashbench.experiment.runner import RunOptions


def labelled(name, views, labels, queries):
    """Every item that is not a query is a training item, and in the database."""
    others = np.delete(np.arange(len(labels)), queries)
    classes = [str(column) for column in range(labels.shape[1])]
    return Dataset(name, views, labels > 0, classes, {"standard": Split(others, queries, others)})


def pascal_sentences(folder):
    file = loadmat(folder / "pascal/pascal_sentences.mat")
    text, image, labels = (
        np.vstack([file[f"train_{key}"], file[f"test_{key}"]]) for key in ("x1", "x2", "y")
    )
    queries = np.arange(len(file["train_y"]), len(labels))
    return labelled("pascal-sentences", {"image": image, "text": text}, labels, queries)


def mirflickr_tag_halves(folder):
    tags = sparse.csr_array(loadmat(folder / "mirflickr/mirflickr25k-yall.mat")["YAll"], dtype=np.float32)
    labels = loadmat(folder / "mirflickr/mirflickr25k-lall.mat")["LAll"]
    half = tags.shape[1] // 2
    queries = np.sort(np.random.default_rng(0).permutation(len(labels))[:2000])
    return labelled(
        "mirflickr-tag-halves", {"first": tags[:, :half], "second": tags[:, half:]}, labels, queries
    )


PASCAL = {"preprocess": {"all": "l2"}}
HALVES = {"views": ["first", "second"], "tasks": ["first->second", "second->first"], "bits": [16, 64]}
# SePH trains on 6,000 items at most, so most of its database would not have learned codes.
WITHOUT_SEPH = {"methods": ["cmdh", "scratch", "dlfh", "batch", "hdmfh", "classifier", "prh"]}
MIXED = {"split": {"query": 2000, "train": 5000, "database": "non_query"}, "database_codes": "learned"}

# Each has its dataset, the bundled config that it starts from, and the keys that it replaces there.
COMPARISONS = {
    "pascal": (pascal_sentences, "prh-wiki", PASCAL),
    "pascal-ablations": (pascal_sentences, "prh-ablations-wiki", PASCAL),
    "mirflickr": (mirflickr_tag_halves, "prh-wiki", HALVES | WITHOUT_SEPH),
    "mirflickr-mixed": (mirflickr_tag_halves, "prh-wiki", HALVES | MIXED | {"bits": [32]}),
    "mirflickr-ablations": (mirflickr_tag_halves, "prh-ablations-wiki", HALVES | {"bits": [16]}),
}


def compare(name, folder):
    build, config, keys = COMPARISONS[name]
    dataset = build(folder)
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / f"{dataset.name}.h5"
        write_dataset(dataset, path)
        experiment = load_experiment(config, {"title": f"PRH: {name}", "dataset": str(path), **keys})
        print(run_and_publish(experiment, RunOptions(), Path("runs") / f"prh-{name}"))


if __name__ == "__main__":
    names = sys.argv[1:] or list(COMPARISONS)
    if "HASHBENCH_TEST_DATA" not in os.environ or not set(names) <= set(COMPARISONS):
        sys.exit(f"{__doc__}\nThe comparisons are {', '.join(COMPARISONS)}.")
    for name in names:
        compare(name, Path(os.environ["HASHBENCH_TEST_DATA"]))

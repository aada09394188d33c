"""Fixtures that run experiments: a toy dataset, and a plugin that can be told to fail."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from hashbench.datasets import Dataset, Split, save_dataset
from hashbench.experiment.config.loading import load_experiment
from hashbench.experiment.runner import RunOptions, run_experiment
from tests.oracles.generated import generated_counts, generated_labels, generated_tags

PLUGIN = """
import os, signal, sys, time
from pathlib import Path
from hashbench import Hasher

class Mine(Hasher):
    cross_modal = True
    fault: str = ""
    pause: float = 0.0
    signal: float = 1.0

    def _fit(self, views, labels, rng):
        with open(Path(__file__).with_name("started"), "a") as log:
            log.write(f"{os.getpid()} {self.n_bits} {self.seed}\\n")
        print("chatter")
        time.sleep(self.pause)
        if self.seed == 1 and self.fault == "raise":
            raise ZeroDivisionError("on purpose")
        if self.seed == 1 and self.fault == "exit":
            sys.exit(3)
        if self.seed == 1 and self.fault == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        self.means_ = {view: rows.mean(axis=0) for view, rows in views.items()}
        self.planes_ = {view: rng.normal(size=(rows.shape[1], self.n_bits)) for view, rows in views.items()}

    def _project(self, view, features):
        return self.signal * (features - self.means_[view]) @ self.planes_[view]
"""


@pytest.fixture
def toy():
    """120 generated items in 4 classes, saved as `toy`: 30 queries, and 90 both trained on and searched."""
    rng = np.random.default_rng(0)
    labels = generated_labels(120, 4, rng)
    views = {"image": generated_counts(labels, 24, rng), "text": generated_tags(labels, 20, rng)}
    rest = np.arange(30, 120)
    dataset = Dataset("toy", views, labels, list("abcd"), {"standard": Split(rest, np.arange(30), rest)})
    save_dataset(dataset)
    return dataset


@dataclass
class Plugin:
    path: Path

    @property
    def name(self):
        return f"{self.path}:Mine"

    def started(self):
        """The process, bits and seed of each fit that has begun."""
        log = self.path.with_name("started")
        return (
            [tuple(map(int, line.split())) for line in log.read_text().splitlines()] if log.exists() else []
        )


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    return Plugin(tmp_path / "mine.py")


@pytest.fixture
def run(toy):
    def run(options=None, **settings):
        config = {"dataset": "toy", "bits": 8, "tasks": "image->image", "methods": "itq"} | settings
        return run_experiment(load_experiment(config), RunOptions(**(options or {})))

    return run

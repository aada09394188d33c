"""Real data at fixed splits, and a model's scores on it. The training items are also the database."""

from dataclasses import dataclass

import numpy as np
from scipy.io import loadmat

from hashbench.datasets import load_dataset
from hashbench.metrics import evaluate

WIKI_FILE = "wiki/wikiData.mat"


@dataclass(frozen=True)
class Problem:
    train: dict
    query: dict
    train_labels: np.ndarray
    query_labels: np.ndarray

    @classmethod
    def at_rows(cls, views, labels, train, query):
        parts = [{name: matrix[rows] for name, matrix in views.items()} for rows in (train, query)]
        return cls(*parts, labels[train], labels[query])

    def fit(self, model):
        return model.fit(self.train, self.train_labels)

    def score(self, model, cell, ties="expected"):
        """`cell` is a task, a kind of database code and a metric, as in "text->image learned map"."""
        task, kind, metric = cell.split()
        asking, searched = task.split("->")
        if kind == "learned":
            database = model.learned_codes(searched)
        else:
            database = model.encode(searched, self.train[searched])
        queries = model.encode(asking, self.query[asking])
        labels = self.query_labels, self.train_labels
        return evaluate(queries, database, *labels, [metric], ties=ties, threads=1, warn=False)[metric]


def wiki(path):
    """As distributed: 2,173 training pairs and 693 queries."""
    stored = loadmat(path)
    parts = [{"image": stored[f"I_{part}"], "text": stored[f"T_{part}"]} for part in ("tr", "te")]
    return Problem(*parts, stored["L_tr"].ravel(), stored["L_te"].ravel())


def digits():
    """scikit-learn's 8 x 8 digits. Every sixth row is a query."""
    from sklearn.datasets import load_digits

    pixels, classes = load_digits(return_X_y=True)
    query = np.arange(len(classes)) % 6 == 0
    return Problem.at_rows({"image": pixels}, classes, ~query, query)


def mfeat(*views):
    dataset = load_dataset("mfeat")
    split = dataset.splits["standard"]
    return Problem.at_rows(
        {name: dataset.views[name] for name in views}, dataset.labels, split.train, split.query
    )

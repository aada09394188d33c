"""What training sees: fewer items, noisy labels or pairs, absent views, or the first chunks of a stream.

Each rule depends on the seed alone, so every method meets the same data. A harder setting contains an
easier one: the items corrupted at a noise of 0.2 are corrupted in the same way at 0.4.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from hashbench.core.arrays import Bits, Indices, Matrix, digest
from hashbench.datasets import Split
from hashbench.experiment.problem import Problem

# Mixed into the seed, so that no rule shares random numbers with another, with the split or with a method.
_SIZE_DRAWS, _NOISE_DRAWS, _MISSING_DRAWS, _ARRIVAL_DRAWS, _PAIR_DRAWS = 201, 202, 203, 204, 205


@dataclass(frozen=True)
class Scene:
    """The rows of one fit and of its scoring, and what training is told about every item."""

    split: Split
    labels: Matrix
    present: dict[str, Bits]  # for each view that some items lack
    donors: dict[str, Indices] = field(
        default_factory=dict
    )  # by view: whose features training takes for each item's

    def source_rows(self, view: str, rows: Indices) -> Indices:
        """Return the rows whose features training is given as those of `rows`."""
        return self.donors[view][rows] if view in self.donors else rows

    def with_rows(self, **rows: Indices) -> "Scene":
        """With other `train`, `query` or `database` rows."""
        return replace(self, split=replace(self.split, **rows))

    def digest(self) -> str:
        """Of the rows, of the views that training items lack, and of any that they have from others."""
        train = self.split.train
        absent = {view: mask[train] for view, mask in self.present.items() if not mask[train].all()}
        return digest(self.split.by_role(), absent, {view: rows[train] for view, rows in self.donors.items()})


@dataclass(frozen=True)
class Condition:
    """One setting of a config's `conditions`. The defaults change nothing."""

    train_size: int | None = None
    label_noise: float = 0.0
    missing: float = 0.0
    pair_noise: float = 0.0

    def scene(self, problem: Problem, seed: int) -> Scene:
        """The split of this seed, under the condition. Its queries and database stay as they are."""
        split, labels, present = problem.splits[seed], problem.labels, problem.present
        if self.train_size is not None and self.train_size < len(split.train):
            chosen = _generator(seed, _SIZE_DRAWS).permutation(split.train)[: self.train_size]
            split = replace(split, train=np.sort(chosen))
        if self.label_noise:
            labels = noisy_labels(labels, split.train, self.label_noise, seed)
        if self.missing:
            present = _with_absent_views(problem, split.train, self.missing, seed)
        donors = _with_wrong_pairs(problem, split.train, self.pair_noise, seed) if self.pair_noise else {}
        return Scene(split, labels, present, donors)


def noisy_labels(labels: Matrix, train: Indices, share: float, seed: int) -> Matrix:
    """A share of the labelled training items swap each of their classes for one that they do not have.

    The wrong classes are drawn uniformly from those of the training set. An item that has more than half of
    them takes all the others, and keeps as many of its own as leave its count unchanged.
    """
    rng, rows = _generator(seed, _NOISE_DRAWS), sparse.csr_array(labels, copy=True)
    classes = np.unique(rows[train].indices)
    labelled = train[np.diff(rows.indptr)[train] > 0]
    for item in rng.permutation(labelled)[: round(share * len(labelled))]:
        own = rows.indices[rows.indptr[item] : rows.indptr[item + 1]]
        others = np.setdiff1d(classes, own, assume_unique=True)
        own[:] = np.concatenate([rng.permutation(others), rng.permutation(own)])[: len(own)]
    rows.has_sorted_indices = False
    rows.sort_indices()
    return rows if sparse.issparse(labels) else rows.toarray()


def _with_wrong_pairs(problem: Problem, train: Indices, share: float, seed: int) -> dict[str, Indices]:
    """A share of the training items each take the second view of the next one in a random order."""
    view, donors = list(problem.views)[1], np.arange(problem.labels.shape[0])
    order = _generator(seed, _PAIR_DRAWS).permutation(problem.having(view, train))
    n_wrong = round(share * len(order))
    donors[order[:n_wrong]] = np.roll(order, -1)[:n_wrong]
    return {view: donors}


def _with_absent_views(problem: Problem, train: Indices, share: float, seed: int) -> dict[str, Bits]:
    """A share of the complete training items each lose one view, and the views take turns."""
    n_items, complete = problem.labels.shape[0], train
    for view in problem.views:
        complete = problem.having(view, complete)
    losers = _generator(seed, _MISSING_DRAWS).permutation(complete)[: round(share * len(complete))]
    present = {view: problem.present.get(view, np.ones(n_items, dtype=bool)).copy() for view in problem.views}
    for turn, mask in enumerate(present.values()):
        mask[losers[turn :: len(present)]] = False
    return present


@dataclass(frozen=True)
class Arrivals:
    """How the training items of a stream arrive."""

    chunk: int
    shuffled: bool

    def ends(self, n_items: int) -> list[int]:
        """The items so far, after each step. A remainder under a fifth of a chunk joins the last."""
        shortest = max(2, self.chunk // 5)
        return [*range(self.chunk, n_items - shortest + 1, self.chunk), n_items]

    def chunks(self, scene: Scene, seed: int) -> list[Indices]:
        """The rows that each step brings."""
        train = scene.split.train
        order = _generator(seed, _ARRIVAL_DRAWS).permutation(train) if self.shuffled else train
        return np.split(order, self.ends(len(train))[:-1])

    def after(self, step: int, scene: Scene, seed: int) -> Scene:
        """Once `step` chunks have come. A training item is not in the database before it arrives."""
        awaited = np.concatenate([scene.split.train[:0], *self.chunks(scene, seed)[step:]])
        train, database = scene.split.train, scene.split.database
        return scene.with_rows(
            train=train[~np.isin(train, awaited)], database=database[~np.isin(database, awaited)]
        )


def _generator(seed: int, draws: int) -> np.random.Generator:
    return np.random.default_rng([draws, seed])

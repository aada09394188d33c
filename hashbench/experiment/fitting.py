"""Fitting a method to a scene's training rows, and coding its queries and database.

Trials and tuning both come through here.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Distance, Indices, Matrix, View, as_float64, digest, row_blocks
from hashbench.core.clock import work_seconds
from hashbench.core.errors import InputError, Unsupported
from hashbench.core.raw_views import RawView
from hashbench.core.transforms import Chain, Transform
from hashbench.datasets.preprocessing import EVERY_VIEW, PreparedView, Step, prepare_view
from hashbench.experiment.conditions import Scene
from hashbench.experiment.config.schema import Task
from hashbench.experiment.problem import Problem, Workspace
from hashbench.methods.base import ENCODING_BLOCK, Hasher, OnlineHasher, Role
from hashbench.methods.encoding import compact, encode_rows, method_input
from hashbench.methods.fitting import fine_tuned_views, fit_to_rows
from hashbench.methods.neural.checkpoints import CHECKPOINT_SUFFIX, Checkpoint
from hashbench.plugins.fingerprint import installed_versions_stamp

AddedSteps: TypeAlias = dict[str, tuple[Step, ...]]  # by view, or under `all`


@dataclass
class Codes:
    """A model's output, by view: packed bits, or vectors if it is not ranked by Hamming distance."""

    ranked_by: Distance = "hamming"
    widths: dict[str, int] = field(default_factory=dict)  # in bits, or dimensions
    queries: dict[str, NDArray[Any]] = field(default_factory=dict)
    encoded: dict[str, NDArray[Any]] = field(default_factory=dict)  # the database through the hash functions
    learned: dict[str, NDArray[Any]] = field(default_factory=dict)  # but training items keep their codes
    fused: dict[str, NDArray[Any]] = field(default_factory=dict)  # but from all the views that an item has
    plain_queries: dict[str, NDArray[Any]] = field(default_factory=dict)  # for `learned`, if they differ
    learned_share: dict[str, float] = field(default_factory=dict)  # of the database
    seconds: dict[str, float] = field(default_factory=dict)  # to encode the queries

    def searched(self, task: Task, protocol: str) -> tuple[NDArray[Any], NDArray[Any], str]:
        """The queries, the database, and the name of what the database's codes are."""
        if protocol == "fused" and task.database in self.fused:
            return self.queries[task.query], self.fused[task.database], "fused"
        if protocol != "learned" or not (share := self.learned_share.get(task.database)):
            return self.queries[task.query], self.encoded[task.database], "encoded"
        queries = self.plain_queries.get(task.query, self.queries[task.query])
        return queries, self.learned[task.database], "learned" if share == 1 else "learned+encoded"


@dataclass
class Model:
    """A method, with the preprocessing and the rows that it was fitted with."""

    hasher: Hasher
    dataset: str
    views: tuple[str, ...]  # that it trains on
    workspace: Workspace
    fuses: bool = False  # whether fused codes of the database are wanted
    added_steps: AddedSteps = field(default_factory=dict)  # which tuning puts after those of the config
    checkpoints: Path | None = None  # how the names of its trial's checkpoints begin
    preprocessing: dict[str, Transform] = field(default_factory=dict)
    trained_rows: Indices = field(default_factory=lambda: np.empty(0, dtype=np.intp))  # of the dataset
    seconds: float = float("nan")  # of the latest fit or chunk
    is_rehearsal: bool = False  # whether it is fitted for tuning

    @property
    def problem(self) -> Problem:
        """Its dataset."""
        return self.workspace.problems[self.dataset]

    @property
    def ranked_by(self) -> Distance:
        """The distance that its codes are searched by."""
        return self.problem.distance if self.hasher.keeps_geometry else self.hasher.ranked_by

    @property
    def raw(self) -> dict[str, RawView]:
        """The views that it fine-tunes."""
        return fine_tuned_views(self.hasher, self.problem.raw, self.views)

    def with_hasher(self, hasher: Hasher) -> "Model":
        """Return the same model with another state of its method."""
        return replace(self, hasher=hasher)

    def fit(self, scene: Scene, purpose: str = "trial") -> None:
        """Learn from all of the scene's training rows. Work is kept between fits of one `purpose`."""
        views, self.is_rehearsal = (
            {view: self.problem.views[view] for view in self.views},
            purpose == "tuning",
        )

        def prepare(view: str, rows: Indices) -> Matrix:
            if view in raw:
                prepared = PreparedView(Chain(), views[view][scene.source_rows(view, rows)])
            else:
                prepared = self._prepared(view, scene, rows, purpose)
            self.preprocessing[view] = prepared.preprocessing
            return prepared.training

        raw = {view: items[scene.source_rows(view, items.rows)] for view, items in self.raw.items()}
        checkpoint = self._checkpoint(scene) if raw else None
        self.trained_rows = fit_to_rows(
            self.hasher,
            views,
            scene.labels,
            scene.present,
            scene.split.train,
            prepare,
            self._timed,
            raw,
            checkpoint,
        )
        self.seconds += checkpoint.earlier_seconds if checkpoint else 0.0
        if any(self.problem.preprocess[view] for view in raw):
            self.hasher.notes_.append("`preprocess` does not apply to a view that it fine-tunes")

    def _checkpoint(self, scene: Scene) -> Checkpoint | None:
        """A trial that is tuned has several fits, each with a file of its own."""
        if self.checkpoints is None:
            return None
        fit = digest(
            self.hasher.plain_params(), repr(self.added_steps), scene.digest(), installed_versions_stamp()
        )
        return Checkpoint(Path(f"{self.checkpoints}-{fit}{CHECKPOINT_SUFFIX}"))

    def fit_chunk(self, scene: Scene, chunk: Indices) -> None:
        """Learn from one more chunk. The preprocessing is fitted to the first, so it never looks ahead."""
        assert isinstance(self.hasher, OnlineHasher)
        rows = chunk
        for view in scene.present.keys() & self.views:
            rows = rows[scene.present[view][rows]]
        if len(rows) < 2:
            raise Unsupported("has a chunk with fewer than 2 items that have every view")
        if not self.preprocessing:
            for view in self.views:
                self.preprocessing[view] = self._prepared(view, scene, rows, "trial").preprocessing
        views = {view: self._features(view, scene.source_rows(view, rows)) for view in self.views}
        labels = None
        if self.hasher.supervised:
            labels = scene.labels[rows][:, np.flatnonzero(scene.labels[scene.split.train].sum(axis=0))]
        with self._timed():
            self.hasher.partial_fit(views, labels)
        note = "trained only on the items that have every view that it uses"
        if len(rows) < len(chunk) and note not in self.hasher.notes_:
            self.hasher.notes_.append(note)
        self.trained_rows = np.concatenate([self.trained_rows, rows])

    def encode(self, scene: Scene, *, only_encoded: bool = False) -> Codes:
        """The scene's queries and database, in every view that the method hashes."""
        hasher, codes = self.hasher, Codes(self.ranked_by)
        for view in hasher.dimensions_:
            database = self.problem.having(view, scene.split.database)
            codes.encoded[view] = self._encoded(view, self._sources(scene, view, database), "database")
            queries = self._features(
                view, self._sources(scene, view, self.problem.having(view, scene.split.query))
            )
            start = work_seconds()
            coded = hasher.encode(view, queries, "query")
            codes.seconds[view] = work_seconds() - start
            codes.queries[view], codes.widths[view] = compact(coded), coded.shape[1]
            if not type(hasher).__module__.startswith("hashbench."):
                _refuse_batch_dependence(hasher, view, queries, coded)
            if hasher.learns_codes and not only_encoded:
                self._add_learned(codes, view, database, queries)
        if self.fuses and not only_encoded:
            self._add_fused(codes, scene)
        return codes

    def _add_fused(self, codes: Codes, scene: Scene) -> None:
        """Code each database item once, from those of the hashed views that it has."""
        views, database = list(self.hasher.dimensions_), scene.split.database
        has_view = np.column_stack([np.isin(database, self.problem.having(view, database)) for view in views])
        fused = np.zeros_like(
            codes.encoded[views[0]], shape=(len(database), codes.queries[views[0]].shape[1])
        )
        for pattern in np.unique(has_view[has_view.any(axis=1)], axis=0):
            alike = np.flatnonzero((has_view == pattern).all(axis=1))
            for block in row_blocks(len(alike), ENCODING_BLOCK):
                rows = database[alike[block]]
                features = {
                    view: self._features(view, self._sources(scene, view, rows))
                    for view in compress(views, pattern)
                }
                fused[alike[block]] = compact(self.hasher.encode_fused(features))
        codes.fused = {view: fused[has_view[:, column]] for column, view in enumerate(views)}

    def _sources(self, scene: Scene, view: str, rows: Indices) -> Indices:
        """Tuning scores training items, so it must meet their wrong pairs too. The real test is clean."""
        return scene.source_rows(view, rows) if self.is_rehearsal else rows

    def _add_learned(self, codes: Codes, view: str, database: Indices, queries: Matrix) -> None:
        """Learned codes pair with those that serve both roles, so roles play no part beside them."""
        hasher, learned = self.hasher, codes.encoded[view].copy()
        _, in_database, in_training = np.intersect1d(database, self.trained_rows, return_indices=True)
        if not len(in_database):
            return
        if hasher.role_functions_:
            codes.plain_queries[view] = compact(hasher.encode(view, queries))
            others = np.delete(np.arange(len(database)), in_database)
            learned[others] = self._encoded(view, database[others], None)
        learned[in_database] = compact(hasher.learned_codes(view))[in_training]
        codes.learned[view], codes.learned_share[view] = learned, len(in_database) / len(database)

    def _encoded(self, view: str, rows: Indices, role: Role | None) -> NDArray[Any]:
        return encode_rows(self.hasher, view, self.preprocessing[view], self._stored(view), rows, role)

    def _features(self, view: str, rows: Indices) -> Matrix:
        return method_input(self.hasher, view, self.preprocessing[view], self._stored(view), rows)

    def _stored(self, view: str) -> View | RawView:
        return self.raw.get(view, self.problem.views[view])

    def _prepared(self, view: str, scene: Scene, train: Indices, purpose: str) -> PreparedView:
        """The steps are fitted to the training rows that have the view."""
        features, steps = self.problem.views[view], self.problem.preprocess[view]
        has_view = scene.present[view][train] if view in scene.present else np.ones(len(train), dtype=bool)
        if not has_view.any():
            raise Unsupported(f"no training item has the view {view}")
        train, having = scene.source_rows(view, train), scene.source_rows(view, train[has_view])

        def prepare() -> PreparedView:
            prepared = prepare_view(features[having], steps)
            if len(having) == len(train):
                return prepared
            return PreparedView(prepared.preprocessing, prepared.preprocessing(as_float64(features[train])))

        added = self.added_steps.get(view, self.added_steps.get(EVERY_VIEW))
        try:
            kept = self.workspace.keep(
                ("features", purpose, view), digest(self.dataset, train, having), prepare
            )
            return kept.followed_by(added, has_view) if added else kept
        except InputError as error:  # such as more components than this condition leaves items
            raise Unsupported(f"preprocessing {view}: {error}".rstrip(".")) from None

    @contextmanager
    def _timed(self) -> Iterator[None]:
        """As a lone fit would take: shared work counts, and imports and compilation do not."""
        shared = self.workspace.shared
        start = work_seconds() + shared.seconds_saved
        idle = time.perf_counter() - time.thread_time()
        yield
        self.seconds = work_seconds() + shared.seconds_saved - start
        if self.hasher.device_ != "cpu":  # the processor waits while a device works
            self.seconds += time.perf_counter() - time.thread_time() - idle


def _refuse_batch_dependence(hasher: Hasher, view: str, queries: Matrix, together: NDArray[Any]) -> None:
    """A method that takes statistics from the rows that it encodes has learned from the queries."""
    if not (n_tried := min(4, len(together))):
        return
    alone = np.vstack([hasher.encode(view, queries[[row]], "query") for row in range(n_tried)])
    if np.mean(~np.isclose(alone, together[:n_tried], rtol=1e-3, atol=1e-6)) > 0.05:  # more than rounding
        raise ValueError(
            f"a query's {view} code depends on the other queries, or on chance. Keep means and scales from "
            "training, and run `hashbench check`"
        )

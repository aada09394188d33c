"""One trial: tune and fit a method at one code length and seed, code the items, and score the codes."""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from hashbench.core.errors import Unsupported
from hashbench.core.files import cache_folder
from hashbench.experiment.conditions import Arrivals, Condition, Scene
from hashbench.experiment.config.schema import Task
from hashbench.experiment.executors.jobs import use_one_thread
from hashbench.experiment.fitting import Codes, Model
from hashbench.experiment.problem import Workspace
from hashbench.experiment.scoring import Rows, score_fit
from hashbench.experiment.shared_space import SharedSpaceModel
from hashbench.experiment.tuning import Choice, Tuning
from hashbench.methods.base import Hasher, OnlineHasher
from hashbench.methods.fitting import holding_device
from hashbench.methods.neural.checkpoints import remove_checkpoints
from hashbench.methods.registry import MethodReference
from hashbench.metrics import Conventions
from hashbench.plugins.footprint import Footprint


@dataclass
class Fit:
    """What is known of a fit, apart from its codes."""

    skipped: str | None = None  # why the method could not be fitted
    parameters: dict[str, Any] = field(default_factory=dict)
    tuned: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    objective: list[float] = field(default_factory=list)
    loss_terms: dict[str, list[float]] = field(default_factory=dict)  # a value for each epoch
    seconds: float = float("nan")
    encode_seconds: dict[str, float] = field(default_factory=dict)
    device: str = ""


@dataclass
class Snapshot:
    """A model's codes after its fit, or after one chunk of a stream."""

    fit: Fit
    codes: Codes = field(default_factory=Codes)
    by_epoch: dict[str, Codes] = field(default_factory=dict)

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Snapshot":
        """From the plain values that the cache gives back."""
        by_epoch = {epoch: Codes(**codes) for epoch, codes in stored["by_epoch"].items()}
        return cls(Fit(**stored["fit"]), Codes(**stored["codes"]), by_epoch)


@dataclass
class Scored:
    """A snapshot's scores."""

    fit: Fit
    rows: Rows = field(default_factory=dict)

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Scored":
        """From the plain values that the cache gives back."""
        return cls(Fit(**stored["fit"]), stored["rows"])


@dataclass(frozen=True)
class Trial:
    """All that decides a method's codes. It is small, so that it can be sent to a worker."""

    dataset: str
    method: MethodReference
    parameters: dict[str, Any]  # with n_bits, seed and view
    views: tuple[str, ...]  # that it trains on
    tuning: Tuning | None = None
    condition: Condition = field(default_factory=Condition)
    arrivals: Arrivals | None = None
    steps: tuple[int, ...] = (1,)  # of a stream: all of them if the method is online, and otherwise one
    stacks_views: bool = False  # whether a method for one view is given all of them, as one
    fuses: bool = False  # whether the database is also coded from all its views at once
    fine_tuned: tuple[str, ...] = ()  # the raw views whose backbones it trains

    @property
    def seed(self) -> int:
        """Of the split, the condition and the method."""
        return int(self.parameters["seed"])

    def scenes(self, workspace: Workspace) -> Iterator[Scene]:
        """One for each of `steps`."""
        whole = self._whole_scene(workspace)
        return (
            self.arrivals.after(step, whole, self.seed) if self.arrivals else whole for step in self.steps
        )

    def train(self, workspace: Workspace, checkpoints: Path | None = None) -> list[Snapshot]:
        """Return a snapshot for each of `steps`."""
        snapshots: list[Snapshot] = []
        method = self.method.load()
        for package in method.required_packages:
            import_module(package)
        use_one_thread()  # what has just been imported may have loaded another BLAS
        with workspace.shared.active(), holding_device(method, self.parameters):
            try:
                snapshots.extend(self._snapshots(method, workspace, checkpoints))
            except Unsupported as reason:
                snapshots += [Snapshot(Fit(skipped=str(reason))) for _ in self.steps[len(snapshots) :]]
        return snapshots

    def _whole_scene(self, workspace: Workspace) -> Scene:
        problem, key = workspace.problems[self.dataset], repr((self.dataset, self.condition, self.seed))
        return workspace.keep(("scene",), key, lambda: self.condition.scene(problem, self.seed))

    def _snapshots(
        self, method: type[Hasher], workspace: Workspace, checkpoints: Path | None
    ) -> Iterator[Snapshot]:
        def model_with(choice: Choice) -> Model:
            # For methods that draw from the global generators, and not from the one that they are handed.
            np.random.seed(self.seed)  # noqa: NPY002
            random.seed(self.seed)
            if torch := sys.modules.get("torch"):
                torch.default_generator.manual_seed(self.seed)
            kind = SharedSpaceModel if self.stacks_views else Model
            hasher = method(**self.parameters | choice.parameters)
            return kind(hasher, self.dataset, self.views, workspace, self.fuses, choice.steps, checkpoints)

        first = next(self.scenes(workspace))
        tuned = self.tuning.choose(model_with, first, self.seed) if self.tuning else Choice()
        model = model_with(tuned)
        if self.arrivals and issubclass(method, OnlineHasher):
            whole = self._whole_scene(workspace)
            for scene, chunk in zip(
                self.scenes(workspace), self.arrivals.chunks(whole, self.seed), strict=True
            ):
                model.fit_chunk(whole, chunk)
                yield _snapshot(model, scene, tuned)
        else:
            model.fit(first)
            yield _snapshot(model, first, tuned)


def _snapshot(model: Model, scene: Scene, tuned: Choice) -> Snapshot:
    """Training is over before any query is coded, also for the score by epoch."""
    hasher, codes = model.hasher, model.encode(scene)
    fit = Fit(
        parameters=hasher.fitted_with_,
        tuned=tuned.described(),
        notes=[str(note) for note in hasher.notes_],
        objective=[float(value) for value in hasher.objective_],
        loss_terms={str(term): list(map(float, values)) for term, values in hasher.loss_terms_.items()},
        seconds=model.seconds,
        encode_seconds=codes.seconds,
        device=hasher.device_,
    )
    by_epoch = {
        str(epoch): model.with_hasher(hasher.at_epoch(epoch)).encode(scene, only_encoded=True)
        for epoch in hasher.epoch_functions_
    }
    return Snapshot(fit, codes, by_epoch)


@dataclass
class Outcome:
    """What a job sends back."""

    scored: list[Scored]  # for each of the trial's steps
    snapshots: list[Snapshot] | None  # if they are new and worth keeping
    footprint: Footprint = field(default_factory=Footprint)
    output: str = ""  # the end of what it printed, unless it comes from the cache


@dataclass(frozen=True)
class TrialJob:
    """Train a trial, unless the cache has its codes, and score it against the clean labels."""

    trial: Trial
    tasks: tuple[Task, ...]
    protocols: tuple[str, ...]
    conventions: Conventions
    cached: list[Snapshot] | None = None
    checkpoints: Path | None = None  # how their names begin, within the cache of the machine that runs it

    def __call__(self, workspace: Workspace) -> Outcome:
        checkpoints = self.checkpoints and cache_folder() / self.checkpoints
        snapshots = self.cached or self.trial.train(workspace, checkpoints)
        scenes = self.trial.scenes(workspace)
        scored = [self._score(*pair, workspace) for pair in zip(snapshots, scenes, strict=True)]
        if checkpoints:
            remove_checkpoints(checkpoints)
        are_bits = snapshots[0].codes.ranked_by == "hamming"  # vectors are as large as the features
        return Outcome(scored, snapshots if are_bits and not self.cached else None)

    def _score(self, snapshot: Snapshot, scene: Scene, workspace: Workspace) -> Scored:
        if snapshot.fit.skipped is not None:
            return Scored(snapshot.fit)
        asked = self.tasks, self.protocols, self.conventions
        try:
            rows = score_fit(
                snapshot.codes, snapshot.by_epoch, workspace, self.trial.dataset, scene.split, *asked
            )
        except Unsupported as reason:
            return Scored(Fit(skipped=str(reason)))
        return Scored(snapshot.fit, rows)

"""From a config to its trials, with every check that can be made before training."""

import sys
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.metadata import version
from inspect import getsource
from itertools import product

from hashbench.core.arrays import digest
from hashbench.datasets import Dataset, load_dataset
from hashbench.datasets.preprocessing import fit_preprocessing
from hashbench.experiment.codes import Codes
from hashbench.experiment.config.loading import Experiment
from hashbench.experiment.config.schema import Config, Task
from hashbench.experiment.problem import Problem
from hashbench.experiment.protocol import resolve_protocol
from hashbench.experiment.rows import Row, expand_rows, select_rows
from hashbench.experiment.scoring import Scoring
from hashbench.experiment.trial import Trial
from hashbench.experiment.tuning import Tuning
from hashbench.methods.encoding import packed_codes
from hashbench.methods.sources import installed_source_digest

# An upgrade of one of these can change codes.
VERSIONED_PACKAGES = ("hashbench", "numpy", "scipy", "scikit-learn", "numba", "faiss-cpu")


@dataclass(frozen=True)
class PlannedTrial:
    row: Row
    trial: Trial
    tasks: tuple[Task, ...]  # that its codes serve
    scores_key: str

    @property
    def n_bits(self) -> int:
        return int(self.trial.parameters["n_bits"])

    def __str__(self) -> str:
        return f"{self.row.label}, {self.n_bits} bits, seed {self.trial.seed}"


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    config: Config  # with the defaults that depend on the dataset filled in
    dataset: Dataset
    problem: Problem
    rows: list[Row]
    tasks: list[Task]
    scoring: Scoring
    trials: list[PlannedTrial]


def make_plan(
    experiment: Experiment, only: Collection[str] = (), skip: Collection[str] = (), *, fetch: bool = True
) -> Plan:
    rows = select_rows(expand_rows(experiment.config, experiment.origins), only, skip)
    with experiment.origins.blaming("dataset"):
        dataset = load_dataset(experiment.config.dataset, relative_to=experiment.folder, fetch=fetch)
    config, problem = resolve_protocol(experiment, dataset)
    tasks = [Task.parse(task) for task in config.tasks or ()]
    scoring = Scoring(
        tuple(config.metrics),
        tuple(config.scopes or ()),
        config.ties,
        config.ap_divisor,
        config.empty_queries,
    )
    scorer = digest(asdict(scoring), config.database_codes, installed_source_digest(Scoring.__module__))
    trials = []
    # In this order, trials that can share a graph or a factorisation are neighbours.
    for seed, n_bits, row in product(config.seeds, config.bits, rows):
        if row.method is None:
            continue
        for view, served in tasks_by_hashed_view(row, tasks).items():
            trial = _trial(row, config, problem, n_bits, seed, view, served)
            trials.append(PlannedTrial(row, trial, served, digest(trial.key, served, scorer)))
    return Plan(experiment, config, dataset, problem, rows, tasks, scoring, trials)


def tasks_by_hashed_view(row: Row, tasks: list[Task]) -> dict[str | None, tuple[Task, ...]]:
    """One fit of a cross-modal method serves every task. Any other is fitted for each view that it hashes."""
    if row.hasher.cross_modal:
        return {None: tuple(tasks)}
    return {task.query: (task,) for task in tasks if task.query == task.database}


def _trial(
    row: Row,
    config: Config,
    problem: Problem,
    n_bits: int,
    seed: int,
    view: str | None,
    tasks: tuple[Task, ...],
) -> Trial:
    assert row.method is not None
    parameters = row.parameters | {"n_bits": n_bits, "seed": seed, "view": view}
    views = (view,) if view and not row.hasher.assisted else tuple(problem.views)
    tuning = (
        Tuning(row.entry.tune, tasks, config.database_codes[0], config.tune_by) if row.entry.tune else None
    )
    trial = Trial(row.method, row.method.source_digest, parameters, views, tuning)
    # Defaults are spelt out, so that `mu: 1e4` and leaving it out are one trial.
    first_candidate = {name: values[0] for name, values in row.entry.tune.items()}
    key = digest(
        row.method.class_name,
        trial.planned_source,
        repr(row.hasher(**parameters, **first_candidate).plain_params()),
        (repr(tuning), installed_source_digest(Tuning.__module__)) if tuning else None,
        problem.digest(views, seed),
        _harness_digest(),
    )
    return replace(trial, key=key)


@cache
def _harness_digest() -> str:
    """Of what stands between the data and a method."""
    own = [getsource(sys.modules[part.__module__]) for part in (Trial, Codes, Problem, packed_codes)]
    preprocessing = installed_source_digest(fit_preprocessing.__module__)
    return digest(own, preprocessing, [version(package) for package in VERSIONED_PACKAGES])

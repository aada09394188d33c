"""From an experiment to its trials and their cache keys, with every check that can come before training."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from hashbench.core.arrays import digest
from hashbench.core.errors import InputError, suggest
from hashbench.datasets.dataset import select_view
from hashbench.datasets.preprocessing import EVERY_VIEW, steps_to_try
from hashbench.experiment.conditions import Condition
from hashbench.experiment.config.loading import Experiment
from hashbench.experiment.config.schema import Task
from hashbench.experiment.problem import Problems, Workspace
from hashbench.experiment.resolving import Setup, resolve
from hashbench.experiment.rows import Row, check_number_of_fits, expand_rows, select_rows
from hashbench.experiment.samples import chosen_queries
from hashbench.experiment.trial import Trial
from hashbench.experiment.tuning import Tuning
from hashbench.methods.base import Hasher, OnlineHasher
from hashbench.methods.fitting import check_memory, fine_tuned_views, fine_tunes, training_bytes
from hashbench.methods.neural.base import NeuralHasher
from hashbench.methods.neural.fine_tuning import step_bytes
from hashbench.plugins.fingerprint import installed_versions_stamp, training_code_stamp
from hashbench.plugins.pickling import value_stamp
from hashbench.results.printed_tables import printed_files, read_printed
from hashbench.results.report_options import ReportOptions

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlannedTrial:
    """A trial, with the cells that it fills. Several may have one key, and are then run once."""

    setup: Setup
    row: Row
    n_bits: int
    condition: Condition
    tasks: tuple[Task, ...]  # that its codes serve
    trial: Trial
    codes_key: str
    scores_key: str

    def __str__(self) -> str:
        axes = self.setup.axes(self.condition, self.trial.steps[-1])
        settings = "".join(f", {name} {value:g}" for name, value in axes.items())
        return f"{self.row.label} on {self.setup.name}, {self.n_bits} bits, seed {self.trial.seed}{settings}"

    def least_bytes(self) -> int:
        """The memory that its training data takes, before the method does anything."""
        problem, trial = self.setup.problem, self.trial
        train = problem.splits[trial.seed].train[: self.condition.train_size]
        if trial.arrivals and issubclass(self.row.hasher, OnlineHasher):
            train = train[: trial.arrivals.chunk]
        views = {view: problem.views[view] for view in trial.views}
        preprocessed = [view for view in views if problem.preprocess[view]]
        return training_bytes(
            _first_hasher(trial, self.row), views, problem.labels.shape[1], train, preprocessed
        )

    def fine_tuning_bytes(self) -> int:
        """Estimate the memory that a step through its backbones takes. It is 0 if it trains none."""
        if not self.trial.fine_tuned:
            return 0
        batch_size = _first_hasher(self.trial, self.row).get_params()["batch_size"]
        raw, backbones = self.setup.problem.raw, self.setup.backbones
        return sum(step_bytes(backbones[view], raw[view], batch_size) for view in self.trial.fine_tuned)

    def parameter_texts(self) -> list[str]:
        """Return each text among a plugin's parameters, since it may name a file."""
        if self.trial.method.plugin is None:
            return []
        candidates = self.trial.tuning.candidates if self.trial.tuning else []
        return sorted(set(_texts([_first_hasher(self.trial, self.row).get_params(), candidates])))


def _first_hasher(trial: Trial, row: Row) -> Hasher:
    """Return the trial's method, unfitted, with the first of any candidates that it is tuned over."""
    return row.hasher(**trial.parameters | (trial.tuning.first if trial.tuning else {}))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str | Path):
        yield str(value)
    elif isinstance(value, dict | list | tuple | set):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)


@dataclass(frozen=True)
class Plan:
    """All that a run will do."""

    experiment: Experiment
    setups: list[Setup]
    rows: list[Row]
    trials: list[PlannedTrial]
    printed: bytes | None  # the user's own file of printed numbers

    @property
    def problems(self) -> Problems:
        """What the workers are sent."""
        tuned = {planned.setup.name for planned in self.trials if planned.trial.fine_tuned}
        return {
            setup.name: setup.problem if setup.name in tuned else replace(setup.problem, raw={})
            for setup in self.setups
        }


def make_plan(
    experiment: Experiment, only: Collection[str] = (), skip: Collection[str] = (), *, fetch: bool = True
) -> Plan:
    """`only` and `skip` filter the rows. With `fetch`, a missing dataset is downloaded if it can be."""
    every_row = expand_rows(experiment.config, experiment.origins)
    with experiment.origins.blaming("report"):
        names = [name for row in every_row for name in (row.label, row.group, row.method_name)]
        experiment.config.report.check_labels(names)
        printed = _own_printed_file(experiment)
    rows = select_rows(every_row, only, skip)
    for row in rows:
        with experiment.origins.blaming("methods", row.position):
            if row.method:
                row.method.check_installed()
    setups: list[Setup] = []
    for part in experiment.parts:
        setups.append(resolve(part, fetch=fetch))
        if setups[-1].name in [setup.name for setup in setups[:-1]]:
            raise InputError(f"{part.origins.place('dataset')}: {setups[-1].name} is given twice. Keep one.")
    for row, setup in product(rows, setups):
        _refuse_fusing_the_queries(row, setup)
        for task, by_bits in quoted_scores(row, setup, setups).items():
            shown = setup.config.bits if task in (setup.config.tasks or ()) else []
            if unshown := [bits for bits in by_bits if int(bits) not in shown]:
                logger.warning(
                    "%s is quoted for %s at %s bits, which this run has no column for.",
                    *(row.label, task, ", ".join(unshown)),
                )
    with experiment.origins.blaming("report", "queries"):
        _check_shown_queries(experiment.config.report, setups)
    with experiment.origins.blaming("methods"):
        check_number_of_fits(sum(_count_fits(setup, rows) for setup in setups))
    code_stamps = _code_stamps(rows)
    trials = [trial for setup in setups for trial in _trials(setup, rows, _Keys(setup, code_stamps))]
    _check_fine_tuning(experiment, trials)
    return Plan(experiment, setups, rows, trials, printed)


def quoted_scores(row: Row, setup: Setup, setups: list[Setup]) -> dict[str, dict[str, float]]:
    """What a row quotes for this dataset, by task and code length."""
    names = {name.lower(): each.name for each in setups for name in (each.name, each.config.dataset)}
    scores = {}
    for dataset, by_task in (row.entry.quoted or {}).items():
        with setup.origins.blaming("methods", row.position, "quoted", dataset):
            if dataset.lower() not in names:
                raise InputError(f"this run has no dataset {dataset!r}. {suggest(dataset, names.values())}")
            if names[dataset.lower()] != setup.name:
                continue
            for name, by_bits in by_task.items():
                task = Task(*(select_view(setup.dataset, view) for view in Task.parse(name)))
                scores[str(task)] = {str(bits): value for bits, value in by_bits.items()}
    return scores


def largest_training_bytes(trials: list[PlannedTrial]) -> int:
    """Return the most that any trial is known to need, or raise InputError if that is more than there is."""
    kinds = {(each.setup.name, each.row.label, each.trial.views, each.condition): each for each in trials}
    largest = max(kinds.values(), key=PlannedTrial.least_bytes)
    with largest.setup.origins.blaming("methods", largest.row.position):
        check_memory(
            needed := largest.least_bytes(),
            f"{largest.row.label} on {largest.setup.name}",
            "Train on fewer items, with the split's `train` or the method's `sample_size`.",
        )
    return needed


def largest_fine_tuning_bytes(trials: list[PlannedTrial]) -> int:
    """Return the most that any trial is expected to need for its backbones."""
    kinds = {(each.setup.name, each.row.label, each.trial.views): each for each in trials}
    return max(planned.fine_tuning_bytes() for planned in kinds.values())


def _check_fine_tuning(experiment: Experiment, trials: list[PlannedTrial]) -> None:
    able = {planned.row.label for planned in trials if planned.trial.fine_tuned}
    for planned in {planned.row.label: planned for planned in trials}.values():
        row = planned.row
        with experiment.origins.blaming("methods", row.position):
            if issubclass(row.hasher, NeuralHasher) and "fine_tune" in row.entry.tuned_values:
                raise InputError("a table must say whether a row is fine-tuned. Put fine_tune in `grid`.")
            if row.label not in able and fine_tunes(_first_hasher(planned.trial, row)):
                raise InputError(
                    "fine_tune needs photos or texts, and this method is given only features. Extract the "
                    "dataset with --image-features raw or --text-features raw, and name a `backbone`."
                )
    for planned in trials:
        if planned.trial.fine_tuned:
            _ = planned.setup.backbones  # which refuses a model that cannot be trained


def _own_printed_file(experiment: Experiment) -> bytes | None:
    name = experiment.config.report.printed
    if name is None or name in printed_files():
        return None
    if not (path := experiment.origins.folder_of("report") / Path(name).expanduser()).is_file():
        raise InputError(f"there is no file {path}.")
    read_printed(content := path.read_bytes(), str(path))
    return content


def _refuse_fusing_the_queries(row: Row, setup: Setup) -> None:
    if setup.searches_queries and "fused" in row.protocols(setup.config):
        key = ("methods", row.position, "database_codes") if row.entry.database_codes else ("database_codes",)
        raise InputError(
            f"{setup.origins.place(*key)}: the queries are the database, so a fused code would hold the very "
            "view that is asked with. Use database_codes: encoded, or another split."
        )


def _check_shown_queries(options: ReportOptions, setups: list[Setup]) -> None:
    for name in options.queries:
        if not any(name in (setup.dataset.item_ids or ()) for setup in setups):
            raise InputError(f"no dataset of this run has an item {name!r}.")
    for setup in setups:
        chosen_queries(options, setup.dataset, setup.problem.splits[setup.config.seeds[0]])


def _count_fits(setup: Setup, rows: list[Row]) -> int:
    steps = sum(len(setup.steps(*pair)) for pair in product(setup.conditions, setup.config.seeds))
    return steps * sum(len(row.lengths(setup.config)) for row in rows)


def _trials(setup: Setup, rows: list[Row], keys: "_Keys") -> Iterator[PlannedTrial]:
    """In this order, trials that can share a graph or a factorisation are neighbours."""
    config = setup.config
    trained = [row for row in rows if row.method]
    for seed, condition in product(config.seeds, setup.conditions):
        every_step = setup.steps(condition, seed)
        for step, n_bits, row in product(every_step, config.bits, trained):
            is_online = issubclass(row.hasher, OnlineHasher)
            if (is_online and step > 1) or n_bits not in row.lengths(config):
                continue
            for view, tasks in _tasks_by_hashed_view(row, setup).items():
                trial = _trial(setup, row, n_bits, seed, view, tasks)
                trial = replace(
                    trial,
                    condition=condition if row.hasher.supervised else replace(condition, label_noise=0.0),
                    steps=every_step if is_online else (step,),
                )
                codes_key = keys.of_codes(trial, row)
                yield PlannedTrial(
                    setup,
                    row,
                    n_bits,
                    condition,
                    tasks,
                    trial,
                    codes_key,
                    digest(codes_key, tasks, row.protocols(config), keys.scorer),
                )


def _tasks_by_hashed_view(row: Row, setup: Setup) -> dict[str | None, tuple[Task, ...]]:
    """One fit of a cross-modal method serves every task. Any other is fitted for each view that it hashes.

    If the views share a space, it is fitted once more to all of them, for the tasks across views.
    """
    if row.hasher.cross_modal:
        return {None: tuple(setup.tasks)}
    by_view: dict[str | None, tuple[Task, ...]] = {
        task.query: (task,) for task in setup.tasks if task.query == task.database
    }
    if setup.config.shared_space and (
        across := [task for task in setup.tasks if task.query != task.database]
    ):
        by_view[None] = tuple(across)
    return by_view


def _trial(
    setup: Setup, row: Row, n_bits: int, seed: int, view: str | None, tasks: tuple[Task, ...]
) -> Trial:
    assert row.method is not None
    config = setup.config
    length = {"n_bits": n_bits} if row.hasher.has_length else {}  # one fit then fills every column
    candidates = row.candidates(n_bits, config.tune_budget)
    protocols, problem = row.protocols(config), setup.problem
    views = (view,) if view and not row.hasher.assisted else tuple(problem.views)
    stacks_views = view is None and not row.hasher.cross_modal
    parameters = row.parameters | length | {"seed": seed, "view": view}
    fine_tuned = tuple(fine_tuned_views(row.unfitted(config), problem.raw, views)) if problem.raw else ()
    steps = {name: steps_to_try(problem.views[name], problem.preprocess[name]) for name in views}
    if row.entry.tune != "auto":
        steps = {}
    elif stacks_views:
        steps = {EVERY_VIEW: steps[views[0]]}
    steps = {name: tried for name, tried in steps.items() if name not in fine_tuned}
    return Trial(
        dataset=setup.name,
        method=row.method,
        parameters=parameters,
        views=views,
        tuning=Tuning(candidates, steps, tasks, protocols[0], config.tune_by) if row.entry.tune else None,
        arrivals=setup.arrivals,
        stacks_views=stacks_views,
        fuses="fused" in protocols and row.hasher.cross_modal and len(problem.views) > 1,
        fine_tuned=fine_tuned,
    )


def _code_stamps(rows: list[Row]) -> dict[str, str]:
    """Stamp the code that each row would run, as far as that is known before it runs. The keys are labels."""
    methods = {row.label: row.method for row in rows if row.method}
    ours = training_code_stamp()
    # A plugin may try to import anything. A built-in method's footprint has all the versions that matter.
    installed = installed_versions_stamp() if any(method.plugin for method in methods.values()) else ""
    stamps, folders_by_code = {}, defaultdict[str, list[Path]](list)
    for label, method in methods.items():
        stamps[label] = digest(ours, method.module, method.class_name)
        if method.plugin:
            # The same code in another folder may load other helpers as it trains, so it is another trial.
            if method.plugin.folder not in (folders := folders_by_code[method.source_digest]):
                folders.append(method.plugin.folder)
            twin = folders.index(method.plugin.folder)
            stamps[label] = digest(stamps[label], method.source_digest, twin, installed)
    return stamps


class _Keys:
    """A key covers what a trial is handed, not how it was asked for, so equal work is done once."""

    def __init__(self, setup: Setup, code_stamps: dict[str, str]) -> None:
        self._code_stamps = code_stamps
        self._problem, self._workspace = setup.problem, Workspace({setup.name: setup.problem})
        self._scenes: dict[object, tuple[str, str]] = {}
        conventions = vars(setup.config.conventions)
        self.scorer = digest(conventions, self._problem.truth_digest)

    def of_codes(self, trial: Trial, row: Row) -> str:
        rows, labels = self._scene_digests(trial)
        return digest(
            self._code_stamps[row.label],
            # Defaults are spelt out, so that `mu: 1e4` and leaving it out are one trial.
            value_stamp(_first_hasher(trial, row).get_params()),
            self._tuning_stamp(trial.tuning) if trial.tuning else None,
            repr(trial.arrivals) if issubclass(row.hasher, OnlineHasher) else None,
            [self._problem.view_digests[view] for view in trial.views],
            [self._problem.raw[view].stamp for view in trial.fine_tuned],
            trial.fuses,
            rows,
            labels if row.hasher.supervised or trial.tuning else None,
        )

    def _tuning_stamp(self, tuning: Tuning) -> str:
        judged_by = repr(replace(tuning, candidates=[]))
        return digest(value_stamp(tuning.candidates), judged_by, self._problem.truth_digest)

    def _scene_digests(self, trial: Trial) -> tuple[str, str]:
        if (which := (trial.seed, trial.condition, trial.steps)) not in self._scenes:
            *_, scene = trial.scenes(self._workspace)
            self._scenes[which] = scene.digest(), digest(scene.labels[scene.split.train])
        return self._scenes[which]

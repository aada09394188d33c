"""Running an experiment: plan it, run the trials that the cache lacks, and collect the results."""

import logging
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from hashbench.core.errors import InputError
from hashbench.core.memory import memory_limit
from hashbench.experiment.cache import Cache, trial_folder
from hashbench.experiment.collecting import Outcomes, collect
from hashbench.experiment.config.loading import Experiment
from hashbench.experiment.display import Bar, PlainLines
from hashbench.experiment.executors.jobs import Executor, Failure, Job, Reply, ShowStep
from hashbench.experiment.outside_rows import score_outside_rows
from hashbench.experiment.plan import (
    Plan,
    PlannedTrial,
    largest_fine_tuning_bytes,
    largest_training_bytes,
    make_plan,
)
from hashbench.experiment.trial import Outcome, Scored, Snapshot, TrialJob
from hashbench.plugins.footprint import Footprint
from hashbench.plugins.load import Plugin
from hashbench.results.merge import merge
from hashbench.results.schema import Results

logger = logging.getLogger(__name__)

_WORKING_COPIES = 4  # of its training data, that a method may be expected to make
_QUOTED_CHARACTERS = 100_000  # of a trial's output, that go with its outcome


@dataclass(frozen=True)
class RunOptions:
    """Where trials run, and which rows."""

    jobs: int | None = None  # by default, one for each usable core, as far as memory allows
    scheduler: str | None = None
    only: Collection[str] = ()
    skip: Collection[str] = ()
    debug: bool = False  # one trial at a time in this process, with no cache, until one fails

    def __post_init__(self) -> None:
        if self.debug and self.scheduler:
            raise InputError("--debug runs trials in this process. Leave out --scheduler.")


def run_experiment(experiment: Experiment, options: RunOptions | None = None) -> Results:
    """The results, which are written nowhere but the cache."""
    options = options or RunOptions()
    return run_plan(make_plan(experiment, options.only, options.skip), options)


def run_plan(plan: Plan, options: RunOptions, folder: Path = Path()) -> Results:
    """The results, with any path in their config relative to `folder`."""
    # These come first, so that a missing or wrong file stops the run before any training.
    outside_cells = {
        setup.name: score_outside_rows(setup, plan.rows, options.jobs, among_others=len(plan.setups) > 1)
        for setup in plan.setups
    }
    for setup in plan.setups:
        for warning in filter(None, [*setup.warnings, setup.copies["note"]]):
            logger.warning("%s: %s", setup.name, warning)
    cache = Cache(in_memory=options.debug)
    outcomes = _run_trials(plan, options, cache)

    def snapshots_of(planned: PlannedTrial) -> list[Snapshot]:
        cached = _cached_codes(cache, planned)
        return cached[0] if cached else []

    return merge(
        [
            collect(plan, setup, outcomes, outside_cells[setup.name], snapshots_of, folder)
            for setup in plan.setups
        ]
    )


def preview(experiment: Experiment, options: RunOptions) -> list[tuple[str, int, int]]:
    """For each row: its label, how many trials would be trained, and how many are cached."""
    plan, cache = (
        make_plan(experiment, options.only, options.skip, fetch=False),
        Cache(in_memory=options.debug),
    )
    counts = {row.label: [0, 0] for row in plan.rows}
    for planned in {(each.row.label, each.codes_key): each for each in plan.trials}.values():
        counts[planned.row.label][bool(_cached_scores(cache, planned) or _cached_codes(cache, planned))] += 1
    return [(label, to_train, cached) for label, (to_train, cached) in counts.items()]


def _run_trials(plan: Plan, options: RunOptions, cache: Cache) -> Outcomes:
    distinct = {planned.scores_key: planned for planned in plan.trials}
    outcomes: Outcomes = {
        key: found for key, planned in distinct.items() if (found := _cached_scores(cache, planned))
    }
    unscored = [planned for key, planned in distinct.items() if key not in outcomes]
    untrained = [planned for planned in unscored if not _cached_codes(cache, planned)]
    if n_cached := len(distinct) - len(untrained):
        logger.info("%s of %s trials are in the cache.", f"{n_cached:,}", f"{len(distinct):,}")
    if not unscored:
        return outcomes

    trials = _Trials(unscored, untrained, cache, on_cluster=bool(options.scheduler))
    with (
        _executor(plan, untrained, options) as executor,
        PlainLines() if options.debug else Bar(len(unscored)) as display,
    ):
        for job, reply in _never_sharing_a_file(executor, trials.jobs, display.show):
            display.finish(job)
            outcomes[trials.planned[job].scores_key] = trials.outcome(job, reply)
    return outcomes


def _never_sharing_a_file(executor: Executor, jobs: list[Job], show: ShowStep) -> Iterator[tuple[Job, Reply]]:
    """Yield each job with its reply.

    A plugin that writes and reads a file outside its own working folder may have read another trial's. Such a
    result is dropped, and the plugin's remaining trials run last, one at a time.
    """
    is_parallel = executor.is_parallel and len(jobs) > 1
    sharing: set[Plugin | None] = set()
    unfinished = dict.fromkeys(jobs)
    for job, reply in executor.map(jobs, show):
        if is_parallel and reply.footprint.shared_file:
            if job.plugin not in sharing:
                sharing.add(job.plugin)
                logger.warning(
                    "%s used %s, which trials that run side by side would share, so they run one at a time. "
                    "Keep such a file under a relative path or in a temporary folder.",
                    *(job.title, reply.footprint.shared_file),
                )
                for other in jobs:
                    other.is_withdrawn = other.plugin in sharing
        else:
            del unfinished[job]
            yield job, reply
    for job in unfinished:
        job.is_withdrawn = False
        yield from executor.map([job], show)


class _Trials:
    """The trials that the cache lacks, as jobs, and what is done with each one's reply."""

    def __init__(
        self, unscored: list[PlannedTrial], untrained: list[PlannedTrial], cache: Cache, *, on_cluster: bool
    ) -> None:
        self._cache, self._on_cluster = cache, on_cluster
        self._untrained = {planned.scores_key for planned in untrained}
        self.planned = {self._job(planned): planned for planned in unscored}
        # A worker is started again for each plugin, so each plugin's jobs stand together.
        plugins = list(dict.fromkeys(job.plugin for job in self.planned))
        self.jobs = sorted(self.planned, key=lambda job: plugins.index(job.plugin))
        self._trained_with: dict[str, Footprint] = {}  # by `scores_key`, for codes that are scored again
        self._said: set[tuple[str, ...]] = set()

    def _job(self, planned: PlannedTrial) -> Job:
        def make_work() -> TrialJob:
            config, snapshots = planned.setup.config, None
            if cached := _cached_codes(self._cache, planned):
                snapshots, self._trained_with[planned.scores_key] = cached
            protocols = planned.row.protocols(config)
            checkpoints = None
            if planned.trial.fine_tuned:
                checkpoints = self._cache.checkpoints(planned.trial.method, planned.codes_key)
            return TrialJob(
                planned.trial, planned.tasks, protocols, config.conventions, snapshots, checkpoints
            )

        # Scoring cached codes runs none of the plugin's code, and must leave the trial's files alone.
        plugin = planned.trial.method.plugin if planned.scores_key in self._untrained else None
        return Job(str(planned), make_work, plugin, planned.parameter_texts(), _folder(planned) / "files")

    def outcome(self, job: Job, reply: Reply) -> Outcome | Failure:
        """Keep a trial's log, cache its result, and return it."""
        planned = self.planned[job]
        failure = reply.result if isinstance(reply.result, Failure) else None
        footprint, log = self._trained_with.get(planned.scores_key), None
        if footprint is None:
            footprint = self._judged(planned, reply.footprint)
            log = self._cache.keep_log(
                _folder(planned), reply.output + (failure.traceback if failure else "")
            )
        if reply.wrote_files:
            self._say(logging.INFO, "Files that trials write in their working folder are kept under %s",
                      str(self._cache.folder.parent / _folder(planned).parent))  # fmt: skip
        outcome: Outcome | Failure = replace(
            reply.result, footprint=footprint, output=reply.output[-_QUOTED_CHARACTERS:]
        )
        if isinstance(outcome, Failure):
            logger.warning("%s failed: %s%s", planned, outcome.reason, f"\nIts log: {log}" if log else "")
            return outcome
        method = planned.trial.method
        if footprint.doubt:
            advice = " If the method writes it, give it a relative path." if footprint.shared_file else ""
            message = f"{footprint.doubt}, so a later run will train {method.name} again.{advice}"
            self._say(logging.WARNING, "%s", message)
        if outcome.snapshots:
            self._cache.put("codes", method, planned.codes_key, {"snapshots": outcome.snapshots}, footprint)
        outcome.snapshots = None  # or a long run would hold every trial's codes
        self._cache.put("scores", method, planned.scores_key, {"scored": outcome.scored}, footprint)
        return outcome

    def _judged(self, planned: PlannedTrial, footprint: Footprint) -> Footprint:
        """Put in doubt a footprint from a machine that is not like this one."""
        if not self._on_cluster:
            return footprint
        plugin, checker = planned.trial.method.plugin, self._cache.checker
        footprint = checker.with_folders_here(footprint, plugin) if plugin else footprint
        if not footprint.doubt and (name := checker.difference(footprint, plugin)):
            return replace(footprint, doubt=f"{name} is not here what it was for the worker")
        return footprint

    def _say(self, level: int, *message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            logger.log(level, *message)


def _folder(planned: PlannedTrial) -> Path:
    return trial_folder(planned.trial.method, f"{planned} {planned.trial.parameters['view'] or ''}")


def _executor(
    plan: Plan, untrained: list[PlannedTrial], options: RunOptions
) -> AbstractContextManager[Executor]:
    if options.scheduler:
        from hashbench.experiment.executors.cluster import cluster_executor

        return cluster_executor(plan.problems, options.scheduler)
    needed = largest_training_bytes(untrained) if untrained else 0
    if options.debug:
        from hashbench.experiment.executors.debug import debug_executor

        return debug_executor(plan.problems)
    from joblib import cpu_count

    from hashbench.experiment.executors.local import local_executor

    for_each = _WORKING_COPIES * needed + (largest_fine_tuning_bytes(untrained) if untrained else 0)
    affordable = max(1, memory_limit() // max(1, for_each))
    return local_executor(plan.problems, options.jobs or min(cpu_count(), affordable))


def _cached_codes(cache: Cache, planned: PlannedTrial) -> tuple[list[Snapshot], Footprint] | None:
    if not (stored := cache.get("codes", planned.trial.method, planned.codes_key)):
        return None
    entry, footprint = stored
    return list(map(Snapshot.from_stored, entry["snapshots"])), footprint


def _cached_scores(cache: Cache, planned: PlannedTrial) -> Outcome | None:
    if not (stored := cache.get("scores", planned.trial.method, planned.scores_key)):
        return None
    entry, footprint = stored
    return Outcome(list(map(Scored.from_stored, entry["scored"])), None, footprint)

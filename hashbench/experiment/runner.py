"""Running an experiment: plan it, run the trials that the cache lacks, and collect the results."""

import logging
from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from hashbench.core.memory import memory_limit
from hashbench.core.progress import with_progress
from hashbench.experiment.cache import Cache
from hashbench.experiment.collecting import Outcomes, collect
from hashbench.experiment.config.loading import Experiment
from hashbench.experiment.executors.jobs import Executor, Failure
from hashbench.experiment.outside_rows import score_outside_rows
from hashbench.experiment.plan import Plan, PlannedTrial, check_memory, make_plan
from hashbench.experiment.results import Results
from hashbench.experiment.trial import Outcome, Scored, Snapshot, TrialJob
from hashbench.methods.footprints import Footprint

logger = logging.getLogger(__name__)

_WORKING_COPIES = 4  # of its training data, that a method may be expected to make


@dataclass(frozen=True)
class RunOptions:
    """Where trials run, and which rows."""

    jobs: int | None = None  # by default, one for each usable core, as far as memory allows
    scheduler: str | None = None
    only: Collection[str] = ()
    skip: Collection[str] = ()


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
    cache = Cache()
    outcomes = _run_trials(plan, options, cache)

    def snapshots_of(planned: PlannedTrial) -> list[Snapshot]:
        cached = _cached_codes(cache, planned)
        return cached[0] if cached else []

    return Results.combine(
        [
            collect(plan, setup, outcomes, outside_cells[setup.name], snapshots_of, folder)
            for setup in plan.setups
        ]
    )


def preview(experiment: Experiment, options: RunOptions) -> list[tuple[str, int, int]]:
    """For each row: its label, how many trials would be trained, and how many are cached."""
    plan, cache = make_plan(experiment, options.only, options.skip, fetch=False), Cache()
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

    def job_for(planned: PlannedTrial) -> TrialJob:
        config, cached = planned.setup.config, _cached_codes(cache, planned)
        return TrialJob(
            planned.trial, planned.tasks, tuple(config.database_codes), config.conventions, cached
        )

    with _executor(plan, untrained, options) as executor:
        for planned, outcome in with_progress(
            executor.map(unscored, job_for), "Trials", len(unscored), "trial"
        ):
            if isinstance(outcome, Outcome):
                outcome = _stored(cache, planned, outcome)
            if isinstance(outcome, Failure):
                logger.warning("%s failed: %s", planned, outcome.reason)
            outcomes[planned.scores_key] = outcome
    return outcomes


def _executor(
    plan: Plan, untrained: list[PlannedTrial], options: RunOptions
) -> AbstractContextManager[Executor]:
    if options.scheduler:
        from hashbench.experiment.executors.cluster import cluster_executor

        return cluster_executor(plan.problems, options.scheduler)
    from joblib import cpu_count

    from hashbench.experiment.executors.local import local_executor

    needed = check_memory(untrained) if untrained else 0
    affordable = max(1, memory_limit() // max(1, _WORKING_COPIES * needed))
    return local_executor(plan.problems, options.jobs or min(cpu_count(), affordable))


def _stored(cache: Cache, planned: PlannedTrial, outcome: Outcome) -> Outcome | Failure:
    method = planned.trial.method
    if reason := cache.conflict(method, outcome.footprint):
        return Failure(reason, "")
    if outcome.snapshots:
        entry = {"snapshots": outcome.snapshots, "footprint": outcome.footprint}
        cache.put("codes", method, planned.codes_key, entry, outcome.footprint)
    outcome.snapshots = None  # or a long run would hold every trial's codes
    cache.put("scores", method, planned.scores_key, outcome, outcome.footprint)
    return outcome


def _cached_codes(cache: Cache, planned: PlannedTrial) -> tuple[list[Snapshot], Footprint] | None:
    stored = cache.get("codes", planned.trial.method, planned.codes_key)
    return (list(map(Snapshot.from_stored, stored["snapshots"])), stored["footprint"]) if stored else None


def _cached_scores(cache: Cache, planned: PlannedTrial) -> Outcome | None:
    stored = cache.get("scores", planned.trial.method, planned.scores_key)
    return (
        Outcome(list(map(Scored.from_stored, stored["scored"])), None, stored["footprint"])
        if stored
        else None
    )

"""Running a plan: train what the cache lacks, score it, and gather the results."""

import logging
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from hashbench.core.progress import with_progress
from hashbench.datasets.preprocessing import prepare_view
from hashbench.datasets.splits import split_warnings
from hashbench.experiment.cache import Cache
from hashbench.experiment.codes import Codes
from hashbench.experiment.config.loading import Experiment
from hashbench.experiment.executors.jobs import Executor, Failure
from hashbench.experiment.gathering import gather
from hashbench.experiment.outside_rows import score_outside_rows
from hashbench.experiment.plan import Plan, PlannedTrial, make_plan
from hashbench.experiment.results import Results
from hashbench.experiment.scoring import Scores, ScoringJob

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunOptions:
    jobs: int | None = None  # by default, every usable core
    scheduler: str | None = None
    only: Collection[str] = ()
    skip: Collection[str] = ()


def run_experiment(experiment: Experiment, options: RunOptions | None = None) -> Results:
    options = options or RunOptions()
    plan = make_plan(experiment, options.only, options.skip)
    outside_cells = score_outside_rows(plan, threads=options.jobs)
    first_split = plan.problem.splits[plan.config.seeds[0]]
    warnings = split_warnings(plan.dataset, first_split, plan.problem.views)
    for warning in warnings:
        logger.warning(warning)
    return gather(plan, _Run(plan, options).outcomes(), outside_cells, warnings)


def preview(experiment: Experiment, options: RunOptions) -> list[tuple[str, int, int]]:
    """For each row: its label, how many trials would be trained, and how many are cached."""
    plan, cache = make_plan(experiment, options.only, options.skip, fetch=False), Cache()
    counts = {row.label: [0, 0] for row in plan.rows}
    for planned in plan.trials:
        counts[planned.row.label][_cached_codes(cache, planned) is not None] += 1
    return [(label, to_train, cached) for label, (to_train, cached) in counts.items()]


def _cached_codes(cache: Cache, planned: PlannedTrial) -> Codes | None:
    stored = cache.get("codes", planned.row.method_name, planned.trial.key)
    return Codes(**stored) if stored else None


class _Run:
    def __init__(self, plan: Plan, options: RunOptions) -> None:
        self._plan = plan
        self._options = options
        self._cache = Cache()
        self._outcomes: dict[str, Scores | Failure] = {}

    def outcomes(self) -> dict[str, Scores | Failure]:
        """By each trial's `scores_key`."""
        distinct = {planned.scores_key: planned for planned in self._plan.trials}
        for key, planned in distinct.items():
            if stored := self._cache.get("scores", planned.row.method_name, key):
                self._outcomes[key] = Scores.from_stored(stored)
        unscored = [planned for key, planned in distinct.items() if key not in self._outcomes]
        untrained = [planned for planned in unscored if _cached_codes(self._cache, planned) is None]
        if n_cached := len(distinct) - len(untrained):
            logger.info("%s of %s trials are in the cache.", f"{n_cached:,}", f"{len(distinct):,}")
        if untrained:
            self._try_preprocessing()
        if unscored:
            with self._executor() as executor:
                self._train(executor, untrained)
                self._score(
                    executor, [planned for planned in unscored if planned.scores_key not in self._outcomes]
                )
        return self._outcomes

    def _executor(self) -> AbstractContextManager[Executor]:
        if self._options.scheduler:
            from hashbench.experiment.executors.cluster import cluster_executor

            return cluster_executor(self._plan.problem, self._options.scheduler)
        from hashbench.experiment.executors.local import local_executor

        return local_executor(self._plan.problem, self._options.jobs)

    def _try_preprocessing(self) -> None:
        """A step that cannot be fitted is the config's fault, and not each trial's."""
        problem = self._plan.problem
        train = problem.splits[self._plan.config.seeds[0]].train
        for view, steps in self._plan.config.preprocess.items():
            with self._plan.experiment.origins.blaming("preprocess", view):
                prepare_view(problem.views[view][train], steps)

    def _train(self, executor: Executor, trials: list[PlannedTrial]) -> None:
        finished = executor.map(trials, lambda planned: planned.trial)
        for planned, codes in self._successes("Training", finished, len(trials)):
            self._cache.put("codes", planned.row.method_name, planned.trial.key, codes)

    def _score(self, executor: Executor, trials: list[PlannedTrial]) -> None:
        def job_for(planned: PlannedTrial) -> ScoringJob:
            codes = _cached_codes(self._cache, planned)
            protocols = tuple(self._plan.config.database_codes)
            return ScoringJob(planned.trial, codes, self._plan.scoring, planned.tasks, protocols)

        for planned, scores in self._successes("Scoring", executor.map(trials, job_for), len(trials)):
            self._cache.put("scores", planned.row.method_name, planned.scores_key, scores)
            self._outcomes[planned.scores_key] = scores

    def _successes(
        self, stage: str, finished: Iterator[tuple[PlannedTrial, Any]], total: int
    ) -> Iterator[tuple[PlannedTrial, Any]]:
        """Show progress, and set the failures aside."""
        for planned, outcome in with_progress(finished, stage, total, "trial"):
            if isinstance(outcome, Failure):
                logger.warning("%s failed: %s", planned, outcome.reason)
                self._outcomes[planned.scores_key] = outcome
            else:
                yield planned, outcome

"""From the outcome of each trial to one dataset's Results."""

import json
import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hashbench.core.arrays import Floats
from hashbench.experiment.conditions import Condition
from hashbench.experiment.config.schema import Task
from hashbench.experiment.executors.jobs import Failure
from hashbench.experiment.plan import Plan, PlannedTrial
from hashbench.experiment.portable import portable_config
from hashbench.experiment.problem import Workspace
from hashbench.experiment.provenance import describe_run
from hashbench.experiment.resolving import Setup
from hashbench.experiment.results import Results
from hashbench.experiment.rows import SET_BY_RUN
from hashbench.experiment.samples import Samples, take_samples
from hashbench.experiment.scoring import CURVE_FIELDS, CellScore, truth_of
from hashbench.experiment.trial import Fit, Outcome, Scored, Snapshot

logger = logging.getLogger(__name__)

Outcomes = dict[str, Outcome | Failure]  # by each trial's `scores_key`


class CellKey(NamedTuple):
    """What names a cell within one dataset."""

    condition: Condition
    step: int
    label: str
    bits: int
    seed: int
    task: Task
    protocol: str

    def columns(self, setup: Setup) -> dict[str, Any]:
        """As the stored tables have them."""
        named = {name: getattr(self, name) for name in ("label", "bits", "seed", "protocol")}
        return setup.axes(self.condition, self.step) | named | {"task": str(self.task)}


@dataclass(frozen=True)
class CellOutcome:
    """A cell's scores, or why it has none."""

    status: str
    reason: str = ""
    score: CellScore | None = None
    fit: Fit = field(default_factory=Fit)


_ONE_VIEW = CellOutcome(
    "skipped", "hashes one view, so it serves only tasks within a view, such as image->image"
)


def cell_keys(setup: Setup, labels: list[str]) -> Iterator[CellKey]:
    """Every cell of these rows, in the order of the stored tables."""
    config = setup.config
    for condition, label, bits, seed in product(setup.conditions, labels, config.bits, config.seeds):
        for step, task, protocol in product(setup.steps(condition, seed), setup.tasks, config.database_codes):
            yield CellKey(condition, step, label, bits, seed, task, protocol)


def collect(
    plan: Plan,
    setup: Setup,
    outcomes: Outcomes,
    outside_cells: dict[CellKey, CellOutcome],
    snapshots_of: Callable[[PlannedTrial], list[Snapshot]],
    folder: Path,
) -> Results:
    """The results of one dataset. Paths in their config are relative to `folder`."""
    trials = [(planned, outcomes[planned.scores_key]) for planned in plan.trials if planned.setup is setup]
    known = dict(cell for trial in trials for cell in _trained_cells(*trial)) | outside_cells
    methods = {row.label: row.method_name for row in plan.rows if row.entry.quoted is None}
    cells = {key: known.get(key, _ONE_VIEW) for key in cell_keys(setup, list(methods))}
    scored = {key: cell.score for key, cell in cells.items() if cell.score}
    numbers = [(key, score, metric) for key, score in scored.items() for metric in score.values]
    finished = [(planned, outcome) for planned, outcome in trials if isinstance(outcome, Outcome)]
    fits = [
        (planned, step, each)
        for planned, outcome in finished
        for step, each in zip(planned.trial.steps, outcome.scored, strict=True)
    ]
    config, files = portable_config(
        plan, setup, folder, [(p.row, outcome.footprint) for p, outcome in finished]
    )
    return Results.of_dataset(
        describe_run(plan, setup, config, [*setup.warnings, *_collapse_warnings(scored)]),
        scores=[_score_row(setup, methods[key.label], key, score, metric) for key, score, metric in numbers],
        cells=[_cell_row(setup, methods[key.label], key, cell) for key, cell in cells.items()],
        curves=_curves(setup, scored),
        objectives=[row for fit in fits for row in _objective_rows(*fit)],
        epochs=[_fit_columns(planned, step) | row for planned, step, each in fits for row in each.by_epoch],
        per_query={n: score.per_query[metric] for n, (_, score, metric) in enumerate(numbers)},
        failure_log="".join(_logged(planned, each) for planned, each in trials if isinstance(each, Failure)),
        files=files,
        samples=_samples(setup, [planned for planned, _ in finished], snapshots_of),
    )


def _trained_cells(
    planned: PlannedTrial, outcome: Outcome | Failure
) -> Iterator[tuple[CellKey, CellOutcome]]:
    trial, protocols = planned.trial, planned.setup.config.database_codes
    is_spared = trial.tuning and trial.condition != planned.condition
    notes = ["is unsupervised, and was tuned on the clean labels"] if is_spared else []
    for (position, step), task, protocol in product(enumerate(trial.steps), planned.tasks, protocols):
        if isinstance(outcome, Failure):
            cell = CellOutcome("failed", outcome.reason)
        elif (scored := outcome.scored[position]).fit.skipped is not None:
            cell = CellOutcome("skipped", scored.fit.skipped)
        else:
            fit = replace(scored.fit, notes=[*scored.fit.notes, *notes])
            cell = CellOutcome("done", score=scored.cells[str(task)][protocol], fit=fit)
        yield (
            CellKey(planned.condition, step, planned.row.label, planned.n_bits, trial.seed, task, protocol),
            cell,
        )


def _score_row(setup: Setup, method: str, key: CellKey, score: CellScore, metric: str) -> dict[str, Any]:
    return key.columns(setup) | {
        "method": method,
        "database_codes": score.database_codes,
        "metric": metric,
        "value": score.values[metric],
        "ties": setup.config.ties,
        "ap_divisor": setup.config.ap_divisor,
        "empty_queries": setup.config.empty_queries,
        "queries_without_hit": score.queries_without_hit.get(metric),
    }


def _cell_row(setup: Setup, method: str, key: CellKey, cell: CellOutcome) -> dict[str, Any]:
    fit, score = cell.fit, cell.score
    return key.columns(setup) | {
        "method": method,
        "status": cell.status,
        "reason": cell.reason,
        "database_codes": score.database_codes if score else "",
        "notes": json.dumps(fit.notes),
        "parameters": json.dumps({name: v for name, v in fit.parameters.items() if name not in SET_BY_RUN}),
        "tuned": json.dumps(fit.tuned),
        "fit_seconds": fit.seconds,
        "encode_seconds": fit.encode_seconds.get(key.task.query),
        "device": fit.device,
        "distinct_codes": score.distinct_codes if score else None,
        "constant_bits": score.constant_bits if score else None,
    }


def _curves(setup: Setup, scored: dict[CellKey, CellScore]) -> pd.DataFrame:
    curves = [(key, axis, points) for key, score in scored.items() for axis, points in score.curves.items()]
    names = pd.DataFrame([key.columns(setup) | {"axis": axis} for key, axis, _ in curves])
    table = names.loc[names.index.repeat([len(points) for *_, points in curves])].reset_index(drop=True)
    values: Floats = np.vstack([np.empty((0, len(CURVE_FIELDS))), *(points for *_, points in curves)])
    return table.assign(**dict(zip(CURVE_FIELDS, values.T, strict=True)))


def _fit_columns(planned: PlannedTrial, step: int) -> dict[str, Any]:
    named = {"label": planned.row.label, "bits": planned.n_bits, "seed": planned.trial.seed}
    return planned.setup.axes(planned.condition, step) | named


def _objective_rows(planned: PlannedTrial, step: int, scored: Scored) -> Iterator[dict[str, Any]]:
    fit = _fit_columns(planned, step) | {"view": planned.trial.parameters["view"] or ""}
    return (fit | {"round": n, "objective": value} for n, value in enumerate(scored.fit.objective, start=1))


def _logged(planned: PlannedTrial, failure: Failure) -> str:
    """Results are sent on, so a file is named by its last folder and not by its whole path."""
    traceback = re.sub(r'File "[^"]*[/\\]([^"/\\]+[/\\][^"/\\]+)"', r'File "\1"', failure.traceback)
    return f"=== {planned}\n{traceback or failure.reason}\n"


def _collapse_warnings(scored: dict[CellKey, CellScore]) -> list[str]:
    collapsed = dict.fromkeys(
        (key.label, key.bits) for key, score in scored.items() if score.distinct_codes == 1
    )
    warnings = [
        f"{label} at {bits} bits gave the database one distinct code, so it scores at chance."
        for label, bits in collapsed
    ]
    for warning in warnings:
        logger.warning(warning)
    return warnings


def _samples(
    setup: Setup, trials: list[PlannedTrial], snapshots_of: Callable[[PlannedTrial], list[Snapshot]]
) -> Samples:
    """For the figures that show items: of the first seed, condition and protocol, at the longest code."""
    config, problem = setup.config, setup.problem
    if not config.report.wants_samples:
        return {}
    seed, condition = config.seeds[0], setup.conditions[0]
    shown = (seed, condition, max(config.bits), setup.steps(condition, seed)[-1])
    workspace = Workspace({setup.name: problem})
    samples: Samples = {}
    for planned in trials:
        if (planned.trial.seed, planned.condition, planned.n_bits, planned.trial.steps[-1]) != shown:
            continue
        for snapshot, task in product(snapshots_of(planned)[-1:], planned.tasks):
            if snapshot.fit.skipped is not None:
                continue
            split, width = problem.split_for(task, problem.splits[seed]), snapshot.codes.widths[task.query]
            *packed, _ = snapshot.codes.searched(task, config.database_codes[0])
            queries, database = (np.unpackbits(codes, axis=1, count=width).view(bool) for codes in packed)
            neighbours = truth_of(workspace, setup.name, split, task, problem.labels).get("neighbours")
            samples |= take_samples(
                config.report, setup.dataset, split, planned.row.label, str(task), planned.n_bits,
                queries, database, neighbours=neighbours,
            )  # fmt: skip
    return samples

"""From the outcome of each trial to the stored tables."""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hashbench.core.arrays import Floats
from hashbench.experiment.codes import Codes
from hashbench.experiment.config.schema import Task
from hashbench.experiment.executors.jobs import Failure
from hashbench.experiment.plan import Plan
from hashbench.experiment.provenance import describe_run
from hashbench.experiment.results import (
    CELL_COLUMNS,
    CURVE_COLUMNS,
    OBJECTIVE_COLUMNS,
    SCORE_COLUMNS,
    Results,
)
from hashbench.experiment.rows import SET_BY_RUN
from hashbench.experiment.scoring import CURVE_FIELDS, CellScore, Scores, cell_name

logger = logging.getLogger(__name__)


class CellKey(NamedTuple):
    label: str
    bits: int
    seed: int
    task: Task
    protocol: str

    def columns(self) -> dict[str, Any]:
        return self._asdict() | {"task": str(self.task)}


@dataclass(frozen=True)
class Cell:
    status: str
    reason: str = ""
    score: CellScore | None = None
    fit: Codes = field(default_factory=Codes)


_ONE_VIEW = Cell("skipped", "hashes one view, so it serves only tasks within a view, such as image->image")


def gather(
    plan: Plan, outcomes: dict[str, Scores | Failure], outside_cells: dict[CellKey, Cell], warnings: list[str]
) -> Results:
    config = plan.config
    known = dict(_trained_cells(plan, outcomes)) | outside_cells
    methods = {row.label: row.method_name for row in plan.rows}
    keys = map(CellKey._make, product(methods, config.bits, config.seeds, plan.tasks, config.database_codes))
    cells = {key: known.get(key, _ONE_VIEW) for key in keys}
    scored = {key: cell.score for key, cell in cells.items() if cell.score}
    conventions = {
        "ties": config.ties,
        "ap_divisor": config.ap_divisor,
        "empty_queries": config.empty_queries,
    }
    numbers = [(key, score, metric) for key, score in scored.items() for metric in config.metrics]
    score_rows = [
        key.columns()
        | conventions
        | {
            "dataset": plan.dataset.name,
            "method": methods[key.label],
            "database_codes": score.database_codes,
            "metric": metric,
            "value": score.values[metric],
            "queries_without_hit": score.queries_without_hit.get(metric),
        }
        for key, score, metric in numbers
    ]
    return Results.of_dataset(
        scores=_table(score_rows, SCORE_COLUMNS),
        cells=_table([_cell_row(key, cell, methods[key.label]) for key, cell in cells.items()], CELL_COLUMNS),
        curves=_curves(scored),
        objectives=_table(list(_objective_rows(plan, outcomes)), OBJECTIVE_COLUMNS),
        per_query={n: score.per_query[metric] for n, (_, score, metric) in enumerate(numbers)},
        provenance=describe_run(plan, [*warnings, *_collapse_warnings(scored)]),
        failure_log="".join(
            f"=== {planned}\n{outcome.traceback}\n"
            for planned in plan.trials
            if isinstance(outcome := outcomes[planned.scores_key], Failure)
        ),
    )


def _trained_cells(plan: Plan, outcomes: dict[str, Scores | Failure]) -> Iterator[tuple[CellKey, Cell]]:
    for planned in plan.trials:
        outcome = outcomes[planned.scores_key]
        for task, protocol in product(planned.tasks, plan.config.database_codes):
            if isinstance(outcome, Failure):
                cell = Cell("failed", outcome.reason)
            elif outcome.fit.skipped is not None:
                cell = Cell("skipped", outcome.fit.skipped)
            else:
                cell = Cell("done", score=outcome.cells[cell_name(task, protocol)], fit=outcome.fit)
            yield CellKey(planned.row.label, planned.n_bits, planned.trial.seed, task, protocol), cell


def _table(rows: Any, columns: dict[str, type]) -> pd.DataFrame:
    given = [name for name in columns if name not in ("dataset", "device")]
    return pd.DataFrame(rows, columns=given)


def _cell_row(key: CellKey, cell: Cell, method: str) -> dict[str, Any]:
    fit, score = cell.fit, cell.score
    return key.columns() | {
        "method": method,
        "status": cell.status,
        "reason": cell.reason,
        "database_codes": score.database_codes if score else "",
        "notes": json.dumps(fit.notes),
        "parameters": json.dumps(
            {name: value for name, value in fit.parameters.items() if name not in SET_BY_RUN}
        ),
        "tuned": json.dumps(fit.tuned),
        "fit_seconds": fit.fit_seconds,
        "encode_seconds": fit.encode_seconds.get(key.task.query),
        "distinct_codes": score.distinct_codes if score else None,
        "constant_bits": score.constant_bits if score else None,
    }


def _curves(scored: dict[CellKey, CellScore]) -> pd.DataFrame:
    curves = [(key, axis, points) for key, score in scored.items() for axis, points in score.curves.items()]
    names = pd.DataFrame(
        [key.columns() | {"axis": axis} for key, axis, _ in curves], columns=[*CellKey._fields, "axis"]
    )
    table = names.loc[names.index.repeat([len(points) for *_, points in curves])].reset_index(drop=True)
    values: Floats = np.vstack([np.empty((0, len(CURVE_FIELDS))), *(points for *_, points in curves)])
    return _table(table.assign(**dict(zip(CURVE_FIELDS, values.T, strict=True))), CURVE_COLUMNS)


def _objective_rows(plan: Plan, outcomes: dict[str, Scores | Failure]) -> Iterator[tuple[Any, ...]]:
    for planned in plan.trials:
        if isinstance(outcome := outcomes[planned.scores_key], Scores):
            fit = (
                planned.row.label,
                planned.n_bits,
                planned.trial.seed,
                planned.trial.parameters["view"] or "",
            )
            yield from ((*fit, number, value) for number, value in enumerate(outcome.fit.objective, start=1))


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

"""From the outcome of each trial to one dataset's Results."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from hashbench.experiment.conditions import Condition
from hashbench.experiment.config.schema import Task
from hashbench.experiment.executors.jobs import Failure
from hashbench.experiment.fitting import Codes
from hashbench.experiment.plan import Plan, PlannedTrial
from hashbench.experiment.provenance import describe_run
from hashbench.experiment.resolving import Setup
from hashbench.experiment.rows import SET_BY_RUN, Row
from hashbench.experiment.samples import sampled_lengths, take_samples
from hashbench.experiment.scoring import Rows
from hashbench.experiment.trial import Fit, Outcome, Snapshot
from hashbench.results.schema import Results

logger = logging.getLogger(__name__)

Outcomes = dict[str, Outcome | Failure]  # by each trial's `scores_key`

_ONE_VIEW = "hashes one view, so it serves only tasks within a view, such as image->image"
_ALONG_A_CURVE = ["at", "precision", "recall", "answered"]


class CellKey(NamedTuple):
    """What names a cell within one dataset."""

    condition: Condition
    step: int
    label: str
    bits: int
    seed: int
    task: Task
    protocol: str


def cell_keys(setup: Setup, rows: list[Row]) -> Iterator[CellKey]:
    """Yield every cell of these rows, in the order of the stored tables."""
    config = setup.config
    lengths = [(row.label, bits) for row in rows for bits in row.lengths(config)]
    for condition, (label, bits), seed in product(setup.conditions, lengths, config.seeds):
        for step, task, protocol in product(setup.steps(condition, seed), setup.tasks, config.database_codes):
            yield CellKey(condition, step, label, bits, seed, task, protocol)


def unscored(status: str, reason: str) -> Rows:
    """Return the rows of a cell that was `skipped` or that `failed`."""
    return {"cells": [{"status": status, "reason": reason, "notes": "[]", "parameters": "{}", "tuned": "{}"}]}


def with_fit(rows: Rows, fit: Fit, task: Task, notes: list[str]) -> Rows:
    """Add to a cell's rows what is known of the fit that made its codes."""
    known = {
        "status": "done",
        "notes": json.dumps([*fit.notes, *notes]),
        "parameters": json.dumps(
            {name: value for name, value in fit.parameters.items() if name not in SET_BY_RUN}
        ),
        "tuned": json.dumps(fit.tuned),
        "fit_seconds": fit.seconds,
        "encode_seconds": fit.encode_seconds.get(task.query),
        "device": fit.device,
    }
    return rows | {"cells": [row | known for row in rows["cells"]]}


def collect(
    plan: Plan,
    setup: Setup,
    outcomes: Outcomes,
    outside_cells: dict[CellKey, Rows],
    snapshots_of: Callable[[PlannedTrial], list[Snapshot]],
    folder: Path,
) -> Results:
    """Gather the results of one dataset. Paths in their config are relative to `folder`."""
    trials = [(planned, outcomes[planned.scores_key]) for planned in plan.trials if planned.setup is setup]
    finished = [(planned, outcome) for planned, outcome in trials if isinstance(outcome, Outcome)]
    known = dict(cell for trial in trials for cell in _trained_cells(*trial)) | outside_cells
    scored = [row for row in plan.rows if row.entry.quoted is None]
    methods = {row.label: row.method_name for row in scored}
    rows: Rows = defaultdict(list)
    for key in cell_keys(setup, scored):
        names = setup.axes(key.condition, key.step) | {"dataset": setup.name, "method": methods[key.label]}
        names |= {
            "label": key.label,
            "bits": key.bits,
            "seed": key.seed,
            "task": str(key.task),
            "protocol": key.protocol,
        }
        for table, found in (known.get(key) or unscored("skipped", _ONE_VIEW)).items():
            rows[table] += [row | names for row in found]
    for planned, outcome in finished:
        for table, row in _rows_of_fits(planned, outcome):
            rows[table].append(row)
    tables: dict[str, Any] = rows | take_samples(
        setup, _sampled(setup, [planned for planned, _ in finished], snapshots_of)
    )
    tables["curves"] = _spread_out(rows["curves"], _ALONG_A_CURVE)
    tables["classes"] = _class_scores(setup, rows["classes"])
    footprints = [(planned.row, outcome.footprint) for planned, outcome in trials]
    provenance, files = describe_run(plan, setup, folder, footprints, _collapse_warnings(rows["cells"]))
    failure_log = "".join(_logged(planned, each) for planned, each in trials if isinstance(each, Failure))
    return Results.of(provenance, tables, failure_log, files)


def _trained_cells(planned: PlannedTrial, outcome: Outcome | Failure) -> Iterator[tuple[CellKey, Rows]]:
    trial, protocols = planned.trial, planned.setup.config.database_codes
    is_spared = trial.tuning and trial.condition.label_noise != planned.condition.label_noise
    notes = ["it is unsupervised, and was tuned on the clean labels"] if is_spared else []
    for (position, step), task, protocol in product(enumerate(trial.steps), planned.tasks, protocols):
        if isinstance(outcome, Failure):
            rows = unscored("failed", outcome.reason)
        elif (scored := outcome.scored[position]).fit.skipped is not None:
            rows = unscored("skipped", scored.fit.skipped)
        else:
            wanted = str(task), planned.row.protocol(protocol)
            own = {
                table: [row for row in found if (row["task"], row.get("protocol")) == wanted]
                for table, found in scored.rows.items()
            }
            rows = with_fit(own, scored.fit, task, notes)
        yield (
            CellKey(planned.condition, step, planned.row.label, planned.n_bits, trial.seed, task, protocol),
            rows,
        )


def _rows_of_fits(planned: PlannedTrial, outcome: Outcome) -> Iterator[tuple[str, dict[str, Any]]]:
    """The rows that belong to a whole fit, and not to one of its cells."""
    for step, scored in zip(planned.trial.steps, outcome.scored, strict=True):
        names: dict[str, Any] = planned.setup.axes(planned.condition, step) | {"dataset": planned.setup.name}
        names |= {"label": planned.row.label, "bits": planned.n_bits, "seed": planned.trial.seed}
        for row in scored.rows.get("epochs", []):
            yield "epochs", row | names
        for term, values in {"": scored.fit.objective, **scored.fit.loss_terms}.items():
            fit = names | {"view": planned.trial.parameters["view"] or "", "term": term}
            for number, value in enumerate(values, start=1):
                yield "objectives", fit | {"round": number, "objective": value}


def _spread_out(rows: list[dict[str, Any]], columns: list[str]) -> pd.DataFrame:
    """Give each element of these columns' lists a row of its own."""
    return pd.DataFrame(rows).explode(columns).dropna(subset=columns) if rows else pd.DataFrame()


def _class_scores(setup: Setup, rows: list[dict[str, Any]]) -> pd.DataFrame:
    """There may be thousands of classes, so their scores are stored only for a report that shows them."""
    if not setup.config.report.entries("by-class"):
        return pd.DataFrame()
    names = {"class_name": setup.dataset.display_class_names}
    return _spread_out([row | names for row in rows], ["class_name", "value"])


def _sampled(
    setup: Setup, trials: list[PlannedTrial], snapshots_of: Callable[[PlannedTrial], list[Snapshot]]
) -> Iterator[tuple[Row, int, tuple[Task, ...], Codes]]:
    """The fits that the figures of items may show: those of the first seed and condition, at their end."""
    seed, condition = setup.config.seeds[0], setup.conditions[0]
    shown, lengths = (seed, condition, setup.steps(condition, seed)[-1]), sampled_lengths(setup)
    for planned in trials:
        is_shown = (planned.trial.seed, planned.condition, planned.trial.steps[-1]) == shown
        if is_shown and planned.n_bits in lengths:
            for last in snapshots_of(planned)[-1:]:
                if last.fit.skipped is None:
                    yield planned.row, planned.n_bits, planned.tasks, last.codes


def _logged(planned: PlannedTrial, failure: Failure) -> str:
    """Results are sent on, so a file is named by its last folder and not by its whole path."""
    traceback = re.sub(r'File "[^"]*[/\\]([^"/\\]+[/\\][^"/\\]+)"', r'File "\1"', failure.traceback)
    printed = f"--- It printed:\n{failure.output}\n" if failure.output else ""
    return f"=== {planned}\n{traceback or failure.reason}\n{printed}"


def _collapse_warnings(cells: list[dict[str, Any]]) -> list[str]:
    collapsed = dict.fromkeys(
        (cell["label"], cell["bits"]) for cell in cells if cell.get("distinct_codes") == 1
    )
    warnings = [
        f"{label} at {bits} bits gave the database one distinct code, so it scores at chance."
        for label, bits in collapsed
    ]
    for warning in warnings:
        logger.warning(warning)
    return warnings

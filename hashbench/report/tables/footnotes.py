"""What a reader must know about a row or a cell before trusting its number."""

import json
from collections import defaultdict
from typing import Any

from hashbench.methods.base import Standing
from hashbench.report.scores import Column, Scores
from hashbench.report.wording import seed_list, sentence, settings

_STANDINGS = {
    Standing.PAPER: "Written from the paper, with no original code to check it against.",
    Standing.RECONSTRUCTION: "A reconstruction, which may differ from the published method.",
    Standing.OWN: "Defined by hashbench, and not a published method.",
    Standing.PLUGIN: "Supplied by the user.",
}
_OTHER_CODES = {
    "encoded": "The database is encoded here, since there are no learned codes for it.",
    "learned": "The database has learned codes here, and was not encoded.",
    "learned+encoded": "Database items that the method did not train on are encoded.",
}


def row_notes(scores: Scores, label: str) -> tuple[str, ...]:
    row = scores.rows[label]
    notes = ["Supervised: trained with labels."] if row["supervised"] else []
    if row["standing"] and row["standing"] != Standing.CHECKED:
        notes.append(_STANDINGS.get(row["standing"], sentence(row["standing"].capitalize())))
    return tuple(notes)


def absence_notes(scores: Scores, label: str, column: Column) -> tuple[str, ...]:
    """Why seeds are missing."""
    return _gathered(scores.trials(label, column), _absence)


def cell_notes(scores: Scores, label: str, column: Column) -> tuple[str, ...]:
    trials = scores.trials(label, column)
    notes = absence_notes(scores, label, column) + _gathered(trials, _remarks)
    sample = scores.sample(label, column)
    if sample and len(sample.values) < len(trials):
        notes += (f"From only {len(sample.values)} of {len(trials)} seeds, and so not ranked.",)
    return notes + _tuning(trials)


def _gathered(trials: list[Any], describe: Any) -> tuple[str, ...]:
    """Each remark once, naming its seeds unless it holds for all."""
    seeds = defaultdict(list)
    for trial in trials:
        for remark in describe(trial):
            seeds[remark].append(trial.seed)
    return tuple(
        sentence(remark if len(held) >= len(trials) else f"{remark.rstrip('.')} ({seed_list(held)})")
        for remark, held in seeds.items()
    )


def _absence(trial: Any) -> list[str]:
    return [] if trial.status == "done" else [f"{trial.status.capitalize()}: {trial.reason}"]


def _remarks(trial: Any) -> list[str]:
    if trial.status != "done":
        return []
    remarks = [f"Note: {note}" for note in json.loads(trial.notes or "[]")]
    if trial.database_codes != trial.protocol:
        remarks.append(_OTHER_CODES[trial.database_codes])
    if trial.distinct_codes == 1:
        remarks.append("Every database item has the same code.")
    return remarks


def _tuning(trials: list[Any]) -> tuple[str, ...]:
    seeds = defaultdict(list)
    for trial in trials:
        if chosen := json.loads(trial.tuned or "{}"):
            seeds[settings(chosen)].append(trial.seed)
    choices = [
        f"{values} ({seed_list(held)})" if len(seeds) > 1 else values for values, held in seeds.items()
    ]
    return (f"Tuned on training items: {'; '.join(choices)}.",) if choices else ()

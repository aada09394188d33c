"""What a reader must know about a row or a cell before trusting its number."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from hashbench.report import wording
from hashbench.report.frame import PLACE, Frame, records
from hashbench.results.provenance import OUTSIDE_STANDING, OWN_STANDING, RECONSTRUCTION

ON_FROZEN_FEATURES = "its original loss on frozen features"
# By the value of each of the methods' standings. Those that need no footnote have none.
STANDINGS = {
    "checked against the original code": "",
    "written from the paper": "Written from the paper, with no original code to check it against.",
    RECONSTRUCTION: "A reconstruction, which may differ from the published method.",
    ON_FROZEN_FEATURES: "Its original loss on frozen features, not trained end to end.",
    OWN_STANDING: "Defined by hashbench, and not a published method.",
    "supplied by the user": "",
    OUTSIDE_STANDING: "Codes made by another program.",
}
# By the codes that were asked for, and those that were searched.
_OTHER_CODES = {
    ("learned", "encoded"): "The database is encoded here, since there are no learned codes for it.",
    ("fused", "encoded"): "The database is encoded here, since the method hashes one view at a time.",
    ("encoded", "learned"): "The database has learned codes here, and was not encoded.",
    ("learned", "learned+encoded"): "Database items that the method did not train on are encoded.",
}
_NUMBER = re.compile(r"(?<![\w.])(\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?)(?!\w)")


def row_notes(frame: Frame, label: str, datasets: Iterable[str]) -> tuple[str, ...]:
    """Return the notes that hold for a row wherever it stands."""
    row = frame.rows[label]
    is_refitted = frame.streams and not (row.online or row.is_quoted or row.is_outside)
    distance = wording.DISTANCES.get(row.distance)
    names = list(dict.fromkeys(datasets))
    fine_tuned = _fine_tuned(frame, label, names)
    is_no_longer_frozen = fine_tuned and row.standing == ON_FROZEN_FEATURES
    notes = {
        "Supervised.": row.supervised,
        f"Quoted from {row.source.rstrip('.')}; not run here, and in no test.": row.is_quoted,
        STANDINGS.get(row.standing, _sentence(row.standing)): not (row.is_quoted or is_no_longer_frozen),
        fine_tuned: True,
        departures(frame, label, names): True,
        f"The config sets {row.protocol('')} database codes for this row.": has_own_codes(frame, label),
        f"Ranked by {distance}, not by Hamming distance.": distance is not None,
        "A reference whose size does not follow the code length, so it is not ranked.": not row.has_length,
        "Not online: refitted on all items so far at each round.": is_refitted,
    }
    return tuple(note for note, applies in notes.items() if note and applies)


def _fine_tuned(frame: Frame, label: str, datasets: list[str]) -> str:
    """Say which backbones a row trained. It is empty if it trained none."""
    models = dict.fromkeys(
        frame.runs[name].dataset.backbones[view]
        for name in datasets
        for row in frame.runs[name].rows
        if row.label == label and row.fine_tuning and row.fine_tuning.moves_backbones
        for view in row.fine_tuning.backbone_rates
    )
    return f"Fine-tuned end to end, on {wording.listed(list(models))}." if models else ""


def has_own_codes(frame: Frame, label: str) -> bool:
    """Whether a row's database is coded otherwise than some table of the run says."""
    return any(frame.rows[label].protocol(asked) != asked for asked in frame.protocols)


def departures(frame: Frame, label: str, datasets: Iterable[str], shown: Sequence[str] = ()) -> str:
    """Say which parameters a row sets otherwise than its method's defaults.

    It leaves out those that the table has `shown`, and those of a grid, which are in the row's label.
    """
    names, by_setting = list(dict.fromkeys(datasets)), defaultdict(list)
    for dataset in names:
        for row in (row for row in frame.runs[dataset].rows if row.label == label):
            changes = [
                f"{wording.settings(frame, {name: row.parameters[name]})} (default {wording.setting(usual)})"
                for name, usual in row.defaults.items()
                if name not in row.grid and name not in shown
            ]
            by_setting[wording.listed(changes)].append(dataset)
    return " ".join(
        f"With {changes}." if len(by_setting) == 1 else f"With {changes} {wording.on_datasets(frame, held)}."
        for changes, held in by_setting.items()
        if changes
    )


def cell_notes(frame: Frame, cells: pd.DataFrame) -> list[tuple[str, ...]]:
    """Return the notes of each row of `cells`, which names a place and a label."""
    name = [*PLACE, "label"]
    trials = records(frame.trials.merge(cells[name].drop_duplicates()))
    said: dict[str, list[str]] = defaultdict(list)
    by_cell = defaultdict(list)
    for trial in trials:
        trial["notes"] = json.loads(trial["notes"] or "[]")
        said[trial["label"]] += [*trial["notes"], trial["reason"]]
        by_cell[tuple(trial[column] for column in name)].append(trial)
    as_one = {label: _with_ranges(texts) for label, texts in said.items()}
    return [
        _of_seeds(frame, by_cell[cell], as_one.get(cell[-1], {}))
        for cell in zip(*(cells[column].tolist() for column in name), strict=True)
    ]


def seed_list(seeds: Sequence[int]) -> str:
    """Write `seed 1` or `seeds 1, 2`."""
    return f"seed{'s' if len(seeds) > 1 else ''} {', '.join(map(str, seeds))}"


def _of_seeds(frame: Frame, trials: list[dict[str, Any]], as_one: dict[str, str]) -> tuple[str, ...]:
    """Each remark once. One about a missing score names its seeds, unless it holds for all."""
    absent, remarks = defaultdict(list), []
    for trial in trials:
        if trial["status"] != "done":
            absent[f"{trial['status'].capitalize()}: {as_one[trial['reason']]}"].append(trial["seed"])
            continue
        row = frame.rows[trial["label"]]
        remarks += [_sentence(as_one[note], row.parameters) for note in trial["notes"]]
        if trial["tuned"] not in ("", "{}"):
            remarks.append("Tuned on held-out training items.")
        asked, searched = row.protocol(trial["protocol"]), trial["database_codes"]
        if searched != asked:
            remarks.append(_OTHER_CODES[asked, searched])
        if searched == "fused" and row.fusion:
            remarks.append(f"Each database item's views are fused by {row.fusion.rstrip('.')}.")
        if trial["distinct_codes"] == 1:
            remarks.append("Every database item has the same code.")
    notes = [
        _sentence(cause if len(seeds) == len(trials) else f"{cause.rstrip('.')} ({seed_list(seeds)})")
        for cause, seeds in absent.items()
    ]
    if 0 < (n_done := len(trials) - sum(map(len, absent.values()))) < len(trials):
        notes.append(f"From only {n_done} of {len(trials)} seeds, and so not ranked.")
    return tuple(dict.fromkeys([*notes, *remarks]))


def _with_ranges(texts: Iterable[str]) -> dict[str, str]:
    """Word texts that differ only in their numbers as one: `7–55 of the 16–64 bits are constant`."""
    alike = defaultdict(list)
    for text in dict.fromkeys(texts):
        parts = _NUMBER.split(text)  # words and numbers take turns
        alike[tuple(parts[::2])].append(parts)
    merged: dict[str, str] = {}
    for group in alike.values():
        pieces = [
            _range_of(versions) if position % 2 else versions[0]
            for position, versions in enumerate(zip(*group, strict=True))
        ]
        merged |= {"".join(parts): "".join(pieces) for parts in group}
    return merged


def _range_of(numbers: Iterable[str]) -> str:
    least, *others = sorted(set(numbers), key=lambda number: float(number.replace(",", "")))
    return f"{least}–{others[-1]}" if others else least


def _sentence(text: str, parameters: Iterable[str] = ()) -> str:
    """Give a text its capital and its full stop. A parameter's name keeps its case."""
    first = text.partition(" ")[0]
    if first.isalpha() and first.islower() and first not in parameters:
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?", "!")) or not text else f"{text}."

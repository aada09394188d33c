"""A paper's paragraphs on its datasets, methods and evaluation. The templates have the sentences."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd
from jinja2.runtime import LoopContext
from markupsafe import Markup

from hashbench.metrics.conventions import parse_metric
from hashbench.metrics.rankings import N_GROUPS
from hashbench.report import rendering, wording
from hashbench.report.footnotes import has_own_codes
from hashbench.report.frame import Frame
from hashbench.report.verdicts import Finding, Tests
from hashbench.results.bibliography import dataset_references
from hashbench.results.migrations import EARLIER_DIGEST
from hashbench.results.provenance import CHOSEN_STEPS, FineTuning, RowInfo, distinct

_STEPS = {
    "l1": "scaled to unit sum",
    "l2": "scaled to unit length",
    "centre": "centred",
    "standardise": "standardised",
    "sqrt": "replaced by their square roots",
    "tf-idf": "weighted by tf-idf",
    "binary": "binarised",
}


def protocol_paragraphs(tests: Tests, suffix: str) -> dict[str, Markup]:
    """Return each paragraph by its heading, escaped for a page with this suffix."""
    frame = tests.frame

    def cite(keys: str) -> Markup:
        return Markup(f"~\\cite{{{keys}}}" if keys and suffix == ".tex" and frame.options.citations else "")

    attempted = frame.trials[frame.trials["status"] != "skipped"]
    tuned = frame.trials[["label", "tuned"]].drop_duplicates().to_numpy()
    chosen = {(label, name) for label, values in tuned for name in json.loads(values or "{}")}
    # A folder may hold only its scores, and then its tuned rows do not say what they chose.
    chosen |= {(label, "") for label, values in tuned if not values and frame.rows[label].tuned}
    lengths = sorted(frame.trials["bits"].unique())
    values = {
        "frame": frame,
        "wording": wording,
        "cite": cite,
        "own_codes": _own_codes(frame),
        "comma": _comma,
        "step_name": _step_name,
        "percent": lambda share: f"{share if share == 1 else min(max(share, 0.01), 0.99):.0%}",
        "dataset_keys": {name: ",".join(dataset_references(run.dataset)) for name, run in frame.runs.items()},
        "attempted": set(attempted["label"]),
        "with_chosen_steps": {label for label, name in chosen if name.startswith(CHOSEN_STEPS)},
        "with_chosen_values": {label for label, name in chosen if not name.startswith(CHOSEN_STEPS)},
        "lengths": lengths,
        "fewer_lengths": _fewer_lengths(frame, attempted, lengths),
        "metrics": [parse_metric(name) for name in frame.metrics],
        "knows_defaults": not any(
            row.source_digest.startswith(EARLIER_DIGEST) for row in frame.rows.values()
        ),
        "is_tested": any(gap for gaps in tests.to_best.values() for gap in gaps.values()),
        "n_groups": N_GROUPS,
        "recipes": list(_recipes(frame)),
        "our_settings": list(_our_settings(frame)),
    }
    return {
        heading: Markup(
            rendering.sentences(f"protocol-{heading.lower()}.txt", suffix, frame.options.math, **values)
        )
        for heading in ("Datasets", "Methods", "Evaluation")
    }


def conclusion(tests: Tests, finding: Finding) -> str:
    """State a tested claim's gap and interval, for a paper's text."""
    frame = tests.frame
    place = wording.on_datasets(frame, [finding.dataset], finding.protocol)
    tasks = [wording.task_name(frame, task) for task in finding.claim.tasks]
    values = {"finding": finding, "claim": finding.claim, "place": f"O{place[1:]}", "tasks": tasks}
    return rendering.sentences("conclusion.txt", frame=frame, wording=wording, **values)


def _fewer_lengths(
    frame: Frame, trials: pd.DataFrame, lengths: list[int]
) -> dict[tuple[int, ...], list[str]]:
    """Return the names of the rows that were run at only some of the code lengths, by those lengths."""
    names: dict[tuple[int, ...], list[str]] = {}
    for label, row in frame.rows.items():
        own = sorted(trials.loc[trials["label"] == label, "bits"].unique())
        if row.entry.get("bits") and own and own != lengths:
            names.setdefault(tuple(own), []).append(row.group)
    return {own: distinct(groups) for own, groups in names.items()}


def _our_settings(frame: Frame) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Yield each of our rows' name and parameters, with the datasets if they do not all have the same."""
    for label in frame.ours:
        datasets: dict[tuple[str, ...], list[str]] = {}
        for dataset, run in frame.runs.items():
            for row in (row for row in run.rows if row.label == label):
                datasets.setdefault(_stated_parameters(frame, row), []).append(dataset)
        row = frame.rows[label]
        for values, held in datasets.items():
            place = wording.on_datasets(frame, held) if len(datasets) > 1 else ""
            if values:
                yield row.group if row.named_by_user else row.title, place, values


def _recipes(frame: Frame) -> Iterator[tuple[FineTuning, list[str], str, bool]]:
    """Yield each recipe of fine-tuning, the rows and any datasets that it is for, and whether it is tuned."""
    rows = [(name, row) for name, run in frame.runs.items() for row in run.rows if row.fine_tuning]
    for recipe, is_tuned in distinct((row.fine_tuning, row.tuned) for _, row in rows):
        assert recipe is not None
        alike = [(name, row) for name, row in rows if (row.fine_tuning, row.tuned) == (recipe, is_tuned)]
        datasets = distinct(name for name, _ in alike)
        place = wording.on_datasets(frame, datasets) if len(datasets) < len(frame.runs) else ""
        yield recipe, distinct(row.label for _, row in alike), place, is_tuned


def _stated_parameters(frame: Frame, row: RowInfo) -> tuple[str, ...]:
    """A paper's text gives a switch only if it is not at its default."""
    return tuple(
        wording.settings(frame, {name: value})
        for name, value in sorted(row.parameters.items())
        if name in row.defaults or not (value is None or isinstance(value, bool))
    )


def _own_codes(frame: Frame) -> dict[str, list[str]]:
    """Return the names of the rows that code their database in a way of their own, by that way."""
    names: dict[str, list[str]] = {}
    for label, row in frame.rows.items():
        if has_own_codes(frame, label):
            names.setdefault(row.entry["database_codes"], []).append(wording.row_name(frame, label))
    return names


def _comma(loop: LoopContext) -> str:
    """What stands before an element of a list in a sentence."""
    if loop.first:
        return ""
    return " and " if loop.last else ", "


def _step_name(step: str | dict[str, Any]) -> str:
    if isinstance(step, dict):
        return f"reduced to {step['pca']:,} principal components"
    return _STEPS.get(step, f"transformed by {step}")

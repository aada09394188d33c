"""The table of which method to choose for each kind of task, from a run that asked for a leaderboard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from hashbench.report import footnotes, wording
from hashbench.report.frame import PLACE, crosses_views, records, where
from hashbench.report.tables.model import MISSING, Heading, Table, TableCell, TableRow
from hashbench.report.verdicts import COLUMN, Cell, Tests
from hashbench.results.provenance import OWN_STANDING, RowInfo
from hashbench.results.report_options import Entry

QUICKER = 10  # how many times as fast as the best method a quick one must train


@dataclass(frozen=True)
class _Candidate:
    """A row's means over some tasks, and its cell in each."""

    label: str
    score: float
    seconds: float
    cells: list[Cell]


def choice_table(tests: Tests, name: str) -> Table:
    """Make the table of the best published method in each setting. `name` is the folder of the run."""
    frame, metric = tests.frame, wording.metric_name(tests.frame.metric)
    hashing = [
        label
        for label, row in frame.rows.items()
        if row.distance == "hamming" and row.method != "random" and not row.own
    ]
    scores = frame.at_one_length(frame.at_mildest(tests.ranked), Entry(kind="leaderboard"))
    times = where(frame.means, quantity="fit_seconds")[[*PLACE, "label", "mean"]]
    scores = where(scores, label=hashing, protocol=frame.protocols[0]).merge(
        times.rename(columns={"mean": "seconds"})
    )
    scores["setting"] = [
        _setting(task, frame.rows[label]) for task, label in zip(scores["task"], scores["label"], strict=True)
    ]
    rows = [
        TableRow(wording.dataset_name(frame, dataset), cells, setting, link=name)
        for (setting, dataset), held in scores.groupby(["setting", "dataset"], sort=False)
        if (cells := _choices(tests, list(_candidates(held))))
    ]
    rivals = ("Second best", f"Best that trains {QUICKER} times as fast", "Best of hashbench's own")
    headings = [Heading("Best published method", prose=True), Heading(metric), Heading("Training (s)")]
    return Table(
        f"choices-{wording.slug(name)}",
        f"The best methods at {wording.listed(sorted(scores['bits'].unique()))} bits",
        headings + [Heading(title, prose=True) for title in rivals],
        sorted(rows, key=lambda row: row.block.split(", ")),
        caption="Only methods that rank by Hamming distance take part, and a variant of a published method "
        f"counts as published. Scores are averaged over the setting's tasks. {wording.over_seeds(frame)} "
        f"The last three columns give a method's {metric} minus that of the best published one, with a 95% "
        "interval. The interval does not allow for the two having been picked by their scores.",
        caveats=[*frame.results.provenance.assumptions, *wording.kept_copies(frame, frame.runs)],
        stub="Dataset",
        block_kind="setting",
    )


def _setting(task: str, row: RowInfo) -> str:
    """Name what a user needs for this row. Someone with only photos cannot train on their texts."""
    labels = "with labels" if row.supervised else "without labels"
    if crosses_views(task):
        return f"Across modalities, {labels}"
    return f"Within one modality{' but trained on several' if row.several_views else ''}, {labels}"


def _candidates(scores: pd.DataFrame) -> Iterator[_Candidate]:
    """Yield the rows that have a score in every column."""
    n_columns = scores.groupby(COLUMN).ngroups
    for label, own in scores.sort_values(COLUMN).groupby("label"):
        if len(own) == n_columns:
            cells = [Cell.of(row) for row in records(own)]
            yield _Candidate(str(label), own["mean"].mean(), own["seconds"].mean(), cells)


def _choices(tests: Tests, candidates: Sequence[_Candidate]) -> list[TableCell]:
    ranked = sorted(candidates, key=lambda each: -each.score)
    own = [each for each in ranked if tests.frame.rows[each.label].standing == OWN_STANDING]
    if not (published := [each for each in ranked if each not in own]):
        return []
    best, *others = published
    quick = [each for each in others if each.seconds * QUICKER <= best.seconds]
    return [
        TableCell(best.label, notes=_standing(tests, best)),
        TableCell(f"{best.score:.3f}", data={"": best.score}),
        TableCell(f"{best.seconds:.2g}" if best.seconds < 10 else f"{best.seconds:,.0f}"),
        *(_beside(tests, group[0], best) if group else MISSING for group in (others, quick, own)),
    ]


def _beside(tests: Tests, rival: _Candidate, best: _Candidate) -> TableCell:
    """Name a rival, with its gap to the best and, if that can be tested, the gap's interval."""
    pairs = list(zip(rival.cells, best.cells, strict=True))
    is_testable = not any(map(tests.obstacle, [*rival.cells, *best.cells]))
    gap, interval = tests.mean_gap(pairs), tests.gap(pairs).interval if is_testable else None
    text = f"{rival.label}, {wording.gap_with_interval(gap, interval)}"
    return TableCell(text, notes=_standing(tests, rival), data={"": gap})


def _standing(tests: Tests, candidate: _Candidate) -> tuple[str, ...]:
    """Say so if our implementation may not be the method that was published."""
    standing = tests.frame.rows[candidate.label].standing
    note = footnotes.STANDINGS.get(standing)
    return (note,) if note and standing != OWN_STANDING else ()

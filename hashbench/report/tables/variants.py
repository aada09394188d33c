"""The tables that set a method's variants side by side: its ablation, and what tuning adds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from hashbench.report import footnotes, wording
from hashbench.report.frame import PLACE, Frame, records, where
from hashbench.report.tables.layout import by_length, pivot
from hashbench.report.tables.model import Heading, Table, TableCell, TableRow
from hashbench.report.tables.scores import marked
from hashbench.report.verdicts import Tests
from hashbench.results.provenance import RowInfo, distinct
from hashbench.results.report_options import Entry


def has_switches(frame: Frame) -> bool:
    """Whether two rows of some method differ in a parameter that is true or false."""
    return any(
        isinstance(_values_in_use(rows, name)[0], bool)
        for rows in _rows_by_method(frame)
        for name in _varied_parameters(rows)
    )


def _rows_by_method(frame: Frame) -> list[list[RowInfo]]:
    by_method: dict[str, list[RowInfo]] = {}
    for row in frame.rows.values():
        if row.parameters:
            by_method.setdefault(row.method, []).append(row)
    return list(by_method.values())


def _varied_parameters(rows: Sequence[RowInfo]) -> list[str]:
    names = distinct(name for row in rows for name in row.parameters)
    return [name for name in names if len(_values_in_use(rows, name)) > 1]


def _values_in_use(rows: Sequence[RowInfo], name: str) -> list[Any]:
    """An untuned row lacks a parameter only if it has no use for it, as a frozen row has none for flips."""
    return distinct(row.parameters.get(name) for row in rows if row.tuned or name in row.parameters)


def ablation_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make a table of each method's variants, with a column for each switch and the scores beside them."""
    frame = tests.frame
    chosen = frame.at_mildest(frame.chosen(frame.scores(), entry))
    for rows in _rows_by_method(frame):
        of_method = where(chosen, label=[row.label for row in rows])
        for protocol, scores in of_method.groupby("protocol", sort=False):
            if switches := _varied_parameters([frame.rows[label] for label in scores["label"].unique()]):
                yield _ablation_table(frame, marked(tests, scores), protocol, switches)


def _ablation_table(frame: Frame, scores: pd.DataFrame, protocol: str, switches: list[str]) -> Table:
    lengths, datasets = scores["bits"].unique(), list(scores["dataset"].unique())
    placed = [_ablation_heading(frame, score, with_bits=len(lengths) > 1) for score in records(scores)]
    score_headings, rows = pivot(frame, scores.assign(block="", heading=placed))
    switch_headings = [Heading(wording.name_of(frame, name), centred=True, column=name) for name in switches]
    method, metric = frame.rows[rows[0].label].title, wording.metric_name(frame.metric)
    length = f"at {lengths[0]} bits" if len(lengths) == 1 else ""
    place = wording.on_datasets(frame, datasets, protocol)
    return Table(
        wording.file_stem(frame, "ablation", protocol=protocol),
        wording.joined(f"Ablation of {method}", length, place),
        [*switch_headings, *score_headings],
        [_with_switches(frame, row, switches, datasets) for row in rows],
        caption=wording.over_seeds(frame, with_deviation=True, what=f"Values of {metric}"),
        introduction=f"shows what each part of {method} contributes {place}",
        caveats=[*wording.trained_with(frame, scores), *wording.kept_copies(frame, datasets)],
    )


def _ablation_heading(frame: Frame, score: dict[str, Any], *, with_bits: bool) -> Heading:
    """Each task has its code lengths beneath it. With a single length, each dataset has its tasks."""
    if with_bits:
        group = wording.place_name(frame, {name: score[name] for name in ("dataset", "task")})
        return Heading(wording.counted(score["bits"], "bit"), group, position=score["bits"])
    group = wording.place_name(frame, {"dataset": score["dataset"]})
    return Heading(wording.task_name(frame, score["task"]), group)


def _with_switches(frame: Frame, row: TableRow, switches: list[str], datasets: list[str]) -> TableRow:
    """Put a row's switches before its scores. A footnote gives its other departures from the defaults."""
    info = frame.rows[row.label]
    departures = footnotes.departures(frame, row.label, datasets, shown=switches)
    return replace(
        row,
        cells=[*(_switch_cell(info.parameters.get(name)) for name in switches), *row.cells],
        name=wording.row_name(frame, row.label, info.group if info.named_by_user else info.title),
        notes=(departures, *row.notes) if departures else row.notes,
        citation="",
    )


def _switch_cell(value: Any) -> TableCell:
    text = wording.setting(value)
    if isinstance(value, bool):
        return TableCell("✓" if value else "", data={"": text})
    return TableCell(text, data={"": text})


def tuning_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make the table of each tuned row beside the same method's untuned one."""
    frame, untuned = tests.frame, _untuned_twins(tests.frame)
    if not untuned:
        return
    scores = frame.chosen(frame.scores(complete=True), entry)
    tuned = where(scores, label=list(untuned))
    before = scores[[*PLACE, "label", "mean"]].rename(columns={"label": "twin", "mean": "before"})
    pairs = tuned.assign(twin=tuned["label"].map(untuned)).merge(before)
    # A row bears its method's plain label, unless the method was tuned in several ways.
    is_only_way = pairs.groupby("twin")["label"].transform("nunique") == 1
    pairs["label"] = pairs["twin"].where(is_only_way, pairs["label"])
    for protocol, held in pairs.groupby("protocol", sort=False):
        cells = [cell for pair in records(by_length(frame, held)) for cell in _before_and_after(frame, pair)]
        place = wording.on_datasets(frame, held["dataset"], protocol)
        yield Table(
            wording.file_stem(frame, "tuning", protocol=protocol),
            f"{wording.metric_name(frame.metric)} before and after tuning {place}",
            *pivot(frame, pd.DataFrame(cells)),
            caption=f"{wording.over_seeds(frame)} The gain stands after each tuned score.",
            introduction="shows what tuning on held-out training items adds to each method",
            caveats=wording.kept_copies(frame, held["dataset"]),
        )


def _untuned_twins(frame: Frame) -> dict[str, str]:
    """For each tuned row's label, that of the untuned row that is nearest to the method's defaults."""
    plain = [row for row in frame.rows.values() if not (row.tuned or row.grid)]
    plain.sort(key=lambda row: (len(row.defaults), row.label != row.title))
    nearest = {row.method: row.label for row in reversed(plain)}
    return {
        row.label: nearest[row.method] for row in frame.rows.values() if row.tuned and row.method in nearest
    }


def _before_and_after(frame: Frame, pair: dict[str, Any]) -> Iterator[dict[str, Any]]:
    before, after, decimals = pair["before"], pair["mean"], frame.options.decimals
    gain = after - before
    cells = {
        "default": TableCell(f"{before:.{decimals}f}", data={"": before}),
        "tuned": TableCell(
            f"{after:.{decimals}f}", wording.signed(gain, decimals), data={"": after, "gain": gain}
        ),
    }
    for title, cell in cells.items():
        yield pair | {"heading": Heading(title, pair["heading"].title), "cell": cell}

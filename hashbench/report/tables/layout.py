"""From a long frame of cells to a table: which block, row and heading each cell goes under."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from hashbench.report import footnotes, wording
from hashbench.report.frame import Frame, condition_name, records
from hashbench.report.tables.model import MISSING, Heading, TableCell, TableRow

MOST_COLUMNS = 12  # that the width of a page holds


def pivot(
    frame: Frame, cells: pd.DataFrame, *, with_notes: bool = False
) -> tuple[list[Heading], list[TableRow]]:
    """Arrange a frame with `block`, `label`, `heading` and `cell`. Blocks and groups keep their order."""
    by_block: dict[str, dict[str, dict[Heading, TableCell]]] = {}
    for each in records(cells[["block", "label", "heading", "cell"]]):
        by_block.setdefault(each["block"], {}).setdefault(each["label"], {})[each["heading"]] = each["cell"]
    groups = list(dict.fromkeys(heading.group for heading in cells["heading"]))
    headings = sorted(
        dict.fromkeys(cells["heading"]), key=lambda each: (groups.index(each.group), each.position)
    )
    labels = sorted(set(cells["label"]), key=list(frame.rows).index)
    datasets = cells["dataset"].unique()
    notes = {label: footnotes.row_notes(frame, label, datasets) if with_notes else () for label in labels}
    rows = []
    for block, by_label in by_block.items():
        for label in sorted(by_label, key=labels.index):
            in_order = [by_label[label].get(heading, MISSING) for heading in headings]
            rows.append(method_row(frame, label, in_order, block, notes[label]))
    return headings, rows


def method_row(
    frame: Frame, label: str, cells: Sequence[TableCell], block: str = "", notes: tuple[str, ...] = ()
) -> TableRow:
    """Make a method's row, which is emphasised if it is ours."""
    citation = frame.rows[label].citation if frame.options.citations else ""
    row = TableRow(label, cells, block, notes, wording.row_name(frame, label), label in frame.ours, citation)
    return with_shared_notes_lifted(row)


def with_shared_notes_lifted(row: TableRow) -> TableRow:
    """Move the notes that every cell of a row has to its label."""
    filled = [cell for cell in row.cells if cell.notes or cell.text != MISSING.text] or [MISSING]
    shared = tuple(note for note in filled[0].notes if all(note in cell.notes for cell in filled))
    cells = [
        replace(cell, notes=tuple(note for note in cell.notes if note not in shared)) for cell in row.cells
    ]
    return replace(row, cells=cells, notes=row.notes + shared) if shared else row


def score_cell(frame: Frame, score: Mapping[str, Any]) -> TableCell:
    """Show a mean, with its deviation unless that rounds to nothing or is not wanted."""
    if isnan(mean := score["mean"]):
        return MISSING
    decimals, deviation = frame.options.decimals, None if isnan(score["deviation"]) else score["deviation"]
    shown = round(deviation or 0, decimals) if frame.options.deviations else 0
    aside = f"± {shown:.{decimals}f}" if shown else ""
    return TableCell(f"{mean:.{decimals}f}", aside, data={"": mean, "deviation": deviation})


def by_length(frame: Frame, numbers: pd.DataFrame, group: str = "") -> pd.DataFrame:
    """Put code lengths across, with a block for each dataset, condition and task in the frame."""
    names = ["condition", "task", *(["dataset"] if numbers["dataset"].nunique() > 1 else [])]
    places = records(numbers[[name for name in names if name in numbers]])
    return numbers.assign(
        block=[wording.place_name(frame, place) for place in places],
        heading=[_length_heading(bits, group) for bits in numbers["bits"]],
    )


def side_by_side(frame: Frame, numbers: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Put datasets across, or else one dataset's last condition. Yields a part for each width of a page."""
    down = frame.conditions
    if numbers["dataset"].nunique() > 1:
        titles = [(wording.dataset_name(frame, name), name) for name in numbers["dataset"]]
    else:
        down, across = down[:-1], down[-1:]
        names = [condition_name({name: row[name] for name in across}) for row in records(numbers)]
        titles = list(zip(names, names, strict=True))
    headings = [_length_heading(bits, *title) for bits, title in zip(numbers["bits"], titles, strict=True)]
    numbers = numbers.assign(heading=headings)
    pages: list[list[Heading]] = [[]]
    for title in dict.fromkeys(heading.group for heading in headings):
        members = [heading for heading in dict.fromkeys(headings) if heading.group == title]
        if pages[-1] and len(pages[-1]) + len(members) > MOST_COLUMNS:
            pages.append([])
        pages[-1] += members
    for page in pages:
        yield in_task_blocks(frame, numbers[[heading in page for heading in headings]], down)


def in_task_blocks(frame: Frame, numbers: pd.DataFrame, conditions: Sequence[str] = ()) -> pd.DataFrame:
    """Give a `block` to each setting of these conditions, and to the tasks that stand side by side."""
    keys = pd.DataFrame(index=numbers.index)
    for name in conditions:
        # One share of the training items is another count in each dataset, so sizes match by their turn.
        within = numbers["dataset"] if name == "train_size" else np.zeros(len(numbers))
        keys[name] = numbers.groupby(within)[name].transform(lambda values: pd.factorize(values)[0])
    keys["slot"] = [frame.task_slots[pair] for pair in zip(numbers["dataset"], numbers["task"], strict=True)]
    blocks = []
    for _, block in numbers.groupby([keys[name] for name in keys]):
        settings = [condition_name({name: row[name] for name in conditions}) for row in records(block)]
        title = wording.joined(_tasks_title(frame, block), " / ".join(dict.fromkeys(settings)), by=", ")
        blocks.append(block.assign(block=title))
    return pd.concat(blocks)


def _tasks_title(frame: Frame, block: pd.DataFrame) -> str:
    """One name if the block's tasks have one, and otherwise each name with its datasets."""
    datasets: dict[str, list[str]] = {}
    for dataset, task in dict.fromkeys(zip(block["dataset"], block["task"], strict=True)):
        datasets.setdefault(wording.task_name(frame, task), []).append(wording.dataset_name(frame, dataset))
    if len(datasets) == 1:
        return next(iter(datasets))
    return "; ".join(f"{task} on {wording.listed(names)}" for task, names in datasets.items())


def _length_heading(bits: int, group: str = "", stored_group: str = "") -> Heading:
    title = wording.counted(bits, "bit")
    return Heading(title, group, position=bits, column=wording.joined(stored_group or group, title))

"""Which column of results goes where in a table."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from hashbench.report import captions
from hashbench.report.scoreboard import Column, Condition, Measure, Scoreboard
from hashbench.report.tables.model import MISSING, Heading, TableCell, TableRow, lift_shared_notes

MOST_COLUMNS = 12  # that the width of a page holds

Filler = Callable[[Column], Mapping[str, TableCell]]  # a column's cells, by label


class Layout(NamedTuple):
    """Headings, and for each block of rows the column of results under each heading, if there is one."""

    datasets: list[str]
    headings: list[Heading]
    blocks: dict[str, list[Column | None]]


class _Group(NamedTuple):
    """Neighbouring columns: a dataset's code lengths. Each block of rows gives the rest of the condition."""

    title: str
    dataset: str
    condition: Condition = ()


def side_by_side(board: Scoreboard, measure: Measure) -> list[Layout]:
    """Datasets across, as papers set them, or else one dataset's last condition. One for each page width."""
    if len(board.datasets) > 1:
        groups = [_Group(dataset, dataset) for dataset in board.datasets]
    else:
        ((dataset, conditions),) = board.conditions.items()
        across = dict.fromkeys(condition[-1:] for condition in conditions)
        groups = [_Group(captions.condition_name(last), dataset, last) for last in across]
    pages: list[list[_Group]] = [[]]
    for group in groups:
        if pages[-1] and sum(len(board.bits[held.dataset]) for held in [*pages[-1], group]) > MOST_COLUMNS:
            pages.append([])
        pages[-1].append(group)
    return [_across(board, measure, page) for page in pages]


def _across(board: Scoreboard, measure: Measure, groups: list[_Group]) -> Layout:
    datasets = list(dict.fromkeys(group.dataset for group in groups))
    places = [(group, bits) for group in groups for bits in board.bits[group.dataset]]
    blocks: dict[str, list[Column | None]] = {}
    for conditions, line in product(_condition_lines(board, groups), board.task_lines):
        if tasks := {dataset: line[dataset] for dataset in conditions if dataset in line}:
            named = " / ".join(dict.fromkeys(map(captions.condition_name, conditions.values())))
            blocks[captions.joined(task_line_name(tasks), named, by=", ")] = [
                Column(measure, dataset, conditions[dataset] + last, tasks[dataset], bits)
                if dataset in tasks
                else None
                for (_, dataset, last), bits in places
            ]
    headings = [Heading(captions.counted(bits, "bit"), group.title) for group, bits in places]
    return Layout(datasets, headings, blocks)


def _condition_lines(board: Scoreboard, groups: list[_Group]) -> list[dict[str, Condition]]:
    """The conditions that stand side by side, by dataset. One share of items is another count in each."""
    down = {
        group.dataset: list(
            dict.fromkeys(held[:-1] if group.condition else held for held in board.conditions[group.dataset])
        )
        for group in groups
    }
    apart_from_size = {
        tuple(tuple(pair for pair in held if pair[0] != "train_size") for held in listed)
        for listed in down.values()
    }
    if len(apart_from_size) == 1:
        return [dict(zip(down, line, strict=True)) for line in zip(*down.values(), strict=True)]
    distinct = dict.fromkeys(held for listed in down.values() for held in listed)
    return [{dataset: held for dataset, listed in down.items() if held in listed} for held in distinct]


def task_line_name(tasks: Mapping[str, str]) -> str:
    """The commonest of these datasets' tasks, and in brackets those with other names."""
    usual = max(tasks.values(), key=list(tasks.values()).count)
    others = "; ".join(
        f"{dataset}: {captions.arrow(task)}" for dataset, task in tasks.items() if task != usual
    )
    return captions.joined(captions.arrow(usual), others and f"({others})")


def stacked(board: Scoreboard, measure: Measure) -> Layout:
    """Code lengths across, and a block for each dataset, condition and task."""
    lengths = sorted({bits for held in board.bits.values() for bits in held})
    blocks: dict[str, list[Column | None]] = {
        captions.place(board, column, with_bits=False): [column._replace(bits=bits) for bits in lengths]
        for dataset in board.datasets
        for column in board.columns(measure, dataset)
    }
    return Layout(list(board.datasets), [Heading(captions.counted(bits, "bit")) for bits in lengths], blocks)


def method_rows(
    board: Scoreboard,
    blocks: Mapping[str, Sequence[Column | None]],
    *fillers: Filler,
    with_notes: bool = False,
) -> list[TableRow]:
    """Each filler takes one run of a block's columns. A row with nothing to show is left out."""
    rows = []
    for block, columns in blocks.items():
        filled = [fill(column) if column else {} for fill in fillers for column in columns]
        for label in board.contenders:
            shared, cells = lift_shared_notes([by_label.get(label, MISSING) for by_label in filled])
            if shared or any(cell != MISSING for cell in cells):
                own = captions.row_notes(board, label) if with_notes else ()
                rows.append(method_row(board, label, cells, block, own + shared))
    return rows


def method_row(
    board: Scoreboard, label: str, cells: Sequence[TableCell], block: str = "", notes: tuple[str, ...] = ()
) -> TableRow:
    """A row that is emphasised if it is ours."""
    return TableRow(
        label, cells, block, notes, captions.row_name(board, label) if label in board.ours else ""
    )

"""A CSV or whitespace table as variables: its features, and any columns of labels, ids or split names."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.errors import InputError, suggest
from hashbench.datasets.formats.delimited import open_text
from hashbench.datasets.formats.naming import is_heading, parse_name
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.formats.table_rows import COMPILED_FROM_BYTES, read_blocks
from hashbench.datasets.formats.table_shape import TableShape, find_shape
from hashbench.datasets.sizes import check_fits

TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".data", ".list"}
_SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}
_NOT_CLASSES = {"?", "na", "n/a", "#n/a", "nan", "null"}
_SURELY_A_COUNTER = 10  # rows; a shorter run of 0, 1, 2... could be a feature


@dataclass
class Table:
    """Variables are named after the file: `stem` for the numbers, and `stem.heading` for a column apart."""

    variables: dict[str, NDArray[Any]] = field(default_factory=dict)
    headings: list[str] = field(default_factory=list)  # of the numbers' columns
    label_column: str | None = None  # the variable that --label-column picked
    notes: list[str] = field(default_factory=list)


def read_table(file: SourceFile, stem: str, label_column: str | None = None) -> Table:
    with open_text(file) as texts:
        first = next(texts, "")
        shape = find_shape(first)
        chosen = _find_column(shape, label_column)
        apart = [
            is_text or column == chosen or bool(shape.header and _stands_apart(shape.header[column], column))
            for column, is_text in enumerate(shape.is_text)
        ]
        numbers, cells, held = [], {column: [] for column in np.flatnonzero(apart).tolist()}, 0  # type: ignore[var-annotated]
        compiled = file.size >= COMPILED_FROM_BYTES
        for block in read_blocks(first, texts, replace(shape, is_text=apart), compiled=compiled):
            numbers.append(block.numbers[:, np.logical_not(apart)] if cells else block.numbers)
            check_fits(held := held + 2 * block.numbers.nbytes)
            for column, values in block.texts.items():
                cells[column] += values
        if cells.get(0) and cells[0][-1].lower().rstrip(":") in _SUMMARY_WORDS:
            raise InputError(
                f"its last row, {cells[0][-1]!r}, is a summary and not an item. Delete that row."
            )

        table = Table(headings=[name for name, other in zip(shape.header, apart, strict=False) if not other])
        if shape.header and any(name.isdigit() for name in shape.header):
            table.notes.append(
                f"{file}: the row above line {shape.first_line} numbers the columns, so is a header."
            )
        _add_numbers(table, stem, np.concatenate(numbers), file)
        for column, values in cells.items():
            name = f"{stem}.{_column_name(shape, column, values, is_labels=column == chosen)}"
            name = stem if len(apart) == 1 and not (shape.header and is_heading(shape.header[0])) else name
            if name in table.variables:
                raise InputError(f"two columns are both called {name.rpartition('.')[2]!r}. Rename one.")
            table.variables[name] = _column_values(
                values, is_labels=column == chosen or parse_name(name).is_labels
            )
            table.label_column = name if column == chosen else table.label_column
    return table


def _stands_apart(heading: str, column: int) -> bool:
    return is_heading(heading) or (column == 0 and not heading)


def _find_column(shape: TableShape, wanted: str | None) -> int | None:
    """By heading, or by number from 1; -1 or `last` is the last. None if the table has no such heading."""
    if wanted is None:
        return None
    headings, width = [name.lower() for name in shape.header], len(shape.is_text)
    place = {"first": "1", "last": "-1"}.get(wanted.lower(), wanted)
    if not re.fullmatch(r"-?\d{1,9}", place):
        return headings.index(wanted.lower()) if wanted.lower() in headings else None
    if not 1 <= abs(int(place)) <= width:
        raise InputError(
            f"it has columns 1 to {width}, and no column {wanted}. {suggest(wanted, ['first', 'last'])}"
        )
    return int(place) - 1 if int(place) > 0 else width + int(place)


def _add_numbers(table: Table, stem: str, numbers: NDArray[Any], file: SourceFile) -> None:
    if len(numbers) >= _SURELY_A_COUNTER and numbers.shape[1] > 1:
        counter = numbers[:, 0] - np.arange(len(numbers))
        if (counter == counter[0]).all():
            table.notes.append(f"{file}: the first column of numbers only counts the rows, so is left out.")
            numbers, table.headings = numbers[:, 1:], table.headings[1:]
    if numbers.shape[1]:
        table.variables[stem] = numbers


def _column_name(shape: TableShape, column: int, values: list[str], *, is_labels: bool) -> str:
    if is_labels:
        return "labels"
    if shape.header and is_heading(shape.header[column]):
        return shape.header[column].lower()
    if column == 0 and len(set(values)) == len(values):
        return "id"
    return (shape.header and shape.header[column]) or f"column{column + 1}"


def _column_values(cells: list[str], *, is_labels: bool) -> NDArray[Any]:
    """Labels become numbers where all are, and lists where any cell has several. Other cells stay text."""
    check_fits(4 * len(cells) * max(map(len, cells), default=0))
    if not is_labels:
        return np.array(cells, dtype=str)
    if missing := [cell for cell in cells if cell.lower() in _NOT_CLASSES]:
        raise InputError(
            f"{len(missing):,} items have the label {missing[0]!r}, which would count as a class. "
            "Leave the cell empty for an item with no label."
        )
    if all(re.fullmatch(r"[-+]?\d+(,0+|(\.\d*)?([eE][-+]?\d+)?)", cell) for cell in cells):
        return np.array([float(cell.replace(",", ".")) for cell in cells])
    if any(re.search("[|;,]", cell) for cell in cells):
        return np.fromiter((re.split("[|;,]", cell) for cell in cells), dtype=object, count=len(cells))
    return np.array(cells, dtype=str)

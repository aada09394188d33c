"""The rows of a text table, a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from math import isfinite

import numpy as np

from hashbench.core.arrays import Floats
from hashbench.core.errors import InputError
from hashbench.datasets.formats.delimited import split_rows
from hashbench.datasets.formats.table_shape import MISSING_WORDS, TableShape, is_comment

COMPILED_FROM_BYTES = 2 * 2**20  # below this, loading numba takes longer than it saves
_WORDS = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class Block:
    numbers: Floats  # with every column; those of text hold nothing of use
    texts: dict[int, list[str]]  # by column


def read_blocks(first: str, texts: Iterator[str], shape: TableShape, *, compiled: bool) -> Iterator[Block]:
    line = shape.first_line
    for text in chain([first.split("\n", line - 1)[-1]], texts):
        block, n_lines = _parse_compiled(text, shape) if compiled else (None, text.count("\n"))
        yield block or _parse_with_care(text, shape, line)
        line += n_lines


def _to_number(cell: str, decimal_mark: str) -> float:
    """Raises ValueError, with the cause."""
    spelt = _WORDS.get(cell.lower(), cell).replace("−", "-")
    if cell.lower() in MISSING_WORDS:
        raise ValueError(
            f"{repr(cell) if cell else 'an empty cell'} is a missing value. Fill it in or remove the item."
        )
    if decimal_mark == "," and "." in cell:
        raise ValueError(
            f"{cell!r} has a point, but other numbers have a decimal comma. Use one decimal mark."
        )
    try:
        if "_" not in spelt and isfinite(value := float(spelt.replace(decimal_mark, "."))):
            return value
    except ValueError:
        pass
    raise ValueError(f"{cell[:40]!r} is not a number. Write numbers plainly, such as 1234.5.")


def _parse_compiled(text: str, shape: TableShape) -> tuple[Block | None, int]:
    """The block, or None if it needs care; and how many lines it has."""
    from hashbench.datasets.formats.number_kernel import parse_rows

    raw = text.encode()
    codes = np.frombuffer(raw, np.uint8)
    width, n_lines = len(shape.is_text), int(np.count_nonzero(codes == ord("\n")))
    numbers = np.empty((min(n_lines, len(raw) // width), width))
    left = np.empty((len(numbers) * sum(shape.is_text) + numbers.size // 16 + 16, 4), dtype=np.int64)
    marks = ord(shape.separator), ord(shape.decimal_mark)
    n_rows, n_left = parse_rows(codes, *marks, np.array(shape.is_text), numbers, left)
    if n_rows < 0 or all(shape.is_text):
        return None, n_lines
    block = Block(numbers[:n_rows], {column: [] for column, is_text in enumerate(shape.is_text) if is_text})
    try:
        for row, column, start, stop in left[:n_left].tolist():
            cell = raw[start:stop].decode().strip()
            if column in block.texts:
                block.texts[column].append(cell)
            else:
                numbers[row, column] = _to_number(cell, shape.decimal_mark)
    except ValueError:
        return None, n_lines
    repeats_header = shape.header and any(
        shape.header[column] in cells for column, cells in block.texts.items()
    )
    return None if repeats_header else block, n_lines


def _parse_with_care(text: str, shape: TableShape, first_line: int) -> Block:
    width = len(shape.is_text)
    texts: dict[int, list[str]] = {column: [] for column, is_text in enumerate(shape.is_text) if is_text}
    needed = max((column + 1 for column in range(width) if column not in texts), default=0)
    plain = shape.decimal_mark == "." and "_" not in text
    rows = []
    for line, cells in split_rows(text, shape.separator, first_line):
        if is_comment(cells[0]) and 0 not in texts:
            continue
        if shape.header and cells[:width] == shape.header and not cells[0][:1].isdigit():
            continue  # joined files repeat their header
        if len(cells) < needed or any(cells[width:]):
            raise InputError(
                f"line {line} has {len(cells)} cells, but other rows have {width}. Is it cut short?"
            )
        if any("\n" in cells[column] for column in texts if column < len(cells)):
            raise InputError(
                f"line {line} has a line break within quotation marks. Keep an item to one line."
            )
        cells = (cells + [""] * (width - len(cells)))[:width]
        for column, values in texts.items():
            values.append(cells[column])
            cells[column] = "0"
        rows.append(_row_of_numbers(cells, shape.decimal_mark, line, plain=plain))
    return Block(np.array(rows, dtype=np.float64).reshape(-1, width), texts)


def _row_of_numbers(cells: list[str], decimal_mark: str, line: int, *, plain: bool) -> list[float]:
    try:
        if plain and isfinite(sum(row := list(map(float, cells)))):
            return row
    except ValueError:
        pass
    row = []
    for column, cell in enumerate(cells, 1):
        try:
            row.append(_to_number(cell, decimal_mark))
        except ValueError as error:
            raise InputError(f"line {line}, column {column}: {error}") from None
    return row

"""Working out, from a table's first lines, its separator, its header and which columns are numbers."""

import re
from collections import Counter
from dataclasses import dataclass

from hashbench.core.errors import InputError
from hashbench.datasets.formats.delimited import SEPARATORS, split_rows
from hashbench.datasets.formats.naming import is_heading

_SAMPLE_LINES, _SAMPLE_CELLS = 60, 200
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?|true|false", re.IGNORECASE)
# Such as 1 234,5 or $5 or 5 kg. A column of these is refused, where a column of words is set aside.
_DRESSED_NUMBER = re.compile(r"\W*\d[\d\W]*(\s\w{1,3})?")
_SHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
MISSING_WORDS = {"", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null", "inf", "-inf"}

Rows = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class TableShape:
    separator: str
    decimal_mark: str
    first_line: int  # of the data, from 1
    header: list[str]  # empty if there is none
    is_text: list[bool]


def is_comment(line: str) -> bool:
    return line.startswith(("#", "%")) and not _SHEET_ERROR.match(line)


def find_shape(text: str) -> TableShape:
    lines = text.lstrip("\n").split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    skipped = len(text) - len(text.lstrip("\n"))
    # NumPy writes its header as a comment, and Excel may name its separator on a line of its own.
    sample = "\n".join("" if is_comment(line) or re.fullmatch('"?sep=."?', line) else line for line in lines)
    readings = {
        mark: list(split_rows(sample, mark, skipped + 1, lenient=True)) for mark in (*SEPARATORS, " ")
    }
    separator = max(readings, key=lambda mark: _plausibility(readings[mark], mark))
    if not (rows := readings[separator]):
        raise InputError("it has no rows of data, or its first row leaves a quotation mark open.")
    width = Counter(_filled(cells) for _, cells in reversed(rows)).most_common(1)[0][0]
    regular = [cells for _, cells in rows if _filled(cells) == width]
    typical = regular[len(regular) // 2 :][:9]
    is_text = [_is_text([cells[column] for cells in typical]) for column in range(width)]

    if all(is_text):  # only a usual heading can tell titles from data
        rows = rows[next((at for at, (_, cells) in enumerate(rows[:5]) if _names_columns(cells, rows)), 0) :]
    header: list[str] = []
    for position, (line, cells) in enumerate(rows):
        is_header = not header and _names_columns(cells[: _filled(cells)], rows)
        if is_header or not _is_data(cells[: _filled(cells)], is_text):
            header = (
                cells if sum(map(bool, cells)) >= max(1, width - 1) or _filled(cells) >= width else header
            )
            continue
        if len(rows) == 1 and all(is_text):
            break
        if len(header) == width - 1 > 0:  # R gives its row names no heading
            header = ["", *header]
        if _filled(header) > width:
            raise InputError(f"the column {header[width]!r} has no values. Fill it in or delete it.")
        header = (header + [""] * width)[:width] if header else []
        return TableShape(separator, _decimal_mark(rows[position:], is_text), line, header, is_text)
    raise InputError("it has a header, but no rows of data.")


def _filled(cells: list[str]) -> int:
    """The width without empty cells at the end."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell), 0)


def _plausibility(rows: Rows, separator: str) -> tuple[float, int]:
    """The right separator leaves the most cells as numbers."""
    late = [cells[: min(_filled(cells), _SAMPLE_CELLS)] for _, cells in rows[len(rows) // 2 :]]
    cells = [cell for row in late for cell in row if cell]
    if separator != "," and all(len(row) == 1 for row in late):
        numbers = sum(bool(_NUMBER.fullmatch(cell)) and "," not in cell for cell in cells)  # 1,0 is two cells
    else:
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    # Of tables with no numbers, prefer one that splits evenly, though not at the space in "sea lion".
    widths = {len(row) for row in late}
    return numbers / max(len(cells), 1), separator != " " and len(widths) == 1 and widths != {1}


def _is_text(cells: list[str]) -> bool:
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell) or _DRESSED_NUMBER.fullmatch(cell[:40])]
    missing = [cell for cell in cells if cell.lower() in MISSING_WORDS]
    return 2 * len(numbers + missing) <= len(cells)


def _names_columns(cells: list[str], rows: Rows) -> bool:
    """By a usual heading that is not also a value below, or by numbering them as pandas does."""
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    if numbers == [str(column) for column in range(len(numbers))] and (len(numbers) >= 3 or not cells[0]):
        return True
    if len(cells) == 1:
        return is_heading(cells[0]) and sum(cells[0] in row for _, row in rows) == 1
    others = [row for _, row in rows if row[: len(cells)] != cells]  # joined files repeat their header
    return any(is_heading(cell) and not any(cell in row for row in others) for cell in cells)


def _is_data(cells: list[str], is_text: list[bool]) -> bool:
    """In doubt a row is data: a bad row of data is reported, but one taken for a title would be lost."""
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    if all(is_text):
        return len(cells) >= len(is_text)
    if len(cells) < len(is_text) - 1 and not _NUMBER.fullmatch(cells[0]) and 2 * len(numbers) <= len(cells):
        return False
    values = [cell for cell, text in zip(cells, is_text, strict=False) if cell and not text]
    return any(not _is_text([cell]) or _SHEET_ERROR.match(cell) for cell in values)


def _decimal_mark(rows: Rows, is_text: list[bool]) -> str:
    with_commas = [
        (line, cell)
        for line, cells in rows
        for cell, text in zip(cells, is_text, strict=False)
        if "," in cell and not text and _NUMBER.fullmatch(cell)
    ]
    if with_commas and all(_MAYBE_THOUSANDS.fullmatch(cell) for _, cell in with_commas):
        line, cell = with_commas[0]
        raise InputError(
            f"line {line}: the comma in {cell!r} may mark decimals or thousands. "
            "Save numbers with a decimal point and no thousands separator."
        )
    return "," if with_commas else "."

"""How a text table is laid out, from its first lines: its separator, titles, header and decimal mark.

Neither pandas nor the csv module can tell a title from a header from data, or `1,5;2,5` from `1,5,2,5`.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest

from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_COLUMNS
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.formats.text import (
    BIT_STRING,
    BLANKS,
    COMMENT,
    COMMENT_AMONG_WORDS,
    MISSING,
    NUMBER,
    Layout,
    Rows,
    open_text,
    sample_rows,
    split_rows,
    trimmed,
)
from hashbench.datasets.importing.names import is_heading

_SEPARATORS = ("\t", ";", ",", "|")
FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{1,4}$")
_POINT = re.compile(r"\.\d")
_SAMPLE_LINES, _SAMPLE_CELLS = 60, 200
# Such as 1 234,5 or $5 or 5 kg or #DIV/0!. A column of these is refused, where one of words is set aside.
_FAILED_NUMBER = re.compile(r"\W{0,3}\d[\d\W]{0,40}(\s\w{1,3})?|#[A-Z/0]+[!?]")


@dataclass(frozen=True)
class Record:
    """A row's cells, by their headings."""

    line: int
    cells: dict[str, str]


def read_records(file: SourceFile, is_wanted: Callable[[str], bool]) -> list[Record]:
    """The rows under the line with the most headings that are wanted. Rows above it are titles.

    A short row is padded with empty cells, so every record has the same keys. There are no records if no
    line has such a heading.
    """
    with open_text(file) as blocks:
        text = "".join(blocks)
        counts = {
            (start, separator): len({cell.lower() for cell in cells if is_wanted(cell)})
            for start, line in enumerate(text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES])
            for separator in (",", *_SEPARATORS)
            for _, cells in sample_rows(line, separator)
            if not any(FILE_NAME.search(cell) for cell in cells)  # an item, whose label may be `text`
        }
        if not any(counts.values()):
            return []
        start, separator = max(counts, key=counts.__getitem__)
        rows = split_rows(text.split("\n", start)[-1], separator, start + 1)
        header = trimmed(next(rows)[1])
        lowered = [heading.lower() for heading in header]
        if repeated := [name for name in header if is_wanted(name) and lowered.count(name.lower()) > 1]:
            raise InputError(f"line {start + 1} has two columns called {repeated[0]!r}. Rename one.")
        records = []
        for line, cells in rows:
            if any(cells[len(header) :]):
                raise InputError(
                    f"line {line} has more cells than the header. Quote any text that has {separator!r}."
                )
            if [cell.lower().lstrip("\ufeff") for cell in trimmed(cells)] != lowered:  # joined files
                padded = zip(header, cells + [""] * len(header), strict=False)
                records.append(Record(line, {key: cell for key, cell in padded if key}))
    return records


def find_layout(text: str, *, of_labels: bool = False) -> Layout:
    """The layout that a table's first block of text shows. `of_labels` says that the file holds labels."""
    body = text.lstrip("\n")
    lines = dict(enumerate(body.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES], len(text) - len(body) + 1))
    if any(line.count(mark) > MAX_COLUMNS for line in lines.values() for mark in (*_SEPARATORS, BLANKS)):
        raise InputError(f"a row has more than the limit of {MAX_COLUMNS:,} columns. Save it as .npy.")
    if re.search(r"\[\s*-?\d*\.\d{2,}[-+e\d]*[\s,]+-?\d*\.\d", body[:100_000]):
        raise InputError("its cells hold printed vectors, which may be cut short. Save it with to_parquet.")
    # Excel may name its separator on a line of its own.
    sample = re.sub(r'(?m)^"?sep=."?$', "", COMMENT.sub("", "\n".join(lines.values())))
    readings = {mark: sample_rows(sample, mark, min(lines)) for mark in (*_SEPARATORS, BLANKS)}
    marks = [mark for mark in _SEPARATORS if _separates(mark, readings)] or list(readings)
    separator = max(marks, key=lambda mark: _plausibility(readings[mark], mark))
    if (
        is_a_label_a_line := of_labels
        and separator != "\t"
        and _has_no_columns(readings[separator], separator)
    ):
        separator = "\t"
    if not (rows := readings[separator]):
        raise InputError("it has no rows of data, or its first row leaves a quotation mark open.")
    width = Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0]
    regular = [cells for _, cells in rows if len(cells) == width]
    is_text = [
        is_a_label_a_line or _is_text(column)
        for column in zip(*regular[len(regular) // 2 :][:9], strict=True)
    ]

    start = _first_item(rows, is_text)
    first_line = rows[start][0]
    header = next((cells for _, cells in reversed(rows[:start]) if len(cells) >= width - 1), [])
    if len(header) == width - 1:  # R gives its row names no heading, but a title may have as many words
        names = [cells[0] for _, cells in rows[start:]]
        are_names = len(set(names)) == len(names) and (is_text[0] or all(map(str.isdecimal, names)))
        header = ["", *header] if header and are_names else []
    if len(header) > width and not is_heading(header[width]):
        raise InputError(f"the column {header[width]!r} has no values. Fill it in or delete it.")
    is_text += [True] * (len(header) - width)
    while _is_tagged_item(lines.get(first_line - 1, ""), separator, is_text):
        first_line -= 1
    header = header or _commented_header(lines.get(first_line - 1, ""), width)
    apart = [text or is_heading(name) for text, name in zip_longest(is_text, header, fillvalue="")]
    ends_empty = separator != BLANKS and all(
        lines[line].rstrip(' "').endswith(separator) for line, _ in rows[start:]
    )
    decimal_mark = _decimal_mark(rows[start:], apart)
    if separator == ";" and decimal_mark == ".":  # semicolons are usual where points mark thousands
        with_points = _numbers_with(".", _rows_with_points(text, first_line), apart)
        _refuse_if_all_grouped(with_points, "point", "commas or tabs between them,")
    return Layout(separator, is_text, first_line, decimal_mark, header, ends_empty)


def _late(rows: Rows) -> list[list[str]]:
    """The cells of the sample's second half, which is past any title or header."""
    return [cells[:_SAMPLE_CELLS] for _, cells in rows[len(rows) // 2 :]]


def _separates(mark: str, readings: dict[str, Rows]) -> bool:
    """Whether every row has the mark, unless blanks plainly part the numbers: `1,5 2,5` or `id<tab>1 2 3`."""
    marked, blanked = _late(readings[mark]), _late(readings[BLANKS])
    if not marked or min(map(len, marked)) < 2:
        return False
    words = [word for row in blanked for word in row]
    if len(set(map(len, blanked))) > 1 or any(mark in word and not NUMBER.fullmatch(word) for word in words):
        return True
    counts = [sum(bool(NUMBER.fullmatch(word)) for word in cell.split()) for row in marked for cell in row]
    return sum(count for count in counts if count > 1) < max(counts.count(1), 1)


def _has_no_columns(rows: Rows, separator: str) -> bool:
    """Whether each line of a file of labels is one entry, as `room 1` and `Boston, MA` are."""
    late = _late(rows)
    are_values = [_is_value(cell) for row in late for cell in row]
    if all(are_values) or max(map(len, late)) == 1:
        return False
    firsts = [row[0] for row in late]
    are_numbered = all(re.search(r"\d", first) for first in firsts)
    if separator == BLANKS:  # then only ids make a column of their own
        return not (all(map(FILE_NAME.search, firsts)) or (are_numbered and len(set(firsts)) == len(firsts)))
    has_header = any(len(cells) > 1 and _names_columns(cells, rows) for _, cells in rows[:5])
    has_ids = are_numbered or all(map(FILE_NAME.search, firsts))
    return not (has_header or has_ids or any(NUMBER.fullmatch(cell) for row in late for cell in row))


def _plausibility(rows: Rows, separator: str) -> tuple[float, int]:
    """The right separator leaves the most cells as numbers."""
    late = _late(rows)
    widths = {len(row) for row in late}
    cells = [cell for row in late for cell in row if cell]
    # In a single column, 1,0 is two cells.
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell) and (widths != {1} or "," not in cell)]
    # Of tables with no numbers, prefer one that splits evenly, though not at the space in "sea lion".
    return len(numbers) / max(len(cells), 1), separator != BLANKS and len(widths) == 1 and widths != {1}


def _is_value(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or _FAILED_NUMBER.fullmatch(cell) or cell.lower() in MISSING)


def _is_text(cells: Sequence[str]) -> bool:
    are_codes = all(map(BIT_STRING.fullmatch, cells)) and len(set(map(len, cells))) == 1
    return are_codes or 2 * sum(map(_is_value, cells)) <= len(cells)


def _first_item(rows: Rows, is_text: list[bool]) -> int:
    """In doubt a row is an item: a bad item is reported, but one taken for a title would be lost."""
    header = next((at for at, (_, cells) in enumerate(rows[:5]) if _names_columns(cells, rows)), None)
    for position, (_, cells) in enumerate(rows):
        if all(is_text):  # only a usual heading can tell titles from data
            is_item = len(cells) >= len(is_text) and len(rows) > 1 and position >= (header or 0)
        else:
            numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in cells)
            is_title = len(cells) < len(is_text) - 1 and not NUMBER.fullmatch(cells[0])
            values = [cell for cell, text in zip(cells, is_text, strict=False) if cell and not text]
            is_item = any(map(_is_value, values)) and not (is_title and 2 * numbers <= len(cells))
        if is_item and position != header:
            return position
    raise InputError("it has a header, but no rows of data.")


def _names_columns(cells: list[str], rows: Rows) -> bool:
    """By a usual heading that is not also a value below, or by numbering them as pandas does."""
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell)]
    counted = [str(column) for column in range(len(numbers))]
    if numbers in (counted, sorted(counted)) and (len(numbers) >= 3 or not cells[0]):
        above = takewhile(lambda row: row is not cells, (row for _, row in rows))
        return not any(len(row) == len(cells) and NUMBER.fullmatch(row[-1]) for row in above)
    if len(cells) == 1:
        return is_heading(cells[0]) and sum(cells[0] in row for _, row in rows) == 1
    others = [row for _, row in rows if row != cells]  # joined files repeat their header
    return any(is_heading(cell) and not any(cell in row for row in others) for cell in cells)


def _is_tagged_item(line: str, separator: str, is_text: list[bool]) -> bool:
    """Whether what looks like a comment is an item whose first cell starts with # or %."""
    if not is_text[0] or all(is_text):
        return False
    rows = sample_rows(line, separator) if COMMENT.match(line) and not COMMENT_AMONG_WORDS.match(line) else []
    return any([not NUMBER.fullmatch(cell) for cell in cells] == is_text for _, cells in rows)


def _commented_header(line: str, width: int) -> list[str]:
    """numpy.savetxt writes its header as a comment, with whatever separator its caller typed."""
    if width > 1 and COMMENT.match(line):
        for separator in (*_SEPARATORS, BLANKS):
            for _, cells in sample_rows(line.lstrip("#% "), separator):
                is_named = is_heading(cells[0]) or cells[-1].lower().startswith("label")
                is_prose = separator == BLANKS and all(map(str.isalpha, cells)) and not is_named
                if len(cells) == width and not is_prose:
                    return cells
    return []


def _decimal_mark(rows: Rows, apart: Sequence[object]) -> str:
    with_commas = _numbers_with(",", rows, apart)
    _refuse_if_all_grouped(with_commas, "comma", "a decimal point")
    return "," if with_commas else "."


def _rows_with_points(text: str, first_line: int) -> Rows:
    """The first few such rows of a table with semicolons. Among counts, they may come late."""
    lines = enumerate(text.split("\n")[first_line - 1 :], first_line)
    found = (
        (n, line) for n, line in lines if "." in line and _POINT.search(line) and not COMMENT.match(line)
    )
    return [row for n, line in islice(found, _SAMPLE_LINES) for row in sample_rows(line, ";", n)]


def _numbers_with(mark: str, rows: Rows, apart: Sequence[object]) -> list[tuple[int, str]]:
    return [
        (line, cell)
        for line, cells in rows
        for cell, text in zip(cells, apart, strict=False)
        if mark in cell and not text and NUMBER.fullmatch(cell)
    ]


def _refuse_if_all_grouped(numbers: list[tuple[int, str]], mark_name: str, remedy: str) -> None:
    if numbers and all(re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", cell) for _, cell in numbers):
        line, cell = numbers[0]
        raise InputError(
            f"line {line}: the {mark_name} in {cell!r} may mark decimals or thousands. "
            f"Save numbers with {remedy} and no thousands separator."
        )

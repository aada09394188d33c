"""Text tables as people save them: any usual separator or line end, a BOM, titles, comments, blank rows.

pandas reads the numbers. Python's csv module splits the rows that must keep their line numbers: a table's
first few, a list of items, and the row that a message is about. Neither can tell a title from a header from
data, or `1,5;2,5` from `1,5,2,5`, so `find_layout` does that from the first lines.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, takewhile, zip_longest
from math import isfinite, nan
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_COLUMNS, MAX_LINE_CHARACTERS
from hashbench.datasets.damage import reading
from hashbench.datasets.formats.sources import SourceFile, refuse_impostors
from hashbench.datasets.importing.names import is_heading
from hashbench.datasets.sizes import check_fits

TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".data", ".list"}
BLANKS = " "  # as a separator, any run of spaces and tabs
BIT_STRING = re.compile(r"[01]{8,}")
_SEPARATORS = ("\t", ";", ",", "|")
_BLOCK_CHARACTERS = 2**23
_SAMPLE_LINES, _SAMPLE_CELLS = 60, 200
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?|true|false", re.IGNORECASE)
# Such as 1 234,5 or $5 or 5 kg or #DIV/0!. A column of these is refused, where one of words is set aside.
_FAILED_NUMBER = re.compile(r"\W{0,3}\d[\d\W]{0,40}(\s\w{1,3})?|#[A-Z/0]+[!?]")
_MISSING = {"", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null", "inf", "-inf"}
_COMMENT = re.compile(r'^[ "]{0,20}(?!#N/A|#[A-Z/0]+[!?])[#%].*', re.MULTILINE)
_COMMENT_AMONG_WORDS = re.compile(r'^[ "]{0,20}[#%] .*', re.MULTILINE)  # #sunset may be an id or a label

Rows = list[tuple[int, list[str]]]  # each with its line number


@dataclass(frozen=True)
class Record:
    """A row's cells, by their headings in lower case."""

    line: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Layout:
    """How a table is written."""

    separator: str
    is_text: list[bool]  # of each column
    first_line: int = 1  # of the data
    decimal_mark: str = "."
    header: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Block:
    """Some rows of a table."""

    numbers: NDArray[Any]  # the columns that are not text; integers if all of them are
    texts: dict[int, list[str]]  # by column


@contextmanager
def open_text(file: SourceFile) -> Iterator[Iterator[str]]:
    """The text in blocks of whole lines, each of which ends in a line feed. Errors name the file."""
    with reading(file, "text file"):
        if refuse_impostors(file).startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise InputError("this is a workbook or a zip, not text. Save it as CSV UTF-8.")
        with io.TextIOWrapper(file.open(), encoding="utf-8-sig") as stream:
            try:
                yield _whole_lines(stream)
            except UnicodeDecodeError:
                raise InputError("this is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8).") from None


def _whole_lines(stream: io.TextIOWrapper) -> Iterator[str]:
    while block := stream.read(_BLOCK_CHARACTERS):
        if not block.endswith("\n"):
            last_line = block.rfind("\n") + 1
            block += stream.readline(MAX_LINE_CHARACTERS).removesuffix("\n")
            if len(block) - last_line > MAX_LINE_CHARACTERS:
                raise InputError(f"a line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
            block += "\n"
        if "\0" in block:
            raise InputError("this holds NUL bytes, so is not UTF-8 text. Save it as UTF-8.")
        yield block


def read_text(file: SourceFile) -> str:
    """A whole UTF-8 file, with line feeds for its line ends."""
    with open_text(file) as blocks:
        return "".join(blocks)


def read_list(file: SourceFile, width: int | None = None) -> list[list[str]]:
    """Rows of cells that blanks separate. All must have `width` cells, or else as many as the first."""
    with open_text(file) as blocks:
        rows = list(_rows("".join(blocks), BLANKS))
        for line, cells in rows:
            if len(cells) != (width := width or len(cells)):
                raise InputError(f"line {line} has {len(cells)} cells, not {width}.")
    return [cells for _, cells in rows]


def read_records(file: SourceFile, columns: Sequence[str]) -> list[Record]:
    """The rows under the line that names the most of `columns`. Rows above it are titles.

    A short row is padded with empty cells. The caller decides which columns must be present: every record
    has the same keys.
    """
    with open_text(file) as blocks:
        text = "".join(blocks)
        named = {
            (start, separator): len({cell.lower() for cell in cells}.intersection(columns))
            for start, line in enumerate(text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES])
            for separator in (",", *_SEPARATORS)
            for _, cells in _sample(line, separator)
        }
        if not any(named.values()):
            raise InputError(f"no header row was found. It should name the columns: {', '.join(columns)}.")
        start, separator = max(named, key=named.__getitem__)
        rows = _rows(text.split("\n", start)[-1], separator, start + 1)
        header = _trimmed([cell.lower() for cell in next(rows)[1]])
        if repeated := [name for name in columns if header.count(name) > 1]:
            raise InputError(f"line {start + 1} has two columns called {repeated[0]!r}. Rename one.")
        records = []
        for line, cells in rows:
            if any(cells[len(header) :]):
                raise InputError(
                    f"line {line} has more cells than the header. Quote any text that has {separator!r}."
                )
            if [cell.lower().lstrip("\ufeff") for cell in _trimmed(cells)] != header:  # joined files
                padded = zip(header, cells + [""] * len(header), strict=False)
                records.append(Record(line, {key: cell for key, cell in padded if key}))
    return records


def _rows(text: str, separator: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its line number."""
    lines = list(io.StringIO(text))
    if separator == BLANKS:
        lines = [line.replace("\t", " ").strip(" \n") + "\n" for line in lines]
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    reader, done = read(lines), 0
    try:
        for row in reader:
            if "\n" in "".join(row):
                # A stray quotation mark would swallow rows, so a cell of several lines must be well formed.
                list(read(lines[done : reader.line_num], strict=True))
            if any(cells := [cell.strip() for cell in row]):
                yield first_line + done, cells
            done = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"line {first_line + done} opens a quotation mark and leaves it open ({error})."
        ) from None


def _sample(text: str, separator: str, first_line: int = 1) -> Rows:
    """The rows up to the first fault, for trying a separator."""
    rows = []
    try:
        for line, cells in _rows(text, separator, first_line):
            rows.append((line, _trimmed(cells)))
    except InputError:
        pass
    return rows


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell), 0)]


def find_layout(text: str) -> Layout:
    """From a table's first block of text."""
    body = text.lstrip("\n")
    lines = dict(enumerate(body.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES], len(text) - len(body) + 1))
    if any(line.count(mark) > MAX_COLUMNS for line in lines.values() for mark in (*_SEPARATORS, BLANKS)):
        raise InputError(f"a row has more than the limit of {MAX_COLUMNS:,} columns. Save it as .npy.")
    # Excel may name its separator on a line of its own.
    sample = re.sub(r'(?m)^"?sep=."?$', "", _COMMENT.sub("", "\n".join(lines.values())))
    readings = {mark: _sample(sample, mark, min(lines)) for mark in (*_SEPARATORS, BLANKS)}
    separator = max(readings, key=lambda mark: _plausibility(readings[mark], mark))
    if not (rows := readings[separator]):
        raise InputError("it has no rows of data, or its first row leaves a quotation mark open.")
    width = Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0]
    regular = [cells for _, cells in rows if len(cells) == width]
    is_text = [_is_text(column) for column in zip(*regular[len(regular) // 2 :][:9], strict=True)]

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
    return Layout(separator, is_text, first_line, _decimal_mark(rows[start:], apart), header)


def _plausibility(rows: Rows, separator: str) -> tuple[float, int]:
    """The right separator leaves the most cells as numbers."""
    late = [cells[:_SAMPLE_CELLS] for _, cells in rows[len(rows) // 2 :]]
    widths = {len(row) for row in late}
    cells = [cell for row in late for cell in row if cell]
    # In a single column, 1,0 is two cells.
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell) and (widths != {1} or "," not in cell)]
    # Of tables with no numbers, prefer one that splits evenly, though not at the space in "sea lion".
    return len(numbers) / max(len(cells), 1), separator != BLANKS and len(widths) == 1 and widths != {1}


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _FAILED_NUMBER.fullmatch(cell) or cell.lower() in _MISSING)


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
            numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
            is_title = len(cells) < len(is_text) - 1 and not _NUMBER.fullmatch(cells[0])
            values = [cell for cell, text in zip(cells, is_text, strict=False) if cell and not text]
            is_item = any(map(_is_value, values)) and not (is_title and 2 * numbers <= len(cells))
        if is_item and position != header:
            return position
    raise InputError("it has a header, but no rows of data.")


def _names_columns(cells: list[str], rows: Rows) -> bool:
    """By a usual heading that is not also a value below, or by numbering them as pandas does."""
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    counted = [str(column) for column in range(len(numbers))]
    if numbers in (counted, sorted(counted)) and (len(numbers) >= 3 or not cells[0]):
        above = takewhile(lambda row: row is not cells, (row for _, row in rows))
        return not any(len(row) == len(cells) and _NUMBER.fullmatch(row[-1]) for row in above)
    if len(cells) == 1:
        return is_heading(cells[0]) and sum(cells[0] in row for _, row in rows) == 1
    others = [row for _, row in rows if row != cells]  # joined files repeat their header
    return any(is_heading(cell) and not any(cell in row for row in others) for cell in cells)


def _is_tagged_item(line: str, separator: str, is_text: list[bool]) -> bool:
    """Whether what looks like a comment is an item whose first cell starts with # or %."""
    if not is_text[0] or all(is_text):
        return False
    rows = _sample(line, separator) if _COMMENT.match(line) and not _COMMENT_AMONG_WORDS.match(line) else []
    return any([not _NUMBER.fullmatch(cell) for cell in cells] == is_text for _, cells in rows)


def _commented_header(line: str, width: int) -> list[str]:
    """numpy.savetxt writes its header as a comment, with whatever separator its caller typed."""
    if width > 1 and _COMMENT.match(line):
        for separator in (*_SEPARATORS, BLANKS):
            for _, cells in _sample(line.lstrip("#% "), separator):
                is_named = is_heading(cells[0]) or cells[-1].lower().startswith("label")
                is_prose = separator == BLANKS and all(map(str.isalpha, cells)) and not is_named
                if len(cells) == width and not is_prose:
                    return cells
    return []


def _decimal_mark(rows: Rows, apart: Sequence[object]) -> str:
    with_commas = [
        (line, cell)
        for line, cells in rows
        for cell, text in zip(cells, apart, strict=False)
        if "," in cell and not text and _NUMBER.fullmatch(cell)
    ]
    if with_commas and all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) for _, cell in with_commas):
        line, cell = with_commas[0]
        raise InputError(
            f"line {line}: the comma in {cell!r} may mark decimals or thousands. "
            "Save numbers with a decimal point and no thousands separator."
        )
    return "," if with_commas else "."


def read_blocks(
    first: str, rest: Iterable[str], layout: Layout, as_text: Collection[int] = ()
) -> Iterator[Block]:
    """The items in the blocks that `open_text` gave. Columns in `as_text` stay text, whatever they hold."""
    words = sorted({*as_text, *(column for column, is_text in enumerate(layout.is_text) if is_text)})
    comment = _COMMENT_AMONG_WORDS if layout.is_text[0] else _COMMENT
    line = layout.first_line
    for text in chain([first.split("\n", line - 1)[-1]], rest):
        if "#" in text or "%" in text:
            text = comment.sub("", text)
        if layout.header and max(layout.header, key=len) in text:
            text = "\n".join("" if _repeats_header(row, layout) else row for row in text.split("\n"))
        yield _parse(text, layout, words) or _refuse(text, layout, words, line)
        line += text.count("\n")


def _repeats_header(line: str, layout: Layout) -> bool:
    """As joined files do. A short header of numbers could also be an item."""
    names = list(filter(None, layout.header))
    if not names or (len(names) < 5 and all(map(str.isdigit, names))):
        return False
    text = line.lstrip(f'\ufeff\t "{layout.separator}')
    if not text.startswith(names[0]) or names[-1] not in text[-len(names[-1]) - 20 :]:
        return False
    return [list(filter(None, cells)) for _, cells in _sample(line.lstrip("\ufeff"), layout.separator)] == [
        names
    ]


def _parse(text: str, layout: Layout, words: list[int]) -> Block | None:
    """None if any row or cell is bad."""
    import pandas as pd  # a quarter of a second, which the other formats need not pay

    width, separator = len(layout.is_text), layout.separator
    if separator != BLANKS and any(f"{separator}{end}\n" in text for end in ("", " ", '""')):
        text = "\n".join(_without_empty_cells(line, separator) for line in text.split("\n"))
    check_fits(8 * width * text.count("\n"))
    try:
        # A first row of zeros sets the width: pandas pads shorter rows, and refuses longer ones.
        frame = pd.read_csv(
            io.BytesIO(f"{separator.join('0' * width)}\n{text}".encode()),
            sep=r"\s+" if separator == BLANKS else separator,
            decimal=layout.decimal_mark,
            header=None,
            dtype=dict.fromkeys(words, object) or None,
            na_filter=False,
            skipinitialspace=True,
            low_memory=False,
        ).iloc[1:]
    except pd.errors.ParserError:
        return None
    texts = {column: [cell.strip() for cell in frame.pop(column).tolist()] for column in words}
    if any("\n" in "".join(cells) for cells in texts.values()):
        return None
    kinds = [dtype.kind for dtype in frame.dtypes]
    if set(kinds) == {"i"} or ({"u"} <= set(kinds) <= {"i", "u"} and (frame >= 0).all(axis=None)):
        return Block(frame.to_numpy(np.uint64 if "u" in kinds else np.int64), texts)
    for column, kind in zip(frame.columns, kinds, strict=True):
        if kind not in "iuf":  # such as TRUE, or a typographer's minus sign
            frame[column] = [
                _number(str(cell).strip(), layout.decimal_mark) for cell in frame[column].tolist()
            ]
    numbers = frame.to_numpy(np.float64)
    return Block(numbers, texts) if np.isfinite(numbers).all() else None


def _without_empty_cells(line: str, separator: str) -> str:
    while (line := line.rstrip(f"{separator} ")).endswith(f'{separator}""'):
        line = line[:-2]
    return "" if line == '""' else line


def _number(cell: str, decimal_mark: str) -> float:
    """NaN unless it is one."""
    if not _NUMBER.fullmatch(cell) or {".": ",", ",": "."}[decimal_mark] in cell:
        return nan
    return float({"true": "1", "false": "0"}.get(cell.lower(), cell).replace("−", "-").replace(",", "."))


def _refuse(text: str, layout: Layout, words: list[int], first_line: int) -> NoReturn:
    """Find what pandas could not read, and say where it is."""
    width = len(layout.is_text)
    numeric = sorted(set(range(width)).difference(words))
    for line, cells in _rows(text, layout.separator, first_line):
        if len(cells) <= max(numeric, default=0) or any(cells[width:]):
            raise InputError(
                f"line {line} has {len(cells)} cells, but other rows have {width}. Is it cut short?"
            )
        if "\n" in "".join(cells):
            raise InputError(
                f"line {line} has a line break within quotation marks. Keep an item to one line."
            )
        for column in numeric:
            if isfinite(_number(cell := cells[column], layout.decimal_mark)):
                continue
            if cell.lower() in _MISSING:
                found = repr(cell) if cell else "an empty cell"
                cause = f"{found} is a missing value. Fill it in or remove the item."
            elif layout.decimal_mark == "," and "." in cell:
                cause = f"{cell!r} has a point, but other numbers have a decimal comma. Use one decimal mark."
            else:
                cause = f"{cell[:40]!r} is not a number. Write numbers plainly, such as 1234.5."
            raise InputError(f"line {line}, column {column + 1}: {cause}")
    raise InputError(
        f"a row from line {first_line} on has stray quotation marks or blanks. Save it again as CSV."
    )

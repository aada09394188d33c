"""Text tables as people save them: any usual separator or line end, a BOM, titles, comments, blank rows.

NumPy reads plain whole numbers at twice the speed of pandas, which reads the rest. Python's csv module splits
the rows that must keep their line numbers: a table's first few, a list of items, and the row that a message
is about.
"""

import csv
import io
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from math import isfinite, nan
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_LINE_CHARACTERS
from hashbench.datasets.damage import reading
from hashbench.datasets.formats.sources import SourceFile, refuse_impostors
from hashbench.datasets.sizes import check_fits

TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".data", ".list"}
BLANKS = " "  # as a separator, any run of spaces and tabs
BIT_STRING = re.compile(r"[01]{8,}")
_BLOCK_CHARACTERS = 2**23
NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?|true|false", re.IGNORECASE)
MISSING = {"", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null", "inf", "-inf"}
COMMENT = re.compile(r'^[ "]{0,20}(?!#N/A|#[A-Z/0]+[!?])[#%].*', re.MULTILINE)
COMMENT_AMONG_WORDS = re.compile(r'^[ "]{0,20}[#%] .*', re.MULTILINE)  # #sunset may be an id or a label

Rows = list[tuple[int, list[str]]]  # each with its line number


@dataclass(frozen=True)
class Layout:
    """How a table is written."""

    separator: str
    is_text: list[bool]  # of each column
    first_line: int = 1  # of the data
    decimal_mark: str = "."
    header: list[str] = field(default_factory=list)
    ends_empty: bool = False  # whether every row ends in a separator, as if a last column were empty


@dataclass(frozen=True)
class Block:
    """Some rows of a table."""

    numbers: NDArray[Any]  # the columns that are not text; integers if all of them are
    texts: dict[int, list[str]]  # by column


@contextmanager
def open_text(file: SourceFile, block_characters: int | None = None) -> Iterator[Iterator[str]]:
    """The text in blocks of whole lines, each of which ends in a line feed. Errors name the file."""
    with reading(file, "text file"):
        if refuse_impostors(file).startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise InputError("this is a workbook or a zip, not text. Save it as CSV UTF-8.")
        with io.TextIOWrapper(file.open(), encoding="utf-8-sig") as stream:
            try:
                yield _whole_lines(stream, block_characters or _BLOCK_CHARACTERS)
            except UnicodeDecodeError:
                raise InputError("this is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8).") from None


def _whole_lines(stream: io.TextIOWrapper, size: int) -> Iterator[str]:
    while block := stream.read(size):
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
        rows = list(split_rows("".join(blocks), BLANKS))
        for line, cells in rows:
            if len(cells) != (width := width or len(cells)):
                raise InputError(f"line {line} has {len(cells)} cells, not {width}.")
    return [cells for _, cells in rows]


def split_rows(text: str, separator: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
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


def sample_rows(text: str, separator: str, first_line: int = 1) -> Rows:
    """The rows up to the first fault, for trying a separator."""
    rows = []
    try:
        for line, cells in split_rows(text, separator, first_line):
            rows.append((line, trimmed(cells)))
    except InputError:
        pass
    return rows


def trimmed(cells: list[str]) -> list[str]:
    """The cells without any empty ones at the end."""
    return cells[: next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell), 0)]


def read_blocks(
    first: str, rest: Iterable[str], layout: Layout, as_text: Collection[int] = ()
) -> Iterator[Block]:
    """The items in the blocks that `open_text` gave. Columns in `as_text` stay text, whatever they hold."""
    words = sorted({*as_text, *(column for column, is_text in enumerate(layout.is_text) if is_text)})
    comment = COMMENT_AMONG_WORDS if layout.is_text[0] else COMMENT
    line = layout.first_line
    for text in chain([first.split("\n", line - 1)[-1]], rest):
        if "#" in text or "%" in text:
            text = comment.sub("", text)
        if layout.header and max(layout.header, key=len) in text:
            text = "\n".join("" if _repeats_header(row, layout) else row for row in text.split("\n"))
        n_lines = text.count("\n")
        check_fits(8 * len(layout.is_text) * n_lines)
        yield _parse(text, layout, words) or _refuse(text, layout, words, line)
        line += n_lines


def _repeats_header(line: str, layout: Layout) -> bool:
    """As joined files do. A short header of numbers could also be an item."""
    names = list(filter(None, layout.header))
    if not names or (len(names) < 5 and all(map(str.isdigit, names))):
        return False
    text = line.lstrip(f'\ufeff\t "{layout.separator}')
    if not text.startswith(names[0]) or names[-1] not in text[-len(names[-1]) - 20 :]:
        return False
    return [
        list(filter(None, cells)) for _, cells in sample_rows(line.lstrip("\ufeff"), layout.separator)
    ] == [names]


def _parse(text: str, layout: Layout, words: list[int]) -> Block | None:
    """None if any row or cell is bad."""
    width, separator = len(layout.is_text), layout.separator
    if separator != BLANKS and any(f"{separator}{end}\n" in text for end in ("", " ", '""')):
        text = "\n".join(_without_empty_cells(line, separator) for line in text.split("\n"))
    if not words and layout.decimal_mark not in text and (whole := _whole_numbers(text, layout)):
        return whole

    import pandas as pd  # a quarter of a second, which the other formats need not pay

    # Before pandas 3.1, the default parser may miss a number's last bit. Later, the option is deprecated.
    is_exact = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
    exactly: dict[str, Any] = {} if is_exact else {"float_precision": "round_trip"}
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
            **exactly,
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


def _whole_numbers(text: str, layout: Layout) -> Block | None:
    """None unless the rows are full, and hold nothing else."""
    if not text.isascii():  # NumPy takes some other characters for digits
        return None
    lines, delimiter = text.split("\n"), None if layout.separator == BLANKS else layout.separator
    # NumPy only warns of a block with no rows and, before 2.3, of a number that it has to round.
    with warnings.catch_warnings(action="error"), suppress(ValueError, Warning):
        numbers = np.loadtxt(lines, np.int64, comments=None, delimiter=delimiter, ndmin=2)
        return Block(numbers, {}) if numbers.shape[1] == len(layout.is_text) else None
    return None


def _without_empty_cells(line: str, separator: str) -> str:
    while (line := line.rstrip(f"{separator} ")).endswith(f'{separator}""'):
        line = line[:-2]
    return "" if line == '""' else line


def _number(cell: str, decimal_mark: str) -> float:
    """NaN unless it is one."""
    if not NUMBER.fullmatch(cell) or {".": ",", ",": "."}[decimal_mark] in cell:
        return nan
    return float({"true": "1", "false": "0"}.get(cell.lower(), cell).replace("−", "-").replace(",", "."))


def _refuse(text: str, layout: Layout, words: list[int], first_line: int) -> NoReturn:
    """Find what pandas could not read, and say where it is."""
    width = len(layout.is_text)
    numeric = sorted(set(range(width)).difference(words))
    for line, cells in split_rows(text, layout.separator, first_line):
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
            if cell.lower() in MISSING:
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

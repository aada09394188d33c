"""Delimited text as people save it: any usual separator or line end, a BOM, titles and blank rows."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_LINE_CHARACTERS
from hashbench.datasets.damage import reading
from hashbench.datasets.formats.sources import SourceFile, refuse_impostors

SEPARATORS = ("\t", ";", ",", "|")
_BLOCK_CHARACTERS = 2**22


@dataclass(frozen=True)
class Record:
    line: int
    cells: dict[str, str]


@contextmanager
def open_text(file: SourceFile) -> Iterator[Iterator[str]]:
    """The text in blocks of whole lines, each of which ends in a line feed. Errors name the file."""
    with reading(file, "text file"):
        if refuse_impostors(file).startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise InputError("this is a workbook or a zip, not text. Save it as CSV UTF-8.")
        with io.TextIOWrapper(file.open(), encoding="utf-8-sig") as stream:
            try:
                yield _blocks(stream)
            except UnicodeDecodeError:
                raise InputError("this is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8).") from None


def _blocks(stream: io.TextIOWrapper) -> Iterator[str]:
    while block := stream.read(_BLOCK_CHARACTERS):
        ending = "" if block.endswith("\n") else stream.readline(MAX_LINE_CHARACTERS)
        if len(ending) == MAX_LINE_CHARACTERS:
            raise InputError(f"a line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
        block += ending
        if "\0" in block:
            raise InputError("this holds NUL bytes, so is not UTF-8 text. Save it as UTF-8.")
        yield block if block.endswith("\n") else block + "\n"


def split_rows(
    text: str, separator: str, first_line: int = 1, *, lenient: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its line number. A space as `separator` means any run of blanks.

    `lenient` is for trying a separator on a sample: the rows then just end at the first fault.
    """
    lines = list(io.StringIO(text))
    if separator == " ":
        lines = [line.replace("\t", " ").strip(" \n") + "\n" for line in lines]
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    reader, has_quotes, done = read(lines), '"' in text, 0
    try:
        for row in reader:
            if has_quotes and any("\n" in cell for cell in row):
                # A stray quotation mark would swallow rows, so a cell of several lines must be well formed.
                list(read(lines[done : reader.line_num], strict=True))
            if any(cells := [cell.strip() for cell in row]):
                yield first_line + done, cells
            done = reader.line_num
    except csv.Error as error:
        if lenient:
            return
        raise InputError(
            f"line {first_line + done} opens a quotation mark and leaves it open ({error})."
        ) from None


def read_records(file: SourceFile, columns: Sequence[str]) -> list[Record]:
    """The rows under the first line that names any of `columns`, keyed by its cells in lower case.

    Rows above it are titles. A short row is padded with empty cells. The caller decides which columns must
    be present: every record has the same keys.
    """
    with open_text(file) as blocks:
        text = "".join(blocks)
        start, separator = _find_header(text.split("\n", 50)[:50], columns)
        rows = split_rows(text.split("\n", start)[-1], separator, start + 1)
        header = [cell.lower() for cell in next(rows)[1]]
        if repeated := [name for name in columns if header.count(name) > 1]:
            raise InputError(f"line {start + 1} has two columns called {repeated[0]!r}. Rename one.")
        records = []
        for line, cells in rows:
            if any(cells[max(index for index, name in enumerate(header) if name) + 1 :]):
                raise InputError(
                    f"line {line} has more cells than the header. Quote any text that has {separator!r}."
                )
            if [cell.lower() for cell in cells] != header:  # joined files repeat their header
                padded = cells + [""] * len(header)
                records.append(
                    Record(line, {key: cell for key, cell in zip(header, padded, strict=False) if key})
                )
    return records


def _find_header(lines: list[str], columns: Sequence[str]) -> tuple[int, str]:
    """The line and separator that name the most columns; of equals, the first."""
    best, most = (0, ""), 0
    for number, line in enumerate(lines):
        for separator in (",", *SEPARATORS):
            named = {cell.lower() for _, cells in split_rows(line, separator, lenient=True) for cell in cells}
            if (count := len(named.intersection(columns))) > most:
                best, most = (number, separator), count
    if not most:
        raise InputError(f"no header row was found. It should name the columns: {', '.join(columns)}.")
    return best

"""A table's columns, sorted into features, ids, labels and a split's names."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hashbench.core.errors import InputError
from hashbench.datasets.damage import reading
from hashbench.datasets.formats.parquet import read_parquet
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.formats.text import BIT_STRING, NUMBER, Layout, open_text, read_blocks
from hashbench.datasets.importing.giveaways import FEWEST_ROWS
from hashbench.datasets.importing.layout import FILE_NAME, find_layout
from hashbench.datasets.importing.names import SURE, is_heading, parse_heading, parse_name
from hashbench.datasets.sizes import check_fits

_SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}
_CLASS_NUMBERS = (re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?"), re.compile(r"[-+]?\d+,0+"))
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*([eE]-\d+|[eE]\+?0+)?")
_ZERO = re.compile(r"-?0([.,]0*)?([eE][-+]?0+)?|false", re.IGNORECASE)
_MARK = re.compile(r"[-+]?[01]([.,]0*)?([eE][-+]?0+)?|true|false", re.IGNORECASE)

# Given the columns that must stay text: the numbers of all the others, and the text by column.
_Reader: TypeAlias = Callable[[Collection[int]], tuple[NDArray[Any], dict[int, list[str]]]]


@dataclass(frozen=True)
class TableOptions:
    """What is known of a table before it is read."""

    label_column: str | None = None  # a heading, a number from 1, `first` or `last`
    features: Collection[str] = ()  # headings in lower case, or numbers, of columns that are surely features
    holds_labels: bool = False  # whether the whole file is named as the labels
    labels_are_elsewhere: bool = False  # whether another file is


@dataclass
class Table:
    """A table's variables: `stem` for its numbers, and `stem.heading` for each other column."""

    variables: dict[str, NDArray[Any]] = field(default_factory=dict)
    headings: list[str] = field(default_factory=list)  # of the numbers' columns, if there is a header
    positions: list[int] = field(default_factory=list)  # of those columns in the file, from 1
    label_column: str | None = None  # the variable that --label-column picked
    has_vectors: bool = False  # whether a column holds a vector for each item
    notes: list[str] = field(default_factory=list)


def read_table(file: SourceFile, stem: str, options: TableOptions | None = None) -> Table:
    """Read a table of text."""
    options = options or TableOptions()
    with open_text(file) as texts:
        layout = find_layout(next(texts, ""), of_labels=options.holds_labels)

    def read(as_text: Collection[int]) -> tuple[NDArray[Any], dict[int, list[str]]]:
        pieces, held = [], 0
        cells: dict[int, list[str]] = {}
        with open_text(file) as texts:
            for block in read_blocks(next(texts, ""), texts, layout, as_text):
                pieces.append(block.numbers)
                check_fits(held := held + 2 * block.numbers.nbytes)
                for column, values in block.texts.items():
                    cells.setdefault(column, []).extend(values)
        return _joined(pieces), cells

    with reading(file, "text file"):
        return _sort_columns(file, stem, layout, read, options)


def read_parquet_table(file: SourceFile, stem: str, options: TableOptions) -> Table:
    """Read a Parquet file. Without a column of vectors, it is taken as the same table in text would be."""
    with reading(file, "Parquet file"):
        columns = read_parquet(file)
        arrays = list(columns.values())
        layout = Layout(
            "", is_text=[array.dtype.kind not in "biuf" for array in arrays], header=list(columns)
        )
        chosen = _find_column(layout, options.label_column)
        are_labels = [at == chosen or parse_heading(name).is_labels for at, name in enumerate(columns)]
        if any(
            array.ndim == 2 and not is_labels for array, is_labels in zip(arrays, are_labels, strict=True)
        ):
            names = [f"{stem}.{'labels' if at == chosen else name}" for at, name in enumerate(columns)]
            values = [
                _class_lists(array) if is_labels else array
                for array, is_labels in zip(arrays, are_labels, strict=True)
            ]
            picked = None if chosen is None else names[chosen]
            return Table(dict(zip(names, values, strict=True)), label_column=picked, has_vectors=True)

        def read(as_text: Collection[int]) -> tuple[NDArray[Any], dict[int, list[str]]]:
            is_apart = [at in as_text or is_text for at, is_text in enumerate(layout.is_text)]
            numbers = [array for array, apart in zip(arrays, is_apart, strict=True) if not apart]
            cells = {at: list(map(str, arrays[at].tolist())) for at, apart in enumerate(is_apart) if apart}
            return np.column_stack(numbers) if numbers else np.empty((len(arrays[0]), 0)), cells

        return _sort_columns(file, stem, layout, read, options)


def _class_lists(labels: NDArray[Any]) -> NDArray[Any]:
    """Lists of equal length are a label matrix only if they hold nothing but 0 and 1."""
    if labels.ndim == 1 or np.isin(labels, (-1, 0, 1)).all():
        return labels
    return np.fromiter(labels.tolist(), dtype=object, count=len(labels))


def _sort_columns(file: SourceFile, stem: str, layout: Layout, read: _Reader, options: TableOptions) -> Table:
    def heading(column: int) -> str:
        return layout.header[column] if layout.header else ""

    def is_vouched(column: int) -> bool:
        return heading(column).lower() in options.features or str(column + 1) in options.features

    chosen = _find_column(layout, options.label_column)
    picked = set() if chosen is None else {chosen}
    headed = {at for at, name in enumerate(layout.header) if is_heading(name) or (at == 0 and not name)}
    apart = {column for column in headed if not is_vouched(column)} - picked
    numbers, cells = read(apart | picked)
    if words := {
        column for column in apart if _is_only_a_word(heading(column), cells[column], numbers, options)
    }:
        numbers, cells = read(apart - words | picked)
    if (
        cells.get(0)
        and cells[0][-1].lower().rstrip(":") in _SUMMARY_WORDS
        and cells[0].count(cells[0][-1]) == 1
    ):
        raise InputError(f"its last row, {cells[0][-1]!r}, is a summary and not an item. Delete that row.")

    table = Table()
    kept = [column for column in range(len(layout.is_text)) if column not in cells]
    if layout.separator and any(name.isdigit() for name in layout.header):
        table.notes.append(
            f"{file}: the row above line {layout.first_line} numbers the columns, so is a header."
        )
    is_counter = len(kept) > 1 and len(numbers) >= FEWEST_ROWS and (np.diff(numbers[:, 0]) == 1).all()
    if is_counter and not is_vouched(kept[0]):
        table.notes.append(f"{file}: the first column of numbers only counts the rows, so is left out.")
        numbers, kept = numbers[:, 1:], kept[1:]
    table.headings = [heading(column) for column in kept] if layout.header else []
    table.positions = [column + 1 for column in kept]
    if kept:
        table.variables[stem] = numbers
    for column, values in cells.items():
        if not kept and column != chosen and not is_heading(heading(column)) and _are_codes(values):
            table.variables[stem] = _code_matrix(values)
            continue
        name = f"{stem}.{'labels' if column == chosen else _column_name(heading(column), column, values)}"
        if len(layout.is_text) == 1 and not is_heading(heading(column)):
            name = stem
        if name in table.variables:
            raise InputError(f"two columns are both called {name.rpartition('.')[2]!r}. Rename one.")
        if not parse_name(name).is_labels and all(map(_FRACTION.fullmatch, values[:9])):
            raise InputError(
                f"column {heading(column) or column + 1} is not headed as a feature, but holds fractions. "
                f"Add --keep-column {column + 1} if it is one, or else delete it."
            )
        is_unnamed = not (
            is_heading(heading(column)) or parse_name(name).is_labels or parse_name(name).is_ids
        )
        if is_unnamed and layout.is_text[column] and 2 * sum(map(_is_plain_number, values)) >= len(values):
            word = next(cell for cell in [*values, ""] if not _is_plain_number(cell))
            raise InputError(
                f"column {heading(column) or column + 1} mixes numbers with words, such as {word!r}."
            )
        table.variables[name] = _column_values(values, name)
        if column == chosen:
            table.label_column = name
            table.notes.append(f"{file}: the labels are column {column + 1} of {len(layout.is_text)}.")
    return table


def _is_plain_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) and not BIT_STRING.fullmatch(cell)


def _is_only_a_word(heading: str, cells: list[str], numbers: NDArray[Any], options: TableOptions) -> bool:
    """Whether a usual heading, such as `path`, here names a class, a tag or a word like its neighbours."""
    name, distinct = parse_heading(heading), set(cells)
    if not numbers.size or not heading or name.rank("fold") == SURE:
        return False
    zeros = set(filter(_ZERO.fullmatch, distinct))
    is_mostly_zero = 2 * sum(cell in zeros for cell in cells) > len(cells)
    if len(cells) <= 2 or not (is_mostly_zero or all(map(_MARK.fullmatch, distinct))):
        return False
    if name.is_ids:  # which would differ from item to item
        return True
    # Two classes are 0 and 1 too, so the labels must be known to be somewhere else.
    is_like_neighbours = 2 * np.count_nonzero(np.isin(numbers, (-1, 0, 1))) > numbers.size
    if options.holds_labels:
        return bool(is_like_neighbours) and name.word not in ("label", "labels")
    return bool(is_like_neighbours) and (options.labels_are_elsewhere or options.label_column is not None)


def _joined(pieces: list[NDArray[Any]]) -> NDArray[Any]:
    """Doubles, unless those would round whole numbers, as they would codes that are packed in 64 bits."""
    filled = [piece for piece in pieces if piece.size]
    if filled and all(piece.dtype.kind in "iu" for piece in filled):
        low, high = min(int(piece.min()) for piece in filled), max(int(piece.max()) for piece in filled)
        if max(-low, high) > 2**53 and (low >= 0 or high < 2**63):
            return np.concatenate(pieces, dtype=np.int64 if low < 0 else np.uint64, casting="unsafe")
    return np.concatenate(pieces, out=np.empty((sum(map(len, pieces)), pieces[0].shape[1])))


def _are_codes(cells: list[str]) -> bool:
    return 2 * sum(bool(BIT_STRING.fullmatch(cell)) for cell in cells) > len(cells)


def _code_matrix(cells: list[str]) -> NDArray[np.uint8]:
    for row, cell in enumerate(cells, 1):
        if len(cell) != len(cells[0]) or not BIT_STRING.fullmatch(cell):
            raise InputError(f"code {row:,} is not {len(cells[0])} digits of 0 or 1, as the first is.")
    return (np.frombuffer("".join(cells).encode(), np.uint8) - ord("0")).reshape(len(cells), -1)


def _find_column(layout: Layout, wanted: str | None) -> int | None:
    """The column that --label-column names. None if the table has no such heading."""
    if wanted is None:
        return None
    headings, width = [name.lower() for name in layout.header], len(layout.is_text)
    place = {"first": "1", "last": "-1"}.get(wanted.lower(), wanted)
    if not re.fullmatch(r"-?\d{1,9}", place):
        return headings.index(wanted.lower()) if wanted.lower() in headings else None
    if not 1 <= abs(int(place)) <= width:
        raise InputError(f"it has columns 1 to {width}, and no column {wanted}.")
    column = int(place) - 1 if int(place) > 0 else width + int(place)
    may_be_a_feature = not layout.is_text[column] and not (headings and is_heading(headings[column]))
    if int(place) < 0 and layout.ends_empty and may_be_a_feature:
        raise InputError(
            "its last column is empty in every row. Fill in the labels. "
            f"If they are the column before it, give --label-column {column + 1}."
        )
    return column


def _column_name(heading: str, column: int, cells: list[str]) -> str:
    if is_heading(heading):
        return parse_heading(heading).stem
    # Paths repeat where a photo has a row for each of its captions.
    if column == 0 and (len(set(cells)) == len(cells) or all(map(FILE_NAME.search, cells))):
        return "id"
    return heading or f"column{column + 1}"


def _column_values(cells: list[str], variable: str) -> NDArray[Any]:
    """Class numbers as numbers. Labels as text stay whole until those of all parts can be read together."""
    check_fits(4 * len(cells) * max(map(len, cells), default=0))
    name = parse_name(variable)
    are_labels = name.is_labels and not (name.is_class_names and len(set(cells)) == len(cells))
    if are_labels and not any(cells):
        raise InputError(f"{variable} is empty for every item. Fill in the labels, or delete it.")
    if are_labels and any(all(map(form.fullmatch, cells)) for form in _CLASS_NUMBERS):
        return np.array([float(cell.replace(",", ".")) for cell in cells])
    return np.array(cells, dtype=str)

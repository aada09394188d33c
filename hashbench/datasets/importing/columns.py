"""What a column is: an id, a label, a split's name or a feature. Every command asks here."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Indices, Matrix, View, blocks_of, dense, row_blocks
from hashbench.core.errors import InputError
from hashbench.datasets.dataset import ROLES, Split
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.formats.text import BIT_STRING, Layout, find_layout, open_text, read_blocks
from hashbench.datasets.importing.names import PARTS, WHOLE, is_heading, parse_name, split_words
from hashbench.datasets.sizes import check_fits

_SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}
_NOT_CLASSES = {"?", "na", "n/a", "#n/a", "nan", "null", "<na>"}
_CLASS_NUMBERS = (re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?"), re.compile(r"[-+]?\d+,0+"))
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*([eE]-\d+|[eE]\+?0+)?")
_LIST = re.compile(r"(?:c|set|list|array|frozenset)?[\[({](.*)[\])}]", re.DOTALL)
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")
_MARKS = {
    mark: mark[0] in "1Tt" for mark in ("0", "1", "0.", "1.", "0.0", "1.0", "False", "True", "false", "true")
}
_FEWEST_ROWS = 10  # in fewer, a feature may count the rows or follow the labels by chance
_FEWEST_SCATTERED_IDS = 50  # the same, for whole numbers that merely all differ


@dataclass
class Table:
    """A text file's variables: `stem` for its numbers, and `stem.heading` for each other column."""

    variables: dict[str, NDArray[Any]] = field(default_factory=dict)
    headings: list[str] = field(default_factory=list)  # of the numbers' columns, if there is a header
    positions: list[int] = field(default_factory=list)  # of those columns in the file, from 1
    label_column: str | None = None  # the variable that --label-column picked
    notes: list[str] = field(default_factory=list)


def read_table(
    file: SourceFile, stem: str, label_column: str | None = None, features: Collection[str] = ()
) -> Table:
    """A CSV or whitespace table.

    `label_column` is a heading, a number from 1, `first` or `last`. `features` has the headings or numbers of
    columns that are features, whatever they look like.
    """
    vouched = {name.lower() for name in features}
    with open_text(file) as texts:
        layout = find_layout(first := next(texts, ""))
        chosen = _find_column(layout, label_column)
        apart = {
            column
            for column, name in enumerate(layout.header)
            if (is_heading(name) or (column == 0 and not name))
            and vouched.isdisjoint([name.lower(), str(column + 1)])
        }
        pieces, held = [], 0
        cells: dict[int, list[str]] = {}
        for block in read_blocks(first, texts, layout, apart if chosen is None else apart | {chosen}):
            pieces.append(block.numbers)
            check_fits(held := held + 2 * block.numbers.nbytes)
            for column, values in block.texts.items():
                cells.setdefault(column, []).extend(values)
        if cells.get(0) and cells[0][-1].lower().rstrip(":") in _SUMMARY_WORDS:
            raise InputError(
                f"its last row, {cells[0][-1]!r}, is a summary and not an item. Delete that row."
            )

        table, numbers = Table(), _joined(pieces)
        kept = [column for column in range(len(layout.is_text)) if column not in cells]
        if any(name.isdigit() for name in layout.header):
            table.notes.append(
                f"{file}: the row above line {layout.first_line} numbers the columns, so is a header."
            )
        is_counter = len(kept) > 1 and len(numbers) >= _FEWEST_ROWS and (np.diff(numbers[:, 0]) == 1).all()
        if is_counter and vouched.isdisjoint(
            [str(kept[0] + 1), *map(str.lower, layout.header[kept[0] :][:1])]
        ):
            table.notes.append(f"{file}: the first column of numbers only counts the rows, so is left out.")
            numbers, kept = numbers[:, 1:], kept[1:]
        table.headings = [layout.header[column] for column in kept] if layout.header else []
        table.positions = [column + 1 for column in kept]
        if kept:
            table.variables[stem] = numbers
        for column, values in cells.items():
            heading = layout.header[column] if layout.header else ""
            if not kept and column != chosen and not is_heading(heading) and _are_codes(values):
                table.variables[stem] = _code_matrix(values)
                continue
            name = f"{stem}.{'labels' if column == chosen else _column_name(heading, column, values)}"
            if len(layout.is_text) == 1 and not is_heading(heading):
                name = stem
            if name in table.variables:
                raise InputError(f"two columns are both called {name.rpartition('.')[2]!r}. Rename one.")
            if not parse_name(name).is_labels and all(map(_FRACTION.fullmatch, values[:9])):
                raise InputError(
                    f"column {heading or column + 1} is not headed as a feature, but holds fractions. "
                    f"Add --keep-column {column + 1} if it is one, or else delete it."
                )
            table.variables[name] = _column_values(values, name, f"{file}: column {heading or column + 1}")
            if column == chosen:
                table.label_column = name
                table.notes.append(f"{file}: the labels are column {column + 1} of {len(layout.is_text)}.")
    return table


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
    """None if the table has no such heading."""
    if wanted is None:
        return None
    headings, width = [name.lower() for name in layout.header], len(layout.is_text)
    place = {"first": "1", "last": "-1"}.get(wanted.lower(), wanted)
    if not re.fullmatch(r"-?\d{1,9}", place):
        return headings.index(wanted.lower()) if wanted.lower() in headings else None
    if not 1 <= abs(int(place)) <= width:
        raise InputError(f"it has columns 1 to {width}, and no column {wanted}.")
    return int(place) - 1 if int(place) > 0 else width + int(place)


def _column_name(heading: str, column: int, cells: list[str]) -> str:
    if is_heading(heading):
        return "_".join(split_words(heading))
    if column == 0 and len(set(cells)) == len(cells):
        return "id"
    return heading or f"column{column + 1}"


def _column_values(cells: list[str], variable: str, place: str) -> NDArray[Any]:
    check_fits(4 * len(cells) * max(map(len, cells), default=0))
    name = parse_name(variable)
    if not name.is_labels or (name.is_class_names and len(set(cells)) == len(cells)):
        return np.array(cells, dtype=str)
    if any(all(map(form.fullmatch, cells)) for form in _CLASS_NUMBERS):
        return np.array([float(cell.replace(",", ".")) for cell in cells])
    return label_array(cells, place)


def label_array(cells: Sequence[str], place: str) -> NDArray[Any]:
    """What `parse_labels` reads, as a vector of text or, if any item has several labels, of lists."""
    labels = parse_labels(cells, place)
    if not any(labels):
        raise InputError(f"{place} is empty for every item. Fill in the labels, or delete it.")
    if max(map(len, labels)) > 1:
        return np.fromiter(labels, dtype=object, count=len(labels))
    return np.array(["".join(names) for names in labels], dtype=str)


def parse_labels(cells: Sequence[str], place: str) -> list[list[str]]:
    """Each item's labels: from `sky|water`, `sky, water`, `['sky', 'water']`, `3 7` or `[0, 1, 1]`.

    An empty cell has none. Spellings that would silently make more classes are refused, naming `place`.
    """
    spellings = {cell: cell.strip() for cell in dict.fromkeys(cells)}
    are_lists = all(_LIST.fullmatch(text) for text in spellings.values() if text)
    parsed = {cell: _list_entries(text) if are_lists else _entries(text) for cell, text in spellings.items()}
    lengths = {len(names) for names in parsed.values()}
    classes = {name for names in parsed.values() for name in names}
    if len(lengths) == 1 and (width := max(lengths)) > 1 and classes <= _MARKS.keys():
        digits = len(str(width - 1))  # so that the classes sort as their columns do
        return [[f"{at:0{digits}}" for at, mark in enumerate(parsed[cell]) if _MARKS[mark]] for cell in cells]
    if missing := sorted(name for name in classes if name.lower() in _NOT_CLASSES):
        raise InputError(
            f"{place}: {sum(missing[0] in parsed[cell] for cell in cells):,} items have the label "
            f"{missing[0]!r}, which would count as a class. Leave the cell empty for an item with no label."
        )
    if not are_lists and (stray := sorted(name for name in classes if re.match(r"[\[({]['\"]", name))):
        raise InputError(f"{place}: {stray[0]!r} starts a list, but not every cell is one. Write all alike.")
    if not are_lists and max(lengths, default=0) <= 1:
        _refuse_joined_labels(classes, place)
    refuse_near_repeats(sorted(classes), place)
    return [list(parsed[cell]) for cell in cells]


def _entries(text: str) -> list[str]:
    separator = r"\s+" if re.fullmatch(r"[\d.\s]+", text) else "[|;,]"
    return [name for entry in re.split(separator, text) if (name := " ".join(entry.split()))]


def _list_entries(text: str) -> list[str]:
    """As Python, NumPy, JSON, R or PostgreSQL writes a list."""
    if quoted := _QUOTED.findall(text):
        return [name for single, double in quoted if (name := (single or double).strip())]
    return _entries(re.sub(r"np\.\w+|^\w+(?=\()|[\[\](){}]", "", text))


def _refuse_joined_labels(classes: set[str], place: str) -> None:
    """`sky water` is two labels and `plant life` is one. Only the other labels can show which."""
    words = {name: re.split(r"[\s/+&]+", name) for name in sorted(classes)}
    uses = Counter(word for pieces in words.values() for word in set(pieces))
    shared = [
        name for name, pieces in words.items() if len(pieces) > 1 and min(map(uses.__getitem__, pieces)) > 1
    ]
    of_classes = [name for name in shared if classes.issuperset(words[name])]
    if of_classes or 2 * len(shared) > len(classes):
        name = (of_classes or shared)[0]
        raise InputError(
            f"{place}: {name!r} may be one class or several labels. "
            f"Write several as {'|'.join(words[name])}, and one as {'_'.join(words[name])}."
        )


def refuse_near_repeats(classes: Sequence[str], place: str) -> None:
    """Refuse classes such as Cat and cat. Single letters may differ in case."""
    first_spelling: dict[str, str] = {}
    for name in classes:
        other = first_spelling.setdefault(name.casefold(), name)
        if other != name and len(name) > 1:
            raise InputError(
                f"{place}: the labels {other!r} and {name!r} differ only in letter case. "
                "Spell them alike if they are one class, or rename one."
            )


def parse_split(cells: Sequence[str], place: str) -> Split:
    """The split that a column of names gives. Rows for validation are in no role."""
    parts = np.array([PARTS.get(cell.strip().lower(), WHOLE) for cell in cells])
    if WHOLE in parts or "query" not in parts:
        found = f"it has {cells[parts.tolist().index(WHOLE)]!r}" if WHOLE in parts else "no row is a query"
        raise InputError(f"{place} must say train, query or database, but {found}.")
    train, query, database = (np.flatnonzero(parts == role) for role in ROLES)
    if not len(train) and not len(database):
        raise InputError(f"{place} must say train, query or database, but every row is held out.")
    return Split(train if len(train) else database, query, database if len(database) else train)


def find_giveaway(
    features: View, labels: Matrix, ignored: Sequence[int] = ()
) -> tuple[list[int], str] | None:
    """Columns that are ids or labels rather than features, and what is wrong with them.

    Either lets a method score without looking at the item, since files are often sorted by class. A view
    that consists of such columns is taken to be meant so.
    """
    columns = np.delete(np.arange(features.shape[1]), list(ignored))
    if features.shape[0] < _FEWEST_ROWS or len(columns) < 2:
        return None
    repeats = _class_columns(features, columns, labels) or _indicator_columns(features, columns, labels)
    if 0 < len(repeats) < len(columns):
        return repeats, "repeats the labels, and would give them away"
    if 0 < len(ids := _id_columns(features, columns)) < len(columns):
        return ids, "holds a different whole number for each item, so looks like ids"
    return None


def _whole_columns_where(
    features: View, columns: Indices, holds: Callable[[NDArray[Any], slice, Indices], Bits]
) -> Indices:
    """Those of whole numbers that pass in every block of rows. Most fail in the first, so little is read."""
    for rows in row_blocks(features.shape[0], max(2, min(1024, 2**22 // len(columns)))):
        if len(columns):
            block = dense(features[rows][:, columns])
            is_whole = (np.rint(block) == block).all(axis=0) if block.dtype.kind == "f" else slice(None)
            columns = columns[is_whole][holds(block[:, is_whole], rows, columns[is_whole])]
    return columns


def _column(features: View, column: int) -> NDArray[Any]:
    return np.concatenate([dense(block[:, [column]]).ravel() for _, block in blocks_of(features)])


def _class_columns(features: View, columns: Indices, labels: Matrix) -> list[int]:
    """One or two that name each item's class, under any numbering. Many such are a class's attributes."""
    if not labels.shape[1]:
        return []
    _, firsts, classes = np.unique(labels.argmax(axis=1), return_index=True, return_inverse=True)
    if not 2 <= len(firsts) <= len(classes) / 2:
        return []
    examples = features[firsts]

    def follows_class(block: NDArray[Any], rows: slice, columns: Indices) -> Bits:
        return (block == dense(examples[classes[rows]][:, columns])).all(axis=0)

    columns = _whole_columns_where(features, columns, follows_class)
    found = columns[_all_differ(dense(examples[:, columns]))].tolist()
    return found if len(found) <= 2 else []


def _indicator_columns(features: View, columns: Indices, labels: Matrix) -> list[int]:
    """A copy of every column of the label matrix."""
    if not isinstance(labels, np.ndarray) or not 2 <= labels.shape[1] < len(columns):
        return []

    def matches_a_class(block: NDArray[Any], rows: slice, _: Indices) -> Bits:
        known = {marks.tobytes() for marks in labels[rows].T}
        matches = np.array([marks.tobytes() in known for marks in (block == 1).T], dtype=bool)
        return matches & (block <= 1).all(axis=0)

    wanted = {marks.tobytes() for marks in labels.T if marks.any()}
    if not 1 < len(wanted) <= len(columns := _whole_columns_where(features, columns, matches_a_class)):
        return []
    marked = np.concatenate([dense(block[:, columns]) == 1 for _, block in blocks_of(features)])
    found = {marks.tobytes(): column for column, marks in zip(columns.tolist(), marked.T, strict=True)}
    return sorted(found[marks] for marks in wanted) if wanted <= found.keys() else []


def _id_columns(features: View, columns: Indices) -> list[int]:
    """One or two whose values all differ. Many such are measurements."""
    columns, n_items = _whole_columns_where(features, columns, _all_differ), features.shape[0]
    distinct = {
        column: np.unique(_column(features, column)) for column in columns.tolist() if len(columns) <= 2
    }
    return [
        column
        for column, values in distinct.items()
        if len(values) == n_items and (n_items >= _FEWEST_SCATTERED_IDS or np.ptp(values) == n_items - 1)
    ]


def _all_differ(block: NDArray[Any], *_: object) -> Bits:
    ordered = np.sort(block, axis=0)
    return (ordered[1:] != ordered[:-1]).all(axis=0)

"""One model of a table. Every text in it is plain: each format escapes it for itself."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, groupby, product
from string import ascii_lowercase

import pandas as pd


@dataclass(frozen=True)
class Cell:
    text: str
    aside: str = ""  # in smaller type: a deviation, a p-value, a verdict
    rank: int = 0  # 1 for the best of its column, 2 for the second best
    significant: bool = False
    notes: tuple[str, ...] = ()
    tone: str = ""  # `good` or `bad`, for formats that have colour
    data: Mapping[str, float | str | None] = field(default_factory=dict)  # unrounded, by CSV column suffix


MISSING = Cell("–", data={"": None})


@dataclass(frozen=True)
class Row:
    label: str
    cells: Sequence[Cell]
    block: str = ""  # rows of one block, such as a task, stand together under its name
    notes: tuple[str, ...] = ()
    link: str = ""  # the folder of a report, for formats that can link to it

    @property
    def all_notes(self) -> tuple[str, ...]:
        return sum((cell.notes for cell in self.cells), self.notes)


@dataclass(frozen=True)
class Heading:
    title: str
    group: str = ""  # spans the neighbouring columns that share it
    prose: bool = False  # words, which are set flush left


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    caption: str
    headings: Sequence[Heading]
    rows: Sequence[Row]
    stub: str = "Method"  # heads the labels
    block_kind: str = "task"

    @cached_property
    def footnotes(self) -> dict[str, str]:
        """Each note's mark, in reading order."""
        notes = (note for row in self.rows for note in row.all_notes)
        return dict(zip(dict.fromkeys(notes), _marks(), strict=False))

    def marks(self, part: Row | Cell) -> str:
        letters = sorted((self.footnotes[note] for note in part.notes), key=lambda mark: (len(mark), mark))
        return ",".join(["†"] * (isinstance(part, Cell) and part.significant) + letters)

    @property
    def blocks(self) -> list[tuple[str, list[Row]]]:
        return [(block, list(rows)) for block, rows in groupby(self.rows, lambda row: row.block)]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each spanning heading with its width, or nothing if there are none."""
        spans = [(group, len(list(run))) for group, run in groupby(h.group for h in self.headings)]
        return spans if any(group for group, _ in spans) else []

    @property
    def flat_headings(self) -> list[str]:
        return [f"{heading.group} {heading.title}".strip() for heading in self.headings]

    def legend(self, best: str, second: str) -> str:
        """How a format shows ranks, if the table has any."""
        ranks = {cell.rank for row in self.rows for cell in row.cells}
        return f"{best} marks the best of a column{f', {second} the second best' * (2 in ranks)}." * (
            1 in ranks
        )

    def frame(self) -> pd.DataFrame:
        """For CSV: unrounded numbers, and each row's notes in full."""
        records = []
        for row in self.rows:
            record: dict[str, object] = {self.block_kind: row.block} if row.block else {}
            record[self.stub.lower()] = row.label
            notes = list(row.notes)
            for heading, cell in zip(self.flat_headings, row.cells, strict=True):
                data = cell.data or {"": cell.text}
                record |= {f"{heading} {suffix}".strip(): value for suffix, value in data.items()}
                notes += [f"{heading}: {note}" for note in cell.notes]
            records.append(record | {"notes": " ".join(notes)})
        frame = pd.DataFrame(records)
        return frame[[*frame.columns.drop("notes"), "notes"]]


def lift_shared_notes(cells: Sequence[Cell]) -> tuple[tuple[str, ...], list[Cell]]:
    """The notes that every cell has, which belong on the row's label, and the cells without them."""
    shared = tuple(note for note in cells[0].notes if all(note in cell.notes for cell in cells))
    return shared, [replace(cell, notes=tuple(n for n in cell.notes if n not in shared)) for cell in cells]


def _marks() -> Iterator[str]:
    return ("".join(letters) for length in count(1) for letters in product(ascii_lowercase, repeat=length))

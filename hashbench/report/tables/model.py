"""One model of a table. Every text in it is plain: each format escapes it for itself."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import count, groupby, product
from string import ascii_lowercase

import pandas as pd

from hashbench.report import escaping, rendering
from hashbench.report.tables.terminal import TextColumn, grid_lines, wrapped
from hashbench.results.report_options import ReportOptions

LINES_IN_A_FLOAT = 46  # leaves room on a page for the caption
CHARACTERS_IN_A_COLUMN = 66  # of a two-column page, in a table's type
_SMALL_TYPE = 0.8  # the width of an aside's characters
_RANKS_IN_TEXT = {0: "", 1: " **", 2: " *"}


@dataclass(frozen=True)
class TableCell:
    """A number or a few words, and what is said about them."""

    text: str
    aside: str = ""  # in smaller type: a deviation, a p-value, a verdict
    rank: int = 0  # 1 for the best of its column, 2 for the second best
    significant: bool = False
    notes: tuple[str, ...] = ()
    tone: str = ""  # `good` or `bad`, for formats that have colour
    data: Mapping[str, float | str | None] = field(default_factory=dict)  # unrounded, by CSV column suffix


MISSING = TableCell("–", data={"": None})


@dataclass(frozen=True)
class TableRow:
    """A label and its cells."""

    label: str
    cells: Sequence[TableCell]
    block: str = ""  # rows of one block, such as a task, stand together under its name
    notes: tuple[str, ...] = ()
    name: str = ""  # as shown, if that is not the label
    emphasised: bool = False
    citation: str = ""  # a BibTeX key
    link: str = ""  # the folder of a report, for formats that can link to it

    @property
    def shown(self) -> str:
        """The label, as every format but CSV has it."""
        return self.name or self.label

    @property
    def all_notes(self) -> tuple[str, ...]:
        """Of the label and the cells."""
        return sum((cell.notes for cell in self.cells), self.notes)


@dataclass(frozen=True)
class Heading:
    """Heads one column of cells."""

    title: str
    group: str = ""  # spans the neighbouring columns that share it
    prose: bool = False  # words, which are set flush left
    wraps: bool = False  # and may take several lines
    centred: bool = False
    position: float = 0  # orders the headings of one group
    column: str = ""  # of the CSV file, if that is not the group and the title


@dataclass(frozen=True, repr=False)
class Table:
    """A table that shows itself in a notebook, prints as text, and gives its numbers by `frame`."""

    name: str  # of its files
    title: str
    headings: Sequence[Heading]
    rows: Sequence[TableRow]
    caption: str = ""  # follows the title
    introduction: str = ""  # for a paper's text, after "Table I"
    caveats: Sequence[str] = ()  # stand under the table in every format
    stub: str = "Method"  # heads the labels
    block_kind: str = "task"
    ranked_within: str = "column"
    options: ReportOptions = field(default_factory=ReportOptions)

    def __repr__(self) -> str:
        shown = partial(escaping.terminal, math=self.options.math)

        def marks(part: TableRow | TableCell) -> str:
            return f" ({self.marks(part)})" if self.marks(part) else ""

        columns = []
        for position, heading in enumerate(self.headings):
            cells = [row.cells[position] for row in self.rows]
            texts = [shown(cell.text) for cell in cells]
            tails = [
                shown(cell.aside and f" {cell.aside}") + _RANKS_IN_TEXT[cell.rank] + marks(cell)
                for cell in cells
            ]
            columns.append(
                TextColumn(shown(heading.group), shown(heading.title), texts, tails, heading.prose)
            )
        labels = [shown(row.shown) + marks(row) for row in self.rows]
        lines = [
            shown(self.title),
            *grid_lines(self.stub, labels, [shown(row.block) for row in self.rows], columns),
        ]
        prose = [f"{self.caption} {self.legend('**', '*')}".strip(), *self.caveats]
        lines += [wrapped(shown(text)) for text in prose if text]
        lines += [wrapped(shown(note), f"({mark}) ") for note, mark in self.footnotes.items()]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return rendering.render("notebook.html", self.options.math, tables=[self], charts=[])

    def frame(self) -> pd.DataFrame:
        """As in the CSV file: unrounded numbers, and each row's notes in full."""
        records = []
        headings = [
            heading.column or flat for heading, flat in zip(self.headings, self.flat_headings, strict=True)
        ]
        for row in self.rows:
            record: dict[str, object] = {self.block_kind: row.block.replace(" → ", "->")} if row.block else {}
            record[self.stub.lower()] = row.label
            notes = list(row.notes)
            for heading, cell in zip(headings, row.cells, strict=True):
                data = cell.data or {"": cell.text}
                record |= {f"{heading} {suffix}".strip(): value for suffix, value in data.items()}
                notes += [f"{heading}: {note}" for note in cell.notes]
            records.append(record | {"notes": " ".join([*notes, *self.caveats])})
        frame = pd.DataFrame(records)
        return frame[[*frame.columns.drop("notes"), "notes"]]

    @cached_property
    def footnotes(self) -> dict[str, str]:
        """Each note's mark, in reading order."""
        notes = (note for row in self.rows for note in row.all_notes)
        return dict(zip(dict.fromkeys(notes), _letters(), strict=False))

    def marks(self, part: TableRow | TableCell) -> str:
        """What stands raised after a label or a number."""
        dagger = ["†"] if isinstance(part, TableCell) and part.significant else []
        letters = sorted((self.footnotes[note] for note in part.notes), key=lambda mark: (len(mark), mark))
        return ",".join(dagger + letters)

    @property
    def blocks(self) -> list[tuple[str, list[TableRow]]]:
        """Each block's name and rows."""
        return [(block, list(rows)) for block, rows in groupby(self.rows, lambda row: row.block)]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each spanning heading with its width, or nothing if there are none."""
        spans = [(group, len(list(run))) for group, run in groupby(h.group for h in self.headings)]
        return spans if any(group for group, _ in spans) else []

    @property
    def flat_headings(self) -> list[str]:
        """For formats with one line of headings."""
        return [f"{heading.group} {heading.title}".strip() for heading in self.headings]

    def has_asides(self, position: int) -> bool:
        """Whether anything stands after the numbers of this column."""
        return any(row.cells[position].aside for row in self.rows)

    def legend(self, best: str, second: str) -> str:
        """What the marks mean, given how a format shows the two ranks."""
        cells = [cell for row in self.rows for cell in row.cells]
        ranks, parts = {cell.rank for cell in cells}, []
        if 1 in ranks:
            runner_up = f", and {second} the second best" if 2 in ranks else ""
            parts.append(f"{best} marks the best of a {self.ranked_within}{runner_up}.")
        if any(cell.significant for cell in cells):
            parts.append(
                "† marks a best score that is significantly above all other ranked rows that were run."
            )
        return " ".join(parts)

    @cached_property
    def is_wide(self) -> bool:
        """Whether it takes both columns of a two-column page."""
        if self.options.columns:
            return self.options.columns == 2
        if any(heading.wraps for heading in self.headings):
            return False
        width = max(len(row.shown) + 2.0 for row in self.rows)
        for position, heading in enumerate(self.headings):
            cells = [row.cells[position] for row in self.rows]
            width += 1.3 + max(len(heading.title), *(len(cell.text) for cell in cells))
            width += _SMALL_TYPE * max(len(cell.aside) for cell in cells)
        return width > 1.1 * CHARACTERS_IN_A_COLUMN

    def floats(self) -> list["Table"]:
        """Parts that each fit a page. Unlike a longtable, they work in two columns and can shrink to fit."""
        parts: list[list[TableRow]] = [[]]
        for _, rows in self.blocks:
            if parts[-1] and self._lines(parts[-1] + rows) > LINES_IN_A_FLOAT:
                parts.append([])
            for row in rows:
                if parts[-1] and self._lines([*parts[-1], row]) > LINES_IN_A_FLOAT:
                    parts.append([])
                parts[-1].append(row)
        return [replace(self, rows=rows) for rows in parts]

    def _lines(self, rows: list[TableRow]) -> float:
        notes = {note for row in rows for note in row.all_notes}.union(self.caveats)
        return len(rows) + len({row.block for row in rows}) + sum(map(len, notes)) / CHARACTERS_IN_A_COLUMN


def _letters() -> Iterator[str]:
    return ("".join(letters) for length in count(1) for letters in product(ascii_lowercase, repeat=length))

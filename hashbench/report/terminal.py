"""Tables as aligned text."""

import textwrap
import unicodedata

from hashbench.experiment.results import Results
from hashbench.report.contents import Contents
from hashbench.report.escaping import plain
from hashbench.report.tables.model import Cell, Row, Table

PROSE_WIDTH = 100
_GAP = "  "


def render_terminal(results: Results) -> str:
    """The scores and the verdicts. The other tables are only written to files."""
    return "\n\n".join(map(render_table, Contents(results).main_tables))


def render_table(table: Table) -> str:
    labels = [plain(row.label) + _marks(table, row) for row in table.rows]
    columns = [_aligned([table.stub, *labels], "<")]
    for index, heading in enumerate(table.headings):
        cells = [row.cells[index] for row in table.rows]
        texts = _aligned(
            [heading.title, *(plain(cell.text) for cell in cells)], "<" if heading.prose else ">"
        )
        tails = _aligned(["", *(_tail(table, cell) for cell in cells)], "<")
        columns.append([text + tail for text, tail in zip(texts, tails, strict=True)])
    lines = _group_line(table, columns)
    header, *body = (_GAP.join(parts) for parts in zip(*columns, strict=True))
    lines.append(header)
    rule = "-" * _width(header)
    for block, rows in table.blocks:
        title = f"-- {plain(block)} " * bool(block)
        lines.append(title + rule[_width(title) :])
        lines += body[: len(rows)]
        del body[: len(rows)]
    notes = [_wrapped(note, f"({mark}) ") for note, mark in table.footnotes.items()]
    caption = _wrapped(f"{table.caption} {table.legend('**', '*')}")
    return "\n".join(line.rstrip() for line in [plain(table.title), "", *lines, rule, caption, *notes])


def _group_line(table: Table, columns: list[list[str]]) -> list[str]:
    """The line of spanning headings, if any. It widens the columns under one that is too long."""
    titles, start = [" " * _width(columns[0][0])], 1
    for group, span in table.groups:
        width = _width(_GAP.join(column[0] for column in columns[start : start + span]))
        columns[start] = [" " * (_width(group) - width) + line for line in columns[start]]
        titles.append(group.center(width))
        start += span
    return [_GAP.join(titles)] if table.groups else []


def _marks(table: Table, part: Row | Cell) -> str:
    return f" ({marks})" if (marks := table.marks(part)) else ""


def _tail(table: Table, cell: Cell) -> str:
    return f" {cell.aside}" * bool(cell.aside) + ("", " **", " *")[cell.rank] + _marks(table, cell)


def _width(text: str) -> int:
    """In terminal cells: two for most East Asian characters, none for an accent."""
    return sum(
        0
        if unicodedata.category(character) in ("Mn", "Cf")
        else 1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
    )


def _aligned(texts: list[str], side: str) -> list[str]:
    widths = [_width(text) for text in texts]
    widest = max(widths)
    return [
        f"{text:{side}{len(text) + widest - width or ''}}" for text, width in zip(texts, widths, strict=True)
    ]


def _wrapped(text: str, prefix: str = "") -> str:
    indent = " " * len(prefix)
    return textwrap.fill(
        plain(text), PROSE_WIDTH, initial_indent=prefix, subsequent_indent=indent, break_on_hyphens=False
    )

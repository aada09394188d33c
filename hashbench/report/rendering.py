"""Reports as HTML, Markdown, LaTeX and aligned text.

Each format escapes every value by itself, so a template cannot forget to.
"""

import re
import textwrap
import unicodedata
from base64 import b64encode
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hashbench.report import escaping

if TYPE_CHECKING:
    from hashbench.report.tables.model import Table, TableCell, TableRow

PROSE_WIDTH, TABLE_WIDTH = 100, 160
_GAP = "  "
_RANK_MARKS = {0: "", 1: " **", 2: " *"}
_ESCAPES: dict[str, Callable[[str, bool], str]] = {
    ".html": escaping.html,
    ".md": escaping.markdown,
    ".tex": escaping.latex,
}
_LATEX_SYNTAX: dict[str, Any] = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}


def render(template: str, math: bool = False, /, **values: Any) -> str:
    """A file of templates/, filled in. Its suffix says how values are escaped."""
    return _environment(Path(template).suffix, math).get_template(template).render(values)


def write_page(path: Path, template: str, math: bool = False, **values: Any) -> None:
    """Fill in a template, and write it."""
    path.write_text(render(template, math, **values), encoding="utf-8", newline="\n")


@cache
def _environment(suffix: str, math: bool) -> Environment:
    def escaped(value: object) -> Markup:
        return value if isinstance(value, Markup) else Markup(_ESCAPES[suffix](str(value), math))

    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=escaped,
        autoescape=suffix == ".html",  # so that a macro's output counts as escaped
        **_LATEX_SYNTAX if suffix == ".tex" else {},
    )
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    # Only a plain word loses its capital: NDCG keeps them.
    environment.filters["in_a_sentence"] = lambda title: re.sub(
        r"^[A-Z](?=[a-z])", lambda first: first[0].lower(), title
    )
    return environment


def as_text(table: "Table") -> str:
    """For a terminal. Groups of columns that would make a line too long go on below."""
    shown = partial(escaping.terminal, math=table.options.math)
    labels = _aligned(["", table.stub, *(shown(row.shown) + _marks(table, row) for row in table.rows)], "<")
    grids, start = [labels], 0
    for group, span in table.groups or [("", len(table.headings))]:
        columns = [_column(table, position) for position in range(start, start + span)]
        body = [_GAP.join(parts) for parts in zip(*columns, strict=True)]
        lines = _aligned([shown(group).center(_width(body[0])), *body], ">")
        if start and _width(grids[-1][0] + lines[0]) > TABLE_WIDTH:
            grids.append(labels)
        grids[-1] = [left + _GAP + right for left, right in zip(grids[-1], lines, strict=True)]
        start += span
    lines = [shown(table.title)]
    for groups, header, *body in grids:
        rule = "-" * _width(header)
        lines += ["", groups, header] if table.groups else ["", header]
        for block, rows in table.blocks:
            title = f"-- {shown(block)} " if block else ""
            lines += [title + rule[_width(title) :], *body[: len(rows)]]
            del body[: len(rows)]
        lines.append(rule)
    prose = [" ".join(filter(None, [table.caption, table.legend("**", "*"), table.details])), *table.caveats]
    lines += [_wrapped(shown(text)) for text in prose if text]
    lines += [_wrapped(shown(note), f"({mark}) ") for note, mark in table.footnotes.items()]
    return "\n".join(line.rstrip() for line in lines)


def _column(table: "Table", position: int) -> list[str]:
    heading, cells = table.headings[position], [row.cells[position] for row in table.rows]
    texts = [
        escaping.terminal(text, table.options.math) for text in (heading.title, *(c.text for c in cells))
    ]
    tails = _aligned(["", *(_tail(table, cell) for cell in cells)], "<")
    return [
        text + tail for text, tail in zip(_aligned(texts, "<" if heading.prose else ">"), tails, strict=True)
    ]


def _marks(table: "Table", part: "TableRow | TableCell") -> str:
    return f" ({marks})" if (marks := table.marks(part)) else ""


def _tail(table: "Table", cell: "TableCell") -> str:
    aside = f" {cell.aside}" if cell.aside else ""
    return aside + _RANK_MARKS[cell.rank] + _marks(table, cell)


def _width(text: str) -> int:
    """In terminal cells: two for most East Asian characters, none for an accent."""
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def _aligned(texts: list[str], side: str) -> list[str]:
    widths = [_width(text) for text in texts]
    padding = [" " * (max(widths) - width) for width in widths]
    return [text + pad if side == "<" else pad + text for text, pad in zip(texts, padding, strict=True)]


def _wrapped(text: str, prefix: str = "") -> str:
    indent = " " * len(prefix)
    return textwrap.fill(
        text, PROSE_WIDTH, initial_indent=prefix, subsequent_indent=indent, break_on_hyphens=False
    )

"""The Jinja templates. Each format escapes every value by itself, so a template cannot forget to."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hashbench.report import escaping
from hashbench.report.tables.model import Row, Table
from hashbench.report.wording import arrow

LINES_IN_A_FLOAT = 38  # leaves room on the page for the caption
_NOTE_CHARACTERS_IN_A_LINE = 55  # in a column of a two-column page

_LATEX_SYNTAX = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}


def write_page(path: Path, template: str, **values: Any) -> None:
    text = _environment(Path(template).suffix).get_template(template).render(values)
    path.write_text(text, encoding="utf-8", newline="\n")


@cache
def _environment(suffix: str) -> Environment:
    by_format: dict[str, dict[str, Any]] = {
        ".html": {"autoescape": True},
        ".md": {"finalize": _escaped_by(escaping.markdown)},
        ".tex": {"finalize": _escaped_by(escaping.latex), **_LATEX_SYNTAX},
    }
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **by_format[suffix],
    )
    environment.filters |= {
        "arrow": arrow,
        "floats": _floats,
        "base64": lambda data: b64encode(data).decode(),
    }
    return environment


def _escaped_by(escape: Callable[[str], str]) -> Callable[[object], str]:
    return lambda value: str(value) if isinstance(value, Markup) else escape(str(value))


def _floats(table: Table) -> list[Table]:
    """Parts that each fit a page. Unlike a longtable, they work in two columns and can shrink to fit."""
    parts: list[list[Row]] = [[]]
    for _, rows in table.blocks:
        if parts[-1] and _lines(parts[-1] + rows) > LINES_IN_A_FLOAT:
            parts.append([])
        for row in rows:
            if parts[-1] and _lines([*parts[-1], row]) > LINES_IN_A_FLOAT:
                parts.append([])
            parts[-1].append(row)
    return [replace(table, rows=rows) for rows in parts]


def _lines(rows: list[Row]) -> float:
    notes = {note for row in rows for note in row.all_notes}
    return len(rows) + len({row.block for row in rows}) + sum(map(len, notes)) / _NOTE_CHARACTERS_IN_A_LINE

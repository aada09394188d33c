"""A grid of texts, aligned for a terminal."""

import textwrap
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

PROSE_WIDTH, TABLE_WIDTH = 100, 160
_GAP = "  "


class TextColumn(NamedTuple):
    """A column's texts, with what stands after each, so that digits line up."""

    group: str
    title: str
    texts: list[str]
    tails: list[str]
    flush_left: bool


def grid_lines(
    stub: str, labels: Sequence[str], blocks: Sequence[str], columns: Sequence[TextColumn]
) -> list[str]:
    """Lay out the labels and the columns. Groups of columns that would make a line too long go on below."""
    left = _aligned(["", stub, *labels], flush_left=True)
    grids = [left]
    for number, (group, members) in enumerate(groupby(columns, lambda column: column.group)):
        body = [_GAP.join(parts) for parts in zip(*map(_column_lines, members), strict=True)]
        lines = _aligned([group.center(_width(body[0])), *body], flush_left=False)
        if number and _width(grids[-1][0] + lines[0]) > TABLE_WIDTH:
            grids.append(left)
        grids[-1] = [so_far + _GAP + added for so_far, added in zip(grids[-1], lines, strict=True)]
    lines = []
    for groups, header, *body in grids:
        rule = "-" * _width(header)
        lines += ["", groups, header] if groups.strip() else ["", header]
        for block, rows in groupby(zip(blocks, body, strict=True), lambda pair: pair[0]):
            title = f"-- {block} " if block else ""
            lines += [title + rule[_width(title) :], *(line for _, line in rows)]
        lines.append(rule)
    return [line.rstrip() for line in lines]


def wrapped(text: str, prefix: str = "") -> str:
    """Break a paragraph into lines, with a hanging prefix."""
    indent = " " * len(prefix)
    return textwrap.fill(
        text, PROSE_WIDTH, initial_indent=prefix, subsequent_indent=indent, break_on_hyphens=False
    )


def _column_lines(column: TextColumn) -> list[str]:
    texts = _aligned([column.title, *column.texts], column.flush_left)
    tails = _aligned(["", *column.tails], flush_left=True)
    return [text + tail for text, tail in zip(texts, tails, strict=True)]


def _width(text: str) -> int:
    """In terminal cells: two for most East Asian characters, none for an accent."""
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def _aligned(texts: list[str], flush_left: bool) -> list[str]:
    widths = [_width(text) for text in texts]
    padding = [" " * (max(widths) - width) for width in widths]
    return [text + pad if flush_left else pad + text for text, pad in zip(texts, padding, strict=True)]

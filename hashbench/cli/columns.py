"""Plain listings, in aligned columns."""

from collections.abc import Iterable, Sequence

import click


def echo_columns(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows under their headings, with the columns aligned."""
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    click.echo("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))

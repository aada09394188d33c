"""The tables of docs/methods.md. `python -m tests.end_to_end.manual.methods_page` rewrites them."""

import re
from itertools import groupby
from pathlib import Path

from hashbench.cli.methods import kind
from hashbench.methods.registry import BUILT_IN, find_method

PAGE = Path(__file__).parents[3] / "docs/methods.md"
METHODS = {name: find_method(name) for name in BUILT_IN}


def one_line(text):
    """Safe in a Markdown table, where a formula's bars and stars would be markup."""
    pieces = " ".join(text.split()).split("`")
    pieces[::2] = [re.sub(r"([|*<\[])", r"\\\1", piece) for piece in pieces[::2]]
    return "`".join(pieces)


def summary(method):
    """The first sentence of its docstring."""
    return one_line(re.split(r"(?<!et al)\.\s", method.__doc__ + " ")[0])


def family(name):
    """The folder of hashbench/methods that holds this method."""
    return METHODS[name].__module__.split(".")[2]


def table(names):
    rows = [("Name", "Method", "Kind", "Standing"), ("---",) * 4]
    rows += [
        (f"`{name}`", summary(METHODS[name]), kind(METHODS[name]), METHODS[name].standing) for name in names
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def current_page():
    """The page, with each family's table between its two markers made afresh."""
    page = PAGE.read_text(encoding="utf-8")
    for marker, names in groupby(METHODS, family):
        start, end = f"<!-- generated: {marker} -->\n\n", f"\n<!-- end: {marker} -->"
        page = page[: page.index(start) + len(start)] + table(names) + page[page.index(end) :]
    return page


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")

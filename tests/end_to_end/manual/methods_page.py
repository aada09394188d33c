"""The generated parts of docs/methods.md. `python -m tests.end_to_end.manual.methods_page` rewrites them."""

import inspect
import re
from pathlib import Path

from hashbench.cli.methods import kind
from hashbench.methods.parameters import given_name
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


def departures(method):
    """The paragraph of its docstring that starts with "Departure", with any list run together."""
    found = re.search(r"^Departures?:(.*?)(?:\n\n|\Z)", inspect.cleandoc(method.__doc__), re.M | re.S)
    text = one_line(found[1].replace("\n- ", " ")) if found else ""
    return text[:1].upper() + text[1:]


def methods_table():
    yield "Name", "What it is", "Kind", "Standing", "Learns codes", "Trains on", "`tune: auto` searches"
    for name, method in METHODS.items():
        yield (
            f"`{name}`",
            summary(method),
            kind(method),
            method.standing,
            "yes" if method.learns_codes else "no",
            f"{method.sample_size:,}" if method.sample_size else "all",
            ", ".join(f"`{given_name(method, parameter)}`" for parameter in method.search_space),
        )


def departures_table():
    yield "Name", "Departures"
    yield from ((f"`{name}`", departures(method)) for name, method in METHODS.items() if departures(method))


def current_page():
    """The page, with each table between its two markers made afresh."""
    page = PAGE.read_text(encoding="utf-8")
    for marker, (header, *rows) in {"methods": methods_table(), "departures": departures_table()}.items():
        table = "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])
        start, end = f"<!-- generated: {marker} -->\n\n", f"\n<!-- end: {marker} -->"
        page = page[: page.index(start) + len(start)] + table + page[page.index(end) :]
    return page


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")

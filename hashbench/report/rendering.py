"""Filling in the templates, as HTML, Markdown or LaTeX.

Each format escapes every value by itself, so a template cannot forget to.
"""

from base64 import b64encode
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hashbench.report import escaping

_ESCAPES: dict[str, Callable[[str, bool], str]] = {
    ".txt": lambda text, _: text,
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
    """Fill in a file of templates/. Its suffix says how values are escaped."""
    suffix = Path(template).suffix
    return _environment(suffix, suffix, math).get_template(template).render(values)


def sentences(template: str, suffix: str = ".txt", math: bool = False, /, **values: Any) -> str:
    """Fill in a template of sentences as one paragraph: plain, or escaped for a page with this suffix."""
    return " ".join(_environment(".txt", suffix, math).get_template(template).render(values).split())


def write_page(path: Path, template: str, math: bool = False, **values: Any) -> None:
    """Fill in a template, and write it."""
    path.write_text(render(template, math, **values), encoding="utf-8", newline="\n")


@cache
def _environment(syntax: str, suffix: str, math: bool) -> Environment:
    def escaped(value: object) -> Markup:
        return value if isinstance(value, Markup) else Markup(_ESCAPES[suffix](str(value), math))

    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=syntax != ".txt",  # in a paragraph, a line break is the space between words
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=escaped,
        autoescape=syntax == ".html",  # so that a macro's output counts as escaped
        **_LATEX_SYNTAX if syntax == ".tex" else {},
    )
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    return environment

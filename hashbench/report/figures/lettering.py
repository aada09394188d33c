"""Users' text in figures: in a font that has its characters, and cut to the room there is."""

import textwrap
from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from hashbench.report.escaping import code_point, plain

MAIN_FONT = "DejaVu Sans"  # comes with matplotlib
POINTS = 7.5
LINE_HEIGHT = 0.135  # inches


def font_families(texts: Iterable[str]) -> list[str]:
    needed = {_family_with(character) for character in set(plain("".join(texts)))}
    return [MAIN_FONT, *sorted(needed - {MAIN_FONT, ""})]


def drawable(text: str) -> str:
    return "".join(
        character if _family_with(character) else code_point(character) for character in plain(text)
    )


def inches_wide(text: str, points: float) -> float:
    measure, font = text_to_path.get_text_width_height_descent, FontProperties(size=points)
    return max(measure(line, font, ismath=False)[0] for line in text.split("\n")) / 72


def fitted(text: str, inches: float, points: float) -> str:
    """On at most two lines. The tables and the CSV file have the whole text."""
    text = drawable(text)
    width = inches_wide(text, points)
    if width <= inches:
        return text
    return textwrap.fill(text, max(8, int(0.95 * len(text) * inches / width)), max_lines=2, placeholder="…")


@cache
def _family_with(character: str) -> str:
    for family in _families():
        path = font_manager.findfont(FontProperties(family=[family]))
        if font_manager.get_font(path).get_char_index(ord(character)):
            return family
    return ""


@cache
def _families() -> list[str]:
    # Emoji fonts hold bitmaps, which matplotlib cannot draw, and Last Resort has only a box for each script.
    installed = {
        font.name
        for font in font_manager.fontManager.ttflist
        if font.weight in (400, "normal") and not any(word in font.name for word in ("Emoji", "Last Resort"))
    }
    return [MAIN_FONT, *sorted(installed, key=lambda name: ("Sans" not in name, name))]

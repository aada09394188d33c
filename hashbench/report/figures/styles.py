"""One look for each method, in every figure of every run.

The colours come from the colour-blind-safe palettes of Okabe and Ito and of Paul Tol. There are too few
for 13 curves, so methods of one colour differ in both marker and dash, which also survives grey print.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hashbench.methods.registry import BUILT_IN

_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#999933", "#332288")
_MARKERS = "os^Dv<P>Xph"  # their number is coprime with that of the colours, so no pair repeats early
_DASHES = ((), (4, 1.5), (1.5, 1), (5, 1.3, 1.2, 1.3))
_LOOKS = len(_COLOURS) * len(_MARKERS)


@dataclass(frozen=True)
class Style:
    colour: str
    marker: str
    dashes: tuple[float, ...] = ()
    hollow: bool = False
    bold: bool = False


_RESERVED = {
    "random": Style("#888888", "x", (1, 1.5)),
    "thh": Style("#000000", "*", bold=True),
    "hdmfh": Style("#D55E00", "d", bold=True),
    "prh": Style("#882255", "H", bold=True),
}


def _look(number: int) -> Style:
    turn, colour = divmod(number % _LOOKS, len(_COLOURS))
    return Style(
        _COLOURS[colour], _MARKERS[number % len(_MARKERS)], _DASHES[turn % len(_DASHES)], hollow=turn % 2 == 1
    )


METHOD_STYLES = _RESERVED | {
    name: _look(number) for number, name in enumerate(name for name in BUILT_IN if name not in _RESERVED)
}


def assign_styles(rows: Mapping[str, Mapping[str, Any]]) -> dict[str, Style]:
    """By label. A method's plain row, or else its first, has its style; other rows get one that is free."""
    styles: dict[str, Style] = {}
    for label in sorted(rows, key=lambda label: label != rows[label]["title"]):
        style = METHOD_STYLES.get(rows[label]["method"])
        if style and style not in styles.values():
            styles[label] = style
    for label in rows:
        if label not in styles:
            styles[label] = _least_used(label, list(styles.values())[-_LOOKS:])
    return styles


def _least_used(label: str, taken: list[Style]) -> Style:
    """The search starts from the label, so that a variant tends to keep its look from run to run."""
    start = zlib.crc32(label.encode())
    colours, markers = [style.colour for style in taken], [style.marker for style in taken]
    return min(
        (_look(start + step) for step in range(_LOOKS)),
        key=lambda style: (style in taken, colours.count(style.colour), markers.count(style.marker)),
    )

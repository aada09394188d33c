"""How each row is drawn, so that it can be told from the others in every figure of a report."""

import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import product
from typing import Any, NamedTuple

# From the colour-blind-safe palettes of Okabe and Ito and of Paul Tol.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#332288", "#999933", "#882255", "#444444")
_MARKERS = "os^Dv<P>Xph"
_DASHES = ((), (4, 1.5), (1.5, 1), (5, 1.3, 1.2, 1.3))
_STROKES = [
    (dashes, hollow) for turn in (0, 1) for n, dashes in enumerate(_DASHES) for hollow in [n % 2 != turn]
]


class Look(NamedTuple):
    """How a row is drawn. Its marker, dashes and filling tell it from every other, even in grey."""

    colour: str
    marker: str
    dashes: tuple[float, ...] = ()
    hollow: bool = False
    bold: bool = False


_OURS = [Look("#D55E00", "*", bold=True), Look("#000000", "d", bold=True), Look("#882255", "H", bold=True)]
_CHANCE = Look("#999999", "x", (1, 1.5))


def assign_looks(
    labels: Collection[str], ours: Sequence[str] = (), chance: Sequence[str] = ()
) -> dict[str, Look]:
    """As unlike as their number allows. The search starts from the label, so rows tend to keep a look."""
    looks = dict(zip(chance, [_CHANCE], strict=False)) | dict(zip(ours, _OURS, strict=False))
    used: Counter[Any] = Counter(look.colour for look in looks.values())
    for label in sorted(set(labels).difference(looks)):
        start = zlib.crc32(label.encode())
        colour = min(_rotated(_COLOURS, start), key=used.__getitem__)
        marker, stroke = min(
            product(_rotated(_MARKERS, start), _rotated(_STROKES, start)),
            key=lambda pair: (
                used[pair],
                used[colour, pair[0]],
                used[pair[0]],
                used[colour, pair[1][0]],
                used[pair[1][0]],
            ),
        )
        used.update([colour, marker, (marker, stroke), (colour, marker), (colour, stroke[0]), stroke[0]])
        looks[label] = Look(colour, marker, stroke[0], stroke[1], bold=label in ours)
    return looks


def _rotated(choices: Sequence[Any], start: int) -> list[Any]:
    return [choices[(start + step) % len(choices)] for step in range(len(choices))]


# Paul Tol's muted palette and black, since ten classes need ten colours.
_CLASS_COLOURS = (
    "#CC6677",
    "#332288",
    "#DDCC77",
    "#117733",
    "#88CCEE",
    "#882255",
    "#44AA99",
    "#999933",
    "#AA4499",
    "#000000",
)
OTHER_CLASSES = "other"


def class_looks(names: Sequence[str]) -> dict[str, Look]:
    """Give each of up to ten classes a colour of its own, and the rest a pale grey."""
    named = [name for name in names if name != OTHER_CLASSES]
    looks = {name: Look(colour, "s") for name, colour in zip(named, _CLASS_COLOURS, strict=False)}
    return looks | ({OTHER_CLASSES: Look("#DDDDDD", "s")} if OTHER_CLASSES in names else {})


def plain_looks(names: Sequence[str]) -> dict[str, Look]:
    """Give looks in a fixed order, to lines that are not rows: tasks, views or the terms of a loss."""
    return {
        name: Look(_COLOURS[n % len(_COLOURS)], _MARKERS[n % len(_MARKERS)], _DASHES[n % len(_DASHES)])
        for n, name in enumerate(names)
    }

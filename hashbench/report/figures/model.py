"""One model of a figure. Its CSV file and its drawing both come from this."""

import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Literal, NamedTuple

import pandas as pd

from hashbench.experiment.config.report_options import ReportOptions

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


@dataclass(frozen=True)
class Line:
    """One row's points in one panel."""

    label: str
    look: Look
    x: Sequence[float]
    y: Sequence[float]
    deviation: Sequence[float] | None = None  # drawn as bars
    extra: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # more columns of the CSV file


@dataclass(frozen=True)
class Panel:
    """What every kind of panel has."""

    title: str
    x_label: str
    y_label: str
    keys: Mapping[str, object]  # name the panel in the CSV file
    scale: str  # panels of scores that name the same scale share their range


@dataclass(frozen=True)
class LinePanel(Panel):
    """Curves with markers, `plain` ones without, a `point` for each row, or a `cloud` of items."""

    lines: Sequence[Line]
    kind: Literal["marked", "plain", "point", "cloud"] = "marked"
    x_ticks: Mapping[float, str] | None = None
    log_x: bool = False
    log_y: bool = False

    def values(self) -> list[float]:
        """Those that its scale must cover."""
        ends = [
            y + sign * reach
            for line in self.lines
            for y, reach in zip(line.y, line.deviation or [], strict=False)
            for sign in (-1, 1)
        ]
        return [*ends, *(value for line in self.lines for value in line.y)]

    def records(self) -> Iterator[dict[str, Any]]:
        """Its rows of the CSV file."""
        for line in self.lines:
            spread = {} if line.deviation is None else {"deviation": line.deviation}
            columns = {self.x_label: line.x, self.y_label: line.y, **spread, **line.extra}
            for point in zip(*columns.values(), strict=True):
                yield {**self.keys, "label": line.label, **dict(zip(columns, point, strict=True))}


@dataclass(frozen=True)
class HeatMap(Panel):
    """Scores over two parameters."""

    x_values: Sequence[str]
    y_values: Sequence[str]
    scores: Sequence[Sequence[float]]  # a row for each of y_values; NaN where there is no score
    metric: str

    def values(self) -> list[float]:
        """Those that its scale must cover."""
        return [value for row in self.scores for value in row]

    def records(self) -> Iterator[dict[str, Any]]:
        """Its rows of the CSV file."""
        for y, row in zip(self.y_values, self.scores, strict=True):
            for x, score in zip(self.x_values, row, strict=True):
                yield {**self.keys, self.x_label: x, self.y_label: y, self.metric: score}


@dataclass(frozen=True)
class PhotoPanel(Panel):
    """One query, and what each row found for it. Items are named by their rows of the dataset."""

    query: int
    found: Mapping[str, Sequence[tuple[int, bool]]]  # label -> each result, and whether it is relevant
    photos: Mapping[int, bytes]

    def values(self) -> list[float]:
        """It has no scale."""
        return []

    def records(self) -> Iterator[dict[str, Any]]:
        """Its rows of the CSV file."""
        for label, results in self.found.items():
            for rank, (item, relevant) in enumerate(results, start=1):
                yield {
                    **self.keys,
                    "query": self.query,
                    "label": label,
                    "rank": rank,
                    "item": item,
                    "relevant": relevant,
                }


AnyPanel = LinePanel | HeatMap | PhotoPanel


@dataclass(frozen=True, repr=False)
class Chart:
    """A figure that shows itself in a notebook, and gives the numbers that it draws by `frame`."""

    name: str  # of its files
    title: str
    panels: Sequence[AnyPanel]
    caption: str = ""  # short: a paper prints it after the title
    details: str = ""  # what a paper says in its text
    across: int = 3  # panels in a row
    legend: Mapping[str, str] = field(
        default_factory=dict
    )  # label -> as shown; empty if titles name the lines
    options: ReportOptions = field(default_factory=ReportOptions)

    def __repr__(self) -> str:
        return f"<figure {self.name}: {self.title}>"

    def _repr_png_(self) -> bytes:
        return self.drawn("png")["png"]

    @property
    def is_wide(self) -> bool:
        """Whether it takes both columns of a two-column page."""
        return self.options.columns == 2 or (self.options.columns is None and self.across > 1)

    def drawn(self, *formats: str) -> dict[str, bytes]:
        """As a file of each of matplotlib's formats that is named, such as `pdf`, `png` or `svg`."""
        from hashbench.report.figures.drawing import draw  # matplotlib is slow to load

        return draw(self, formats)

    def frame(self) -> pd.DataFrame:
        """As in the CSV file."""
        return pd.DataFrame([record for panel in self.panels for record in panel.records()])

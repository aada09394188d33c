"""From the figure model to PDF and PNG.

A figure is drawn at the size that it is printed, so its text is as large as it says. Margins are set in
inches, and ticks are plain texts at matplotlib's places: its automatic layouts and its Axis objects would
double the time that a report takes.
"""

import io
import logging
import math
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager, rc_context, rcParamsDefault, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import TICKDOWN
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation
from PIL import Image, ImageOps

from hashbench.report.escaping import mathtext, plain
from hashbench.report.figures.model import Chart, HeatMap, LinePanel, Look, PhotoPanel

logger = logging.getLogger(__name__)

COLUMN_WIDTH, PAGE_WIDTH = 3.3, 7.0  # inches, which fit both IEEE's and ACM's pages
POINTS = 8.5
DOTS_PER_INCH = 200
LEAST_SPAN = 0.01  # of an axis of scores, so that noise is not blown up into a trend
MARKERS_ON_A_CURVE = 5

# In inches: a line of text, an average character, and the room around a panel.
_LINE, _CHARACTER = 0.135, 0.053
_NUMBERS, _LABEL, _GAP = 0.36, 0.17, 0.1
_LONGEST_NAME = 22  # characters, beside a row of photos
_GOLDEN_RATIO = 0.618  # its multiples spread evenly, however many there are
_MARKER_SCALES = {"*": 1.7, "P": 1.15, "X": 1.15, "s": 0.85, "D": 0.8}  # so that all look alike in size
_RIGHT, _WRONG = "#009E73", "#D55E00"
# The first two come with matplotlib. STIX suits the journals' Times, and embeds four times as fast.
_FONTS = (
    "STIXGeneral",
    "DejaVu Sans",
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "PingFang SC",
    "Microsoft YaHei",
    "WenQuanYi Zen Hei",
    "Arial Unicode MS",
)
_SETTINGS: dict[Any, Any] = {
    "font.size": POINTS,
    "mathtext.fontset": "stix",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "axes.titley": 1.0,
    "axes.titlepad": 4,
    "axes.titlesize": POINTS,
}

_Ticks = Mapping[float, str]


def draw(chart: Chart, formats: Iterable[str]) -> dict[str, bytes]:
    """The bytes of a file in each format. The user's own settings neither reach it nor are changed."""
    defaults = {key: rcParamsDefault[key] for key in rcParamsDefault if not key.startswith("backend")}
    with (
        rc_context(defaults | _SETTINGS | {"font.family": _installed_fonts()}),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        figure = compose(chart)
        files = {kind: _saved(figure, kind) for kind in formats}
    if any("missing from font" in str(warning.message) for warning in caught):
        logger.warning(
            "The figure %s shows boxes for characters that no font here has. Install Noto Sans CJK.",
            chart.name,
        )
    return files


def _saved(figure: Figure, kind: str) -> bytes:
    stream = io.BytesIO()
    if kind == "png":  # savefig would also store and compress an alpha channel
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        picture.save(stream, kind, dpi=(DOTS_PER_INCH, DOTS_PER_INCH), compress_level=3)
    else:
        figure.savefig(stream, format=kind, metadata={"CreationDate": None} if kind == "pdf" else None)
    return stream.getvalue()


@cache
def _installed_fonts() -> list[str]:
    installed = font_manager.fontManager.get_font_names()
    return [family for family in _FONTS if family in installed]


class _Grid:
    """Where the panels go, in inches, and what those of a row or a column can share."""

    def __init__(self, chart: Chart, page_width: float) -> None:
        panels, first, self.across = chart.panels, chart.panels[0], chart.across
        with_leaders = [(panel, panels[index - index % self.across]) for index, panel in enumerate(panels)]
        self.one_x_label = len({panel.x_label for panel in panels}) == 1
        self.one_y_label = all(panel.y_label == leader.y_label for panel, leader in with_leaders)
        self.one_scale = all(
            isinstance(panel, LinePanel) and panel.scale and panel.scale == leader.scale
            for panel, leader in with_leaders
        )
        self.left, self.gap, self.below, foot = _GAP, _GAP, _GAP / 2, 0.0
        if isinstance(first, PhotoPanel):
            self.left += _CHARACTER * min(_LONGEST_NAME, max(map(len, first.found)) + 2)
        elif isinstance(first, HeatMap) or first.kind != "cloud":
            self.left = _NUMBERS + _LABEL
            self.below, foot = (_LABEL, _LABEL) if self.one_x_label else (2 * _LABEL, 0.0)
            self.gap += _GAP / 2 if self.one_scale else _NUMBERS if self.one_y_label else self.left
        self.width = (page_width - self.left - _GAP - self.gap * (self.across - 1)) / self.across
        self.height = min(max(0.72 * self.width, 1.15), 2.1)
        if isinstance(first, PhotoPanel):
            self.height = self.width * len(first.found) / (1 + max(map(len, first.found.values())))
        characters = (self.width + min(self.gap, 3 * _GAP)) / _CHARACTER
        self.titles = [_wrapped(chart, panel.title, characters) for panel in panels]
        above = 0.12 + _LINE * max(len(title.splitlines()) for title in self.titles)
        self.pitch = above + self.height + self.below
        self.total_height = math.ceil(len(panels) / self.across) * self.pitch + foot

    def bounds(self, index: int, figure: Figure) -> tuple[float, float, float, float]:
        """Of a panel, as shares of the figure."""
        (row, column), (page_width, page_height) = divmod(index, self.across), figure.get_size_inches()
        x, y = self.left + column * (self.width + self.gap), page_height - (row + 1) * self.pitch + self.below
        return x / page_width, y / page_height, self.width / page_width, self.height / page_height


def compose(chart: Chart) -> Figure:
    """The panels in rows, with the legend below them."""
    page_width = PAGE_WIDTH if chart.is_wide else COLUMN_WIDTH
    figure, grid = Figure((page_width, 1), dpi=DOTS_PER_INCH), _Grid(chart, page_width)
    figure.set_size_inches(page_width, grid.total_height + _add_legend(figure, chart))
    limits = _limits(chart)
    for index, panel in enumerate(chart.panels):
        axes = figure.add_axes(grid.bounds(index, figure))
        axes.set_axis_off()
        axes.set_title(grid.titles[index])
        is_first, is_lowest = index % grid.across == 0, index + grid.across >= len(chart.panels)
        if isinstance(panel, PhotoPanel):
            _draw_photos(axes, chart, panel, with_names=is_first)
            continue
        if isinstance(panel, HeatMap):
            _draw_heat_map(axes, panel, limits[panel.scale], grid.width)
        else:
            _draw_lines(axes, panel, limits.get(panel.scale))
            if panel.kind == "cloud":
                continue
            _draw_frame(axes, panel, grid.width, with_numbers=is_first or not grid.one_scale)
        if is_lowest or not grid.one_x_label:
            _write(axes, 0.5, -_LABEL / grid.height, _wrapped(chart, panel.x_label, 99), va="top")
        if is_first or not grid.one_y_label:
            _write(
                axes,
                -_NUMBERS / grid.width,
                0.5,
                _wrapped(chart, panel.y_label, 99),
                ha="right",
                va="center",
                rotation=90,
            )
    return figure


def _write(axes: Axes, x: float, y: float, text: str, **style: Any) -> None:
    """At a place that is given in shares of the panel, unless the style has another transform."""
    usual: dict[str, Any] = {"ha": "center", "transform": axes.transAxes, "clip_on": False}
    axes.add_artist(Text(x, y, text, **usual | style))


def _wrapped(chart: Chart, text: str, characters: float) -> str:
    """On at most three lines. The tables and the CSV file have the whole text."""
    if chart.options.math and "$" in text:
        return mathtext(text, math=True)
    width, phrases = max(8, int(characters)), plain(text).split(", ")
    if max(map(len, phrases)) < width:  # then lines break only at commas
        phrases = [phrase.replace(" ", "\N{NO-BREAK SPACE}") for phrase in phrases]
    lines = textwrap.wrap(", ".join(phrases), width, max_lines=3, placeholder="…", break_on_hyphens=False)
    return "\n".join(mathtext(line.replace("\N{NO-BREAK SPACE}", " ")) for line in lines)


def _add_legend(figure: Figure, chart: Chart) -> float:
    """In as few rows as fit. Returns its height in inches."""
    panels = [panel for panel in chart.panels if isinstance(panel, LinePanel)]
    looks = {line.label: line.look for panel in panels for line in panel.lines}
    labels = [label for label in chart.legend if label in looks]
    if not labels:
        return 0
    page_width, joined = figure.get_figwidth(), panels[0].kind == "marked"
    handles = [Line2D([], [], **_pen(looks[label], joined)) for label in labels]
    renderer = FigureCanvasAgg(figure).get_renderer()
    columns = min(len(labels), int(page_width / 0.6))
    while True:
        legend = figure.legend(
            handles,
            ["name"] * len(labels),
            loc="lower center",
            ncols=math.ceil(len(labels) / math.ceil(len(labels) / columns)),
            frameon=False,
            handlelength=2.6 if joined else 1,
            handletextpad=0.4,
            columnspacing=1,
            labelspacing=0.25,
            borderaxespad=0,
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            # Given at the start, a name with a leading underscore would be dropped.
            text.set(
                text=_wrapped(chart, chart.legend[label], 36),
                weight="bold" if looks[label].bold else "normal",
            )
        box = legend.get_window_extent(renderer)
        width = box.width / figure.dpi
        if width <= page_width or columns == 1:
            return box.height / figure.dpi
        legend.remove()
        columns = max(1, min(columns - 1, int(columns * page_width / width)))


def _limits(chart: Chart) -> dict[str, tuple[float, float]]:
    """The range of each named scale."""
    values: dict[str, list[float]] = defaultdict(list)
    for panel in chart.panels:
        if panel.scale:
            values[panel.scale] += [value for value in panel.values() if math.isfinite(value)]
    limits = {}
    for scale, found in values.items():
        low, high = min(found, default=0), max(found, default=0)
        padding = max(0, LEAST_SPAN - (high - low)) / 2
        limits[scale] = low - padding, high + padding
    return limits


def _pen(look: Look, joined: bool) -> dict[str, Any]:
    dashes = (0, look.dashes) if look.dashes else "-"
    return {
        "color": look.colour,
        "linestyle": dashes if joined else "none",
        "linewidth": 1.6 if look.bold else 0.9,
        "marker": look.marker,
        "markersize": (3.6 if joined else 5) * _MARKER_SCALES.get(look.marker, 1),
        "markeredgewidth": 0.7,
        "markerfacecolor": "white" if look.hollow else look.colour,
        "zorder": 4 if look.bold else 3,
    }


def _draw_lines(axes: Axes, panel: LinePanel, limits: tuple[float, float] | None) -> None:
    bars, bar_colours = [], []
    for number, line in enumerate(panel.lines):
        pen = _pen(line.look, joined=panel.kind in ("marked", "plain"))
        if panel.kind == "plain":
            pen |= {"marker": "none", "linestyle": "-"}
        elif panel.kind == "cloud":
            pen |= {"markersize": 2.2, "markeredgewidth": 0.4}
        elif not panel.x_ticks and len(line.x) > MARKERS_ON_A_CURVE:
            pen["markevery"] = _staggered(line.x, (_GOLDEN_RATIO * number) % 1)
        axes.add_line(Line2D(line.x, line.y, **pen))
        for x, y, reach in zip(line.x, line.y, line.deviation or [], strict=False):
            if reach > 0 and not panel.log_y:
                bars.append([(x, y - reach), (x, y + reach)])
                bar_colours.append(line.look.colour)
    if bars:
        axes.add_collection(
            LineCollection(bars, colors=bar_colours, linewidths=0.7, alpha=0.5), autolim=False
        )
    if panel.log_x:
        axes.set_xscale("log")
    if panel.log_y:
        axes.set_yscale("log")
    axes.autoscale_view()
    if limits:
        margin = 0.07 * (limits[1] - limits[0])
        axes.set_ylim(limits[0] - margin, limits[1] + margin)


def _draw_frame(axes: Axes, panel: LinePanel, width: float, with_numbers: bool) -> None:
    """The two axes with their ticks, and a faint line at each level."""
    x = panel.lines[0].x
    is_counted = len(x) > 1 and all(float(value).is_integer() for value in x)
    places = panel.x_ticks or _round_numbers(axes.xaxis, int(1.3 * width) + 3, is_counted)
    levels = _round_numbers(axes.yaxis, 6, whole=False)
    pen: dict[str, Any] = {
        "color": "#555555",
        "linewidth": 0.6,
        "markeredgewidth": 0.6,
        "markersize": 2,
        "clip_on": False,
    }
    ticks: dict[str, Any] = pen | {"marker": TICKDOWN}
    across, up = axes.get_xaxis_transform(), axes.get_yaxis_transform()
    rules = [(end, level) for level in levels for end in (0, 1, math.nan)]
    for line in (
        Line2D([0, 0, 1], [1, 0, 0], transform=axes.transAxes, **pen),
        Line2D(list(places), [0] * len(places), linestyle="none", transform=across, **ticks),
        Line2D(*np.reshape(rules, (-1, 2)).T, color="#E0E0E0", linewidth=0.5, zorder=0, transform=up),
    ):
        axes.add_artist(line)
    _write_ticks(axes, places, levels if with_numbers else {}, POINTS - 0.5)


def _write_ticks(axes: Axes, places: _Ticks, levels: _Ticks, points: float) -> None:
    inches = axes.figure.dpi_scale_trans
    below = axes.get_xaxis_transform() + ScaledTranslation(0, -0.05, inches)
    beside = axes.get_yaxis_transform() + ScaledTranslation(-0.04, 0, inches)
    for place, label in places.items():
        _write(axes, place, 0, mathtext(label), va="top", size=points, transform=below)
    for level, label in levels.items():
        _write(
            axes, 0, level, mathtext(label), ha="right", va="center_baseline", size=points, transform=beside
        )


def _round_numbers(axis: Axis, most: int, whole: bool) -> dict[float, str]:
    """The places of ticks, and their labels."""
    low, high = axis.get_view_interval()
    if axis.get_scale() == "log":
        places = ticker.LogLocator(
            subs=(1,) if high > 100 * low else (1, 2, 5), numticks=most + 1
        ).tick_values(low, high)
        if sum(low <= place <= high for place in places) < 2:
            places = ticker.MaxNLocator(3).tick_values(low, high)
    else:
        places = ticker.MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)
    inside = [float(place) for place in places if low <= place <= high]
    if max(map(abs, inside), default=0) >= 1e5:
        return dict(zip(inside, map(ticker.EngFormatter(sep=""), inside), strict=True))
    if axis.get_scale() == "log":
        return {place: f"{place:g}" for place in inside}
    decimals = max((len(f"{place:.10f}".rstrip("0").partition(".")[2]) for place in inside), default=0)
    return {place: f"{place:z.{decimals}f}".replace("-", "−") for place in inside}


def _staggered(x: Sequence[float], phase: float) -> list[int]:
    """Each curve has its markers at other places, so that close curves do not hide one another's."""
    places = x[0] + (x[-1] - x[0]) * (np.arange(MARKERS_ON_A_CURVE) + phase) / MARKERS_ON_A_CURVE
    return list(np.unique(np.abs(np.subtract.outer(places, x)).argmin(axis=1)).tolist())


def _draw_heat_map(axes: Axes, panel: HeatMap, limits: tuple[float, float], width: float) -> None:
    axes.pcolormesh(
        np.ma.masked_invalid(panel.scores), cmap="Blues", clim=limits, edgecolors="white", linewidth=0.5
    )

    def points_to_fit(characters: int) -> float:
        return min(POINTS - 0.5, POINTS * width / len(panel.x_values) / (1.2 * _CHARACTER * characters))

    for (row, column), value in np.ndenumerate(panel.scores):
        colour = "white" if value > 0.4 * limits[0] + 0.6 * limits[1] else "black"
        text = f"{value:.3f}".removeprefix("0") if math.isfinite(value) else "–"
        style = {"va": "center_baseline", "size": points_to_fit(4), "color": colour}
        _write(axes, column + 0.5, row + 0.5, text, transform=axes.transData, **style)
    places, levels = (
        {n + 0.5: value for n, value in enumerate(side)} for side in (panel.x_values, panel.y_values)
    )
    _write_ticks(axes, places, levels, points_to_fit(max(map(len, panel.x_values))))


def _draw_photos(axes: Axes, chart: Chart, panel: PhotoPanel, with_names: bool) -> None:
    """As one picture, which is far quicker to draw than an image for each photo."""
    side, frame = 96, 5
    n_columns, n_rows = 1 + max(map(len, panel.found.values())), len(panel.found)
    mosaic = Image.new("RGB", (side * n_columns, side * n_rows), "white")
    marks = defaultdict(list)
    for row, (name, results) in enumerate(panel.found.items()):
        tiles = [
            (panel.query, "white"),
            *((item, _RIGHT if relevant else _WRONG) for item, relevant in results),
        ]
        for column, (item, colour) in enumerate(tiles):
            photo = (
                Image.open(io.BytesIO(panel.photos[item]))
                if item in panel.photos
                else Image.new("RGB", (1, 1), "#DDDDDD")
            )
            framed = ImageOps.expand(photo.resize((side - 2 * frame - 6,) * 2), frame, colour)
            mosaic.paste(framed, (side * column + 3, side * row + 3))
            marks[colour].append((column + 0.78, row + 0.78))
        if with_names:
            weight = "bold" if name.endswith("(ours)") else "normal"
            axes.text(
                -0.1, row + 0.5, _wrapped(chart, name, _LONGEST_NAME), ha="right", va="center", weight=weight
            )
    axes.imshow(mosaic, extent=(0, n_columns, n_rows, 0), interpolation="none", aspect="auto")
    for colour, sign in ((_RIGHT, r"$\checkmark$"), (_WRONG, "x")):
        places = np.reshape(marks[colour], (-1, 2)).T
        for marker, shade, size in (("s", colour, 6.0), (sign, "white", 4.0)):
            axes.add_artist(
                Line2D(
                    *places,
                    linestyle="none",
                    marker=marker,
                    color=shade,
                    markersize=size,
                    markeredgewidth=0.7,
                )
            )

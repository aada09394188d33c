"""From the figure model to PDF and PNG.

A figure is drawn at the size that it is printed, so its text is as large as it says. Margins are set in
inches and ticks are chosen once, because matplotlib's automatic layouts would do the work at every drawing.
"""

import io
import logging
import math
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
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
_TICKS = {"labelsize": POINTS - 0.5, "major.size": 2, "major.width": 0.6, "major.pad": 2}
_SETTINGS: dict[Any, Any] = {
    "font.size": POINTS,
    "mathtext.fontset": "stix",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "axes.linewidth": 0.6,
    "axes.edgecolor": "#555555",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,
    "axes.titlepad": 4,
    "axes.titlesize": POINTS,
    "axes.formatter.useoffset": False,
    **{f"{axis}tick.{name}": value for axis in "xy" for name, value in _TICKS.items()},
}


def draw(chart: Chart, formats: Iterable[str]) -> dict[str, bytes]:
    """The bytes of a file in each format. The user's own settings neither reach it nor are changed."""
    defaults = {
        key: rcParamsDefault[key] for key in rcParamsDefault if not key.startswith(("backend", "interactive"))
    }
    files = {}
    with (
        rc_context(defaults | _SETTINGS | {"font.family": _installed_fonts()}),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        figure = compose(chart)
        for kind in formats:
            stream = io.BytesIO()
            if kind == "png":  # savefig would keep an alpha channel, and take twice as long to compress it
                canvas = FigureCanvasAgg(figure)
                canvas.draw()
                Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").save(
                    stream, "png", dpi=(DOTS_PER_INCH,) * 2, compress_level=3
                )
            else:
                figure.savefig(
                    stream, format=kind, metadata={"CreationDate": None} if kind == "pdf" else None
                )
            files[kind] = stream.getvalue()
    if any("missing from font" in str(warning.message) for warning in caught):
        logger.warning(
            "The figure %s shows boxes for characters that no font here has. Install Noto Sans CJK.",
            chart.name,
        )
    return files


@cache
def _installed_fonts() -> list[str]:
    installed = font_manager.fontManager.get_font_names()
    return [family for family in _FONTS if family in installed]


def compose(chart: Chart) -> Figure:
    """The panels in rows, with the legend below them."""
    panels, across, first = chart.panels, chart.across, chart.panels[0]
    page_width = PAGE_WIDTH if chart.is_wide else COLUMN_WIDTH
    figure = Figure((page_width, 1), dpi=DOTS_PER_INCH)
    legend_height = _add_legend(figure, chart)
    has_axes = isinstance(first, HeatMap) or (isinstance(first, LinePanel) and first.kind != "cloud")
    firsts = [panels[index - index % across] for index in range(len(panels))]  # of each panel's row
    pairs = list(zip(panels, firsts, strict=True))
    one_y_label = all(panel.y_label == leader.y_label for panel, leader in pairs)
    one_scale = all(
        isinstance(panel, LinePanel) and panel.scale and panel.scale == leader.scale
        for panel, leader in pairs
    )
    one_x_label = len({panel.x_label for panel in panels}) == 1
    left, gap, below = _GAP, _GAP, _GAP / 2
    if has_axes:
        left, below = _NUMBERS + _LABEL, _LABEL if one_x_label else 2 * _LABEL
        gap = 1.5 * _GAP if one_scale else _GAP + (_NUMBERS if one_y_label else left)
    elif isinstance(first, PhotoPanel):
        left = _GAP + _CHARACTER * min(22, max(map(len, first.found)) + 2)
    width = (page_width - left - _GAP - gap * (across - 1)) / across
    height = (
        _photo_height(first, width)
        if isinstance(first, PhotoPanel)
        else float(np.clip(0.72 * width, 1.15, 2.1))
    )
    titles = [_wrapped(chart, panel.title, (width + min(gap, 3 * _GAP)) / _CHARACTER) for panel in panels]
    above = 0.12 + _LINE * max(len(title.splitlines()) for title in titles)
    pitch = above + height + below
    page_height = (
        math.ceil(len(panels) / across) * pitch + legend_height + (_LABEL if has_axes and one_x_label else 0)
    )
    figure.set_size_inches(page_width, page_height)
    limits = _limits(chart)
    for index, (panel, title) in enumerate(zip(panels, titles, strict=True)):
        row, column = divmod(index, across)
        x, y = left + column * (width + gap), page_height - (row + 1) * pitch + below
        axes = figure.add_axes((x / page_width, y / page_height, width / page_width, height / page_height))
        axes.set_title(title)
        if isinstance(panel, PhotoPanel):
            _draw_photos(axes, chart, panel, with_names=not column)
        elif isinstance(panel, HeatMap):
            _draw_heat_map(axes, panel, limits[panel.scale], width)
        else:
            _draw_lines(axes, panel, limits.get(panel.scale), width, with_numbers=not (one_scale and column))
        if has_axes:
            is_lowest = index + across >= len(panels)
            axes.set_xlabel(_wrapped(chart, panel.x_label, 99) if is_lowest or not one_x_label else "")
            axes.set_ylabel("" if one_y_label and column else _wrapped(chart, panel.y_label, 99))
            axes.xaxis.set_label_coords(0.5, -_LABEL / height)
            axes.yaxis.set_label_coords(-_NUMBERS / width, 0.5)
    return figure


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
        width, height = legend.get_window_extent(renderer).size / figure.dpi
        if width <= page_width or columns == 1:
            return float(height)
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


def _draw_lines(
    axes: Axes, panel: LinePanel, limits: tuple[float, float] | None, width: float, with_numbers: bool
) -> None:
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
    if panel.kind == "cloud":
        axes.set_axis_off()
        return
    if limits:
        margin = 0.07 * (limits[1] - limits[0])
        axes.set_ylim(limits[0] - margin, limits[1] + margin)
    is_counted = all(float(x).is_integer() for x in panel.lines[0].x) and len(panel.lines[0].x) > 1
    _set_ticks(axes.xaxis, panel.x_ticks or _round_numbers(axes.xaxis, int(1.3 * width) + 3, is_counted))
    levels = _round_numbers(axes.yaxis, 6, whole=False)
    _set_ticks(axes.yaxis, levels if with_numbers else {})
    grid = [[(0, level), (1, level)] for level in levels]
    axes.add_collection(
        LineCollection(
            grid, colors="#E6E6E6", linewidths=0.5, zorder=0, transform=axes.get_yaxis_transform()
        ),
        autolim=False,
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


def _set_ticks(axis: Axis, labels: Any) -> None:
    axis.set_major_locator(ticker.FixedLocator(list(labels)))
    axis.set_major_formatter(ticker.FixedFormatter([mathtext(label) for label in labels.values()]))
    axis.set_minor_locator(ticker.NullLocator())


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
        axes.text(
            column + 0.5,
            row + 0.5,
            text,
            ha="center",
            va="center_baseline",
            size=points_to_fit(4),
            color=colour,
        )
    for axis, values in ((axes.xaxis, panel.x_values), (axes.yaxis, panel.y_values)):
        _set_ticks(axis, {position + 0.5: value for position, value in enumerate(values)})
    axes.tick_params(length=0, labelsize=points_to_fit(max(map(len, panel.x_values))))
    axes.spines[:].set_visible(False)


def _photo_height(panel: PhotoPanel, width: float) -> float:
    return width * len(panel.found) / (1 + max(map(len, panel.found.values())))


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
            axes.text(-0.1, row + 0.5, _wrapped(chart, name, 22), ha="right", va="center", weight=weight)
    axes.imshow(mosaic, extent=(0, n_columns, n_rows, 0), interpolation="none", aspect="auto")
    for colour, sign in ((_RIGHT, r"$\checkmark$"), (_WRONG, "x")):
        places = np.reshape(marks[colour], (-1, 2)).T
        axes.plot(*places, "s", color=colour, markersize=6.5, markeredgewidth=0, scalex=False, scaley=False)
        axes.plot(
            *places,
            linestyle="none",
            marker=sign,
            color="white",
            markersize=4,
            markeredgewidth=0.7,
            scalex=False,
            scaley=False,
        )
    axes.set_axis_off()

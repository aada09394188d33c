"""From the figure model to PDF and PNG.

Sizes are set in inches, for the full width of a two-column page. matplotlib's automatic layouts would
draw everything twice.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import style, ticker
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from hashbench.report.figures.lettering import drawable, fitted, font_families, inches_wide
from hashbench.report.figures.model import Chart, HeatMap, LinePanel
from hashbench.report.figures.styles import Style

PAGE_WIDTH = 7.0
DOTS_PER_INCH = 200
POINTS = 7.5
MARKERS_ON_A_CURVE = 5
_TICK_ROOM, _LABEL_ROOM, _LINE_HEIGHT = 0.42, 0.16, 0.135

_SETTINGS = {
    "font.size": POINTS,
    "text.parse_math": False,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "axes.titlesize": POINTS + 0.5,
    "axes.titley": 1.0,
    "axes.titlepad": 4,
    "axes.linewidth": 0.6,
    "axes.edgecolor": "#555555",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.5,
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in {
            "labelsize": POINTS - 1,
            "major.size": 2,
            "major.width": 0.6,
            "major.pad": 2,
        }.items()
    },
}


def draw(chart: Chart, folder: Path) -> None:
    texts = [text for panel in chart.panels for text in (panel.title, panel.x_label, panel.y_label)]
    fonts = font_families([*texts, *(line.label for line in chart.lines)])
    # The user's own settings neither reach these figures nor are changed by them.
    with style.context(["default", _SETTINGS, {"font.family": fonts}]):
        figure = compose(chart)
        figure.savefig(folder / f"{chart.name}.pdf", metadata={"CreationDate": None})
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    # A palette makes the file a third of the size.
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    picture = picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    picture.save(folder / f"{chart.name}.png", dpi=(DOTS_PER_INCH, DOTS_PER_INCH))


def compose(chart: Chart) -> Figure:
    columns, rows = chart.columns, math.ceil(len(chart.panels) / chart.columns)
    page_width = PAGE_WIDTH if columns > 1 else 0.7 * PAGE_WIDTH
    limits = _shared_limits(chart)
    scales = [getattr(panel, "scale", "") for panel in chart.panels]
    # Where each row of panels is on one scale, only its first needs the numbers.
    one_scale = all(scale and scale == scales[index - index % columns] for index, scale in enumerate(scales))
    left, right = _TICK_ROOM + _LABEL_ROOM, 0.12
    gap = 0.16 if one_scale else left + 0.08
    width = (page_width - left - right - gap * (columns - 1)) / columns
    height = min(max(0.82 * width, 1.45), 2.6, 7.0 / rows - 0.6)
    titles = [fitted(panel.title, width + min(gap, 2 * right) - 0.02, POINTS + 0.5) for panel in chart.panels]
    above, below = 0.11 + _LINE_HEIGHT * max(title.count("\n") + 1 for title in titles), 0.38
    entries = {line.label: line.style for line in chart.lines} if chart.legend else {}
    names, legend_columns, legend_height = _legend_layout(list(entries), page_width)
    page_height = rows * (above + height + below) + legend_height
    figure = Figure((page_width, page_height), dpi=DOTS_PER_INCH)
    for index, (panel, title) in enumerate(zip(chart.panels, titles, strict=True)):
        row, column = divmod(index, columns)
        x, y = left + column * (width + gap), page_height - (row + 1) * (above + height + below) + below
        axes = figure.add_axes((x / page_width, y / page_height, width / page_width, height / page_height))
        if isinstance(panel, HeatMap):
            _draw_heat_map(axes, panel, limits[panel.value_label], width)
        else:
            _draw_lines(
                axes, panel, limits.get(panel.scale), width, marked=chart.legend or bool(panel.x_ticks)
            )
        axes.set_title(title)
        axes.set_xlabel(drawable(panel.x_label))
        axes.xaxis.set_label_coords(0.5, -0.19 / height)
        axes.yaxis.set_label_coords(-_TICK_ROOM / width, 0.5)
        if one_scale and column:
            axes.tick_params(labelleft=False)
        else:
            axes.set_ylabel(drawable(panel.y_label))
    if entries:
        joined = any(len(line.x) > 1 for line in chart.lines)
        handles = [Line2D([], [], **_pen(look, joined)) for look in entries.values()]
        legend = figure.legend(
            handles, ["x"] * len(names), loc="lower center", ncols=legend_columns, frameon=False,
            handlelength=3.2 if joined else 1, handletextpad=0.5, columnspacing=1.2, labelspacing=0.4, borderaxespad=0.2,
        )  # fmt: skip
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(name)  # given at the start, a name with a leading underscore would be dropped
    return figure


def _legend_layout(labels: list[str], page_width: float) -> tuple[list[str], int, float]:
    if not labels:
        return [], 1, 0.0
    names = [fitted(label, page_width / 2 - 0.7, POINTS) for label in labels]
    entry_width = max(inches_wide(name, POINTS) for name in names) + 0.52
    rows = math.ceil(len(names) / max(1, int(page_width / entry_width)))
    wrapped = min(rows, sum("\n" in name for name in names))
    return names, math.ceil(len(names) / rows), 0.12 + 0.152 * rows + _LINE_HEIGHT * wrapped


def _shared_limits(chart: Chart) -> dict[str, tuple[float, float]]:
    values: dict[str, list[float]] = defaultdict(list)
    for panel in chart.panels:
        if isinstance(panel, HeatMap):
            values[panel.value_label] += [value for row in panel.values for value in row]
        elif panel.scale:
            values[panel.scale] += [value for line in panel.lines for value in line.y]
    finite = {
        scale: [value for value in found if math.isfinite(value)] or [0] for scale, found in values.items()
    }
    return {scale: (min(found), max(found)) for scale, found in finite.items()}


def _pen(look: Style, joined: bool) -> dict[str, Any]:
    size = (3.6 if joined else 6) * {"*": 1.7, "P": 1.15, "X": 1.15, "s": 0.85, "D": 0.8}.get(look.marker, 1)
    return {
        "color": look.colour,
        "linestyle": "none" if not joined else (0, look.dashes) if look.dashes else "-",
        "linewidth": 1.5 if look.bold else 0.9,
        "marker": look.marker,
        "markersize": size,
        "markeredgewidth": 0.7,
        "markerfacecolor": "white" if look.dashes else look.colour,
        "zorder": 4 if look.bold else 3,
    }


def _draw_lines(
    axes: Axes, panel: LinePanel, limits: tuple[float, float] | None, width: float, marked: bool
) -> None:
    for number, line in enumerate(panel.lines):
        pen = _pen(line.style, joined=len(line.x) > 1)
        if not marked:
            pen |= {"marker": "none", "linewidth": 0.9, "linestyle": "-", "alpha": 0.8}
        elif not panel.x_ticks and len(line.x) > MARKERS_ON_A_CURVE:
            pen["markevery"] = _staggered(line.x, (0.618 * number) % 1)
        axes.plot(line.x, line.y, **pen)
        if line.deviation is not None:
            low, high = np.subtract(line.y, line.deviation), np.add(line.y, line.deviation)
            axes.vlines(line.x, low, high, colors=line.style.colour, linewidth=0.7, alpha=0.6)
    if panel.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(ticker.NullLocator())
        decades = np.diff(np.log10(axes.get_xlim()))[0]
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1,) if decades > 2 else (1, 2, 5), numticks=6))
    else:
        axes.xaxis.set_major_locator(
            ticker.MaxNLocator(int(width * 1.3) + 2, steps=[1, 2, 5], integer=panel.whole_x)
        )
    axes.yaxis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5]))
    if limits:
        axes.update_datalim([(1, limit) for limit in limits], updatex=False)
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axes.ticklabel_format(axis="y", useOffset=False, scilimits=(-3, 4))
    axes.yaxis.get_offset_text().set(ha="right")
    if panel.x_ticks:
        axes.set_xticks(list(panel.x_ticks), [drawable(text) for text in panel.x_ticks.values()])
    axes.grid(axis="y")


def _staggered(x: Sequence[float], phase: float) -> list[int]:
    """Each curve has its markers at other places, so that close curves do not hide one another's."""
    places = x[0] + (x[-1] - x[0]) * (np.arange(MARKERS_ON_A_CURVE) + phase) / MARKERS_ON_A_CURVE
    return np.unique(np.abs(np.subtract.outer(places, x)).argmin(axis=1)).tolist()


def _draw_heat_map(axes: Axes, panel: HeatMap, limits: tuple[float, float], width: float) -> None:
    mesh = axes.pcolormesh(
        np.ma.masked_invalid(panel.values), cmap="cividis", vmin=limits[0], vmax=limits[1], edgecolors="white", linewidth=0.5
    )  # fmt: skip
    points = min(POINTS - 0.5, 72 * width / len(panel.x_values) / 3.4)
    for (row, column), value in np.ndenumerate(panel.values):
        known = math.isfinite(value)
        colour = "white" if known and mesh.norm(value) < 0.5 else "black"
        text = f"{value:.3f}" if known else "–"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center_baseline", size=points, color=colour)
    axes.set_xticks(
        np.arange(len(panel.x_values)) + 0.5, map(drawable, panel.x_values), size=min(points, POINTS - 1)
    )
    axes.set_yticks(np.arange(len(panel.y_values)) + 0.5, map(drawable, panel.y_values))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)

"""From the figure model to PDF and PNG.

Sizes are set in inches, for the full width of a two-column page. matplotlib's automatic layouts would
draw everything twice.
"""

import math
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from hashbench.core.arrays import squared_lengths
from hashbench.report.figures.lettering import LINE_HEIGHT, POINTS, drawable, fitted, font_families
from hashbench.report.figures.model import Chart, HeatMap, LinePanel
from hashbench.report.figures.naming import Legend, name_beside, room_beside
from hashbench.report.figures.panels import draw_heat_map, draw_lines

PAGE_WIDTH = 7.0
PAGE_HEIGHT = 7.0  # leaves room for a legend and a caption
DOTS_PER_INCH = 200
LEAST_SPAN = 0.01  # of an axis of scores, so that noise is not blown up into a trend

_LEFT, _RIGHT, _BELOW = 0.58, 0.12, 0.38  # the room around a panel
_TICKS = {"labelsize": POINTS - 1, "major.size": 2, "major.width": 0.6, "major.pad": 2}
_SETTINGS = {
    "font.size": POINTS,
    "text.parse_math": False,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "axes.titlesize": POINTS + 0.5,
    "axes.titley": 1.0,
    "axes.titlepad": 4,
    "axes.labelpad": 3,
    "axes.linewidth": 0.6,
    "axes.edgecolor": "#555555",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.5,
    **{f"{axis}tick.{name}": value for axis in "xy" for name, value in _TICKS.items()},
}


def draw(chart: Chart, folder: Path) -> None:
    # The user's own settings neither reach these figures nor are changed by them.
    with style.context(["default", _SETTINGS, {"font.family": font_families(chart.texts)}]):
        figure = compose(chart)
        figure.savefig(folder / f"{chart.name}.pdf", metadata={"CreationDate": None})
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    picture = with_palette(np.asarray(canvas.buffer_rgba()))
    picture.save(folder / f"{chart.name}.png", dpi=(DOTS_PER_INCH, DOTS_PER_INCH))


def with_palette(pixels: NDArray[np.uint8]) -> Image.Image:
    """A third of the size as a file. Pillow's own palettes shift flat colours, which here carry meaning.

    Each of the 256 colours is the one that was worst served so far, by its error times its pixels.
    """
    places, packed = pd.factorize(pixels.view(np.uint32).ravel())
    colours, counts = packed.view(np.uint8).reshape(-1, 4)[:, :3].astype(float), np.bincount(places)
    errors, nearest, palette = np.full(len(colours), 1e9), np.zeros(len(colours), np.uint8), []
    for number in range(min(256, len(colours))):
        palette.append(colours[(errors * counts).argmax()])
        distances = squared_lengths(colours - palette[-1])
        nearest[distances < errors] = number
        errors = np.minimum(errors, distances)
    picture = Image.fromarray(nearest[places].reshape(pixels.shape[:2]))
    picture.putpalette(np.array(palette, np.uint8).tobytes())
    return picture


def compose(chart: Chart) -> Figure:
    columns, rows = chart.columns, math.ceil(len(chart.panels) / chart.columns)
    page_width = PAGE_WIDTH if columns > 1 else 0.7 * PAGE_WIDTH
    beside = room_beside(chart)
    legend = Legend(chart, page_width) if chart.naming != "title" and beside is None else None
    one_axis = _rows_share_an_axis(chart)
    right = max(_RIGHT, beside or 0)
    gap = right + (0.06 if one_axis else _LEFT)
    width = (page_width - _LEFT - right - gap * (columns - 1)) / columns
    height = min(2.6 if beside is not None else np.clip(0.82 * width, 1.45, 2.6), PAGE_HEIGHT / rows - 0.6)
    titles = [fitted(panel.title, width + _RIGHT, POINTS + 0.5) for panel in chart.panels]
    pitch = 0.11 + LINE_HEIGHT * max(title.count("\n") + 1 for title in titles) + height + _BELOW
    page_height = rows * pitch + (legend.height if legend else 0)
    figure = Figure((page_width, page_height), dpi=DOTS_PER_INCH)
    limits = _limits(chart)
    for index, (panel, title) in enumerate(zip(chart.panels, titles, strict=True)):
        row, column = divmod(index, columns)
        x, y = _LEFT + column * (width + gap), page_height - (row + 1) * pitch + _BELOW
        axes = figure.add_axes((x / page_width, y / page_height, width / page_width, height / page_height))
        if isinstance(panel, HeatMap):
            draw_heat_map(axes, panel, limits[panel.scale], width)
        else:
            draw_lines(axes, panel, limits.get(panel.scale), width)
            if beside is not None:
                name_beside(axes, panel)
        axes.set(title=title, xlabel=drawable(panel.x_label))
        if one_axis and column:
            axes.tick_params(labelleft=False)
        else:
            axes.set_ylabel(drawable(panel.y_label))
    if legend:
        legend.draw(figure)
    return figure


def _rows_share_an_axis(chart: Chart) -> bool:
    """If so, only the first panel of each row needs the numbers."""
    return all(
        isinstance(panel, LinePanel)
        and panel.scale
        and panel.scale == chart.panels[index - index % chart.columns].scale
        for index, panel in enumerate(chart.panels)
    )


def _limits(chart: Chart) -> dict[str, tuple[float, float]]:
    """The range of each named scale."""
    values: dict[str, list[float]] = defaultdict(list)
    for panel in chart.panels:
        if panel.scale:
            values[panel.scale] += [value for value in panel.plotted() if math.isfinite(value)]
    limits = {}
    for scale, found in values.items():
        low, high = min(found, default=0), max(found, default=0)
        padding = max(0, LEAST_SPAN - (high - low)) / 2
        limits[scale] = low - padding, high + padding
    return limits

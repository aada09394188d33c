"""Drawing the inside of one panel."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from hashbench.report.figures.lettering import POINTS, drawable
from hashbench.report.figures.model import HeatMap, LinePanel
from hashbench.report.figures.styles import Style

MARKERS_ON_A_CURVE = 5
_GOLDEN_RATIO = 0.618  # its multiples spread evenly, however many there are
_MARKER_SCALES = {"*": 1.7, "P": 1.15, "X": 1.15, "s": 0.85, "D": 0.8}  # so that all look alike in size


def pen(look: Style, joined: bool) -> dict[str, Any]:
    return {
        "color": look.colour,
        "linestyle": "none" if not joined else (0, look.dashes) if look.dashes else "-",
        "linewidth": 1.5 if look.bold else 1.0,
        "marker": look.marker,
        "markersize": (3.6 if joined else 5) * _MARKER_SCALES.get(look.marker, 1),
        "markeredgewidth": 0.7,
        "markerfacecolor": "white" if look.hollow else look.colour,
        "zorder": 4 if look.bold else 3,
    }


def draw_lines(axes: Axes, panel: LinePanel, limits: tuple[float, float] | None, width: float) -> None:
    for number, line in enumerate(panel.lines):
        look = pen(line.style, joined=len(line.x) > 1)
        if panel.by_round:
            look |= {"marker": "none", "linewidth": 0.9, "linestyle": "-", "alpha": 0.8}
        elif not panel.x_ticks and len(line.x) > MARKERS_ON_A_CURVE:
            look["markevery"] = _staggered(line.x, (_GOLDEN_RATIO * number) % 1)
        axes.plot(line.x, line.y, **look)
        if line.deviation is not None:
            low, high = np.subtract(line.y, line.deviation), np.add(line.y, line.deviation)
            axes.vlines(line.x, low, high, colors=line.style.colour, linewidth=0.7, alpha=0.5)
    if limits:
        axes.update_datalim([(1, limit) for limit in limits], updatex=False)
    _set_ticks(axes, panel, width)
    axes.grid(axis="y")


def _set_ticks(axes: Axes, panel: LinePanel, width: float) -> None:
    if panel.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(ticker.NullLocator())
        decades = np.ptp(np.log10(axes.get_xlim()))
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1,) if decades > 2 else (1, 2, 5), numticks=8))
    else:
        most = int(1.6 * width) + 3
        axes.xaxis.set_major_locator(ticker.MaxNLocator(most, steps=[1, 2, 5], integer=panel.by_round))
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    if panel.x_ticks:
        _label_x(axes, list(panel.x_ticks), list(panel.x_ticks.values()), width)
    axes.yaxis.set_major_locator(ticker.MaxNLocator(7, steps=[1, 2, 5]))
    axes.ticklabel_format(axis="y", useOffset=False, scilimits=(-3, 4))
    axes.yaxis.get_offset_text().set(ha="right")


def _label_x(axes: Axes, places: Sequence[float], texts: Sequence[str], width: float) -> None:
    size = _points_to_fit(width / len(texts), max(map(len, texts)))
    axes.set_xticks(places, [drawable(text) for text in texts], size=size)


def _points_to_fit(inches: float, characters: int) -> float:
    return min(POINTS - 1, 72 * inches / (0.68 * characters))


def _staggered(x: Sequence[float], phase: float) -> list[int]:
    """Each curve has its markers at other places, so that close curves do not hide one another's."""
    places = x[0] + (x[-1] - x[0]) * (np.arange(MARKERS_ON_A_CURVE) + phase) / MARKERS_ON_A_CURVE
    return np.unique(np.abs(np.subtract.outer(places, x)).argmin(axis=1)).tolist()


def draw_heat_map(axes: Axes, panel: HeatMap, limits: tuple[float, float], width: float) -> None:
    values = np.ma.masked_invalid(panel.values)
    axes.pcolormesh(values, cmap="Blues", clim=limits, edgecolors="white", linewidth=0.5)
    size = _points_to_fit(width / len(panel.x_values), len("0.000"))
    for (row, column), value in np.ndenumerate(panel.values):
        colour = "white" if value > 0.4 * limits[0] + 0.6 * limits[1] else "black"
        text = f"{value:.3f}" if math.isfinite(value) else "–"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center_baseline", size=size, color=colour)
    _label_x(axes, [column + 0.5 for column in range(len(panel.x_values))], panel.x_values, width)
    axes.set_yticks(np.arange(len(panel.y_values)) + 0.5, [drawable(text) for text in panel.y_values])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)

"""Saying which curve is which: by a name beside each where there is room, and otherwise by a legend."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox
from scipy.optimize import isotonic_regression

from hashbench.core.arrays import Floats
from hashbench.report.figures.lettering import LINE_HEIGHT, POINTS, drawable, fitted, inches_wide
from hashbench.report.figures.model import Chart, LinePanel
from hashbench.report.figures.panels import pen

NAME_POINTS = POINTS - 1
MOST_NAMES = 22  # what the height of a panel holds
WIDEST_NAME = 0.95  # inches, as are the next three
_MARKER_REACH = 0.05
_NAME_HEIGHT = 0.11
_LEADER = 0.2


class Legend:
    """Below the panels, in as few rows as fit."""

    def __init__(self, chart: Chart, page_width: float) -> None:
        self._styles = {line.label: line.style for line in chart.lines}
        self._joined = chart.naming != "points"
        self._names = [fitted(label, page_width / 2 - 0.7, POINTS) for label in self._styles]
        entry_width = max(inches_wide(name, POINTS) for name in self._names) + 0.52
        rows = math.ceil(len(self._names) / max(1, int(page_width / entry_width)))
        self._columns = math.ceil(len(self._names) / rows)
        self.height = 0.12 + 0.152 * rows + LINE_HEIGHT * min(rows, sum("\n" in name for name in self._names))

    def draw(self, figure: Figure) -> None:
        legend = figure.legend(
            [Line2D([], [], **pen(look, self._joined)) for look in self._styles.values()],
            ["name"] * len(self._names),
            loc="lower center",
            ncols=self._columns,
            frameon=False,
            handlelength=3.2 if self._joined else 1,
            handletextpad=0.5,
            columnspacing=1.2,
            labelspacing=0.4,
            borderaxespad=0.2,
        )
        for text, name in zip(legend.get_texts(), self._names, strict=True):
            text.set_text(name)  # given at the start, a name with a leading underscore would be dropped


def room_beside(chart: Chart) -> float | None:
    """The inches that names take to the right of each panel, or None if they are not to go in the panels."""
    labels = {line.label for line in chart.lines}
    if chart.naming not in ("ends", "points") or len(chart.panels) > 2 or len(labels) > MOST_NAMES:
        return None
    widest = max(inches_wide(drawable(label), NAME_POINTS) for label in labels)
    if widest > WIDEST_NAME:
        return None
    return widest + _LEADER + 0.06 if chart.naming == "ends" else 0.0


def name_beside(axes: Axes, panel: LinePanel) -> None:
    joined = any(len(line.x) > 1 for line in panel.lines)
    if not joined:
        axes.margins(0.12, 0.08)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())  # settles the scales, so that places are final
    ends = [
        next(p for p in zip(line.x[::-1], line.y[::-1], strict=True) if math.isfinite(p[1]))
        for line in panel.lines
    ]
    inches = axes.transData.transform(ends) / axes.figure.dpi
    frame = Bbox(axes.bbox.get_points() / axes.figure.dpi)
    names = [drawable(line.label) for line in panel.lines]
    places = _in_a_column(inches, frame) if joined else _around_points(inches, names, frame)
    for line, name, end, offset in zip(panel.lines, names, ends, 72 * (places - inches), strict=True):
        leader = {
            "arrowstyle": "-",
            "color": line.style.colour,
            "linewidth": 0.4,
            "shrinkB": 3,
            "relpos": (0, 0.5),
        }
        axes.annotate(
            name,
            end,
            offset,
            textcoords="offset points",
            size=NAME_POINTS,
            va="center_baseline",
            arrowprops=leader | {"shrinkA": 1.5, "patchA": None} if joined else None,
        )


def _in_a_column(ends: Floats, frame: Bbox) -> Floats:
    """Right of the panel, as near to the curves' ends as they can be while in order and a line apart."""
    order = np.argsort(ends[:, 1], kind="stable")
    stack = _NAME_HEIGHT * np.arange(len(ends))
    slack = isotonic_regression(ends[order, 1] - stack).x
    heights = np.empty(len(ends))
    heights[order] = stack + np.clip(slack, frame.y0, frame.y1 - stack[-1])
    return np.column_stack([np.full(len(ends), frame.x1 + _LEADER - 0.04), heights])


def _around_points(points: Floats, names: list[str], frame: Bbox) -> Floats:
    """Each name takes the side of its point where it covers least. The most crowded points choose first."""
    taken = [Bbox([point - _MARKER_REACH, point + _MARKER_REACH]) for point in points]
    room = Bbox.from_extents(frame.x0, frame.y0, frame.x1 + 0.1, frame.y1)
    crowding = (np.linalg.norm(points[:, None] - points, axis=2) < 0.4).sum(axis=1)
    places = np.empty_like(points)
    for index in np.argsort(-crowding, kind="stable"):
        (x, y), width, gap = points[index], inches_wide(names[index], NAME_POINTS), _MARKER_REACH + 0.01
        sides = [(gap, 0.0), (-gap - width, 0.0)]
        sides += [(across, up) for across in (-width / 2, 0, -width) for up in (_NAME_HEIGHT, -_NAME_HEIGHT)]
        boxes = [
            Bbox.from_bounds(x + dx, y + dy - _MARKER_REACH, width, 2 * _MARKER_REACH) for dx, dy in sides
        ]
        covered = [
            sum(_overlap(box, other) for other in taken) + 3 * (_overlap(box, box) - _overlap(box, room))
            for box in boxes
        ]
        taken.append(boxes[np.round(covered, 6).argmin()])
        places[index] = taken[-1].x0, taken[-1].y0 + _MARKER_REACH
    return places


def _overlap(first: Bbox, second: Bbox) -> float:
    shared = Bbox.intersection(first, second)
    return shared.width * shared.height if shared else 0.0

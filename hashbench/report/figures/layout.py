"""From a long frame of points to a figure: which panel each point goes in, and which page each panel."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from hashbench.report import wording
from hashbench.report.figures.looks import assign_looks
from hashbench.report.figures.model import Chart
from hashbench.report.figures.panels import Panel, PanelKind, Series
from hashbench.report.frame import Frame, records, where
from hashbench.results.report_options import Entry

MOST_ACROSS, MOST_DOWN = 4, 4  # panels in one figure, which then fits a page
MOST_GRID_CURVES = 16  # in a run of more rows, the points of grids are drawn only as sensitivity


def shown_rows(frame: Frame, table: pd.DataFrame, entry: Entry) -> pd.DataFrame:
    """Return the entry's part of a table, without the points of grids if they would crowd the figure."""
    if len(frame.rows) > MOST_GRID_CURVES and not entry.rows:
        table = where(table, label=[label for label, row in frame.rows.items() if not row.grid])
    return frame.chosen(table, entry)


def rows_legend(frame: Frame) -> dict[str, Series]:
    """Return each row's name and look, which are the same in every figure."""
    chance = [label for label, row in frame.rows.items() if row.method == "random"]
    looks = assign_looks(list(frame.rows), frame.ours, chance)
    legend = {}
    for label, row in frame.rows.items():
        name = wording.row_name(frame, label)
        if row.is_quoted:
            name += " (quoted)"
        elif row.distance != "hamming":
            name += " (not Hamming)"
        legend[label] = Series(name, looks[label])
    return legend


def panels_of(
    frame: Frame,
    kind: PanelKind,
    points: pd.DataFrame,
    x: str,
    y: str,
    extra: Sequence[str] = (),
    **style: Any,
) -> list[Panel]:
    """Make a panel for each dataset, task and code length. One that would compare nothing is left out."""
    by = [name for name in ("dataset", "task", "bits") if name in points]
    extra = [*extra, "deviation"] if kind in ("lines", "bars") else extra
    names = ["dataset", *frame.conditions, "task", "bits", "label", x, y, *extra]
    columns = [name for name in names if name in points and (name != "deviation" or frame.options.deviations)]
    points, panels = frame.in_order(points.dropna(subset=y)), {}
    for (dataset, task, *bits), held in points.groupby(by, sort=False):
        if held["label" if kind == "points" else x].nunique() > 1:
            title, scale = panel_title(frame, held, points), f"{dataset} {task}"
            panels[dataset, task, *bits] = Panel(kind, title, held[columns], x, y, scale=scale, **style)
    places = list(panels)
    if len(places) > MOST_ACROSS and points["dataset"].nunique() > 1:
        places.sort(key=lambda place: frame.task_slots[place[:2]])  # datasets go across, and tasks down
    return [panels[place] for place in places]


def panel_title(frame: Frame, own: pd.DataFrame, everything: pd.DataFrame, *, with_task: bool = True) -> str:
    """Name a panel. The dataset and the code length are left to the caption if all panels share them."""
    telling = [name for name in ("dataset", "bits") if name in everything and everything[name].nunique() > 1]
    names = [*telling, "condition", *(["task"] if with_task else [])]
    return wording.place_name(frame, records(own[names].head(1))[0])


def pages(chart: Chart) -> Iterator[Chart]:
    """Cut a figure that has panels into as many as fit a page each."""
    across = _panels_across(chart)
    starts = range(0, len(chart.panels), across * MOST_DOWN)
    for number, start in enumerate(starts, 1):
        panels = chart.panels[start : start + across * MOST_DOWN]
        title = f"{chart.title} ({number} of {len(starts)})" if len(starts) > 1 else chart.title
        yield replace(chart, title=title, panels=panels, across=min(across, len(panels)))


def _panels_across(chart: Chart) -> int:
    """A few panels stand in one strip. More are set as the figure wishes, if that fits."""
    most = MOST_ACROSS // 2 if chart.options.columns == 1 else MOST_ACROSS
    if chart.panels[0].kind in ("photos", "bars"):
        most //= 2
    if len(chart.panels) <= most:
        return len(chart.panels)
    if 2 <= chart.across <= most:
        return chart.across
    return min(most, 3) if len(chart.panels) % most else most

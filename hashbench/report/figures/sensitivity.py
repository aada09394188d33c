"""A grid's scores: a line if one parameter varies, and otherwise heat maps over the first two."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from hashbench.report import wording
from hashbench.report.figures.model import HeatMap, Line, LinePanel
from hashbench.report.figures.styles import assign_styles
from hashbench.report.scores import Column, Measure, Scores


def sensitivity_panels(scores: Scores, measure: Measure) -> list[LinePanel | HeatMap]:
    grids = defaultdict(list)
    for row in scores.rows.values():
        if row["grid"]:
            grids[row["group"], tuple(row["grid"])].append(row)
    return [
        panel
        for column in scores.columns(measure)
        for rows in grids.values()
        if any(scores.sample(row["label"], column) for row in rows)
        for panel in _grid_panels(scores, column, rows)
    ]


def _grid_panels(scores: Scores, column: Column, rows: list[dict[str, Any]]) -> Iterator[LinePanel | HeatMap]:
    points = {
        row["label"]: {name: wording.setting(value) for name, value in row["grid"].items()} for row in rows
    }
    values = {name: list(dict.fromkeys(point[name] for point in points.values())) for name in rows[0]["grid"]}
    varied = [name for name in values if len(values[name]) > 1]
    group, metric = rows[0]["group"], wording.metric_name(column.measure.metric)
    slices: dict[str, dict[tuple[str, ...], Any]] = defaultdict(dict)
    for label, point in points.items():
        fixed = wording.settings({name: value for name, value in point.items() if name not in varied[:2]})
        slices[fixed][tuple(point[name] for name in varied[:2])] = scores.sample(label, column)
    for fixed, samples in slices.items() if varied else []:
        place = [wording.arrow(column.task)] * (len(scores.tasks) > 1) + [wording.counted(column.bits, "bit")]
        title = ", ".join(part for part in (group, fixed, *place) if part)
        keys = {"task": column.task, "bits": column.bits, "fixed": fixed}
        means = defaultdict(
            lambda: math.nan, {point: sample.mean for point, sample in samples.items() if sample}
        )
        if len(varied) > 1:
            across, down = values[varied[0]], values[varied[1]]
            cells = [[means[x, y] for x in across] for y in down]
            yield HeatMap(
                title, varied[0], varied[1], keys | {"label": group}, column.task, across, down, cells, metric
            )
        else:
            across = values[varied[0]]
            deviations = [(samples[x,] and samples[x,].deviation) or math.nan for x in across]
            style = assign_styles({group: rows[0]})[group]
            line = Line(
                group, style, range(len(across)), [means[x,] for x in across], deviations, {varied[0]: across}
            )
            yield LinePanel(title, varied[0], metric, keys, column.task, [line], dict(enumerate(across)))

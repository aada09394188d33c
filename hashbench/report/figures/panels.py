"""What a figure draws, as data: its panels, and the lines of its legend."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import pandas as pd

from hashbench.report.figures.looks import Look

PanelKind = Literal["lines", "curves", "plain", "points", "bars", "heat", "cloud", "photos"]


class Series(NamedTuple):
    """A line, as the legend has it."""

    name: str
    look: Look


@dataclass(frozen=True)
class Panel:
    """A tidy frame, which also gives the figure's CSV file its rows, and how to draw it.

    lines    a marker at each value of `x`, with bars of `deviation`
    curves   a few markers along each line; `plain` has none, and `points` has no line
    bars     for each value of `x`, a bar of each series
    heat     `value` over `x` and `y`
    cloud    items, coloured by their series and shaped by their `view`
    photos   a `query`, and each series' `item` at each `rank`
    """

    kind: PanelKind
    title: str
    data: pd.DataFrame
    x: str = "x"  # columns of `data`
    y: str = "y"
    series: str = "label"
    value: str = ""
    axis_names: Mapping[str, str] = field(default_factory=dict)  # as shown, for columns and for values of `x`
    scale: str = ""  # panels that name the same scale share their range of scores
    log_x: bool = False
    log_y: bool = False
    photos: Mapping[int, bytes] = field(default_factory=dict)

"""One model of a figure. Its CSV file and its drawing both come from this."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from hashbench.report.figures.styles import Style

# Where a curve is named: in a legend, at its end, beside its one point, or by its panel's title.
Naming = Literal["legend", "ends", "points", "title"]


@dataclass(frozen=True)
class Line:
    label: str
    style: Style
    x: Sequence[float]
    y: Sequence[float]
    deviation: Sequence[float] | None = None  # drawn as bars
    extra: Mapping[str, object] = field(default_factory=dict)  # more columns of the CSV file


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    keys: Mapping[str, object]  # name the panel in the CSV file
    scale: str  # panels of scores that name the same scale share their range


@dataclass(frozen=True)
class LinePanel(Panel):
    lines: Sequence[Line]
    x_ticks: Mapping[float, str] | None = None
    log_x: bool = False
    by_round: bool = False  # whole numbers on the x axis, and plain thin lines

    def plotted(self) -> list[float]:
        return [value for line in self.lines for value in line.y]

    def frames(self) -> Iterator[pd.DataFrame]:
        for line in self.lines:
            points = {self.x_label: line.x, self.y_label: line.y}
            spread = {} if line.deviation is None else {"deviation": line.deviation}
            yield pd.DataFrame({**self.keys, "label": line.label, **points, **spread, **line.extra})


@dataclass(frozen=True)
class HeatMap(Panel):
    x_values: Sequence[str]
    y_values: Sequence[str]
    values: Sequence[Sequence[float]]  # a row for each of y_values; NaN where there is no score
    value_label: str

    def plotted(self) -> list[float]:
        return [value for row in self.values for value in row]

    def frames(self) -> Iterator[pd.DataFrame]:
        for y, row in zip(self.y_values, self.values, strict=True):
            yield pd.DataFrame(
                {**self.keys, self.x_label: self.x_values, self.y_label: y, self.value_label: row}
            )


@dataclass(frozen=True)
class Chart:
    name: str  # of its files
    title: str
    caption: str
    panels: Sequence[LinePanel | HeatMap]
    columns: int
    naming: Naming

    @property
    def lines(self) -> list[Line]:
        return [line for panel in self.panels if isinstance(panel, LinePanel) for line in panel.lines]

    @property
    def texts(self) -> list[str]:
        """All that may hold a user's words."""
        texts = [line.label for line in self.lines]
        for panel in self.panels:
            ticks = (
                [*panel.x_values, *panel.y_values]
                if isinstance(panel, HeatMap)
                else (panel.x_ticks or {}).values()
            )
            texts += [panel.title, panel.x_label, panel.y_label, *ticks]
        return texts

    def frame(self) -> pd.DataFrame:
        return pd.concat([frame for panel in self.panels for frame in panel.frames()], ignore_index=True)

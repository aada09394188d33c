"""One model of a figure. Its CSV file and its drawing both come from this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from hashbench.report.figures.panels import Panel, Series
from hashbench.results.report_options import ReportOptions


@dataclass(frozen=True, repr=False)
class Chart:
    """A figure that shows itself in a notebook, and gives the numbers that it draws by `frame`."""

    name: str  # of its files
    title: str
    panels: Sequence[Panel]
    legend: Mapping[str, Series]  # by the value in the panels' column of series
    caption: str = ""  # follows the title
    introduction: str = ""  # for a paper's text, after "Fig. 1"
    caveats: Sequence[str] = ()  # end the caption, even one of the user's own
    across: int = 0  # panels in a row, if they are too many for one strip
    options: ReportOptions = field(default_factory=ReportOptions)

    def __repr__(self) -> str:
        return f"<figure {self.name}: {self.title}>"

    def _repr_png_(self) -> bytes:
        return self.drawn("png")["png"]

    @property
    def is_wide(self) -> bool:
        """Whether it takes both columns of a two-column page."""
        return self.options.columns == 2 or (self.options.columns is None and len(self.panels) > 1)

    def drawn(self, *formats: str) -> dict[str, bytes]:
        """Return a file in each of matplotlib's formats that is named, such as `pdf`, `png` or `svg`."""
        from hashbench.report.figures.drawing import Sheet, draw  # matplotlib is slow to load

        return draw(
            Sheet(self.panels, self.legend, self.across or len(self.panels), self.is_wide, self.options.math),
            formats,
        )

    def frame(self) -> pd.DataFrame:
        """Return the rows of the CSV file."""
        return pd.concat([panel.data for panel in self.panels], ignore_index=True)

"""From panels to PDF and PNG. A figure is drawn at its printed size, so its text is as large as it says."""

import io
import logging
import math
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import font_manager, style, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from PIL import Image, ImageOps

from hashbench.report.escaping import mathtext, plain
from hashbench.report.figures.looks import Look
from hashbench.report.figures.panels import Panel, Series

logger = logging.getLogger(__name__)

COLUMN_WIDTH, PAGE_WIDTH = 3.3, 7.0  # inches, which fit both IEEE's and ACM's pages
POINTS = 8.5
DOTS_PER_INCH = 200
LEAST_SPAN = 0.01  # of an axis of scores, so that noise is not blown up into a trend

_LINE, _CHARACTER = 0.15, 0.057  # in inches: a line of text, and an average character
_NARROWEST_ENTRY = 0.6  # of a legend, in inches
_MARKER_SPACING = 0.25  # along a curve, as a share of the panel's diagonal
_GOLDEN_RATIO = 0.618  # its multiples spread evenly, however many there are
_MARKER_SCALES = {"*": 1.7, "P": 1.15, "X": 1.15, "s": 0.85, "D": 0.8}  # so that all look alike in size
_VIEW_MARKERS = "ox^+sv"
_HATCHES = ("", "////", "....", "xxxx")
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
_STYLE = {
    "font.size": POINTS,
    "mathtext.fontset": "stix",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "axes.titlesize": POINTS,
    "axes.titlepad": 4,
    "axes.titley": 1.0,
    "axes.labelpad": 2,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#E0E0E0",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.4,
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1,
    "legend.labelspacing": 0.25,
    "legend.borderpad": 0,
    **{
        f"{axis}tick.{key}": value
        for axis in "xy"
        for key, value in {
            "labelsize": POINTS - 0.5,
            "major.size": 2,
            "major.width": 0.6,
            "major.pad": 2,
        }.items()
    },
}


@dataclass(frozen=True)
class Sheet:
    """All that is drawn in one figure."""

    panels: Sequence[Panel]
    legend: Mapping[str, Series]
    across: int
    is_wide: bool
    math: bool

    @property
    def width(self) -> float:
        """In inches."""
        return PAGE_WIDTH if self.is_wide else COLUMN_WIDTH

    def text(self, words: object, characters: float = 99) -> str:
        """Make users' words safe for matplotlib, on at most three lines. The CSV file has them whole."""
        if self.math and "$" in str(words):
            return mathtext(str(words), math=True)
        lines = textwrap.wrap(
            plain(str(words)), max(8, int(characters)), max_lines=3, placeholder="…", break_on_hyphens=False
        )
        return "\n".join(map(mathtext, lines))

    def series(self, panel: Panel) -> Iterator[tuple[Series, pd.DataFrame]]:
        """Yield each series of a panel with its rows, in the legend's order."""
        by_name = dict(iter(panel.data.groupby(panel.series)))
        return ((series, by_name[name]) for name, series in self.legend.items() if name in by_name)


def draw(sheet: Sheet, formats: Iterable[str]) -> dict[str, bytes]:
    """Return the bytes of a file in each format. The user's own settings neither reach it nor are changed."""
    files = {}
    with (
        style.context(["default", _STYLE | {"font.family": _installed_fonts()}]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        figure = compose(sheet)
        # One layout serves every format. While it has an engine, a figure is drawn twice for each file.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
        for kind in formats:
            undated = {"CreationDate": None} if kind == "pdf" else None
            figure.savefig(stream := io.BytesIO(), format=kind, metadata=undated)
            files[kind] = stream.getvalue()
    if any("missing from font" in str(warning.message) for warning in caught):
        logger.warning("A figure shows boxes for characters that no font here has. Install Noto Sans CJK.")
    return files


@cache
def _installed_fonts() -> list[str]:
    installed = font_manager.fontManager.get_font_names()
    return [family for family in _FONTS if family in installed]


def compose(sheet: Sheet) -> Figure:
    """Lay out the panels in rows, lettered if there are several, with the legend below them."""
    panels, first = sheet.panels, sheet.panels[0]
    width, n_rows = sheet.width / sheet.across, math.ceil(len(panels) / sheet.across)
    height = min(max(0.72 * width, 1.2), 2.0) + 3 * _LINE
    if first.kind == "photos":
        height = (
            0.85 * width * first.data[first.series].nunique() / (1 + first.data["rank"].max()) + 2 * _LINE
        )
    figure = Figure((sheet.width, n_rows * height), dpi=DOTS_PER_INCH, layout="constrained")
    figure.set_figheight(n_rows * height + _add_legend(figure, sheet))
    scales: dict[str, Axes] = {}
    for number, panel in enumerate(panels):
        shared = scales.get(panel.scale) if panel.kind != "heat" else None
        axes = figure.add_subplot(n_rows, sheet.across, number + 1, sharey=shared)
        if panel.scale and panel.kind != "heat":
            scales.setdefault(panel.scale, axes)
        letter = f"({ascii_lowercase[number]}) " if len(panels) > 1 else ""
        axes.set_title(sheet.text(letter + panel.title, (width - 0.2) / _CHARACTER))
        _DRAW_BY_KIND.get(panel.kind, _draw_lines)(axes, panel, sheet)
        if panel.kind not in ("cloud", "photos"):
            axes.set_xlabel(sheet.text(panel.axis_names.get(panel.x, panel.x), width / _CHARACTER))
            if number % sheet.across == 0 or panel.y != panels[number - 1].y:
                axes.set_ylabel(sheet.text(panel.axis_names.get(panel.y, panel.y)))
    for axes in scales.values():
        low, high = axes.get_ylim()
        padding = max(0, LEAST_SPAN - (high - low)) / 2
        axes.set_ylim(low - padding, high + padding)
    return figure


def _add_legend(figure: Figure, sheet: Sheet) -> float:
    """Add the legend in as few rows as fit, and return the inches that it takes."""
    first = sheet.panels[0]
    if first.kind in ("heat", "photos") or (first.kind == "plain" and len(sheet.legend) == 1):
        return 0
    drawn = {name for panel in sheet.panels for name in panel.data[panel.series].unique()}
    entries = [
        (number, series) for number, (name, series) in enumerate(sheet.legend.items()) if name in drawn
    ]
    names = [sheet.text(series.name, 36) for _, series in entries]
    handles: list[Any] = [
        Patch(**_fill(series.look, number))
        if first.kind == "bars"
        else Line2D([], [], **_pen(series.look, first.kind))
        for number, series in entries
    ]
    if first.kind == "cloud" and len(views := _view_markers(sheet)) > 1:
        names += [sheet.text(first.axis_names.get(view, view), 36) for view in views]
        handles += [Line2D([], [], **_pen(Look("#555555", marker), "cloud")) for marker in views.values()]
    handle_length = 2.4 if first.kind in ("lines", "curves", "plain") else 1
    n_rows = math.ceil(len(names) / int(sheet.width / _NARROWEST_ENTRY))
    while True:
        n_columns = math.ceil(len(names) / n_rows)
        legend = figure.legend(
            handles,
            ["name"] * len(names),
            loc="outside lower center",
            ncols=n_columns,
            handlelength=handle_length,
        )
        # Given at the start, a name with a leading underscore would be dropped.
        for text, name, is_bold in zip_longest(
            legend.get_texts(), names, [series.look.bold for _, series in entries]
        ):
            text.set(text=name, fontweight="bold" if is_bold else "normal")
        width, height = (dots / figure.dpi for dots in legend.get_window_extent().size)
        if width <= sheet.width or n_columns == 1:
            return height
        legend.remove()
        n_rows = max(n_rows + 1, int(n_rows * width / sheet.width))


def _pen(look: Look, kind: str) -> dict[str, Any]:
    is_joined = kind in ("lines", "curves", "plain")
    dashes = (0, look.dashes) if look.dashes else "-"
    return {
        "color": look.colour,
        "linestyle": dashes if is_joined else "none",
        "linewidth": 1.6 if look.bold else 0.9,
        "marker": "none" if kind == "plain" else look.marker,
        "markersize": (3.6 if is_joined else 5) * _MARKER_SCALES.get(look.marker, 1),
        "markeredgewidth": 0.7,
        "markerfacecolor": "white" if look.hollow else look.colour,
        "zorder": 4 if look.bold else 3,
    }


def _fill(look: Look, number: int) -> dict[str, Any]:
    hatch = "" if look.bold else _HATCHES[number % len(_HATCHES)]
    return {"facecolor": look.colour, "edgecolor": "white", "linewidth": 0, "hatch": hatch}


def _draw_lines(axes: Axes, panel: Panel, sheet: Sheet) -> None:
    values = list(panel.data[panel.x].unique())
    is_named = not pd.api.types.is_numeric_dtype(panel.data[panel.x])
    for number, (series, rows) in enumerate(sheet.series(panel)):
        x = rows[panel.x].map(values.index) if is_named else rows[panel.x]
        pen = _pen(series.look, panel.kind)
        if panel.kind == "curves" and len(rows) > 1 / _MARKER_SPACING + 1:
            # Each curve has its markers at other places, so that close curves do not hide one another's.
            pen["markevery"] = (_MARKER_SPACING * (_GOLDEN_RATIO * number % 1), _MARKER_SPACING)
        axes.plot(x, rows[panel.y], **pen)
        if "deviation" in rows and rows["deviation"].gt(0).any() and not panel.log_y:
            bars: dict[str, Any] = {"ecolor": series.look.colour, "elinewidth": 0.7, "alpha": 0.5}
            axes.errorbar(x, rows[panel.y], rows["deviation"], fmt="none", **bars)
    axes.grid(axis="y")
    axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    axes.locator_params("y", min_n_ticks=3)
    # Only an axis with a power of ten needs mathtext, which is slow to parse for every tick.
    axes.ticklabel_format(axis="y", useMathText=not 1e-4 < panel.data[panel.y].abs().max() < 1e5)
    if panel.log_x:
        axes.set_xscale("log")
        _log_ticks(axes.xaxis)
    if panel.log_y:
        axes.set_yscale("log")
        _log_ticks(axes.yaxis)
    if is_named:
        _name_ticks(axes, values, panel, sheet)
    elif panel.kind == "lines":
        axes.set_xticks(values, [f"{value:g}" for value in values])
    elif pd.api.types.is_integer_dtype(panel.data[panel.x]):
        axes.locator_params("x", integer=True, nbins=4)


def _log_ticks(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    if high < 6 * low:  # LogLocator may then fall back on more ticks than there is room for
        axis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 5, 10]))
    else:
        in_a_decade = (1,) if high > 100 * low else (1, 3) if high > 20 * low else (1, 2, 5)
        axis.set_major_locator(ticker.LogLocator(subs=in_a_decade, numticks=6))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(ticker.NullLocator())


def _name_ticks(axes: Axes, values: Sequence[str], panel: Panel, sheet: Sheet) -> None:
    names = [sheet.text(panel.axis_names.get(value, value)) for value in values]
    is_crowded = (1 + max(map(len, names))) * len(names) * _CHARACTER > sheet.width / sheet.across - 0.5
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    axes.set_xticks(range(len(names)), names, **slant)


def _draw_bars(axes: Axes, panel: Panel, sheet: Sheet) -> None:
    values, drawn = list(panel.data[panel.x].unique()), list(sheet.series(panel))
    width, numbers = 0.8 / len(drawn), list(sheet.legend.values())
    for place, (series, rows) in enumerate(drawn):
        x = rows[panel.x].map(values.index) + width * (place + 0.5) - 0.4
        errors = rows["deviation"].fillna(0) if "deviation" in rows else None
        axes.bar(
            x,
            rows[panel.y],
            width,
            yerr=errors,
            error_kw={"elinewidth": 0.5},
            **_fill(series.look, numbers.index(series)),
        )
    axes.grid(axis="y")
    axes.margins(x=0.02)
    _name_ticks(axes, values, panel, sheet)


def _draw_heat_map(axes: Axes, panel: Panel, sheet: Sheet) -> None:
    across, up = (list(panel.data[name].unique()) for name in (panel.x, panel.y))
    scores = panel.data.pivot(index=panel.y, columns=panel.x, values=panel.value).loc[up, across].to_numpy()
    alike = pd.concat(
        other.data[other.value]
        for other in sheet.panels
        if other.kind == "heat" and other.scale == panel.scale
    )
    low, high = alike.min(), max(alike.max(), alike.min() + LEAST_SPAN)
    axes.imshow(
        scores, cmap="Blues", vmin=low, vmax=high, origin="lower", aspect="auto", interpolation="none"
    )
    points = min(POINTS - 0.5, POINTS * (sheet.width / sheet.across - 0.6) / len(across) / (4.5 * _CHARACTER))
    for (row, column), value in np.ndenumerate(scores):
        colour = "white" if value > 0.4 * low + 0.6 * high else "black"
        text = f"{value:.3f}".removeprefix("0") if math.isfinite(value) else "–"
        axes.text(column, row, text, ha="center", va="center_baseline", size=points, color=colour)
    _name_ticks(axes, across, panel, sheet)
    axes.set_yticks(range(len(up)), [sheet.text(value) for value in up])


def _view_markers(sheet: Sheet) -> dict[str, str]:
    views = dict.fromkeys(view for panel in sheet.panels for view in panel.data["view"].unique())
    return {view: _VIEW_MARKERS[number % len(_VIEW_MARKERS)] for number, view in enumerate(views)}


def _draw_cloud(axes: Axes, panel: Panel, sheet: Sheet) -> None:
    markers = _view_markers(sheet)
    for series, rows in sheet.series(panel):
        for view, items in rows.groupby("view"):
            axes.scatter(
                items[panel.x], items[panel.y], 6, series.look.colour, marker=markers[view], linewidths=0.5
            )
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color="#BBBBBB")


def _draw_photos(axes: Axes, panel: Panel, sheet: Sheet) -> None:
    """The photos are pasted into one picture, which is far quicker to draw than an image for each."""
    side, border, drawn = 96, 5, list(sheet.series(panel))
    n_columns = 1 + int(panel.data["rank"].max())
    mosaic = Image.new("RGB", (side * n_columns, side * len(drawn)), "white")
    for row, (_, found) in enumerate(drawn):
        colours = ["white", *(_RIGHT if relevant else _WRONG for relevant in found["relevant"])]
        items = [found["query"].iloc[0], *found["item"]]
        for column, (item, colour) in enumerate(zip(items, colours, strict=True)):
            photo = _photo(panel, item).resize((side - 2 * border - 6,) * 2)
            mosaic.paste(ImageOps.expand(photo, border, colour), (side * column + 3, side * row + 3))
        _draw_badges(axes, row, found)
    axes.imshow(mosaic, extent=(0, n_columns, len(drawn), 0), interpolation="none")
    axes.set_xticks([])
    axes.set_yticks(np.arange(len(drawn)) + 0.5, [sheet.text(series.name, 16) for series, _ in drawn])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _photo(panel: Panel, item: int) -> Image.Image:
    if item not in panel.photos:
        return Image.new("RGB", (1, 1), "#DDDDDD")
    return Image.open(io.BytesIO(panel.photos[item]))


def _draw_badges(axes: Axes, row: int, found: pd.DataFrame) -> None:
    """Put a tick or a cross in the corner of each result, for readers who cannot tell the colours."""
    for relevant, colour, sign in ((True, _RIGHT, r"$\checkmark$"), (False, _WRONG, "x")):
        x = found.loc[found["relevant"] == relevant, "rank"] + 0.78
        y = [row + 0.78] * len(x)
        axes.plot(x, y, linestyle="none", marker="s", color=colour, markersize=6, markeredgewidth=0.7)
        axes.plot(x, y, linestyle="none", marker=sign, color="white", markersize=4, markeredgewidth=0.7)


_DRAW_BY_KIND = {"bars": _draw_bars, "heat": _draw_heat_map, "cloud": _draw_cloud, "photos": _draw_photos}

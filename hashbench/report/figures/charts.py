"""The figures that results can fill, as data."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import pandas as pd

from hashbench.experiment.config.report_options import FigureKind
from hashbench.experiment.results import sample_key
from hashbench.report import captions
from hashbench.report.figures.model import AnyPanel, Chart, HeatMap, Line, LinePanel, PhotoPanel, assign_looks
from hashbench.report.scoreboard import Column, Contender, Measure, Scoreboard, Spread

MOST_ROWS = 4  # of panels in one figure, which then fits a page
MOST_GRID_CURVES = 16  # past this, the points of grids are drawn only as sensitivity
MOST_PHOTO_ROWS = 12
LEAST_RECALL = 0.01  # below it, precision rests on a few items, and its swings would set the scale


def charts(board: Scoreboard) -> list[Chart]:
    """Those that the config asks for, or else every one that the results can fill."""
    maker = _ChartMaker(board)
    by_protocol: dict[str, Callable[[Measure], Iterator[Chart]]] = {
        "precision-scope": maker.precision_scope,
        "precision-recall": maker.precision_recall,
        "bits": maker.bits,
        "conditions": maker.conditions,
        "rounds": maker.rounds,
        "sensitivity": maker.sensitivity,
        "time-accuracy": maker.time_accuracy,
    }
    once = {
        "epochs": maker.epochs,
        "convergence": maker.convergence,
        "top-results": maker.top_results,
        "code-map": maker.code_map,
    }
    found: list[Chart] = []
    measures = {measure.protocol: measure for measure in board.main_measures}.values()
    for kind in dict.fromkeys(
        get_args(FigureKind) if board.options.figures is None else board.options.figures
    ):
        found += (
            once[kind]() if kind in once else [c for measure in measures for c in by_protocol[kind](measure)]
        )
    return found


class _ChartMaker:
    def __init__(self, board: Scoreboard) -> None:
        self.board = board
        crowded = len(board.contenders) > MOST_GRID_CURVES
        rows = {label: row for label, row in board.contenders.items() if not (crowded and row.grid)}
        self.labels = list(rows)
        chance = [label for label, row in rows.items() if row.method == "random"]
        self.looks = assign_looks(self.labels, [label for label in board.ours if label in rows], chance)
        self.metric = captions.metric_name(board.measures[0].metric)

    def precision_scope(self, measure: Measure) -> Iterator[Chart]:
        def line(label: str, curve: Mapping[str, Any]) -> Line:
            return Line(
                label, self.looks[label], curve["at"], curve["precision"], None, {"recall": curve["recall"]}
            )

        panels, across = self._curve_panels(measure, "scope", "Number of retrieved items", line)
        return self._paged("precision-scope", "Top-N precision", measure, panels, across=across)

    def precision_recall(self, measure: Measure) -> Iterator[Chart]:
        def line(label: str, curve: Mapping[str, Any]) -> Line:
            kept = {name: values[curve["recall"] >= LEAST_RECALL] for name, values in curve.items()}
            extra = {"radius": kept["at"], "answered": kept["answered"]}
            return Line(label, self.looks[label], kept["recall"], kept["precision"], None, extra)

        details = (
            f"Each curve follows the Hamming radius, from a recall of {LEAST_RECALL:g}. Precision is the "
            "mean over the queries that retrieve anything, and recall the mean over all."
        )
        panels, across = self._curve_panels(measure, "radius", "Recall", line)
        return self._paged(
            "precision-recall", "Precision against recall", measure, panels, details=details, across=across
        )

    def _curve_panels(
        self, measure: Measure, axis: str, x_label: str, line: Callable[[str, Mapping[str, Any]], Line]
    ) -> tuple[list[LinePanel], int]:
        """A panel for each dataset, or for each code length of a single dataset; and how many go in a row."""
        board, columns, across = self.board, self._longest_columns(measure), 0
        if len(board.datasets) == 1:
            (lengths,) = board.bits.values()
            across = len(lengths) if len(columns) > 1 else 0
            columns = [column._replace(bits=bits) for column in columns for bits in lengths]
        curves = board.results.curves
        curves = curves[(curves["axis"] == axis) & (curves["protocol"] == measure.protocol)]
        means = {
            name: _mean_curves(board.selected(curves, name, board.plainest_condition(name)))
            for name in board.datasets
        }
        panels = []
        for column in columns:
            found = {
                label: means[column.dataset].get((column.task, column.bits, label)) for label in self.labels
            }
            lines = [line(label, curve) for label, curve in found.items() if curve]
            panels.append(
                self._panel(column, x_label, "Precision", [drawn for drawn in lines if len(drawn.x)])
            )
        return panels, across

    def bits(self, measure: Measure) -> Iterator[Chart]:
        panels = []
        for column in self._longest_columns(measure):
            lengths = self.board.bits[column.dataset]
            lines = self._lines({bits: column._replace(bits=bits) for bits in lengths}, self._score)
            panel = self._panel(column, "Code length (bits)", self.metric, lines, with_bits=False)
            panels.append(replace(panel, x_ticks={bits: str(bits) for bits in lengths}, log_x=True))
        return self._paged("bits", f"{self.metric} against code length", measure, panels)

    def conditions(self, measure: Measure) -> Iterator[Chart]:
        for name in self.board.condition_names:
            panels = []
            for column in self._longest_columns(measure):
                others = tuple(pair for pair in column.condition if pair[0] != name)
                along = {
                    dict(condition)[name]: column._replace(condition=condition)
                    for condition in sorted(self.board.conditions[column.dataset])
                    if set(others) <= set(condition)
                }
                lines = self._lines(along, self._score)
                panel = self._panel(
                    column._replace(condition=others), captions.CONDITION_NAMES[name], self.metric, lines
                )
                ticks = {value: f"{value:g}" for value in along}
                panels.append(replace(panel, x_ticks=ticks, log_x=name == "train_size"))
            subject = f"{self.metric} against {captions.CONDITION_NAMES[name].lower()}"
            yield from self._paged(name, subject, measure, panels)

    def rounds(self, measure: Measure) -> Iterator[Chart]:
        scores, times = [], []
        for column in self._longest_columns(measure):
            along = {step: column._replace(step=step) for step in self.board.steps[column.dataset]}
            scores.append(self._panel(column, "Round", self.metric, self._lines(along, self._score)))
            seconds = self._lines(along, partial(self.board.trial_spread, quantity="fit_seconds"))
            times.append(
                replace(self._panel(column, "Round", "Training time (s)", seconds), scale="", log_y=True)
            )
        refitted = "A method that is not online is refitted on all items so far."
        yield from self._paged("rounds", f"{self.metric} after each round", measure, scores, refitted)
        if measure == self.board.measures[0]:
            yield from self._paged("rounds-time", "Training time of each round", measure, times, refitted)

    def time_accuracy(self, measure: Measure) -> Iterator[Chart]:
        panels = []
        for column in self._longest_columns(measure):
            lines = [
                Line(label, self.looks[label], [seconds.mean], [score.mean])
                for label in self.labels
                if (score := self._score(label, column))
                and (seconds := self.board.trial_spread(label, column, "fit_seconds"))
                and seconds.mean > 0
            ]
            panel = self._panel(column, "Training time (s)", self.metric, lines if len(lines) > 1 else [])
            panels.append(replace(panel, kind="point", log_x=True))
        details = "The table of times says where each was taken."
        subject = f"{self.metric} against training time"
        return self._paged(
            "time-accuracy", subject, measure, panels, "Up and to the left is better.", details
        )

    def epochs(self) -> Iterator[Chart]:
        board, measure, panels = self.board, self.board.measures[0], []
        epochs = board.results.epochs[board.results.epochs["metric"] == measure.metric]
        for column in self._longest_columns(measure) if len(epochs) else []:
            held = board.selected(epochs, column.dataset, column.condition)
            held = held[(held["task"] == column.task) & (held["bits"] == column.bits)]
            means = {label: fits.groupby("epoch")["value"].mean() for label, fits in held.groupby("label")}
            lines = [
                Line(label, self.looks[label], means[label].index.tolist(), means[label].tolist())
                for label in self.labels
                if label in means
            ]
            panels.append(self._panel(column, "Epoch", self.metric, lines))
        caption = "Scored on the queries after training; no epoch was chosen by these scores."
        return self._paged("epochs", f"{self.metric} by epoch", None, panels, caption)

    def convergence(self) -> Iterator[Chart]:
        board, panels = self.board, []
        with_objective = set(board.results.objectives["label"])
        shown = [label for label in self.labels if label in with_objective]
        shown = [label for label in shown if label in board.ours] or shown
        fits = {
            name: dict(
                iter(
                    board.selected(board.results.objectives, name, board.plainest_condition(name)).groupby(
                        "label"
                    )
                )
            )
            for name in board.datasets
        }
        for label in shown:
            for dataset in (name for name in board.datasets if label in fits[name]):
                longest = fits[dataset][label].query("bits == bits.max()")
                for (bits, view), fit in longest[longest["seed"] == longest["seed"].iloc[0]].groupby(
                    ["bits", "view"]
                ):
                    line = Line(label, self.looks[label], fit["round"].tolist(), fit["objective"].tolist())
                    where = dataset if len(board.datasets) > 1 else ""
                    title = captions.joined(label, where, view, captions.counted(bits, "bit"), by=", ")
                    keys = {"dataset": dataset, "view": view, "bits": bits}
                    if len(fit) > 1:
                        panels.append(LinePanel(title, "Iteration", "Objective", keys, "", [line], "plain"))
        caption = "Each method's own objective, for the first seed."
        return self._pages(Chart("convergence", captions.title(board, "Convergence"), panels, caption), 0)

    def sensitivity(self, measure: Measure) -> Iterator[Chart]:
        board, grids = self.board, defaultdict(list)
        for row in board.contenders.values():
            if row.grid:
                grids[row.group, tuple(row.grid)].append(row)
        panels = [
            panel
            for dataset in board.datasets
            for column in board.columns(measure, dataset)
            for rows in grids.values()
            if any(row.label in board.scores(column) for row in rows)
            for panel in self._grid_panels(column, rows)
        ]
        subject = f"Sensitivity of {self.metric} to parameters"
        for chart in self._paged("sensitivity", subject, measure, panels, captions.GRID_CAVEAT):
            yield replace(chart, legend={})

    def _grid_panels(self, column: Column, rows: list[Contender]) -> Iterator[AnyPanel]:
        """A line if one parameter varies, and otherwise heat maps over the first two."""
        points = {
            row.label: {name: captions.setting(value) for name, value in row.grid.items()} for row in rows
        }
        values = {
            name: list(dict.fromkeys(point[name] for point in points.values())) for name in rows[0].grid
        }
        varied, group = [name for name in values if len(values[name]) > 1][:2], rows[0].group
        slices: dict[str, dict[tuple[str, ...], Spread | None]] = defaultdict(dict)
        for label, point in points.items():
            fixed = captions.settings({name: value for name, value in point.items() if name not in varied})
            slices[fixed][tuple(point[name] for name in varied)] = self._score(label, column)
        for fixed, spreads in slices.items() if varied else []:
            base, across = self._panel(column, varied[0], self.metric, []), values[varied[0]]
            title, keys = captions.joined(group, fixed, base.title, by=", "), {**base.keys, "fixed": fixed}
            if len(varied) > 1:
                means = [[_mean(spreads.get((x, y))) for x in across] for y in values[varied[1]]]
                yield HeatMap(
                    title,
                    varied[0],
                    varied[1],
                    keys | {"label": group},
                    base.scale,
                    across,
                    values[varied[1]],
                    means,
                    self.metric,
                )
            else:
                look = self.looks.get(rows[0].label) or assign_looks([group])[group]
                found = [spreads.get((x,)) for x in across]
                line = Line(
                    group,
                    look,
                    range(len(across)),
                    [*map(_mean, found)],
                    self._bars(found),
                    {varied[0]: across},
                )
                yield replace(base, title=title, keys=keys, lines=[line], x_ticks=dict(enumerate(across)))

    def top_results(self) -> Iterator[Chart]:
        for dataset, task, labels in self._sampled("found"):
            sample = partial(self._sample, dataset, task=task)
            queries = sample(labels[0], what="queries").tolist()
            labels = [label for label in labels if sample(label, what="queries").tolist() == queries]
            for start in range(0, len(labels), MOST_PHOTO_ROWS):
                panels = []
                for number, query in enumerate(queries):
                    found = {
                        captions.row_name(self.board, label): list(
                            zip(
                                *(
                                    sample(label, what=what)[number].tolist()
                                    for what in ("found", "relevant")
                                ),
                                strict=True,
                            )
                        )
                        for label in labels[start : start + MOST_PHOTO_ROWS]
                    }
                    items = {query, *(item for results in found.values() for item, _ in results)}
                    stored = {item: self._sample(dataset, "", "", f"photo {item}") for item in items}
                    photos = {item: jpeg.tobytes() for item, jpeg in stored.items() if jpeg is not None}
                    panels.append(
                        PhotoPanel("", "", "", {"dataset": dataset, "task": task}, "", query, found, photos)
                    )
                bits = self._sampled_bits(dataset, labels, task)
                subject = f"Top results for {captions.arrow(task)} at {bits} bits"
                caption = "Items are shown by their photos, the query first. A tick marks a relevant result."
                details = "Ties are broken at random."
                name = captions.slug(f"top-results-{dataset}-{task}")
                chart = Chart(
                    name, captions.title(self.board, subject, datasets=[dataset]), panels, caption, details
                )
                yield from self._pages(chart, 1 if self.board.options.columns == 1 else 2, most_rows=1)

    def code_map(self) -> Iterator[Chart]:
        searched = set()
        for dataset, task, labels in self._sampled("points"):
            view = task.partition("->")[2]
            labels = [label for label in labels if (dataset, view, label) not in searched]
            searched |= {(dataset, view, label) for label in labels}
            panels = []
            for label in labels:
                points, classes = (self._sample(dataset, label, task, what) for what in ("points", "classes"))
                names = sorted(set(classes.tolist()))
                looks = {
                    name: look._replace(hollow=False)
                    for name, look in assign_looks(names, chance=[""]).items()
                }
                lines = [
                    Line(name or "other", looks[name], *points[classes == name].T.tolist()) for name in names
                ]
                keys = {"dataset": dataset, "view": view, "method": label}
                panels.append(
                    LinePanel(captions.row_name(self.board, label), "x", "y", keys, "", lines, "cloud")
                )
            if panels:
                subject = f"Map of the {self._sampled_bits(dataset, labels, task)}-bit codes of {view}"
                chart = Chart(
                    captions.slug(f"code-map-{dataset}-{view}"),
                    captions.title(self.board, subject, datasets=[dataset]),
                    panels,
                    captions.joined(
                        "t-SNE of the same database items, by class.",
                        captions.describe_database(self.board, [dataset]),
                    ),
                    "An item of several classes is shown in the rarest. Gaps between clusters mean little.",
                    legend={line.label: line.label for panel in panels for line in panel.lines},
                )
                yield from self._pages(chart, 4)

    def _sampled(self, what: str) -> Iterator[tuple[str, str, list[str]]]:
        for dataset, tasks in self.board.tasks.items():
            for task in tasks:
                if labels := [
                    label for label in self.labels if self._sample(dataset, label, task, what) is not None
                ]:
                    yield dataset, task, labels

    def _sample(self, dataset: str, label: str, task: str, what: str) -> Any:
        return self.board.results.samples.get(sample_key(dataset, label, task, what))

    def _sampled_bits(self, dataset: str, labels: list[str], task: str) -> str:
        lengths = {int(self._sample(dataset, label, task, "bits")) for label in labels}
        return " or ".join(map(str, sorted(lengths)))

    def _longest_columns(self, measure: Measure) -> list[Column]:
        """In the order of panels: datasets across, and tasks down."""
        return [
            self.board.longest_column(measure, *pair)
            for line in self.board.task_lines
            for pair in line.items()
        ]

    def _score(self, label: str, column: Column) -> Spread | None:
        if scores := self.board.scores(column).get(label):
            return scores.spread
        quoted = self.board.quoted(column).get(label)
        return None if quoted is None else Spread(quoted, None)

    def _lines(
        self, along: Mapping[Any, Column], spread: Callable[[str, Column], Spread | None]
    ) -> list[Line]:
        """None, if there is only one place on the axis."""
        found = {label: [spread(label, column) for column in along.values()] for label in self.labels}
        return [
            Line(label, self.looks[label], list(along), [*map(_mean, spreads)], self._bars(spreads))
            for label, spreads in found.items()
            if any(spreads) and len(along) > 1
        ]

    def _bars(self, spreads: Sequence[Spread | None]) -> list[float] | None:
        deviations = [spread.deviation if spread and spread.deviation else math.nan for spread in spreads]
        return deviations if self.board.options.deviations else None

    def _panel(
        self, column: Column, x_label: str, y_label: str, lines: list[Line], with_bits: bool = True
    ) -> LinePanel:
        keys = {"dataset": column.dataset, **dict(column.condition), "task": column.task}
        keys |= {"bits": column.bits} if with_bits else {}
        # An arrow would have the PDF embed its font a second time.
        title = captions.place(self.board, column, with_bits=with_bits).replace(" → ", " to ")
        return LinePanel(title, x_label, y_label, keys, f"{column.dataset} {column.task}", lines)

    def _paged(
        self,
        kind: str,
        subject: str,
        measure: Measure | None,
        panels: Sequence[AnyPanel],
        caption: str = "",
        details: str = "",
        across: int = 0,
    ) -> Iterator[Chart]:
        board = self.board
        lines = [line for panel in panels if isinstance(panel, LinePanel) for line in panel.lines]
        has_bars = any(value > 0 for line in lines for value in line.deviation or [])
        drawn = {line.label for line in lines}
        chart = Chart(
            captions.file_stem(board, kind, protocol=measure.protocol) if measure else kind,
            captions.title(board, subject, measure.protocol if measure else ""),
            panels,
            captions.joined(
                caption,
                captions.describe_seeds(board, "Mean ± s.d." if has_bars else "Mean"),
                captions.describe_database(board),
                self._exceptions(measure) if measure else "",
            ),
            captions.joined(
                details,
                captions.describe_protocol(board, measure) if measure else "",
                *captions.caveats(board),
            ),
            legend={label: self._legend_name(label) for label in self.labels if label in drawn},
        )
        return self._pages(chart, across or len(board.datasets))

    def _legend_name(self, label: str) -> str:
        row = self.board.contenders[label]
        if row.quoted is not None:
            return f"{label} (quoted)"
        return captions.row_name(self.board, label) if row.distance == "hamming" else f"{label} (not Hamming)"

    def _exceptions(self, measure: Measure) -> str:
        """What the tables say in footnotes, and a figure must not hide."""
        cells = self.board.results.cells
        cells = cells[(cells["protocol"] == measure.protocol) & cells["label"].isin(self.labels)]
        recoded = (cells["status"] == "done") & (cells["database_codes"] != measure.protocol)
        lists = {
            f"The database is not wholly {measure.protocol} for": cells.loc[recoded, "label"].unique(),
            "Some trials failed for": cells.loc[cells["status"] == "failed", "label"].unique(),
        }
        return " ".join(f"{lead} {', '.join(labels)}." for lead, labels in lists.items() if len(labels))

    def _pages(self, chart: Chart, wished: int, most_rows: int = MOST_ROWS) -> Iterator[Chart]:
        """Without its empty panels, and cut into figures that fit a page, with `wished` panels in a row."""
        panels = [panel for panel in chart.panels if not isinstance(panel, LinePanel) or panel.lines]
        is_narrow = self.board.options.columns == 1
        if (wished < 2 and most_rows > 1) or wished > 4:
            wished = 4 if len(panels) == 4 else 3
        across = min(wished, 2) if is_narrow else wished
        starts = range(0, len(panels), across * most_rows)
        for number, start in enumerate(starts, 1):
            page = panels[start : start + across * most_rows]
            title = f"{chart.title} ({number} of {len(starts)})" if len(starts) > 1 else chart.title
            yield replace(
                chart, title=title, panels=page, across=min(across, len(page)), options=self.board.options
            )


def _mean(spread: Spread | None) -> float:
    return spread.mean if spread else math.nan


def _mean_curves(curves: pd.DataFrame) -> dict[tuple[Any, ...], dict[str, Any]]:
    """By task, bits and label: each column's means over the seeds."""
    # A seed whose queries retrieve nothing at some radius has no precision there, rather than one of 0.
    weighted = curves.assign(precision=curves["precision"] * curves["answered"])
    keys = ["task", "bits", "label"]
    means = weighted.groupby([*keys, "at"])[["precision", "recall", "answered"]].mean().reset_index()
    means["precision"] /= means["answered"]
    columns = {name: means[name].to_numpy() for name in ("at", "precision", "recall", "answered")}
    return {
        key: {name: values[rows] for name, values in columns.items()}
        for key, rows in means.groupby(keys).indices.items()
    }

"""The figures that results can fill, as data."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import get_args

import pandas as pd

from hashbench.experiment.config.report_options import FigureKind
from hashbench.report import wording
from hashbench.report.figures.model import Chart, HeatMap, Line, LinePanel, Naming
from hashbench.report.figures.sensitivity import sensitivity_panels
from hashbench.report.figures.styles import assign_styles
from hashbench.report.scores import Column, Measure, Scores

MOST_PANELS = 12  # in one figure, which then fits a page
MOST_GRID_CURVES = 16  # past this, the points of grids are drawn only as sensitivity
LEAST_RECALL = 0.01  # below it, precision rests on a few items, and its swings would set the scale

_NAMING: dict[str, Naming] = {"bits": "ends", "time-accuracy": "points", "sensitivity": "title"}
_CURVE_KEYS = ["protocol", "task", "bits", "label"]


class Charts:
    def __init__(self, scores: Scores) -> None:
        self.scores = scores
        crowded = len(scores.rows) > MOST_GRID_CURVES
        self.labels = [label for label, row in scores.rows.items() if not (crowded and row["grid"])]
        self.styles = assign_styles({label: scores.rows[label] for label in self.labels})

    def __iter__(self) -> Iterator[Chart]:
        by_protocol: dict[str, Callable[[Measure], Iterator[Chart]]] = {
            "precision-scope": self._precision_scope,
            "precision-recall": self._precision_recall,
            "bits": self._bits,
            "sensitivity": self._sensitivity,
            "time-accuracy": self._time_accuracy,
        }
        wanted = self.scores.options.figures
        measures = {measure.protocol: measure for measure in self.scores.main_measures}
        for kind in get_args(FigureKind) if wanted is None else dict.fromkeys(wanted):
            if kind == "convergence":
                yield from self._convergence()
            elif kind in by_protocol:
                for measure in measures.values():
                    yield from by_protocol[kind](measure)

    def _precision_scope(self, measure: Measure) -> Iterator[Chart]:
        def line(label: str, curve: pd.DataFrame) -> Line:
            return self._line(label, curve["at"], curve["precision"], recall=curve["recall"].tolist())

        panels = self._curve_panels(measure, "scope", "Scope", line)
        caption = (
            f"The share of relevant items among the first N retrieved. {wording.describe_ranking(measure)}"
        )
        return self._paged("precision-scope", "Precision against scope", measure, caption, panels)

    def _precision_recall(self, measure: Measure) -> Iterator[Chart]:
        def line(label: str, curve: pd.DataFrame) -> Line:
            kept = curve[curve["recall"] >= LEAST_RECALL]
            extra = {"radius": kept["at"].tolist(), "answered": kept["answered"].tolist()}
            return self._line(label, kept["recall"], kept["precision"], **extra)

        caption = (
            f"Each curve follows the Hamming radius, from a recall of {LEAST_RECALL:g}. Precision is the "
            "mean over the queries that retrieve anything, and recall the mean over all. "
            f"{wording.describe_ranking(measure._replace(ties=''))}"
        )
        panels = self._curve_panels(measure, "radius", "Recall", line)
        return self._paged("precision-recall", "Precision against recall", measure, caption, panels)

    def _curve_panels(
        self, measure: Measure, axis: str, x_label: str, line: Callable[[str, pd.DataFrame], Line]
    ) -> list[LinePanel]:
        curves = self.scores.results.curves
        wanted = (curves["axis"] == axis) & (curves["protocol"] == measure.protocol)
        curves = curves[wanted & curves["label"].isin(self.labels)]
        # A seed whose queries retrieve nothing at some radius has no precision there, rather than one of 0.
        weighted = curves.assign(precision=curves["precision"] * curves["answered"])
        means = (
            weighted.groupby([*_CURVE_KEYS, "at"])[["precision", "recall", "answered"]].mean().reset_index()
        )
        means["precision"] /= means["answered"]
        by_key = dict(iter(means.groupby(_CURVE_KEYS)))
        panels = []
        for _, task, bits in self.scores.columns(measure):
            found = {label: by_key.get((measure.protocol, task, bits, label)) for label in self.labels}
            drawn = (line(label, curve) for label, curve in found.items() if curve is not None)
            lines = [curve for curve in drawn if curve.x]
            title = f"{wording.arrow(task)}, {wording.counted(bits, 'bit')}"
            panels.append(LinePanel(title, x_label, "Precision", {"task": task, "bits": bits}, task, lines))
        return panels

    def _bits(self, measure: Measure) -> Iterator[Chart]:
        scores, metric = self.scores, wording.metric_name(measure.metric)
        panels = []
        for task in scores.tasks if len(scores.bits) > 1 else []:
            lines = []
            for label in self.labels:
                samples = [scores.sample(label, Column(measure, task, bits)) for bits in scores.bits]
                if any(samples):
                    means = [sample.mean if sample else math.nan for sample in samples]
                    deviations = [(sample and sample.deviation) or math.nan for sample in samples]
                    lines.append(Line(label, self.styles[label], scores.bits, means, deviations))
            ticks = {float(bits): str(bits) for bits in scores.bits}
            panels.append(
                LinePanel(wording.arrow(task), "Bits", metric, {"task": task}, task, lines, ticks, log_x=True)
            )
        bars = "Bars reach one deviation each way." * (len(scores.provenance["seeds"]) > 1)
        caption = wording.sentences(wording.describe_measure(measure), bars)
        return self._paged("bits", f"{metric} against code length", measure, caption, panels)

    def _sensitivity(self, measure: Measure) -> Iterator[Chart]:
        caption = (
            f"{wording.metric_name(measure.metric)} at each point of the grids. These are scores on the "
            f"queries, so the best one is not a tuned result. {wording.describe_measure(measure)}"
        )
        panels = sensitivity_panels(self.scores, measure)
        return self._paged("sensitivity", "Sensitivity to parameters", measure, caption, panels)

    def _time_accuracy(self, measure: Measure) -> Iterator[Chart]:
        scores, metric = self.scores, wording.metric_name(measure.metric)
        panels = []
        for task in scores.tasks:
            # The longest codes among those that most methods can make.
            columns = [Column(measure, task, bits) for bits in reversed(scores.bits)]
            column = max(columns, key=lambda column: len(scores.samples(column)))
            lines = [
                self._line(label, [seconds], [sample.mean])
                for label in self.labels
                if (sample := scores.sample(label, column))
                and (seconds := scores.mean_of_trials(label, column, "fit_seconds"))
            ]
            title = f"{wording.arrow(task)}, {wording.counted(column.bits, 'bit')}"
            keys = {"task": task, "bits": column.bits}
            panels.append(
                LinePanel(
                    title, "Training time (s)", metric, keys, task, lines * (len(lines) > 1), log_x=True
                )
            )
        caption = (
            f"Processor time on one thread. Up and to the left is better. {wording.describe_measure(measure)}"
        )
        return self._paged("time-accuracy", f"{metric} against training time", measure, caption, panels)

    def _convergence(self) -> Iterator[Chart]:
        by_label = dict(iter(self.scores.results.objectives.groupby("label")))
        panels = []
        for label in (label for label in self.labels if label in by_label):
            bits = int(by_label[label]["bits"].max())
            lines = [
                self._line(label, fit["round"], fit["objective"], seed=seed, view=view)
                for (seed, view), fit in by_label[label].query(f"bits == {bits}").groupby(["seed", "view"])
                if len(fit) > 1
            ]
            title = f"{label}, {wording.counted(bits, 'bit')}"
            panels.append(LinePanel(title, "Round", "Objective", {"bits": bits}, "", lines, by_round=True))
        title = f"Convergence on {wording.dataset_name(self.scores)}"
        caption = "Each method's own objective after each round of training, with one curve for each fit."
        return _pages(Chart("convergence", title, caption, panels, 0, "title"))

    def _line(self, label: str, x: Sequence[float], y: Sequence[float], **extra: object) -> Line:
        return Line(label, self.styles[label], list(x), list(y), extra=extra)

    def _paged(
        self, kind: str, subject: str, measure: Measure, caption: str, panels: Sequence[LinePanel | HeatMap]
    ) -> Iterator[Chart]:
        scores = self.scores
        name = wording.file_stem(scores, kind, protocol=measure.protocol)
        title = wording.heading(scores, subject, measure.protocol)
        caption = wording.sentences(
            caption, self._exceptions(measure), wording.describe_data(scores), wording.describe_seeds(scores)
        )
        naming = _NAMING.get(kind, "legend")
        in_a_row = len(scores.bits) if naming == "legend" and len(scores.tasks) > 1 else 0
        return _pages(Chart(name, title, caption, panels, in_a_row, naming))

    def _exceptions(self, measure: Measure) -> str:
        """What the tables say in footnotes, and a figure must not hide."""
        cells = self.scores.results.cells
        cells = cells[(cells["protocol"] == measure.protocol) & cells["label"].isin(self.labels)]
        recoded = (cells["status"] == "done") & (cells["database_codes"] != measure.protocol)
        lists = {
            f"The database is not wholly {measure.protocol} for": cells.loc[recoded, "label"].unique(),
            "Some trials failed for": cells.loc[cells["status"] == "failed", "label"].unique(),
        }
        return " ".join(f"{lead} {', '.join(labels)}." for lead, labels in lists.items() if len(labels))


def _pages(chart: Chart) -> Iterator[Chart]:
    """Without its empty panels, and cut into figures that fit a page. `columns` is a wish, or 0 for none."""
    panels = [panel for panel in chart.panels if isinstance(panel, HeatMap) or panel.lines]
    starts = range(0, len(panels), MOST_PANELS)
    for number, start in enumerate(starts, 1):
        page = panels[start : start + MOST_PANELS]
        wished = 2 <= chart.columns <= 4 and len(page) > 4
        columns = chart.columns if wished else 2 if len(page) == 4 else 3
        yield replace(
            chart,
            name=chart.name + f"-{number}" * (number > 1),
            title=chart.title + f" ({number} of {len(starts)})" * (len(starts) > 1),
            panels=page,
            columns=min(columns, len(page)),
        )

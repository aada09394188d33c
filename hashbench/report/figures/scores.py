"""The figures of scores: along a ranking, against a setting, and by class."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from hashbench.report import wording
from hashbench.report.figures.layout import panel_title, panels_of, rows_legend, shown_rows
from hashbench.report.figures.looks import plain_looks
from hashbench.report.figures.model import Chart
from hashbench.report.figures.panels import Panel, Series
from hashbench.report.frame import AT_THE_END, PLACE, Frame, condition_name, records, where
from hashbench.report.tables.classes import class_scores
from hashbench.results.provenance import distinct
from hashbench.results.report_options import Entry

LEAST_RECALL = 0.01  # below it, precision rests on a few items, and its swings would set the scale
MOST_CLASSES = 16  # in one panel of bars, whose names can then still be read
_CONDITION_AXES = {
    "train_size": "Number of training items",
    "label_noise": "Share of noisy labels",
    "missing": "Share of items that lack a modality",
    "pair_noise": "Share of mismatched pairs",
}


def precision_scope(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw the precision among the first N items."""
    x, subject = "Number of retrieved items", "the precision of the first N results"
    for protocol, curves in _mean_curves(frame, entry, "scope"):
        points = curves.rename(columns={"at": x, "Recall": "recall"})
        panels = panels_of(frame, "curves", points, x, "Precision", ["recall"])
        yield _chart(frame, entry.kind, protocol, panels, "Top-N precision", subject)


def precision_recall(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw precision against recall, as the Hamming radius grows or along the whole ranking."""
    if entry.kind == "precision-recall":
        axis, how, extra = "radius", "by Hamming radius", ["radius", "answered"]
        caption = "Precision is averaged over the queries that retrieve anything within the radius."
    else:
        axis, how, extra, caption = "ranking", "along the whole ranking", ["items"], ""
    subject = f"precision against recall {how}"
    for protocol, curves in _mean_curves(frame, entry, axis):
        points = curves[curves["Recall"] >= LEAST_RECALL].rename(columns={"at": extra[0]})
        panels = panels_of(frame, "curves", points, "Recall", "Precision", extra)
        yield _chart(frame, entry.kind, protocol, panels, f"Precision against recall {how}", subject, caption)


def _mean_curves(frame: Frame, entry: Entry, axis: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """One dataset gets its curves at every length, and several get them at one."""
    curves = frame.at_mildest(
        shown_rows(frame, where(frame.table("curves"), axis=axis, step=AT_THE_END), entry)
    )
    if curves["dataset"].nunique() > 1 or axis == "ranking":
        curves = frame.at_one_length(curves, entry)
    # A seed whose queries retrieve nothing at some radius has no precision there, rather than one of 0.
    weighted = curves.assign(Precision=curves["precision"] * curves["answered"], Recall=curves["recall"])
    name = [*PLACE, *frame.conditions, "label", "at"]
    means = weighted.groupby(name, as_index=False)[["Precision", "Recall", "answered"]].mean()
    means["Precision"] /= means["answered"]
    yield from frame.in_order(means).groupby("protocol", sort=False)


def bits(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw the score against the code length."""
    x, metric = "Code length (bits)", wording.metric_name(frame.metric)
    title, subject = f"{metric} against code length", f"how the {metric} changes with the code length"
    for protocol, scores in frame.at_mildest(_scores(frame, entry)).groupby("protocol", sort=False):
        panels = panels_of(frame, "lines", scores.rename(columns={"bits": x}), x, metric, log_x=True)
        yield _chart(frame, entry.kind, protocol, panels, title, subject)


def conditions(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw the score against each condition, with the others at their mildest."""
    metric = wording.metric_name(frame.metric)
    for name in frame.conditions:
        x, others = _CONDITION_AXES[name], [other for other in frame.conditions if other != name]
        mildest = frame.at_mildest(frame.trials)[["dataset", *others]].drop_duplicates()
        along = frame.at_one_length(_scores(frame, entry), entry).merge(mildest)
        along = along.sort_values(name, kind="stable")
        fixed = [condition_name({other: row[other] for other in others}) for row in records(along)]
        along = along.assign(condition=fixed).rename(columns={name: x})
        title = f"{metric} against the {x.lower()}"
        for protocol, scores in along.groupby("protocol", sort=False):
            panels = panels_of(frame, "lines", scores, x, metric, log_x=name == "train_size")
            yield _chart(frame, name, protocol, panels, title, f"the {title}")


def rounds(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw a stream's score after each round, and the time that each round took."""
    means = shown_rows(frame, frame.means[frame.means["step"] != AT_THE_END], entry)
    means = frame.at_one_length(frame.at_mildest(means), entry).rename(columns={"step": "Round"})
    metric, seconds = wording.metric_name(frame.metric), "Training time (s)"
    refitted = "A method that is not online is refitted on all items so far."
    for protocol, held in means.sort_values("Round", kind="stable").groupby("protocol", sort=False):
        scores = where(held, quantity="score", metric=frame.metric).rename(columns={"mean": metric})
        panels = panels_of(frame, "curves", scores, "Round", metric, ["deviation"])
        title = f"{metric} after each round"
        yield _chart(frame, entry.kind, protocol, panels, title, f"the {title}", refitted)
        if protocol == frame.protocols[0]:
            times = where(held, quantity="fit_seconds").rename(columns={"mean": seconds})
            panels = panels_of(frame, "curves", times, "Round", seconds, log_y=True)
            panels = [replace(panel, scale="") for panel in panels]
            title, subject = "Training time of each round", "the time that each round takes"
            yield _chart(frame, "rounds-time", protocol, panels, title, subject, refitted)


def time_accuracy(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw the score against the training time."""
    x, metric = "Training time (s)", wording.metric_name(frame.metric)
    times = where(frame.means, quantity="fit_seconds")[[*PLACE, "label", "mean"]].rename(columns={"mean": x})
    points = frame.at_one_length(frame.at_mildest(_scores(frame, entry)), entry).merge(times[times[x] > 0])
    for protocol, held in points.groupby("protocol", sort=False):
        panels = panels_of(frame, "points", held, x, metric, log_x=True)
        title, caption = f"{metric} against training time", "Up and to the left is better."
        yield _chart(frame, entry.kind, protocol, panels, title, f"the {title}", caption)


def epochs(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw the score of each kept epoch."""
    kept = shown_rows(frame, where(frame.table("epochs"), metric=frame.metric, step=AT_THE_END), entry)
    kept, metric = frame.at_one_length(frame.at_mildest(kept), entry), wording.metric_name(frame.metric)
    name = ["dataset", "condition", *frame.conditions, "task", "bits", "label", "epoch"]
    means = kept.groupby(name, as_index=False)["value"].mean()
    means = means.rename(columns={"epoch": "Epoch", "value": metric})
    caption = "Epochs were scored on the queries after training, and none was chosen by these scores."
    panels = panels_of(frame, "curves", frame.in_order(means), "Epoch", metric)
    yield _chart(frame, entry.kind, "", panels, f"{metric} by epoch", f"the {metric} of each epoch", caption)


def by_class(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw each class's score as bars."""
    metric = wording.metric_name(frame.metric)
    scores = class_scores(frame, entry).rename(columns={"mean": metric, "class_name": "Class"})
    for protocol, held in scores.groupby("protocol", sort=False):
        panels = panels_of(frame, "bars", held, "Class", metric, axis_names=frame.options.names)
        panels = [part for panel in panels for part in _with_few_classes(panel)]
        title = f"{metric} for the queries of each class"
        yield replace(_chart(frame, entry.kind, protocol, panels, title, f"the {title}"), across=2)


def _with_few_classes(panel: Panel) -> Iterator[Panel]:
    """Cut a panel of many classes into several of about equal size."""
    classes = panel.data[panel.x].unique()
    for part in np.array_split(classes, ceil(len(classes) / MOST_CLASSES)):
        yield replace(panel, data=panel.data[panel.data[panel.x].isin(part)])


def sensitivity(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw each grid: a panel for one parameter, with tasks as lines, or heat maps over two."""
    scores = frame.at_one_length(frame.at_mildest(frame.chosen(frame.scores(), entry)), entry)
    metric = wording.metric_name(frame.metric)
    for protocol, held in scores.groupby("protocol", sort=False):
        grids = _grids(frame, held["label"].unique())
        groups = distinct(frame.rows[labels[0]].group for labels in grids)
        panels: list[Panel] = []
        for (_, of_dataset), labels in product(held.groupby("dataset", sort=False), grids):
            panels += _grid_panels(frame, where(of_dataset, label=labels), held, with_group=len(groups) > 1)
        methods = wording.listed(groups)
        title = f"Sensitivity of {methods} to {'their' if len(groups) > 1 else 'its'} parameters"
        subject = f"how the {metric} of {methods} depends on the parameters"
        looks = plain_looks(list(held["task"].unique()))
        caveats = [
            *_exceptions(frame, protocol, [label for labels in grids for label in labels]),
            *wording.kept_copies(frame, held["dataset"]),
            wording.GRID_CAVEAT,
        ]
        yield replace(
            _chart(frame, entry.kind, protocol, panels, title, subject),
            legend={task: Series(wording.task_name(frame, task), look) for task, look in looks.items()},
            caveats=caveats,
            across=0,
        )


def _grids(frame: Frame, labels: Iterable[str]) -> list[list[str]]:
    """Sort those labels that are points of a grid by their grid."""
    grids: dict[tuple[str, ...], list[str]] = {}
    for label in labels:
        if (row := frame.rows[label]).grid:
            grids.setdefault((row.group, *row.grid), []).append(label)
    return list(grids.values())


def _grid_panels(
    frame: Frame, scores: pd.DataFrame, everything: pd.DataFrame, *, with_group: bool
) -> Iterator[Panel]:
    """Put the first two parameters that vary on the axes, with a panel for each setting of the others."""
    settings = [frame.rows[label].grid for label in scores["label"]]
    points = pd.DataFrame(settings, scores.index, dtype=object).map(wording.setting)
    varied = [name for name in points if points[name].nunique() > 1][:2]
    if not varied:
        return
    is_line, metric = len(varied) == 1, wording.metric_name(frame.metric)
    group = frame.rows[scores["label"].iloc[0]].group
    fixed = [
        wording.settings(frame, {name: point[name] for name in point if name not in varied})
        for point in records(points)
    ]
    # A parameter may have the name of one of the frame's own columns.
    axes = {name: f"parameter {name}" if name in scores else name for name in varied}
    data = scores.assign(label=group, fixed=fixed, **{axes[name]: points[name] for name in varied})
    data = data.rename(columns={"mean": metric})
    columns = ["dataset", *frame.conditions, "task", "bits", "fixed", "label", *axes.values(), metric]
    columns += ["deviation"] if is_line and frame.options.deviations else []
    x, y = [*axes.values(), metric][:2]
    varying = f"Varying {wording.name_of(frame, varied[0])}" if is_line else ""
    for _, held in data.groupby(["bits", "fixed"] if is_line else ["bits", "fixed", "task"], sort=False):
        first = records(held)[0]
        place = panel_title(frame, held, everything, with_task=not is_line)
        yield Panel(
            "lines" if is_line else "heat",
            wording.joined(varying, group if with_group else "", first["fixed"], place, by=", "),
            held[columns],
            x,
            y,
            series="task",
            value=metric,
            axis_names={column: wording.name_of(frame, name) for name, column in axes.items()},
            scale=first["dataset"] if is_line else f"{first['dataset']} {first['task']}",
        )


def _scores(frame: Frame, entry: Entry) -> pd.DataFrame:
    scores = shown_rows(frame, frame.scores(), entry)
    return scores.rename(columns={"mean": wording.metric_name(frame.metric)})


def _chart(
    frame: Frame, name: str, protocol: str, panels: list[Panel], title: str, subject: str, caption: str = ""
) -> Chart:
    """Give panels their caption and legend. `subject` ends the sentence "Fig. 1 shows"."""

    def drawn(column: str) -> list[Any]:
        return list(dict.fromkeys(value for panel in panels for value in panel.data.get(column, [])))

    datasets, lengths = drawn("dataset"), drawn("bits")
    has_bars = any(deviation > 0 for deviation in drawn("deviation"))
    bars = "Error bars show one standard deviation." if has_bars else ""
    length = f"at {lengths[0]} bits" if len(lengths) == 1 else ""
    return Chart(
        wording.file_stem(frame, name, protocol=protocol),
        wording.joined(title, length, wording.on_datasets(frame, datasets, protocol)),
        panels,
        rows_legend(frame),
        caption=wording.joined(caption, wording.over_seeds(frame), bars),
        introduction=f"shows {subject}",
        caveats=[*_exceptions(frame, protocol, drawn("label")), *wording.kept_copies(frame, datasets)],
        across=len(datasets) if len(datasets) > 1 else len(lengths),
    )


def _exceptions(frame: Frame, protocol: str, labels: list[str]) -> list[str]:
    """What the tables say in footnotes, and a figure must not hide."""
    trials = where(frame.trials, protocol=protocol, label=labels)
    done = trials["status"] == "done"
    recoded = done & (trials["database_codes"] != protocol)
    others = trials["database_codes"].str.removeprefix(f"{protocol}+")
    places = [trials[name] for name in (*PLACE, "label")]
    lacks_seeds = (trials["status"] == "skipped") & done.groupby(places).transform("any")
    sentences = {
        f"For {{}}, some or all database codes are {other}, not {protocol}.": names.unique()
        for other, names in trials.loc[recoded, "label"].groupby(others)
    } | {
        "Some trials failed for {}.": trials.loc[trials["status"] == "failed", "label"].unique(),
        "Fewer runs stand behind {}.": trials.loc[lacks_seeds, "label"].unique(),
    }
    return [text.format(wording.listed(names)) for text, names in sentences.items() if len(names)]

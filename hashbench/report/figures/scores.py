"""The figures of scores: along a ranking, against a setting, and by class."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from hashbench.report import wording
from hashbench.report.figures.layout import panel_title, panels_of, rows_legend, shown_rows
from hashbench.report.figures.looks import plain_looks
from hashbench.report.figures.model import Chart
from hashbench.report.figures.panels import Panel, Series
from hashbench.report.frame import AT_THE_END, PLACE, Frame, condition_name, records, where
from hashbench.report.tables.scores import class_scores
from hashbench.results.report_options import Entry

LEAST_RECALL = 0.01  # below it, precision rests on a few items, and its swings would set the scale
_CONDITION_AXES = {
    "train_size": "Number of training items",
    "label_noise": "Share of noisy labels",
    "missing": "Share of items that lack a modality",
    "pair_noise": "Share of mismatched pairs",
}


def precision_scope(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw the precision among the first N items."""
    for protocol, curves in _mean_curves(frame, entry, "scope"):
        x = "Number of retrieved items"
        panels = panels_of(
            frame, "curves", curves.rename(columns={"at": x, "Recall": "recall"}), x, "Precision", ["recall"]
        )
        yield _chart(
            frame, entry, protocol, panels, "Top-N precision", "the precision of the first N results"
        )


def precision_recall(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw precision against recall, as the Hamming radius grows or along the whole ranking."""
    by_radius = entry.kind == "precision-recall"
    for protocol, curves in _mean_curves(frame, entry, "radius" if by_radius else "ranking"):
        curves = curves[curves["Recall"] >= LEAST_RECALL].rename(
            columns={"at": "radius" if by_radius else "items"}
        )
        panels = panels_of(
            frame, "curves", curves, "Recall", "Precision", ["radius", "answered"] if by_radius else ["items"]
        )
        how = "by Hamming radius" if by_radius else "along the whole ranking"
        caption = (
            "Precision is averaged over the queries that retrieve anything within the radius."
            if by_radius
            else ""
        )
        yield _chart(
            frame,
            entry,
            protocol,
            panels,
            f"Precision against recall {how}",
            f"precision against recall {how}",
            caption,
        )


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
    for protocol, scores in frame.at_mildest(_scores(frame, entry)).groupby("protocol", sort=False):
        panels = panels_of(frame, "lines", scores.rename(columns={"bits": x}), x, metric, log_x=True)
        yield _chart(
            frame,
            entry,
            protocol,
            panels,
            f"{metric} against code length",
            f"how the {metric} changes with the code length",
        )


def conditions(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw the score against each condition, with the others at their mildest."""
    metric = wording.metric_name(frame.metric)
    for name in frame.conditions:
        x, others = _CONDITION_AXES[name], [other for other in frame.conditions if other != name]
        mildest = frame.at_mildest(frame.trials)[["dataset", *others]].drop_duplicates()
        along = (
            frame.at_one_length(_scores(frame, entry), entry).merge(mildest).sort_values(name, kind="stable")
        )
        along["condition"] = [
            condition_name({other: row[other] for other in others}) for row in records(along)
        ]
        for protocol, scores in along.rename(columns={name: x}).groupby("protocol", sort=False):
            panels = panels_of(frame, "lines", scores, x, metric, log_x=name == "train_size")
            subject = f"{metric} against the {x.lower()}"
            yield _chart(
                frame, entry.model_copy(update={"kind": name}), protocol, panels, subject, f"the {subject}"
            )


def rounds(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw a stream's score after each round, and the time that each round took."""
    means, metric = frame.means[frame.means["step"] != AT_THE_END], wording.metric_name(frame.metric)
    means = frame.at_one_length(frame.at_mildest(shown_rows(frame, means, entry)), entry).rename(
        columns={"step": "Round"}
    )
    refitted = "A method that is not online is refitted on all items so far."
    for protocol, held in means.sort_values("Round", kind="stable").groupby("protocol", sort=False):
        scores = where(held, quantity="score", metric=frame.metric).rename(columns={"mean": metric})
        panels = panels_of(frame, "curves", scores, "Round", metric, ["deviation"])
        yield _chart(
            frame,
            entry,
            protocol,
            panels,
            f"{metric} after each round",
            f"the {metric} after each round",
            refitted,
        )
        if protocol == frame.protocols[0]:
            times = where(held, quantity="fit_seconds").rename(columns={"mean": "Training time (s)"})
            panels = [
                replace(panel, scale="")
                for panel in panels_of(frame, "curves", times, "Round", "Training time (s)", log_y=True)
            ]
            as_times = entry.model_copy(update={"kind": "rounds-time"})
            yield _chart(
                frame,
                as_times,
                protocol,
                panels,
                "Training time of each round",
                "the time that each round takes",
                refitted,
            )


def time_accuracy(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw the score against the training time."""
    x, metric = "Training time (s)", wording.metric_name(frame.metric)
    times = where(frame.means, quantity="fit_seconds")[[*PLACE, "label", "mean"]].rename(columns={"mean": x})
    points = frame.at_one_length(frame.at_mildest(_scores(frame, entry)), entry).merge(times[times[x] > 0])
    for protocol, held in points.groupby("protocol", sort=False):
        panels = panels_of(frame, "points", held, x, metric, log_x=True)
        subject = f"{metric} against training time"
        yield _chart(
            frame, entry, protocol, panels, subject, f"the {subject}", "Up and to the left is better."
        )


def epochs(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw the score of each kept epoch."""
    kept = shown_rows(frame, where(frame.table("epochs"), metric=frame.metric, step=AT_THE_END), entry)
    kept, metric = frame.at_one_length(frame.at_mildest(kept), entry), wording.metric_name(frame.metric)
    name = ["dataset", "condition", *frame.conditions, "task", "bits", "label", "epoch"]
    means = (
        kept.groupby(name, as_index=False)["value"].mean().rename(columns={"epoch": "Epoch", "value": metric})
    )
    caption = "Epochs were scored on the queries after training, and none was chosen by these scores."
    panels = panels_of(frame, "curves", frame.in_order(means), "Epoch", metric)
    yield _chart(frame, entry, "", panels, f"{metric} by epoch", f"the {metric} of each epoch", caption)


def by_class(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw each class's score as bars."""
    metric = wording.metric_name(frame.metric)
    scores = class_scores(frame, entry).rename(columns={"mean": metric, "class_name": "Class"})
    for protocol, held in scores.groupby("protocol", sort=False):
        panels = panels_of(frame, "bars", held, "Class", metric, axis_names=frame.options.names)
        subject = f"{metric} for the queries of each class"
        yield replace(_chart(frame, entry, protocol, panels, subject, f"the {subject}"), across=2)


def sensitivity(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw each grid: a panel for one parameter, with tasks as lines, or heat maps over two."""
    scores = frame.at_one_length(frame.at_mildest(frame.chosen(frame.scores(), entry)), entry)
    grids: dict[tuple[str, ...], list[str]] = {}
    for label, row in frame.rows.items():
        if row.grid:
            grids.setdefault((row.group, *row.grid), []).append(label)
    metric, several = wording.metric_name(frame.metric), len({group for group, *_ in grids}) > 1
    for protocol, held in scores.groupby("protocol", sort=False):
        panels = [
            panel
            for _, of_dataset in held.groupby("dataset", sort=False)
            for labels in grids.values()
            for panel in _grid_panels(frame, where(of_dataset, label=labels), held, several)
        ]
        tasks = plain_looks(list(held["task"].unique()))
        methods = wording.listed(dict.fromkeys(group for group, *_ in grids))
        title = f"Sensitivity of {methods} to {'their' if several else 'its'} parameters"
        chart = _chart(
            frame, entry, protocol, panels, title, f"how the {metric} of {methods} depends on the parameters"
        )
        legend = {task: Series(wording.task_name(frame, task), look) for task, look in tasks.items()}
        yield replace(chart, legend=legend, caveats=[*chart.caveats, wording.GRID_CAVEAT], across=0)


def _grid_panels(
    frame: Frame, scores: pd.DataFrame, everything: pd.DataFrame, with_group: bool
) -> Iterator[Panel]:
    points = pd.DataFrame(
        [frame.rows[label].grid for label in scores["label"]], scores.index, dtype=object
    ).map(wording.setting)
    varied, metric = (
        [name for name in points if points[name].nunique() > 1][:2],
        wording.metric_name(frame.metric),
    )
    if not varied:
        return
    group = frame.rows[scores["label"].iloc[0]].group
    fixed = [
        wording.settings(frame, {name: point[name] for name in point if name not in varied})
        for point in records(points)
    ]
    # A parameter may have the name of one of the frame's own columns.
    axes = {name: f"parameter {name}" if name in scores else name for name in varied}
    data = scores.assign(label=group, fixed=fixed, **{axes[name]: points[name] for name in varied}).rename(
        columns={"mean": metric}
    )
    by = ["bits", "fixed", *(["task"] if len(varied) > 1 else [])]
    for _, held in data.groupby(by, sort=False):
        first = records(held)[0]
        columns = ["dataset", *frame.conditions, "task", "bits", "fixed", "label", *axes.values(), metric]
        x, y = [*axes.values(), metric][:2]
        is_line = len(varied) == 1
        varying = f"Varying {wording.name_of(frame, varied[0])}" if is_line else ""
        place = panel_title(frame, held, everything, with_task=not is_line)
        yield Panel(
            "lines" if is_line else "heat",
            wording.joined(varying, group if with_group else "", first["fixed"], place, by=", "),
            held[columns + (["deviation"] if is_line and frame.options.deviations else [])],
            x,
            y,
            series="task",
            value=metric,
            axis_names={column: wording.name_of(frame, name) for name, column in axes.items()},
            scale=first["dataset"] if is_line else f"{first['dataset']} {first['task']}",
        )


def _scores(frame: Frame, entry: Entry) -> pd.DataFrame:
    return shown_rows(frame, frame.scores(), entry).rename(
        columns={"mean": wording.metric_name(frame.metric)}
    )


def _chart(
    frame: Frame,
    entry: Entry,
    protocol: str,
    panels: list[Panel],
    title: str,
    subject: str,
    caption: str = "",
) -> Chart:
    """`subject` ends the sentence "Fig. 1 shows"."""
    drawn: dict[str, Any] = {
        name: list(dict.fromkeys(value for panel in panels for value in panel.data.get(name, [])))
        for name in ("dataset", "label", "bits")
    }
    has_bars = any(panel.data["deviation"].gt(0).any() for panel in panels if "deviation" in panel.data)
    place = wording.on_datasets(frame, drawn["dataset"], protocol)
    length = f"at {drawn['bits'][0]} bits" if len(drawn["bits"]) == 1 else ""
    seeds = wording.over_seeds(frame)
    return Chart(
        wording.file_stem(frame, entry.kind, protocol=protocol),
        wording.joined(title, length, place),
        panels,
        rows_legend(frame),
        caption=wording.joined(caption, seeds, "Error bars show one standard deviation." if has_bars else ""),
        introduction=f"shows {subject}",
        caveats=[
            *_exceptions(frame, protocol, drawn["label"]),
            *wording.kept_copies(frame, drawn["dataset"]),
        ],
        across=len(drawn["dataset"]) if len(drawn["dataset"]) > 1 else len(drawn["bits"]),
    )


def _exceptions(frame: Frame, protocol: str, labels: list[str]) -> list[str]:
    """What the tables say in footnotes, and a figure must not hide."""
    trials = where(frame.trials, protocol=protocol, label=labels)
    recoded = (trials["status"] == "done") & (trials["database_codes"] != protocol)
    sentences = {
        "For {}, some or all database codes are encoded, not learned.": trials.loc[recoded, "label"].unique(),
        "Some trials failed for {}.": trials.loc[trials["status"] == "failed", "label"].unique(),
    }
    return [text.format(wording.listed(names)) for text, names in sentences.items() if len(names)]

"""The names and short phrases that tables, figures and the protocol's text have in common."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from hashbench.metrics.conventions import parse_metric
from hashbench.report.frame import Frame

DISTANCES = {
    "euclidean": "Euclidean distance",
    "inner-product": "inner product",
    "cosine": "cosine similarity",
}
GRID_CAVEAT = "Every point of a grid is scored on the queries, so the best one is not a tuned result."


def counted(number: int, noun: str) -> str:
    """Write a count, as in `1 bit` or `1,024 bits`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[Any]) -> str:
    """Write a list, as in `a, b and c`."""
    *first, last = [str(name) for name in names] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def joined(*parts: str, by: str = " ") -> str:
    """Join those of the parts that are not empty."""
    return by.join(part for part in parts if part)


def signed(gap: float, decimals: int) -> str:
    """Write a difference with its sign."""
    return f"{gap:+z.{decimals}f}".replace("-", "−")


def gap_with_interval(gap: float, interval: tuple[float, float] | None) -> str:
    """Write a difference of scores, as in `+0.016 (+0.007 to +0.024)`."""
    bounds = f" ({signed(interval[0], 3)} to {signed(interval[1], 3)})" if interval else ""
    return signed(gap, 3) + bounds


def setting(value: Any) -> str:
    """Write a parameter's value as a config would, without a float's noise."""
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def settings(frame: Frame, values: Mapping[str, Any]) -> str:
    """Write parameters, as in `mu = 10, k = 5`."""
    return ", ".join(f"{name_of(frame, name)} = {setting(value)}" for name, value in values.items())


def slug(text: str) -> str:
    """Make a text fit for a file's name or a LaTeX label."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower().replace("@", "-at-")).strip("-")


def file_stem(frame: Frame, *parts: str, protocol: str) -> str:
    """Name a table's or a figure's files. The protocol is in it only where there are several."""
    return slug("-".join([*parts, protocol] if protocol and len(frame.protocols) > 1 else parts))


def metric_name(metric: str) -> str:
    """Name a metric as papers print it."""
    return parse_metric(metric).title


def name_of(frame: Frame, name: str) -> str:
    """Return what the config's `names` calls a view, a parameter or a class."""
    return frame.options.names.get(name, name)


def dataset_name(frame: Frame, dataset: str) -> str:
    """Return a dataset's label. Its own name follows if another dataset has the same label."""
    labels = {
        name: frame.options.names.get(name) or run.dataset.label or name for name, run in frame.runs.items()
    }
    is_shared = list(labels.values()).count(labels[dataset]) > 1
    return f"{labels[dataset]} ({dataset})" if is_shared else labels[dataset]


def task_name(frame: Frame, task: str) -> str:
    """Name a task, as in `image → text`. Its views follow if a task of its dataset has the same name."""

    def given(task: str) -> str:
        return frame.options.names.get(task) or " → ".join(name_of(frame, view) for view in task.split("->"))

    beside = {other for run in frame.runs.values() if task in run.config.tasks for other in run.config.tasks}
    is_shared = any(given(other) == given(task) for other in beside - {task})
    return f"{given(task)} ({task.replace('->', ' → ')})" if is_shared else given(task)


def row_name(frame: Frame, label: str, shown: str = "") -> str:
    """Return a row's label, or `shown` in its place, and say so if the row is ours."""
    name = shown or label
    return f"{name} (ours)" if label in frame.ours and not re.search(r"\bours\b", name, re.I) else name


def place_name(frame: Frame, place: Mapping[str, Any]) -> str:
    """Name what a block or a panel shows, by those of a place's columns that it is given."""
    return joined(
        dataset_name(frame, place["dataset"]) if "dataset" in place and len(frame.runs) > 1 else "",
        task_name(frame, place["task"]) if "task" in place else "",
        place.get("condition", ""),
        counted(place["bits"], "bit") if "bits" in place else "",
        by=", ",
    )


def on_datasets(frame: Frame, datasets: Iterable[str], protocol: str = "") -> str:
    """End a title, as in `on Wiki and mfeat`. The protocol is named only where there are several."""
    names = [dataset_name(frame, name) for name in dict.fromkeys(datasets)]
    codes = f", with {protocol} database codes" if protocol and len(frame.protocols) > 1 else ""
    return f"on {listed(names) if len(names) <= 4 else f'{len(names)} datasets'}{codes}"


def over_seeds(frame: Frame, *, with_deviation: bool = False, what: str = "Values") -> str:
    """Say how many seeds stand behind a number."""
    counts = sorted({len(run.seeds) for run in frame.runs.values()})
    if counts == [1]:
        return f"{what} are from one run."
    statistic = "mean ± standard deviation" if with_deviation and frame.options.deviations else "means"
    return f"{what} are {statistic} over {' to '.join(map(str, sorted({counts[0], counts[-1]})))} runs."


def trained_with(frame: Frame, numbers: pd.DataFrame) -> list[str]:
    """Say what condition some numbers are of, for a table or a figure that has no other place for it."""
    by_condition = numbers.groupby("condition", sort=False)["dataset"].unique()
    if len(by_condition) == 1:
        return [f"With {condition}." for condition in by_condition.index if condition]
    return [f"With {condition} {on_datasets(frame, names)}." for condition, names in by_condition.items()]


def backbones(frame: Frame, datasets: Iterable[str]) -> str:
    """Say which models gave the features of raw views. It is empty if none did."""
    names, sentences = list(dict.fromkeys(datasets)), []
    for name in names:
        if models := list(dict.fromkeys(frame.runs[name].dataset.backbones.values())):
            place = f" {on_datasets(frame, [name])}" if len(names) > 1 else ""
            but = ", except in the rows that are noted as fine-tuned" if frame.runs[name].fine_tunes else ""
            sentences.append(
                f"Frozen backbone{'s' if len(models) > 1 else ''}{place}: {listed(models)}{but}."
            )
    return joined(*sentences)


def kept_copies(frame: Frame, datasets: Iterable[str]) -> list[str]:
    """Say where copies of the queries were kept. That inflates scores, so it stands with every number."""
    return [
        f"Copies of the queries were kept in {dataset_name(frame, name)}, which inflates its scores."
        for name in dict.fromkeys(datasets)
        if frame.runs[name].copies.action == "kept"
    ]

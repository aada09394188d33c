"""Stored results, indexed the way that tables and figures ask for them."""

from collections import defaultdict, namedtuple
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from math import fsum, sqrt
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hashbench.core.arrays import Floats
from hashbench.core.errors import InputError
from hashbench.experiment.config.report_options import ReportOptions
from hashbench.experiment.results import CONDITIONS, Results

OUTSIDE_STANDING = "codes made elsewhere"
AT_THE_END = 0  # the step of a result that has seen all of its training items

Condition = tuple[tuple[str, float], ...]  # each varied condition, with its value


class Measure(NamedTuple):
    """A metric with every convention that moves it. Numbers share a table only if they share this."""

    metric: str
    protocol: str
    ties: str
    ap_divisor: str
    empty_queries: str


class Column(NamedTuple):
    """Names the numbers that may be compared with one another."""

    measure: Measure
    dataset: str
    condition: Condition
    task: str
    bits: int
    step: int = AT_THE_END


class Spread(NamedTuple):
    """A mean over seeds, and their sample deviation. A single seed has none."""

    mean: float
    deviation: float | None

    @classmethod
    def of(cls, values: Sequence[float]) -> "Spread":
        """Of one or more values."""
        mean, freedom = fsum(values) / len(values), len(values) - 1
        return cls(mean, sqrt(fsum((value - mean) ** 2 for value in values) / freedom) if freedom else None)


@dataclass(frozen=True)
class Contender:
    """What a row of the tables stands for: a method with its parameters, outside codes or quoted numbers."""

    label: str
    method: str
    group: str  # the label that the points of a grid share
    title: str = ""
    standing: str = ""
    citation: str = ""
    supervised: bool = False
    grid: Mapping[str, Any] = field(default_factory=dict)
    own: bool = False
    distance: str = "hamming"
    has_length: bool = True
    online: bool = False
    source: str = ""
    quoted: Mapping[str, Any] | None = None

    def answers_to(self, name: str) -> bool:
        """Whether `ours` means this row."""
        return name.casefold() in (
            own.casefold() for own in (self.label, self.group, self.method, self.title)
        )


@dataclass
class SeedScores:
    """One row's scores in one column."""

    per_query: Mapping[int, Floats]
    by_seed: dict[int, Any] = field(default_factory=dict)  # rows of `Results.scores`

    @cached_property
    def spread(self) -> Spread:
        """Of the scores."""
        return Spread.of([score.value for score in self.by_seed.values()])

    @cached_property
    def by_query(self) -> Floats | None:
        """Each query's mean over the seeds, if it was stored."""
        scores = self.by_seed.values()
        if any(score.number not in self.per_query for score in scores):
            return None
        stored = [self.per_query[score.number] for score in scores]
        for score, values in zip(scores, stored, strict=True):
            # They are stored by row number. Where queries are left out, their mean need not be the score.
            if score.empty_queries != "skip" and abs(values.mean() - score.value) > 1e-6:
                raise InputError(
                    f"results.csv, line {score.number + 2}: this is not the score that the run stored there, "
                    "so the file was sorted or edited. Run the config again: its trials are cached."
                )
        return np.asarray(np.mean(stored, axis=0))


class Scoreboard:
    """Every row's scores and trials, by column. Lists keep the order of the run."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.datasets = results.datasets
        first = next(iter(self.datasets.values()))
        self.options = ReportOptions.model_validate(first["config"].get("report") or {})
        self.relevance: Any = first["config"].get("relevance") or "labels"
        self.contenders: dict[str, Contender] = {}
        known = {part.name for part in fields(Contender)}
        for row in (row for record in self.datasets.values() for row in record["rows"]):
            given = {name: value for name, value in row.items() if name in known and value is not None}
            self.contenders.setdefault(row["label"], Contender(**given))
        self.ours = [label for label, row in self.contenders.items() if self._is_ours(row)]
        self.condition_names = [name for name in CONDITIONS if name in results.axes]
        self.streams = "step" in results.axes
        self._trials: dict[tuple[Any, ...], list[Any]] = defaultdict(list)
        self._scores: dict[Column, dict[str, SeedScores]] = defaultdict(dict)
        self._last_steps: dict[tuple[Any, ...], int] = defaultdict(int)
        self._index_trials()
        for score in _rows(results.scores):
            if score.value == score.value:
                self._index_score(score)
        found = dict.fromkeys(column.measure for column in self._scores)
        # With no score at all, a table must still show why.
        self.measures = list(found) or [Measure("map", protocol, "", "", "") for protocol in self.protocols]

    def _is_ours(self, row: Contender) -> bool:
        return any(map(row.answers_to, self.options.ours)) if self.options.ours else row.own

    def _index_trials(self) -> None:
        trials = list(_rows(self.results.cells))
        for trial in trials if self.streams else []:
            stream = trial.dataset, self._condition(trial), trial.seed
            self._last_steps[stream] = max(self._last_steps[stream], trial.step)
        for trial in trials:
            place = trial.label, trial.protocol, trial.dataset, self._condition(trial), trial.task, trial.bits
            for step in self._steps_of(trial):
                self._trials[(*place, step)].append(trial)

        def listed(position: int) -> dict[str, list[Any]]:
            keys = self._trials
            return {
                name: list(dict.fromkeys(k[position] for k in keys if k[2] == name)) for name in self.datasets
            }

        self.protocols: list[str] = list(dict.fromkeys(trial.protocol for trial in trials))
        self.conditions: dict[str, list[Condition]] = listed(3)
        self.tasks: dict[str, list[str]] = listed(4)
        self.bits: dict[str, list[int]] = {name: sorted(bits) for name, bits in listed(5).items()}
        self.steps: dict[str, list[int]] = {name: sorted(filter(None, s)) for name, s in listed(6).items()}

    def _index_score(self, score: Any) -> None:
        measure = Measure(score.metric, score.protocol, score.ties, score.ap_divisor, score.empty_queries)
        for step in self._steps_of(score):
            by_label = self._scores[
                Column(measure, score.dataset, self._condition(score), score.task, score.bits, step)
            ]
            if score.label not in by_label:
                by_label[score.label] = SeedScores(self.results.per_query)
            by_seed = by_label[score.label].by_seed
            if (
                score.seed in by_seed
                or score.label not in self.contenders
                or score.dataset not in self.datasets
            ):
                raise InputError(
                    f"results.csv, line {score.number + 2}: this {score.metric} of {score.label!r} is "
                    "repeated, or comes from another run. To merge runs, use: hashbench report A B --out C"
                )
            by_seed[score.seed] = score

    def _condition(self, row: Any) -> Condition:
        return tuple((name, getattr(row, name)) for name in self.condition_names)

    def _steps_of(self, row: Any) -> list[int]:
        if not self.streams:
            return [AT_THE_END]
        is_last = row.step == self._last_steps[row.dataset, self._condition(row), row.seed]
        return [row.step, AT_THE_END] if is_last else [row.step]

    @property
    def main_measures(self) -> list[Measure]:
        """The first metric, under each protocol. Claims, tests and figures use only these."""
        return [measure for measure in self.measures if measure.metric == self.measures[0].metric]

    @cached_property
    def task_lines(self) -> list[dict[str, str]]:
        """The tasks that stand side by side, by dataset: those of one name, or else of one kind in order."""
        lines: list[dict[str, str]] = []
        for dataset, tasks in self.tasks.items():
            for task in tasks:
                free = [line for line in lines if dataset not in line]
                same = [line for line in free if task in line.values()]
                alike = [
                    line
                    for line in free
                    if all(
                        _crosses(other) == _crosses(task) and other not in tasks for other in line.values()
                    )
                ]
                if same or alike:
                    (same or alike)[0][dataset] = task
                else:
                    lines.append({dataset: task})
        return lines

    @cached_property
    def devices(self) -> dict[str, list[str]]:
        """Where each row's trials ran."""
        found = self.results.cells.groupby("label")["device"].unique()
        return {label: list(devices) for label, devices in found.items()}

    def plainest_condition(self, dataset: str) -> Condition:
        """The one with the least noise, the fewest absent views and the most training items."""
        return min(
            self.conditions[dataset],
            key=lambda held: [-value if name == "train_size" else value for name, value in reversed(held)],
            default=(),
        )

    def columns(self, measure: Measure, dataset: str) -> list[Column]:
        """All of a dataset's, at the end of training."""
        return [
            Column(measure, dataset, condition, task, bits)
            for condition in self.conditions[dataset]
            for task in self.tasks[dataset]
            for bits in self.bits[dataset]
        ]

    def longest_column(self, measure: Measure, dataset: str, task: str) -> Column:
        """Under the plainest condition, the longest codes among those that most rows can make."""
        condition = self.plainest_condition(dataset)
        columns = [Column(measure, dataset, condition, task, bits) for bits in reversed(self.bits[dataset])]
        return max(columns, key=lambda column: len(self.scores(column)))

    def scores(self, column: Column) -> Mapping[str, SeedScores]:
        """By label, of the rows that have a score there."""
        return self._scores.get(column, {})

    def complete(self, column: Column) -> dict[str, SeedScores]:
        """A mean over only the seeds that survived may flatter a method, so it is never ranked or tested."""
        return {
            label: scores
            for label, scores in self.scores(column).items()
            if len(scores.by_seed) >= len(self.trials(label, column))
        }

    def ranked(self, column: Column) -> dict[str, SeedScores]:
        """The complete scores of the rows that have the column's code length."""
        complete = self.complete(column).items()
        return {label: scores for label, scores in complete if self.contenders[label].has_length}

    def quoted(self, column: Column) -> dict[str, float]:
        """By label. A quoted number is taken to be of the first measure, after whole and clean training."""
        plain = column.condition == self.plainest_condition(column.dataset)
        spoilt = any(value for name, value in column.condition if name != "train_size")
        if column.measure != self.measures[0] or column.step != AT_THE_END or not plain or spoilt:
            return {}
        return {
            row["label"]: value
            for row in self.datasets[column.dataset]["rows"]
            for bits, value in (row.get("quoted") or {}).get(column.task, {}).items()
            if int(bits) == column.bits
        }

    def trials(self, label: str, column: Column) -> list[Any]:
        """Rows of `Results.cells`, one for each seed."""
        return self._trials.get((label, column.measure.protocol, *column[1:]), [])

    def trial_spread(self, label: str, column: Column, quantity: str) -> Spread | None:
        """Of a column of `Results.cells`, over the trials that finished and know it."""
        values = [getattr(trial, quantity) for trial in self.trials(label, column) if trial.status == "done"]
        known = [value for value in values if value == value]  # outside codes have NaN for their times
        return Spread.of(known) if known else None

    def selected(self, table: pd.DataFrame, dataset: str, condition: Condition) -> pd.DataFrame:
        """A stored table's rows for one dataset and condition, at the end of training."""
        rows = table[table["dataset"] == dataset]
        for name, value in condition:
            rows = rows[rows[name] == value]
        if self.streams:
            rows = rows[rows["step"] == rows.groupby("seed")["step"].transform("max")]
        return rows


def _crosses(task: str) -> bool:
    query, _, database = task.partition("->")
    return query != database


def _rows(table: pd.DataFrame) -> Iterator[Any]:
    """With their numbers. `itertuples` takes several times as long over columns of text."""
    stored: Any = namedtuple("Stored", ["number", *table.columns])  # type: ignore[misc]
    return map(stored._make, zip(range(len(table)), *(table[name].tolist() for name in table), strict=True))

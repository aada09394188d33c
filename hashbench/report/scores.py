"""Stored results, indexed the way that tables and figures ask for them."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, stdev
from typing import Any, NamedTuple

from hashbench.core.arrays import Floats
from hashbench.core.errors import InputError
from hashbench.experiment.config.report_options import ReportOptions
from hashbench.experiment.results import Results


class Measure(NamedTuple):
    """A metric with every convention that moves it. Numbers share a table only if they share this."""

    metric: str
    protocol: str
    ties: str
    ap_divisor: str
    empty_queries: str

    @property
    def is_average_precision(self) -> bool:
        return self.metric.startswith("map")


class Column(NamedTuple):
    """The numbers that may be compared with one another."""

    measure: Measure
    task: str
    bits: int


@dataclass
class Sample:
    """One row's scores in one column."""

    by_seed: dict[int, Any] = field(default_factory=dict)  # rows of `Results.scores`

    @cached_property
    def values(self) -> list[float]:
        return [score.value for score in self.by_seed.values()]

    @cached_property
    def mean(self) -> float:
        return fmean(self.values)

    @cached_property
    def deviation(self) -> float | None:
        """The sample deviation over seeds. A single seed has none."""
        return stdev(self.values) if len(self.values) > 1 else None


class Scores:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.provenance = results.provenance | next(iter(results.datasets.values()))
        self.options = ReportOptions.model_validate(self.provenance["config"].get("report") or {})
        self.rows: dict[str, dict[str, Any]] = {row["label"]: row for row in self.provenance["rows"]}
        self.tasks: list[str] = list(results.cells["task"].unique())
        self.protocols: list[str] = list(results.cells["protocol"].unique())
        self.bits: list[int] = sorted(results.cells["bits"].unique().tolist())
        self._trials = defaultdict(list)
        for trial in results.cells.itertuples():
            self._trials[trial.label, trial.protocol, trial.task, trial.bits].append(trial)
        self._samples: dict[Column, dict[str, Sample]] = defaultdict(lambda: defaultdict(Sample))
        for score in results.scores.reset_index(drop=True).dropna(subset="value").itertuples():
            self._add(score)
        found = dict.fromkeys(column.measure for column in self._samples)
        # With no score at all, a table must still show why.
        self.measures = list(found) or [Measure("map", protocol, "", "", "") for protocol in self.protocols]

    def _add(self, score: Any) -> None:
        measure = Measure(*(getattr(score, name) for name in Measure._fields))
        by_seed = self._samples[Column(measure, score.task, score.bits)][score.label].by_seed
        if score.seed in by_seed or score.label not in self.rows:
            raise InputError(
                f"results.csv, line {score.Index + 2}: this {score.metric} of {score.label!r} is repeated, "
                "or comes from another run. To merge runs, list their methods in one config and run it."
            )
        by_seed[score.seed] = score

    @property
    def main_measures(self) -> list[Measure]:
        """The first metric, under each protocol. Claims, tests and most figures use only these."""
        return [measure for measure in self.measures if measure.metric == self.measures[0].metric]

    def columns(self, measure: Measure) -> list[Column]:
        return [Column(measure, task, bits) for task in self.tasks for bits in self.bits]

    def samples(self, column: Column) -> dict[str, Sample]:
        """By label, of the rows that have a score there."""
        return dict(self._samples.get(column, {}))

    def sample(self, label: str, column: Column) -> Sample | None:
        return self._samples.get(column, {}).get(label)

    def complete_samples(self, column: Column) -> dict[str, Sample]:
        """A mean over only the seeds that survived may flatter a method, so it is never ranked or tested."""
        return {
            label: sample
            for label, sample in self.samples(column).items()
            if len(sample.by_seed) >= len(self.trials(label, column))
        }

    def per_query(self, score: Any) -> Floats:
        values = self.results.per_query[score.Index]
        # They are stored by row number. Where queries are left out, their plain mean need not be the score.
        if score.empty_queries != "skip" and abs(values.mean() - score.value) > 1e-6:
            raise InputError(
                f"results.csv, line {score.Index + 2}: this is not the score that the run stored there, "
                "so the file was sorted or edited. Run the config again: its trials are cached."
            )
        return values

    def trials(self, label: str, column: Column) -> list[Any]:
        """Rows of `Results.cells`, one for each seed."""
        return self._trials.get((label, column.measure.protocol, column.task, column.bits), [])

    def mean_of_trials(self, label: str, column: Column, quantity: str) -> float | None:
        values = [getattr(trial, quantity) for trial in self.trials(label, column) if trial.status == "done"]
        known = [value for value in values if value == value]  # outside codes have NaN for their times
        return fmean(known) if known else None

"""From codes to the numbers of each cell. Our methods and outside codes both come through here."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from hashbench.core.arrays import Bits, Floats
from hashbench.experiment.codes import Codes
from hashbench.experiment.config.schema import Task
from hashbench.experiment.problem import Workspace
from hashbench.experiment.trial import Trial
from hashbench.methods.encoding import Packed
from hashbench.metrics import evaluate
from hashbench.metrics.conventions import ApDivisor, EmptyQueries, Ties
from hashbench.metrics.hamming.codes import PackedCodes

CURVE_FIELDS = ("at", "precision", "recall", "answered")


@dataclass(frozen=True)
class CellScore:
    database_codes: str
    values: dict[str, float]
    queries_without_hit: dict[str, float]
    per_query: dict[str, Floats]
    curves: dict[str, Floats]  # by axis; the columns are CURVE_FIELDS
    distinct_codes: int
    constant_bits: int


@dataclass(frozen=True)
class Scoring:
    metrics: tuple[str, ...]
    scopes: tuple[int, ...]
    ties: Ties
    ap_divisor: ApDivisor
    empty_queries: EmptyQueries

    def score(
        self,
        codes: tuple[Packed | PackedCodes, Packed | PackedCodes],
        labels: tuple[Bits, Bits],
        n_bits: int,
        database_codes: str,
        threads: int | None = 1,
    ) -> CellScore:
        """`codes` and `labels` are those of the queries, then those of the database."""
        evaluation = evaluate(
            *codes, *labels, **asdict(self), packed_bits=n_bits, threads=threads, warn=False
        )
        curves = {"scope": evaluation.scope_curve, "radius": evaluation.radius_curve}
        return CellScore(
            database_codes=database_codes,
            values=dict(evaluation),
            queries_without_hit=dict(evaluation.queries_without_hit),
            per_query=dict(evaluation.per_query),
            curves={
                axis: np.column_stack([getattr(curve, name) for name in CURVE_FIELDS])
                for axis, curve in curves.items()
            },
            distinct_codes=int(evaluation.distinct_codes),
            constant_bits=int(evaluation.constant_bits),
        )


@dataclass(frozen=True)
class Scores:
    """A trial's cells, with the facts of its fit but not its codes."""

    fit: Codes
    cells: dict[str, CellScore] = field(default_factory=dict)  # by `cell_name`

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Scores":
        return cls(
            Codes(**stored["fit"]), {name: CellScore(**cell) for name, cell in stored["cells"].items()}
        )


def cell_name(task: Task, protocol: str) -> str:
    return f"{task} {protocol}"


@dataclass(frozen=True)
class ScoringJob:
    trial: Trial
    codes: Codes | None  # None if someone cleared the cache since the trial was trained
    scoring: Scoring
    tasks: tuple[Task, ...]
    protocols: tuple[str, ...]

    def __call__(self, workspace: Workspace) -> Scores:
        codes = self.codes or self.trial(workspace)
        scores = Scores(replace(codes, queries={}, encoded={}, learned={}))
        if codes.skipped is not None:
            return scores
        split = workspace.problem.splits[self.trial.seed]
        labels = workspace.problem.labels[split.query], workspace.problem.labels[split.database]
        n_bits = self.trial.parameters["n_bits"]
        for task in self.tasks:
            by_kind: dict[str, CellScore] = {}  # with no learned codes, the two protocols are one
            for protocol in self.protocols:
                database, kind = codes.database(task.database, protocol)
                if kind not in by_kind:
                    by_kind[kind] = self.scoring.score(
                        (codes.queries[task.query], database), labels, n_bits, kind
                    )
                scores.cells[cell_name(task, protocol)] = by_kind[kind]
        return scores

"""From codes to the numbers of a cell. Trials, tuning and outside codes all come through here."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from hashbench.core.arrays import Floats, Indices, Matrix, digest
from hashbench.core.errors import Unsupported
from hashbench.datasets import Split
from hashbench.datasets.vocabularies import with_chosen_words
from hashbench.experiment.config.schema import Task
from hashbench.experiment.fitting import Codes
from hashbench.experiment.problem import Problem, Workspace
from hashbench.metrics import Conventions, evaluate, true_neighbours
from hashbench.metrics.copies import Copies

CURVE_FIELDS = ("at", "precision", "recall", "answered")


@dataclass(frozen=True)
class CellScore:
    """All that is measured of one task, under one protocol."""

    database_codes: str
    values: dict[str, float]  # by metric, as are the next two
    queries_without_hit: dict[str, float]
    per_query: dict[str, Floats]
    curves: dict[str, Floats]  # by axis; the columns are CURVE_FIELDS
    distinct_codes: int | None
    constant_bits: int | None


def truth_of(workspace: Workspace, dataset: str, split: Split, task: Task, labels: Matrix) -> dict[str, Any]:
    """Which items are relevant to each query, as `evaluate` takes it."""
    problem = workspace.problems[dataset]
    kept = problem.split_for(task, split)
    query, database = kept.query, kept.database
    if not len(query) or len(database) < (problem.n_neighbours or 1):
        raise Unsupported(f"has only {len(query):,} queries and {len(database):,} items to search")
    if problem.n_neighbours is None:
        return {"query_labels": labels[query], "database_labels": labels[database]}
    find = partial(_neighbours, problem, task.query, query, database)
    return {"neighbours": workspace.keep(("neighbours", task.query), digest(dataset, query, database), find)}


def _neighbours(problem: Problem, view: str, query: Indices, database: Indices) -> Indices:
    """Among the features as stored, so that preprocessing cannot move the truth."""
    assert problem.n_neighbours is not None
    whole = next(iter(problem.splits.values()))
    is_whole = np.array_equal(query, whole.query) and np.array_equal(database, whole.database)
    if problem.stored_neighbours is not None and is_whole:
        return problem.stored_neighbours
    features = with_chosen_words(problem.views[view], problem.preprocess[view], database)
    return true_neighbours(features[query], features[database], problem.n_neighbours)


def score_codes(
    codes: Codes,
    task: Task,
    protocol: str,
    truth: dict[str, Any],
    conventions: Conventions,
    *,
    threads: int | None = 1,
    copies: Copies | None = None,
) -> CellScore:
    """A metric that this kind of ranking lacks is left out."""
    queries, database, kind = codes.searched(task, protocol)
    evaluation = evaluate(
        queries,
        database,
        **truth,
        **vars(conventions.for_distance(codes.ranked_by)),
        distance=codes.ranked_by,
        packed_bits=codes.widths[task.query] if codes.ranked_by == "hamming" else None,
        warn=False,
        threads=threads,
        copies=copies,
    )
    curves = {"scope": evaluation.scope_curve, "radius": evaluation.radius_curve}
    return CellScore(
        database_codes=kind,
        values=dict(evaluation),
        queries_without_hit=dict(evaluation.queries_without_hit),
        per_query=dict(evaluation.per_query),
        curves={
            axis: np.column_stack([getattr(curve, name) for name in CURVE_FIELDS])
            for axis, curve in curves.items()
        },
        distinct_codes=evaluation.distinct_codes,
        constant_bits=evaluation.constant_bits,
    )

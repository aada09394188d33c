"""From codes to tidy rows of results. Trials, tuning and outside codes all come through here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from hashbench.core.arrays import Indices, Matrix, digest
from hashbench.core.errors import Unsupported
from hashbench.core.machine import processor_name
from hashbench.datasets import Split
from hashbench.datasets.vocabularies import with_chosen_words
from hashbench.experiment.config.schema import Task
from hashbench.experiment.fitting import Codes
from hashbench.experiment.problem import Problem, Workspace
from hashbench.metrics import Conventions, Curve, Evaluation, evaluate, neighbours_with_ties
from hashbench.metrics.copies import Copies
from hashbench.metrics.jackknife import WITHOUT_GROUPS, Groups, deal_groups
from hashbench.metrics.relevance import Neighbours

# Rows of the stored tables, by table, less the columns that name the trial. A row of `curves` or `classes`
# stands for several: its lists have an element for each.
Rows: TypeAlias = dict[str, list[dict[str, Any]]]

_POINTS_ALONG_A_RANKING = 24


def score_fit(
    codes: Codes,
    by_epoch: Mapping[str, Codes],
    workspace: Workspace,
    dataset: str,
    split: Split,
    tasks: Sequence[Task],
    protocols: Sequence[str],
    conventions: Conventions,
) -> Rows:
    """Score a fit in each task and under each protocol, against the clean labels."""
    if not conventions.for_distance(codes.ranked_by).metrics:
        raise Unsupported("ranks by real numbers, so it has no Hamming radius")
    rows: Rows = {}
    for task in tasks:
        by_kind: dict[str, Rows] = {}  # with no learned codes, the two protocols are one
        for protocol in protocols:
            *_, kind = codes.searched(task, protocol)
            if kind not in by_kind:
                by_kind[kind] = score_cell(codes, workspace, dataset, split, task, protocol, conventions)
            for table, found in by_kind[kind].items():
                rows.setdefault(table, []).extend(
                    row | {"task": str(task), "protocol": protocol} for row in found
                )
        truth = truth_of(workspace, dataset, split, task, workspace.problems[dataset].labels)
        for epoch, earlier in by_epoch.items():
            scores = evaluate_codes(earlier, task, "encoded", truth, conventions)
            rows.setdefault("epochs", []).extend(
                {"task": str(task), "epoch": int(epoch), "metric": metric, "value": value}
                for metric, value in scores.items()
            )
    return rows


def score_cell(
    codes: Codes,
    workspace: Workspace,
    dataset: str,
    split: Split,
    task: Task,
    protocol: str,
    conventions: Conventions,
    *,
    threads: int | None = 1,
    copies: Copies | None = None,
) -> Rows:
    """Measure all that is stored of one task under one protocol."""
    problem = workspace.problems[dataset]
    kept, truth = problem.split_for(task, split), truth_of(workspace, dataset, split, task, problem.labels)
    scopes = conventions.scopes
    with_ranking = replace(conventions, scopes=(*scopes, *_along_the_ranking(len(kept.database))))
    dealt = deal_groups(problem.labels.shape[0])
    dealt = dealt if split.groups is None else dealt[split.groups]  # the rows of one item go together
    groups = Groups(dealt[kept.query], dealt[kept.database])
    scores = evaluate_codes(
        codes, task, protocol, truth, with_ranking, threads=threads, copies=copies, groups=groups
    )
    searched = {"database_codes": codes.searched(task, protocol)[2]}
    settings = {name: getattr(conventions, name) for name in ("ties", "ap_divisor", "empty_queries")}
    rows: Rows = {
        "cells": [
            searched
            | {
                "distinct_codes": scores.distinct_codes,
                "constant_bits": scores.constant_bits,
                "processor": processor_name(),
            }
        ],
        "scores": [
            {"metric": metric, "value": value, "chance": scores.chance[metric], **searched, **settings}
            | {"queries_without_hit": scores.queries_without_hit.get(metric)}
            for metric, value in scores.items()
        ],
        "per_query": [{"metric": metric, "values": values} for metric, values in scores.per_query.items()],
        "curves": [
            _curve_row("scope", scores.scope_curve, slice(len(scopes))),
            _curve_row("ranking", scores.scope_curve, slice(len(scopes), None)),
            _curve_row("radius", scores.radius_curve, slice(None)),
        ],
    }
    if (first := conventions.metrics[0]) in scores:
        remaining = scores.without_groups.tolist()
        rows["jackknife"] = [{"metric": first, **dict(zip(WITHOUT_GROUPS, remaining, strict=True))}]
        rows["classes"] = [{"metric": first, "value": scores.of_queries(first, problem.labels[kept.query])}]
    return rows


def evaluate_codes(
    codes: Codes,
    task: Task,
    protocol: str,
    truth: dict[str, Any],
    conventions: Conventions,
    *,
    threads: int | None = 1,
    copies: Copies | None = None,
    groups: Groups | None = None,
) -> Evaluation:
    """Rank and score one task's codes. A metric that this kind of ranking lacks is left out."""
    queries, database, _ = codes.searched(task, protocol)
    return evaluate(
        queries,
        database,
        **truth,
        **vars(conventions.for_distance(codes.ranked_by)),
        distance=codes.ranked_by,
        packed_bits=codes.widths[task.query] if codes.ranked_by == "hamming" else None,
        warn=False,
        threads=threads,
        copies=copies,
        groups=groups,
    )


def truth_of(workspace: Workspace, dataset: str, split: Split, task: Task, labels: Matrix) -> dict[str, Any]:
    """Return which items are relevant to each query, as `evaluate` takes it."""
    problem = workspace.problems[dataset]
    kept = problem.split_for(task, split)
    query, database = kept.query, kept.database
    if not len(query) or len(database) < (problem.n_neighbours or 1):
        raise Unsupported(f"has only {len(query):,} queries and {len(database):,} items to search")
    if problem.n_neighbours is None:
        return {"query_labels": labels[query], "database_labels": labels[database]}
    views = task if problem.shared_space else Task(task.query, task.query)
    find = partial(_neighbours, problem, views, query, database)
    return {"neighbours": workspace.keep(("neighbours", *views), digest(dataset, query, database), find)}


def _neighbours(problem: Problem, views: Task, query: Indices, database: Indices) -> Neighbours:
    """Search the features as they are stored, so that preprocessing cannot move the truth."""
    assert problem.n_neighbours is not None
    whole = next(iter(problem.splits.values()))
    is_whole = np.array_equal(query, whole.query) and np.array_equal(database, whole.database)
    queries, items = (
        with_chosen_words(problem.views[view], problem.preprocess[view], database) for view in views
    )
    known = problem.stored_neighbours if is_whole and views.query == views.database else None
    return neighbours_with_ties(
        queries[query], items[database], problem.n_neighbours, distance=problem.distance, known=known
    )


def _along_the_ranking(n_items: int) -> list[int]:
    """Places from the first to the last. They crowd towards the top, where most of the recall is won."""
    shares = np.linspace(0, 1, _POINTS_ALONG_A_RANKING) ** 2.5
    return sorted({1 + round(share * (n_items - 1)) for share in shares})


def _curve_row(axis: str, curve: Curve, points: slice) -> dict[str, Any]:
    return {"axis": axis} | {name: values[points].tolist() for name, values in vars(curve).items()}

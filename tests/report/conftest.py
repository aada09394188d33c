import json

import numpy as np
import pytest

from hashbench.experiment.results import (
    Results,
)
from hashbench.methods.base import Standing

N_QUERIES = 40


def build_results(
    values,
    *,
    bits=(16,),
    tasks=("image->image",),
    protocols=("encoded",),
    metrics=("map",),
    drawn=True,
    report=None,
    rows=None,
    cells=None,
    per_query=None,
    dataset=None,
    split=None,
    record=None,
    axes=None,
    epochs=(),
):
    """Results in which each label scores `values[label][seed]` in every column; None is a failed trial.

    `rows` and `cells` change a label's provenance and its cells. `per_query` gives a label's scores by query,
    less their mean. `record` changes the provenance, and `axes` gives the value of each condition.
    """
    seeds = list(range(len(next(iter(values.values())))))
    scores, trials, curves, objectives, by_query = [], [], [], [], {}
    for label, by_seed in values.items():
        for (seed, value), n_bits in ((pair, n) for pair in enumerate(by_seed) for n in bits):
            fit = {"label": label, "bits": n_bits, "seed": seed, **(axes or {})}
            objectives += [fit | {"view": "", "round": r, "objective": 10 / r + seed} for r in (1, 2, 3)]
            for task, protocol in ((task, protocol) for task in tasks for protocol in protocols):
                key = fit | {"task": task, "protocol": protocol, "method": "itq"}
                trial = key | {
                    "status": "failed" if value is None else "done",
                    "reason": "ValueError: no luck" if value is None else "",
                    "database_codes": protocol,
                    "notes": "[]",
                    "parameters": "{}",
                    "tuned": "{}",
                    "fit_seconds": 0.25 * (1 + len(label)),
                    "encode_seconds": 0.002,
                    "distinct_codes": 90.0,
                    "constant_bits": 0.0,
                }
                changes = (cells or {}).get(label, {})
                trial |= changes(seed) if callable(changes) else changes
                trials.append(
                    {k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in trial.items()}
                )
                if trial["status"] != "done":
                    continue
                for metric in metrics:
                    by_query[len(scores)] = value + (per_query or {}).get(label, np.zeros(N_QUERIES))
                    conventions = {"ties": "expected", "ap_divisor": "hits", "empty_queries": "zero"}
                    measured = {"metric": metric, "value": value, "queries_without_hit": 0.0}
                    scores.append(trial | conventions | measured | {"dataset": "toy"})
                for axis, at in ((axis, at) for axis in ("scope", "radius") for at in range(1, 9)):
                    point = {"precision": value / (1 + at / 9), "recall": at / 8, "answered": 1.0}
                    curves.append(key | {"axis": axis, "at": at} | point)
    plain_row = {"method": "itq", "standing": str(Standing.CHECKED), "citation": "", "supervised": False}
    provenance = {
        "name": "toy",
        "title": "A toy run",
        "assumptions": ["Nothing here was measured."],
        "config": {
            "dataset": (dataset or {}).get("name", "toy"),
            "methods": [{"name": "itq", "label": label} for label in values],
            "bits": list(bits),
            "seeds": seeds,
            "tasks": list(tasks),
            "metrics": list(metrics),
            "database_codes": list(protocols),
            "report": report or {},
        },
        "platform": "Any",
        "seeds": seeds,
        "versions": {"python": "3"},
        "warnings": [],
        "dataset": {
            **dict.fromkeys(("source", "variant", "citation"), ""),
            "name": "toy",
            "catalogue_name": None,
            "fingerprint": "0123",
            "items": 140,
            "classes": 4,
            "views": {"image": 8, "text": 3},
            **(dataset or {}),
        },
        "split": {
            "description": "standard",
            "drawn": drawn,
            "train": 100,
            "query": N_QUERIES,
            "database": 100,
        }
        | (split or {}),
        "rows": [
            plain_row
            | {"label": label, "title": label, "group": label, "grid": {}}
            | (rows or {}).get(label, {})
            for label in values
        ],
    }
    tables = {"scores": scores, "cells": trials, "curves": curves, "objectives": objectives}
    return Results.of_dataset(provenance | (record or {}), per_query=by_query, epochs=list(epochs), **tables)


@pytest.fixture(scope="session")
def make_results():
    return build_results

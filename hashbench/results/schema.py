"""The tables of a run's results. Every table, figure and verdict of a report derives from them.

One key names a cell: dataset, conditions, step, label, bits, seed, task and protocol. Each point of a grid
has its own label. The protocol is what the config asked of the database, such as `encoded` or `learned`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from hashbench.metrics.jackknife import WITHOUT_GROUPS
from hashbench.results.provenance import Provenance

# The value of each condition under which training is left alone. For `train_size` that is the split's count.
CLEAN = {"label_noise": 0.0, "missing": 0.0, "pair_noise": 0.0}
CONDITIONS = ("train_size", *CLEAN)
AXES = (*CONDITIONS, "step")  # a table has a column for each of these that the run varies
KEY = ("dataset", *AXES, "label", "bits", "seed", "task", "protocol")

_FIT: dict[str, type] = {"dataset": str, "label": str, "bits": int, "seed": int}
_CELL = _FIT | {"task": str, "protocol": str}
_WITH_METHOD = {"dataset": str, "method": str} | _FIT | {"task": str}


class TableFormat(NamedTuple):
    """How a table is stored."""

    file: str
    columns: Mapping[str, type]
    within_key: tuple[str, ...] = ()  # what tells apart its rows of one key
    has_axes: bool = True


TABLES = {
    # A row for each score.
    "scores": TableFormat(
        "results.csv",
        _WITH_METHOD
        | {
            "database_codes": str,  # what was searched: `encoded`, `learned`, `learned+encoded` or `fused`
            "metric": str,
            "value": float,
            "protocol": str,
            "ties": str,
            "ap_divisor": str,
            "empty_queries": str,
            "queries_without_hit": float,  # for AP; under `ties: expected`, their expected number
            "chance": float,  # the metric's mean over all random rankings
        },
        ("metric",),
    ),
    # A row for each cell. Its numbers are empty unless its status is `done`.
    "cells": TableFormat(
        "cells.csv",
        _WITH_METHOD
        | {
            "protocol": str,
            "status": str,  # done, skipped or failed
            "reason": str,  # why it was skipped, or how it failed
            "database_codes": str,
            "notes": str,  # a JSON list of sentences
            "parameters": str,  # a JSON object: all that the method was fitted with
            "tuned": str,  # a JSON object: the values that `tune` chose
            "fit_seconds": float,  # processor time on one thread
            "encode_seconds": float,  # of the queries
            "device": str,  # that it trained on; empty if unknown
            "processor": str,
            "distinct_codes": float,  # in the database
            "constant_bits": float,
        },
    ),
    # Each score of the first metric again, after each group of items in turn is deleted.
    "jackknife": TableFormat(
        "jackknife.csv", _CELL | {"metric": str} | dict.fromkeys(WITHOUT_GROUPS, float), ("metric",)
    ),
    # Each score's value for every query, as an array, with NaN where a query is left out.
    "per_query": TableFormat("per_query.npz", _CELL | {"metric": str, "values": object}, ("metric",)),
    # The first metric's mean over the queries of each class.
    "classes": TableFormat(
        "classes.csv", _CELL | {"metric": str, "class_name": str, "value": float}, ("metric", "class_name")
    ),
    # Means over the queries. `axis` is `scope`, `ranking` or `radius`, and `at` is the place on it.
    # `answered` is the share of queries that retrieve anything there.
    "curves": TableFormat(
        "curves.csv",
        _CELL | {"axis": str, "at": int, "precision": float, "recall": float, "answered": float},
        ("axis", "at"),
    ),
    # Each round of a fit. `view` is empty across views, and `term` is empty for the whole objective.
    "objectives": TableFormat(
        "objectives.csv",
        _FIT | {"view": str, "round": int, "objective": float, "term": str},
        ("view", "round", "term"),
    ),
    # Each checkpoint of a fit, scored on the queries once the fit is over.
    "epochs": TableFormat(
        "epochs.csv", _FIT | {"task": str, "epoch": int, "metric": str, "value": float}, ("epoch", "metric")
    ),
    # A t-SNE map of the codes of some `items`: `queries` or `database items`. Views of one `space` share it.
    "maps": TableFormat(
        "maps.csv",
        {"dataset": str, "label": str, "bits": int, "items": str, "space": str, "view": str, "point": int}
        | {"class_name": str, "x": float, "y": float},
        ("items", "view", "point"),
        has_axes=False,
    ),
    # The first results of a few queries. Items are named by their rows of the dataset.
    "found": TableFormat(
        "found.csv",
        {"dataset": str, "label": str, "bits": int, "task": str}
        | dict.fromkeys(("query", "rank", "item", "relevant"), int),
        ("query", "rank"),
        has_axes=False,
    ),
    # The photos of those items, as small JPEG files in Base64.
    "photos": TableFormat(
        "photos.csv", {"dataset": str, "item": int, "jpeg": str}, ("item",), has_axes=False
    ),
}


@dataclass(frozen=True)
class Results:
    """The numbers of a run on one or more datasets, and what it takes to trust and repeat them."""

    provenance: Provenance
    tables: dict[str, pd.DataFrame]  # one for each of TABLES
    failure_log: str = ""  # the traceback of each failed trial
    files: dict[str, bytes] = field(default_factory=dict)  # that the config names, by relative path

    @classmethod
    def of(
        cls,
        provenance: Provenance,
        tables: Mapping[str, Any],
        failure_log: str = "",
        files: Mapping[str, bytes] | None = None,
    ) -> "Results":
        """Give tables the format's columns and types. Each is a DataFrame, a list of dicts, or absent."""
        frames = {name: pd.DataFrame(tables.get(name)) for name in TABLES}
        axes = [axis for axis in AXES if axis in frames["cells"]]
        typed = {name: _typed(frame, TABLES[name], axes) for name, frame in frames.items()}
        return cls(provenance, typed, failure_log, dict(files or {}))

    @property
    def scores(self) -> pd.DataFrame:
        """The rows of results.csv."""
        return self.tables["scores"]

    @property
    def cells(self) -> pd.DataFrame:
        """The rows of cells.csv."""
        return self.tables["cells"]

    @property
    def axes(self) -> list[str]:
        """The conditions that the run varies, and `step` if it streams."""
        return [axis for axis in AXES if axis in self.cells]

    @property
    def failed(self) -> bool:
        """Whether any trial failed."""
        return bool((self.cells["status"] == "failed").any())


def key_of(table: pd.DataFrame) -> list[str]:
    """Return the columns of KEY that a table has."""
    return [column for column in KEY if column in table]


def _typed(frame: pd.DataFrame, stored: TableFormat, axes: list[str]) -> pd.DataFrame:
    axes = axes if stored.has_axes else []
    whole = frame.reindex(columns=[*stored.columns, *axes]).reset_index(drop=True)
    texts = {
        name: whole[name].astype(object).where(whole[name].notna(), "")
        for name, kind in stored.columns.items()
        if kind is str
    }
    counts = {axis: int if axis in ("train_size", "step") else float for axis in axes}
    return whole.assign(**texts).astype({**stored.columns, **counts})

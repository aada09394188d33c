"""What a run stores. Every table and figure derives from these files, with no training."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hashbench.core.arrays import Floats
from hashbench.core.errors import InputError
from hashbench.core.spreadsheets import read_csv, write_csv

FORMAT_VERSION = 1

# A cell is named by its label, bits, seed, task and protocol. Each point of a grid has its own `label`.
# `protocol` is what the config asked of the database: `encoded` or `learned`.

# One row for each number. `database_codes` is what was searched: `encoded`, `learned` or `learned+encoded`.
SCORE_COLUMNS = {
    "dataset": str,
    "method": str,
    "label": str,
    "bits": int,
    "seed": int,
    "task": str,
    "database_codes": str,
    "metric": str,
    "value": float,
    "protocol": str,
    "ties": str,
    "ap_divisor": str,
    "empty_queries": str,
    "queries_without_hit": float,  # for AP; under `ties: expected`, their expected number
}

# One row for each cell. Numbers are empty unless its status is `done`.
CELL_COLUMNS = {
    "method": str,
    "label": str,
    "bits": int,
    "seed": int,
    "task": str,
    "protocol": str,
    "status": str,  # done, skipped or failed
    "reason": str,  # why it was skipped, or how it failed
    "database_codes": str,
    "notes": str,  # a JSON list of sentences
    "parameters": str,  # a JSON object: all that the method was fitted with
    "tuned": str,  # a JSON object: the values that `tune` chose
    "fit_seconds": float,  # processor time on one thread
    "encode_seconds": float,  # of the queries
    "distinct_codes": float,  # in the database
    "constant_bits": float,
}

# One row for each point of a cell's curves, as a mean over queries. `axis` is `scope` or `radius`,
# `at` is the place on it, and `answered` is the share of queries that retrieve anything there.
CURVE_COLUMNS = {
    "label": str,
    "bits": int,
    "seed": int,
    "task": str,
    "protocol": str,
    "axis": str,
    "at": int,
    "precision": float,
    "recall": float,
    "answered": float,
}

# One row for each round of a fit. `view` is the hashed view, and empty for a cross-modal method.
OBJECTIVE_COLUMNS = {"label": str, "bits": int, "seed": int, "view": str, "round": int, "objective": float}

_TABLES = {
    "scores": ("results.csv", SCORE_COLUMNS),
    "cells": ("cells.csv", CELL_COLUMNS),
    "curves": ("curves.csv", CURVE_COLUMNS),
    "objectives": ("objectives.csv", OBJECTIVE_COLUMNS),
}
PROVENANCE_FILE = "provenance.json"
PER_QUERY_FILE = "per_query.npz"
FAILURE_LOG_FILE = "failures.log"


@dataclass(frozen=True)
class Results:
    scores: pd.DataFrame
    cells: pd.DataFrame
    curves: pd.DataFrame
    objectives: pd.DataFrame
    per_query: dict[int, Floats]  # a row number of `scores` -> each query's value; NaN where it is left out
    provenance: dict[str, Any]  # laid out by provenance.py
    failure_log: str = ""  # the traceback of each failed trial

    @property
    def failed(self) -> bool:
        return bool((self.cells["status"] == "failed").any())

    def write(self, folder: Path) -> None:
        for attribute, (name, _) in _TABLES.items():
            write_csv(getattr(self, attribute), folder / name)
        rows = sorted(self.per_query)
        np.savez(
            folder / PER_QUERY_FILE,
            rows=np.array(rows, dtype=np.int64),
            ends=np.cumsum([len(self.per_query[row]) for row in rows], dtype=np.int64),
            values=np.concatenate([np.empty(0), *(self.per_query[row] for row in rows)]),
        )
        if self.failure_log:
            (folder / FAILURE_LOG_FILE).write_text(self.failure_log, encoding="utf-8")
        described = {"format": "hashbench-results", "format_version": FORMAT_VERSION, **self.provenance}
        (folder / PROVENANCE_FILE).write_text(json.dumps(described, indent=1) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Results":
        try:
            provenance = json.loads((folder / PROVENANCE_FILE).read_text(encoding="utf-8"))
            if (version := provenance["format_version"]) > FORMAT_VERSION:
                raise ValueError(f"their format is version {version}, so they need a newer hashbench")
            tables = {key: read_csv(folder / name, columns) for key, (name, columns) in _TABLES.items()}
            with np.load(folder / PER_QUERY_FILE) as stored:
                values = np.split(stored["values"], stored["ends"])
                per_query = dict(zip(stored["rows"].tolist(), values, strict=False))
        except FileNotFoundError as error:
            missing = Path(error.filename).name
            raise InputError(
                f"{folder} has no {missing}. Give a folder written by `hashbench run`."
            ) from None
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"cannot read the results in {folder}: {error}") from None
        log = folder / FAILURE_LOG_FILE
        failure_log = log.read_text(encoding="utf-8") if log.exists() else ""
        return cls(**tables, per_query=per_query, provenance=provenance, failure_log=failure_log)

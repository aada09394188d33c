"""What a run stores. Every table and figure derives from these files, with no training.

One key names a result: dataset, conditions, step, label, bits, seed, task and protocol. Each point of a grid
has its own label. The protocol is what the config asked of the database: `encoded` or `learned`.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hashbench.core.arrays import Floats
from hashbench.core.errors import InputError
from hashbench.core.spreadsheets import read_csv, write_csv
from hashbench.experiment.config.report_options import ReportOptions

FORMAT_VERSION = 2

# Every table has a column for each of these that the run varies.
CONDITIONS = ("train_size", "label_noise", "missing")
AXES = (*CONDITIONS, "step")
KEY = ("dataset", *AXES, "label", "bits", "seed", "task", "protocol")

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
    "dataset": str,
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
    "device": str,  # that the times were taken on; empty if unknown
    "distinct_codes": float,  # in the database
    "constant_bits": float,
}

# One row for each point of a cell's curves, as a mean over queries. `axis` is `scope` or `radius`,
# `at` is the place on it, and `answered` is the share of queries that retrieve anything there.
CURVE_COLUMNS = {
    "dataset": str,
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
OBJECTIVE_COLUMNS = {
    "dataset": str,
    "label": str,
    "bits": int,
    "seed": int,
    "view": str,
    "round": int,
    "objective": float,
}

# One row for each checkpoint of a fit, scored on the queries once the fit is over.
EPOCH_COLUMNS = {
    "dataset": str,
    "label": str,
    "bits": int,
    "seed": int,
    "task": str,
    "epoch": int,
    "metric": str,
    "value": float,
}

TABLES = {
    "scores": ("results.csv", SCORE_COLUMNS),
    "cells": ("cells.csv", CELL_COLUMNS),
    "curves": ("curves.csv", CURVE_COLUMNS),
    "objectives": ("objectives.csv", OBJECTIVE_COLUMNS),
    "epochs": ("epochs.csv", EPOCH_COLUMNS),
}
PROVENANCE_FILE = "provenance.json"
PER_QUERY_FILE = "per_query.npz"
SAMPLES_FILE = "samples.npz"
FAILURE_LOG_FILE = "failures.log"
STORED_FILES = (
    *(name for name, _ in TABLES.values()),
    PROVENANCE_FILE,
    PER_QUERY_FILE,
    SAMPLES_FILE,
    FAILURE_LOG_FILE,
)

# One dataset's provenance: config, seeds, versions, platform, warnings, dataset, split, copies and rows.
Record = dict[str, Any]

# A results folder is sent to others, so tracebacks name each file by its own folder alone.
_FOLDERS_OF_A_FRAME = re.compile(r"""(?<=File ")[^"\n]*[/\\](?=[^"/\\]+[/\\][^"/\\]+")""")
_OF_THE_RUN = ("name", "title", "assumptions")
_ROW_DEFAULTS = {"own": False, "distance": "hamming", "has_length": True, "online": False}
_SET_BY_A_DATASET = ("split", "views", "tasks", "preprocess", "copies")
# What gives a number its meaning, with the value in force where a config is silent.
_CONVENTIONS = {
    "ties": "expected",
    "ap_divisor": "hits",
    "empty_queries": "zero",
    "relevance": "labels",
    "stream": None,
}
_LISTED_AXES = ("bits", "seeds", "tasks", "metrics", "database_codes")


@dataclass(frozen=True)
class Results:
    """The numbers of a run on one or more datasets, and what it takes to trust and repeat them."""

    scores: pd.DataFrame
    cells: pd.DataFrame
    curves: pd.DataFrame
    objectives: pd.DataFrame
    epochs: pd.DataFrame
    per_query: dict[int, Floats]  # a row number of `scores` -> each query's value; NaN where it is left out
    provenance: dict[str, Any]  # name, title, assumptions, and `datasets`: a Record for each
    failure_log: str = ""  # the traceback of each failed trial
    files: dict[str, bytes] = field(default_factory=dict)  # that the config names, by relative path
    samples: dict[str, NDArray[Any]] = field(default_factory=dict)  # laid out by samples.py

    @classmethod
    def of_dataset(
        cls,
        provenance: Mapping[str, Any],
        *,
        per_query: Mapping[int, Floats],
        failure_log: str = "",
        files: Mapping[str, bytes] | None = None,
        samples: Mapping[str, NDArray[Any]] | None = None,
        **tables: Any,
    ) -> "Results":
        """From one dataset's Record, with the run's name, title and assumptions, and its `TABLES`.

        A table is a DataFrame or a list of dicts. It may be left out, and so may its `dataset` and `device`.
        """
        name = provenance["dataset"]["name"]
        record = {key: value for key, value in provenance.items() if key not in _OF_THE_RUN}
        record["rows"] = [_ROW_DEFAULTS | row for row in record["rows"]]
        frames = {table: pd.DataFrame(tables.pop(table, None)) for table in TABLES}
        if tables:
            raise TypeError(f"results have no table called {', '.join(tables)}")
        frames["cells"] = frames["cells"].assign(device=frames["cells"].get("device", ""))
        axes = [axis for axis in AXES if axis in frames["cells"]]
        return cls(
            **{table: _typed(frames[table].assign(dataset=name), TABLES[table][1], axes) for table in TABLES},
            per_query=dict(per_query),
            provenance={key: provenance[key] for key in _OF_THE_RUN} | {"datasets": {name: record}},
            failure_log=failure_log,
            files=dict(files or {}),
            samples=dict(samples or {}),
        )

    @property
    def datasets(self) -> dict[str, Record]:
        """Each dataset's Record, by its name."""
        return dict(self.provenance["datasets"])

    @property
    def axes(self) -> list[str]:
        """The conditions that the run varies, and `step` if it streams."""
        return [axis for axis in AXES if axis in self.cells]

    @property
    def failed(self) -> bool:
        """Whether any trial failed."""
        return bool((self.cells["status"] == "failed").any())

    def configs(self) -> list[dict[str, Any]]:
        """What repeats the run: one config, or else one for each dataset, if they have other methods."""
        configs = [record["config"] for record in self.datasets.values()]
        # The default scopes follow the size of the database.
        shared = [_without(config, "dataset", "scopes", *_SET_BY_A_DATASET) for config in configs]
        if len(configs) == 1 or any(config != shared[0] for config in shared):
            return configs
        entries = [
            {"name": config["dataset"]} | {key: config[key] for key in _SET_BY_A_DATASET if key in config}
            for config in configs
        ]
        scopes = configs[0].get("scopes")
        same_scopes = scopes and all(config.get("scopes") == scopes for config in configs)
        return [{"dataset": entries} | shared[0] | ({"scopes": scopes} if same_scopes else {})]

    def seen_from(self, folder: Path, written_in: Path) -> "Results":
        """With the paths in its configs, which led from `written_in`, leading from `folder`."""

        def rebased(path: str) -> str:
            return Path(os.path.relpath((written_in / path).resolve(), folder.resolve())).as_posix()

        def edit(config: dict[str, Any]) -> dict[str, Any]:
            is_file = Path(config["dataset"]).suffix and (written_in / config["dataset"]).is_file()
            methods = [
                entry | {"codes": rebased(entry["codes"])} if "codes" in entry else entry
                for entry in config["methods"]
            ]
            return (
                config | {"methods": methods} | ({"dataset": rebased(config["dataset"])} if is_file else {})
            )

        return self._with_configs(edit)

    def updated(self, newer: "Results") -> "Results":
        """With the rows and report options of `newer` in place of its own, and its other rows kept."""
        kept = self.without_rows(
            (name, row["label"]) for name, record in newer.datasets.items() for row in record["rows"]
        )
        if not kept.datasets:
            return newer
        for name in kept.datasets.keys() & newer.datasets.keys():
            if set(before := kept.datasets[name]["seeds"]) != set(now := newer.datasets[name]["seeds"]):
                raise InputError(f"on {name}, they have seeds {before} and these {now}, so cannot be paired.")
        whole = Results.combine([newer, kept])
        records = {}
        for name in dict.fromkeys([*self.datasets, *newer.datasets]):
            record, earlier = whole.datasets[name], self.datasets.get(name, {"rows": []})
            order = _union(row["group"] for row in earlier["rows"] + record["rows"])
            config = record["config"] | {
                "methods": sorted(record["config"]["methods"], key=lambda entry: order.index(entry["label"])),
                "report": newer.configs()[0]["report"],
            }
            rows = sorted(record["rows"], key=lambda row: order.index(row["group"]))
            records[name] = record | {"rows": rows, "config": config}
        return replace(whole, provenance=newer.provenance | {"datasets": records})

    def without_rows(self, dropped: Iterable[tuple[str, str]]) -> "Results":
        """Less the rows that these pairs of a dataset and a label name, and all that only they used."""
        pairs = set(dropped)
        records: dict[str, Record] = {}
        for name, record in self.datasets.items():
            if rows := [row for row in record["rows"] if (name, row["label"]) not in pairs]:
                groups = {row["group"] for row in rows}
                methods = [entry for entry in record["config"]["methods"] if entry["label"] in groups]
                records[name] = record | {"rows": rows, "config": record["config"] | {"methods": methods}}
        places = {
            _place(entry.get("name", ""))
            for record in records.values()
            for entry in record["config"]["methods"]
        }
        frames = {table: getattr(self, table) for table in TABLES}
        kept = self._with_tables(
            {
                table: frame[~pd.MultiIndex.from_frame(frame[["dataset", "label"]]).isin(pairs)]
                for table, frame in frames.items()
            }
        )
        return replace(
            kept,
            provenance=self.provenance | {"datasets": records},
            failure_log=self.failure_log if kept.failed else "",
            files={path: content for path, content in self.files.items() if _place(path) in places | {""}},
            samples={
                key: array for key, array in self.samples.items() if tuple(json.loads(key)[:2]) not in pairs
            },
        )

    @classmethod
    def combine(cls, parts: Sequence["Results"]) -> "Results":
        """Several runs as one. Raises InputError, with the reason, if their numbers are not comparable."""
        if len(parts) == 1:
            return parts[0]
        records: dict[str, Record] = {}
        files: dict[str, bytes] = {}
        for given in parts:
            part = given._apart_from(files)
            files = part.files | files
            for name, record in part.datasets.items():
                _check_conventions(next(iter(records.values()), record), record, _CONVENTIONS)
                records[name] = _joined_records(records[name], record) if name in records else record
        _check_labels([record for part in parts for record in part.datasets.values()])
        axes = [axis for axis in AXES if any(axis in part.axes for part in parts)]
        frames = {
            table: pd.concat([part._along(table, axes) for part in parts], ignore_index=True)
            for table in TABLES
        }
        starts = np.cumsum([0, *(len(part.scores) for part in parts)]).tolist()
        assumptions = _union(line for part in parts for line in part.provenance["assumptions"])
        whole = cls(
            **frames,
            per_query={
                start + row: values
                for start, part in zip(starts, parts, strict=False)
                for row, values in part.per_query.items()
            },
            provenance=parts[0].provenance | {"assumptions": assumptions, "datasets": records},
            failure_log="".join(_union(part.failure_log for part in parts)),
            files=files,
            samples={key: array for part in parts for key, array in part.samples.items()},
        )
        report = _joined_reports([config.get("report") or {} for part in parts for config in part.configs()])
        shared = {"title": whole.provenance["title"], "assumptions": assumptions, "report": report}
        whole = whole._with_configs(
            lambda config: config | {key: shared[key] for key in shared if key in config}
        )
        overlap = sum(len(part.datasets) for part in parts) > len(records)
        return whole._without_repeats() if overlap else whole

    def write(self, folder: Path) -> None:
        """Store everything in a folder that exists."""
        for table, (name, _) in TABLES.items():
            if table != "epochs" or len(self.epochs):
                write_csv(getattr(self, table), folder / name)
        rows = sorted(self.per_query)
        np.savez(
            folder / PER_QUERY_FILE,
            rows=np.array(rows, dtype=np.int64),
            ends=np.cumsum([len(self.per_query[row]) for row in rows], dtype=np.int64),
            values=np.concatenate([np.empty(0), *(self.per_query[row] for row in rows)]),
        )
        if self.samples:  # their keys hold users' text, which is no name for a file in an archive
            np.savez(folder / SAMPLES_FILE, *self.samples.values(), keys=np.array(list(self.samples)))
        if self.failure_log:
            (folder / FAILURE_LOG_FILE).write_text(
                _FOLDERS_OF_A_FRAME.sub("", self.failure_log), encoding="utf-8"
            )
        for name, content in self.files.items():
            path = _inside(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        described = {"format": "hashbench-results", "format_version": FORMAT_VERSION, **self.provenance}
        text = json.dumps(described | {"files": list(self.files)}, indent=1)
        (folder / PROVENANCE_FILE).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Results":
        """Open what `write` stored, in this version of the format or an earlier one."""
        with _reading(folder):
            return cls._read(folder)

    @classmethod
    def _read(cls, folder: Path) -> "Results":
        stored = _read_provenance(folder)
        provenance = _without(stored, "format", "format_version", "files")
        frames = {
            table: read_csv(folder / name, columns | dict.fromkeys(AXES, float))
            if table != "epochs" or (folder / name).exists()
            else pd.DataFrame()
            for table, (name, columns) in TABLES.items()
        }
        with np.load(folder / PER_QUERY_FILE) as arrays:
            values = np.split(arrays["values"], arrays["ends"])
            per_query = dict(zip(arrays["rows"].tolist(), values, strict=False))
        log = folder / FAILURE_LOG_FILE
        failure_log = log.read_text(encoding="utf-8") if log.exists() else ""
        if stored["format_version"] == 1:  # one dataset, which only results.csv named
            for row in provenance["rows"]:
                row["own"] = row["standing"] == "supplied by the user"
            return cls.of_dataset(provenance, per_query=per_query, failure_log=failure_log, **frames)
        samples = {}
        if (folder / SAMPLES_FILE).exists():
            with np.load(folder / SAMPLES_FILE) as arrays:
                samples = {key: arrays[f"arr_{n}"] for n, key in enumerate(arrays["keys"].tolist())}
        axes = [axis for axis in AXES if axis in frames["cells"]]
        return cls(
            **{table: _typed(frame, TABLES[table][1], axes) for table, frame in frames.items()},
            per_query=per_query,
            provenance=provenance,
            failure_log=failure_log,
            files={name: _inside(folder, name).read_bytes() for name in stored["files"]},
            samples=samples,
        )

    def _with_configs(self, edit: Callable[[dict[str, Any]], dict[str, Any]]) -> "Results":
        records = {
            name: record | {"config": edit(record["config"])} for name, record in self.datasets.items()
        }
        return replace(self, provenance=self.provenance | {"datasets": records})

    def _apart_from(self, taken: Mapping[str, bytes]) -> "Results":
        """With any plugin moved to a folder of its own, if another version of it has its place."""
        clashing = {
            _place(path) for path, content in self.files.items() if taken.get(path, content) != content
        } - {""}
        used = {_place(path) for path in (*taken, *self.files)}
        free = (place for number in count(2) if (place := f"plugins-{number}") not in used)
        moves = dict(zip(sorted(clashing), free, strict=False))

        def moved(path: str) -> str:
            return moves[place] + path.removeprefix(place) if (place := _place(path)) in moves else path

        def edit(config: dict[str, Any]) -> dict[str, Any]:
            entries = config["methods"]
            return config | {
                "methods": [e | {"name": moved(e["name"])} if "name" in e else e for e in entries]
            }

        return replace(
            self._with_configs(edit), files={moved(path): data for path, data in self.files.items()}
        )

    def _along(self, table: str, axes: list[str]) -> pd.DataFrame:
        """A table with a column for each axis. A run that did not vary one trained on clean, whole data."""
        frame = getattr(self, table)
        if frame.empty:
            return _typed(frame, TABLES[table][1], axes)
        sizes = {name: record["split"]["train"] for name, record in self.datasets.items()}
        plain = {"train_size": frame["dataset"].map(sizes), "label_noise": 0.0, "missing": 0.0}
        return _typed(
            frame.assign(**{axis: plain[axis] for axis in axes if axis not in frame}), TABLES[table][1], axes
        )

    def _with_tables(self, frames: Mapping[str, pd.DataFrame]) -> "Results":
        """With these selections of its tables' rows, numbered afresh."""
        numbers = enumerate(frames["scores"].index)
        renumbered: dict[str, Any] = {table: frame.reset_index(drop=True) for table, frame in frames.items()}
        per_query = {new: self.per_query[old] for new, old in numbers if old in self.per_query}
        return replace(self, **renumbered, per_query=per_query)

    def _without_repeats(self) -> "Results":
        """Runs on one dataset may share rows, if they agree on them and all rows have the same seeds."""
        key = [column for column in KEY if column in self.cells]
        values = self.scores.groupby([*key, "metric"], sort=False)["value"]
        gaps = values.max() - values.min()
        if (gaps > 1e-9).any():
            where = dict(zip(key, gaps.idxmax(), strict=False))
            raise InputError(
                f"both have {where['label']!r} on {where['dataset']}, with different scores. Give each "
                "its own label, or see what moved with `hashbench compare`."
            )
        columns = self.cells.groupby([column for column in key if column != "seed"], sort=False)["seed"]
        seeds = columns.agg(lambda held: tuple(sorted(set(held))))
        for name, by_row in seeds.groupby("dataset"):
            if len(kinds := by_row.unique()) > 1:
                raise InputError(
                    f"on {name}, some rows have seeds {list(kinds[0])} and others {list(kinds[1])}, so they "
                    "cannot be paired. Run both with the same seeds."
                )
        within = ("metric", "axis", "at", "view", "round", "epoch")
        frames = {table: getattr(self, table) for table in TABLES}
        frames["cells"] = self.cells.sort_values("status", kind="stable")  # `done` wins over a failure
        return self._with_tables(
            {
                table: frame.drop_duplicates([name for name in (*key, *within) if name in frame]).sort_index()
                for table, frame in frames.items()
            }
        )


def sample_key(dataset: str, label: str, task: str, what: str) -> str:
    """Names an array of `Results.samples`. One that serves every row has an empty label and task."""
    return json.dumps([dataset, label, task, what])


def read_records(folder: Path) -> dict[str, Record]:
    """Each dataset's Record, from a folder that need hold nothing but its provenance."""
    with _reading(folder):
        stored = _read_provenance(folder)
        return (
            dict(stored["datasets"]) if stored["format_version"] > 1 else {stored["dataset"]["name"]: stored}
        )


def check_same_test(first: Record, second: Record) -> None:
    """Raise InputError unless both records of a dataset put the same queries to the same database."""
    _check_conventions(first, second, ["relevance"])
    if first["dataset"]["fingerprint"] != second["dataset"]["fingerprint"]:
        name = first["dataset"]["name"]
        raise InputError(
            f"each has other data under the name {name!r}: the fingerprints differ. Run both on one."
        )
    _check_same("the split", first, second, lambda record: record["split"]["description"])
    for part in ("train", "query", "database"):
        _check_same(
            f"the split's sizes ({part})", first, second, lambda record, part=part: record["split"][part]
        )
    one, other = (record["split"].get("digests", {}) for record in (first, second))  # version 1 has none
    if any(one[seed] != other[seed] for seed in one.keys() & other.keys()):
        raise InputError(f"on {first['dataset']['name']}, their splits hold other items. Run both alike.")


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        missing = Path(error.filename).relative_to(folder)
        raise InputError(f"{folder} has no {missing}. Give a folder written by `hashbench run`.") from None
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise InputError(f"cannot read the results in {folder}: {error}") from None


def _read_provenance(folder: Path) -> dict[str, Any]:
    stored = json.loads((folder / PROVENANCE_FILE).read_text(encoding="utf-8"))
    if (version := stored["format_version"]) > FORMAT_VERSION:
        raise ValueError(f"their format is version {version}, so they need a newer hashbench")
    return dict(stored)


def _check_conventions(first: Record, second: Record, keys: Iterable[str]) -> None:
    for key in keys:
        one, other = (record["config"].get(key) or _CONVENTIONS[key] for record in (first, second))
        if one != other:
            raise InputError(f"one has `{key}: {one}` and the other `{key}: {other}`. Run both alike.")


def _check_same(aspect: str, first: Record, second: Record, value_of: Callable[..., object]) -> None:
    if (one := value_of(first)) != (other := value_of(second)):
        name = first["dataset"]["name"]
        raise InputError(f"on {name}, they differ in {aspect}: {one} and {other}. Run both alike.")


def _preprocessing(record: Record) -> dict[str, Any]:
    return {view: steps for view, steps in (record["config"].get("preprocess") or {}).items() if steps}


def _check_labels(records: Sequence[Record]) -> None:
    methods: dict[str, str] = {}
    for row in (row for record in records for row in record["rows"]):
        if methods.setdefault(row["label"], row["method"]) != row["method"]:
            raise InputError(
                f"both have a row labelled {row['label']!r}, for different methods. Relabel one."
            )


def _joined_reports(reports: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Each option from the first run that sets it, and the claims of all."""
    joined = dict(reports[0])
    for report in reversed(reports):
        joined |= ReportOptions.model_validate(report).model_dump(mode="json", exclude_defaults=True)
    claims = _union(claim for report in reports for claim in report.get("claims", []))
    return joined | {"claims": claims} if claims else joined


def _joined_records(first: Record, second: Record) -> Record:
    check_same_test(first, second)
    _check_same("the views", first, second, lambda record: record["dataset"]["views"])
    _check_same("preprocessing", first, second, _preprocessing)
    if all(any(row.get("tuned") for row in record["rows"]) for record in (first, second)):
        for key in ("tune_by", "tune_budget"):
            _check_same(f"`{key}`", first, second, lambda record, key=key: record["config"].get(key))
    one, other = first["config"], second["config"]
    entries: dict[str, Any] = {}
    for entry in one["methods"] + other["methods"]:
        earlier = entries.setdefault(entry["label"], entry)
        # A later release may spell out parameters that an earlier one lacked.
        ours, theirs = earlier.get("params", {}), entry.get("params", {})
        changed = [name for name in ours if theirs.get(name, ours[name]) != ours[name]]
        changed += [key for key in ("tune", "grid", "quoted") if earlier.get(key) != entry.get(key)]
        if changed:
            raise InputError(
                f"both have a row labelled {entry['label']!r}, with another {changed[0]}. Relabel one."
            )
    labels = {row["label"] for row in first["rows"]}
    config = other | one | {key: _union(one[key] + other[key]) for key in _LISTED_AXES}
    config["methods"] = list(entries.values())
    if conditions := _joined_conditions(first, second):
        config["conditions"] = conditions
    versions = {
        package: " and ".join(_union([*held.split(" and "), second["versions"].get(package, held)]))
        for package, held in (second["versions"] | first["versions"]).items()
    }
    return (second | first) | {
        "config": config,
        "seeds": config["seeds"],
        "rows": first["rows"] + [row for row in second["rows"] if row["label"] not in labels],
        "split": second["split"] | first["split"],
        "versions": versions,
        "platform": " and ".join(_union([*first["platform"].split(" and "), second["platform"]])),
        "warnings": _union(first["warnings"] + second["warnings"]),
    }


def _joined_conditions(first: Record, second: Record) -> dict[str, list[Any]]:
    one, other = (record["config"].get("conditions") or {} for record in (first, second))
    plain = {"train_size": first["split"]["train"], "label_noise": 0.0, "missing": 0.0}
    return {
        name: _union([*(one.get(name) or [value]), *(other.get(name) or [value])])
        for name, value in plain.items()
        if one.get(name) or other.get(name)
    }


def _typed(frame: pd.DataFrame, columns: Mapping[str, type], axes: Sequence[str]) -> pd.DataFrame:
    """With the format's columns, in its order and of its types."""
    whole = frame.reindex(columns=[*columns, *axes]) if frame.empty else frame[[*columns, *axes]]
    counts = [axis for axis in axes if axis in ("train_size", "step") and (whole[axis] % 1 == 0).all()]
    return whole.astype({**columns, **{axis: int if axis in counts else float for axis in axes}})


def _place(path: str) -> str:
    """The folder that holds a plugin and its helpers, or "" for any other file or a method's name."""
    return path.partition("/")[0] if "/" in path else ""


def _inside(folder: Path, name: str) -> Path:
    if Path(name).anchor or ".." in Path(name).parts:
        raise ValueError(f"{name} lies outside the folder")
    return folder / name


def _without(mapping: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key not in keys}


def _union(values: Iterable[Any]) -> list[Any]:
    """In order, each once. They need not be hashable."""
    listed = list(values)
    return [value for position, value in enumerate(listed) if value not in listed[:position]]

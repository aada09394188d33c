"""Writing results to a folder, and reading them back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
import pandas as pd

from hashbench.core.errors import InputError
from hashbench.core.outputs import stays_inside
from hashbench.core.spreadsheets import read_csv, write_csv
from hashbench.results import migrations
from hashbench.results.provenance import Provenance
from hashbench.results.schema import AXES, TABLES, Results, key_of

FORMAT_VERSION = 3
PROVENANCE_FILE = "provenance.json"
FAILURE_LOG_FILE = "failures.log"
_GZIP = ".gz"
_ALWAYS_WRITTEN = ("scores", "cells", "curves", "objectives")
STORED_FILES = (
    *(table.file + ending for table in TABLES.values() for ending in ("", _GZIP)),
    migrations.SAMPLES_FILE,
    PROVENANCE_FILE,
    FAILURE_LOG_FILE,
)


def write_results(results: Results, folder: Path, *, compact: bool = False) -> None:
    """Store everything in a folder that exists.

    With `compact`, every table but results.csv is gzipped, and curves are rounded to six decimals.
    """
    for name, table in results.tables.items():
        if name == "per_query":
            _write_per_query(results, folder / TABLES[name].file)
        elif len(table) or name in _ALWAYS_WRITTEN:
            ending = _GZIP if compact and name != "scores" else ""
            write_csv(
                table.round(6) if ending and name == "curves" else table,
                folder / (TABLES[name].file + ending),
            )
    if results.failure_log:
        (folder / FAILURE_LOG_FILE).write_text(results.failure_log, encoding="utf-8")
    for name, content in results.files.items():
        path = _inside(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    head = {"format": "hashbench-results", "format_version": FORMAT_VERSION}
    described = head | results.provenance.model_dump(mode="json") | {"files": list(results.files)}
    (folder / PROVENANCE_FILE).write_text(json.dumps(described, indent=1) + "\n", encoding="utf-8")


def read_results(folder: Path) -> Results:
    """Open results of this format or an earlier one. Only results.csv and provenance.json must be there."""
    with _explained(folder):
        stored = _stored_provenance(folder)
        provenance = Provenance.model_validate(migrations.current_provenance(stored))
        tables = {"scores": read_table(folder / TABLES["scores"].file, "scores")}
        for name, table in TABLES.items():
            present = [path for ending in ("", _GZIP) if (path := folder / (table.file + ending)).exists()]
            if present and name == "per_query":
                tables[name] = _read_per_query(present[0], tables["scores"])
            elif present and name != "scores":
                tables[name] = read_table(present[0], name)
        tables = migrations.current_tables(stored["format_version"], tables, provenance, folder)
        tables.setdefault(
            "cells", tables["scores"].drop_duplicates(key_of(tables["scores"])).assign(status="done")
        )
        log = folder / FAILURE_LOG_FILE
        results = Results.of(
            provenance,
            tables,
            log.read_text(encoding="utf-8") if log.exists() else "",
            {name: _inside(folder, name).read_bytes() for name in stored.get("files", [])},
        )
        _check_scores(results)
        return results


def read_provenance(folder: Path) -> Provenance:
    """Read provenance.json alone."""
    with _explained(folder):
        return Provenance.model_validate(migrations.current_provenance(_stored_provenance(folder)))


def read_table(path: Path, name: str) -> pd.DataFrame:
    """Read those columns of the table `name` that a CSV file has."""
    return read_csv(path, {**TABLES[name].columns, **dict.fromkeys(AXES, float)})


def holds_results(folder: Path) -> bool:
    """Whether the folder's provenance.json is that of a run."""
    try:
        return bool(json.loads((folder / PROVENANCE_FILE).read_bytes())["format"] == "hashbench-results")
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _stored_provenance(folder: Path) -> dict[str, Any]:
    stored = json.loads((folder / PROVENANCE_FILE).read_bytes())
    if (version := stored["format_version"]) > FORMAT_VERSION:
        raise ValueError(f"their format is version {version}, so they need a newer hashbench")
    return dict(stored)


def _write_per_query(results: Results, path: Path) -> None:
    """The arrays are stored end to end, with each one's row of results.csv."""
    key = [*key_of(results.scores), "metric"]
    numbered = results.scores[key].reset_index(names="row").merge(results.tables["per_query"], on=key)
    np.savez(
        path,
        rows=numbered["row"].to_numpy(np.int64),
        ends=np.cumsum([len(values) for values in numbered["values"]], dtype=np.int64),
        values=np.concatenate([np.empty(0), *numbered["values"]]),
    )


def _read_per_query(path: Path, scores: pd.DataFrame) -> pd.DataFrame:
    with np.load(path) as arrays:
        rows, values = arrays["rows"], np.split(arrays["values"], arrays["ends"])[:-1]
    table = scores.reindex(rows).assign(values=pd.Series(values, index=rows, dtype=object))
    # Where queries count by their chance of a hit, the plain mean is not the score.
    plain = table[table["empty_queries"] != "skip"]
    means = [np.nansum(each) / max(1, np.count_nonzero(each == each)) for each in plain["values"]]
    if len(moved := plain.index[~np.isclose(means, plain["value"], rtol=0, atol=1e-6)]):
        raise ValueError(
            f"results.csv, line {moved[0] + 2}, is not the score that the run stored there, so the file was "
            "sorted or edited. Run the config again: its trials are cached"
        )
    return table


def _check_scores(results: Results) -> None:
    scores, runs = results.scores, results.provenance.datasets
    rows = [(name, row.label) for name, run in runs.items() for row in run.rows]
    is_known = pd.MultiIndex.from_frame(scores[["dataset", "label"]]).isin(rows)
    if len(wrong := scores[scores.duplicated([*key_of(scores), "metric"]) | ~is_known]):
        raise ValueError(
            f"results.csv, line {wrong.index[0] + 2}: this score of {wrong['label'].iloc[0]!r} is "
            "repeated, or comes from another run. To merge runs, use: hashbench report A B --out C"
        )


def _inside(folder: Path, name: str) -> Path:
    if not stays_inside(name):
        raise ValueError(f"{name} lies outside the folder")
    return folder / name


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        missing = Path(error.filename).relative_to(folder)
        raise InputError(f"{folder} has no {missing}. Give a folder written by `hashbench run`.") from None
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile, ZlibError) as error:
        raise InputError(f"cannot read the results in {folder}: {error}") from None

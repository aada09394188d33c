"""Results of earlier formats, brought to the present one as they are read.

Release 0.1.0 wrote version 1, of one dataset. Release 0.2.0 wrote version 2. Neither stored the jackknife.
"""

import json
from base64 import b64encode
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hashbench.results.provenance import Provenance

SAMPLES_FILE = "samples.npz"  # version 2's arrays for the figures that show items
EARLIER_DIGEST = "earlier:"  # marks a digest of source that was computed in another way than today's

_OF_THE_RUN = ("name", "title", "assumptions")


def current_provenance(stored: dict[str, Any]) -> dict[str, Any]:
    """Return the contents of a provenance.json in the present format."""
    if stored["format_version"] < 2:
        stored = _provenance_2(stored)
    return _provenance_3(stored) if stored["format_version"] < 3 else stored


def current_tables(
    version: int, tables: dict[str, pd.DataFrame], provenance: Provenance, folder: Path
) -> dict[str, pd.DataFrame]:
    """Return a folder's tables in the present format. Columns that they lack are left for the caller."""
    if version < 2:
        (dataset,) = provenance.datasets
        tables = {name: table.assign(dataset=dataset) for name, table in tables.items()}
    if version < 3:
        tables = tables | {"scores": _with_chance(tables["scores"])}
        if (folder / SAMPLES_FILE).exists():
            tables |= _sample_tables(folder / SAMPLES_FILE)
    return tables


def _provenance_2(stored: dict[str, Any]) -> dict[str, Any]:
    rows = [row | {"own": row["standing"] == "supplied by the user"} for row in stored["rows"]]
    duplicates = " ".join(warning for warning in stored["warnings"] if "have a duplicate in" in warning)
    run = stored | {"rows": rows, "copies": {"note": duplicates}}
    return stored | {"format_version": 2, "datasets": {stored["dataset"]["name"]: run}}


def _provenance_3(stored: dict[str, Any]) -> dict[str, Any]:
    runs = {}
    for name, run in stored["datasets"].items():
        config = run["config"]
        settings = {key: config[key] for key in config if key not in (*_OF_THE_RUN, "methods", "report")}
        if isinstance(relevance := settings.get("relevance"), dict):
            settings["relevance"] = relevance | {"distance": "euclidean"}
        runs[name] = run | {"config": settings, "rows": [_row_3(row, config) for row in run["rows"]]}
    report = next(iter(stored["datasets"].values()))["config"].get("report") or {}
    return stored | {"format_version": 3, "report": report, "datasets": runs}


def _row_3(row: dict[str, Any], config: dict[str, Any]) -> dict[str, Any]:
    entries = [entry for entry in config["methods"] if entry["label"] == row["group"]]
    entry = next((each for each in entries if each.get("grid", {}).keys() == row["grid"].keys()), entries[0])
    taken_as = {"metric": config["metrics"][0], "protocol": config["database_codes"][0]}
    quotes = [
        taken_as | {"task": task, "bits": int(bits), "value": value}
        for task, by_bits in (row.get("quoted") or {}).items()
        for bits, value in by_bits.items()
    ]
    digest = EARLIER_DIGEST + row.get("source_digest", "")
    return row | {"entry": entry, "quotes": quotes, "named_by_user": True, "source_digest": digest}


def _with_chance(scores: pd.DataFrame) -> pd.DataFrame:
    """Chance used to be known only from a row of random codes."""
    random = scores["value"].where(scores["method"] == "random")
    return scores.assign(
        chance=random.groupby([scores[name] for name in ("dataset", "task", "metric")]).transform("mean")
    )


def _sample_tables(path: Path) -> dict[str, pd.DataFrame]:
    with np.load(path) as file:
        arrays = {tuple(json.loads(key)): file[f"arr_{n}"] for n, key in enumerate(file["keys"].tolist())}
    maps, found, photos = {}, [], []
    for (dataset, label, task, what), array in arrays.items():
        if what.startswith("photo "):
            jpeg = b64encode(array.tobytes()).decode()
            photos.append({"dataset": dataset, "item": int(what.removeprefix("photo ")), "jpeg": jpeg})
            continue
        own: dict[str, Any] = {
            name: arrays.get((dataset, label, task, name))
            for name in ("bits", "classes", "queries", "relevant")
        }
        row = {"dataset": dataset, "label": label, "bits": int(own["bits"])}
        if what == "points":
            view = task.partition("->")[2]
            columns = {"items": "database items", "space": view, "view": view, "class_name": own["classes"]}
            points = pd.DataFrame(
                row | columns | {"point": range(len(array)), "x": array[:, 0], "y": array[:, 1]}
            )
            maps[dataset, label, view] = points.sort_values(
                "class_name", key=lambda names: names.str.zfill(9)
            )
        elif what == "found":
            found += [
                row
                | {"task": task, "query": own["queries"][number], "rank": place + 1, "item": item}
                | {"relevant": own["relevant"][number, place]}
                for (number, place), item in np.ndenumerate(array)
            ]
    return {
        "maps": pd.concat(maps.values()) if maps else pd.DataFrame(),
        "found": pd.DataFrame(found),
        "photos": pd.DataFrame(photos),
    }

"""The config that repeats a run from its results folder, and the files that go there with it."""

import os
from pathlib import Path
from typing import Any

from hashbench.experiment.plan import Plan
from hashbench.experiment.resolving import Setup
from hashbench.experiment.rows import SET_BY_RUN, Row
from hashbench.methods.footprints import Footprint

PRINTED_FILE = "printed.yaml"


def portable_config(
    plan: Plan, setup: Setup, folder: Path, footprints: list[tuple[Row, Footprint]]
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """A config that repeats the run from `folder`, and the files to put there beside it.

    Every default is spelt out, and no path is absolute. Data stays where it is; code is copied.
    """
    config = setup.config.model_dump(mode="json", exclude={"methods", "tune"})
    files: dict[str, bytes] = {}
    if (path := setup.origins.folder_of("dataset") / Path(config["dataset"]).expanduser()).is_file():
        config["dataset"] = _relative(path, folder)
    if plan.printed is not None:
        config["report"]["printed"], files[PRINTED_FILE] = PRINTED_FILE, plan.printed
    config["methods"] = []
    for row in {row.position: row for row in plan.rows}.values():
        entry = row.entry.model_dump(mode="json", exclude_defaults=True, fallback=str) | {"label": row.group}
        if row.entry.codes is not None:
            path = setup.origins.folder_of("methods") / Path(row.entry.codes).expanduser()
            entry["codes"] = _relative(path, folder)
        if row.method:
            used = [footprint for other, footprint in footprints if other.position == row.position]
            entry["name"], own_files = row.method.own_files(used)
            entry["params"] = _fixed_parameters(row, setup)
            if own_files:
                place = _free_place(own_files, files)
                entry["name"] = f"{place}/{entry['name']}"
                files |= {f"{place}/{name}": content for name, content in own_files.items()}
        config["methods"].append(entry)
    return config, files


def _relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()


def _free_place(own_files: dict[str, bytes], files: dict[str, bytes]) -> str:
    """Two plugins may each have a `utils.py`."""
    place, number = "plugins", 1
    while any(files.get(f"{place}/{name}", content) != content for name, content in own_files.items()):
        number += 1
        place = f"plugins-{number}"
    return place


def _fixed_parameters(row: Row, setup: Setup) -> dict[str, Any]:
    n_bits = setup.config.bits[0]
    candidates = row.candidates(n_bits, setup.config.tune_budget)
    varied = row.grid_point | (candidates[0] if candidates else {})
    parameters = row.hasher(**row.entry.params | varied, n_bits=n_bits).plain_params()
    return {name: value for name, value in parameters.items() if name not in SET_BY_RUN | varied}

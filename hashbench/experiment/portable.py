"""The config that repeats a run from its results folder, and the files that go there with it."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from hashbench.core.files import relative
from hashbench.experiment.plan import Plan
from hashbench.experiment.resolving import Setup
from hashbench.experiment.rows import SET_BY_RUN, Row
from hashbench.experiment.tuning import combinations
from hashbench.methods.neural.base import NeuralHasher
from hashbench.methods.neural.fine_tuning import FINE_TUNING_ONLY
from hashbench.methods.registry import MethodReference
from hashbench.plugins.footprint import Footprint

PRINTED_FILE = "printed.yaml"
SAVED_DATA_BYTES = 10_000_000  # a larger file that a plugin read is not copied beside its results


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
    config["backbone"] = {
        view: _relative(Path(model), folder) if Path(model).is_absolute() else model
        for view, model in config["backbone"].items()
    }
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
            entry["name"], own_files = _own_files(row.method, used, folder)
            entry["params"] = _shared_parameters(row, setup)
            if own_files:
                place = _free_place(own_files, files)
                entry["name"] = f"{place}/{entry['name']}"
                files |= {f"{place}/{name}": content for name, content in own_files.items()}
        config["methods"].append(entry)
    return config, files


def _own_files(
    method: MethodReference, footprints: list[Footprint], results_folder: Path
) -> tuple[str, dict[str, bytes]]:
    """Return what a config needs to run a plugin's file from elsewhere: its name there, and files by path.

    These are the modules that it ran, and the small files in its folder that its trials read.
    """
    plugin = method.plugin
    if plugin is None or plugin.file is None:
        return str(method), {}
    used = set(plugin.importer.code)
    for footprint in footprints:
        used |= footprint.paths_read(plugin.folder)
    files = {
        path: plugin.copies[path] if path in plugin.copies else path.read_bytes()
        for path in sorted(used)
        if path in plugin.copies or _is_worth_copying(path, plugin.folder)
    }
    if shipped := _shipped_folder(plugin.folder, results_folder.resolve()):
        # These may be the only copies, and a trial that failed early has not shown which it needs.
        found = [path for path in sorted(shipped.rglob("*")) if "__pycache__" not in path.parts]
        files = {path: path.read_bytes() for path in found if path.is_file()} | files
    root = os.path.commonpath([path.parent for path in files])
    name = f"{plugin.file.relative_to(root).as_posix()}:{method.class_name}"
    return name, {path.relative_to(root).as_posix(): content for path, content in files.items()}


def _is_worth_copying(path: Path, folder: Path) -> bool:
    """Results get shared, and a hidden file may hold a secret."""
    if not path.is_relative_to(folder) or any(
        part.startswith(".") for part in path.relative_to(folder).parts
    ):
        return False
    return path.is_file() and path.stat().st_size <= SAVED_DATA_BYTES


def _shipped_folder(plugin_folder: Path, results_folder: Path) -> Path | None:
    """Return the results' own `plugins` folder, if that is where a plugin is run from."""
    for folder in (plugin_folder, *plugin_folder.parents):
        if folder.parent == results_folder and folder.name.partition("-")[0] == "plugins":
            return folder
    return None


def _relative(path: Path, folder: Path) -> str:
    return relative(path.resolve(), folder.resolve())


def _free_place(own_files: dict[str, bytes], files: dict[str, bytes]) -> str:
    """Two plugins may each have a `utils.py`."""
    place, number = "plugins", 1
    while any(files.get(f"{place}/{name}", content) != content for name, content in own_files.items()):
        number += 1
        place = f"plugins-{number}"
    return place


def fixed_parameters(row: Row, setup: Setup) -> dict[str, Any]:
    """Return the values that a row uses, apart from those of its grid and those that depend on tuning."""
    hasher, tried = row.unfitted(setup.config), row.first_candidate(setup.config)
    left_out = {*SET_BY_RUN, *row.grid_point, *tried, *_varying_defaults(row)}
    if isinstance(hasher, NeuralHasher) and not hasher.fine_tune:
        left_out |= set(FINE_TUNING_ONLY) - row.entry.params.keys()
    return {name: value for name, value in hasher.plain_params().items() if name not in left_out}


def _shared_parameters(row: Row, setup: Setup) -> dict[str, Any]:
    """Return those that are alike at all points of its grid. Defaults may differ, as under `fine_tune`."""
    points = combinations(row.entry.grid)
    first, *others = (fixed_parameters(replace(row, grid_point=point), setup) for point in points)
    return {
        name: value for name, value in first.items() if all((name, value) in own.items() for own in others)
    }


def _varying_defaults(row: Row) -> set[str]:
    """Return the parameters whose defaults differ among the values that tuning tries."""
    settings = combinations(row.entry.tuned_values)
    first, *others = (row.hasher.defaults_given(row.parameters | setting) for setting in settings)
    return {name for other in others for name, _ in first.items() ^ other.items()} - row.entry.params.keys()

"""What a reader needs to trust a run or to repeat it: the resolved config, the data and the versions."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hashbench.datasets.splits import describe_split, is_drawn
from hashbench.experiment.plan import VERSIONED_PACKAGES, Plan
from hashbench.experiment.rows import SET_BY_RUN, Row

OUTSIDE_STANDING = "codes made elsewhere"


def describe_run(plan: Plan, warnings: list[str]) -> dict[str, Any]:
    config, dataset = plan.config, plan.dataset
    assert config.split is not None
    return {
        "name": plan.experiment.name,
        "title": config.title,
        "assumptions": config.assumptions,
        "config": _resolved_config(plan),
        "seeds": config.seeds,
        "versions": {
            "python": platform.python_version(),
            **{package: version(package) for package in VERSIONED_PACKAGES},
        },
        "platform": f"{platform.system()} {platform.machine()}",
        "warnings": warnings,
        "dataset": {
            "name": dataset.name,
            "catalogue_name": dataset.catalogue_name,
            "source": dataset.source,
            "variant": dataset.variant,
            "citation": dataset.citation,
            "fingerprint": dataset.fingerprint,
            "items": dataset.n_items,
            "classes": len(dataset.class_names),
            "views": {view: matrix.shape[1] for view, matrix in plan.problem.views.items()},
        },
        "split": {
            "description": describe_split(config.split),
            "drawn": is_drawn(dataset, config.split),
            **plan.problem.splits[config.seeds[0]].sizes(),
        },
        "rows": [_describe_row(row) for row in plan.rows],
    }


def _describe_row(row: Row) -> dict[str, Any]:
    return {
        "label": row.label,
        "method": row.method_name,
        "title": row.hasher.name() if row.method else row.group,
        "standing": str(row.hasher.standing) if row.method else OUTSIDE_STANDING,
        "citation": row.hasher.citation,
        "supervised": row.hasher.supervised,
        "group": row.group,
        "grid": row.grid_point,
        "source_digest": row.method.source_digest if row.method else "",
    }


def _resolved_config(plan: Plan) -> dict[str, Any]:
    """Every default is spelt out and every path is absolute, so that it runs the same from anywhere."""
    resolved = plan.config.model_dump(mode="json")
    path = plan.experiment.folder / Path(plan.config.dataset).expanduser()
    if path.is_file():
        resolved["dataset"] = str(path.resolve())
    rows_by_entry = {row.position: row for row in plan.rows}
    resolved["methods"] = [_resolved_entry(row, plan) for row in rows_by_entry.values()]
    return resolved


def _resolved_entry(row: Row, plan: Plan) -> dict[str, Any]:
    entry = row.entry.model_dump(mode="json", exclude_defaults=True) | {"label": row.group}
    if row.method is None:
        folder = plan.experiment.origins.folder_of("methods").resolve()
        return entry | {"codes": str(folder / Path(entry["codes"]).expanduser())}
    varied = {name: values[0] for name, values in (row.entry.grid | row.entry.tune).items()}
    parameters = row.hasher(**row.entry.params, **varied, n_bits=plan.config.bits[0]).plain_params()
    fixed = {name: value for name, value in parameters.items() if name not in SET_BY_RUN | varied}
    return entry | {"name": str(row.method), "params": fixed}

"""What a reader needs to trust a run or to repeat it: the resolved config, the data and the versions."""

import platform
from importlib.metadata import version
from typing import Any

from hashbench.core.arrays import digest
from hashbench.datasets.splits import describe_split, is_drawn
from hashbench.experiment.plan import Plan, quoted_scores
from hashbench.experiment.resolving import Setup
from hashbench.experiment.rows import Row
from hashbench.methods.base import OnlineHasher, Standing

OUTSIDE_STANDING = "codes made elsewhere"
QUOTED_STANDING = "quoted"
_PACKAGES = ("hashbench", "numpy", "scipy", "scikit-learn", "numba", "faiss-cpu")


def describe_run(plan: Plan, setup: Setup, config: dict[str, Any], warnings: list[str]) -> dict[str, Any]:
    """One dataset's record, with its `portable_config`."""
    dataset, chosen_split = setup.dataset, setup.config.split
    assert chosen_split is not None
    split = setup.problem.splits[setup.config.seeds[0]]
    packages = [*_PACKAGES, *(package for row in plan.rows for package in row.hasher.required_packages)]
    return {
        "name": plan.experiment.name,
        "title": setup.config.title,
        "assumptions": setup.config.assumptions,
        "config": config,
        "seeds": setup.config.seeds,
        "versions": {"python": platform.python_version()} | {name: version(name) for name in packages},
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
            "views": {view: dataset.dimensions[view] for view in setup.problem.views},
        },
        "split": {
            "description": describe_split(chosen_split),
            "drawn": is_drawn(dataset, chosen_split),
            **split.sizes(),
            "database_seen": split.database_seen,
            "digests": {str(seed): digest(rows.by_role()) for seed, rows in setup.problem.splits.items()},
        },
        "copies": setup.copies,
        "rows": [_describe_row(row, setup, plan) for row in plan.rows],
    }


def _describe_row(row: Row, setup: Setup, plan: Plan) -> dict[str, Any]:
    described = {
        "label": row.label,
        "method": row.method_name,
        "title": row.hasher.name() if row.method else row.group,
        "standing": str(row.hasher.standing) if row.method else OUTSIDE_STANDING,
        "citation": row.hasher.citation,
        "supervised": row.hasher.supervised,
        "own": bool(row.method and (row.method.plugin or row.hasher.standing is Standing.PLUGIN)),
        "distance": row.hasher.ranked_by,
        "has_length": row.hasher.has_length,
        "online": issubclass(row.hasher, OnlineHasher),
        "missing": row.hasher.accepts_missing,
        "tuned": bool(row.candidates(setup.config.bits[0], setup.config.tune_budget)),
        "group": row.group,
        "grid": row.grid_point,
        "source_digest": row.method.source_digest if row.method else "",
    }
    if row.entry.quoted is None:
        return described
    quoted = quoted_scores(row, setup, plan.setups)
    return described | {"standing": QUOTED_STANDING, "source": row.entry.source, "quoted": quoted}

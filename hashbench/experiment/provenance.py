"""Describing a run for its results: the resolved config, the data, each row, and the versions."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from hashbench.core.arrays import digest
from hashbench.datasets.catalogue import CATALOGUE
from hashbench.datasets.library import steps_that_made
from hashbench.datasets.splits import describe_split, is_drawn
from hashbench.experiment.plan import Plan, quoted_scores
from hashbench.experiment.portable import fixed_parameters, portable_config
from hashbench.experiment.resolving import Setup
from hashbench.experiment.rows import Row
from hashbench.methods.base import Hasher, OnlineHasher, Standing
from hashbench.methods.fitting import fine_tunes
from hashbench.plugins.footprint import Footprint
from hashbench.results.provenance import (
    OUTSIDE_STANDING,
    QUOTED_STANDING,
    CopyInfo,
    DatasetInfo,
    DatasetRun,
    FineTuning,
    Provenance,
    Quote,
    RowInfo,
    Settings,
    SplitInfo,
)
from hashbench.results.report_options import ReportOptions

_ALWAYS_USED = ("hashbench", "numpy", "scipy")


def describe_run(
    plan: Plan,
    setup: Setup,
    folder: Path,
    footprints: Sequence[tuple[Row, Footprint]] = (),
    warnings: Sequence[str] = (),
) -> tuple[Provenance, dict[str, bytes]]:
    """Return one dataset's provenance, and the files that its config needs in `folder`."""
    config, files = portable_config(plan, setup, folder, list(footprints))
    entries = dict(zip(dict.fromkeys(row.position for row in plan.rows), config.pop("methods"), strict=True))
    report, title, assumptions, _ = (
        config.pop(key) for key in ("report", "title", "assumptions", "fingerprint")
    )
    libraries = {name: found for _, footprint in footprints for name, found in footprint.libraries.items()}
    run = DatasetRun(
        config=Settings.model_validate(config),
        dataset=_describe_dataset(setup),
        split=_describe_split(setup),
        copies=CopyInfo.model_validate(setup.copies),
        rows=[
            _describe_row(
                row, entries[row.position], setup, plan, [each for own, each in footprints if own is row]
            )
            for row in plan.rows
        ],
        versions={"python": platform.python_version()}
        | {name: version(name) for name in _ALWAYS_USED}
        | dict(sorted(libraries.items())),
        platform=f"{platform.system()} {platform.machine()}",
        warnings=[*setup.warnings, *warnings],
    )
    options = ReportOptions.model_validate(report)
    name = plan.experiment.name
    return Provenance(
        name=name, title=title, assumptions=assumptions, report=options, datasets={setup.name: run}
    ), files


def _describe_dataset(setup: Setup) -> DatasetInfo:
    dataset = setup.dataset
    return DatasetInfo(
        name=dataset.name,
        label=setup.config.label
        or (CATALOGUE[dataset.name].title if dataset.catalogue_name == dataset.name else ""),
        catalogue_name=dataset.catalogue_name,
        source=dataset.source,
        variant=dataset.variant,
        steps=steps_that_made(dataset),
        citation=dataset.citation,
        fingerprint=dataset.fingerprint,
        items=dataset.n_items,
        classes=len(dataset.class_names),
        views={view: dataset.dimensions[view] for view in setup.problem.views},
        backbones=dataset.backbones,
    )


def _describe_split(setup: Setup) -> SplitInfo:
    chosen, splits = setup.config.split, setup.problem.splits
    assert chosen is not None
    first = splits[setup.config.seeds[0]]
    return SplitInfo(
        description=describe_split(chosen),
        drawn=is_drawn(setup.dataset, chosen),
        train=len(first.train),
        query=len(first.query),
        database=len(first.database),
        database_seen=first.database_seen,
        searches_queries=first.searches_queries,
        digests={str(seed): digest(split.by_role()) for seed, split in splits.items()},
    )


def _describe_row(
    row: Row, entry: dict[str, Any], setup: Setup, plan: Plan, footprints: list[Footprint]
) -> RowInfo:
    config, hasher = setup.config, row.hasher
    described = RowInfo(
        label=row.label,
        method=row.method_name,
        group=row.group,
        entry=entry,
        title=row.group,
        standing=OUTSIDE_STANDING,
        citation=",".join(row.entry.cite) or hasher.citation,
        supervised=row.entry.supervised or hasher.supervised,
        named_by_user=bool(row.entry.label),
    )
    if row.entry.quoted is not None:
        quotes = [
            Quote(
                metric=config.metrics[0],
                protocol=config.database_codes[0],
                task=task,
                bits=int(bits),
                value=value,
            )
            for task, by_bits in quoted_scores(row, setup, plan.setups).items()
            for bits, value in by_bits.items()
        ]
        return described.changed(standing=QUOTED_STANDING, source=row.entry.source, quotes=quotes)
    if row.method is None:
        return described
    unfitted = row.unfitted(config)
    values = unfitted.plain_params()
    defaults = _defaults(hasher) | hasher.defaults_given(values)
    if fine_tuning := _describe_fine_tuning(unfitted, row, setup, plan):
        del defaults["fine_tune"]  # which has a footnote of its own
    return described.changed(
        title=hasher.name(),
        standing=str(hasher.standing),
        own=bool(row.method.plugin or hasher.standing is Standing.PLUGIN),
        distance=setup.problem.distance if hasher.keeps_geometry else hasher.ranked_by,
        fusion=hasher.described_fusion() if "fused" in row.protocols(config) else "",
        has_length=hasher.has_length,
        several_views=(hasher.cross_modal or hasher.assisted) and len(setup.problem.views) > 1,
        online=issubclass(hasher, OnlineHasher),
        missing=hasher.accepts_missing,
        tuned=bool(row.entry.tune),
        fine_tuning=fine_tuning,
        grid={name: values[name] for name in row.grid_point},
        grid_defaults={
            name: value for name, value in fixed_parameters(row, setup).items() if name not in entry["params"]
        },
        defaults={
            name: defaults[name]
            for name in row.parameters
            if name in defaults and defaults[name] != values[name]
        },
        source_digest=row.method.source_digest,
        plugin_files={
            name: stamp for footprint in footprints for name, stamp in footprint.plugin_files().items()
        },
    )


def _describe_fine_tuning(hasher: Hasher, row: Row, setup: Setup, plan: Plan) -> FineTuning | None:
    trials = [planned.trial for planned in plan.trials if planned.row is row and planned.setup is setup]
    backbones = {view: setup.backbones[view] for trial in trials for view in trial.fine_tuned}
    if not (backbones and fine_tunes(hasher)):
        return None
    has_photos = any(backbone.photo_side for backbone in backbones.values())
    return FineTuning(
        backbone_rates={view: hasher.rate_for(backbone) for view, backbone in backbones.items()},
        epochs=hasher.epochs,
        batch_size=hasher.batch_size,
        rate=hasher.rate if hasher.follows_recipe("optimiser", "_optimiser", "_rate", "_schedule") else None,
        weight_decay=hasher.weight_decay,
        flips=has_photos and hasher.random_flips,
        crops=has_photos and hasher.random_crops,
        frozen_batch_norm=hasher.freeze_batch_norm,
        held_out=hasher.held_out,
        scales_batches=hasher.steady_scale,
    )


def _defaults(hasher: type[Hasher]) -> dict[str, Any]:
    """The default of each parameter that has one, as JSON holds it."""
    fields = {
        field.alias or name: field
        for name, field in hasher.parameter_fields().items()
        if not field.is_required()
    }
    return {
        name: to_jsonable_python(field.get_default(call_default_factory=True), fallback=repr)
        for name, field in fields.items()
    }

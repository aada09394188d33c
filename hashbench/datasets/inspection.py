"""Facts about datasets that bear on their scores, as JSON and for a terminal."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from hashbench.core.arrays import Indices
from hashbench.core.errors import InputError
from hashbench.core.files import data_folder
from hashbench.datasets.attachments import is_raw
from hashbench.datasets.catalogue import CATALOGUE, find_entry
from hashbench.datasets.dataset import Dataset
from hashbench.datasets.library import how_to_get, load_dataset, present_datasets
from hashbench.datasets.splits import check_leaks
from hashbench.metrics.copies import CopyCount
from hashbench.metrics.twins import NO_KIND

_CLASSES_SHOWN, _GROUPS_SHOWN = 24, 3


def summarise(dataset: Dataset) -> dict[str, Any]:
    """What `hashbench data info --json` prints."""
    labels_per_item = dataset.labels.sum(axis=1)
    twins = dataset.identities.views
    counts: dict[str, CopyCount] = {
        name: check_leaks(dataset, split, copies="keep")[1] for name, split in dataset.splits.items()
    }
    return {
        "name": dataset.name,
        "items": dataset.n_items,
        "classes": len(dataset.class_names),
        "views": dataset.dimensions,
        "sparse_views": [name for name, view in dataset.views.items() if sparse.issparse(view)],
        "raw_views": [name for name in dataset.views if is_raw(dataset.attachments, name)],
        "splits": {name: split.sizes() for name, split in dataset.splits.items()},
        "drawn_splits": {
            name: spec.model_dump(exclude_none=True) for name, spec in dataset.drawn_splits.items()
        },
        "class_sizes": dict(zip(dataset.class_names, dataset.labels.sum(axis=0).tolist(), strict=True)),
        "labels_per_item": float(labels_per_item.mean()),
        "unlabelled_items": int((labels_per_item == 0).sum()),
        "zero_rows": {name: int((view.equal == NO_KIND).sum()) for name, view in twins.items()},
        "repeated_rows": {name: _most_repeated(dataset, view.equal) for name, view in twins.items()},
        "groups": None if dataset.groups is None else int(dataset.groups.max()) + 1,
        "absent_rows": {name: int((~mask).sum()) for name, mask in dataset.present.items()},
        "neighbours": {name: positions.shape[1] for name, positions in dataset.neighbours.items()},
        "distance": dataset.distance,
        "duplicate_queries": {
            name: {view: count["duplicates"][view]["database"] for view in dataset.views}
            for name, count in counts.items()
        },
        "copied_queries": {
            name: {side: count[side] for side in ("train", "database")} for name, count in counts.items()
        },
        "copies": dataset.copies,
        "source": dataset.source,
        "variant": dataset.variant,
        "catalogue_name": dataset.catalogue_name,
        "mismatches": dataset.mismatches,
        "fingerprint": dataset.fingerprint,
        "citation": dataset.citation,
    }


def _most_repeated(dataset: Dataset, kinds: Indices) -> list[dict[str, Any]]:
    """The largest groups of equal rows, each with its size and the id or row number of its first item."""
    found = np.unique_all(kinds)
    sizes = np.where(found.values == NO_KIND, 0, found.counts)
    largest = np.argsort(-sizes, kind="stable")[:_GROUPS_SHOWN]
    return [
        {"rows": size, "first": dataset.item_ids[row] if dataset.item_ids else f"row {row}"}
        for size, row in zip(sizes[largest].tolist(), found.indices[largest].tolist(), strict=True)
        if size > 2
    ]


def _views(dimensions: Mapping[str, int]) -> str:
    return ", ".join(f"{view} {size:,}" for view, size in dimensions.items())


def describe_dataset(dataset: Dataset, origins: Mapping[str, str] | None = None) -> str:
    """`origins` says which variables gave the labels, the split and each view."""
    facts, origins = summarise(dataset), origins or {}
    rows = []

    def add(heading: str, details: list[str], origin: str = "") -> None:
        source = origins.get(origin or heading)
        rows.append(
            [f"  {heading}", ", ".join(filter(None, details)) + (f"; from {source}" if source else "")]
        )

    for view, size in dataset.dimensions.items():
        kind = "sparse" if view in facts["sparse_views"] else ""
        absent = facts["absent_rows"].get(view, 0)
        empty = [
            f"{facts['zero_rows'][view] - absent:,} zero rows",
            f"absent in {absent:,} items" if absent else "",
        ]
        extent = f"raw, {size:,} bytes an item" if view in facts["raw_views"] else f"{size:,} dimensions"
        add(f"view {view}", [extent, kind, *empty])
        if repeated := [f"{each['rows']:,} like {each['first']}" for each in facts["repeated_rows"][view]]:
            add("", [f"largest groups of equal rows: {'; '.join(repeated)}"])
    if facts["groups"]:
        add(
            "groups",
            [f"{facts['groups']:,}, by ids or repeated rows; a drawn split keeps each on one side"],
        )
    labelled = [f"{facts['labels_per_item']:.3g} per item", f"{facts['unlabelled_items']:,} unlabelled items"]
    add("labels", labelled if dataset.class_names else ["none; score with relevance: {neighbours: K}"])
    sizes = sorted(facts["class_sizes"].items(), key=lambda pair: -pair[1])
    if len(sizes) > _CLASSES_SHOWN:
        add("class sizes", [f"from {sizes[-1][1]:,} ({sizes[-1][0]}) to {sizes[0][1]:,} ({sizes[0][0]})"])
    elif sizes:
        add("class sizes", [f"{name}: {size:,}" for name, size in sizes])
    for name, counts in facts["splits"].items():
        add(f"split {name}", [f"{count:,} {role}" for role, count in counts.items()], "split")
        repeated = [
            f"{count:,} in {view}" for view, count in facts["duplicate_queries"][name].items() if count
        ]
        add("", [f"queries with a duplicate in the database: {', '.join(repeated) or 'none'}"])
        if any((copied := facts["copied_queries"][name]).values()):
            where = f"{copied['train']:,} in the training set, {copied['database']:,} in the database"
            add("", [f"queries copied wholesale: {where} (copies: {dataset.copies})"])
        if name in facts["neighbours"]:
            add("", [f"{facts['neighbours'][name]:,} true neighbours are stored for each query"])
    for name, spec in dataset.drawn_splits.items():
        add(f"split {name}", [f"drawn for each seed: {spec.describe()}"])
    if not dataset.splits and not dataset.drawn_splits:
        add("split", ["none stored; draw one in the config, such as split: {query: 0.1, database: train}"])
    if entry := CATALOGUE.get(dataset.catalogue_name or ""):
        checked = (
            "its counts and feature values" if entry.signatures else "its counts, and came from its own files"
        )
        add("catalogue", [f"matches {entry.name} in {checked}"])
    for key in ("distance", "variant", "source", "fingerprint"):
        if facts[key]:
            add(key, [facts[key]])
    title = f"{dataset.name}: {dataset.n_items:,} items, {facts['classes']:,} classes"
    width = max(len(heading) for heading, _ in rows)
    return "\n".join([title, *(f"{heading:<{width}}  {text}" for heading, text in rows), *dataset.mismatches])


def describe_library() -> tuple[list[list[str]], list[str]]:
    """Each dataset's name, status, items, classes and views; and remarks on those that are not ready."""
    rows, remarks = [], []
    present = present_datasets()
    for name, path in present.items():
        try:
            dataset = load_dataset(path)
        except InputError as error:
            rows.append([name, "unreadable", "", "", ""])
            remarks.append(f"{name}: {error}")
            continue
        status = (
            "mismatch" if dataset.mismatches else "present" if path.parent == data_folder() else "bundled"
        )
        rows.append(
            [
                name,
                status,
                f"{dataset.n_items:,}",
                f"{len(dataset.class_names):,}",
                _views(dataset.dimensions),
            ]
        )
        remarks += [f"{name}: {mismatch}" for mismatch in dataset.mismatches]
    for name, entry in CATALOGUE.items():
        if entry not in map(find_entry, present):
            rows.append([name, "missing", f"{entry.items:,}", str(entry.classes), _views(entry.views)])
            remarks.append(f"{name}: {how_to_get(entry)}")
    return rows, remarks

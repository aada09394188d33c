"""Datasets described for a terminal."""

from collections.abc import Mapping

from hashbench.core.errors import InputError
from hashbench.core.files import data_folder
from hashbench.datasets.catalogue import CATALOGUE, find_entry
from hashbench.datasets.dataset import Dataset
from hashbench.datasets.inspection import summarise
from hashbench.datasets.library import how_to_get, load_dataset, present_datasets

_CLASSES_SHOWN = 24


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
        add(f"view {view}", [f"{size:,} dimensions", kind, f"{facts['zero_rows'][view]:,} zero rows"])
    add(
        "labels",
        [f"{facts['labels_per_item']:.3g} per item", f"{facts['unlabelled_items']:,} unlabelled items"],
    )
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
    for name, spec in dataset.drawn_splits.items():
        add(f"split {name}", [f"drawn for each seed: {spec.describe()}"])
    if not dataset.splits and not dataset.drawn_splits:
        add("split", ["none stored; draw one in the config, such as split: {query: 0.1, database: train}"])
    if entry := CATALOGUE.get(dataset.catalogue_name or ""):
        checked = (
            "its counts and feature values" if entry.signatures else "its counts; values cannot be checked"
        )
        add("catalogue", [f"matches {entry.name} in {checked}"])
    for key in ("variant", "source", "fingerprint"):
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

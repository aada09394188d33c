"""Whether a dataset is the catalogue entry that its name claims. This is decided anew at every load."""

import re
from dataclasses import replace
from math import isclose

import numpy as np

from hashbench.core.arrays import Floats, as_float64, squared_lengths
from hashbench.datasets.catalogue_entries import ENTRIES, Entry
from hashbench.datasets.dataset import Dataset, Split

CATALOGUE = {entry.name: entry for entry in ENTRIES}
_SIGNATURE_TOLERANCE = 1e-6  # a copy in single precision passes


def find_entry(name: str) -> Entry | None:
    """NUS_WIDE and nuswide claim to be nus-wide too."""
    letters = re.sub(r"[\W_]", "", name.lower())
    return next((entry for entry in CATALOGUE.values() if entry.name.replace("-", "") == letters), None)


def signature(dataset: Dataset) -> Floats:
    """For each item, the size of its class times its squared length in every view.

    The sum ignores the order of items and classes. It changes with features, their pairing and labels.
    """
    lengths = [squared_lengths(as_float64(features)) for features in dataset.views.values()]
    return (dataset.labels @ dataset.labels.sum(axis=0)) * np.prod(lengths, axis=0)


def _spelt(views: dict[str, int]) -> str:
    return ", ".join(f"{name} ({size})" for name, size in views.items())


def mismatches(dataset: Dataset, entry: Entry) -> list[str]:
    found = []
    for noun, count, expected in [
        ("items", dataset.n_items, entry.items),
        ("classes", len(dataset.class_names), entry.classes),
    ]:
        if count != expected:
            found.append(f"{count:,} {noun}, not {expected:,}")
    if dataset.dimensions != entry.views:
        found.append(f"views {_spelt(dataset.dimensions)}, not {_spelt(entry.views)}")
    if found:
        return found
    sizes = tuple(sorted(dataset.labels.sum(axis=0).tolist(), reverse=True))
    if not sizes[-1] or (entry.class_sizes and sizes != entry.class_sizes):
        return ["other numbers of items in its classes"]
    if entry.signatures:
        terms = signature(dataset)
        if not isclose(terms.sum(), entry.signatures[0], rel_tol=_SIGNATURE_TOLERANCE):
            return ["other feature values or labels than the published ones"]
        split = dataset.splits.get("standard")
        if split and not (
            isclose(terms[split.query].sum(), entry.signatures[1], rel_tol=_SIGNATURE_TOLERANCE)
            and len(split.train) == len(split.database) == entry.items - len(split.query)
        ):
            return ["another `standard` split than the published one"]
    return []


def _entry_for(dataset: Dataset) -> Entry | None:
    """Under another name, only a dataset whose very features are known can be recognised."""
    known = (entry for entry in CATALOGUE.values() if entry.signatures and not mismatches(dataset, entry))
    return find_entry(dataset.name) or next(known, None)


def name_views(dataset: Dataset) -> dict[str, str]:
    """The catalogue's names for views such as x1 and x2, if their sizes tell which is which."""
    for entry in CATALOGUE.values():
        by_size = {size: name for name, size in dataset.dimensions.items()}
        if sorted(dataset.dimensions.values()) == sorted(entry.views.values()):
            names = {by_size[size]: name for name, size in entry.views.items()}
            renamed = replace(dataset, views={new: dataset.views[old] for old, new in names.items()})
            if entry.views.keys().isdisjoint(dataset.views) and _entry_for(renamed) is entry:
                return names
    return {}


def identify(dataset: Dataset) -> Dataset:
    """With the entry's citation and splits if it matches; under a name of its own if it only claims to."""
    if (entry := _entry_for(dataset)) is None:
        return dataset
    splits, standard = dict(dataset.splits), dataset.splits.get("standard")
    for name, spec in entry.splits.items():
        if standard and _has_sizes(standard, spec.train, spec.query):
            splits.setdefault(name, standard)
    dataset = replace(
        dataset,
        splits=splits,
        drawn_splits={name: spec for name, spec in entry.splits.items() if name not in splits},
        citation=dataset.citation or entry.citation,
    )
    if differences := mismatches(dataset, entry):
        counts = dataset.n_items, len(dataset.class_names)
        name = entry.other_variants.get(counts, f"{entry.name}-nonstandard")
        message = f"This is not the catalogue's {entry.name}: it has {'; '.join(differences)}."
        return replace(dataset, name=name, mismatches=[f"{message} Its results are named {name}."])
    return replace(dataset, catalogue_name=entry.name, variant=dataset.variant or entry.variant)


def _has_sizes(split: Split, train: object, query: object) -> bool:
    return split.sizes() == {"train": train, "query": query, "database": train}

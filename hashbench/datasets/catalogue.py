"""The published datasets: what each is, where it comes from, and whether a dataset is really one of them."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from math import isclose
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from ruamel.yaml import YAML

from hashbench.core.arrays import Floats, as_float64, blocks_of, squared_lengths
from hashbench.datasets.dataset import Dataset, Split
from hashbench.datasets.split_specs import DrawnSplit


@dataclass(frozen=True)
class Download:
    """A file pinned by its checksum."""

    url: str
    algorithm: str  # sha256, or git-blob: the SHA-1 of "blob <size>\0" and the content
    checksum: str

    def matches(self, path: Path) -> bool:
        """Whether this is the very file."""
        header = b"blob %d\0" % path.stat().st_size
        with path.open("rb") as stream:
            state = hashlib.sha1(header) if self.algorithm == "git-blob" else hashlib.new(self.algorithm)
            return hashlib.file_digest(stream, lambda: state).hexdigest() == self.checksum


@dataclass(frozen=True)
class Entry:
    """A published dataset, with the counts that a copy of it must have."""

    name: str
    variant: str
    items: int
    classes: int
    views: dict[str, int]
    splits: dict[str, DrawnSplit]
    manual_steps: str
    citation: str
    download: Download | None = None
    title: str = ""  # as tables call it
    class_sizes: tuple[int, ...] = ()  # in falling order
    class_titles: tuple[str, ...] = ()  # in that order, where files give only class numbers
    # Of all items and of the standard queries, where the features themselves are known: see `signature`.
    signatures: tuple[float, float] | None = None
    other_variants: dict[str, tuple[int, int]] = field(default_factory=dict)  # their items and classes


@dataclass(frozen=True)
class Recipe:
    """A dataset that users extract from photos. Its features are no paper's, so it is no `Entry`."""

    get: str
    sources: str
    classes: int  # a dataset of this name with so many gets the splits and the citation
    options: str = ""
    extra: str = ""  # that must be installed
    first: str = ""  # a command that must run before the extraction
    splits: dict[str, DrawnSplit] = field(default_factory=dict)
    citation: str = ""


def _read_catalogue() -> dict[str, dict[str, Any]]:
    """The sections of catalogue.yaml, with names filled in and each citation's key replaced by its BibTeX."""
    folder = Path(__file__).parent
    entries = folder.joinpath("catalogue.bib").read_text(encoding="utf-8").strip().split("\n\n")
    citations = {re.split("[{,]", entry)[1]: entry for entry in entries}
    sections = YAML(typ="safe").load(folder / "catalogue.yaml")
    for name, entry in sections["published"].items():
        entry["name"] = name
    for entry in [*sections["published"].values(), *sections["extracted"].values()]:
        entry["citation"] = citations[entry["citation"]] if "citation" in entry else ""
    return sections


@dataclass(frozen=True)
class _Sections:
    published: dict[str, Entry]
    extracted: dict[str, Recipe]
    mfeat_splits: dict[str, DrawnSplit]


_SECTIONS = TypeAdapter(_Sections).validate_python(_read_catalogue())
CATALOGUE, RECIPES, MFEAT_SPLITS = _SECTIONS.published, _SECTIONS.extracted, _SECTIONS.mfeat_splits
_SIGNATURE_TOLERANCE = 1e-6  # a copy in single precision passes


def find_entry(name: str) -> Entry | None:
    """NUS_WIDE and nuswide claim to be nus-wide too."""
    letters = re.sub(r"[\W_]", "", name.lower())
    return next((entry for entry in CATALOGUE.values() if entry.name.replace("-", "") == letters), None)


def signature(dataset: Dataset) -> Floats:
    """For each item, the size of its class times its squared length in every view.

    The sum ignores the order of items and classes. It changes with features, their pairing and labels.
    """
    lengths = [
        np.concatenate([squared_lengths(as_float64(block)) for _, block in blocks_of(features)])
        for features in dataset.views.values()
    ]
    return (dataset.labels @ dataset.labels.sum(axis=0)) * np.prod(lengths, axis=0)


def _spelt(views: dict[str, int]) -> str:
    return ", ".join(f"{name} ({size})" for name, size in views.items())


def mismatches(dataset: Dataset, entry: Entry) -> list[str]:
    """How a dataset differs from an entry. This is decided anew at every load."""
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
    elif dataset.release not in (entry.name, f"{entry.name}:{dataset.fingerprint}"):
        return ["features that did not come from its own files, and so cannot be verified"]
    return []


def pinned_release(path: Path, name: str) -> str:
    """The catalogue entry that `name` claims, if `path` is that entry's pinned file; or else ""."""
    entry = find_entry(name)
    return entry.name if entry and entry.download and path.is_file() and entry.download.matches(path) else ""


def recipe_for(name: str) -> str | None:
    """The steps that make the dataset of this name, if it is made by extraction."""
    if (recipe := RECIPES.get(name.lower())) is None:
        return None
    command = f"hashbench data extract {recipe.sources} --name {name.lower()} {recipe.options}".strip()
    if recipe.first:
        command = f"{recipe.first} && {command}"
    if recipe.extra:
        command = f'pip install ".[{recipe.extra}]" && {command}'
    return f"{recipe.get}, then run: {command}"


def recipe_of(dataset: Dataset) -> Recipe | None:
    """The recipe that has this dataset's name and its number of classes."""
    recipe = RECIPES.get(dataset.name)
    return recipe if recipe and recipe.classes == len(dataset.class_names) else None


def _entry_for(dataset: Dataset) -> Entry | None:
    """Under another name, only a dataset whose very features are known can be recognised."""
    known = (entry for entry in CATALOGUE.values() if entry.signatures and not mismatches(dataset, entry))
    return find_entry(dataset.name) or next(known, None)


def name_views(dataset: Dataset) -> dict[str, str]:
    """The catalogue's names for views such as x1 and x2, if their sizes tell which is which."""
    for entry in CATALOGUE.values():
        by_size = {size: name for name, size in dataset.dimensions.items()}
        if len(by_size) == len(dataset.views) and sorted(by_size) == sorted(entry.views.values()):
            names = {by_size[size]: name for name, size in entry.views.items()}
            renamed = replace(dataset, views={new: dataset.views[old] for old, new in names.items()})
            if entry.views.keys().isdisjoint(dataset.views) and _entry_for(renamed) is entry:
                return names
    return {}


def identify(dataset: Dataset) -> Dataset:
    """With the entry's citation and splits if it matches; under a name of its own if it only claims to."""
    if recipe := recipe_of(dataset):
        return replace(dataset, drawn_splits=recipe.splits, citation=dataset.citation or recipe.citation)
    if (entry := _entry_for(dataset)) is None:
        return dataset
    splits, standard = dict(dataset.splits), dataset.splits.get("standard")
    for name, spec in entry.splits.items():
        if standard and spec.database == "train" and _has_sizes(standard, spec.train, spec.query):
            splits.setdefault(name, standard)
    dataset = replace(
        dataset,
        splits=splits,
        drawn_splits={name: spec for name, spec in entry.splits.items() if name not in splits},
        citation=dataset.citation or entry.citation,
    )
    if differences := mismatches(dataset, entry):
        counts = dataset.n_items, len(dataset.class_names)
        names = {known: name for name, known in entry.other_variants.items()}
        name = names.get(counts, f"{entry.name}-nonstandard")
        message = f"This is not the catalogue's {entry.name}: it has {'; '.join(differences)}."
        return replace(dataset, name=name, mismatches=[f"{message} Its results are named {name}."])
    return replace(
        dataset,
        catalogue_name=entry.name,
        variant=dataset.variant or entry.variant,
        class_titles=_class_titles(dataset, entry),
    )


def _class_titles(dataset: Dataset, entry: Entry) -> dict[str, str]:
    """Classes are matched by their sizes, since each copy of a dataset may number them in its own way."""
    largest_first = [dataset.class_names[column] for column in np.argsort(-dataset.labels.sum(axis=0))]
    return {
        name: title
        for name, title in zip(largest_first, entry.class_titles, strict=False)
        if name.isdecimal()
    }


def _has_sizes(split: Split, train: object, query: object) -> bool:
    return split.sizes() == {"train": train, "query": query, "database": train}

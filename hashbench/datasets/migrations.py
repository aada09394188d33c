"""Datasets of earlier format versions, as today's code expects them. No other module knows of those versions.

Version 1 is release 0.1.0's, and version 2 is release 0.2.0's.
"""

import json
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.datasets.attachments import IMAGE, TEXT, Attachments, extractor_settings
from hashbench.datasets.dataset import DISTANCES, Dataset
from hashbench.datasets.neighbours import distance_of_neighbours
from hashbench.datasets.vocabularies import VOCABULARY_ROWS, extraction_training_rows

_BY_ANGLE = "rows scaled to length 1, since the stored neighbours are by angle"
_BY_NEITHER = "stored neighbours that are not in order of Euclidean distance or of angle"


def upgrade_dataset(dataset: Dataset, version: int, stored_fingerprint: str) -> Dataset:
    """A dataset that was read from a file of `version`, with what later versions record filled in."""
    if version < 2:
        dataset = _from_version_1(dataset, stored_fingerprint)
    if version < 3:
        dataset = _from_version_2(dataset)
    return dataset


def upgrade_attachments(attachments: Attachments) -> dict[str, NDArray[Any]]:
    """The attachments of a dataset or an index, with today's record of each extractor."""
    upgraded = dict(attachments)
    for view, vocabulary, kind in [(IMAGE, "visual_words", "sift"), (TEXT, "words", "words")]:
        settings = extractor_settings(attachments, view)
        if not settings and f"{view}/{vocabulary}" in attachments:  # version 1 stored only the vocabulary
            settings = {"kind": kind}
        if settings.get("kind") == "words":  # up to version 2, a word ended at a combining mark
            settings.setdefault("cuts_at_marks", True)
        if "first_token" in settings:  # version 2 pooled a text model itself, in one of two ways
            settings["pooling"] = "cls" if settings.pop("first_token") else "mean"
        if settings:
            upgraded[f"{view}/extractor"] = np.array([json.dumps(settings)])
    return upgraded


def _from_version_1(dataset: Dataset, stored_fingerprint: str) -> Dataset:
    attachments = upgrade_attachments(dataset.attachments)
    if extractor_settings(attachments, IMAGE).get("kind") == "sift":  # learned from every training item
        attachments.setdefault(VOCABULARY_ROWS, extraction_training_rows(dataset))
    release = _release_of_version_1(dataset)
    return replace(dataset, attachments=attachments, release=release and f"{release}:{stored_fingerprint}")


def _release_of_version_1(dataset: Dataset) -> str:
    """There was no mark of origin, but only downloads and releases' importers wrote these texts."""
    from hashbench.datasets.catalogue import CATALOGUE  # slow to read, and opening an index does without it

    if dataset.variant == "the 10 commonest concepts":
        return "nus-wide"
    if dataset.variant.startswith("within each class, of the training and of the test part"):
        return "xmedia"
    downloads = {entry.download.url: name for name, entry in CATALOGUE.items() if entry.download}
    return downloads.get(dataset.source, "")


def _from_version_2(dataset: Dataset) -> Dataset:
    """The distance of stored neighbours was recorded only in the description, unless it was Euclidean."""
    dataset = replace(dataset, attachments=upgrade_attachments(dataset.attachments))
    if not dataset.neighbours:
        return dataset
    if dataset.variant != _BY_NEITHER:
        return replace(dataset, distance="cosine" if dataset.variant == _BY_ANGLE else "euclidean")
    name, positions = next(iter(dataset.neighbours.items()))
    features = next(iter(dataset.views.values()))
    distance = distance_of_neighbours(features, dataset.splits[name], positions, DISTANCES)
    return replace(dataset, distance=distance, variant="" if distance else dataset.variant)

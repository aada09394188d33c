"""What every extractor does, and how one is kept among a dataset's attachments."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pkgutil import resolve_name
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Matrix
from hashbench.core.errors import InputError
from hashbench.datasets.attachments import RAW_PHOTOS, RAW_TEXTS, Attachments, extractor_settings

# By the name that is stored. Each is imported when it is needed, as most need an optional package.
_EXTRACTORS = {
    "sift": "sift:SiftWords",
    "edge-histogram": "edge_histogram:EdgeHistogram",
    "gist": "gist:Gist",
    "image-model": "pretrained:ImageModel",
    "image-backbone": "pretrained:ImageBackbone",
    RAW_PHOTOS: "raw:RawPhotos",
    RAW_TEXTS: "raw:RawTexts",
    "words": "words:Words",
    "tags": "words:Tags",
    "text-model": "pretrained:TextModel",
}


@dataclass(frozen=True)
class Extractor(ABC):
    """A map from photos, or from texts, to rows of features.

    Its fields are all of its state, and are stored: arrays, numbers and text. Indexes hold features that it
    made, so what an extractor computes from given fields must never change.
    """

    kind: ClassVar[str]

    @abstractmethod
    def describe(self) -> str:
        """A few words for captions."""

    def prepare(self, source: Any) -> Any:
        """The work on one photo's file, or on one text, that threads can do side by side."""
        return source

    def combine(self, prepared: Sequence[Any]) -> Matrix:
        """The rows of a batch, from what `prepare` gave for each of its items."""
        return np.vstack(prepared).astype(np.float32)

    def __call__(self, sources: Sequence[Any]) -> Matrix:
        """One row for each photo's file, or for each text."""
        return self.combine([self.prepare(source) for source in sources])

    def attachments(self, view: str) -> dict[str, NDArray[Any]]:
        """The stored form, which `stored_extractor` reads."""
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
        settings = {name: value for name, value in state.items() if name not in arrays}
        stored = {"extractor": np.array([json.dumps({"kind": self.kind, **settings})]), **arrays}
        return {f"{view}/{name}": value for name, value in stored.items()}


def stored_extractor(attachments: Attachments, view: str) -> Extractor | None:
    """The extractor that made a view, if `hashbench data extract` did."""
    if not (settings := extractor_settings(attachments, view)):
        return None
    if (kind := settings.pop("kind")) not in _EXTRACTORS:
        raise InputError(f"the {view} features are of an unknown kind, {kind!r}. Upgrade hashbench.")
    extractor = resolve_name(f"{__package__}.{_EXTRACTORS[kind]}")
    keys = {field.name: f"{view}/{field.name}" for field in fields(extractor)}
    return extractor(
        **settings, **{name: attachments[key] for name, key in keys.items() if key in attachments}
    )

"""What is extracted from: photos, with their texts, their labels and perhaps a split."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hashbench.core.arrays import Bits, Indices
from hashbench.core.errors import InputError
from hashbench.core.labels import as_multi_hot
from hashbench.datasets.dataset import Split
from hashbench.datasets.formats.sources import SourceFile


@dataclass(frozen=True)
class Collection:
    """Entry i of each list, and row i of the labels, is item i."""

    source: str  # the names of the files that it was read from
    root: Path  # a folder, a zip, or a folder within a zip
    paths: list[str]  # of the photos, from `root`; these are the items' ids
    photos: list[SourceFile]
    texts: list[str]
    labels: Bits
    class_names: list[str]
    split: Split | None = None
    citation: str = ""

    @property
    def training_rows(self) -> Indices:
        """The items that a vocabulary may be learned from."""
        return self.split.train if self.split else np.arange(len(self.paths))

    def subset(self, rows: Indices) -> "Collection":
        """Only these items, which are in rising order."""
        split = self.split
        if split:
            parts = {role: np.flatnonzero(np.isin(rows, old)) for role, old in split.by_role().items()}
            if empty := [role for role, kept in parts.items() if not len(kept)]:
                raise InputError(
                    f"{self.source}: no {empty[0]} item is left, as each is unreadable or was left out."
                )
            split = Split(**parts)
        return replace(
            self,
            paths=[self.paths[row] for row in rows],
            photos=[self.photos[row] for row in rows],
            texts=[self.texts[row] for row in rows],
            labels=self.labels[rows],
            split=split,
        )


def labelled(names: list[list[str]]) -> dict[str, Any]:
    """A collection's `labels` and `class_names`, from the names of each item's classes."""
    if not any(names):
        return {"labels": np.zeros((len(names), 0), dtype=bool), "class_names": []}
    labels, class_names = as_multi_hot(np.fromiter(names, dtype=object, count=len(names)))
    return {"labels": labels, "class_names": class_names}

"""The Dataset type."""

from dataclasses import dataclass, field
from functools import cached_property

from hashbench.core.arrays import Bits, Indices, Matrix, digest


@dataclass(frozen=True)
class Split:
    """Row numbers, from 0."""

    train: Indices
    query: Indices
    database: Indices


@dataclass(frozen=True)
class Dataset:
    """Items described in one or more views. Row i of every matrix is item i."""

    name: str
    views: dict[str, Matrix]
    labels: Bits
    class_names: list[str]
    splits: dict[str, Split] = field(default_factory=dict)
    item_ids: list[str] | None = None
    source: str = ""
    variant: str = ""

    @property
    def n_items(self) -> int:
        return len(self.labels)

    @cached_property
    def fingerprint(self) -> str:
        """Of the features and labels as they are now, whatever the file's attributes say."""
        return digest(self.views, self.labels)

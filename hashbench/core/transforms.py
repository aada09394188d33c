"""Fitted maps from rows to rows. Hash functions and preprocessing are both chains of these.

A transform is a frozen dataclass of arrays, numbers and other transforms, so it can be stored without
pickle. Its class and field names are therefore part of the index format.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from hashbench.core.arrays import Floats, Matrix, unit_rows


class Transform(ABC):
    """A fitted map from a matrix of rows to another."""

    @abstractmethod
    def __call__(self, features: Matrix) -> Matrix:
        """Map each row by itself, leaving `features` unchanged."""

    def then(self, following: "Transform") -> "Chain":
        """This map, and then `following`."""
        return Chain((self, following))


@dataclass(frozen=True)
class Chain(Transform):
    """Its steps in order. With none, it leaves rows as they are."""

    steps: tuple[Transform, ...] = ()

    def __call__(self, features: Matrix) -> Matrix:
        """Apply each step to what the last gave."""
        for step in self.steps:
            features = step(features)
        return features


@dataclass(frozen=True)
class Affine(Transform):
    """x W - offset. Centring and thresholds fold into the offset, so sparse rows stay sparse."""

    weights: Floats
    offset: Floats | float = 0.0

    def __call__(self, features: Matrix) -> Floats:
        """x W - offset."""
        projected = features @ self.weights
        projected -= self.offset
        return projected


@dataclass(frozen=True)
class UnitRows(Transform):
    """Rows scaled to length 1."""

    def __call__(self, features: Matrix) -> Matrix:
        """x / |x|, and 0 for a row of zeros."""
        return unit_rows(features)

"""The distinct sets of labels in a training set, and the few that stand in for all of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from hashbench.core.arrays import Bits, Floats, Indices, Matrix, dense, reciprocal, row_blocks, unit_rows
from hashbench.core.transforms import Transform

COMMONEST = 256
SLACK = 1e-3  # added to the chance of being irrelevant, so that it is never 0


class Prospects(NamedTuple):
    """What queries can expect of each prototype. Rows are queries, and columns prototypes."""

    stakes: Floats  # the expected share of the query's relevant items that the prototype holds
    relevant: Floats  # the expected share of the database that is relevant and held by the prototype
    irrelevant: NDArray[np.float32]  # the share of the query's irrelevant items that it holds
    coupling: Floats  # per query: 0 if relevant prototypes exclude one another, 1 if they are independent


@dataclass(frozen=True)
class Prototypes(Transform):
    """Label sets, and the share of the database that each stands for. With single labels, the classes."""

    sets: Bits
    shares: Floats

    def __call__(self, features: Matrix) -> Floats:
        """From an item's evidence to P(set | item), which goes as share * exp(the evidence for its classes).

        The empty set gets none, since a query with no label finds nothing whatever its code.
        """
        evidence = _on_grid(dense(features), 10) @ self._membership
        log_priors = np.where(self.sets.any(axis=1), np.log(self.shares), -np.inf)
        return special.softmax(np.add(evidence, log_priors, order="C"), axis=1)

    def overlaps_with(self, sets: Bits) -> Matrix:
        """1 where one of `sets` (row) shares a label with a prototype (column)."""
        return _compact(sets @ self._membership > 0)

    @cached_property
    def _membership(self) -> Matrix:
        return _compact(self.sets.T)

    @cached_property
    def overlaps(self) -> Matrix:
        return self.overlaps_with(self.sets)

    @cached_property
    def reach(self) -> Floats:
        """The share of the database that is relevant to each prototype."""
        return self.overlaps @ self.shares

    def prospects(self, posteriors: Floats) -> Prospects:
        def expected(weights: Floats) -> Floats:
            return np.multiply(_on_grid(weights, 24) @ self.overlaps, self.shares, order="C")

        relevant, stakes = expected(posteriors), expected(posteriors * reciprocal(self.reach))
        # Pairs of items from two prototypes that are both relevant, against their number under independence.
        pairs = (posteriors * self.reach**2 - relevant * self.shares).sum(axis=1)
        independent = relevant.sum(axis=1) ** 2 - np.square(relevant).sum(axis=1)
        coupling = np.round(pairs / (independent + 1e-4 * relevant.max(axis=1)), 2).clip(0, 1)
        irrelevant = (1 + SLACK) * self.shares - relevant
        irrelevant /= irrelevant.sum(axis=1, keepdims=True)
        return Prospects(stakes, relevant, irrelevant.astype(np.float32), coupling)


def _compact(flags: Bits) -> Matrix:
    """As doubles, and sparse if that is quicker to multiply by, as it is with many classes."""
    return sparse.csr_array(flags, dtype=float) if flags.mean() < 0.02 else flags.astype(float)


def _on_grid(values: Floats, bits: int) -> Floats:
    """Multiples of 2^-bits. Their sums are exact, so BLAS gives a row the same result in any batch."""
    return np.rint(values * 2.0**bits) / 2.0**bits


class LabelSets(NamedTuple):
    sets: Bits  # distinct, the commonest first
    of_items: Indices  # each item's row of `sets`
    prototypes: Prototypes
    chosen: Indices  # each prototype's row of `sets`
    nearest: Indices  # each set's prototype


def group_by_labels(labels: Bits) -> LabelSets:
    """The prototypes are the commonest sets, and each class's commonest, so that no class is left out."""
    packed = np.ascontiguousarray(np.packbits(labels, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, of_items, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    order = np.lexsort((labels[first].sum(axis=1), -counts))
    sets, counts = labels[first[order]], counts[order]
    chosen = np.union1d(np.arange(min(COMMONEST, len(sets))), sets.argmax(axis=0))
    chosen = np.union1d(chosen, np.flatnonzero(~sets.any(axis=1)))
    directions = unit_rows(sets[chosen].astype(float)).T
    nearest = np.concatenate(
        [(sets[rows] @ directions).argmax(axis=1) for rows in row_blocks(len(sets), 4096)]
    )
    nearest[chosen] = np.arange(len(chosen))
    prototypes = Prototypes(sets[chosen], np.bincount(nearest, counts) / len(labels))
    return LabelSets(sets, np.argsort(order)[of_items], prototypes, chosen, nearest)

"""From the evidence about a query's labels to how relevant each part of the database is likely to be."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from hashbench.core.arrays import Bits, Floats, Matrix, dense, reciprocal
from hashbench.core.transforms import Transform

SLACK = 1e-3  # added to the chance of being irrelevant, so that it is never 0


class Beliefs(NamedTuple):
    """Each query's labels are either those of a prototype, or novel: drawn class by class."""

    chances: Floats  # of each prototype
    novel: Floats  # a column: the chance that remains
    log_absent: Floats  # of each class, if the labels are novel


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
    log_odds: Floats  # of each class, in training
    novelty: float  # the prior weight of labels that are no prototype's

    def __call__(self, features: Matrix) -> Floats:
        """From evidence to the log of prior times likelihood, for each prototype.

        The empty set is ruled out, since a query with no label finds nothing whatever its code.
        """
        log_priors = np.where(self.sets.any(axis=1), np.log(self.shares), -np.inf)
        return np.add(_on_grid(dense(features), 10) @ self._members, log_priors, order="C")

    def beliefs(self, evidence: Floats) -> Beliefs:
        log_absent = _on_grid(special.log_expit(-_on_grid(evidence, 10) - self.log_odds), 30) - 2.0**-30
        log_none = log_absent.sum(axis=1)
        # Summed over all sets but the empty one, prior times likelihood has a closed form.
        log_novel = special.log_expit(-self.log_odds).sum() - log_none + np.log(-np.expm1(log_none))
        log_novel += np.log(self.novelty) if self.novelty else -np.inf
        chances = special.softmax(np.column_stack([self(evidence), log_novel]), axis=1)
        return Beliefs(chances[:, :-1], chances[:, -1:], log_absent)

    def relevance(self, beliefs: Beliefs, sets: Bits | None = None) -> tuple[Floats, Floats]:
        """For each query and each of `sets` (by default the prototypes), two expectations: of [relevant],
        and of [relevant] / (the share of the database that is relevant)."""
        members = self._members if sets is None else _compact(sets.T)
        overlaps = self._overlaps if sets is None else _compact(self.sets @ members > 0)
        chance = np.ascontiguousarray(_on_grid(beliefs.chances, 24) @ overlaps)
        worth = np.ascontiguousarray(_on_grid(beliefs.chances * reciprocal(self._reach), 24) @ overlaps)
        if self.novelty:
            own = _if_novel(beliefs, self._members)
            novel = beliefs.novel * (own if sets is None else _if_novel(beliefs, members))
            chance += novel
            worth += novel / (own * self.shares).sum(axis=1, keepdims=True)
        return chance, worth

    def prospects(self, beliefs: Beliefs) -> Prospects:
        relevant, stakes = (expectation * self.shares for expectation in self.relevance(beliefs))
        irrelevant = (1 + SLACK) * self.shares - relevant
        irrelevant /= irrelevant.sum(axis=1, keepdims=True)
        # Pairs of items from two prototypes that are both relevant, against their number under independence.
        pairs = (beliefs.chances * self._reach_pairs).sum(axis=1)
        independent = relevant.sum(axis=1) ** 2 - np.square(relevant).sum(axis=1)
        coupling = pairs / (independent + 1e-4 * relevant.max(axis=1)) + beliefs.novel[:, 0]
        return Prospects(stakes, relevant, irrelevant.astype(np.float32), coupling.clip(0, 1))

    @cached_property
    def _members(self) -> Matrix:
        return _compact(self.sets.T)

    @cached_property
    def _overlaps(self) -> Matrix:
        return _compact(self.sets @ self._members > 0)

    @cached_property
    def _reach(self) -> Floats:
        """The share of the database that is relevant to each prototype."""
        return self._overlaps @ self.shares

    @cached_property
    def _reach_pairs(self) -> Floats:
        return self._reach**2 - self._overlaps @ self.shares**2


def _if_novel(beliefs: Beliefs, members: Matrix) -> Floats:
    """The chance of sharing a label with each set, given that there is a label at all."""
    some = np.expm1(beliefs.log_absent.sum(axis=1, keepdims=True))
    return np.expm1(beliefs.log_absent @ members, order="C") / some


def _compact(flags: Bits) -> Matrix:
    """As doubles, and sparse if that is quicker to multiply by, as it is with many classes."""
    return sparse.csr_array(flags, dtype=float) if flags.mean() < 0.02 else flags.astype(float)


def _on_grid(values: Floats, bits: int) -> Floats:
    """Multiples of 2^-bits. Their sums are exact, so BLAS gives a row the same result in any batch."""
    return np.rint(values * 2.0**bits) / 2.0**bits

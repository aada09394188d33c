"""Posterior-ranking hashing, and the baseline that shares its posteriors."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Bits, Floats, Matrix
from hashbench.core.errors import Unsupported
from hashbench.core.limits import MAX_POSTERIOR_CLASSES
from hashbench.core.transforms import Transform
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.prh.posteriors import Prototypes, fit_evidence, group_by_labels
from hashbench.methods.prh.ranking import RankedCode, learn_codebook


class LabelHasher(Hasher):
    """Estimates each view's evidence for the classes, and gives training items the codes of their labels."""

    standing = Standing.OWN
    supervised = True
    cross_modal = True
    learns_codes = True
    accepts_sparse = True

    anchors: Annotated[int, Field(ge=1)] | None = None  # by default it follows from the training set's size
    rounds: Annotated[int, Field(ge=0)] = 60  # of the codebook's descent; 0 leaves it random

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        members = labels > 0
        if members.shape[1] > MAX_POSTERIOR_CLASSES:
            raise Unsupported(f"takes at most {MAX_POSTERIOR_CLASSES:,} classes, not {members.shape[1]:,}")
        evidence = {
            name: fit_evidence(view, members, self.anchors, self.seed) for name, view in views.items()
        }
        groups = group_by_labels(members, rng)
        typical = np.vstack([fit.held_out for fit in evidence.values()])
        codebook = learn_codebook(groups, typical, self.n_bits, self.rounds, rng)
        coder = self._coder(groups.prototypes, codebook[groups.chosen])
        self.codes_ = np.where(codebook, 1.0, -1.0)[groups.of_items]
        self.functions_ = {name: fit.function.then(coder) for name, fit in evidence.items()}

    def _coder(self, prototypes: Prototypes, codebook: Bits) -> Transform:
        """The map from evidence to a code, given the prototypes' codes."""
        raise NotImplementedError


class PRH(LabelHasher):
    """Posterior-ranking hashing: this project's own method, which docs/prh.md derives.

    Kernel ridge regression gives an item a posterior over sets of labels. Training items take their labels'
    codes from a learned codebook. Any other item takes the code whose Hamming distances to that codebook
    have the highest expected average precision under its posterior, as far as a short search finds.
    """

    sweeps: Annotated[int, Field(ge=0)] = 8  # over a query's bits, each at a sharper loss
    steps: Annotated[int, Field(ge=0)] = 48  # of the walk that follows; with neither, a code is a plain sign

    def _coder(self, prototypes: Prototypes, codebook: Bits) -> Transform:
        return RankedCode(prototypes, codebook, self.sweeps, self.steps)


@dataclass(frozen=True)
class LikeliestCode(Transform):
    """From evidence for each class to the code of the likeliest prototype."""

    prototypes: Prototypes
    codebook: Bits

    def __call__(self, features: Matrix) -> Floats:
        return self.codebook[self.prototypes(features).argmax(axis=1)].astype(np.float64) - 0.5


class Classifier(LabelHasher):
    """Predicts an item's class, or its set of labels, and returns the code of that.

    It has PRH's posteriors and codebook, so the gap between the two is what ranked query codes add.
    """

    def _coder(self, prototypes: Prototypes, codebook: Bits) -> Transform:
        return LikeliestCode(prototypes, codebook)

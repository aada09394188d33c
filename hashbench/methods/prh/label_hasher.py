"""What the methods that hash an item through its estimated labels have in common."""

from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Bits, Floats
from hashbench.core.errors import Unsupported
from hashbench.core.limits import MAX_POSTERIOR_CLASSES
from hashbench.core.transforms import Transform
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.prh.codebook import learn_codebook
from hashbench.methods.prh.label_sets import group_by_labels
from hashbench.methods.prh.posteriors import fit_evidence
from hashbench.methods.prh.relevance import Prototypes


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

"""The baseline that any supervised hasher should beat: classify, then look up a code."""

from dataclasses import dataclass

import numpy as np

from hashbench.core.arrays import Bits, Floats, Matrix
from hashbench.core.transforms import Transform
from hashbench.methods.prh.label_hasher import LabelHasher
from hashbench.methods.prh.relevance import Prototypes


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

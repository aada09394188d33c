"""Query codes whose Hamming distances put the database in the order of expected relevance."""

from dataclasses import dataclass

import numpy as np

from hashbench.core.arrays import Bits, Floats, Matrix, dense
from hashbench.core.transforms import Transform
from hashbench.methods.blocks.label_sets import Prototypes

SOFTEST, SHARPEST = 1.0, 16.0  # over the code length
WALK_WORK = 2**22  # steps x bits x prototypes, which bounds a query's time
LOYALTY = 0.01


@dataclass(frozen=True)
class RankedCode(Transform):
    """From evidence for each class to the code of highest expected AP that a short search finds."""

    sets: Bits
    shares: Floats
    codebook: Bits  # a row for each prototype
    sweeps: int
    steps: int

    def __call__(self, features: Matrix) -> Floats:
        from hashbench.methods.blocks.bit_search import rank_codes

        prototypes = Prototypes(self.sets, self.shares)
        prospects = prototypes.prospects(prototypes.posteriors(dense(features)))
        n_bits = self.codebook.shape[1]
        return rank_codes(
            prospects.stakes,
            prospects.relevant,
            prospects.irrelevant,
            prospects.coupling,
            self.shares,
            np.ascontiguousarray(np.where(self.codebook.T, 1, -1), dtype=np.float32),
            np.geomspace(SOFTEST, SHARPEST, self.sweeps) / max(n_bits, 8),
            min(self.steps, WALK_WORK // self.codebook.size),
            LOYALTY,
        )

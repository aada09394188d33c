"""Query codes whose Hamming distances put the database in the order of expected relevance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Matrix, dense
from hashbench.core.transforms import Transform
from hashbench.methods.prh.relevance import Prototypes

SOFTEST, SHARPEST = 1.0, 16.0  # over the code length
WORK = 2**22  # (sweeps + steps) x bits x prototypes, which bounds a query's time
FEWEST_PASSES = 4
LOYALTY = 0.005  # the AP that leaving the plain sign must earn, which keeps codes fit to be searched too


@dataclass(frozen=True)
class RankedCode(Transform):
    """From evidence for each class to the code of highest expected AP that a short search finds."""

    prototypes: Prototypes
    codebook: Bits  # a row for each prototype
    sweeps: int
    steps: int

    @cached_property
    def _columns(self) -> NDArray[np.float32]:
        return np.ascontiguousarray(np.where(self.codebook.T, 1, -1), dtype=np.float32)

    def __call__(self, features: Matrix) -> NDArray[np.float32]:
        from hashbench.methods.prh.bit_search import rank_codes

        prospects = self.prototypes.prospects(self.prototypes.beliefs(dense(features)))
        n_bits = self.codebook.shape[1]
        passes = max(WORK // self.codebook.size, FEWEST_PASSES)
        sweeps = min(self.sweeps, passes)
        return rank_codes(
            prospects.stakes,
            prospects.relevant,
            prospects.irrelevant,
            prospects.coupling,
            self.prototypes.shares,
            self._columns,
            np.geomspace(SOFTEST, SHARPEST, sweeps) / max(n_bits, 8),
            min(self.steps, passes - sweeps),
            LOYALTY,
        )

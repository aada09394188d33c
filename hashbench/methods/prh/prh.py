"""Posterior-ranking hashing."""

from typing import Annotated

from pydantic import Field

from hashbench.core.arrays import Bits
from hashbench.core.transforms import Transform
from hashbench.methods.prh.label_hasher import LabelHasher
from hashbench.methods.prh.ranking import RankedCode
from hashbench.methods.prh.relevance import Prototypes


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

"""What the built-in cross-modal methods declare in common, and the loop of CMFH and its descendants."""

from collections.abc import Mapping
from typing import Protocol

from numpy.random import Generator

from hashbench.core.arrays import Floats
from hashbench.methods.base import Hasher
from hashbench.methods.blocks.factorisation import HashedFactor, Lambda
from hashbench.methods.parameters import Count, NonNegative, Positive

CENTRED_START = "its random start is centred, which guards against a collapse of its bits"


class CrossModalHasher(Hasher):
    """Hashes two or more views into one space, and learns codes for its training items."""

    cross_modal = True
    min_views = 2
    learns_codes = True
    accepts_sparse = True


class _Alternation(Protocol):
    def start_uniform(self, n_bits: int, rng: Generator, low: float) -> None: ...
    def sweep(self) -> None: ...
    def cost(self) -> float: ...
    def latent(self) -> Floats: ...


class CollectiveHasher(CrossModalHasher):
    """Alternates between V and the factors until a round lowers the objective by under `tolerance` of it.

    No fixed number of rounds would do: Wiki settles in under 20, and unscaled features can take hundreds.

    The usual start, uniform on [0, 1], has nearly rank 1, and all bits can stay alike. That is worst on a
    small set, but a large `gamma` does it on any. So `guard_small_sets` centres the start at every size.
    """

    lam: Lambda = None
    mu: Positive = 100.0
    gamma: Positive = 0.01
    tolerance: NonNegative = 1e-4
    rounds: Count = 500
    guard_small_sets: bool = True

    def _descend(self, factors: Mapping[str, HashedFactor], model: _Alternation, rng: Generator) -> None:
        model.start_uniform(self.n_bits, rng, low=-0.5 if self.guard_small_sets else 0.0)
        if self.guard_small_sets:
            self.notes_.append(CENTRED_START)
        objective = self.objective_
        for _ in range(self.rounds):
            model.sweep()
            self._record(model.cost(), self.rounds)
            if len(objective) > 1 and objective[-2] - objective[-1] <= self.tolerance * objective[-1]:
                break
        else:
            self.notes_.append(f"its objective was still falling after {self.rounds:,} rounds")
        self.codes_ = model.latent()
        self.functions_ = {name: factor.hash_function() for name, factor in factors.items()}

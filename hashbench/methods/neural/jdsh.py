"""Joint-modal distribution-based similarity hashing."""

from itertools import combinations
from typing import Any, ClassVar

from hashbench.methods.neural.batches import Batch
from hashbench.methods.neural.djsrh import AffinityHasher
from hashbench.methods.neural.learner import Loss
from hashbench.methods.neural.losses import cosines, mean_square
from hashbench.methods.neural.networks import perceptron
from hashbench.methods.neural.pytorch import Module, Tensor
from hashbench.methods.parameters import Count, NonNegative, Positive


class JDSH(AffinityHasher):
    """Joint-modal distribution-based similarity hashing (Liu et al., SIGIR 2020).

    It has DJSRH's loss, with a target that stretches the most and least similar pairs.
    With Q the cosines between rows of the affinities, A = w₁A₁ + w₂A₂ + w₃(Q + Qᵀ)/2, and T = μ g(A) A.
    g is 1 + k_low exp(s_min − a) below `low`, 1 + k_high exp(a − s_max) above `high`, and 1 between.
    The loss also rewards the cosine between an item's own codes.

    The constants are the release's for MIRFlickr's features. It gives no way to fit them to others.
    The first view's head is linear, as in the release. The others have 512 units, where it has 4,096.
    """

    citation = "jdsh"
    search_space: ClassVar[dict[str, list[Any]]] = {"w1": [0.2, 0.5], "mu": [1.0, 1.4]}

    epochs: Count = 300
    w1: NonNegative = 0.5
    w2: NonNegative = 0.1
    w3: NonNegative = 0.4
    mu: Positive = 1.4
    within: NonNegative = 0.1  # the weight of the fit within each view
    low: float = -0.528
    high: float = -0.138
    s_min: float = -0.52
    s_max: float = 0.68
    k_low: NonNegative = 0.1
    k_high: NonNegative = 0.2

    def _head(self, position: int, n_inputs: int) -> Module:
        return perceptron(n_inputs, self.hidden if position else 0, self.n_bits)

    def _target(self, batch: Batch) -> Tensor:
        first, second = self._affinities(batch)
        across = cosines(first, second)
        joint = self.w1 * first + self.w2 * second + self.w3 / 2 * (across + across.T)
        below = self.k_low * (self.s_min - joint).exp() * (joint < self.low)
        above = self.k_high * (joint - self.s_max).exp() * (joint > self.high)
        return self.mu * (1 + below + above) * joint

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Loss:
        codes, target = self._codes(outputs, batch), self._target(batch)
        across = [u @ v.T for u, v in combinations(codes, 2)]
        return {
            "within views": self.within * sum(mean_square(u @ u.T, target) for u in codes),
            "across views": 2 * sum(mean_square(pairs, target) for pairs in across),  # T is symmetric
            "same item": -sum(pairs.diagonal().mean() for pairs in across),
        }

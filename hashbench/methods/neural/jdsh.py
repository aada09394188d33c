"""Joint-modal distribution-based similarity hashing."""

from typing import Any, ClassVar

from hashbench.methods.neural.djsrh import AffinityHasher, view_pairs
from hashbench.methods.neural.losses import cosines
from hashbench.methods.neural.networks import Perceptron
from hashbench.methods.neural.pytorch import Tensor
from hashbench.methods.parameters import Count, NonNegative, Positive


class JDSH(AffinityHasher):
    """Liu et al., SIGIR 2020. DJSRH's fit, to a target that stretches the most and least similar pairs.

    With Q the cosines between rows of the affinities, A = w₁A₁ + w₂A₂ + w₃(Q + Qᵀ)/2, and T = μ g(A) A.
    g is 1 + k_low exp(s_min − a) below `low`, 1 + k_high exp(a − s_max) above `high`, and 1 between.
    The loss also rewards the cosine between an item's own codes.

    The constants are the release's for MIRFlickr's features. It gives no way to fit them to others.
    The first view's head is linear, as in the release, and the others have 512 units for its 4,096.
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

    def _head(self, position: int, n_inputs: int) -> Perceptron:
        return Perceptron(n_inputs, self.hidden if position else 0, self.n_bits)

    def _targets(self, affinities: Tensor) -> Tensor:
        first, second = affinities[0], affinities[1:].mean(dim=0)
        across = cosines(first, second)
        joint = self.w1 * first + self.w2 * second + self.w3 / 2 * (across + across.mT)
        below = (self.s_min - joint).exp_().mul_(self.k_low).mul_(joint.clone().lt_(self.low))
        above = (joint - self.s_max).exp_().mul_(self.k_high).mul_(joint.clone().gt_(self.high))
        return self.mu * (1 + below + above) * joint

    def _terms(self, n_views: int, size: int, like: Tensor) -> tuple[Tensor, Tensor | None]:
        same_item = like.new_ones(size).diag()[:, None, :]
        reward = view_pairs([0.0] * n_views, 1 / 2, like) * same_item / size  # each pair of views comes twice
        return view_pairs([self.within] * n_views, 1, like) / size**2, reward

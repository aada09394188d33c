"""Deep semantic-aware proxy hashing."""

from itertools import combinations_with_replacement, count
from math import ceil, cos, log2, pi, sqrt
from typing import Any, ClassVar

from hashbench.methods.base import Standing
from hashbench.methods.neural.base import NeuralHasher
from hashbench.methods.neural.batches import Batch, Training
from hashbench.methods.neural.learner import Loss
from hashbench.methods.neural.losses import cosines, unit_rows
from hashbench.methods.neural.optimisers import Adam
from hashbench.methods.neural.pytorch import Optimiser, Tensor, torch
from hashbench.methods.parameters import Count, NonNegative

DROPOUT = 0.2
WARM_UP = 0.1  # of the steps

# The least distance of the best linear code, by length, for dimensions 2 to 8.
_BEST_DISTANCES = {
    8: (5, 4, 4, 2, 2, 2, 1),
    16: (10, 8, 8, 8, 6, 6, 5),
    32: (21, 18, 16, 16, 16, 14, 13),
    64: (42, 36, 33, 32, 32, 32, 29),
    128: (85, 72, 68, 64, 64, 64, 64),
}


class ProxyHasher(NeuralHasher):
    """The head and the optimiser that DSPH and DNPH share."""

    standing = Standing.FROZEN
    supervised = True
    cross_modal = True
    min_views = 2
    optimiser = Adam((0.9, 0.98), 1e-6, decoupled_decay=True, bias_correction=False, clip="each")

    epochs: Count = 100
    weight_decay: NonNegative = 0.2

    def _codes(self, outputs: Tensor) -> Tensor:
        """Dropout on the outputs themselves, then tanh."""
        return torch.nn.functional.dropout(outputs, DROPOUT).tanh()

    def _rate(self, epoch: float) -> float:
        done = epoch / self.epochs
        return self.rate * (done / WARM_UP if done < WARM_UP else (1 + cos(pi * done)) / 2)


class DSPH(ProxyHasher):
    """Deep semantic-aware proxy hashing (Huo et al., TCSVT 2024).

    Codes are drawn to their classes' learned proxies, and kept from the others'.
    For each view's codes H, the loss is the mean of 1 − cos(H, P) over an item's classes, plus the mean of
    [cos(H, P) − ζ]₊ over the rest. α weighs that hinge between items that have several labels and share none.

    A hidden layer stands in for the fine-tuned CLIP. `hidden: 0` is the release's head as it stands.
    """

    citation = "dsph"
    search_space: ClassVar[dict[str, list[Any]]] = {"rate": [3e-4, 1e-3, 3e-3], "hidden": [0, 512]}

    alpha: NonNegative = 0.8

    def _prepare(self, training: Training) -> None:
        n_classes = training.n_classes
        self.proxies = torch.nn.Parameter(torch.randn(n_classes, self.n_bits) * sqrt(2 / n_classes))
        self.zeta = 1 - 2 * best_distance(self.n_bits, n_classes) / self.n_bits

    def _optimiser(self, parameters: list[Tensor]) -> list[Optimiser]:
        networks = [tensor for tensor in parameters if tensor is not self.proxies]
        return [
            super()._optimiser(networks),
            torch.optim.SGD([self.proxies], lr=0.02, momentum=0.9, weight_decay=5e-4),
        ]

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Loss:
        codes, labels = [self._codes(each) for each in outputs], batch.labels
        return {
            "proxies": sum(self._proxy_term(each, labels) for each in codes),
            "pairs": self.alpha * self._pair_term(codes, labels),
        }

    def _proxy_term(self, codes: Tensor, labels: Tensor) -> Tensor:
        to_proxies = cosines(codes, self.proxies)
        return _mean_where(labels, 1 - to_proxies) + _mean_where(1 - labels, (to_proxies - self.zeta).relu())

    def _pair_term(self, codes: list[Tensor], labels: Tensor) -> Tensor | float:
        several = labels.sum(dim=1) > 1
        if not several.any():
            return 0.0
        unrelated = (labels[several] @ labels[several].T == 0).float()
        pairs = combinations_with_replacement([unit_rows(each[several]) for each in codes], 2)
        return sum(_mean_where(unrelated, (u @ v.T - self.zeta).relu()) for u, v in pairs)


def _mean_where(chosen: Tensor, values: Tensor) -> Tensor:
    """The mean of the values where `chosen` is 1, or 0 if there are none."""
    return (chosen * values).sum() / chosen.sum().clamp_min(1)


def best_distance(n_bits: int, n_classes: int) -> int:
    """How far apart the classes' codes can be. Outside the release's table, it is Griesmer's bound."""
    dimension = max(1, ceil(log2(n_classes)))
    if n_bits in _BEST_DISTANCES and 2 <= dimension <= 8:
        return _BEST_DISTANCES[n_bits][dimension - 2]
    return next(far for far in count(1) if sum(ceil(far / 2**i) for i in range(dimension)) > n_bits) - 1

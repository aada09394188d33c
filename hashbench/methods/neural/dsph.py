"""Deep semantic-aware proxy hashing."""

from itertools import combinations_with_replacement, count
from math import ceil, cos, log2, pi, sqrt
from typing import Any, ClassVar

from hashbench.methods.base import Standing
from hashbench.methods.neural.base import Batch, NeuralHasher, Training
from hashbench.methods.neural.losses import unit_rows
from hashbench.methods.neural.networks import dropout_mask
from hashbench.methods.neural.optimisers import SGD, Adam
from hashbench.methods.neural.pytorch import Tensor, torch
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
        return (outputs * dropout_mask(outputs, DROPOUT)).tanh()

    def _rate(self, epoch: float) -> float:
        done = epoch / self.epochs
        return self.rate * (done / WARM_UP if done < WARM_UP else (1 + cos(pi * done)) / 2)


class DSPH(ProxyHasher):
    """Huo et al., TCSVT 2024. Codes are drawn to their classes' learned proxies, and kept from the others'.

    For each view's codes H, the loss is the mean of 1 − cos(H, P) over an item's classes, plus the mean of
    [cos(H, P) − ζ]₊ over the rest. α weighs that hinge between items that have several labels and share none.

    A hidden layer stands in for the fine-tuned CLIP. `hidden: 0` is the release's head as it stands.
    """

    citation = "dsph"
    own_optimiser = SGD(momentum=0.9, rate=0.02, weight_decay=5e-4)
    search_space: ClassVar[dict[str, list[Any]]] = {"rate": [3e-4, 1e-3, 3e-3], "hidden": [0, 512]}

    alpha: NonNegative = 0.8

    def _prepare(self, training: Training) -> None:
        n_classes = training.labels.shape[1]
        self.proxies = torch.nn.Parameter(torch.randn(n_classes, self.n_bits) * sqrt(2 / n_classes))
        self.zeta = 1 - 2 * best_distance(self.n_bits, n_classes) / self.n_bits

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Tensor:
        return proxy_loss(
            self._codes(torch.stack(outputs)), self.proxies, batch.labels, self.zeta, self.alpha
        )


def proxy_loss(codes: Tensor, proxies: Tensor, labels: Tensor, zeta: float, alpha: float) -> Tensor:
    """`codes` is views by items by bits."""
    codes = unit_rows(codes)
    to_proxies = codes @ unit_rows(proxies).T
    own, others = _shares(labels), _shares(1 - labels) * (to_proxies.detach() > zeta)
    loss = (to_proxies * (others - own)).sum() + (len(codes) * own.sum() - zeta * others.sum())
    several = (labels.sum(dim=1) > 1).nonzero()[:, 0]
    if len(several):
        codes, labels = codes.index_select(1, several), labels[several]
        unrelated = _shares((labels @ labels.T == 0).to(labels.dtype))
        for first, second in combinations_with_replacement(codes, 2):
            loss = loss + alpha * ((first @ second.T - zeta).relu() * unrelated).sum()
    return loss


def _shares(chosen: Tensor) -> Tensor:
    """The weights of a mean over the chosen entries. All are 0 if none is chosen."""
    return chosen / chosen.sum().clamp_min(1)


def best_distance(n_bits: int, n_classes: int) -> int:
    """How far apart the classes' codes can be. Outside the release's table, it is Griesmer's bound."""
    dimension = max(1, ceil(log2(n_classes)))
    if n_bits in _BEST_DISTANCES and 2 <= dimension <= 8:
        return _BEST_DISTANCES[n_bits][dimension - 2]
    return next(far for far in count(1) if sum(ceil(far / 2**i) for i in range(dimension)) > n_bits) - 1

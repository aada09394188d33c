"""Central similarity quantisation."""

from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field
from scipy.linalg import hadamard

from hashbench.core.arrays import Floats
from hashbench.methods.base import Standing
from hashbench.methods.neural.base import Batch, BatchSize, NeuralHasher, Training, Width
from hashbench.methods.neural.losses import WrittenOut
from hashbench.methods.neural.networks import Perceptron
from hashbench.methods.neural.pytorch import Tensor, torch
from hashbench.methods.parameters import Count, NonNegative

NARROWEST = 64
DROPOUT = 0.5
DRAWS = 20
RATE_FACTOR, RATE_EPOCHS = 0.7, 10


class CSQ(NeuralHasher):
    """Yuan et al., CVPR 2020. Each class has a fixed centre, and an item's target t is the sign of their sum.

    With u the tanh of its outputs, the loss is the mean over bits of −log((1 + tu)/2) + λ(|u| − 1)².

    The head is the release's for ResNet, as wide as the features. Centres are rows of a Hadamard matrix, so
    with 16 classes or fewer they only repeat their first 16 bits. An unlabelled item has no target.
    """

    standing = Standing.FROZEN
    citation = "csq"
    supervised = True
    search_space: ClassVar[dict[str, list[Any]]] = {"rate": [1e-4, 1e-3], "quantisation": [0.001, 0.05]}

    epochs: Count = 90
    batch_size: BatchSize = 64
    hidden: Width | None = None  # type: ignore[assignment]  # by default the features' width, or 64
    quantisation: Annotated[NonNegative, Field(alias="lambda")] = 0.05

    def _head(self, position: int, n_inputs: int) -> Perceptron:
        width = max(n_inputs, NARROWEST) if self.hidden is None else self.hidden
        return Perceptron(n_inputs, width, width, self.n_bits, dropout=DROPOUT)

    def _prepare(self, training: Training) -> None:
        centres = training.tensor(class_centres(training.labels.shape[1], self.n_bits, training.rng))
        tie_breaker = training.tensor(training.rng.choice([-1, 1], self.n_bits))
        self.targets = item_targets(training.labels, centres, tie_breaker)

    def _loss(self, outputs: list[Tensor], batch: Batch) -> WrittenOut:
        relaxed, targets = outputs[0].detach(), self.targets.index_select(0, batch.rows)
        codes, labelled = relaxed.tanh(), targets.abs()
        of_rounding = torch.ops.aten.tanh_backward.default(codes - codes.sign(), codes)
        gradient = (codes * labelled).sub_(targets).add_(of_rounding, alpha=2 * self.quantisation)

        def value() -> Tensor:
            entropy = torch.nn.functional.softplus(-2 * targets * relaxed)  # of tanh's argument: no log 0
            return (entropy * labelled + self.quantisation * (codes.abs() - 1) ** 2).mean()

        return WrittenOut([gradient.div_(codes.numel())], value)

    def _rate(self, epoch: float) -> float:
        return self.rate * RATE_FACTOR ** (epoch // RATE_EPOCHS)


def class_centres(n_classes: int, n_bits: int, rng: Generator) -> Floats:
    """Rows of a Hadamard matrix and of its negative, if there is one. Any others are balanced and random."""
    rows = hadamard(n_bits) if n_bits.bit_count() == 1 else np.empty((0, n_bits))
    centres = fixed = np.vstack([rows, -rows])[:n_classes]
    balanced = np.tile(np.where(np.arange(n_bits) < n_bits // 2, -1.0, 1.0), (n_classes - len(fixed), 1))
    for _ in range(DRAWS if len(balanced) else 0):
        centres = np.vstack([fixed, rng.permuted(balanced, axis=1)])
        distances = ((n_bits - centres @ centres.T) / 2)[np.triu_indices(n_classes, 1)]
        if not len(distances) or (distances.min() > n_bits / 4 and distances.mean() >= n_bits / 2):
            break
    return centres


def item_targets(labels: Tensor, centres: Tensor, tie_breaker: Tensor) -> Tensor:
    """The majority of each item's centres, and zeros for an item with no label."""
    votes = labels @ centres
    return torch.where(votes == 0, tie_breaker, votes.sign()) * labels.amax(dim=1, keepdim=True)

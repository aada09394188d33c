"""Central similarity quantisation."""

from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field
from scipy import sparse
from scipy.linalg import hadamard

from hashbench.core.arrays import Floats, row_blocks
from hashbench.methods.base import Standing
from hashbench.methods.neural.base import BatchSize, NeuralHasher, Width
from hashbench.methods.neural.batches import Batch, Training
from hashbench.methods.neural.learner import Loss
from hashbench.methods.neural.networks import perceptron
from hashbench.methods.neural.pytorch import Module, Tensor, torch
from hashbench.methods.parameters import Count, NonNegative

NARROWEST = 64
DROPOUT = 0.5
DRAWS = 20
CENTRES_AT_ONCE = 256  # that are compared with all the others
RATE_FACTOR, RATE_EPOCHS = 0.7, 10


class CSQ(NeuralHasher):
    """Central similarity quantisation (Yuan et al., CVPR 2020).

    Each class has a fixed centre, and an item's target t is the sign of their sum.
    With u the tanh of its outputs, the loss is the mean over bits of −log((1 + tu)/2) + λ(|u| − 1)².

    The head is the release's for ResNet, as wide as the features. Centres are the first rows of a Hadamard
    matrix, so with 16 classes or fewer they only repeat their first 16 bits. `drawn_centres` takes its rows
    at random, which are as far apart and use more of the bits. An unlabelled item has no target.
    Where the code length is not a power of two, the centres are random.
    """

    standing = Standing.FROZEN
    citation = "csq"
    supervised = True
    steady_scale = False  # its targets are fixed, and it scores higher when the features may grow
    search_space: ClassVar[dict[str, list[Any]]] = {"rate": [1e-4, 1e-3], "quantisation": [0.001, 0.05]}

    epochs: Count = 90
    batch_size: BatchSize = 64
    hidden: Width | None = None  # type: ignore[assignment]  # by default the features' width, or 64
    quantisation: Annotated[NonNegative, Field(alias="lambda")] = 0.05
    drawn_centres: bool = False

    def _head(self, position: int, n_inputs: int) -> Module:
        width = max(n_inputs, NARROWEST) if self.hidden is None else self.hidden
        return perceptron(n_inputs, width, width, self.n_bits, dropout=DROPOUT)

    def _prepare(self, training: Training) -> None:
        centres = class_centres(training.n_classes, self.n_bits, training.rng, drawn=self.drawn_centres)
        tie_breaker = training.rng.choice([-1, 1], self.n_bits)
        self.targets = training.tensor(item_targets(training.sparse_labels, centres, tie_breaker))

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Loss:
        targets = self.targets.index_select(0, batch.rows)
        entropy = torch.nn.functional.softplus(-2 * targets * outputs[0])  # from before the tanh: no log 0
        return {
            "centres": (entropy * targets.abs()).mean(),
            "quantisation": self.quantisation * (outputs[0].tanh().abs() - 1).square().mean(),
        }

    def _rate(self, epoch: float) -> float:
        return self.rate * RATE_FACTOR ** (epoch // RATE_EPOCHS)


def class_centres(n_classes: int, n_bits: int, rng: Generator, *, drawn: bool = False) -> Floats:
    """Rows of a Hadamard matrix and of its negative, if there is one. Any others are balanced and random."""
    rows = hadamard(n_bits) if n_bits.bit_count() == 1 else np.empty((0, n_bits))
    rows = rng.permutation(rows) if drawn else rows
    centres = fixed = np.vstack([rows, -rows])[:n_classes]
    balanced = np.tile(np.where(np.arange(n_bits) < n_bits // 2, -1.0, 1.0), (n_classes - len(fixed), 1))
    for _ in range(DRAWS if len(balanced) else 0):
        centres = np.vstack([fixed, rng.permuted(balanced, axis=1)])
        if _well_separated(centres):
            break
    return centres


def _well_separated(centres: Floats) -> bool:
    """Whether their Hamming distances average at least half the length, and all exceed a quarter of it."""
    # The inner products of all distinct pairs add up to |Σc|² − Σ|c|².
    if np.square(centres.sum(axis=0)).sum() > centres.size:
        return False
    for block in row_blocks(len(centres), CENTRES_AT_ONCE):
        with_later = np.triu(centres[block] @ centres[block.start :].T, k=1)
        if with_later.max() >= centres.shape[1] / 2:
            return False
    return True


def item_targets(labels: sparse.csr_array, centres: Floats, tie_breaker: NDArray[Any]) -> Floats:
    """The majority of each item's centres, and zeros for an item with no label."""
    votes = labels @ centres
    return np.where(votes == 0, tie_breaker, np.sign(votes)) * (labels.sum(axis=1) > 0)[:, None]

"""Bi-half."""

from collections.abc import Sequence
from typing import Any, ClassVar

from hashbench.methods.base import Standing
from hashbench.methods.neural.base import BatchSize, NeuralHasher, Width
from hashbench.methods.neural.batches import Batch, Training
from hashbench.methods.neural.learner import Loss
from hashbench.methods.neural.losses import mean_square
from hashbench.methods.neural.optimisers import SGD
from hashbench.methods.neural.pytorch import Tensor, torch
from hashbench.methods.parameters import Count, NonNegative, Positive

RATE_EPOCHS = 120  # after each so many, the rate falls tenfold


class BiHalf(NeuralHasher):
    """Bi-half: deep hashing that maximises the entropy of each bit (Li and van Gemert, AAAI 2021).

    In training, each bit is +1 for exactly the upper half of a batch.
    The batch's halves are paired off, and the loss is the mean of (cos(B_i, B_j) − cos(x_i, x_j))², on the
    features as stored. Its gradient passes straight from the codes B to the outputs U, and the mean of
    γ(U − B)²/2 pulls U towards B. New items take the sign of U. It was published on frozen features.
    Unlike the release, the head is given centred features.
    """

    title = "Bi-half"
    standing = Standing.FROZEN
    citation = "bihalf"
    optimiser = SGD(momentum=0.9)
    whole_batches = True
    search_space: ClassVar[dict[str, list[Any]]] = {"gamma": [1, 3, 6]}

    epochs: Count = 300
    batch_size: BatchSize = 32
    rate: Positive = 1e-4
    weight_decay: NonNegative = 5e-4
    hidden: Width = 0
    gamma: NonNegative = 6.0

    def _batches(self, training: Training) -> Sequence[Tensor]:
        """An odd item would have no partner, so it is left out."""
        return [rows[:-1] if rows.numel() % 2 else rows for rows in super()._batches(training)]

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Loss:
        relaxed, features, half = outputs[0], batch.features[0], len(batch.rows) // 2
        upper_half = relaxed.detach().topk(half, dim=0, sorted=False).indices
        codes = torch.full_like(relaxed, -1).scatter_(0, upper_half, 1)
        straight_through = codes + (relaxed - relaxed.detach())
        found, wanted = (torch.cosine_similarity(*rows.chunk(2)) for rows in (straight_through, features))
        return {
            "pairs": mean_square(found, wanted),
            "quantisation": self.gamma / 2 * mean_square(relaxed, codes),
        }

    def _rate(self, epoch: float) -> float:
        return self.rate / 10 ** (epoch // RATE_EPOCHS)

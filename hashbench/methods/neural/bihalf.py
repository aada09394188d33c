"""Bi-half."""

from collections.abc import Sequence
from typing import Any, ClassVar

from hashbench.methods.base import Standing
from hashbench.methods.neural.base import Batch, BatchSize, NeuralHasher, Training, Width
from hashbench.methods.neural.losses import WrittenOut, unit_rows
from hashbench.methods.neural.optimisers import SGD
from hashbench.methods.neural.pytorch import Tensor, torch
from hashbench.methods.parameters import Count, NonNegative, Positive

RATE_EPOCHS = 120  # after each so many, the rate falls tenfold


class BiHalf(NeuralHasher):
    """Li and van Gemert, AAAI 2021. In training, each bit is +1 for exactly the upper half of a batch.

    The batch's halves are paired off, and the loss is the mean of (cos(B_i, B_j) − cos(x_i, x_j))², on the
    features as stored. Its gradient passes straight from the codes B to the outputs U, which γ(U − B)/(bK)
    also pulls towards B. New items take the sign of U. It was published on frozen features.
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

    def _prepare(self, training: Training) -> None:
        self.directions = unit_rows(training.tensor(training.features[0]))

    def _batches(self, training: Training) -> Sequence[Tensor]:
        rows = torch.stack(tuple(super()._batches(training)))
        rows = rows[:, : rows.shape[1] // 2 * 2]  # an odd item has no partner
        first, second = (
            self.directions.index_select(0, rows.flatten()).unflatten(0, rows.shape).chunk(2, dim=1)
        )
        self.targets = (first * second).sum(dim=2, keepdim=True).repeat(1, 2, 1).unbind()
        return rows.unbind()

    def _loss(self, outputs: list[Tensor], batch: Batch) -> WrittenOut:
        relaxed, half = outputs[0].detach(), len(batch.rows) // 2
        codes = torch.full_like(relaxed, -1).scatter_(0, relaxed.topk(half, dim=0, sorted=False).indices, 1)
        partners = codes.roll(half, 0)
        found = (codes * partners).mean(dim=1, keepdim=True)
        errors = found - self.targets[batch.step]
        of_pairs = partners.addcmul_(found, codes, value=-1).mul_(errors)
        gradient = (relaxed - codes).mul_(self.gamma).add_(of_pairs, alpha=4).div_(codes.numel())
        return WrittenOut([gradient], lambda: errors.square().mean())

    def _rate(self, epoch: float) -> float:
        return self.rate / 10 ** (epoch // RATE_EPOCHS)

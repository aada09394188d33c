"""Terms that several losses share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from hashbench.methods.neural.pytorch import Tensor, torch

SHORTEST = 1e-12
STORED_BLOCK = 1024  # rows at a time, whose products with a batch stay in the processor's cache


class WrittenOut(NamedTuple):
    """A loss whose gradients are worked out by hand, which spares a step autograd and the loss's value."""

    gradients: Sequence[Tensor]  # at each view's outputs
    value: Callable[[], Tensor]


def unit_rows(rows: Tensor) -> Tensor:
    """Scaled to length 1, along the last axis."""
    return rows * torch.linalg.vector_norm(rows, dim=-1, keepdim=True).clamp_min(SHORTEST).reciprocal()


def cosines(first: Tensor, second: Tensor) -> Tensor:
    """Between each row of one and each row of the other."""
    return unit_rows(first) @ unit_rows(second).mT


class StoredOutputs:
    """F, the outputs last seen for all training items, and the likelihood of a batch's outputs U beside them:

        Σ log(1 + exp Θ) − SΘ,   where Θ = UFᵀ/2, and S_ij = 1 if items i and j share a label.

    S is never formed. SF needs only the sum of F over the items of each distinct set of labels.
    """

    def __init__(self, outputs: Tensor, labels: Tensor) -> None:
        self.outputs = outputs
        self._label_sets, self._set_of = labels.unique(dim=0, return_inverse=True)
        self._sums = outputs.new_zeros(len(self._label_sets), outputs.shape[1], dtype=torch.float64)
        self._sums.index_add_(0, self._set_of, outputs.double())

    def write(self, rows: Tensor, outputs: Tensor) -> None:
        """Replace some distinct rows."""
        change = outputs.double() - self.outputs.index_select(0, rows)
        self._sums.index_put_((self._set_of.index_select(0, rows),), change, accumulate=True)
        self.outputs.index_copy_(0, rows, outputs)

    def total(self) -> Tensor:
        """1ᵀF."""
        return self._sums.sum(0).float()

    def likelihood(self, outputs: Tensor, labels: Tensor) -> WrittenOut:
        """For a batch with these outputs and labels."""
        halves, blocks = outputs / 2, self.outputs.split(STORED_BLOCK)
        similar = labels.mm(self._label_sets.t()).clamp_max_(1).mm(self._sums.float())
        gradient = -similar
        for block in blocks:
            gradient.addmm_(halves.mm(block.t()).sigmoid_(), block)

        def value() -> Tensor:
            unlike = sum(torch.nn.functional.softplus(halves @ block.T).sum() for block in blocks)
            return unlike - (halves * similar).sum()

        return WrittenOut([gradient.div_(2)], value)

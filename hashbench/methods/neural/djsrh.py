"""Deep joint-semantics reconstructing hashing."""

from itertools import combinations
from math import sqrt
from typing import Any, ClassVar

from hashbench.methods.base import Standing
from hashbench.methods.neural.base import BatchSize, NeuralHasher
from hashbench.methods.neural.batches import Batch
from hashbench.methods.neural.learner import Loss
from hashbench.methods.neural.losses import mean_square, unit_rows
from hashbench.methods.neural.optimisers import SGD
from hashbench.methods.neural.pytorch import Tensor, torch
from hashbench.methods.parameters import Count, NonNegative, Positive, Share


class AffinityHasher(NeuralHasher):
    """What DJSRH and JDSH share: cosines between codes are fitted to the features' affinities."""

    standing = Standing.FROZEN
    cross_modal = True
    min_views = 2
    optimiser = SGD(momentum=0.9)
    whole_batches = True

    batch_size: BatchSize = 32
    rate: Positive = 0.01
    weight_decay: NonNegative = 5e-4

    def _codes(self, outputs: list[Tensor], batch: Batch) -> list[Tensor]:
        """Each view's tanh(√epoch outputs), scaled to length 1, so that inner products are cosines."""
        return [unit_rows((sqrt(batch.epoch + 1) * each).tanh()) for each in outputs]

    def _affinities(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """A₁ and A₂: 2 cos − 1 between the features as stored. A₂ is the mean over all later views."""
        first, *others = (2 * rows @ rows.T - 1 for rows in map(unit_rows, batch.features))
        return first, torch.stack(others).mean(dim=0)


class DJSRH(AffinityHasher):
    """Deep joint-semantics reconstructing hashing (Su, Zhong and Zhang, ICCV 2019).

    With A = βA₁ + (1 − β)A₂ from the views' affinities in a batch of b,

        T = μ[(1 − η)A + ηAA/b],   loss = λ₁‖cos(U, U) − T‖² + ‖cos(U, V) − T‖² + λ₂‖cos(V, V) − T‖², over b².

    The defaults are the authors' for Wiki, with the image view first. MLPs of 512 units stand in for AlexNet
    and a text layer of 4,096. Any further views share the second's weights.
    """

    citation = "djsrh"
    search_space: ClassVar[dict[str, list[Any]]] = {"beta": [0.3, 0.6, 0.9]}

    epochs: Count = 200
    beta: Share = 0.3
    eta: Share = 0.4
    mu: Positive = 1.5
    lambda1: NonNegative = 0.3
    lambda2: NonNegative = 0.3

    def _target(self, batch: Batch) -> Tensor:
        first, second = self._affinities(batch)
        joint = self.beta * first + (1 - self.beta) * second
        return self.mu * ((1 - self.eta) * joint + self.eta / len(joint) * (joint @ joint))

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Loss:
        codes, target = self._codes(outputs, batch), self._target(batch)
        first, *others = (mean_square(u @ u.T, target) for u in codes)
        return {
            "within views": self.lambda1 * first + self.lambda2 * sum(others),
            "across views": sum(mean_square(u @ v.T, target) for u, v in combinations(codes, 2)),
        }

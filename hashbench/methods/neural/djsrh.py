"""Deep joint-semantics reconstructing hashing."""

from collections.abc import Sequence
from math import sqrt
from typing import Any, ClassVar

from hashbench.methods.base import Standing
from hashbench.methods.neural.base import Batch, BatchSize, NeuralHasher, Training
from hashbench.methods.neural.losses import SHORTEST, WrittenOut, unit_rows
from hashbench.methods.neural.optimisers import SGD
from hashbench.methods.neural.pytorch import Tensor, torch
from hashbench.methods.parameters import Count, NonNegative, Positive, Share

STEPS_AT_ONCE = 16  # whose targets are worked out together, within the processor's cache


class AffinityHasher(NeuralHasher):
    """What DJSRH and JDSH share. The cosines C between all the codes of a batch are fitted to a target T:

    Σ W(C − T)² − RC,   where the codes are tanh(√epoch outputs), and W, T and R are symmetric.
    """

    standing = Standing.FROZEN
    cross_modal = True
    min_views = 2
    optimiser = SGD(momentum=0.9)
    whole_batches = True

    batch_size: BatchSize = 32
    rate: Positive = 0.01
    weight_decay: NonNegative = 5e-4

    def _targets(self, affinities: Tensor) -> Tensor:
        """From 2 cos − 1 between the features as stored. That is views by batches by items by items."""
        raise NotImplementedError

    def _terms(self, n_views: int, size: int, like: Tensor) -> tuple[Tensor, Tensor | None]:
        """The weights W and the reward R for batches of `size` items, shaped as by `view_pairs`."""
        raise NotImplementedError

    def _prepare(self, training: Training) -> None:
        self.directions = [unit_rows(training.tensor(rows)) for rows in training.features]
        size = min(self.batch_size, len(training.labels))
        self.weights, self.reward = self._terms(len(self.directions), size, training.labels)

    def _batches(self, training: Training) -> Sequence[Tensor]:
        batches = super()._batches(training)
        self.targets: list[Tensor] = []
        for rows in torch.stack(tuple(batches)).split(STEPS_AT_ONCE):
            features = [
                view.index_select(0, rows.flatten()).unflatten(0, rows.shape) for view in self.directions
            ]
            affinities = torch.stack([view @ view.mT for view in features]).mul_(2).sub_(1)
            self.targets += self._targets(affinities).unsqueeze(2).unbind()
        return batches

    def _loss(self, outputs: list[Tensor], batch: Batch) -> WrittenOut:
        n_views, size, sharpness = len(outputs), len(batch.rows), sqrt(batch.epoch + 1)
        codes = torch.cat([each.detach() for each in outputs]).mul_(sharpness).tanh_()
        lengths = torch.linalg.vector_norm(codes, dim=1, keepdim=True).clamp_min_(SHORTEST)
        directions = codes / lengths
        found = directions.mm(directions.t()).view(n_views, size, n_views, size)
        errors = found - self.targets[batch.step]
        slopes = errors * self.weights
        if self.reward is not None:
            slopes.sub_(self.reward, alpha=0.5)
        # Back through the cosines, the scaling to length 1, and tanh.
        pull = slopes.view(len(codes), -1).mm(directions)
        pull.addcmul_((pull * directions).sum(1, keepdim=True), directions, value=-1)
        gradient = torch.ops.aten.tanh_backward.default(pull.div_(lengths).mul_(4 * sharpness), codes)

        def value() -> Tensor:
            return (self.weights * errors**2).sum() - (
                0 if self.reward is None else (self.reward * found).sum()
            )

        return WrittenOut(gradient.chunk(n_views), value)


def view_pairs(within: list[float], across: float, like: Tensor) -> Tensor:
    """A number for each pair of views, to multiply an array of views by items by views by items."""
    weights = like.new_full((len(within), len(within)), across)
    weights.diagonal().copy_(like.new_tensor(within))
    return weights[:, None, :, None]


class DJSRH(AffinityHasher):
    """Su, Zhong and Zhang, ICCV 2019. With A = βA₁ + (1 − β)A₂ from the views' affinities in a batch of b,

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

    def _targets(self, affinities: Tensor) -> Tensor:
        joint = self.beta * affinities[0] + (1 - self.beta) * affinities[1:].mean(dim=0)
        return self.mu * ((1 - self.eta) * joint + self.eta / joint.shape[-1] * (joint @ joint))

    def _terms(self, n_views: int, size: int, like: Tensor) -> tuple[Tensor, Tensor | None]:
        within = [self.lambda1] + [self.lambda2] * (n_views - 1)
        return view_pairs(within, 1 / 2, like) / size**2, None  # each pair of views comes twice

"""The update rules.

They call PyTorch's fused kernels directly. `torch.optim` takes seconds to import, and on networks this small
its bookkeeping costs more than the update.
"""

from dataclasses import dataclass
from typing import Literal

from hashbench.methods.neural.networks import Gradients
from hashbench.methods.neural.pytorch import Tensor, torch

_LONG_AGO = 1e6  # steps, after which Adam's bias correction is 1


@dataclass(frozen=True)
class SGD:
    """Stochastic gradient descent. `rate` and `weight_decay`, if given, stand in for the method's."""

    momentum: float = 0.0
    rate: float | None = None
    weight_decay: float | None = None

    def start(self, weights: Tensor) -> list[Tensor]:
        """What it remembers of one tensor."""
        return [torch.zeros_like(weights)]

    def step(
        self,
        weights: list[Tensor],
        gradients: list[Tensor],
        kept: list[list[Tensor]],
        rate: float,
        decay: float,
    ) -> None:
        """Change `weights` in place."""
        torch._fused_sgd_(
            weights,
            gradients,
            [velocity for (velocity,) in kept] if self.momentum else [],
            lr=rate if self.rate is None else self.rate,
            weight_decay=decay if self.weight_decay is None else self.weight_decay,
            momentum=self.momentum,
            dampening=0.0,
            nesterov=False,
            maximize=False,
            is_first_step=False,
        )


@dataclass(frozen=True)
class Adam:
    """Adam, by default as in PyTorch."""

    betas: tuple[float, float] = (0.9, 0.999)
    epsilon: float = 1e-8
    decoupled_decay: bool = False  # AdamW
    bias_correction: bool = True
    clip: Literal["each", "together"] | None = None  # gradients, to length 1

    def start(self, weights: Tensor) -> list[Tensor]:
        """What it remembers of one tensor."""
        steps = torch.tensor(0.0 if self.bias_correction else _LONG_AGO, device=weights.device)
        return [torch.zeros_like(weights), torch.zeros_like(weights), steps]

    def step(
        self,
        weights: list[Tensor],
        gradients: list[Tensor],
        kept: list[list[Tensor]],
        rate: float,
        decay: float,
    ) -> None:
        """Change `weights` in place."""
        if self.clip:
            lengths = torch.stack(torch._foreach_norm(gradients))
            if self.clip == "together":
                lengths = lengths.norm().expand(len(gradients))
            gradients = [
                gradient * (1 / length) if length > 1 else gradient
                for gradient, length in zip(gradients, lengths.tolist(), strict=True)
            ]
        means, squares, steps = map(list, zip(*kept, strict=True))
        torch._foreach_add_(steps, 1)
        (torch._fused_adamw_ if self.decoupled_decay else torch._fused_adam_)(
            weights,
            gradients,
            means,
            squares,
            [],
            steps,
            lr=rate,
            beta1=self.betas[0],
            beta2=self.betas[1],
            weight_decay=decay,
            eps=self.epsilon,
            amsgrad=False,
            maximize=False,
        )


class Descent:
    """Some tensors, each group under its own rule."""

    def __init__(self, groups: list[tuple[SGD | Adam, list[Tensor]]], weight_decay: float) -> None:
        self._weight_decay = weight_decay
        # The kernels are handed aliases that autograd does not watch.
        self._groups = [
            (rule, [(id(tensor), tensor.detach(), rule.start(tensor)) for tensor in tensors])
            for rule, tensors in groups
        ]

    def step(self, gradients: Gradients, rate: float) -> None:
        """Move the tensors that have gradients. One that is used twice has two."""
        totals: dict[int, Tensor] = {}
        for tensor, gradient in gradients:
            key = id(tensor)
            totals[key] = totals[key] + gradient if key in totals else gradient
        for rule, members in self._groups:
            moved = [
                (weights, _laid_out_as(weights, totals[key]), kept)
                for key, weights, kept in members
                if key in totals
            ]
            if moved:
                weights, slopes, kept = map(list, zip(*moved, strict=True))
                rule.step(weights, slopes, kept, rate, self._weight_decay)


def _laid_out_as(tensor: Tensor, gradient: Tensor) -> Tensor:
    """The fused kernels walk through memory, and ignore strides."""
    return gradient if gradient.stride() == tensor.stride() else torch.empty_like(tensor).copy_(gradient)

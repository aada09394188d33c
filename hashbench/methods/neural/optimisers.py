"""Settings for `torch.optim`, which a method can name without importing PyTorch.

Each is called as an optimiser's class is, and builds that optimiser.
"""

from dataclasses import dataclass
from typing import Any, Literal

from hashbench.methods.neural.pytorch import Optimiser, Tensor, torch

_LONG_AGO = 1e6  # steps, after which Adam's bias correction is 1


@dataclass(frozen=True)
class SGD:
    """Stochastic gradient descent."""

    momentum: float = 0.0

    def __call__(self, parameters: list[Tensor], lr: float, weight_decay: float) -> Optimiser:
        """Build the optimiser."""
        return torch.optim.SGD(parameters, lr, self.momentum, weight_decay=weight_decay)


@dataclass(frozen=True)
class Adam:
    """Adam, by default as in PyTorch."""

    betas: tuple[float, float] = (0.9, 0.999)
    epsilon: float = 1e-8
    decoupled_decay: bool = False  # AdamW
    bias_correction: bool = True
    clip: Literal["each", "together"] | None = None  # gradients, to length 1

    def __call__(self, parameters: list[Tensor], lr: float, weight_decay: float) -> Optimiser:
        """Build the optimiser."""
        kind = torch.optim.AdamW if self.decoupled_decay else torch.optim.Adam
        optimiser = kind(parameters, lr, self.betas, self.epsilon, weight_decay, fused=True)
        if not self.bias_correction:
            _start_long_ago(optimiser)
        if self.clip:
            optimiser.register_step_pre_hook(self._clip)
        return optimiser

    def _clip(self, optimiser: Optimiser, *_: Any) -> None:
        tensors = optimised_tensors(optimiser)
        for clipped in tensors if self.clip == "each" else [tensors]:
            torch.nn.utils.clip_grad_norm_(clipped, 1.0)


def optimised_tensors(optimiser: Optimiser) -> list[Tensor]:
    """The tensors of all its groups, in order."""
    return [tensor for group in optimiser.param_groups for tensor in group["params"]]


def _start_long_ago(adam: Optimiser) -> None:
    """Switch off Adam's bias correction, by resuming it from a step at which that has faded."""
    state = {
        number: {"step": _LONG_AGO, "exp_avg": torch.zeros_like(each), "exp_avg_sq": torch.zeros_like(each)}
        for number, each in enumerate(optimised_tensors(adam))
    }
    adam.load_state_dict(adam.state_dict() | {"state": state})

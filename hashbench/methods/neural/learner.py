"""What a fit trains, and one step of gradient descent on it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from inspect import Parameter, signature
from operator import add
from typing import Any, TypeAlias

from hashbench.methods.neural.networks import start_training
from hashbench.methods.neural.optimisers import optimised_tensors
from hashbench.methods.neural.pytorch import Device, Module, Optimiser, Schedule, Tensor, torch

Loss: TypeAlias = "Tensor | Mapping[str, Tensor | float]"  # one number, or named terms that add up to it


def gather_parameters(values: Iterable[object], device: Device) -> list[Tensor]:
    """Move the networks and tensors among `values` to the device, and return those that can be trained.

    Lists, tuples and dicts are searched too. Layers may be shared, and each tensor is returned once.
    """
    parameters: list[Tensor] = []
    for value in _contents(values):
        if isinstance(value, torch.nn.Module):
            start_training(value.to(device))
            parameters += value.parameters()  # the frozen too, which a loss may thaw later
        elif isinstance(value, torch.Tensor):
            value.data = value.data.to(device)
            if isinstance(value, torch.nn.Parameter) or (value.requires_grad and value.is_leaf):
                parameters.append(value)
    return list(dict.fromkeys(parameters))


def _contents(values: Iterable[object]) -> Iterator[object]:
    for value in values:
        if isinstance(value, dict | list | tuple):
            yield from _contents(value.values() if isinstance(value, dict) else value)
        else:
            yield value


class Learner:
    """The heads, with the optimisers that train them, any backbones, and whatever else the loss holds."""

    def __init__(
        self,
        heads: list[Module],
        parameters: list[Tensor],
        optimisers: Sequence[Optimiser],
        of_backbones: Optimiser | None = None,
    ) -> None:
        self.heads, self.optimisers = heads, [*optimisers, *filter(None, [of_backbones])]
        self.own_parameters = parameters  # of the heads and the loss
        optimised = [tensor for each in self.optimisers for tensor in optimised_tensors(each)]
        self.parameters = list(dict.fromkeys(parameters + optimised))
        self.schedule: Schedule | None = None
        self.without_gradient = list(heads)  # so far
        self._needing_closure = [each for each in optimisers if _requires_closure(each)]
        self._first_rates = [[group["lr"] for group in each.param_groups] for each in self.optimisers]

    def scale_rate(self, factor: float, *, of_backbones: bool = False) -> None:
        """Set the rates of the first optimiser, or of the backbones', to a multiple of their first ones."""
        which = -1 if of_backbones else 0
        for group, first in zip(self.optimisers[which].param_groups, self._first_rates[which], strict=True):
            group["lr"] = first * factor

    def state(self) -> dict[str, Any]:
        """Return what `resume` needs, apart from the weights."""
        return {
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
            "schedule": self.schedule and self.schedule.state_dict(),
            "without_gradient": self.without_gradient,
        }

    def resume(self, state: dict[str, Any]) -> None:
        """Go on from an earlier learner's `state`. Any scheduler must be in place."""
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        if self.schedule:
            self.schedule.load_state_dict(state["schedule"])
        self.without_gradient = state["without_gradient"]

    def advance_schedule(self, loss: float) -> None:
        """Step the scheduler, if there is one. One that waits for a plateau watches the training loss."""
        if isinstance(self.schedule, torch.optim.lr_scheduler.ReduceLROnPlateau):
            self.schedule.step(loss)
        elif self.schedule is not None:
            self.schedule.step()

    def step(self, loss_of_batch: Callable[[], Loss]) -> tuple[float, dict[str, float]]:
        """Descend once, and return the loss and its named terms as they were before."""
        loss, terms = self._differentiate(loss_of_batch)
        if self.without_gradient:
            self.without_gradient = [head for head in self.without_gradient if not _has_gradient(head)]
        for optimiser in self.optimisers:
            if optimiser in self._needing_closure:
                optimiser.step(lambda: self._differentiate(loss_of_batch)[0])
            else:
                optimiser.step()
        return loss, terms

    def _differentiate(self, loss_of_batch: Callable[[], Loss]) -> tuple[float, dict[str, float]]:
        # Freed any sooner, the old gradients' memory goes back to the system, and is slow to get again.
        old_gradients = [parameter.grad for parameter in self.parameters]
        for parameter in self.parameters:
            parameter.grad = None
        found = loss_of_batch()
        del old_gradients
        terms = found if isinstance(found, Mapping) else {}
        loss = reduce(add, terms.values() or [0.0]) if terms is found else found
        if isinstance(loss, torch.Tensor) and loss.numel() != 1:
            raise ValueError(f"the loss has shape {tuple(loss.shape)}, and must be one number. Take its mean")
        # A batch with nothing to learn from, such as one with no triplet, may give a constant.
        if isinstance(loss, torch.Tensor) and loss.requires_grad:
            loss.backward()
        return _number(loss), {name: _number(term) for name, term in terms.items()}


def _number(value: Any) -> float:
    return float(value.item() if isinstance(value, torch.Tensor) else value)


def _requires_closure(optimiser: Optimiser) -> bool:
    """Whether it evaluates the loss again within a step, as L-BFGS does."""
    closure = signature(optimiser.step).parameters.get("closure")
    return closure is not None and closure.default is Parameter.empty


def _has_gradient(head: Module) -> bool:
    return any(weights.grad is not None and weights.grad.any() for weights in head.parameters())

"""PyTorch, imported at its first use, so that methods are listed and indexes searched without it."""

from typing import TYPE_CHECKING, Any

__all__ = ["Device", "Module", "Optimiser", "Schedule", "Tensor", "torch"]


class _OnFirstUse:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # such as a debugger or pickle asks for
            raise AttributeError(name)
        import torch

        vars(self)[name] = getattr(torch, name)
        return vars(self)[name]


if TYPE_CHECKING:
    import torch
    from torch import Tensor
    from torch import device as Device
    from torch.nn import Module
    from torch.optim import Optimizer as Optimiser
    from torch.optim.lr_scheduler import LRScheduler as Schedule
else:
    torch = _OnFirstUse()
    Device = Module = Optimiser = Schedule = Tensor = Any

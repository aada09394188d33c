"""A user's tensors and networks as plain values, so that a model that holds them is saved without pickle.

Reading builds only tensors, and networks whose classes are already defined. A file cannot bring code.
"""

import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from operator import attrgetter
from typing import Any

from hashbench.core.errors import InputError
from hashbench.methods.neural.pytorch import Module, torch


def torch_parts(value: Any) -> dict[str, Any] | None:
    """What one of PyTorch's objects is made of, which may hold more of them. None for anything else."""
    if "torch" not in sys.modules:
        return None
    if isinstance(value, torch.Tensor):
        return {"tensor": value.numpy(force=True), "is_parameter": isinstance(value, torch.nn.Parameter)}
    if isinstance(value, torch.nn.Module):
        state = {name: part for name, part in value.__getstate__().items() if not isinstance(part, set)}
        return {"module": type(value).__module__, "class": type(value).__qualname__, "state": state}
    if isinstance(value, torch.device):
        return {"device": "cpu"}
    name = getattr(value, "__name__", "")
    return {"activation": name} if name and _activation(name) is value else None


def from_torch_parts(parts: dict[str, Any]) -> Any:
    """The object again, on the processor."""
    if find_spec("torch") is None:
        raise InputError('it holds a PyTorch network. In the checkout, run: pip install ".[neural]"')
    match parts:
        case {"tensor": array, "is_parameter": is_parameter}:
            tensor = torch.tensor(array)
            return torch.nn.Parameter(tensor, tensor.is_floating_point()) if is_parameter else tensor
        case {"module": module, "class": name, "state": state}:
            network = object.__new__(_network_class(module, name))
            torch.nn.Module.__init__(network)
            network.__setstate__(vars(network) | state)
            return network
        case {"activation": name}:
            return _activation(name)
    return torch.device("cpu")


def _activation(name: str) -> Any:
    """A function that a layer may hold as an attribute."""
    if name in ("tanh", "sigmoid"):
        return getattr(torch, name)
    return (
        getattr(torch.nn.functional, name) if name in ("relu", "gelu", "silu", "elu", "leaky_relu") else None
    )


def _network_class(module: str, name: str) -> type[Module]:
    known = [kind for kind in descendants(torch.nn.Module) if kind.__qualname__ == name]
    with suppress(KeyError, AttributeError):
        if (exact := attrgetter(name)(sys.modules[module])) in known:
            return exact
    # A user's file has one module name as a plugin, and another when it is imported.
    if own := [kind for kind in known if not kind.__module__.startswith("torch.")]:
        return own[-1]
    raise InputError(
        f"it holds a network of the class {name}. Define that at the top level of the method's file."
    )


def descendants(kind: type[Any]) -> Iterator[type[Any]]:
    """Yield each subclass that has been imported. Only these may be built from a file."""
    for child in kind.__subclasses__():
        yield child
        yield from descendants(child)

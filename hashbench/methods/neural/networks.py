"""The usual head, and the hash function that a trained head becomes."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Matrix, Singles
from hashbench.core.transforms import Affine, Chain, Transform
from hashbench.methods.neural.pytorch import Module, Tensor, torch


def perceptron(*widths: int, dropout: float = 0.0) -> "torch.nn.Sequential":
    """Linear layers with a ReLU between each two.

    A width of 0 leaves that layer out. `dropout` acts on the first hidden layer.
    """
    first, *others = (torch.nn.Linear(*shape) for shape in pairwise(width for width in widths if width))
    network = torch.nn.Sequential(first)
    for layer in others:
        network.append(torch.nn.ReLU(inplace=True))
        if dropout and layer is others[0]:
            network.append(torch.nn.Dropout(dropout))
        network.append(layer)
    return network


def start_training(network: Module) -> None:
    """Put a network in training mode, but for the layers that its maker put in evaluation mode."""
    frozen = [layer for layer in network.modules() if not layer.training]
    network.train()  # which a network may override, to freeze layers of its own
    for layer in frozen:
        layer.training = False


@contextmanager
def evaluating(network: Module) -> Iterator[None]:
    """A block in which a network is in evaluation mode, and keeps no gradients."""
    modes = {layer: layer.training for layer in network.modules()}
    network.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        for layer, mode in modes.items():
            layer.training = mode


def hash_function(head: Module, n_bits: int, some_inputs: Tensor) -> Transform:
    """A copy of a head as it now stands, in evaluation mode, which gives its first `n_bits` outputs.

    A sequence of simple layers becomes NumPy arrays, so that it can be searched without PyTorch.
    """
    with evaluating(head):
        expected = as_array(head(some_inputs)[:, :n_bits])
        arrays = _as_arrays(head, n_bits)
        # A hook can make a simple layer do anything, and only the outputs show it.
        rounding = 1e-2 * np.abs(expected).max()
        if arrays and np.allclose(arrays(as_array(some_inputs)), expected, rtol=0, atol=rounding):
            return arrays
        return TorchNetwork(deepcopy(head).cpu(), n_bits)


def _as_arrays(head: Module, n_bits: int) -> Chain | None:
    """The same map in NumPy, or None unless it is made of the layers that the built-in heads have."""
    nn = torch.nn
    layers: list[Any] = list(head) if type(head) is nn.Sequential else [head]
    steps: list[Transform] = []
    for layer in layers:
        last = steps[-1] if steps else None
        if type(layer) is nn.Linear:
            bias = np.zeros(layer.out_features, np.float32) if layer.bias is None else as_array(layer.bias)
            steps.append(Affine(as_array(layer.weight.T), -bias))
        elif type(layer) is nn.ReLU:
            steps.append(Rectifier())
        elif type(layer) is nn.BatchNorm1d and layer.track_running_stats and isinstance(last, Affine):
            steps[-1] = _normalised(last, layer)
        elif type(layer) is not nn.Dropout:
            return None
    if not steps or not isinstance(last := steps.pop(), Affine):
        return None
    return Chain((*steps, Affine(last.weights[:, :n_bits].copy(), np.asarray(last.offset)[:n_bits])))


def _normalised(linear: Affine, norm: Any) -> Affine:
    """A linear layer with the batch normalisation that follows it folded in."""
    scale, shift = (as_array(norm.weight), as_array(norm.bias)) if norm.affine else (1, 0)
    gain = scale / np.sqrt(as_array(norm.running_var) + norm.eps)
    return Affine(linear.weights * gain, (linear.offset + as_array(norm.running_mean)) * gain - shift)


@dataclass(frozen=True)
class NetworkInput(Transform):
    """Centred columns, over one number: the root mean square of the centred training entries."""

    means: Singles
    scale: float

    @classmethod
    def fitted(cls, features: Matrix) -> "NetworkInput":
        """From the training rows."""
        means = features.mean(axis=0, dtype=np.float64).astype(np.float32)
        centred = features - means
        mean_square = np.einsum("ij,ij->", centred, centred, dtype=np.float64) / centred.size
        return cls(means, float(np.sqrt(mean_square)) or 1.0)

    def __call__(self, features: Matrix) -> Singles:
        centred = features - self.means
        centred /= self.scale
        return centred


@dataclass(frozen=True)
class Rectifier(Transform):
    """ReLU."""

    def __call__(self, features: Matrix) -> Singles:
        return np.maximum(features, 0)


@dataclass(frozen=True)
class TorchNetwork(Transform):
    """A user's network, which PyTorch runs on the processor."""

    network: Module
    n_outputs: int

    def __call__(self, features: Matrix) -> Singles:
        with torch.no_grad():
            return as_array(self.network(torch.tensor(features))[:, : self.n_outputs])


def as_array(tensor: Tensor) -> NDArray[Any]:
    """A copy, which later steps of training leave alone."""
    return np.array(tensor.numpy(force=True), order="C")

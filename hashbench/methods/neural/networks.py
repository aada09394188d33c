"""Heads: running them forwards and backwards, and keeping them once they are trained."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise
from math import sqrt
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Matrix, Singles
from hashbench.core.transforms import Affine, Chain, Transform
from hashbench.methods.neural.pytorch import Module, Tensor, torch

Gradients: TypeAlias = list[tuple[Tensor, Tensor]]  # each trained tensor with its gradient
Backward: TypeAlias = Callable[[Tensor], Gradients]  # from the gradient at a head's outputs


class Perceptron:
    """Linear layers with a ReLU between each two, which start as PyTorch's do.

    Its backward pass is written out, since at this size autograd's bookkeeping costs as much as the products.
    Once trained it runs on NumPy alone.
    """

    def __init__(self, *widths: int, dropout: float = 0.0) -> None:
        """A width of 0 leaves that layer out. `dropout` acts on the first hidden layer."""
        self.dropout = dropout
        self.layers = [_layer(*shape) for shape in pairwise(width for width in widths if width)]

    def move_to(self, device: str) -> list[Tensor]:
        """Return the tensors to train."""
        self.layers = [(weights.to(device), bias.to(device)) for weights, bias in self.layers]
        return [tensor for layer in self.layers for tensor in layer]

    def run(self, inputs: Tensor) -> tuple[Tensor, Backward]:
        """As in training."""
        seen = [inputs]  # by each layer
        for depth, (weights, bias) in enumerate(self.layers[:-1]):
            hidden = torch.addmm(bias, seen[-1], weights).relu_()
            seen.append(
                hidden.mul_(dropout_mask(hidden, self.dropout)) if self.dropout and not depth else hidden
            )
        weights, bias = self.layers[-1]

        def backward(gradient: Tensor) -> Gradients:
            found = []
            for depth in reversed(range(len(seen))):
                weights, bias = self.layers[depth]
                rows = seen[depth]
                at_weights = rows.t().mm(gradient) if weights.is_contiguous() else gradient.t().mm(rows).t()
                found += [(weights, at_weights), (bias, gradient.sum(0))]
                if depth:
                    gradient = torch.ops.aten.threshold_backward.default(gradient.mm(weights.t()), rows, 0)
                if depth == 1 and self.dropout:
                    gradient /= 1 - self.dropout
            return found

        return torch.addmm(bias, seen[-1], weights), backward

    def transform(self, n_bits: int) -> Chain:
        """A copy of it as it now stands, which gives its first `n_bits` outputs."""
        steps: list[Transform] = []
        for weights, bias in self.layers[:-1]:
            steps += [Affine(as_array(weights), -as_array(bias)), Rectifier()]
        weights, bias = self.layers[-1]
        return Chain((*steps, Affine(as_array(weights[:, :n_bits]), -as_array(bias[:n_bits]))))


def _layer(n_inputs: int, n_outputs: int) -> tuple[Tensor, Tensor]:
    """Weights and biases. Products are quicker when the longer side of the weights runs along memory."""
    weights = (
        torch.empty(n_inputs, n_outputs) if n_outputs >= n_inputs else torch.empty(n_outputs, n_inputs).t()
    )
    bound = 1 / sqrt(n_inputs)
    return weights.uniform_(-bound, bound), torch.empty(n_outputs).uniform_(-bound, bound)


def dropout_mask(like: Tensor, share: float) -> Tensor:
    """0 for about that share of the entries. The rest keep the mean at 1."""
    return torch.rand_like(like).ge_(share).mul_(1 / (1 - share))


class ModuleHead:
    """Any `torch.nn.Module`, behind the calls of a Perceptron."""

    def __init__(self, network: Module) -> None:
        self._network = network.train()

    def move_to(self, device: str) -> list[Tensor]:
        """Return the tensors to train."""
        self._trained = [tensor for tensor in self._network.to(device).parameters() if tensor.requires_grad]
        return list(self._trained)

    def run(self, inputs: Tensor) -> tuple[Tensor, Backward]:
        """As in training."""
        outputs = self._network(inputs)

        def backward(gradient: Tensor) -> Gradients:
            if not outputs.requires_grad:
                return []
            found = torch.autograd.grad(outputs, self._trained, gradient, allow_unused=True)
            return [pair for pair in zip(self._trained, found, strict=True) if pair[1] is not None]

        return outputs.detach(), backward

    def transform(self, n_bits: int) -> "TorchNetwork":
        """A copy of it as it now stands, which gives its first `n_bits` outputs."""
        return TorchNetwork(deepcopy(self._network).cpu().eval(), n_bits)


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

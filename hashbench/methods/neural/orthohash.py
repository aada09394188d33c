"""OrthoHash."""

from typing import Any, ClassVar

from hashbench.core.transforms import Affine, Chain
from hashbench.methods.base import Standing
from hashbench.methods.neural.base import Batch, BatchSize, NeuralHasher, Training
from hashbench.methods.neural.losses import cosines
from hashbench.methods.neural.networks import Backward, Gradients, Perceptron, as_array
from hashbench.methods.neural.pytorch import Tensor, torch
from hashbench.methods.parameters import Count, NonNegative, Positive

FIRST_DEVIATION = 0.01  # of the last layer's weights
RATE_FALLS_AT = 0.8  # of the epochs


class OrthoHash(NeuralHasher):
    """Hoe et al., NeurIPS 2021. One cross-entropy, on the cosines between outputs and random class codes C:

        −Σ_k (Y_k / Σ Y) log softmax_k(s (cos(u, C) − mY)).

    Batch normalisation balances the bits. s is the release's 8, where the paper's supplement has √bits.
    A hidden layer stands in for AlexNet, and is trained at the full rate.
    """

    standing = Standing.FROZEN
    citation = "orthohash"
    supervised = True
    whole_batches = True
    search_space: ClassVar[dict[str, list[Any]]] = {"rate": [1e-4, 1e-3], "scale": [4, 8]}

    epochs: Count = 100
    batch_size: BatchSize = 256
    rate: Positive = 1e-4
    weight_decay: NonNegative = 5e-4
    scale: Positive = 8.0
    margin: NonNegative = 0.2

    def _head(self, position: int, n_inputs: int) -> Perceptron:
        return NormalisedPerceptron(n_inputs, self.hidden, self.n_bits)

    def _prepare(self, training: Training) -> None:
        self.class_codes = training.tensor(
            training.rng.choice([-1, 1], (training.labels.shape[1], self.n_bits))
        )

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Tensor:
        labels = batch.labels
        scores = self.scale * (cosines(outputs[0], self.class_codes) - self.margin * labels)
        return torch.nn.functional.cross_entropy(
            scores, labels / labels.sum(dim=1, keepdim=True).clamp_min(1)
        )

    def _rate(self, epoch: float) -> float:
        return self.rate / 10 if int(epoch) >= RATE_FALLS_AT * self.epochs else self.rate


class NormalisedPerceptron(Perceptron):
    """Its last layer has no bias, and is followed by batch normalisation."""

    def __init__(self, *widths: int) -> None:
        super().__init__(*widths)
        weights, bias = self.layers[-1]
        weights.normal_(std=FIRST_DEVIATION)
        bias.zero_()
        self.norm = torch.nn.BatchNorm1d(widths[-1])

    def move_to(self, device: str) -> list[Tensor]:
        """Return the tensors to train."""
        *trained, _bias = super().move_to(device)
        return [*trained, *self.norm.to(device).parameters()]

    def run(self, inputs: Tensor) -> tuple[Tensor, Backward]:
        """As in training."""
        linear, through_layers = super().run(inputs)
        outputs, norm = self.norm(linear.requires_grad_()), self.norm

        def backward(gradient: Tensor) -> Gradients:
            at_linear, at_gain, at_shift = torch.autograd.grad(
                outputs, [linear, norm.weight, norm.bias], gradient
            )
            return [*through_layers(at_linear), (norm.weight, at_gain), (norm.bias, at_shift)]

        return outputs.detach(), backward

    def transform(self, n_bits: int) -> Chain:
        """The running statistics fold into the last layer."""
        norm: Any = self.norm
        gain = norm.weight * (norm.running_var + norm.eps).rsqrt()
        last = Affine(as_array(self.layers[-1][0] * gain), as_array(norm.running_mean * gain - norm.bias))
        return Chain((*super().transform(n_bits).steps[:-1], last))

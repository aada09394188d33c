"""OrthoHash."""

from typing import Any, ClassVar

from hashbench.methods.base import Standing
from hashbench.methods.neural.base import BatchSize, NeuralHasher
from hashbench.methods.neural.batches import Batch, Training
from hashbench.methods.neural.losses import cosines
from hashbench.methods.neural.networks import perceptron
from hashbench.methods.neural.pytorch import Module, Tensor, torch
from hashbench.methods.parameters import Count, NonNegative, Positive

FIRST_DEVIATION = 0.01  # of the last layer's weights
RATE_FALLS_AT = 0.8  # of the epochs


class OrthoHash(NeuralHasher):
    """OrthoHash: deep hashing with a single cosine loss (Hoe et al., NeurIPS 2021).

    The loss is one cross-entropy, on the cosines between outputs and random class codes C:

        −Σ_k (Y_k / Σ Y) log softmax_k(s (cos(u, C) − mY)).

    Batch normalisation balances the bits. s is the release's 8, where the paper's supplement has √bits.
    A hidden layer stands in for AlexNet, and is trained at the full rate, where AlexNet has a tenth of it.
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

    def _head(self, position: int, n_inputs: int) -> Module:
        layers = perceptron(n_inputs, self.hidden, self.n_bits)
        layers[-1] = last = torch.nn.Linear(self.hidden or n_inputs, self.n_bits, bias=False)
        torch.nn.init.normal_(last.weight, std=FIRST_DEVIATION)
        return layers.append(torch.nn.BatchNorm1d(self.n_bits))

    def _prepare(self, training: Training) -> None:
        self.class_codes = training.tensor(training.rng.choice([-1, 1], (training.n_classes, self.n_bits)))

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Tensor:
        labels = batch.labels
        scores = self.scale * (cosines(outputs[0], self.class_codes) - self.margin * labels)
        return torch.nn.functional.cross_entropy(
            scores, labels / labels.sum(dim=1, keepdim=True).clamp_min(1)
        )

    def _rate(self, epoch: float) -> float:
        return self.rate / 10 if int(epoch) >= RATE_FALLS_AT * self.epochs else self.rate

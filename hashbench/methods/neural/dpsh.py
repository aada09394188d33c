"""Deep pairwise-supervised hashing."""

from typing import Annotated, Any, ClassVar

from pydantic import Field

from hashbench.methods.base import SampleSize, Standing
from hashbench.methods.neural.base import NeuralHasher
from hashbench.methods.neural.batches import Batch, Training
from hashbench.methods.neural.learner import Loss
from hashbench.methods.neural.losses import pairwise_likelihood
from hashbench.methods.neural.optimisers import SGD
from hashbench.methods.neural.pytorch import Tensor, torch
from hashbench.methods.parameters import Count, NonNegative, Positive

RATE_FALLS_AFTER = (50, 100)  # epochs, counted from 0


class DPSH(NeuralHasher):
    """Deep pairwise-supervised hashing (Li, Wang and Kang, IJCAI 2016).

    Inner products of outputs give the likelihood that items share a label.
    With U a batch's b outputs, and F those last seen for all n items, each step descends

        [Σ log(1 + exp Θ) − SΘ + λ‖U − sgn U‖²] / (bn),   Θ = UFᵀ/2.

    An MLP on frozen features stands in for the fine-tuned CNN. An epoch costs n², so a large set is sampled.
    """

    standing = Standing.FROZEN
    citation = "dpsh"
    supervised = True
    learns_codes = True
    optimiser = SGD()
    search_space: ClassVar[dict[str, list[Any]]] = {"rate": [0.05, 0.5], "quantisation": [10, 50]}

    sample_size: SampleSize = 10_000
    epochs: Count = 150
    rate: Positive = 0.05
    weight_decay: NonNegative = 1e-5
    quantisation: Annotated[NonNegative, Field(alias="lambda")] = 10.0

    def _prepare(self, training: Training) -> None:
        self.stored = torch.zeros(training.n_items, self.n_bits)  # F

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Loss:
        (found,) = outputs
        self.stored[batch.rows] = found.detach()
        n_pairs = len(found) * len(self.stored)
        return {
            "pairs": pairwise_likelihood(found, self.stored, batch) / n_pairs,
            "quantisation": self.quantisation / n_pairs * (found - found.detach().sign()).square().sum(),
        }

    def _rate(self, epoch: float) -> float:
        return self.rate / 10 ** sum(int(epoch) > after for after in RATE_FALLS_AFTER)

    def _learned_codes(self) -> Tensor:
        return self.stored

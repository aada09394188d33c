"""Deep cross-modal hashing."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from hashbench.methods.base import SampleSize, Standing
from hashbench.methods.neural.base import Batch, NeuralHasher, Training
from hashbench.methods.neural.losses import StoredOutputs, WrittenOut
from hashbench.methods.neural.optimisers import SGD, Adam
from hashbench.methods.neural.pytorch import Tensor, torch
from hashbench.methods.parameters import Count, NonNegative, Positive

LAST_RATE = 1e-6


class DCMH(NeuralHasher):
    """Jiang and Li, CVPR 2017. The views' networks take turns to fit each other's stored outputs F and G:

        Σ log(1 + exp Θ) − SΘ + γ(‖B − F‖² + ‖B − G‖²) + η(‖1ᵀF‖² + ‖1ᵀG‖²),   Θ = FGᵀ/2,  B = sgn(F + G).

    This has the release's optimiser, which under-trains a small head: see `dcmh-adam`. It has MLPs with
    default starting weights, and 200 epochs for 500. An epoch costs n², so a large set is sampled.
    """

    standing = Standing.FROZEN
    citation = "dcmh"
    supervised = True
    cross_modal = True
    min_views = 2
    learns_codes = True
    optimiser: ClassVar[SGD | Adam] = SGD()
    search_space: ClassVar[dict[str, list[Any]]] = {"eta": [0.01, 1], "gamma": [0.1, 1]}
    form: ClassVar[str] = "has its release's optimiser, which under-trains a small head; DCMH-adam does not"

    sample_size: SampleSize = 10_000
    epochs: Count = 200
    rate: Positive = 10**-1.5
    gamma: NonNegative = 1.0
    eta: NonNegative = 1.0

    def _prepare(self, training: Training) -> None:
        self.notes_.append(self.form)
        shape = len(training.inputs), len(training.labels), self.n_bits
        start = training.tensor(training.rng.standard_normal(shape))
        self.stored = [StoredOutputs(outputs, training.labels) for outputs in start]

    def _batches(self, training: Training) -> Sequence[Tensor]:
        """Each view in turn takes its steps, and each step draws its items afresh."""
        n_items = len(training.labels)
        size = min(self.batch_size, n_items)
        self.codes, self.steps_per_view = self._learned_codes(), n_items // size
        n_steps = len(self.stored) * self.steps_per_view
        drawn = np.array([training.rng.choice(n_items, size, replace=False) for _ in range(n_steps)])
        return torch.from_numpy(drawn).to(training.labels.device).unbind()

    def _views_of(self, batch: Batch) -> Sequence[int]:
        return [batch.step // self.steps_per_view]

    def _loss(self, outputs: list[Tensor], batch: Batch) -> WrittenOut:
        found, own = outputs[0].detach(), self.stored[self._views_of(batch)[0]]
        own.write(batch.rows, found)
        pairs = [other.likelihood(found, batch.labels) for other in self.stored if other is not own]
        rounding, imbalance = found - self.codes.index_select(0, batch.rows), own.total()
        n_pairs = len(found) * len(own.outputs)
        of_penalties = 2 * self.gamma * rounding + 2 * self.eta * imbalance

        def value() -> Tensor:
            penalties = self.gamma * rounding.square().sum() + self.eta * imbalance.square().sum()
            return sum((each.value() for each in pairs), penalties) / n_pairs

        return WrittenOut([sum((each.gradients[0] for each in pairs), of_penalties) / n_pairs], value)

    def _rate(self, epoch: float) -> float:
        return self.rate + (LAST_RATE - self.rate) * int(epoch) / self.epochs

    def _learned_codes(self) -> Tensor:
        return torch.stack([stored.outputs for stored in self.stored]).sum(dim=0).sign()


class DCMHAdam(DCMH):
    """DCMH's loss with Adam and a weak balance term, which suit a small head.

    These are not the release's settings. They were picked from seven short trials scored on Wiki's queries.
    """

    title = "DCMH-adam"
    optimiser = Adam()
    form = "departs from its release: Adam, with settings that were picked on Wiki's queries"

    epochs: Count = 100
    rate: Positive = 1e-3
    eta: NonNegative = 0.01

"""Deep cross-modal hashing."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np

from hashbench.methods.base import SampleSize, Standing
from hashbench.methods.neural.base import NeuralHasher
from hashbench.methods.neural.batches import Batch, Training
from hashbench.methods.neural.learner import Loss
from hashbench.methods.neural.losses import pairwise_likelihood
from hashbench.methods.neural.optimisers import SGD, Adam
from hashbench.methods.neural.pytorch import Optimiser, Tensor, torch
from hashbench.methods.parameters import Count, NonNegative, Positive

LAST_RATE = 1e-6


class DCMH(NeuralHasher):
    """Deep cross-modal hashing (Jiang and Li, CVPR 2017).

    The views' networks take turns to fit each other's stored outputs F and G:

        Σ log(1 + exp Θ) − SΘ + γ(‖B − F‖² + ‖B − G‖²) + η(‖1ᵀF‖² + ‖1ᵀG‖²),   Θ = FGᵀ/2,  B = sgn(F + G).

    This has the release's optimiser, which under-trains a small head: see `dcmh-adam`. It has MLPs with
    default starting weights, and 200 epochs where the release has 500.
    An epoch costs n², so a large set is sampled.
    """

    standing = Standing.FROZEN
    citation = "dcmh"
    supervised = True
    cross_modal = True
    min_views = 2
    learns_codes = True
    optimiser: ClassVar[Callable[..., Optimiser]] = SGD()
    search_space: ClassVar[dict[str, list[Any]]] = {"eta": [0.01, 1], "gamma": [0.1, 1]}
    form: ClassVar[str] = "has its release's optimiser, which under-trains a small head; DCMH-adam does not"
    fine_tuned_form: ClassVar[str] = ""  # in place of `form`, where fine-tuning's recipe sets the optimiser

    sample_size: SampleSize = 10_000
    epochs: Count = 200
    rate: Positive = 10**-1.5
    gamma: NonNegative = 1.0
    eta: NonNegative = 1.0

    def _prepare(self, training: Training) -> None:
        if form := self.fine_tuned_form if self.follows_recipe("optimiser") else self.form:
            self.notes_.append(form)
        shape = len(training.features), training.n_items, self.n_bits
        self.stored = training.tensor(training.rng.standard_normal(shape))  # F and G

    def _batches(self, training: Training) -> Sequence[Tensor]:
        """Each view in turn takes its steps, and each step draws its items afresh."""
        n_items = training.n_items
        size = min(self.batch_size, n_items)
        self.codes, self.steps_per_view = self._learned_codes(), n_items // size
        n_steps = len(self.stored) * self.steps_per_view
        drawn = np.array([training.rng.choice(n_items, size, replace=False) for _ in range(n_steps)])
        return torch.from_numpy(drawn).to(training.device).unbind()

    def _views_of(self, batch: Batch) -> Sequence[int]:
        return [batch.step // self.steps_per_view]

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Loss:
        (found,), (view,) = outputs, self._views_of(batch)
        self.stored[view, batch.rows] = found.detach()
        others = [stored for position, stored in enumerate(self.stored) if position != view]
        rest = self.stored[view].sum(dim=0) - found.detach().sum(dim=0)  # the items outside the batch
        terms = {
            "pairs": sum(pairwise_likelihood(found, other, batch) for other in others),
            "quantisation": self.gamma * (self.codes[batch.rows] - found).square().sum(),
            "balance": self.eta * (found.sum(dim=0) + rest).square().sum(),
        }
        return {name: term / (len(found) * batch.training.n_items) for name, term in terms.items()}

    def _rate(self, epoch: float) -> float:
        return self.rate + (LAST_RATE - self.rate) * int(epoch) / self.epochs

    def _learned_codes(self) -> Tensor:
        return self.stored.sum(dim=0).sign()


class DCMHAdam(DCMH):
    """DCMH's loss with Adam and a weak balance term, which suit a small head.

    These are not the release's settings. They were picked from seven short trials scored on Wiki's queries.
    """

    title = "DCMH-adam"
    optimiser = Adam()
    form = "departs from its release: Adam, with settings that were picked on Wiki's queries"
    fine_tuned_form = "departs from its release: a weak balance term, which was picked on Wiki's queries"

    epochs: Count = 100
    rate: Positive = 1e-3
    eta: NonNegative = 0.01

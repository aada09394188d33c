"""Scalable asymmetric discrete cross-modal hashing."""

from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Floats, unit_rows
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import Features, Ridge, signs
from hashbench.core.progress import report_step
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.discrete import nearest_whitened
from hashbench.methods.blocks.factorisation import Factor, Factorisation
from hashbench.methods.blocks.kernels import kernel_features
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative, Positive, Share

BASIS_RIDGE = 1e-3


class BATCH(CrossModalHasher):
    """Scalable asymmetric discrete cross-modal hashing (Wang et al., TKDE 2020).

    With S the cosine similarity of the label rows Y, and F_t the Gaussian kernel features of view t, it
    alternates over U_t, V and binary B in

        |K S - V B'|^2 + omega |B - V|^2 + eta |Y - V U_0|^2 + (1 - eta) mean_t |F_t - V U_t|^2,

    where K is the code length, V' V = n I and V has centred columns. Each view's hash function is then
    a ridge regression onto B, with penalty xi. `anchors` gives the first view's count, the second's,
    and so on; the last count serves any further views.

    Departures:
    - The V step is an exact Procrustes solution. Where it is rank-deficient, the authors' code fills in
      random columns that are not orthogonal to the rest.
    """

    standing = Standing.CHECKED
    citation = "wang2020batch"
    supervised = True
    search_space: ClassVar[dict[str, list[Any]]] = {"xi": [0.01, 0.1, 1.0, 10.0], "eta": [0.5, 0.9]}

    eta: Share = 0.9
    omega: NonNegative = 0.01
    xi: Positive = 0.01
    anchors: Count | Annotated[tuple[Count, ...], Field(min_length=1)] = (500, 1000)
    rounds: Count = 6

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        if self.n_bits >= len(labels):
            raise Unsupported(
                f"cannot make {self.n_bits} uncorrelated bits from {len(labels)} training items"
            )
        counts = np.pad(np.atleast_1d(self.anchors), (0, len(views)), mode="edge")
        kernels, features = kernel_features(views, counts, rng)
        factors = [Factor(x, (1 - self.eta) / len(views), 0.0, BASIS_RIDGE) for x in features.values()]
        factors.append(Factor(Features(labels, centre=False), self.eta, 0.0, BASIS_RIDGE))
        self.codes_ = self._alternate(Factorisation(factors, 0.0), unit_rows(labels), rng)
        self.functions_ = {
            name: kernels[name].then(Ridge(x, self.xi).projection(self.codes_))
            for name, x in features.items()
        }

    def _alternate(self, model: Factorisation, unit_labels: Floats, rng: Generator) -> Floats:
        def pull(towards: Floats) -> Floats:
            return unit_labels @ (self.n_bits * (unit_labels.T @ towards)) + self.omega * towards

        shape = len(unit_labels), self.n_bits
        codes, latent = signs(rng.standard_normal(shape)), rng.standard_normal(shape)
        for done in range(self.rounds):
            model.refit(latent)
            latent = nearest_whitened(pull(codes) + model.normal_equations()[1])
            codes = signs(pull(latent))
            report_step("round", done + 1, self.rounds)
        return codes

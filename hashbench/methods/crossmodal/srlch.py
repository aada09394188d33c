"""Subspace relation learning for cross-modal hashing."""

from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Floats
from hashbench.core.linalg import Features, signs
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.discrete import CodeRegression
from hashbench.methods.blocks.per_view import PerView, by_view
from hashbench.methods.blocks.unit_kernel import unit_kernel
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative, Positive


class SRLCH(CrossModalHasher):
    """Subspace relation learning for cross-modal hashing (Liu et al., DASFAA 2018).

    With F_t the kernel features of view t's centred rows at length 1, it alternates over G, W_t and B in

        |B - Y G|^2 + lambda |G|^2 + sum_t mu_t (|B - F_t W_t|^2 + epsilon_t |W_t|^2).

    Nothing balances or separates the bits, so the classes' codes are random and short codes vary much with
    the seed. The authors suggest 50 `rounds` for MIRFlickr, and 5,000 `anchors` for NUS-WIDE.

    Departures:
    - The hash functions are fitted to the final codes. The authors' lag a step until the codes settle.
    """

    standing = Standing.CHECKED
    citation = "srlch"
    supervised = True
    search_space: ClassVar[dict[str, list[Any]]] = {"sigma": [0.4, 0.6, 1.0], "epsilon": [(0.01, 0.1), 1.0]}

    lam: Annotated[Positive, Field(alias="lambda")] = 0.1
    mu: PerView[NonNegative] = (0.1, 1e-5)
    epsilon: PerView[Positive] = (0.01, 0.1)
    sigma: Positive = 0.6
    anchors: Count = 500
    rounds: Count = 10

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        kernels = {
            view: unit_kernel(rows, self.anchors, self.sigma, rng, centre=True)
            for view, rows in views.items()
        }
        features = {
            view: Features(kernels[view](rows, np.float32), centre=False) for view, rows in views.items()
        }
        codes = signs(rng.standard_normal((len(labels), self.n_bits)))
        regressions = {
            view: CodeRegression({view: features[view]}, epsilon, codes)
            for view, epsilon in by_view(self.epsilon, views).items()
        }
        terms = [(1.0, CodeRegression({"labels": Features(labels, centre=False)}, self.lam, codes))]
        terms += [(mu, regressions[view]) for view, mu in by_view(self.mu, views).items()]
        for _ in range(self.rounds):
            codes = signs(np.sum([weight * term.predictions for weight, term in terms], axis=0))
            changes = [term.refit(codes) for _, term in terms]
            self._record(sum(weight * term.cost() for weight, term in terms), self.rounds)
            if not any(changes):
                break
        self.codes_ = codes
        self.functions_ = {view: kernels[view].then(regressions[view].hash_function(view)) for view in views}

"""Fast discriminative discrete hashing."""

from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Floats, dense
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import Features, Ridge, polar, signs
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.factorisation import squared_norm
from hashbench.methods.blocks.kernels import GaussianKernel, draw_rows, mean_squared_distance
from hashbench.methods.blocks.per_view import PerView, by_view
from hashbench.methods.blocks.supervision import relaxed_labels
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative, Positive


class FDDH(CrossModalHasher):
    """Fast discriminative discrete hashing (Liu, Wang and Cheung, TNNLS 2022).

    With F_t the kernel features of view t, it alternates over C, R_t, B and relaxed labels T in

        |B - T C|^2 + sum_t mu_t |F_t - T C R_t|^2 + gamma |T|^2,

    where C and R_t have orthonormal rows. So it needs at least a bit for each class. The hash functions are
    ridge regressions onto B, with penalty xi. The defaults are the authors' for Wiki; for MIRFlickr they
    give mu = (0.001, 1) and gamma = 1e5.

    Departures:
    - The T step is the exact minimiser. The authors' leaves a 1 out of a sum that holds gamma.
    """

    standing = Standing.CHECKED
    citation = "fddh"
    supervised = True
    search_space: ClassVar[dict[str, list[Any]]] = {"xi": [1e-4, 1e-2, 1.0], "mu": [1e-3, (1e-3, 1.0)]}

    mu: PerView[NonNegative] = 1e-3
    gamma: NonNegative = 1e4
    xi: Positive = 1e-4
    anchors: Count = 800
    tolerance: NonNegative = 1e-4
    rounds: Count = 19

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        n_items, n_classes = labels.shape
        pairs = draw_rows(n_items, self.anchors, rng)
        if n_classes > self.n_bits:
            raise Unsupported(f"needs a bit for each of the {n_classes} classes")
        if self.n_bits > len(pairs):
            raise Unsupported(f"cannot make {self.n_bits} bits from {len(pairs)} anchors")
        kernels = {
            view: GaussianKernel(dense(rows[pairs]), mean_squared_distance(rows, rows))
            for view, rows in views.items()
        }
        features = {
            view: Features(kernels[view](rows, np.float32), centre=False) for view, rows in views.items()
        }
        self.codes_ = codes = self._alternate(features, labels, rng)
        self.functions_ = {}
        for view, rows in features.items():  # so weak a ridge needs its moments in double precision
            weights = Ridge(rows, self.xi).solve(rows.covariance(Features(codes, centre=False)))
            self.functions_[view] = kernels[view].then(rows.projection(weights))

    def _alternate(self, features: dict[str, Features], labels: Floats, rng: Generator) -> Floats:
        mu = by_view(self.mu, features)
        codes, relaxed = signs(rng.standard_normal((len(labels), self.n_bits))), labels
        rotations = {view: rng.random((self.n_bits, rows.n_dims)) for view, rows in features.items()}  # R
        constant = codes.size + sum(mu[view] * np.trace(rows.gram) for view, rows in features.items())
        curvature = 1 + sum(mu.values()) + self.gamma
        costs = self.objective_
        for _ in range(self.rounds):
            moments = {view: rows.cross(relaxed).T for view, rows in features.items()}  # T' F
            basis = polar(
                relaxed.T @ codes + sum(mu[view] * moments[view] @ rotations[view].T for view in mu)
            )
            rotations = {view: polar(basis.T @ moments[view]) for view in mu}
            codes = signs(relaxed @ basis)
            pull = codes @ basis.T + sum(
                mu[view] * (features[view] @ (basis @ rotations[view]).T) for view in mu
            )
            relaxed = relaxed_labels(pull / curvature, labels)
            self._record(
                constant - 2 * np.vdot(relaxed, pull) + curvature * squared_norm(relaxed), self.rounds
            )
            if len(costs) > 1 and costs[-2] - costs[-1] < self.tolerance * costs[-1]:
                break
        return codes

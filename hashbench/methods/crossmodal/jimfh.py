"""Joint and individual matrix factorisation hashing."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from scipy import linalg

from hashbench.core.arrays import Floats
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import Features, Ridge, solve_regularised
from hashbench.core.transforms import Affine
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.factorisation import Lambda, divide_right, squared_norm, view_weights
from hashbench.methods.blocks.joined import JoinedViews
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative, Positive


class JIMFH(CrossModalHasher):
    """Joint and individual matrix factorisation hashing (Wang, Wang, He, Gao and Tian, 2020).

    A joint factor V gives a quarter of the bits, and the second view's own factor V_2 the rest. So the order
    of the views matters: the second should be the text. It alternates over every matrix in

        sum_t lambda_t (|X_t - V U_t|^2 + |X_t - V_t Q_t|^2) + beta |V_2 - V_1 R|^2,

    plus gamma times the squared norm of each. As in the authors' code, it stops when that sum, with no norm
    squared, changes by less than `tolerance`. The hash functions are ridge regressions onto [V, V_2].

    Departures:
    - New items are centred with the training mean. The authors' code leaves them uncentred by mistake,
      which costs 0.04 in mAP from image to text on Wiki.
    """

    standing = Standing.CHECKED
    citation = "jimfh"
    max_views = 2
    search_space: ClassVar[dict[str, list[Any]]] = {"gamma": [1e-4, 1e-2, 1.0], "beta": [1e-3, 1e-1]}

    lam: Lambda = None
    beta: Positive = 1e-3
    gamma: Positive = 1e-4
    tolerance: NonNegative = 1e-3
    rounds: Count = 100

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        if self.n_bits % 4:
            raise Unsupported(f"needs a multiple of 4 bits, not {self.n_bits}")
        features = {view: Features(rows) for view, rows in views.items()}
        quarter = self.n_bits // 4
        starts = Features(rng.random((len(labels), 7 * quarter)), centre=False)
        (*rows, start), expand = _in_few_rows(JoinedViews([*features.values(), starts]))
        weights = list(view_weights(self.lam, views).values())
        latent = expand(self._alternate(rows, weights, *np.hsplit(start, [quarter, 4 * quarter])))
        thresholds = latent.mean(axis=0)
        self.codes_ = latent - thresholds
        self.functions_ = {}
        for view, centred in features.items():
            projection = Ridge(centred, self.gamma).weights(latent)
            self.functions_[view] = Affine(projection, centred.mean @ projection + thresholds)

    def _alternate(self, rows: list[Floats], lam: list[float], joint: Floats, *own: Floats) -> Floats:
        """[V, V_2]."""
        beta, gamma, (first, second) = self.beta, self.gamma, own

        def ridge(factor: Floats, targets: Floats, weight: float) -> Floats:
            return solve_regularised(factor.T @ factor, factor.T @ targets, gamma / (weight or 1.0))

        def best_factor(*terms: tuple[float, Floats, Floats]) -> Floats:
            """The V that minimises gamma |V|^2 plus, for each term (w, X, U), w |X - V U|^2."""
            curvature = gamma * np.eye(len(terms[0][2])) + sum(w * (u @ u.T) for w, _, u in terms)
            return divide_right(np.sum([x @ (w * u.T) for w, x, u in terms], axis=0), curvature)

        previous = np.inf
        for _ in range(self.rounds):
            link = ridge(first, second, beta)  # R
            shared = [(w, x, ridge(joint, x, w)) for w, x in zip(lam, rows, strict=True)]
            apart = [(w, x, ridge(v, x, w)) for w, x, v in zip(lam, rows, (first, second), strict=True)]
            joint = best_factor(*shared)
            first = best_factor(apart[0], (beta, second, link))
            second = best_factor(apart[1], (beta, first @ link, np.eye(len(link))))

            terms = [*shared, *apart, (beta, second, link)]
            factors = (joint, joint, first, second, first)
            norms = [(w, squared_norm(x - v @ u)) for (w, x, u), v in zip(terms, factors, strict=True)]
            norms += [
                (gamma, squared_norm(matrix)) for matrix in (joint, first, second, *(u for *_, u in terms))
            ]
            self._record(sum(weight * norm for weight, norm in norms), self.rounds)
            unsquared = sum(weight * np.sqrt(norm) for weight, norm in norms)
            if abs(previous - unsquared) < self.tolerance:
                break
            previous = unsquared
        return np.hstack([joint, second])


def _in_few_rows(joined: JoinedViews) -> tuple[list[Floats], Callable[[Floats], Floats]]:
    """The joined matrices in an orthonormal basis of their columns, and the way back.

    Every factor is a combination of those columns, so the rounds need no more rows than there are columns.
    """
    # Scaled first, so that a view in small units is not taken for rounding error.
    scales = np.sqrt(np.abs(joined.gram.diagonal()))
    for columns in joined.columns:
        scales[columns] = scales[columns].max() or 1.0
    triangle, order, rank, _ = linalg.lapack.dpstrf(joined.gram / np.outer(scales, scales))
    order -= 1
    triangle = np.triu(triangle[:rank]) * scales[order]

    def expand(factor: Floats) -> Floats:
        weights = np.zeros((len(order), factor.shape[1]))
        weights[order[:rank]] = linalg.solve_triangular(triangle[:, :rank], factor)
        return joined @ weights

    return [triangle.take(np.argsort(order)[columns], axis=1) for columns in joined.columns], expand

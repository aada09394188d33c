"""Cross-view hashing."""

from itertools import combinations
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from scipy import linalg

from hashbench.core.arrays import Floats
from hashbench.core.linalg import factor_regularised, leading_eigenpairs
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.joined import JoinedViews
from hashbench.methods.blocks.thresholds import with_constant_bits
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Positive

NEGLIGIBLE = 1e-5  # a correlation below this share of the largest is rounding error


class CVH(CrossModalHasher):
    """Cross-view hashing (Kumar and Udupa, IJCAI 2011).

    Bit k of every view is the sign of its k-th canonical variate. The directions W_t maximise
    sum_{t != u} tr(W_t' X_t' X_u W_u), whitened by (M - 1) X_t' X_t + epsilon I for M views.

    Departures:
    - The affinity between items is the identity, as in all the code that circulates, so it uses no labels.
    - Bits past the number of non-zero correlations (9 on Wiki) are held constant, with a note.
      The original fills them with rounding noise.
    """

    standing = Standing.CHECKED
    citation = "kumar2011cvh"
    learns_codes = False
    search_space: ClassVar[dict[str, list[Any]]] = {"epsilon": [1e-4, 1e-2, 1.0, 1e2, 1e4]}

    epsilon: Positive = 1e-4

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        joined = JoinedViews(list(views.values()))
        roots = [factor_regularised((len(views) - 1) * x.gram, self.epsilon)[0] for x in joined.parts]
        directions = self._canonical_directions(_whitened_covariance(joined, roots))
        self.functions_ = {
            name: x.projection(linalg.solve_triangular(root, directions[own], lower=True, trans="T"))
            for name, x, root, own in zip(views, joined.parts, roots, joined.columns, strict=True)
        }

    def _canonical_directions(self, covariance: Floats) -> Floats:
        correlations, vectors = leading_eigenpairs(covariance, min(self.n_bits, len(covariance)))
        useful = np.count_nonzero(correlations > NEGLIGIBLE * abs(correlations[0]))
        cause = f"the views have only {useful} non-zero correlations"
        return with_constant_bits(vectors[:, :useful], self.n_bits, self.notes_, cause)


def _whitened_covariance(joined: JoinedViews, roots: list[Floats]) -> Floats:
    """The blocks C_t^-1 X_t' X_u C_u^-T, with zeros for t = u."""
    whitened = np.zeros_like(joined.gram)
    for (rows, left), (columns, right) in combinations(zip(joined.columns, roots, strict=True), 2):
        half = linalg.solve_triangular(left, joined.gram[rows, columns], lower=True)
        whitened[columns, rows] = linalg.solve_triangular(right, half.T, lower=True)
    return whitened + whitened.T

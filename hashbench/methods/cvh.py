"""Cross-view hashing."""

import numpy as np
from numpy.random import Generator
from scipy import linalg

from hashbench.core.arrays import Floats, Matrix, dense
from hashbench.core.linalg import Features, factor_regularised, leading_eigenpairs
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.thresholds import with_constant_bits
from hashbench.methods.parameters import Positive

NEGLIGIBLE = 1e-5  # a correlation below this share of the largest is rounding error


class CVH(Hasher):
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
    cross_modal = True
    min_views = 2
    accepts_sparse = True

    epsilon: Positive = 1e-4

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        features = [Features(matrix) for matrix in views.values()]
        roots = [factor_regularised((len(views) - 1) * x.gram, self.epsilon)[0] for x in features]
        directions = self._canonical_directions(_whitened_covariance(views, roots))
        blocks = np.split(directions, np.cumsum([x.n_dims for x in features[:-1]]))
        self.functions_ = {
            name: x.projection(linalg.solve_triangular(root, block, lower=True, trans="T"))
            for name, x, root, block in zip(views, features, roots, blocks, strict=True)
        }

    def _canonical_directions(self, covariance: Floats) -> Floats:
        correlations, vectors = leading_eigenpairs(covariance, min(self.n_bits, len(covariance)))
        useful = np.count_nonzero(correlations > NEGLIGIBLE * abs(correlations[0]))
        cause = f"the views have only {useful} non-zero correlations"
        return with_constant_bits(vectors[:, :useful], self.n_bits, self.notes_, cause)


def _whitened_covariance(views: Views, roots: list[Floats]) -> Floats:
    """The blocks C_t^-1 X_t' X_u C_u^-T, with zeros for t = u."""
    matrices = list(views.values())
    blocks = [[np.zeros((len(left), len(right))) for right in roots] for left in roots]
    for t, u in zip(*np.triu_indices(len(roots), 1), strict=True):
        half = linalg.solve_triangular(roots[t], _covariance(matrices[t], matrices[u]), lower=True)
        blocks[u][t] = linalg.solve_triangular(roots[u], half.T, lower=True)
        blocks[t][u] = blocks[u][t].T
    return np.block(blocks)


def _covariance(left: Matrix, right: Matrix) -> Floats:
    """X' Z for centred X and Z. A dense matrix is centred outright, and a sparse one implicitly."""
    if isinstance(right, np.ndarray):
        return Features(left).cross(right - right.mean(axis=0))
    if isinstance(left, np.ndarray):
        return _covariance(right, left).T
    return dense(left.T @ right) - np.outer(left.sum(axis=0), right.mean(axis=0))

"""Several views side by side, each kept dense or sparse as it came."""

from itertools import combinations

import numpy as np
from scipy import linalg

from hashbench.core.arrays import Floats, Matrix, dense
from hashbench.core.linalg import Features


class JoinedViews:
    """J = [X_1, ..., X_M], for centred views X_t. View t has the columns `columns[t]`."""

    def __init__(self, views: list[Matrix]) -> None:
        self.parts = [Features(rows) for rows in views]
        ends = np.cumsum([part.n_dims for part in self.parts])
        self.columns = [slice(end - part.n_dims, end) for part, end in zip(self.parts, ends, strict=True)]
        self.gram: Floats = linalg.block_diag(*(part.gram for part in self.parts))
        for t, u in combinations(range(len(views)), 2):
            self.gram[self.columns[t], self.columns[u]] = block = _covariance(views[t], views[u])
            self.gram[self.columns[u], self.columns[t]] = block.T

    def __matmul__(self, weights: Floats) -> Floats:
        """J W."""
        return np.sum(
            [part @ weights[own] for part, own in zip(self.parts, self.columns, strict=True)], axis=0
        )

    def cross(self, targets: Floats) -> Floats:
        """J' Z."""
        return np.concatenate([part.cross(targets) for part in self.parts])


def _covariance(left: Matrix, right: Matrix) -> Floats:
    """X' Z for centred X and Z. A dense matrix is centred outright, and a sparse one implicitly."""
    if isinstance(right, np.ndarray):
        return Features(left).cross(right - right.mean(axis=0))
    if isinstance(left, np.ndarray):
        return _covariance(right, left).T
    return dense(left.T @ right) - np.outer(left.sum(axis=0), right.mean(axis=0))

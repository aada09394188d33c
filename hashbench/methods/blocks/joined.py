"""Several views side by side, each kept dense or sparse as it came."""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from hashbench.core.arrays import Floats, Matrix
from hashbench.core.linalg import Features


class JoinedViews:
    """J = [X_1, ..., X_M]. View t has the columns `columns[t]`. A plain matrix is centred."""

    def __init__(self, views: Iterable[Features | Matrix]) -> None:
        self.parts = [view if isinstance(view, Features) else Features(view) for view in views]
        ends = np.cumsum([part.n_dims for part in self.parts])
        self.columns = [slice(end - part.n_dims, end) for part, end in zip(self.parts, ends, strict=True)]
        self._blocks = [[part.gram] * len(self.parts) for part in self.parts]
        for t, u in combinations(range(len(self.parts)), 2):
            self._blocks[t][u] = self.parts[t].covariance(self.parts[u])
            self._blocks[u][t] = self._blocks[t][u].T

    @cached_property
    def gram(self) -> Floats:
        """J' J."""
        return np.block(self._blocks)

    def gram_times(self, weights: Floats) -> Floats:
        """J' J W, without a second copy of J' J."""
        return np.concatenate([self._row_times(row, weights) for row in self._blocks])

    def __matmul__(self, weights: Floats) -> Floats:
        """J W."""
        return self._row_times(self.parts, weights)

    def cross(self, targets: Matrix) -> Floats:
        """J' Z."""
        return np.concatenate([part.cross(targets) for part in self.parts])

    def _row_times(self, blocks: list[Any], weights: Floats) -> Floats:
        total = blocks[0] @ weights[self.columns[0]]
        for block, own in zip(blocks[1:], self.columns[1:], strict=True):
            total += block @ weights[own]
        return total

"""What LEMON and DOCH share: a chunk's codes come from its labels, and hash functions from running sums."""

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Bits, Floats, dense
from hashbench.core.linalg import Features, solve_regularised
from hashbench.core.transforms import Affine
from hashbench.methods.base import OnlineHasher, Views
from hashbench.methods.parameters import NonNegative


class TwoStepHasher(OnlineHasher):
    """Write `_code_chunk`. Old codes never change, and each hash function is a ridge regression onto all."""

    cross_modal = True
    min_views = 2
    supervised = True
    learns_codes = True
    accepts_sparse = True

    xi: NonNegative = 1.0  # the regressions' penalty
    centre: bool = False  # subtract the first chunk's mean from every row

    chunk_codes_: list[Bits]
    origins_: dict[str, Floats]
    sums_: dict[str, Floats]  # products of matrices, each summed over the finished chunks

    @property
    def codes_(self) -> Floats:  # type: ignore[override]
        """Joined only when they are asked for, so that a chunk's cost does not grow."""
        return np.concatenate(self.chunk_codes_)

    def _code_chunk(self, labels: Floats, rng: Generator) -> Floats:
        """The chunk's codes, as +1 and -1."""
        raise NotImplementedError

    def _so_far(self, name: str, product: Floats) -> Floats:
        """A product over the current chunk, plus the same over the finished ones."""
        return self.sums_.get(name, 0.0) + product

    def _finish(self, products: dict[str, Floats]) -> None:
        self.sums_ |= {name: self._so_far(name, product) for name, product in products.items()}

    def _partial_fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        if not self.n_seen_:
            self.chunk_codes_, self.sums_ = [], {}
            self.origins_ = {view: Features(rows, centre=self.centre).mean for view, rows in views.items()}
        codes = self._code_chunk(labels, rng)
        self.chunk_codes_.append(codes > 0)
        self.functions_ = {}
        for view, rows in views.items():
            origin = self.origins_[view]
            features = Features(dense(rows) - origin if self.centre else rows, centre=False)
            self._finish({f"X'X {view}": features.gram, f"X'B {view}": features.cross(codes)})
            weights = solve_regularised(self.sums_[f"X'X {view}"], self.sums_[f"X'B {view}"], self.xi)
            self.functions_[view] = Affine(weights, origin @ weights)

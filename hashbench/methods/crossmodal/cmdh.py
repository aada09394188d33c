"""Cross-modal discrete hashing."""

from itertools import repeat
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Floats, reciprocal, scale_rows, unit_rows
from hashbench.core.linalg import signs
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.discrete import CodeRegression
from hashbench.methods.blocks.factorisation import squared_norm
from hashbench.methods.blocks.kernels import kernel_features
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative, Positive


class CMDH(CrossModalHasher):
    """After cross-modal discrete hashing (Liong, Lu and Tan, Pattern Recognition 2018).

    With A the degree-normalised cosine similarity of the label rows, it alternates over W_t and binary B in

        -tr(B' A B) + eta sum_t (|B - F_t W_t|^2 + epsilon |W_t|^2).

    F_t is view t, or its Gaussian kernel features if `anchors` is a number. `affinity` gives two other
    readings of A: the cosines as they are, or the counts of shared labels.

    Departures:
    - Neither the paper's text nor its code was at hand. The objective's form and all defaults are ours.
    - Nothing in the objective keeps bits apart. A note counts those that are constant or repeated.
    """

    standing = Standing.RECONSTRUCTION
    citation = "liong2018cmdh"
    supervised = True
    search_space: ClassVar[dict[str, list[Any]]] = {"eta": [0.05, 0.5, 2.0], "epsilon": [0.01, 1.0, 100.0]}

    eta: NonNegative = 0.5
    epsilon: Positive = 0.01
    anchors: Count | None = None
    affinity: Literal["normalised", "cosine", "counts"] = "normalised"
    rounds: Count = 20

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        kernels, features = kernel_features(views, repeat(self.anchors), rng)
        root = self._affinity_root(labels)
        start = signs(rng.standard_normal((len(labels), self.n_bits)))
        codes = signs(root @ (root.T @ (start - start.mean(axis=0))))
        regression = CodeRegression(features, self.epsilon, codes)
        for _ in range(self.rounds):
            self.codes_ = codes = signs(root @ (root.T @ codes) + self.eta * regression.predictions)
            changed = regression.refit(codes)
            self._record(self.eta * regression.cost() - squared_norm(root.T @ codes), self.rounds)
            if not changed:
                break
        self.functions_ = {name: kernels[name].then(regression.hash_function(name)) for name in views}
        if wasted := self.n_bits - _distinct_bits(codes):
            self.notes_.append(f"{wasted} of the {self.n_bits} learned bits are constant or repeat another")

    def _affinity_root(self, labels: Floats) -> Floats:
        """F, where A = F F'."""
        if self.affinity == "counts":
            return labels
        unit = unit_rows(labels)
        if self.affinity == "cosine":
            return unit
        return scale_rows(unit, reciprocal(np.sqrt(unit @ unit.sum(axis=0))))


def _distinct_bits(codes: Floats) -> int:
    """A bit and its complement count once, and a constant bit not at all."""
    return len({bit.tobytes() for bit in (codes != codes[0]).T if bit.any()})

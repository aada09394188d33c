"""Supervised discrete hashing."""

from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Floats
from hashbench.core.linalg import Features, signs, solve_regularised
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.discrete import CodeRegression
from hashbench.methods.blocks.factorisation import squared_norm
from hashbench.methods.blocks.unit_kernel import unit_kernel
from hashbench.methods.parameters import Count, NonNegative, Positive

PASSES = 10  # over the bits, in one B step


class SDH(Hasher):
    """Supervised discrete hashing (Shen, Shen, Liu and Shen, CVPR 2015), with the squared loss.

    With F the kernel features of the rows at length 1, it alternates over B, a bit at a time, G and W in

        |Y - B G|^2 + lambda |G|^2 + nu (|B - F W|^2 + epsilon |W|^2).

    The authors chose `sigma` for GIST features. It stops early once the codes no longer change.
    """

    standing = Standing.CHECKED
    citation = "sdh"
    supervised = True
    learns_codes = True
    accepts_sparse = True
    search_space: ClassVar[dict[str, list[Any]]] = {"sigma": [0.2, 0.4, 0.8], "epsilon": [0.01, 1.0]}

    lam: Annotated[Positive, Field(alias="lambda")] = 1.0
    nu: NonNegative = 1e-5
    epsilon: Positive = 0.01
    sigma: Positive = 0.4
    anchors: Count = 1000
    rounds: Count = 5

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        rows = views[self.view_]
        kernel = unit_kernel(rows, self.anchors, self.sigma, rng, centre=False)
        features = Features(kernel(rows, np.float32), centre=False)
        codes = signs(rng.standard_normal((len(labels), self.n_bits)))
        regression = CodeRegression({self.view_: features}, self.epsilon, codes)
        classifier = solve_regularised(codes.T @ codes, codes.T @ labels, self.lam)  # G
        for _ in range(self.rounds):
            pull = labels @ classifier.T + self.nu * regression.predictions
            codes = _bit_by_bit(codes, pull, classifier @ classifier.T)
            classifier = solve_regularised(codes.T @ codes, codes.T @ labels, self.lam)
            has_changed = regression.refit(codes)
            misfit = squared_norm(labels - codes @ classifier) + self.lam * squared_norm(classifier)
            self._record(misfit + self.nu * regression.cost(), self.rounds)
            if not has_changed:
                break
        self.codes_ = codes
        self.functions_ = {self.view_: kernel.then(regression.hash_function(self.view_))}


def _bit_by_bit(codes: Floats, pull: Floats, coupling: Floats) -> Floats:
    """Cyclic descent on tr(B M B') - 2 tr(B' Q). Rows are independent, so one that has settled drops out."""
    coupling = coupling - np.diag(coupling.diagonal())
    codes, moving = codes.copy(), np.arange(len(codes))
    for _ in range(PASSES):
        bits, targets = codes[moving].T.copy(), pull[moving].T.copy()
        for bit, others in enumerate(coupling):
            bits[bit] = signs(targets[bit] - others @ bits)
        has_moved = (codes[moving] != bits.T).any(axis=1)
        codes[moving] = bits.T
        if not len(moving := moving[has_moved]):
            break
    return codes

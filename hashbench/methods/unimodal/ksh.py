"""Supervised hashing with kernels."""

from math import sqrt
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from scipy import linalg

from hashbench.core.arrays import Floats, Singles
from hashbench.core.linalg import Features, factor_regularised, leading_eigenpairs, signs
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.kernels import anchor_kernel, draw_rows
from hashbench.methods.parameters import Count, Positive

GRAM_RIDGE = 1e-10  # of the mean diagonal, since repeated anchors make the Gram matrix singular
DOUBLINGS = 50  # of the curvature, in one line search


class KSH(Hasher):
    """Supervised hashing with kernels (Liu, Wang, Ji, Jiang and Chang, CVPR 2012).

    F is the kernel features of `labelled` random rows, and S is +1 for a pair of them that shares a label
    and -1 otherwise. It minimises |K S - sgn(F W) sgn(F W)'|^2 one bit at a time: each starts from the
    leading generalised eigenvector of what the earlier bits leave, and is refined on a smooth surrogate.

    Departures:
    - A larger training set is sampled down to `labelled` items, with a note. `null` uses every label.
    - The authors' code takes one label for each item. Sharing a label is the natural extension.
    - The eigenproblem is kept symmetric and definite. Theirs can turn complex through rounding.
    """

    standing = Standing.CHECKED
    citation = "ksh"
    supervised = True
    accepts_sparse = True
    search_space: ClassVar[dict[str, list[Any]]] = {"spread": [0.5, 2.0, 8.0], "anchors": [100, 300]}

    anchors: Count = 300
    spread: Positive = 2.0  # the kernel's width, in mean squared distances
    labelled: Count | None = 2000
    steps: Count = 500  # of descent, for each bit

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        kernel = anchor_kernel(views[self.view_], self.anchors, rng, spread=self.spread)
        values = kernel(views[self.view_])
        with_labels = np.flatnonzero(labels.any(axis=1))
        chosen = with_labels[draw_rows(len(with_labels), self.labelled or len(labels), rng)]
        if len(chosen) < len(with_labels):
            self.notes_.append(f"used the labels of {len(chosen):,} of the {len(with_labels):,} items")
        rows, centred = values[chosen] - values.mean(axis=0), Features(values, overwrite=True)

        gram = rows.T @ rows
        triangle = factor_regularised(gram, GRAM_RIDGE * gram.diagonal().mean())[0]
        whitening = linalg.solve_triangular(triangle, np.eye(len(gram)), lower=True).T
        whitened = rows @ whitening
        residual = _Residual(labels[chosen], self.n_bits)
        scatter = whitened.T @ np.transpose([residual @ column for column in whitened.T])
        singles = rows.astype(np.float32)
        cost = float(self.n_bits * len(rows)) ** 2
        weights = np.empty((len(gram), self.n_bits))
        for bit in range(self.n_bits):
            start = whitening @ leading_eigenpairs(scatter, 1)[1][:, 0] * np.sqrt(len(rows))
            candidates = [start, start + _descend(singles, residual, rows @ start, self.steps)]
            gains = [residual.gain(signs(rows @ candidate)) for candidate in candidates]
            weights[:, bit] = candidates[np.argmax(gains)]
            codes = signs(rows @ weights[:, bit])
            residual.subtract(codes)
            scatter -= np.outer(codes @ whitened, codes @ whitened)
            cost += len(rows) ** 2 - 2 * max(gains)
            self._record(cost, self.n_bits, "bit")
        self.functions_ = {self.view_: kernel.then(centred.projection(weights))}


class _Residual:
    """R = K S less b b' for each bit so far. S is kept between the distinct sets of labels.

    Descent is bound by the speed of memory, so the matrices are in single precision.
    """

    def __init__(self, labels: Floats, n_bits: int) -> None:
        label_sets, self._set_of = np.unique(labels, axis=0, return_inverse=True)
        self._between_sets = (n_bits * signs(label_sets @ label_sets.T)).astype(np.float32)
        self._bits = np.empty((0, len(labels)), dtype=np.float32)

    def __matmul__(self, values: Floats) -> Floats:
        by_set = self._between_sets @ np.bincount(self._set_of, values).astype(np.float32)
        return by_set.take(self._set_of) - (self._bits @ values) @ self._bits

    def gain(self, values: Floats) -> float:
        """h' R h."""
        totals, overlaps = np.bincount(self._set_of, values), (self._bits @ values).astype(np.float64)
        return float(totals @ (self._between_sets @ totals.astype(np.float32)) - overlaps @ overlaps)

    def subtract(self, codes: Floats) -> None:
        self._bits = np.vstack([self._bits, codes], dtype=np.float32)


def _descend(rows: Singles, residual: _Residual, projected: Floats, steps: int) -> Floats:
    """The change in w that Nesterov's method makes on J = -h' R h, with h = tanh(F w / 2).

    `projected` is F w at the start. It is carried along, and not computed anew.
    """

    def soft_signs(values: Floats) -> Floats:
        return np.tanh(values.astype(np.float32) / 2)

    cost = -residual.gain(soft_signs(projected))
    change, move, projected_move = np.zeros(rows.shape[1]), np.zeros(rows.shape[1]), np.zeros(len(rows))
    earlier_tau, tau, curvature = 0.0, 1.0, 1.0
    for _ in range(steps):
        momentum = (earlier_tau - 1) / tau
        ahead = projected + momentum * projected_move
        soft = soft_signs(ahead)
        pull = residual @ soft
        cost_ahead = -float(soft.astype(np.float64) @ pull)
        downhill = (pull * (1 - soft * soft)) @ rows
        projected_downhill, steepness = rows @ downhill, float(downhill @ downhill)
        for _ in range(DOUBLINGS):
            reached = ahead + projected_downhill / curvature
            new_cost = -residual.gain(soft_signs(reached))
            if new_cost <= cost_ahead - steepness / (2 * curvature):
                break
            curvature *= 2
        else:
            break
        move = momentum * move + downhill / curvature
        change, projected_move, projected = change + move, reached - projected, reached
        earlier_tau, tau = tau, (1 + sqrt(1 + 4 * tau**2)) / 2
        if abs(new_cost - cost) <= 0.01 * len(rows):
            break
        cost = new_cost
    return change

"""Discrete online cross-modal hashing."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import linalg, special

from hashbench.core.arrays import Bits, Floats, squared_lengths
from hashbench.core.compiling import compiled
from hashbench.core.linalg import signs
from hashbench.methods.base import Standing
from hashbench.methods.blocks.kernels import draw_rows
from hashbench.methods.online.two_step import TwoStepHasher
from hashbench.methods.parameters import Count, NonNegative, Positive

PASSES = 3  # over the bits, for each fit of P
SCALES = {8: 0.45, 16: 0.35, 32: 0.25, 64: 0.15, 128: 0.1}  # the authors' a, by code length


class DOCH(TwoStepHasher):
    """Discrete online cross-modal hashing (Zhan et al., Pattern Recognition 2022).

    C holds the codes of `anchors` random items of each earlier chunk, or of the first chunk itself, and A
    says which share a label with which new items. With Theta = a B C', it alternates over the new codes B, a
    bit at a time, and P in

        sum_ij [log(1 + exp(Theta_ij)) - A_ij Theta_ij] + theta |Y - B P|^2,

    whose last term covers all the items so far. So a chunk's cost grows with the number of earlier chunks.
    `objective_` has the value after each chunk, on its last anchors.

    Departures:
    - As in the authors' code, the features are raw and the regressions have no ridge: see `centre` and `xi`.
    - They give a (`scale`) for five lengths. Others are interpolated in log K; past 128 it falls as 1 / K.
    - Chunks may differ in size, and each draws its own anchors.
    """

    standing = Standing.CHECKED
    citation = "doch"
    search_space: ClassVar[dict[str, list[Any]]] = {"xi": [0.0, 1e-2, 1.0], "centre": [False, True]}

    theta: NonNegative = 0.1
    scale: Positive | None = None
    xi: NonNegative = 0.0
    anchors: Count = 50
    rounds: Count = 7

    chunk_labels_: list[Bits]

    def _code_chunk(self, labels: Floats, rng: Generator) -> Floats:
        if not self.n_seen_:
            self.chunk_labels_ = []
        codes = signs(rng.standard_normal((len(labels), self.n_bits)))
        classifier = rng.standard_normal((self.n_bits, labels.shape[1]))  # P
        earlier = list(zip(self.chunk_codes_, self.chunk_labels_, strict=True))
        for _ in range(self.rounds):
            for _ in range(PASSES):
                anchors, anchor_labels = self._draw_anchors(earlier or [(codes > 0, labels > 0)], rng)
                is_similar = labels @ anchor_labels.T > 0
                self._pass_over_bits(codes, labels, classifier, anchors, is_similar)
            products = {"B'B": codes.T @ codes, "B'Y": codes.T @ labels}
            gram, moments = (self._so_far(name, product) for name, product in products.items())
            classifier = linalg.pinv(gram, check_finite=False) @ moments  # bits may repeat
        self._finish(products | {"Y'Y": labels.T @ labels})
        self.chunk_labels_.append(labels > 0)

        logits = self._scale() * codes @ anchors.T
        label_cost = np.trace(self.sums_["Y'Y"]) - np.vdot(classifier, moments)
        likelihood = np.logaddexp(0, logits).sum() - logits[is_similar].sum()
        self.objective_.append(float(likelihood + self.theta * label_cost))
        return codes

    def _scale(self) -> float:
        known = np.interp(np.log(self.n_bits), np.log(list(SCALES)), list(SCALES.values()))
        return self.scale or float(known * min(1, max(SCALES) / self.n_bits))

    def _draw_anchors(self, chunks: list[tuple[Bits, Bits]], rng: Generator) -> tuple[Floats, Floats]:
        drawn = [(codes, labels, draw_rows(len(codes), self.anchors, rng)) for codes, labels in chunks]
        anchors = np.concatenate([codes[rows] for codes, _, rows in drawn])
        return signs(anchors), np.concatenate([labels[rows] for _, labels, rows in drawn]).astype(float)

    def _pass_over_bits(
        self, codes: Floats, labels: Floats, classifier: Floats, anchors: Floats, is_similar: Bits
    ) -> None:
        """In place. Each bit in turn minimises a quadratic bound on the objective."""
        scale = self._scale()
        logistic = special.expit(scale * np.arange(-self.n_bits, self.n_bits + 1))  # B C' holds whole numbers
        places = (codes @ anchors.T).astype(np.int32) + self.n_bits
        # The bound's terms, over a and with the label term as further columns beside the anchors'.
        weight = np.sqrt(2 * self.theta / scale)
        slopes = np.ascontiguousarray(np.hstack([anchors.T, weight * classifier]))
        inertia = len(anchors) * scale / 4 + squared_lengths(weight * classifier)
        _flip_bits(
            codes, slopes, inertia, weight * (labels - codes @ classifier), is_similar, places, logistic
        )


@partial(compiled, fastmath={"reassoc", "contract"})
def _flip_bits(
    codes: Floats,
    slopes: Floats,
    inertia: Floats,
    misfit: Floats,
    is_similar: Bits,
    places: NDArray[np.int32],
    logistic: Floats,
) -> None:
    """A bit flips if its item's errors, weighed by the bit's slopes, pull harder than its inertia."""
    n_anchors, errors = places.shape[1], np.empty(slopes.shape[1])
    for item in range(len(codes)):
        for anchor in range(n_anchors):
            errors[anchor] = is_similar[item, anchor] - logistic[places[item, anchor]]
        for label in range(misfit.shape[1]):
            errors[n_anchors + label] = misfit[item, label]
        for bit in range(len(slopes)):
            pull = 0.0
            for column in range(len(errors)):
                pull += errors[column] * slopes[bit, column]
            if pull * codes[item, bit] < -inertia[bit]:
                codes[item, bit] *= -1
                change = 2 * codes[item, bit]
                for anchor in range(n_anchors):
                    places[item, anchor] += int(change * slopes[bit, anchor])
                    errors[anchor] = is_similar[item, anchor] - logistic[places[item, anchor]]
                for column in range(n_anchors, len(errors)):
                    errors[column] -= change * slopes[bit, column]

"""Scalable discrete matrix factorisation hashing."""

from itertools import repeat
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import DTypeLike

from hashbench.core.arrays import Floats, dense
from hashbench.core.linalg import Features, Ridge, random_rotation, signs, training_precision
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.discrete import flips, rotation_for
from hashbench.methods.blocks.factorisation import (
    Factor,
    GramFactorisation,
    HashedFactor,
    Lambda,
    divide_right,
    view_weights,
)
from hashbench.methods.blocks.kernels import kernel_features
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative, Positive


class SCRATCH(CrossModalHasher):
    """Scalable discrete matrix factorisation hashing (Li et al., ACM MM 2018).

    With F_t the centred Gaussian kernel features of view t, and Y the labels, it alternates over
    V, U_t, P_t, G, orthogonal R and binary B in

        sum_t [lambda_t |F_t - V U_t|^2 + mu |V - F_t P_t|^2] + alpha |Y - V G|^2 + |B - V R|^2
        + gamma (|V|^2 + |G|^2 + sum_t |U_t|^2 + |P_t|^2).

    The learned codes are B, and a new item's are sgn(f P_t R). `anchors: null` uses the features as they
    are, which is the like-for-like rival of a method with linear hash functions.

    Departure: a kernel with nearly as many anchors as items can fit any V, so V keeps its random start, and
    long codes are mostly noise. Where the share s of the items that are anchors is over 1/3, gamma is
    multiplied by (3 s)^4 while V is learned. The hash functions are fitted to V with gamma as it was given.
    `guard_small_sets: false` gives the original.
    """

    standing = Standing.CHECKED
    citation = "li2018scratch"
    supervised = True
    search_space: ClassVar[dict[str, list[Any]]] = {"mu": [30.0, 1000.0, 1e4], "gamma": [0.5, 5.0, 100.0]}

    lam: Lambda = None
    mu: Positive = 1000.0
    alpha: NonNegative = 500.0
    gamma: Positive = 5.0
    anchors: Count | None = 500
    rounds: Count = 20
    guard_small_sets: bool = True

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        precision = training_precision(views.values()) if self.anchors else np.float64
        kernels, features = kernel_features(views, repeat(self.anchors), rng, precision)
        gamma = self.gamma * self._stiffening(len(labels))
        factors = {
            name: HashedFactor(features[name], weight, gamma, self.mu)
            for name, weight in view_weights(self.lam, views).items()
        }
        label_factor = Factor(Features(labels.astype(precision), centre=False), self.alpha, gamma)
        model = GramFactorisation([*factors.values(), label_factor], gamma)
        self.codes_, rotation = self._alternate(model, len(labels), precision, rng)
        self.functions_ = {}
        for name, x in features.items():
            projection = Ridge(x, self.gamma / self.mu).solve(factors[name].moments)  # P_t
            self.functions_[name] = kernels[name].then(x.projection(projection @ rotation))

    def _stiffening(self, n_items: int) -> float:
        """The factor on gamma. It rises from 1, where a third of the items are anchors, to 81."""
        if self.anchors is None or not self.guard_small_sets or n_items >= 3 * self.anchors:
            return 1.0
        self.notes_.append("over a third of its training items are anchors, so its penalty was raised")
        return (3 * min(self.anchors / n_items, 1)) ** 4

    def _alternate(
        self, model: GramFactorisation, n_items: int, precision: DTypeLike, rng: Generator
    ) -> tuple[Floats, Floats]:
        """B and R. With J = [F_1, ..., F_M, Y], the best V is J W + B A for small W and A.

        So V is never formed. A round reads the items once, for the signs of V R, and then corrects J'B for
        the bits that flipped.
        """
        joined, eye = model.joined, np.eye(self.n_bits)
        start, rotation = rng.standard_normal((n_items, self.n_bits)), random_rotation(self.n_bits, rng)
        bits = start @ rotation > 0
        codes = signs(bits, precision)
        moments, latent_gram, agreement = joined.cross(start), start.T @ start, start.T @ codes
        code_moments, code_gram = joined.cross(codes), codes.T @ codes
        for rounds_left in reversed(range(self.rounds)):
            model.refit_to_moments(moments, latent_gram)  # U_t, P_t and G
            quantisation = codes.size + np.trace(latent_gram) - 2 * np.vdot(agreement, rotation)
            self._record(model.cost() + float(quantisation), self.rounds)

            inverse = divide_right(eye, model.curvature() + eye)
            w, a = model.pull() @ inverse, rotation.T @ inverse  # V
            agreement = w.T @ code_moments + a.T @ code_gram  # V'B
            rotation = rotation_for(agreement, rotation)  # R
            if rounds_left:
                moments = joined.gram_times(w) + code_moments @ a
                latent_gram = moments.T @ w + agreement @ a
                rotated = joined @ (w @ rotation)
                rotated += codes @ (a @ rotation).astype(precision)
                previous, bits = bits, rotated > 0  # B
                change = flips(previous, bits)
                step, overlap = joined.cross(change), change.T @ codes
                code_moments += step
                code_gram += overlap + overlap.T + dense(change.T @ change)
                agreement += w.T @ step + a.T @ overlap.T
                codes = signs(bits, precision)
        return codes, rotation

"""Scalable discrete matrix factorisation hashing."""

from itertools import repeat

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Floats
from hashbench.core.linalg import Features, random_rotation, signs
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.discrete import best_rotation
from hashbench.methods.blocks.factorisation import (
    Factor,
    Factorisation,
    HashedFactor,
    Lambda,
    divide_right,
    squared_norm,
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
    """

    standing = Standing.CHECKED
    citation = "li2018scratch"
    supervised = True

    lam: Lambda = None
    mu: Positive = 1000.0
    alpha: NonNegative = 500.0
    gamma: Positive = 5.0
    anchors: Count | None = 500
    rounds: Count = 20

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        kernels, features = kernel_features(views, repeat(self.anchors), rng)
        factors = {
            name: HashedFactor(features[name], weight, self.gamma, self.mu)
            for name, weight in view_weights(self.lam, views).items()
        }
        label_factor = Factor(Features(labels, centre=False), self.alpha, self.gamma)
        rotation = self._alternate(
            Factorisation([*factors.values(), label_factor], self.gamma), len(labels), rng
        )
        self.functions_ = {
            name: kernels[name].then(factor.features.projection(factor.projection @ rotation))
            for name, factor in factors.items()
        }

    def _alternate(self, model: Factorisation, n_items: int, rng: Generator) -> Floats:
        latent, rotation = rng.standard_normal((n_items, self.n_bits)), random_rotation(self.n_bits, rng)
        for _ in range(self.rounds):
            rotated = latent @ rotation
            self.codes_ = codes = signs(rotated)
            model.refit(latent)
            self.objective_.append(model.cost() + squared_norm(codes - rotated))
            curvature, targets = model.normal_equations()
            latent = divide_right(targets + codes @ rotation.T, curvature + np.eye(self.n_bits))
            rotation = best_rotation(latent, codes, rotation)
        return rotation

"""Label consistent matrix factorisation hashing."""

from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from scipy import linalg

from hashbench.core.arrays import Floats, unit_rows
from hashbench.core.linalg import Features, Ridge, solve_regularised
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.factorisation import Lambda, divide_right, squared_norm, view_weights
from hashbench.methods.crossmodal.base import CENTRED_START, CrossModalHasher
from hashbench.methods.parameters import Count, Positive


class LCMFH(CrossModalHasher):
    """Label consistent matrix factorisation hashing (Wang, Gao, Wang and He, TPAMI 2019).

    It is CMFH with the latent matrix confined to V = Y Z, where Y's rows have length 1. It alternates over
    U_t, Z and P_t in

        sum_t [lambda_t |X_t - V U_t|^2 + mu |V - X_t P_t|^2] + gamma (|V|^2 + sum_t |U_t|^2 + |P_t|^2).

    Every step needs only Y' Y and X_t' Y, so the rounds cost nothing that grows with the items.

    Departures:
    - Z and P_t start uniform around 0, and not on [0, 1]. That start is nearly of rank 1, and where the
      features predict the labels well it never leaves: 20 classes then share 4 codes. Wiki is unaffected.
    - New items are centred with the training mean. The authors' demo centres the queries with their own.
    - It always makes all its `rounds`, as the authors' code does on Wiki. Their rule for stopping sooner
      depends on the data's scale.
    """

    standing = Standing.CHECKED
    citation = "lcmfh"
    supervised = True
    search_space: ClassVar[dict[str, list[Any]]] = {"gamma": [1e-3, 1e-1, 10.0], "mu": [0.1, 10.0]}

    lam: Lambda = None
    mu: Positive = 10.0
    gamma: Positive = 1e-3
    rounds: Count = 20

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        lam, mu, gamma = view_weights(self.lam, views), self.mu, self.gamma
        labels = unit_rows(labels)
        label_gram = labels.T @ labels
        label_inverse = linalg.pinvh(label_gram)  # two labels may always occur together
        features = {view: Features(rows) for view, rows in views.items()}
        moments = {view: rows.cross(labels) for view, rows in features.items()}  # X' Y
        regressions = {view: Ridge(features[view], gamma / mu).solve(moments[view]) for view in views}
        constant = sum(lam[view] * np.trace(features[view].gram) for view in views)

        self.notes_.append(CENTRED_START)
        embedding = rng.uniform(-0.5, 0.5, (labels.shape[1], self.n_bits))  # Z
        projections = {
            view: rng.uniform(-0.5, 0.5, (rows.n_dims, self.n_bits)) for view, rows in features.items()
        }
        for _ in range(self.rounds):
            latent_gram = embedding.T @ label_gram @ embedding
            curvature = (len(views) * mu + gamma) * np.eye(self.n_bits)
            pull, bases = np.zeros_like(embedding), {}
            for view in views:
                bases[view] = basis = solve_regularised(
                    latent_gram, (moments[view] @ embedding).T, gamma / (lam[view] or 1.0)
                )
                curvature += lam[view] * basis @ basis.T
                pull += moments[view].T @ (lam[view] * basis.T + mu * projections[view])
            embedding = divide_right(label_inverse @ pull, curvature)
            projections = {view: regressions[view] @ embedding for view in views}

            cost = constant + np.vdot(embedding.T @ label_gram @ embedding, curvature)
            for view, basis in bases.items():  # shortened by the normal equations that P solves
                cost -= np.vdot(moments[view] @ embedding, 2 * lam[view] * basis.T + mu * projections[view])
                cost += gamma * squared_norm(basis)
            self._record(cost, self.rounds)
        self.codes_ = (labels - labels.mean(axis=0)) @ embedding
        self.functions_ = {view: features[view].projection(projections[view]) for view in views}

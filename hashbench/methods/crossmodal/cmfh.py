"""Collective matrix factorisation hashing."""

from typing import Any, ClassVar

from numpy.random import Generator

from hashbench.core.arrays import Floats
from hashbench.core.linalg import Features
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.factorisation import GramFactorisation, HashedFactor, view_weights
from hashbench.methods.crossmodal.base import CollectiveHasher


class CMFH(CollectiveHasher):
    """Collective matrix factorisation hashing (Ding, Guo and Zhou, CVPR 2014).

    It alternates over V, U_t and P_t in

        sum_t [lambda_t |X_t - V U_t|^2 + mu |V - X_t P_t|^2] + gamma (|V|^2 + sum_t |U_t|^2 + |P_t|^2).

    The learned codes are sgn(V), and a new item's are sgn(x P_t).

    Departures:
    - The authors' code uses gamma as the ridge of every step, which does not minimise the objective.
      So does the default. `exact: true` uses gamma / lambda_t and gamma / mu, which do.
    - It stops when a round lowers the objective by less than the share `tolerance`. The authors' rule is
      absolute, and so depends on the data's scale.
    - The random start is centred. `guard_small_sets: false` leaves it on [0, 1], as the authors' is, from
      which all bits can stay alike.
    """

    standing = Standing.CHECKED
    citation = "ding2014cmfh"
    search_space: ClassVar[dict[str, list[Any]]] = {
        "mu": [1.0, 10.0, 100.0],
        "gamma": [1e-4, 0.01, 1.0, 10.0],
    }

    exact: bool = False

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        ridge = None if self.exact else self.gamma
        factors = {
            name: HashedFactor(Features(views[name]), weight, self.gamma, self.mu, ridge)
            for name, weight in view_weights(self.lam, views).items()
        }
        self._descend(factors, GramFactorisation(factors.values(), self.gamma), rng)

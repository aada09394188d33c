"""Online collective matrix factorisation hashing."""

from functools import reduce
from operator import iadd
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Floats, dense
from hashbench.core.linalg import Features, solve_regularised
from hashbench.core.transforms import Affine
from hashbench.methods.base import OnlineHasher, Standing, Views
from hashbench.methods.blocks.factorisation import Lambda, squared_norm, view_weights
from hashbench.methods.crossmodal.base import CENTRED_START
from hashbench.methods.crossmodal.cmfh import CMFH
from hashbench.methods.parameters import Count, Positive


class OCMFH(OnlineHasher):
    """Online collective matrix factorisation hashing (Wang, Wang, An, Gao and Tian, SIGIR 2020).

    It minimises CMFH's objective summed over the chunks, each centred with the mean of all rows so far:

        sum_t [lambda_t |X_t - V U_t|^2 + mu |V - X_t P_t|^2] + gamma (|V|^2 + sum_t |U_t|^2 + |P_t|^2).

    The first chunk is CMFH. Later ones update U_t and P_t from running sums, and then map the old items'
    factors linearly to the new basis, so old bits can flip. `objective_` has the value after each chunk.

    Departures:
    - The authors' code adds a chunk to the sums in every round, so that later chunks count ten times and
      the first once. So does the default. `exact: true` counts each once, and scores lower on Wiki.
    - The U_t step has the objective's ridge. Theirs has none, and collapses at 64 bits on Wiki.
    - New items are centred. Their code leaves them uncentred by mistake.
    - The first chunk has CMFH's centred start, and stops by its relative rule.
    """

    standing = Standing.CHECKED
    citation = "ocmfh"
    cross_modal = True
    min_views = 2
    learns_codes = True
    accepts_sparse = True
    search_space: ClassVar[dict[str, list[Any]]] = {"gamma": [1e-3, 1e-1, 10.0], "mu": [1.0, 100.0]}

    lam: Lambda = None
    mu: Positive = 100.0
    gamma: Positive = 1e-3
    first_rounds: Count = 100
    rounds: Count = 10
    exact: bool = False

    means_: dict[str, Floats]
    latent_gram_: Floats  # V' V, summed over the chunks, as are the next three
    basis_moments_: dict[str, Floats]  # X' V, as the U step saw it
    moments_: dict[str, Floats]  # X' V, as the P step saw it
    grams_: dict[str, Floats]  # X' X
    bases_: dict[str, Floats]  # U
    projections_: dict[str, Floats]  # P
    # Each chunk's V as it was learned, and the map that its coming applied to all earlier ones.
    history_: list[tuple[Floats, Floats]]
    latent_sum_: Floats  # of all the items' V, in the current basis

    @property
    def codes_(self) -> Floats:  # type: ignore[override]
        """The maps are applied only now, so that a chunk's cost does not grow."""
        parts, to_current = [], np.eye(self.n_bits)
        for latent, carry in reversed(self.history_):
            parts.append(latent @ to_current)
            to_current = carry @ to_current
        return np.concatenate(parts[::-1]) - self.latent_sum_ / self.n_seen_

    def _partial_fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        n_seen = self.n_seen_ + len(labels)
        latent, carry = self._later_chunk(views, n_seen) if self.n_seen_ else self._first_chunk(views, rng)
        self.history_.append((latent, carry))
        self.latent_sum_ = self.latent_sum_ @ carry + latent.sum(axis=0)
        self.objective_.append(self._cost())
        self.functions_ = {
            view: Affine(projection, self.means_[view] @ projection + self.latent_sum_ / n_seen)
            for view, projection in self.projections_.items()
        }

    def _first_chunk(self, views: Views, rng: Generator) -> tuple[Floats, Floats]:
        settings = {"lam": self.lam, "mu": self.mu, "gamma": self.gamma, "rounds": self.first_rounds}
        batch = CMFH(n_bits=self.n_bits, seed=int(rng.integers(2**32)), **settings).fit(views)
        self.notes_.append(CENTRED_START)
        latent = np.asarray(batch.codes_, dtype=float)
        features = {view: Features(rows) for view, rows in views.items()}
        self.history_, self.latent_sum_ = [], np.zeros(self.n_bits)
        self.means_ = {view: rows.mean for view, rows in features.items()}
        self.grams_ = {view: rows.gram for view, rows in features.items()}
        self.basis_moments_ = self.moments_ = {view: rows.cross(latent) for view, rows in features.items()}
        self.latent_gram_ = latent.T @ latent
        self._fit_bases()
        self._fit_projections()
        return latent, np.eye(self.n_bits)

    def _later_chunk(self, views: Views, n_seen: int) -> tuple[Floats, Floats]:
        """The chunk's V, and the map that takes the earlier items' V to the new basis."""
        lam, features = view_weights(self.lam, views), {}
        for view, rows in views.items():
            self.means_[view] = (self.n_seen_ * self.means_[view] + rows.sum(axis=0)) / n_seen
            features[view] = Features(dense(rows) - self.means_[view], centre=False)
        old_bases = np.hstack([lam[view] * self.bases_[view] for view in views])
        latent_gram, basis_moments = self.latent_gram_, self.basis_moments_
        moments, grams = self.moments_, self.grams_
        latent = self._best_latent(features)
        crossed = {view: features[view].cross(latent) for view in views}
        for _ in range(self.rounds):
            self.latent_gram_ = latent_gram + latent.T @ latent
            self.basis_moments_ = {view: basis_moments[view] + crossed[view] for view in views}
            self._fit_bases()
            latent = self._best_latent(features)
            crossed = {view: features[view].cross(latent) for view in views}
            self.grams_ = {view: grams[view] + features[view].gram for view in views}
            self.moments_ = {view: moments[view] + crossed[view] for view in views}
            self._fit_projections()
            if not self.exact:
                latent_gram, basis_moments = self.latent_gram_, self.basis_moments_
                moments, grams = self.moments_, self.grams_
        bases = np.hstack([lam[view] * self.bases_[view] for view in views])
        return latent, solve_regularised(bases @ bases.T, bases @ old_bases.T, self.gamma).T

    def _fit_bases(self) -> None:
        inverse = np.linalg.inv(self.latent_gram_ + self.gamma * np.eye(self.n_bits))
        self.bases_ = {view: inverse @ moments.T for view, moments in self.basis_moments_.items()}

    def _fit_projections(self) -> None:
        self.projections_ = {
            view: solve_regularised(gram, self.moments_[view], self.gamma)
            for view, gram in self.grams_.items()
        }

    def _best_latent(self, features: dict[str, Features]) -> Floats:
        curvature = (len(features) * self.mu + self.gamma) * np.eye(self.n_bits)
        pulls = {}
        for view, weight in view_weights(self.lam, features).items():
            basis = self.bases_[view]
            curvature += weight * basis @ basis.T
            pulls[view] = weight * basis.T + self.mu * self.projections_[view]
        inverse = np.linalg.inv(curvature)
        return reduce(iadd, (features[view] @ (pull @ inverse) for view, pull in pulls.items()))

    def _cost(self) -> float:
        """With the chunks counted as the sums count them."""
        cost = (len(self.grams_) * self.mu + self.gamma) * np.trace(self.latent_gram_)
        for view, weight in view_weights(self.lam, self.grams_).items():
            basis, projection, gram = self.bases_[view], self.projections_[view], self.grams_[view]
            cost += weight * np.trace(gram) + self.gamma * (squared_norm(basis) + squared_norm(projection))
            cost += weight * np.vdot(basis, self.latent_gram_ @ basis - 2 * self.basis_moments_[view].T)
            cost += self.mu * np.vdot(projection, gram @ projection - 2 * self.moments_[view])
        return float(cost)

"""THH's image-topic discovery (its Algorithm 1): robust collective non-negative factorisation.

Items are rows, so each matrix is the transpose of the paper's. The updates correct their own rounding,
so they run in single precision, at twice the speed. The products with X cost the most, so each serves
several updates of one factor. Every update still lowers the objective.
"""

from collections.abc import Sequence
from itertools import chain, repeat
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hashbench.core.arrays import Floats, Matrix, Singles, dense, row_blocks, squared_lengths, stored_values
from hashbench.core.linalg import in_fastest_form
from hashbench.core.progress import report_step
from hashbench.methods.blocks.sharing import shared

BASIS_REPEATS = 3, 8  # the fewest and the most
RELATION_REPEATS = 2
SMALLEST = np.float32(1e-12)  # an entry at zero could never grow again, and subnormal numbers are slow
RESIDUAL_FLOOR = 1e-3  # of a typical row's length; single precision cannot measure a smaller residual
STRONGEST_PULL = 1e20
STRIDE = 4  # passes between the bases that followers see
FOLLOWERS_TOGETHER = 1024  # their work then stays in the cache


class Topics(NamedTuple):
    """What Algorithm 1 gives."""

    relations: Floats  # T: items x topics
    objective: list[float]  # Eq. 3 after each round, over the items that fitted B


def non_negative(features: Matrix) -> Matrix:
    """Each column that holds negative values becomes two: its positive part and its negative part."""
    if stored_values(features).min(initial=0) >= 0:
        return features
    signed = np.flatnonzero(dense(features.min(axis=0)) < 0)
    if isinstance(features, np.ndarray):
        return np.hstack([features, -features[:, signed]]).clip(min=0)
    return sparse.hstack([features, -features[:, signed]], format="csr").maximum(0)


class Factorisation:
    """One view's X = T_m B'. X is held divided by `scale`, so that any unit fits single precision."""

    def __init__(self, features: Matrix, scale: float | None = None) -> None:
        features = in_fastest_form(non_negative(features))
        lengths = squared_lengths(features)
        self.scale = scale or float(np.sqrt(lengths.mean())) or 1.0
        self.squared_lengths = lengths / self.scale**2
        self.rows = (features / self.scale).astype(np.float32)
        self.passes = 0
        self.history: list[Singles] = []  # B after every STRIDE passes

    def start(self, basis: Singles, relations: Singles) -> None:
        """Take these as B and T_m."""
        self.basis, self.relations = basis, relations
        self._project()

    def _project(self) -> None:
        self._projected = self.rows @ self.basis
        self._basis_gram = self.basis.T @ self.basis

    def update_basis(self, weights: Singles | None = None) -> None:
        """Eq. 6, where `weights` is the diagonal of Lambda as a column."""
        weighted = self.relations if weights is None else self.relations * weights
        moments, gram = self.rows.T @ weighted, self.relations.T @ weighted
        affordable = (self.rows.size + weighted.size) // self.basis.size  # few, for a large vocabulary
        for _ in range(np.clip(affordable, *BASIS_REPEATS)):
            _rescale(self.basis, moments, self.basis @ gram)
        self._project()
        self.passes += 1
        if self.passes % STRIDE == 0:
            self.history.append(self.basis.copy())

    def update_relations(self, pull: Singles | None = None, common: Singles | float = 0.0) -> None:
        """Eq. 7 divided through by Lambda, so that the pull towards T is alpha / Lambda."""
        numerator = self._projected if pull is None else self._projected + pull * common
        for _ in range(RELATION_REPEATS):
            denominator = self.relations @ self._basis_gram
            if pull is not None:
                denominator += pull * self.relations
            _rescale(self.relations, numerator, denominator)

    def run_plain(self, passes: int) -> None:
        """Ordinary non-negative factorisation, with no weights and no pull."""
        for _ in range(passes):
            self.update_basis()
            self.update_relations()

    def residual_lengths(self) -> Floats:
        """|x - B t| for each item, in units of `scale`, from products that the updates already made."""
        gap = self.relations @ self._basis_gram - 2 * self._projected
        return np.sqrt(np.maximum(self.squared_lengths + np.einsum("ij,ij->i", gap, self.relations), 0))


class Follower(Factorisation):
    """Items that take no part in fitting B. They retrace `leader`'s path in longer strides."""

    def __init__(self, features: Matrix, leader: Factorisation) -> None:
        super().__init__(features, leader.scale)
        self._bases = chain(leader.history, repeat(leader.basis))
        self.relations = np.full((features.shape[0], leader.basis.shape[1]), 0.5, np.float32)

    def update_basis(self, weights: Singles | None = None) -> None:
        """Move to the next basis of the leader's history."""
        self.start(next(self._bases), self.relations)


def _rescale(factor: Singles, numerator: Singles, denominator: Singles) -> None:
    """factor *= numerator / denominator. It overwrites `denominator`."""
    np.divide(numerator, denominator, out=denominator)
    factor *= denominator
    np.maximum(factor, SMALLEST, out=factor)


@shared
def plain_factors(
    features: Matrix, n_topics: int, updates: int, seed: int
) -> tuple[Singles, Singles, list[Singles]]:
    """B, T_m and B's history, in the ordinary non-negative factorisation from which the paper starts."""
    rng = np.random.default_rng(seed)
    view = Factorisation(features)
    view.start(*(1 - rng.random((size, n_topics), dtype=np.float32) for size in view.rows.shape[::-1]))
    view.run_plain(updates)
    return view.basis, view.relations, view.history


@shared
def discover_topics(
    views: list[Matrix],
    n_topics: int,
    *,
    robust: bool,
    xi: float | None,
    start_updates: int,
    rounds: int,
    updates: int,
    seed: int,
    basis_items: int | None = None,
) -> Topics:
    """Minimises the sum over views of |X - T_m B'|_2,1 + alpha_m |T_m - T|^2; or |.|_F^2 if not `robust`.

    With more than `basis_items` items, a sample of that many settles the bases B, and the others follow it.
    """
    views = [non_negative(features) for features in views]
    order = np.random.default_rng(seed).permutation(views[0].shape[0])
    sample, others = map(np.sort, np.split(order, [basis_items or len(order)]))
    leaders = []
    for position, features in enumerate(views):
        basis, relations, history = plain_factors(features[sample], n_topics, start_updates, seed + position)
        leader = Factorisation(features[sample])
        leader.start(basis, relations)
        leader.history, leader.passes = history, start_updates
        leaders.append(leader)
    topics, equal = np.empty((len(order), n_topics)), np.full(len(views), 1 / len(views))
    topics[sample], alpha, objective = _alternate(leaders, equal, robust, xi, rounds, updates)
    for block in row_blocks(len(others), FOLLOWERS_TOGETHER):
        rows = others[block]
        followers = [Follower(x[rows], leader) for x, leader in zip(views, leaders, strict=True)]
        for follower in followers:
            follower.run_plain(ceil(start_updates / STRIDE))
        topics[rows] = _alternate(followers, alpha, robust, None, ceil(rounds * updates / STRIDE), 1)[0]
    return Topics(topics, objective)


def _alternate(
    parts: Sequence[Factorisation], alpha: Floats, robust: bool, xi: float | None, rounds: int, updates: int
) -> tuple[Singles, Floats, list[float]]:
    """Algorithm 1's outer loop. It gives T, the views' weights, and Eq. 3 after each round."""
    common = _weighted_mean(parts, alpha)
    residuals = [part.residual_lengths() for part in parts]
    objective = []
    for _ in range(rounds):
        for part, share, residual in zip(parts, alpha, residuals, strict=True):
            # A lone view is its own T, and a pull towards its past would only slow it.
            _refine(part, common, share * (len(parts) > 1), residual if robust else None, updates)
        common = _weighted_mean(parts, alpha)
        gaps = np.array([squared_lengths(part.relations - common).sum(dtype=float) for part in parts])
        if xi is not None:
            alpha = view_weights(gaps, xi)
        residuals = [part.residual_lengths() for part in parts]
        losses = [
            _loss(residual, part.scale, robust) for part, residual in zip(parts, residuals, strict=True)
        ]
        objective.append(float(sum(losses) + alpha @ gaps))
        if not isinstance(parts[0], Follower):  # followers only retrace these rounds
            report_step("round", len(objective), rounds, objective[-1])
    return common, alpha, objective


def _refine(
    part: Factorisation, common: Singles, alpha: float, residuals: Floats | None, updates: int
) -> None:
    """Lines 4 to 8 of Algorithm 1. Without `residuals`, Lambda is the identity."""
    if residuals is None:
        weights, pull = None, np.array(alpha / part.scale**2)
    else:
        doubled = 2 * np.maximum(residuals, RESIDUAL_FLOOR)[:, None]
        weights, pull = (1 / doubled).astype(np.float32), alpha * doubled / part.scale
    pull = np.minimum(pull, STRONGEST_PULL).astype(np.float32)
    for _ in range(updates):
        part.update_basis(weights)
        part.update_relations(pull, common)


def _weighted_mean(parts: Sequence[Factorisation], alpha: Floats) -> Singles:
    """Eq. 9."""
    return np.sum(
        [np.float32(share) * part.relations for part, share in zip(parts, alpha, strict=True)], axis=0
    )


def view_weights(gaps: Floats, xi: float) -> Floats:
    """Eq. 13, from each view's |T_m - T|^2."""
    gaps = np.maximum(gaps, np.finfo(float).tiny)
    weights = (gaps.min() / gaps) ** (1 / (xi - 1))
    return weights / weights.sum()


def _loss(residuals: Floats, scale: float, robust: bool) -> float:
    """Flooring a residual in Lambda amounts to rounding off the norm's corner, as Huber's loss does."""
    if not robust:
        return float(scale**2 * residuals @ residuals)
    floored = np.maximum(residuals, RESIDUAL_FLOOR)
    return float(scale * (residuals**2 / floored + floored).sum() / 2)

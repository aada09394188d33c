"""Collective matrix factorisation: every view X_t is about V U_t, for one latent matrix V."""

from collections.abc import Iterable
from typing import Annotated, TypeAlias

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Floats
from hashbench.core.linalg import Features, Ridge, solve_regularised
from hashbench.core.transforms import Affine
from hashbench.methods.blocks.joined import JoinedViews
from hashbench.methods.parameters import NonNegative, ParameterError

Weights: TypeAlias = NonNegative | list[NonNegative] | dict[str, NonNegative] | None
Lambda = Annotated[Weights, Field(alias="lambda")]


def view_weights(given: Weights, names: Iterable[str], parameter: str = "lambda") -> dict[str, float]:
    """From one weight for all views, a list in their order, or a mapping. By default they share 1 equally."""
    views = list(names)
    if given is None or isinstance(given, int | float):
        return dict.fromkeys(views, 1 / len(views) if given is None else given)
    if len(given) != len(views) or (isinstance(given, dict) and set(given) != set(views)):
        raise ParameterError(
            parameter, f"{parameter} is {given}, but needs one weight for each view: {', '.join(views)}."
        )
    return (
        {name: given[name] for name in views}
        if isinstance(given, dict)
        else dict(zip(views, given, strict=True))
    )


class Factor:
    """The terms weight |X - V U|^2 + gamma |U|^2. Their U is `basis`.

    It needs V only through the moments X'V and V'V.
    """

    basis: Floats

    def __init__(self, features: Features, weight: float, gamma: float, ridge: float | None = None) -> None:
        """`ridge` replaces gamma / weight, which is the exact minimiser's."""
        self.features, self.weight, self.gamma = features, weight, gamma
        self._ridge = gamma / (weight or 1.0) if ridge is None else ridge

    def refit(self, latent: Floats, latent_gram: Floats) -> None:
        """Minimise over U, given V and V'V."""
        self.refit_to_moments(self.features.cross(latent), latent_gram)

    def refit_to_moments(self, moments: Floats, latent_gram: Floats) -> None:
        """The same, given X'V and V'V."""
        self.moments, self._latent_gram = moments, latent_gram
        self.basis = solve_regularised(latent_gram, self.moments.T, self._ridge) * (self.weight > 0)

    def cost(self) -> float:
        """At the V of the last `refit`."""
        explained = np.vdot(self.basis, 2 * self.moments.T - self._latent_gram @ self.basis)
        return float(self.weight * (self.features.energy - explained) + self.gamma * squared_norm(self.basis))

    def curvature(self) -> Floats:
        """G, where the gradient in V is 2 (V G - X W)."""
        return self.weight * self.basis @ self.basis.T

    def pull(self) -> Floats:
        """W, in that gradient."""
        return self.weight * self.basis.T


class HashedFactor(Factor):
    """A Factor with the terms mu |V - X P|^2 + gamma |P|^2. Their P is `projection`."""

    projection: Floats

    def __init__(
        self, features: Features, weight: float, gamma: float, mu: float, ridge: float | None = None
    ) -> None:
        super().__init__(features, weight, gamma, ridge)
        self.mu = mu
        self._projection_ridge = gamma / mu if ridge is None else ridge
        self._regression = Ridge(features, self._projection_ridge)

    def refit_to_moments(self, moments: Floats, latent_gram: Floats) -> None:
        """Minimise over U and P."""
        super().refit_to_moments(moments, latent_gram)
        self.projection = self._fit_projection()

    def _fit_projection(self) -> Floats:
        return self._regression.solve(self.moments)

    def _projected_energy(self) -> float:
        """|X P|^2, by the normal equations that P solves."""
        return float(np.vdot(self.projection, self.moments - self._projection_ridge * self.projection))

    def cost(self) -> float:
        """At the V of the last `refit`."""
        agreement = np.vdot(self.projection, self.moments)
        misfit = np.trace(self._latent_gram) - 2 * agreement + self._projected_energy()
        return super().cost() + float(self.mu * misfit + self.gamma * squared_norm(self.projection))

    def curvature(self) -> Floats:
        """G, with the term in P."""
        return super().curvature() + self.mu * np.eye(len(self.basis))

    def pull(self) -> Floats:
        """W, with the term in P."""
        return super().pull() + self.mu * self.projection

    def hash_function(self) -> Affine:
        """x P."""
        return self.features.projection(self.projection)


class Factorisation:
    """The sum of some factors' terms and gamma |V|^2."""

    def __init__(self, factors: Iterable[Factor], gamma: float) -> None:
        self.factors, self.gamma = list(factors), gamma

    def refit(self, latent: Floats) -> None:
        """Minimise over everything but V."""
        self._latent_gram = Features(latent, centre=False).gram
        for factor in self.factors:
            factor.refit(latent, self._latent_gram)

    def start_uniform(self, n_bits: int, rng: Generator, low: float = 0.0) -> None:
        """V and each P uniform on [low, low + 1], as CMFH and its descendants start."""
        self.refit(low + rng.random((self.factors[0].features.n_items, n_bits)))
        for factor in self.factors:
            if isinstance(factor, HashedFactor):
                factor.projection = low + rng.random(factor.projection.shape)

    def curvature(self) -> Floats:
        """G, where the best V solves V G = R."""
        return self.gamma * np.eye(len(self._latent_gram)) + sum(f.curvature() for f in self.factors)

    def normal_equations(self) -> tuple[Floats, Floats]:
        """G and R."""
        first, *others = self.factors
        targets = first.features @ first.pull()
        for factor in others:
            targets += factor.features @ factor.pull()
        return self.curvature(), targets

    def cost(self) -> float:
        """At the V of the last `refit`."""
        return float(self.gamma * np.trace(self._latent_gram)) + sum(f.cost() for f in self.factors)


class GramFactorisation(Factorisation):
    """A Factorisation whose rounds never read the items.

    With J the factors' features side by side, the best V is J W for a small W. The factors then need only
    J'V = (J'J) W and V'V, so after J'J a round costs the same for any number of items.
    """

    def __init__(self, factors: Iterable[Factor], gamma: float) -> None:
        super().__init__(factors, gamma)
        self.joined = JoinedViews(factor.features for factor in self.factors)

    def pull(self) -> Floats:
        """W G, where the best V is J W."""
        return np.concatenate([factor.pull() for factor in self.factors])

    def refit_to_moments(self, moments: Floats, latent_gram: Floats) -> None:
        """Minimise over everything but V, given J'V and V'V."""
        # Rounding can leave this V'V with negative eigenvalues, which no ridge is sure to outweigh.
        values, axes = np.linalg.eigh(latent_gram)
        self._latent_gram = axes * np.maximum(values, 0) @ axes.T
        for factor, own in zip(self.factors, self.joined.columns, strict=True):
            factor.refit_to_moments(moments[own], self._latent_gram)

    def sweep(self) -> None:
        """Minimise over V, and then over everything else."""
        self._weights = divide_right(self.pull(), self.curvature())
        moments = self.joined.gram_times(self._weights)
        self.refit_to_moments(moments, self._weights.T @ moments)

    def latent(self) -> Floats:
        """The V of the last sweep."""
        return self.joined @ self._weights


def divide_right(targets: Floats, curvature: Floats) -> Floats:
    """R G^-1. G is small, and one product with its inverse is quicker than n triangular solves."""
    return targets @ solve_regularised(curvature, np.eye(len(curvature)), 0.0).astype(targets.dtype)


def squared_norm(matrix: Floats) -> float:
    """The sum of the squared entries."""
    return inner(matrix, matrix)


def inner(left: Floats, right: Floats) -> float:
    """tr(left' right). Only each row's sum is in the matrices' own precision."""
    return float(np.einsum("ij,ij->i", left, right).sum(dtype=np.float64))

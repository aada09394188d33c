"""Iterative quantisation."""

from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Floats
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import Features, leading_eigenpairs, polar, random_rotation, signs
from hashbench.methods.base import Hasher, Standing, Views


class ITQ(Hasher):
    """Iterative quantisation (Gong and Lazebnik, CVPR 2011).

    With V the centred features on their leading principal axes, it minimises |B - V R|^2 over
    binary B and orthogonal R.
    """

    standing = Standing.CHECKED
    citation = "gong2011itq"
    accepts_sparse = True

    rounds: Annotated[int, Field(ge=0)] = 50

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        features = Features(views[self.view_])
        if self.n_bits > features.n_dims:
            raise Unsupported(f"cannot make {self.n_bits} bits from {features.n_dims} dimensions")
        _, axes = leading_eigenpairs(features.gram, self.n_bits)
        rotation = self._rotate_towards_corners(features @ axes, random_rotation(self.n_bits, rng))
        self.functions_ = {self.view_: features.projection(axes @ rotation)}

    def _rotate_towards_corners(self, components: Floats, rotation: Floats) -> Floats:
        constant = components.size + np.vdot(components, components)
        for _ in range(self.rounds):
            agreement = components.T @ signs(components @ rotation)
            rotation = polar(agreement)
            self.objective_.append(float(constant - 2 * np.vdot(agreement, rotation)))
        return rotation

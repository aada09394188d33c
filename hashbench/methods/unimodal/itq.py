"""Iterative quantisation."""

from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Floats
from hashbench.core.linalg import Features, polar, random_rotation, signs
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.axes import leading_axes
from hashbench.methods.blocks.discrete import flips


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
        axes = leading_axes(features, self.n_bits)
        start = random_rotation(self.n_bits, rng)[: axes.shape[1]]  # rows past the rank would multiply zeros
        rotation = self._rotate_towards_corners(features @ axes, start)
        self.functions_ = {self.view_: features.projection(axes @ rotation)}

    def _rotate_towards_corners(self, components: Floats, rotation: Floats) -> Floats:
        """Few bits flip in a round, so V'B is corrected for those alone. Signs need only single precision."""
        energy = np.vdot(components, components)
        singles = (components / (np.sqrt(energy) or 1.0)).astype(np.float32)
        bits = singles @ rotation.astype(np.float32) > 0
        agreement = components.T @ signs(bits)
        for _ in range(self.rounds):
            rotation = polar(agreement)
            self._record(bits.size + energy - 2 * np.vdot(agreement, rotation), self.rounds)
            previous, bits = bits, singles @ rotation.astype(np.float32) > 0
            change = flips(previous, bits)
            if not change.size:
                break
            agreement += components.T @ change
        return rotation

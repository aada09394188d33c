"""Label embedding online hashing."""

from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Floats
from hashbench.core.linalg import polar, random_rotation, signs, solve_regularised
from hashbench.methods.base import Standing
from hashbench.methods.blocks.factorisation import squared_norm
from hashbench.methods.blocks.supervision import Similarity, balanced
from hashbench.methods.online.two_step import TwoStepHasher
from hashbench.methods.parameters import Count, NonNegative, Positive


class LEMON(TwoStepHasher):
    """Label embedding online hashing (Wang, Luo and Xu, ACM Multimedia 2020).

    With S twice the labels' cosine less 1, it alternates over P, an orthogonal R, and the new chunk's rows
    of V and B in

        alpha |K S - V B'|^2 + beta |Y - V P|^2 + |B - V R|^2 + beta gamma |P|^2,

    taken over all the items so far. Within a chunk, V has centred columns and V' V = n I. `objective_` has
    the value after each chunk.

    Departures:
    - As in the authors' code, the features are raw: no kernel and no centring. `centre: true` subtracts the
      first chunk's mean, which gains about 0.035 in mAP from image to text on Wiki.
    - Their code fails on a chunk with no more items than bits. Here its rows of V are orthogonal instead.
    """

    standing = Standing.CHECKED
    citation = "lemon"
    search_space: ClassVar[dict[str, list[Any]]] = {"xi": [1e-3, 1.0, 100.0], "centre": [False, True]}

    alpha: NonNegative = 1e4
    beta: NonNegative = 1e4
    gamma: Positive = 0.1
    rounds: Count = 5

    def _code_chunk(self, labels: Floats, rng: Generator) -> Floats:
        n_items, n_bits, so_far = len(labels), self.n_bits, self._so_far
        similarity = Similarity.signed(labels)
        left, right = similarity.left, similarity.right  # S = L M'

        def pull(name: str, values: Floats) -> Floats:
            """The new chunk's rows of alpha K S Z, where Z has a row for every item so far."""
            return left @ (self.alpha * n_bits * so_far(name, right.T @ values))

        codes, latent = signs(rng.standard_normal((n_items, n_bits))), rng.standard_normal((n_items, n_bits))
        rotation = random_rotation(n_bits, rng)
        for _ in range(self.rounds):
            classifier = solve_regularised(
                so_far("V'V", latent.T @ latent), so_far("V'Y", latent.T @ labels), self.gamma
            )
            targets = codes @ rotation.T + labels @ (self.beta * classifier.T) + pull("M'B", codes)
            latent = balanced(targets, rng) if n_items > n_bits else np.sqrt(n_bits) * polar(targets)
            rotation = polar(so_far("V'B", latent.T @ codes))
            codes = signs(latent @ rotation + pull("M'V", latent))

        matrices = {"V": latent, "B": codes, "Y": labels, "L": left, "M": right}
        names = ["V'V", "V'Y", "V'B", "M'B", "M'V", "L'V", "B'B", "Y'Y", "L'L", "M'M"]
        self._finish({name: matrices[name[0]].T @ matrices[name[2]] for name in names})
        self.objective_.append(self._cost(classifier, rotation))
        return codes

    def _cost(self, classifier: Floats, rotation: Floats) -> float:
        sums, n_bits = self.sums_, self.n_bits
        similar = n_bits**2 * np.vdot(sums["L'L"], sums["M'M"]) - 2 * n_bits * np.vdot(
            sums["L'V"], sums["M'B"]
        )
        similar += np.vdot(sums["V'V"], sums["B'B"])
        labelled = np.trace(sums["Y'Y"]) + np.vdot(classifier, sums["V'V"] @ classifier - 2 * sums["V'Y"])
        quantised = np.trace(sums["B'B"] + sums["V'V"]) - 2 * np.vdot(rotation, sums["V'B"])
        return float(
            self.alpha * similar + self.beta * (labelled + self.gamma * squared_norm(classifier)) + quantised
        )

"""Semantic correlation maximisation."""

from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from scipy import linalg

from hashbench.core.arrays import Floats, unit_rows
from hashbench.core.linalg import Features, factor_regularised, leading_eigenpairs, signs
from hashbench.core.progress import report_step
from hashbench.methods.base import Standing, Views
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Positive


class SCM(CrossModalHasher):
    """Semantic correlation maximisation (Zhang and Li, AAAI 2014), in its sequential form, SCM-seq.

    X and Y are the two views, centred. L holds the label rows at length 1, and S = 2 L L' - 1 1' is never
    formed. It minimises |sgn(X U) sgn(Y V)' - K S|^2 one bit at a time. With R what the earlier bits leave
    of K S, the next columns u and v maximise u' X' R Y v, whitened by X' X + epsilon I and Y' Y + epsilon I.

    It draws no random numbers, so every seed gives the same codes.
    """

    standing = Standing.PAPER
    citation = "zhang2014scm"
    supervised = True
    learns_codes = False
    max_views = 2
    search_space: ClassVar[dict[str, list[Any]]] = {"epsilon": [1e-6, 1e-2, 1.0, 1e2]}

    epsilon: Positive = 1e-6

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        # The eigenproblem is as large as the first view, so the narrower one goes there.
        names = sorted(views, key=lambda name: views[name].shape[1])
        x, y = (Features(views[name]) for name in names)
        whiten_x, whiten_y = (_whitening(features, self.epsilon) for features in (x, y))
        unit = unit_rows(labels)
        # X' R Y, whitened. Centred views cancel the 1 1' in S.
        residual = 2 * self.n_bits * (whiten_x @ x.cross(unit)) @ (whiten_y @ y.cross(unit)).T
        u, v = np.empty((x.n_dims, self.n_bits)), np.empty((y.n_dims, self.n_bits))
        for bit in range(self.n_bits):
            direction = leading_eigenpairs(residual @ residual.T, 1)[1][:, 0]
            partner = unit_rows((direction @ residual)[None])[0]
            u[:, bit], v[:, bit] = direction @ whiten_x, partner @ whiten_y
            explained_x, explained_y = x.cross(signs(x @ u[:, bit])), y.cross(signs(y @ v[:, bit]))
            residual -= np.outer(whiten_x @ explained_x, whiten_y @ explained_y)
            report_step("bit", bit + 1, self.n_bits)
        self.functions_ = dict(zip(names, (x.projection(u), y.projection(v)), strict=True))


def _whitening(features: Features, epsilon: float) -> Floats:
    """Return W, such that W (X' X + epsilon I) W' = I."""
    root, _ = factor_regularised(features.gram, epsilon)
    return linalg.solve_triangular(root, np.eye(len(root)), lower=True, check_finite=False)

"""Many logistic regressions on one feature matrix, solved together."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from hashbench.core.arrays import Floats, reciprocal
from hashbench.core.linalg import column_dots, factor_regularised

MAX_STEPS = 500


def logistic_weights(features: Floats, targets: Floats, penalty: Floats, tolerance: float = 1e-3) -> Floats:
    """For each column b of +1 and -1, the v that minimises sum_i log(1 + exp(-b_i x_i v)) + v' penalty v.

    Conjugate gradients run in the coordinates where the Hessian at 0 is the identity. Kernel features are
    well conditioned there, so few steps are needed and single precision is enough.
    `tolerance` is the gradient's final length, as a share of its first.
    """
    root, _ = factor_regularised(features.T @ features / 4 + 2 * penalty, 0.0)
    whitening = linalg.solve_triangular(root, np.eye(len(root)), lower=True, check_finite=False).T
    halved = (features @ (whitening / 2)).astype(np.float32)
    stiffness = (whitening.T @ (2 * penalty) @ whitening).astype(np.float32)
    targets = targets.astype(np.float32)

    # In terms of t = tanh(x v / 2), the loss has slope t - b and curvature 1 - t^2.
    zeros: NDArray[Any] = np.zeros((4, len(root), targets.shape[1]), dtype=np.float32)
    weights, direction, restoring, previous = zeros
    scores, fitted = np.zeros_like(targets), np.zeros_like(targets)
    enough = tolerance**2 * ((halved.T @ targets) ** 2).sum(axis=0)
    for _ in range(MAX_STEPS):
        gradient = halved.T @ (fitted - targets) + restoring
        if (column_dots(gradient, gradient) <= enough).all():
            break
        momentum = column_dots(gradient, gradient - previous) * reciprocal(column_dots(previous, previous))
        direction, previous = direction * np.maximum(momentum, 0, dtype=np.float32) - gradient, gradient
        change, resistance = halved @ direction, stiffness @ direction
        slope, bend = column_dots(direction, restoring), column_dots(direction, resistance)
        length, fitted = _line_search(scores, fitted, change, targets, slope, bend)
        weights += length * direction
        restoring += length * resistance
        scores += length * change
    return whitening @ weights


def _line_search(
    scores: Floats, fitted: Floats, change: Floats, targets: Floats, slope: Floats, bend: Floats
) -> tuple[Floats, Floats]:
    """Each column's step length, by Newton's method inside a bracket, and tanh of the scores there."""
    length, squares = np.zeros_like(slope), change * change
    low, high = length - np.inf, length + np.inf
    for step in range(30):
        derivative = column_dots(change, fitted - targets) + slope + length * bend
        if step == 0:
            flat = 0.05 * np.abs(derivative)
        moving = np.abs(derivative) > flat + 1e-6
        if not moving.any():
            break
        low, high = np.where(derivative < 0, length, low), np.where(derivative > 0, length, high)
        newton = length - derivative / (column_dots(squares, 1 - fitted * fitted) + bend + 1e-12)
        outside = moving & ((newton < low) | (newton > high))
        newton[outside] = (low[outside] + high[outside]) / 2
        length = np.where(moving, newton, length)
        fitted = np.tanh(scores + length * change)
    return length, fitted

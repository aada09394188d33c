"""Linear support vector machines for many targets at once."""

import numpy as np

from hashbench.core.arrays import Floats, Matrix, reciprocal
from hashbench.core.linalg import Features, Ridge, column_dots

MAX_STEPS = 500
PRECONDITIONED_UP_TO = 2048  # dimensions; past this, factoring X'X costs more than the steps that it saves


def squared_hinge_weights(rows: Matrix, targets: Floats, c: float, tolerance: float = 1e-4) -> Floats:
    """For each column t of -1 and +1, the w that minimises |w|^2 / 2 + c sum max(0, 1 - t x.w)^2.

    This is LIBLINEAR's default problem. Conjugate gradients solve all columns together, so each step is
    two matrix products. The preconditioner is the Hessian for the case that every item is inside the margin.
    """
    features, penalty = Features(rows, centre=False), 1 / (2 * c)
    ridge = Ridge(features, penalty) if features.n_dims <= PRECONDITIONED_UP_TO else None
    weights = np.zeros((features.n_dims, targets.shape[1]))
    direction, previous_descent = np.zeros_like(weights), np.zeros_like(weights)
    slack, previous_size = np.ones_like(targets), np.zeros(targets.shape[1])
    for step in range(MAX_STEPS):
        pull = features.cross(targets * np.maximum(slack, 0)) - penalty * weights
        descent = ridge.solve(pull) if ridge else pull
        size = column_dots(pull, descent)
        if step == 0:
            enough = tolerance**2 * size
        if (size <= enough).all():
            break
        momentum = (size - column_dots(pull, previous_descent)) * reciprocal(previous_size)  # Polak-Ribiere
        direction = descent + np.maximum(momentum, 0) * direction
        gain = targets * (features @ direction)
        length = _line_search(slack, gain, weights, direction, penalty)
        weights += length * direction
        slack -= length * gain
        previous_descent, previous_size = descent, size
    return weights


def _line_search(slack: Floats, gain: Floats, weights: Floats, direction: Floats, penalty: float) -> Floats:
    """Newton's method on each column's piecewise quadratic, until its step changes little."""
    slope, curvature = penalty * column_dots(weights, direction), penalty * column_dots(direction, direction)
    length, inside = np.zeros(len(slope)), slack > 0
    for _ in range(20):
        active = gain * inside
        previous, length = (
            length,
            (column_dots(active, slack) - slope) * reciprocal(column_dots(active, gain) + curvature),
        )
        if (np.abs(length - previous) <= 0.1 * np.abs(length)).all():
            break
        inside = slack > length * gain
    return length

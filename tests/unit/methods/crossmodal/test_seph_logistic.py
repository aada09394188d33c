import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import expit

from hashbench.methods.crossmodal.seph import logistic_weights


@pytest.mark.parametrize("strength", [1e-4, 1e-2, 10])
def test_noisy_separable_and_constant_bits_reach_their_minima(strength):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(150, 3))
    rows[1] = rows[0]  # a repeated anchor makes the problem singular
    kernel = np.exp(-cdist(rows, rows[:15], "sqeuclidean") / 6)
    targets, penalty = (
        np.sign(np.c_[rows[:, 0] + rng.normal(size=150), rows[:, 1], np.ones(150)]),
        strength * kernel[:15],
    )
    for bit, weights in zip(targets.T, logistic_weights(kernel, targets, penalty).T, strict=True):

        def loss(v, bit=bit):
            margins = bit * (kernel @ v)
            gradient = 2 * penalty @ v - kernel.T @ (bit * expit(-margins))
            return np.logaddexp(0, -margins).sum() + v @ penalty @ v, gradient

        assert loss(weights)[0] == pytest.approx(minimize(loss, np.zeros(15), jac=True).fun, abs=0.05)

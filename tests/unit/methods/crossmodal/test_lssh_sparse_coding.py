import numpy as np
import pytest
from sklearn.linear_model import Lasso

from hashbench.methods.crossmodal.lssh.sparse_coding import bounded_atoms, sparse_codes

RNG = np.random.default_rng(0)
ATOMS, SIGNALS = RNG.normal(size=(37, 11)), RNG.normal(size=(71, 11))


def plain_fista(signal, steps):
    penalty, inverse_step, pace = 0.2 * np.abs(ATOMS @ signal).max(), 1, 1
    code = ahead = np.zeros(len(ATOMS))
    for _ in range(steps):
        while True:
            free = ahead + ATOMS @ (signal - ahead @ ATOMS) / inverse_step
            trial = np.sign(free) * np.maximum(np.abs(free) - penalty / inverse_step, 0)
            curvature = np.sum(((trial - ahead) @ ATOMS) ** 2) / np.sum((trial - ahead) ** 2)
            if curvature <= 1.001 * inverse_step:
                break
            inverse_step = max(2 * inverse_step, curvature)
        next_pace = (1 + np.sqrt(1 + 4 * pace**2)) / 2
        code, ahead, pace = trial, trial + (pace - 1) / next_pace * (trial - code), next_pace
    return code


@pytest.mark.parametrize("steps", [1, 5, 30])
def test_it_takes_fistas_steps(steps):
    expected = [plain_fista(row, steps) for row in SIGNALS]
    np.testing.assert_allclose(sparse_codes(SIGNALS, ATOMS, 0.2, steps).toarray(), expected, atol=1e-4)


def test_many_steps_reach_the_lasso_solution():
    for signal, code in zip(SIGNALS[:5], sparse_codes(SIGNALS[:5], ATOMS, 0.2, 3000).toarray(), strict=True):
        lasso = Lasso(0.2 * np.abs(ATOMS @ signal).max() / 11, fit_intercept=False, tol=1e-10, max_iter=10**5)
        np.testing.assert_allclose(code, lasso.fit(ATOMS.T, signal).coef_, atol=1e-4)


def test_a_rows_code_is_exactly_the_same_anywhere_in_a_batch():
    codes = sparse_codes(np.r_[np.tile(SIGNALS[0], (70, 1)), np.zeros((1, 11))], ATOMS, 0.2, 30).toarray()
    assert (codes[:70] == sparse_codes(SIGNALS[:1], ATOMS, 0.2, 30).toarray()).all()
    assert not codes[70].any()


def test_bounded_atoms_reach_the_constrained_minimum():
    codes = np.random.default_rng(1).normal(size=(71, 6)) * [0.1, 0.1, 0.3, 1, 3, 0]
    gram, moments = codes.T @ codes, codes.T @ SIGNALS
    expected = np.zeros((6, 11))
    for _ in range(20_000):
        expected += (moments - gram @ expected) / np.linalg.norm(gram.diagonal())
        expected /= np.maximum(np.linalg.norm(expected, axis=1, keepdims=True), 1)
    np.testing.assert_allclose(bounded_atoms(gram, moments, ATOMS[:6]), expected, atol=5e-3)
    assert np.linalg.norm(expected, axis=1).round(6).tolist().count(1) == 3

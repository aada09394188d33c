import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from hashbench.core.transforms import Affine, Chain
from hashbench.methods.prh import regression
from hashbench.methods.prh.regression import AnchoredRidge, CauchyKernel, ExactRidge, KernelExpansion, regress


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((60, 4))
    return rows, rows[:, :3] + rng.standard_normal((60, 3)) > 0.5


def cauchy(rows, anchors, width):
    return 1 / (1 + cdist(rows, anchors, "sqeuclidean") / width)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_left_out_estimates_are_those_of_refitting_without_the_row(problem, form):
    rows, labels = problem
    ridge = ExactRidge(form(rows), labels)
    kernel, mean = cauchy(rows, rows, 2 * ridge.spread), labels.mean(axis=0)
    for row in range(len(rows)):
        rest = np.delete(np.arange(len(rows)), row)
        weights = np.linalg.solve(kernel[np.ix_(rest, rest)] + 0.25 * np.eye(len(rest)), labels[rest] - mean)
        assert ridge.held_out(2, 0.25)[row] == pytest.approx(kernel[row, rest] @ weights + mean, abs=1e-4)


def test_exact_model_on_new_rows(problem):
    rows, labels = problem
    ridge, new, mean = ExactRidge(rows, labels), rows[:5] + 0.3, labels.mean(axis=0)
    kernel, linear = ridge.model(2, 0.25)
    weights = np.linalg.solve(cauchy(rows, rows, kernel.width) + 0.25 * np.eye(60), labels - mean)
    assert linear(kernel(new)) == pytest.approx(cauchy(new, rows, kernel.width) @ weights + mean, abs=1e-4)


def test_anchored_fit_in_blocks_is_the_least_squares_solution(problem, monkeypatch):
    monkeypatch.setattr(regression, "BLOCK", 16)
    rows, labels = problem
    kernel, aside = CauchyKernel(rows[:12], 3.0), np.arange(50, 60)
    design = np.column_stack([cauchy(rows, rows[:12], 3.0), np.ones(60)])
    root = np.column_stack([np.linalg.cholesky(0.5 * cauchy(rows[:12], rows[:12], 3.0)).T, np.zeros(12)])

    def fitted_on(kept):
        targets = np.vstack([labels[kept], np.zeros((12, 3))])
        return design @ np.linalg.lstsq(np.vstack([design[kept], root]), targets)[0]

    ridge, every = AnchoredRidge(rows, labels, Chain(), kernel, aside), np.arange(60)
    refitted = [fitted_on(every != row)[row] for row in aside]
    assert ridge.held_out(0.5) == pytest.approx(np.array(refitted), abs=1e-4)
    assert ridge.linear(0.5)(kernel(rows)) == pytest.approx(fitted_on(every), abs=1e-4)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_tiled_expansion_is_the_plain_formula_and_ignores_the_batch(form):
    rng = np.random.default_rng(0)
    rows, anchors, weights = (rng.standard_normal(shape) for shape in [(250, 7), (300, 7), (300, 5)])
    expansion = KernelExpansion(CauchyKernel(anchors, 3.0), Affine(weights, 0.5))
    together = expansion(form(rows))
    assert together == pytest.approx(cauchy(rows, anchors, 3.0) @ weights - 0.5, abs=1e-4)
    for row in range(0, 250, 13):
        assert np.array_equal(expansion(form(rows[[row]]))[0], together[row])


def test_many_noisy_dimensions_are_reduced_to_their_leading_axes():
    rng = np.random.default_rng(0)
    latent = rng.standard_normal((700, 30))
    features = latent * np.geomspace(10, 1, 30) @ rng.standard_normal((30, 400)) + rng.normal(size=(700, 400))
    targets = np.abs(latent[:, 5:15])
    assert regress(features, targets, None, rng).kernel.anchors.shape[1] < 400

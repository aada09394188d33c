import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import linalg, sparse

from hashbench.core.errors import Unsupported
from hashbench.core.linalg import Features, Ridge, polar

FORMS = st.sampled_from([np.asarray, sparse.csr_array])
SIZES = st.integers(2, 12)


@given(st.integers(0, 999), SIZES, SIZES, FORMS)
def test_ridge_on_centred_features_equals_the_normal_equations(seed, n_items, n_dims, form):
    rng = np.random.default_rng(seed)
    rows, targets = rng.random((n_items, n_dims)), rng.random((n_items, 3))
    centred = rows - rows.mean(axis=0)
    expected = centred @ np.linalg.solve(centred.T @ centred + 0.1 * np.eye(n_dims), centred.T @ targets)
    assert_allclose(Ridge(Features(form(rows)), 0.1).projection(targets)(form(rows)), expected, atol=1e-10)


@given(st.integers(0, 999), SIZES, SIZES, st.integers(0, 12), FORMS, st.sampled_from([0, 100.1]))
def test_principal_axes_stop_at_the_rank(seed, n_items, n_dims, rank, form, mean):
    rng = np.random.default_rng(seed)
    rows = rng.standard_normal((n_items, rank)) @ rng.standard_normal((rank, n_dims))
    expected = np.linalg.svd(rows - rows.mean(axis=0))[2][: min(rank, n_items - 1, n_dims)]
    axes = Features(form(rows + mean)).principal_axes(12)
    assert_allclose(np.abs(expected @ axes), np.eye(len(expected)), atol=1e-5)


@pytest.mark.parametrize("shape", [(6, 6), (9, 6), (6, 9)])
@pytest.mark.parametrize("smallest", [1, 2e-3, 4e-5, 4e-6, 1e-7])
def test_polar_equals_scipys_however_it_is_conditioned(shape, smallest):
    left, _, right = np.linalg.svd(np.random.default_rng(0).random(shape), full_matrices=False)
    matrix = left * np.geomspace(1, smallest, 6) @ right
    assert_allclose(polar(matrix), linalg.polar(matrix)[0], atol=1e-8)


def test_only_overwrite_changes_the_matrix():
    rows = np.array([[1.0], [3.0]])
    assert Features(rows).projection(np.ones((1, 1)))(np.array([[10.0]])) == 8
    assert rows.tolist() == [[1], [3]]
    Features(rows, overwrite=True)
    assert rows.tolist() == [[-1], [1]]


def test_a_gram_matrix_past_the_limit_is_refused_before_it_is_made():
    features = Features(sparse.eye_array(3, 10**6, format="csr"))
    assert features.principal_axes(8).shape == (10**6, 2)
    with pytest.raises(Unsupported, match="1,000,000 dimensions"):
        Ridge(features, 1.0)

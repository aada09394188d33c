import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from hashbench.methods.blocks.kernels import anchor_kernel, mean_squared_distance, squared_distances

FORMS = st.sampled_from([np.array, sparse.csr_array])


@given(st.integers(0, 1000), FORMS, FORMS)
def test_distances_and_their_mean(seed, left_form, right_form):
    rng = np.random.default_rng(seed)
    left, right = (rng.normal(size=(n, 5)) * (rng.random((n, 5)) < 0.5) for n in (7, 4))
    expected, given_rows = cdist(left, right, "sqeuclidean"), (left_form(left), right_form(right))
    np.testing.assert_allclose(squared_distances(*given_rows), expected, atol=1e-12)
    assert mean_squared_distance(*given_rows) == pytest.approx(expected.mean())


@pytest.mark.parametrize(("count", "drawn"), [(4, 4), (50, 9)])
def test_the_anchor_kernel_is_as_defined(count, drawn):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(9, 3))
    kernel = anchor_kernel(rows, count, rng)
    distances = cdist(rows, kernel.anchors, "sqeuclidean")
    assert (distances == 0).any(axis=1).sum() == len(kernel.anchors) == drawn
    np.testing.assert_allclose(kernel(rows), np.exp(-distances / (2 * distances.mean())))


def test_identical_rows_give_a_finite_kernel():
    rows = np.full((6, 3), 0.1)
    np.testing.assert_allclose(anchor_kernel(rows, 2, np.random.default_rng(0))(rows), 1)

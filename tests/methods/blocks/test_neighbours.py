import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from hashbench.core.arrays import unit_rows
from hashbench.methods.blocks import neighbours
from hashbench.methods.blocks.neighbours import nearest_neighbours


def by_sorting(rows, k):
    distances = cdist(rows, rows, "sqeuclidean").round(9)
    np.fill_diagonal(distances, np.inf)
    indices = np.argsort(distances, axis=1, kind="stable")[:, : min(k, len(rows) - 1)]
    return indices, np.take_along_axis(distances, indices, axis=1)


@given(st.integers(0, 999), st.integers(2, 40), st.integers(1, 12), st.integers(1, 16), st.booleans())
def test_equals_a_stable_sort_with_many_ties(monkeypatch, seed, n_items, k, tile, as_sparse):
    monkeypatch.setattr(neighbours, "TILE", tile)
    rows = np.random.default_rng(seed).integers(0, 3, (n_items, 3)).astype(float)
    found = nearest_neighbours(sparse.csr_array(rows) if as_sparse else rows, k)
    indices, distances = by_sorting(rows, k)
    assert np.array_equal(found.indices, indices)
    assert np.array_equal(found.distances, distances)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_rounding_does_not_break_ties(form):
    rows = unit_rows((np.random.default_rng(0).random((700, 12)) < 0.3).astype(float))
    found = nearest_neighbours(form(rows), 8)
    indices, distances = by_sorting(rows, 8)
    assert np.array_equal(found.indices, indices)
    assert np.array_equal(found.distances == 0, distances == 0)

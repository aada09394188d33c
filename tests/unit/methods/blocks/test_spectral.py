import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, sparse

from hashbench.core.errors import Unsupported
from hashbench.core.linalg import Features
from hashbench.methods.blocks.graphs import laplacian, undirected_graph
from hashbench.methods.blocks.neighbours import nearest_neighbours
from hashbench.methods.blocks.spectral import (
    lowest_by_inversion,
    lowest_eigenpairs,
    minus_low_rank,
    ridge_factor,
)


@pytest.mark.parametrize("size", [60, 400], ids=["dense", "lanczos"])
@pytest.mark.parametrize("excluding", [False, True])
def test_equals_the_dense_decomposition(size, excluding):
    rows = np.random.default_rng(0).random((size, 6))
    graph_part = laplacian(undirected_graph(nearest_neighbours(rows, 4).indices)) + sparse.eye_array(size)
    operator = minus_low_rank(graph_part, ridge_factor(Features(rows, centre=False), 0.5))
    matrix = graph_part.toarray() - rows @ np.linalg.solve(rows.T @ rows + 0.5 * np.eye(6), rows.T)
    excluded = linalg.orth(rows[:, :2]) if excluding else None
    basis = linalg.null_space(excluded.T) if excluding else np.eye(size)
    expected_values, expected_vectors = np.linalg.eigh(basis.T @ matrix @ basis)
    values, vectors = lowest_eigenpairs(operator, 7, orthogonal_to=excluded)
    assert_allclose(values, expected_values[:7], atol=1e-8)
    assert_allclose(np.abs(vectors.T @ basis @ expected_vectors[:, :7]), np.eye(7), atol=1e-5)


@pytest.mark.parametrize("size", [60, 400], ids=["dense", "lanczos"])
@pytest.mark.parametrize(("weight", "penalty"), [(1, 1e5), (1, 0.01), (1e4, 1), (1e-4, 1), (0, 1)])
def test_inversion_finds_the_lowest_eigenvectors(size, weight, penalty):
    views = np.random.default_rng(0).random((2, size, 6))
    local = weight * sum(laplacian(undirected_graph(nearest_neighbours(rows, 1).indices)) for rows in views)
    factor = np.hstack([ridge_factor(Features(rows), penalty) for rows in views])
    expected = np.linalg.eigh(local.toarray() - factor @ factor.T)[1][:, :7]
    assert_allclose(np.abs(lowest_by_inversion(local, factor, 7, 1e-9).T @ expected), np.eye(7), atol=1e-5)


def test_a_degenerate_matrix_gives_the_same_vectors_each_time():
    matrix = sparse.diags_array(np.arange(400) % 2.0)
    assert np.array_equal(lowest_eigenpairs(matrix, 5)[1], lowest_eigenpairs(matrix, 5)[1])


def test_more_eigenvectors_than_items_is_a_skipped_cell():
    with pytest.raises(Unsupported, match="needs 5 eigenvectors"):
        lowest_eigenpairs(np.eye(5), 5, orthogonal_to=np.eye(5)[:, :1])

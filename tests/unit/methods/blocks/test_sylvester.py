import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse

from hashbench.methods.blocks.sylvester import Laplacian, solve_sylvester


def problem(seed, density):
    """A hypergraph with a hub, which at low density also has many components."""
    rng = np.random.default_rng(seed)
    factor = (rng.random((40, 30)) < density).astype(float)
    factor[0, ::2] = 1
    degrees, root = factor @ factor.sum(axis=0), rng.normal(size=(4, 4))
    graph = Laplacian(sparse.diags_array(degrees, format="csr"), sparse.csr_array(factor))
    return (
        graph,
        np.diag(degrees) - factor @ factor.T,
        root @ root.T + 0.01 * np.eye(4),
        rng.normal(1, 1, (40, 4)),
    )


@given(st.integers(0, 1000), st.sampled_from([0.02, 0.2]), st.sampled_from([0, 1e-3, 1, 1e3]), st.booleans())
def test_it_equals_the_dense_solver(seed, density, weight, started):
    graph, matrix, curvature, targets = problem(seed, density)
    expected = linalg.solve_sylvester(weight * matrix, curvature, targets)
    start = 1e6 * targets[::-1] if started else None
    solution, _ = solve_sylvester(curvature, graph, weight, targets, start, tolerance=1e-10)
    np.testing.assert_allclose(solution, expected, atol=1e-6 * np.abs(expected).max())


@given(st.integers(0, 1000))
def test_a_loose_solve_is_never_worse_than_its_start(seed):
    graph, matrix, curvature, targets = problem(seed, 0.2)
    start = linalg.solve_sylvester(5 * matrix, curvature, targets) + 1e-4 * targets[::-1]

    def energy(latent):
        return np.vdot(latent, latent @ curvature - 2 * targets) + 5 * np.vdot(latent, matrix @ latent)

    assert energy(solve_sylvester(curvature, graph, 5, targets, start, tolerance=0.5)[0]) <= energy(start)


@given(st.integers(0, 1000), st.sampled_from([0, 1e-9, 1, 1e3]))
def test_the_penalty_is_that_of_a_loose_solution(seed, weight):
    graph, matrix, curvature, targets = problem(seed, 0.2)
    latent, penalty = solve_sylvester(curvature, graph, weight, targets, targets[::-1], tolerance=0.3)
    latent -= latent.mean(axis=0)  # or the plain product would cancel digits
    np.testing.assert_allclose(penalty, weight * np.vdot(latent, matrix @ latent), 1e-6, 1e-8)


def test_zero_targets_give_zero():
    graph, _, curvature, targets = problem(0, 0.2)
    assert not solve_sylvester(curvature, graph, 1, 0 * targets)[0].any()


@given(st.integers(0, 1000))
def test_columns_that_hold_only_rounding_error_do_no_harm(seed):
    """With more bits than the targets' rank, some columns in the eigenbasis of G are such."""
    graph, matrix, _, targets = problem(seed, 0.2)
    direction = np.random.default_rng(seed).normal(size=4)
    curvature, targets = np.eye(4) + np.outer(direction, direction), np.outer(targets[:, 0], direction)
    expected = linalg.solve_sylvester(matrix, curvature, targets)
    np.testing.assert_allclose(
        solve_sylvester(curvature, graph, 1, targets, 2 * expected)[0], expected, atol=1e-5
    )


def test_a_column_whose_squares_are_subnormal_does_not_overflow():
    graph, matrix, _, targets = problem(0, 0.2)
    curvature, targets = np.diag([1.0, 2, 3, 4]), targets * [1, 1, 1, 1e-157]
    expected = linalg.solve_sylvester(matrix, curvature, targets)
    np.testing.assert_allclose(
        solve_sylvester(curvature, graph, 1, targets, tolerance=1e-8)[0], expected, atol=1e-6
    )


def test_finished_columns_leave_the_products(monkeypatch):
    graph, matrix, _, _ = problem(0, 0.2)
    curvature, targets = np.diag(np.logspace(-2, 12, 40)), np.random.default_rng(0).normal(size=(40, 40))
    widths, multiply = [], Laplacian.__matmul__
    monkeypatch.setattr(
        Laplacian, "__matmul__", lambda *pair: widths.append(pair[1].shape[1]) or multiply(*pair)
    )
    solution, penalty = solve_sylvester(curvature, graph, 1, targets, targets[::-1], tolerance=1e-10)
    expected = linalg.solve_sylvester(matrix, curvature, targets)
    np.testing.assert_allclose(solution * curvature.diagonal(), expected * curvature.diagonal(), atol=1e-7)
    np.testing.assert_allclose(penalty, np.vdot(expected, matrix @ expected))
    assert widths[0] == 40 > widths[-1]

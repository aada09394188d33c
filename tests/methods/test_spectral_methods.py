"""CVH, IMH and CHMIS, each against its dense eigenproblem."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse
from scipy.spatial.distance import cdist

from hashbench.methods.crossmodal.chmis import CHMIS, best_mixture
from hashbench.methods.crossmodal.cvh import CVH
from hashbench.methods.crossmodal.imh import IMH
from tests.methods.paired import (
    assert_falls,
    assert_same_bits,
    centred,
    laplacian,
    neighbour_matrix,
    paired_views,
    ridge,
    unit,
)


def above_median(values):
    return values > np.median(values, axis=0)


def ridge_cost(x, penalty):
    return np.eye(len(x)) - x @ ridge(x, np.eye(len(x)), penalty)


@pytest.mark.parametrize("sparse_views", [(), ("view0",), ("view0", "view1")])
@pytest.mark.parametrize("dimensions", [(9, 7), (9, 7, 6)])
def test_cvh_solves_the_generalised_eigenproblem(dimensions, sparse_views):
    views, _ = paired_views(dimensions=dimensions)
    xs = [centred(rows) for rows in views.values()]
    own = linalg.block_diag(*(x.T @ x for x in xs))
    between = np.hstack(xs).T @ np.hstack(xs) - own
    vectors = linalg.eigh(between, (len(xs) - 1) * own + 5 * np.eye(len(own)))[1][:, :-5:-1]
    model = CVH(n_bits=4, epsilon=5).fit(
        views | {name: sparse.csr_array(views[name]) for name in sparse_views}
    )
    blocks = np.split(vectors, np.cumsum(dimensions[:-1]))
    expected = np.vstack([x @ block > 0 for x, block in zip(xs, blocks, strict=True)])
    assert_same_bits(np.vstack([model.encode(*view) for view in views.items()]), expected)


def test_cvh_holds_bits_past_the_rank_constant_and_says_so():
    views, _ = paired_views(dimensions=(9, 5))
    views["view1"] = np.abs(views["view1"]) / np.abs(views["view1"]).sum(axis=1, keepdims=True)
    model = CVH(n_bits=32).fit(views)
    for view in views.items():
        assert model.encode(*view).any(axis=0).tolist() == [True] * 4 + [False] * 28
    assert "28 of the 32 bits are constant" in model.notes_[0]


@pytest.mark.parametrize("n_items", [60, 400])
def test_imh_takes_the_lowest_eigenvectors(n_items):
    views, _ = paired_views(n_items, (9, 7, 6))
    xs, graphs = zip(*((centred(rows), neighbour_matrix(rows, 2)) for rows in views.values()), strict=True)
    cost = sum(0.3 * laplacian((g + g.T) / 2) + ridge_cost(x, 20) for x, g in zip(xs, graphs, strict=True))
    embedding = linalg.eigh(cost)[1][:, :4]
    model = IMH(n_bits=4, k=2, beta=20, **{"lambda": 0.3}).fit(views)
    assert_same_bits(model.learned_codes("view0"), above_median(embedding))
    assert_same_bits(model.encode("view1", views["view1"]), above_median(xs[1] @ ridge(xs[1], embedding, 20)))


def test_chmis_takes_the_lowest_eigenvectors():
    views, _ = paired_views(dimensions=(9, 7, 6))
    xs = [centred(unit(rows)) for rows in views.values()]
    cost = 2 * ridge_cost(np.hstack(xs) / 3, 1 / 2)
    for x in xs:
        distances, neighbours = cdist(x, x), neighbour_matrix(x, 4)
        scale = np.sort(distances, axis=1)[:, 4]
        graph = np.exp(-(distances**2) / np.outer(scale, scale)) * np.maximum(neighbours, neighbours.T)
        cost += 0.1 * (np.eye(len(x)) - graph / np.sqrt(np.outer(graph.sum(axis=0), graph.sum(axis=0))))
    values, vectors = linalg.eigh(cost, subset_by_index=(0, 3))
    model = CHMIS(n_bits=4, c1=0.1, c2=2, k=4, rounds=1).fit(views)
    assert model.objective_ == pytest.approx([values.sum()])
    assert_same_bits(model.learned_codes("view0"), above_median(vectors))
    weights = ridge(np.hstack(xs) / 3, vectors, 1 / 2)[:9]
    assert_same_bits(model.encode("view0", views["view0"]), above_median(xs[0] @ weights))


def test_chmis_lowers_its_objective_by_adjusting_the_weights():
    assert_falls(CHMIS(n_bits=4, rounds=5).fit(paired_views()[0]).objective_)


@given(st.integers(0, 1000), st.integers(2, 5))
def test_the_best_mixture_meets_the_optimality_conditions(seed, count):
    rng = np.random.default_rng(seed)
    errors = rng.normal(size=(count, 3, 2)) + 2 * rng.normal(size=(3, 2))
    weights = best_mixture(list(errors))
    gradient = np.tensordot(errors, np.tensordot(weights, errors, 1))
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)
    assert weights @ gradient == pytest.approx(gradient.min(), abs=1e-9)

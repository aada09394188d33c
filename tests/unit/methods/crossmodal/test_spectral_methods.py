"""CVH, IMH, SCM and CHMIS, each against its dense eigenproblem."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse
from scipy.spatial.distance import cdist

from hashbench.methods.crossmodal.chmis import CHMIS, best_mixture
from hashbench.methods.crossmodal.cvh import CVH
from hashbench.methods.crossmodal.imh import IMH
from hashbench.methods.crossmodal.scm import SCM
from tests.oracles.paired import (
    assert_falls,
    assert_same_bits,
    centred,
    laplacian,
    neighbour_matrix,
    paired_views,
    ridge,
    unit,
)
from tests.oracles.problems import WIKI_FILE, wiki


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
@pytest.mark.parametrize(("dimensions", "k"), [((9, 7, 6), 2), ((9, 7), 1)], ids=["plain", "inverted"])
def test_imh_takes_the_lowest_eigenvectors(n_items, dimensions, k):
    views, _ = paired_views(n_items, dimensions)
    xs, graphs = zip(*((centred(rows), neighbour_matrix(rows, k)) for rows in views.values()), strict=True)
    cost = sum(0.3 * laplacian((g + g.T) / 2) + ridge_cost(x, 20) for x, g in zip(xs, graphs, strict=True))
    embedding = linalg.eigh(cost)[1][:, :4]
    model = IMH(n_bits=4, k=k, beta=20, **{"lambda": 0.3}).fit(views)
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


def test_imhs_constant_eigenvector_gives_a_constant_bit():
    views, _ = paired_views(80)
    model = IMH(n_bits=6, k=5).fit(views)
    codes = model.encode("view0", views["view0"])
    assert (codes == codes[0]).all(axis=0).sum() == 1
    assert model.notes_ == ["1 of the 6 bits is constant: one of its eigenvectors is constant"]


def test_imh_is_above_chance_on_wiki_and_scores_as_its_original_at_that_beta(real_file):
    problem, cell, chance = wiki(real_file(WIKI_FILE)), "text->image encoded map", 0.111
    assert problem.score(problem.fit(IMH(n_bits=64)), cell) > chance + 0.02
    assert problem.score(problem.fit(IMH(n_bits=64, beta=1)), cell, "index") == pytest.approx(
        0.0958, abs=0.002
    )


@pytest.mark.parametrize("dimensions", [(9, 7), (5, 8)])
@pytest.mark.parametrize("seed", range(3))
def test_scm_fits_each_bit_to_what_the_earlier_ones_leave_of_the_similarity(dimensions, seed):
    views, labels = paired_views(70 + seed, dimensions)
    x, y = (centred(rows) for rows in views.values())
    unit = labels / np.linalg.norm(labels, axis=1, keepdims=True)
    left, expected = 8 * (2 * unit @ unit.T - 1), []
    a, b = (rows.T @ rows + 0.1 * np.eye(rows.shape[1]) for rows in (x, y))
    for _ in range(8):
        c = x.T @ left @ y
        u = linalg.eigh(c @ linalg.solve(b, c.T), a)[1][:, -1]
        expected.append(np.sign([x @ u, y @ linalg.solve(b, c.T @ u)]))
        left -= np.outer(*expected[-1])

    model = SCM(n_bits=8, epsilon=0.1).fit(views, labels)
    found = np.vstack([model.encode(name, rows) for name, rows in views.items()])
    wanted = np.reshape(expected, (8, -1)).T > 0
    assert np.array_equal(found ^ found[0], wanted ^ wanted[0])  # a bit may flip, in both views at once

from itertools import permutations

import numpy as np
import pytest
from scipy import sparse
from scipy.io import loadmat

from hashbench.core.errors import InputError
from hashbench.methods.blocks.sharing import SharedWork
from hashbench.methods.crossmodal.hdmfh import HDMFH
from tests.oracles.hdmfh import literal_hdmfh
from tests.oracles.paired import assert_falls, centred, paired_views
from tests.oracles.problems import WIKI_FILE, Problem, mfeat, wiki

EVERY_TERM_ACTS = {"mu": 0.5, "alpha": 2.0, "beta": 0.7, "gamma": 0.3, "theta": 0.2, "k": 4}


def useful_bits(codes):
    """Those that are not constant, counting a bit and its copies or complements once."""
    return len({bit.tobytes() for bit in (codes ^ codes[0]).T if bit.any()})


def learned(views, labels, **params):
    return HDMFH(**{"n_bits": 8} | params).fit(views, labels).learned_codes(next(iter(views)))


@pytest.mark.parametrize("weights", [[0.3, 0.7], [0.2, 0.5, 0.3]])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("changes", [{}, {"mu": 0}, {"beta": 0}, {"mu": 2}], ids=str)
def test_it_equals_the_dense_equations(weights, form, changes):
    views, labels = paired_views(dimensions=(9, 7, 5)[: len(weights)])
    params = EVERY_TERM_ACTS | changes
    codes, projections, objective = literal_hdmfh(list(views.values()), labels, 5, 6, weights, **params)
    model = HDMFH(n_bits=5, rounds=6, tolerance=1e-6, **params, **{"lambda": weights})
    model.fit({name: form(rows) for name, rows in views.items()}, labels)
    np.testing.assert_allclose(model.objective_, objective, rtol=1e-6)
    for (name, rows), projection in zip(views.items(), projections, strict=True):
        np.testing.assert_array_equal(model.learned_codes(name), codes.T > 0)
        np.testing.assert_array_equal(model.encode(name, rows), centred(rows) @ projection.T > 0)


@pytest.mark.parametrize(
    "removed", [{"mu": 0}, {"alpha": 0}, {"beta": 0}, {"lambda": 0}, {"lambda": [1, 0]}], ids=str
)
def test_removing_a_term_changes_the_codes_and_keeps_the_descent(removed):
    views, labels = paired_views()
    model = HDMFH(n_bits=8, **EVERY_TERM_ACTS | removed).fit(views, labels)
    assert (model.learned_codes("view0") != learned(views, labels, **EVERY_TERM_ACTS)).mean() > 0.02
    assert_falls(model.objective_)


@pytest.mark.parametrize("params", [{}, EVERY_TERM_ACTS], ids=str)
@pytest.mark.parametrize("dimensions", [(9, 7), (9, 7, 5), (4, 4, 4, 4)])
def test_the_objective_falls(params, dimensions):
    assert_falls(HDMFH(n_bits=16, **params).fit(*paired_views(200, dimensions)).objective_)


def test_the_papers_b_step_wastes_bits_on_multi_label_data_and_our_addition_does_not():
    views, labels = paired_views(600, n_classes=16, extra_labels=0.2)

    assert useful_bits(learned(views, labels, n_bits=32, max_overlap=0.8)) == 32
    assert useful_bits(learned(views, labels, n_bits=32)) < 24


def test_keeping_bits_apart_helps_on_mirflickr(real_file):
    tags = sparse.csr_array(loadmat(real_file("mirflickr/mirflickr25k-yall.mat"))["YAll"])
    labels = loadmat(real_file("mirflickr/mirflickr25k-lall.mat"))["LAll"]
    rows = np.random.default_rng(0).permutation(len(labels))
    problem = Problem.at_rows({"a": tags[:, ::2], "b": tags[:, 1::2]}, labels, rows[:3000], rows[3000:4000])
    found = {}
    for limit in (1, 0.8):
        models = [problem.fit(HDMFH(seed=seed, max_overlap=limit)) for seed in range(2)]
        runs = [(useful_bits(m.learned_codes("a")), problem.score(m, "a->b learned map")) for m in models]
        found[limit] = np.mean(runs, axis=0)
    assert found[1][0] < 20
    assert found[0.8][0] == 32
    assert found[0.8][1] > found[1][1]


def test_two_classes_give_no_constant_bit():
    codes = learned(*paired_views(400, n_classes=2, extra_labels=0), n_bits=32)
    assert (codes.any(axis=0) & ~codes.all(axis=0)).all()


@pytest.mark.parametrize(
    ("dimensions", "papers"),
    [
        ((9, 7), {"lambda": [0.3, 0.7], "beta": 0.1, "gamma": 100, "theta": 5}),
        ((9, 7, 5), {"lambda": [0.3, 0.4, 0.3], "beta": 1, "gamma": 0.01, "theta": 1e-4}),
    ],
)
def test_defaults_are_the_papers_for_that_many_views(dimensions, papers):
    views, labels = paired_views(dimensions=dimensions)
    default, stated = (
        HDMFH(**given).fit(views, labels) for given in ({}, {"mu": 1000, "alpha": 0.1, **papers})
    )
    assert default.objective_ == stated.objective_
    np.testing.assert_array_equal(default.functions_["view0"].weights, stated.functions_["view0"].weights)


def test_parameters_that_leave_nothing_to_set_the_codes_are_refused():
    with pytest.raises(InputError, match="cannot both be 0"):
        HDMFH(alpha=0, beta=0)


def test_all_six_directions_of_three_views_are_far_above_chance():
    problem = mfeat("pix", "fou", "kar")
    model = problem.fit(HDMFH(n_bits=32))
    assert min(problem.score(model, f"{a}->{b} learned map") for a, b in permutations(problem.train, 2)) > 0.6


@pytest.mark.parametrize(
    ("bits", "trial"), [(16, (0.303, 0.694)), (32, (0.328, 0.710)), (64, (0.343, 0.722))]
)
def test_wiki_scores_reach_those_of_an_independent_implementation(real_file, bits, trial):
    problem = wiki(real_file(WIKI_FILE))
    with SharedWork().active():
        models = [problem.fit(HDMFH(n_bits=bits, seed=seed)) for seed in range(5)]
    for task, target in zip(["image->text", "text->image"], trial, strict=True):
        assert np.mean([problem.score(model, f"{task} learned map") for model in models]) > target - 0.02


@pytest.mark.parametrize("single_past", [10, 10_000])
def test_the_loose_solve_descends_as_far_as_an_exact_one(monkeypatch, single_past):
    """These views differ in scale by 1,000, and a warm start then passes a loose tolerance at once."""
    problem = mfeat("pix", "fac", "mor")
    views, labels = {name: rows[::4] for name, rows in problem.train.items()}, problem.train_labels[::4]
    exact = HDMFH(n_bits=8, tolerance=1e-6).fit(views, labels)
    monkeypatch.setattr("hashbench.core.linalg.SINGLE_PAST", single_past)
    loose = HDMFH(n_bits=8).fit(views, labels)
    assert loose.codes_.dtype == (np.float32 if single_past == 10 else np.float64)
    assert loose.objective_[-1] < 1.005 * exact.objective_[-1]


def test_single_precision_keeps_descending_with_more_bits_than_dimensions(monkeypatch):
    """Most of V's columns, in the eigenbasis of A, are then rounding error, which a solve scales up."""
    rng = np.random.default_rng(0)
    labels = np.eye(4)[rng.integers(4, size=400)]
    views = {f"{n}-d": labels @ rng.normal(size=(4, n)) + rng.normal(size=(400, n)) for n in (20, 6)}
    double = HDMFH(n_bits=64, rounds=60).fit(views, labels)
    monkeypatch.setattr("hashbench.core.linalg.SINGLE_PAST", 10)
    single = HDMFH(n_bits=64, rounds=60).fit(views, labels)
    assert (np.diff(single.objective_) < 1e-6 * single.objective_[-1]).all()
    assert single.objective_[-1] == pytest.approx(double.objective_[-1], rel=1e-3)

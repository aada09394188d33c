import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from hashbench.core.arrays import unit_rows
from hashbench.core.errors import Unsupported
from hashbench.methods.blocks.graphs import normalised_hypergraph_factor
from hashbench.methods.blocks.sharing import SharedWork
from hashbench.methods.parameters import ParameterError
from hashbench.methods.thh import topics as topic_block
from hashbench.methods.thh.ablations import MHGH
from hashbench.methods.thh.thh import RIDGES, THH, cross_validated_ridge, smooth, strongest_topics
from hashbench.methods.thh.topics import Factorisation, discover_topics, non_negative, plain_factors
from tests.oracles import thh as literal
from tests.oracles.generated import generated_counts, generated_labels, generated_tags
from tests.oracles.problems import Problem

ACTIVE = {"mu": 0.1, "beta": 1.0, "gamma": 1.0, "topics_per_item": 2}  # every term of Eq. 25 matters here


@pytest.fixture(scope="module")
def views():
    rng = np.random.default_rng(0)
    labels = generated_labels(200, 5, rng)
    images = generated_counts(labels, 40, rng, words_per_item=60).astype(float) / 10
    return {"image": images, "text": generated_tags(labels, 120, rng).astype(float)}


def codes(views, **params):
    return THH(**{"n_bits": 8, **params}).fit(views).encode("image", views["image"])


def both_discoveries(matrices, rounds, updates, literal_updates, **options):
    """Ours and the paper's, from the same start."""
    starts = []
    for position, rows in enumerate(matrices):
        basis, relations, _ = plain_factors(rows, 6, 5, position)
        starts.append((basis.astype(float) * Factorisation(rows).scale, relations.T.astype(float)))
    ours = discover_topics(matrices, 6, start_updates=5, rounds=rounds, updates=updates, seed=0, **options)
    xs = [sparse.csr_array(rows).toarray().T for rows in matrices]
    return ours, literal.algorithm_1(xs, starts, rounds=rounds, updates=literal_updates, **options)


@pytest.mark.parametrize("robust", [True, False])
@pytest.mark.parametrize(("n_views", "xi"), [(2, None), (3, 2.0)])
def test_single_updates_equal_algorithm_1(views, monkeypatch, robust, n_views, xi):
    monkeypatch.setattr(topic_block, "BASIS_REPEATS", (1, 1))
    monkeypatch.setattr(topic_block, "RELATION_REPEATS", 1)
    monkeypatch.setattr(topic_block, "RESIDUAL_FLOOR", 1e-9)
    text = views["text"] + sparse.eye_array(200, 120) + sparse.eye_array(200, 120, k=-80)  # no empty row
    matrices = [views["image"], text, np.sqrt(views["image"][:, :25])][:n_views]
    ours, (topics, objective) = both_discoveries(matrices, 4, 3, 3, robust=robust, xi=xi)
    assert_allclose(ours.relations, topics.T, rtol=1e-3, atol=1e-4)
    assert ours.objective[-1] == pytest.approx(objective, rel=1e-5)


@pytest.mark.parametrize("robust", [True, False])
def test_repeated_updates_get_further_in_a_round(views, robust):
    ours, (_, objective) = both_discoveries(list(views.values()), 1, 2, 2, robust=robust, xi=None)
    assert ours.objective[-1] < objective


@pytest.mark.parametrize("params", [{}, {"norm": "frobenius"}, {"visual_only": True}], ids=str)
def test_the_objective_falls(views, params):
    objective = THH(n_bits=8, **params).fit(views).objective_
    assert len(objective) == 20
    assert (np.diff(objective) < 0).all()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("mu", "beta", "gamma"), [(0.1, 1, 1), (1e4, 1e-2, 1e-4), (1e2, 1e2, 1e4), (1e-4, 1e4, 1e-4), (1, 0, 1)]
)
def test_the_small_systems_equal_the_dense_equation_28(views, form, mu, beta, gamma):
    topics = np.random.default_rng(0).random((200, 8)) * (np.arange(8) > 0)  # no item picks the first topic
    factor = normalised_hypergraph_factor(strongest_topics(topics, 3))
    relaxed, weights = smooth(topics, factor, form(views["image"]), mu, beta, gamma)
    z, p = literal.equation_28(
        topics.T, literal.topic_laplacian(topics.T, 3), views["image"].T, mu, beta, gamma
    )
    assert_allclose(relaxed, z.T, atol=1e-6 * np.abs(z).max())
    assert_allclose(weights, p, atol=1e-6 * np.abs(p).max())


def test_algorithm_2_reaches_the_same_codes_where_it_converges(views):
    topics, x = np.random.default_rng(0).random((200, 8)), views["image"]
    cost = literal.topic_laplacian(topics.T, 3) + 0.5 * (
        np.eye(200) - x @ np.linalg.solve(x.T @ x + np.eye(40), x.T)
    )
    z = topics
    for _ in range(200):
        z = (z - cost @ z + 0.5 * topics) / 1.5
    factor = normalised_hypergraph_factor(strongest_topics(topics, 3))
    assert_allclose(smooth(topics, factor, x, 0.5, 0.5, 1.0)[0], z, atol=1e-12)


@pytest.mark.parametrize(
    "change",
    [
        {"mu": 1e9},
        {"beta": 0},
        {"gamma": 1e3},
        {"topics_per_item": 4},
        {"norm": "frobenius"},
        {"visual_only": True},
    ],
    ids=str,
)
def test_every_term_changes_the_codes(views, change):
    assert np.mean(codes(views, **ACTIVE) != codes(views, **ACTIVE | change)) > 0.01


def test_visual_only_ignores_the_text_and_needs_none(views):
    alone = {"image": views["image"]}
    assert np.array_equal(codes(views, visual_only=True), codes(alone, visual_only=True))
    with pytest.raises(Unsupported, match="second view"):
        codes(alone)


def test_the_order_of_the_views_does_not_matter(views):
    assert np.array_equal(codes(views), codes(dict(reversed(views.items())), view="image"))


def test_more_topics_for_an_item_than_bits_is_a_parameter_error():
    with pytest.raises(ParameterError, match="cannot be 12 at 8 bits"):
        THH(n_bits=8, topics_per_item=12)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_signed_columns_are_split(form):
    split = non_negative(form([[1.0, -2], [0, 3]]))
    assert sparse.csr_array(split).toarray().tolist() == [[1, 0, 2], [0, 3, 0]]


def test_signed_features_are_noted(views):
    assert "signed" in THH(n_bits=8).fit({**views, "image": views["image"] - 1}).notes_[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e-30, 1e30])
@pytest.mark.parametrize("norm", ["l21", "frobenius"])
def test_units_past_single_precision_give_useful_codes(views, scale, norm):
    bits = codes({name: rows * scale for name, rows in views.items()}, norm=norm)
    assert len(np.unique(bits, axis=0)) > 20


def test_a_grid_and_the_ablations_find_the_topics_once(views, monkeypatch):
    alone, calls, refine = codes(views, **ACTIVE), [], topic_block._refine
    monkeypatch.setattr(topic_block, "_refine", lambda *arguments: calls.append(refine(*arguments)))
    with SharedWork().active():
        codes(views)
        MHGH(n_bits=8).fit(views)
        assert np.array_equal(codes(views, **ACTIVE), alone)
    assert len(calls) == 20 * len(views)


@pytest.mark.parametrize("n_dims", [12, 90])
def test_the_chosen_ridge_minimises_generalised_cross_validation(n_dims):
    rng = np.random.default_rng(0)
    images = rng.random((60, n_dims))
    topics = images[:, :3] + rng.random((60, 3))
    x, t = images - images.mean(axis=0), topics - topics.mean(axis=0)

    def criterion(ridge):
        hat = x @ np.linalg.solve(x.T @ x + ridge * np.eye(n_dims), x.T)
        return np.sum((t - hat @ t) ** 2) / (59 - np.trace(hat)) ** 2

    candidates = RIDGES * np.sum(x**2) / n_dims
    best = min(candidates, key=criterion)
    assert candidates[0] < best < candidates[-1]
    assert cross_validated_ridge(images, topics) == pytest.approx(best)


def test_the_default_does_not_hash_noise_on_a_small_collection():
    rng = np.random.default_rng(0)
    labels = generated_labels(400, 5, rng)
    images = unit_rows(generated_counts(labels, 280, rng).astype(float))
    both = {"image": images, "text": unit_rows(generated_tags(labels, 100, rng).astype(float))}
    problem = Problem.at_rows(both, labels, slice(300), slice(300, None))
    default, papers = (
        problem.score(problem.fit(THH(n_bits=16, gamma=gamma)), "image->image encoded map")
        for gamma in (None, 1e-4)
    )
    assert default > papers + 0.05


@pytest.mark.parametrize("params", [{}, {"visual_only": True}, {"start_updates": 9, "rounds": 7}], ids=str)
def test_an_item_outside_the_sample_gets_the_topics_of_its_twin_inside(views, params):
    twice = {name: rows[np.tile(np.arange(200), 2)] for name, rows in views.items()}
    bits = THH(n_bits=8, basis_items=200, **params).fit(twice).learned_codes("image")
    assert np.mean(bits[:200] == bits[200:]) > 0.93
    assert 0.2 < bits.mean() < 0.8

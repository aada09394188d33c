import numpy as np
import pytest

from hashbench.methods.blocks.sharing import SharedWork
from hashbench.methods.prh.networks import Learner, _view_shift, flip_gains
from hashbench.methods.prh.prh import PRH, Posterior
from hashbench.methods.prh.roles import ClassChances, odds_for, with_copies
from hashbench.methods.prh.soft_ap import HEAD_START, ap_slopes
from hashbench.metrics import evaluate
from tests.oracles.generated import generated_labels


def smoothed_ap(places, relevance, n_levels):
    shares = np.maximum(1 - np.abs(places[:, None] - np.arange(n_levels)), 0)
    sizes, hits = shares.sum(axis=0), relevance @ shares
    ranks = HEAD_START * len(places) + sizes.cumsum() - sizes / 2
    return hits @ ((hits.cumsum() - hits / 2) / ranks) / hits.sum()


@pytest.mark.parametrize("seed", range(5))
def test_the_slopes_of_ap_are_its_finite_differences(seed):
    rng = np.random.default_rng(seed)
    places = (rng.integers(6, size=(2, 20)) + rng.uniform(0.1, 0.9, (2, 20))).astype(np.float32)
    relevance = rng.random((2, 20), dtype=np.float32) ** 3
    for row, slopes in enumerate(ap_slopes(places, relevance, 7)):
        up, down = (
            np.array([smoothed_ap(places[row] + step, relevance[row], 7) for step in size * np.eye(20)])
            for size in (1e-6, -1e-6)
        )
        assert slopes == pytest.approx((up - down) / 2e-6, abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_flip_gains_are_what_flips_add_to_ap(seed):
    rng = np.random.default_rng(seed)
    queries, items = (rng.choice([-1, 1], (count, 6)).astype(np.float32) for count in (5, 30_000))
    relevance = rng.random((5, 30_000), dtype=np.float32) ** 3

    def total_ap(codes):
        distances = (6 - queries @ codes.T) / 2
        return sum(smoothed_ap(*pair, 7) for pair in zip(distances, relevance, strict=True))

    gains, true_gains = flip_gains(queries, items, relevance)[:4], np.empty((4, 6))
    for place in np.ndindex(true_gains.shape):
        flipped = items.copy()
        flipped[place] *= -1
        true_gains[place] = total_ap(flipped) - total_ap(items)
    assert gains == pytest.approx(true_gains, abs=0.02 * np.abs(true_gains).max())


def test_only_a_small_training_set_gains_jittered_copies():
    rng = np.random.default_rng(0)
    theta = rng.standard_normal((1000, 3))
    assert with_copies(theta, rng) is theta
    more = with_copies(theta[:50], rng)
    assert np.array_equal(more[:50], theta[:50])
    assert len(np.unique(more, axis=0)) == 550
    assert np.corrcoef(more[50:100].ravel(), theta[:50].ravel())[0, 1] > 0.8


def test_copies_of_well_separated_rows_include_doubtful_ones():
    rng = np.random.default_rng(0)
    classes = np.arange(300) % 5
    theta = 12 * np.eye(5)[classes] + 0.1 * rng.standard_normal((300, 5))
    margins = np.diff(np.sort(with_copies(theta, rng))[:, -2:])
    assert 0.01 < np.mean(margins < 4) < 0.2


@pytest.mark.parametrize(("evidence", "least", "most"), [(12, 0.2, 0.25), (1, 0.02, 0.04)])
def test_inputs_tell_small_chances_apart_only_where_classes_are_easy(evidence, least, most):
    to_odds = odds_for(evidence * np.eye(5), ClassChances(np.zeros(5), exclusive=True))
    chances = np.array([0.001, 0.03, 0.999])
    rare, possible, sure = to_odds(np.log(np.column_stack([chances, *[(1 - chances) / 4] * 4])))[:, 0]
    assert least < (possible - rare) / (sure - rare) < most


def test_a_network_s_gradients_are_its_finite_differences():
    rng = np.random.default_rng(0)
    inputs, by_codes = rng.random((10, 3)), rng.standard_normal((10, 4)).astype(np.float32)
    learner = Learner(inputs, inputs, rng.standard_normal((3, 4)), rng)
    network, batch = learner.network, learner.draw(10, rng)
    learner.climb(batch, by_codes, 0.01)  # so that no layer is zero
    batch = learner.draw(10, rng)
    parts = network.straight, network.inner, network.inner_bias, network.outer, network.bias
    for weights, gradient in zip(parts, learner.gradients(batch, by_codes), strict=True):
        place, values = np.abs(gradient).argmax(), []
        for step in 2.0**-12, -(2.0**-11):
            weights.flat[place] += step
            values.append(np.vdot(np.tanh(network(inputs[batch.rows])), by_codes))
        weights.flat[place] += 2.0**-12
        assert gradient.flat[place] == pytest.approx((values[0] - values[1]) * 2**11, rel=0.01)


@pytest.mark.parametrize("n_views", [1, 2, 3, 5, 6])
def test_every_view_is_searched_from_every_view(n_views):
    assert {_view_shift(done, n_views) for done in range(10)} == set(range(n_views))


def noisy_views(extra_labels):
    rng = np.random.default_rng(0)
    labels = generated_labels(1300, 8, rng, extra_labels)
    return {name: labels + 0.7 * rng.standard_normal(labels.shape) for name in "ab"}, labels


@pytest.mark.parametrize("extra_labels", [0, 1])
def test_roles_close_much_of_the_gap_to_the_ceiling_on_new_items(extra_labels):
    views, labels = noisy_views(extra_labels)
    with SharedWork().active():
        hasher, ceiling = (
            method.fit({name: view[:400] for name, view in views.items()}, labels[:400])
            for method in (PRH(n_bits=16), Posterior())
        )

    def score(model, query_role, database_role):
        queries = model.encode("a", views["a"][400:700], query_role)
        database = model.encode("b", views["b"][700:], database_role)
        options = {"distance": model.ranked_by, "warn": False, "copies": None}
        return evaluate(queries, database, labels[400:700], labels[700:], **options)["map"]

    plain, best = score(hasher, None, None), score(ceiling, "query", "database")
    assert plain + (best - plain) / 4 < score(hasher, "query", "database") < best


def test_items_that_lack_a_view_still_train_the_other():
    views, labels = noisy_views(0)
    views, labels, first_half = (
        {name: view[:200] for name, view in views.items()},
        labels[:200],
        np.arange(200) < 100,
    )
    disjoint = Posterior().fit(views, labels, present={"a": first_half, "b": ~first_half})
    alone = Posterior().fit({"b": views["b"][100:]}, labels[100:])
    guesses = [model.encode("b", views["b"][:100]).argmax(axis=1) for model in (disjoint, alone)]
    assert np.mean(guesses[0] == guesses[1]) > 0.85

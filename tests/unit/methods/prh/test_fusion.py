import numpy as np
import pytest

from hashbench.methods.base import Hasher
from hashbench.methods.blocks.sharing import SharedWork
from hashbench.methods.prh.fusion import combined, likeliest_overlap
from hashbench.methods.prh.posteriors import fit_posteriors
from hashbench.methods.prh.prh import PRH, Classifier, Posterior
from hashbench.metrics import evaluate
from hashbench.retrieval.store import load_model, save_model
from tests.oracles.generated import generated_labels

TRAIN, QUERY, DATABASE = slice(300), slice(300, 600), slice(600, None)


def noisy_views(extra_labels=0, noises=(0.5, 1.0)):
    rng = np.random.default_rng(0)
    labels = generated_labels(1200, 6, rng, extra_labels)
    views = {
        name: labels + noise * rng.standard_normal(labels.shape)
        for name, noise in zip("ab", noises, strict=True)
    }
    return views, labels


def rows_of(views, rows):
    return {name: view[rows] for name, view in views.items()}


def score(model, views, labels, database):
    queries = model.encode("a", views["a"][QUERY], "query")
    options = {"distance": model.ranked_by, "warn": False, "copies": None}
    return evaluate(queries, database, labels[QUERY], labels[DATABASE], **options)["map"]


def test_evidence_combines_between_its_sum_and_its_mean_over_the_views_that_an_item_has():
    thetas = np.array([[[1.0], [1.0]], [[3.0], [3.0]], [[8.0], [8.0]]])
    has_view = np.array([[True, False], [True, True], [True, False]])
    assert combined(thetas, has_view, 0).tolist() == [[12], [3]]
    assert combined(thetas, has_view, 0.5).tolist() == [[6], [3]]
    assert combined(thetas, has_view, 1).tolist() == [[4], [3]]


@pytest.mark.parametrize("anchors", [None, 100])
def test_a_repeated_view_is_not_counted_twice(anchors):
    views, labels = noisy_views(noises=(0.7, 0.7))
    independent = Posterior(anchors=anchors).fit(views, labels)
    repeated = Posterior(anchors=anchors).fit({"a": views["a"], "b": views["a"]}, labels)
    assert independent.overlap_ <= 0.1
    assert repeated.overlap_ == 1


def test_the_views_leave_out_the_same_complete_items():
    views, labels = noisy_views()
    numbers = np.arange(len(labels))
    present = {"a": numbers >= 300, "b": numbers < 900}
    first, second = fit_posteriors(views, present, labels > 0, 50, 0).evidence.values()
    assert len(first.rows) == 450
    assert np.array_equal(first.rows, second.rows)


def test_views_that_never_meet_in_training_are_taken_as_independent():
    views, labels = noisy_views()
    first_half = np.arange(len(labels)) < 600
    posteriors = fit_posteriors(views, {"a": first_half, "b": ~first_half}, labels > 0, 50, 0)
    assert likeliest_overlap(posteriors) == 0


@pytest.mark.parametrize("extra_labels", [0, 1])
def test_combined_evidence_beats_either_view_and_stays_under_the_ceiling(extra_labels):
    views, labels = noisy_views(extra_labels, noises=(0.5, 0.6))
    with SharedWork().active():
        hasher, ceiling = (
            each.fit(rows_of(views, TRAIN), labels[TRAIN]) for each in (PRH(n_bits=16), Posterior())
        )
    items = rows_of(views, DATABASE)
    alone = [score(hasher, views, labels, hasher.encode(name, items[name], "database")) for name in items]
    summed = score(hasher, views, labels, Hasher._project_fused(hasher, items) > 0)
    fused = score(hasher, views, labels, hasher.encode_fused(items))
    assert max(alone) < summed < fused < score(ceiling, views, labels, ceiling.encode_fused(items))


def test_items_that_lack_a_view_are_ranked_among_those_that_have_both():
    views, labels = noisy_views()
    hasher = PRH(n_bits=16).fit(rows_of(views, TRAIN), labels[TRAIN])
    items = rows_of(views, DATABASE)
    both, weak = hasher.encode_fused(items), hasher.encode_fused({"b": items["b"]})
    mixed = np.where(np.arange(len(both))[:, None] % 2, both, weak)
    own = score(hasher, views, labels, hasher.encode("b", items["b"], "database"))
    assert own - 0.02 < score(hasher, views, labels, weak) < score(hasher, views, labels, mixed)


@pytest.mark.parametrize(
    "hasher", [PRH(n_bits=16, updates=0), Classifier(n_bits=16)], ids=["search", "classifier"]
)
def test_codes_with_no_network_gain_by_a_second_view_too(hasher):
    views, labels = noisy_views(noises=(0.5, 0.5))
    items = rows_of(views, DATABASE)
    hasher.fit(rows_of(views, TRAIN), labels[TRAIN])
    alone = score(hasher, views, labels, hasher.encode("b", items["b"]))
    assert score(hasher, views, labels, hasher.encode_fused(items)) > alone + 0.05


def test_a_model_of_one_view_fuses_to_that_view_s_codes():
    views, labels = noisy_views()
    hasher = PRH(n_bits=16, updates=20).fit({"a": views["a"][TRAIN]}, labels[TRAIN])
    assert np.array_equal(hasher.encode_fused({"a": views["a"]}), hasher.encode("a", views["a"], "database"))


def test_fused_items_are_coded_a_block_at_a_time(monkeypatch):
    views, labels = noisy_views()
    hasher = PRH(n_bits=16, updates=20).fit(rows_of(views, TRAIN), labels[TRAIN])
    at_once, project, sizes = hasher.encode_fused(views), hasher._project_fused, []
    monkeypatch.setattr("hashbench.methods.base.ENCODING_BLOCK", 500)
    monkeypatch.setattr(hasher, "_project_fused", lambda rows: sizes.append(len(rows["a"])) or project(rows))
    assert np.array_equal(hasher.encode_fused(views), at_once)
    assert sizes == [500, 500, 200]


@pytest.mark.parametrize("extra_labels", [0, 1])
def test_a_saved_model_gives_the_same_codes_in_each_role_and_fused(tmp_path, extra_labels):
    views, labels = noisy_views(extra_labels)
    hasher = PRH(n_bits=16, updates=20).fit(rows_of(views, TRAIN), labels[TRAIN])
    save_model(hasher, tmp_path / "prh.h5")
    opened = load_model(tmp_path / "prh.h5")
    assert np.array_equal(opened.encode_fused(views), hasher.encode_fused(views))
    for role in ("query", "database"):
        assert np.array_equal(opened.encode("b", views["b"], role), hasher.encode("b", views["b"], role))

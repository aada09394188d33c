"""No default collapses where the features, or the kernel, can fit any codes."""

import numpy as np
import pytest

from hashbench import make_hasher
from tests.oracles.generated import generated_counts, generated_labels
from tests.oracles.problems import Problem, mfeat


def word_counts(n_train, n_words):
    rng = np.random.default_rng(0)
    labels = generated_labels(n_train + 100, 10, rng)
    lengths = rng.uniform(0.5, 2, (len(labels), 1))
    views = {name: lengths * generated_counts(labels, n_words, rng) for name in ("image", "text")}
    return Problem.at_rows(views, labels, slice(n_train), slice(n_train, None))


def digits(n_train):
    whole = mfeat("pix", "fou")
    rows = np.random.default_rng(0).permutation(len(whole.train_labels))
    return Problem.at_rows(whole.train, whole.train_labels, rows[:n_train], rows[-200:])


def test_scratch_does_not_fall_with_longer_codes_when_every_item_is_an_anchor():
    problem = digits(150)

    def score(**params):
        return problem.score(problem.fit(make_hasher("scratch", **params)), "pix->fou learned map")

    assert score(n_bits=64) > score(n_bits=16) - 0.02
    assert score(n_bits=64) > score(n_bits=64, guard_small_sets=False) + 0.1


def test_agh_keeps_several_items_to_an_anchor():
    problem = digits(200)
    default, crowded = (
        problem.score(problem.fit(make_hasher("agh", n_bits=16, **params)), "pix->pix encoded map")
        for params in ({}, {"anchors": 300})
    )
    assert default > crowded + 0.05


def test_cmfh_gives_many_codes_on_wide_features():
    problem = word_counts(100, 150)
    default, original = (
        len(
            np.unique(
                problem.fit(make_hasher("cmfh", n_bits=8, rounds=30, **params)).learned_codes("text"), axis=0
            )
        )
        for params in ({}, {"guard_small_sets": False})
    )
    assert default > 2 * original


def test_scratchs_guard_leaves_a_larger_set_alone():
    problem = word_counts(150, 40)
    models = [make_hasher("scratch", n_bits=8, anchors=50, guard_small_sets=guard) for guard in (True, False)]
    assert np.array_equal(*(problem.fit(model).encode("text", problem.query["text"]) for model in models))


def test_scratchs_guard_fades_out_without_a_jump():
    """At 1,499 items the guard barely acts, so it must barely change the hash functions."""
    problem = digits(1499)
    guarded, original = (
        problem.fit(make_hasher("scratch", n_bits=16, rounds=2, guard_small_sets=guard))
        for guard in (True, False)
    )
    queries = problem.query["fou"]
    assert (guarded.encode("fou", queries) != original.encode("fou", queries)).mean() < 0.005


@pytest.mark.parametrize("name", ["cmfh", "smfh", "iisph"])
@pytest.mark.parametrize("n_train", [119, 121, 400])  # about three items for each dimension, and many more
def test_collective_methods_keep_their_bits_apart_at_any_size(name, n_train):
    problem = word_counts(n_train, 40)
    codes = problem.fit(make_hasher(name, n_bits=16, rounds=2, gamma=10)).learned_codes("text")
    assert np.abs(np.corrcoef(codes.T)[np.triu_indices(16, 1)]).mean() < 0.4


def test_chmis_hashes_a_view_that_its_best_weights_would_drop(monkeypatch):
    monkeypatch.setattr("hashbench.methods.crossmodal.chmis.best_mixture", lambda errors: np.array([0.0, 1]))
    problem = word_counts(60, 20)
    model = problem.fit(make_hasher("chmis", n_bits=8))
    assert len(np.unique(model.encode("image", problem.train["image"]), axis=0)) > 5
    assert model.notes_ == ["it stopped early, before a view's weight fell to 0"]


@pytest.mark.parametrize(
    ("name", "acting", "idle", "note"),
    [
        ("cmfh", {"rounds": 2}, {"guard_small_sets": False}, "its random start is centred"),
        ("scratch", {"rounds": 2}, {"anchors": 20}, "its penalty was raised"),
        ("agh", {}, {"anchors": 25}, "it has 25 anchors and not 300"),
        ("ksh", {"labelled": 60, "steps": 2}, {"labelled": None}, "used the labels of 60 of the 100 items"),
        ("thh", {"basis_items": 60, "rounds": 1}, {"basis_items": 100}, "come from 60 of the 100 items"),
        ("hcch", {"hidden": 10, "rounds": 1}, {"alpha": 1}, "the weight of its labels was raised"),
        ("hdmfh", {"max_overlap": 0.8}, {"max_overlap": 1}, "hashbench's addition to the paper's B step"),
    ],
)
def test_a_note_says_when_a_guard_a_sample_or_an_addition_acted(name, acting, idle, note):
    problem = word_counts(100, 20)
    assert note in " ".join(problem.fit(make_hasher(name, n_bits=8, **acting)).notes_)
    assert note not in " ".join(problem.fit(make_hasher(name, n_bits=8, **acting | idle)).notes_)


@pytest.mark.parametrize(("n_train", "is_raised"), [(100, True), (2200, False)])
def test_amsh_says_when_its_classes_are_small(n_train, is_raised):
    model = word_counts(n_train, 20).fit(make_hasher("amsh", n_bits=8, anchors=20, rounds=1))
    assert any("classes are small" in note for note in model.notes_) == is_raised

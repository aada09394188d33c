from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.io import loadmat

from hashbench.core.errors import Unsupported
from hashbench.methods.blocks.sharing import SharedWork
from hashbench.methods.crossmodal.scratch import SCRATCH
from hashbench.methods.prh import posteriors
from hashbench.methods.prh.prh import PRH, Classifier
from hashbench.metrics import evaluate
from tests.oracles.generated import generated_counts, generated_labels, generated_tags


def generated(n_items, n_classes, extra_labels=0.0):
    rng = np.random.default_rng(0)
    labels = generated_labels(n_items, n_classes, rng, extra_labels)
    return {"image": generated_counts(labels, 40, rng, 40), "text": generated_tags(labels, 300, rng)}, labels


def held_out_map(hasher, views, labels, n_train):
    """Against learned codes, which need no roles."""
    if isinstance(hasher, PRH):
        hasher.set_params(updates=0)
    hasher.fit({name: view[:n_train] for name, view in views.items()}, labels[:n_train])
    name = next(iter(views))
    queries = hasher.encode(name, views[name][n_train:])
    return evaluate(queries, hasher.learned_codes(name), labels[n_train:], labels[:n_train], warn=False)[
        "map"
    ]


@pytest.mark.parametrize(("n_classes", "extra_labels"), [(12, 0), (10, 1.5)])
def test_ranked_codes_beat_the_plain_sign_and_the_classifier(n_classes, extra_labels):
    data = *generated(900, n_classes, extra_labels), 500
    with SharedWork().active():
        ranked = held_out_map(PRH(n_bits=16), *data)
        assert ranked > held_out_map(PRH(n_bits=16, sweeps=0, steps=0), *data) + 0.01
        assert ranked > held_out_map(Classifier(n_bits=16), *data) + 0.01


@pytest.mark.parametrize(("n_classes", "extra_labels"), [(60, 0), (10, 1.5)])
def test_a_learned_codebook_beats_a_random_one_at_few_bits(n_classes, extra_labels):
    rng = np.random.default_rng(0)
    labels = generated_labels(900, n_classes, rng, extra_labels)
    data = {"x": labels + 0.25 * rng.standard_normal(labels.shape)}, labels, 600
    with SharedWork().active():
        assert held_out_map(PRH(n_bits=8), *data) > held_out_map(PRH(n_bits=8, rounds=0), *data) + 0.02


@pytest.mark.parametrize(("n_classes", "n_bits"), [(2, 1), (4, 8), (100, 12), (300, 16), (4, 1024)])
def test_clean_classes_are_retrieved_perfectly(n_classes, n_bits):
    rng = np.random.default_rng(0)
    classes = np.arange(4 * n_classes) % n_classes
    features = rng.standard_normal((n_classes, 30))[classes] + 0.01 * rng.standard_normal((len(classes), 30))
    assert held_out_map(PRH(n_bits=n_bits), {"x": features}, classes, 3 * n_classes) > 0.999


def test_queries_whose_sets_of_labels_training_never_saw_are_served():
    rng = np.random.default_rng(0)
    labels = generated_labels(900, 30, rng, extra_labels=3)
    assert (labels[800:, None] == labels[:800]).all(axis=2).any(axis=1).mean() < 0.3
    features = labels + 0.05 * rng.standard_normal(labels.shape)
    assert held_out_map(PRH(n_bits=128), {"x": features}, labels, 800) > 0.93


def test_the_classifier_returns_the_code_of_the_predicted_class():
    classes = np.arange(90) % 3
    features = np.eye(3)[classes] + 0.05 * np.random.default_rng(0).standard_normal((90, 3))
    hasher = Classifier(n_bits=8).fit({"x": features}, classes)
    assert np.array_equal(hasher.encode("x", 0.6 * np.eye(3) + 0.1), hasher.learned_codes("x")[:3])
    assert len(np.unique(hasher.learned_codes("x"), axis=0)) == 3


@pytest.mark.parametrize("extra_labels", [0, 1.5])
@pytest.mark.parametrize("anchors", [None, 50])
def test_codes_depend_on_neither_the_batch_nor_the_storage(extra_labels, anchors):
    views, labels = generated(400, 60, extra_labels)
    swapped = {"image": sparse.csr_array(views["image"]), "text": views["text"].toarray()}
    first, second = (
        PRH(n_bits=24, anchors=anchors, rounds=10, updates=20).fit(form, labels) for form in (views, swapped)
    )
    for (name, view), role in product(views.items(), [None, "query", "database"]):
        codes = first.encode(name, view, role)
        assert np.array_equal(codes, second.encode(name, swapped[name], role))
        assert np.array_equal(codes[:40], [first.encode(name, view[[row]], role)[0] for row in range(40)])


def test_unlabelled_items_are_ranked_behind_the_relevant_ones():
    labels = np.eye(5, dtype=bool)[np.arange(250) % 5]
    features = labels + 0.05 * np.random.default_rng(0).standard_normal(labels.shape)
    labels[:120] = False
    assert held_out_map(PRH(n_bits=16), {"x": features}, labels, 200) > 0.999


def test_a_rare_class_is_found():
    classes = np.r_[np.zeros(400, int), [1] * 30, [2] * 3, [2] * 10]
    features = np.eye(3)[classes] + 0.1 * np.random.default_rng(0).standard_normal((len(classes), 3))
    assert held_out_map(PRH(n_bits=16), {"x": features}, classes, 433) > 0.99


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", [PRH, Classifier])
@pytest.mark.parametrize("anchors", [None, 1])
@pytest.mark.parametrize(
    ("features", "labels"),
    [
        pytest.param([[0.0], [1.0]], [0, 1], id="two items"),
        pytest.param(np.ones((9, 3)), np.arange(9) % 3, id="constant features"),
        pytest.param(np.zeros((9, 3)), np.arange(9) % 3, id="empty features"),
        pytest.param(np.eye(9), np.zeros(9), id="one class"),
        pytest.param(np.eye(9), np.arange(9), id="a class for each item"),
        pytest.param(np.eye(9), np.ones((9, 3)), id="every label on every item"),
        pytest.param(np.eye(3), [[1, 0], [0, 0], [0, 0]], id="one labelled item"),
    ],
)
def test_degenerate_training_sets_give_codes(method, anchors, features, labels):
    hasher = method(n_bits=8, anchors=anchors).fit({"x": features}, labels)
    assert hasher.encode("x", features).shape == hasher.learned_codes("x").shape == (len(labels), 8)
    for role in "query", "database":
        assert hasher.encode("x", features, role).shape == (len(labels), 8)


def test_the_regression_is_shared_between_code_lengths_and_with_the_classifier():
    views, labels = generated(100, 4)
    work = SharedWork()
    with work.active():
        PRH(n_bits=8).fit(views, labels)
        Classifier(n_bits=16).fit(views, labels)
        reusing = PRH(n_bits=32).fit(views, labels)
    assert len(work.results) == 1
    alone = PRH(n_bits=32).fit(views, labels)
    assert np.array_equal(reusing.encode("text", views["text"]), alone.encode("text", views["text"]))


def test_too_many_classes_are_refused(monkeypatch):
    monkeypatch.setattr(posteriors, "MAX_POSTERIOR_CLASSES", 3)
    with pytest.raises(Unsupported, match="at most 3 classes, not 4"):
        PRH().fit({"x": np.eye(4)}, np.arange(4))


def test_16_bits_beat_scratch_s_64_on_wiki(real_file):
    wiki = loadmat(real_file("wiki/wikiData.mat"))
    views = {"I": wiki["I_tr"], "T": wiki["T_tr"]}
    hashers = [hasher.fit(views, wiki["L_tr"]) for hasher in (PRH(n_bits=16, updates=0), SCRATCH(n_bits=64))]
    for view in views:
        ours, theirs = (
            evaluate(
                hasher.encode(view, wiki[f"{view}_te"]),
                hasher.learned_codes(view),
                wiki["L_te"],
                wiki["L_tr"],
            )
            for hasher in hashers
        )
        assert ours["map"] > theirs["map"]

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse, special

from hashbench.methods.prh import regression, scalings
from hashbench.methods.prh.posteriors import calibrate, fit_posteriors, group_by_labels, reconcile, soft_logit
from hashbench.methods.prh.regression import default_anchors, descend
from tests.oracles.generated import generated_labels, generated_tags


def fit_evidence(features, labels, anchors):
    return fit_posteriors({"x": features}, {"x": np.ones(len(labels), bool)}, labels, anchors, 0).evidence[
        "x"
    ]


def accuracy(features, classes, n_train, anchors=None):
    labels = classes[:, None] == np.arange(classes.max() + 1)
    evidence = fit_evidence(features[:n_train], labels[:n_train], anchors).by_class(features[n_train:])
    return np.mean(evidence.argmax(axis=1) == classes[n_train:])


def test_descent_finds_the_bottom_of_a_tilted_bowl():
    grid = list(range(10))
    assert descend(lambda x, y: 1 + (x - 7) ** 2 + (y - x + 5) ** 2 / 4, [grid, grid], (0, 9)) == [7, 2]


def test_calibration_recovers_each_class_s_curve():
    rng = np.random.default_rng(0)
    truth = np.array([[0.5, 1.0, 1.5], [-1.0, 0.0, 1.0]])
    scores = rng.uniform(-3, 3, (20_000, 3))
    labels = rng.random(scores.shape) < special.expit(scores * truth[0] + truth[1])
    assert calibrate(scores, labels) == pytest.approx(truth, abs=0.06)


def test_calibration_is_finite_on_separable_classes_and_on_one_with_no_member():
    labels = np.eye(4, dtype=bool)[np.arange(300) % 3]
    scores = soft_logit(labels * 1.0)
    slopes, intercepts = calibrate(scores, labels)
    assert np.isfinite([slopes, intercepts]).all()
    assert special.expit(scores * slopes + intercepts) == pytest.approx(labels * 1.0, abs=0.01)


@pytest.mark.parametrize("anchors", [None, 40])
def test_held_out_evidence_does_not_know_the_labels(anchors):
    rng = np.random.default_rng(0)
    labels = generated_labels(400, 4, rng)
    evidence = fit_evidence(rng.standard_normal((400, 200)), labels, anchors)
    assert evidence.held_out.std() < 0.5  # a leak makes the evidence strong, though features are noise


@pytest.mark.parametrize("anchors", [None, 60])
@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda x, rng: x * 1e-150, id="tiny"),
        pytest.param(lambda x, rng: x * 1e150, id="huge"),
        pytest.param(lambda x, rng: x + 1e8, id="offset"),
        pytest.param(lambda x, rng: np.column_stack([x, 1e9 * rng.random(len(x))]), id="one loud column"),
        pytest.param(lambda x, rng: np.vstack([x[:1] * 1e200, x[1:]]), id="one wild row"),
        pytest.param(
            lambda x, rng: x + 30 * rng.normal(size=(len(x), 5)) @ x[:5, ::-1], id="loud directions"
        ),
    ],
)
def test_classes_are_found_however_the_features_are_scaled(spoil, anchors):
    rng = np.random.default_rng(0)
    classes = np.arange(400) % 4
    features = rng.standard_normal((4, 24))[classes] + 0.8 * rng.standard_normal((400, 24))
    assert accuracy(spoil(features, rng), classes, 300, anchors) > 0.93


def test_more_classes_than_centres_are_told_apart():
    rng = np.random.default_rng(0)
    classes = np.arange(1200) % 100
    features = rng.standard_normal((100, 40))[classes] + 0.7 * rng.standard_normal((1200, 40))
    assert accuracy(features, classes, 1000, anchors=10) > 0.95


@pytest.mark.parametrize("anchors", [None, 50])
def test_a_large_vocabulary_keeps_its_anchors_sparse_with_the_same_result(anchors, monkeypatch):
    rng = np.random.default_rng(0)
    labels = generated_labels(200, 3, rng)
    tags = generated_tags(labels, 400, rng).astype(float)
    monkeypatch.setattr(scalings, "KEPT_AXES", ())
    expected = fit_evidence(tags, labels, anchors).by_class(tags)
    monkeypatch.setattr(regression, "DENSE_ANCHOR_VALUES", 0)
    function = fit_evidence(tags, labels, anchors).by_class
    assert sparse.issparse(function.steps[0].steps[1].anchors)
    assert function(tags) == pytest.approx(expected, abs=0.01)


def test_default_anchors_never_make_the_work_grow_faster_than_the_items():
    assert default_anchors(2714) == 2714
    assert default_anchors(5000) == 2000
    assert default_anchors(20_000) == default_anchors(10**7) == 1000


def evidence_for(labels, rng):
    """The exact log likelihood ratio of a reading of each label with Gaussian noise of variance 1."""
    return labels + rng.standard_normal(labels.shape) - 0.5


def test_evidence_that_is_right_is_left_alone_and_doubled_evidence_is_halved():
    rng = np.random.default_rng(0)
    labels = generated_labels(4000, 5, rng, extra_labels=1)
    prototypes, evidence = group_by_labels(labels, rng).prototypes, evidence_for(labels, rng)
    for factor in 1, 2:
        mixed = reconcile(factor * evidence, labels, prototypes)(factor * evidence)
        assert np.abs(mixed - evidence).mean() < 0.1


def test_evidence_that_leaks_between_classes_is_unmixed():
    rng = np.random.default_rng(0)
    labels = generated_labels(4000, 5, rng, extra_labels=1)
    evidence = evidence_for(labels, rng)
    leaky = evidence + 0.5 * np.roll(evidence, 1, axis=1)
    mixed = reconcile(leaky, labels, group_by_labels(labels, rng).prototypes)(leaky)
    assert np.abs(mixed - evidence).mean() < np.abs(leaky - evidence).mean() / 3


def test_novel_sets_are_expected_as_far_as_the_labels_are_independent():
    rng = np.random.default_rng(0)
    independent = rng.random((600, 30)) < 0.1
    assert group_by_labels(independent, rng).prototypes.novelty > 10
    assert group_by_labels(independent[np.arange(600) % 20], rng).prototypes.novelty < 0.01
    assert group_by_labels(np.eye(9, dtype=bool), rng).prototypes.novelty == 0


def test_the_ceiling_s_vectors_multiply_to_the_chance_of_sharing_a_label():
    rng = np.random.default_rng(0)
    prototypes = replace(group_by_labels(generated_labels(300, 4, rng, 1), rng).prototypes, novelty=0.0)
    evidence = rng.integers(-8, 8, (6, 4)) / 4
    chances = prototypes.shares * np.exp(evidence @ prototypes.sets.T)
    chances /= chances.sum(axis=1, keepdims=True)
    overlap = (prototypes.sets[:, None] & prototypes.sets).any(axis=2)
    products = prototypes.as_queries(evidence) @ prototypes.as_items(evidence).T
    assert products == pytest.approx(chances @ overlap @ chances.T, abs=1e-5)

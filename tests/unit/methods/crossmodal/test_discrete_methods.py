"""FSH, CMDH and DLFH, each against its update equations written densely."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import expit

from hashbench.methods.crossmodal.cmdh import CMDH
from hashbench.methods.crossmodal.dlfh import DLFH, raise_likelihood
from hashbench.methods.crossmodal.fsh import FSH, fusion_similarities
from tests.oracles.paired import assert_falls, centred, norm2, paired_views, ridge, sign, unit
from tests.oracles.problems import mfeat


def dense_fusion(xs, anchors, k):
    links = [(cdist(x, x[anchors]).argsort(axis=1).argsort(axis=1) < k) / k for x in xs]
    others = [(sum(links) - own)[anchors] / (len(xs) - 1) for own in links]
    kernels = [np.exp(-cdist(x[anchors], x[anchors]) / 2) for x in xs]
    return [h @ g @ other.T for h, g, other in zip(links, kernels, others, strict=True)]


@pytest.mark.parametrize("dimensions", [(9, 7), (9, 7, 6)])
def test_fshs_similarities_are_as_defined(dimensions):
    xs, anchors = list(paired_views(dimensions=dimensions)[0].values()), np.arange(3, 60, 5)
    np.testing.assert_allclose(fusion_similarities(xs, anchors, 3), dense_fusion(xs, anchors, 3), atol=1e-7)


def test_fsh_where_its_graph_acts():
    views, _ = paired_views()
    xs, rng = [centred(unit(rows)) for rows in views.values()], np.random.default_rng(0)
    anchors = rng.choice(60, 12, replace=False)
    first, second = dense_fusion(xs, anchors, 3)
    ws = [rng.standard_normal((x.shape[1], 6)) for x in xs]
    eta, c = 0.5, xs[1][anchors] @ ws[1]
    for _ in range(20):
        fused = eta * first + (1 - eta) * second
        b = sign(fused @ c + 2 * 8 * (xs[0] @ ws[0] + xs[1] @ ws[1]))
        c, ws = sign(fused.T @ b), [np.linalg.lstsq(x, b)[0] for x in xs]
        losses = [12 - np.trace(b.T @ one @ c) for one in (first, second)]
        eta = (losses[0] / sum(losses)) ** 2
    model, graphless = (FSH(n_bits=6, anchors=12, k=3, rounds=20, lam=lam).fit(views) for lam in (8, 1e9))
    np.testing.assert_array_equal(model.codes_, b)
    np.testing.assert_array_equal(model.encode("view1", views["view1"]), xs[1] @ ws[1] > 0)
    assert (model.codes_ != graphless.codes_).mean() > 0.05


def test_cmdh():
    views, labels = paired_views(200, (9, 7, 6))
    xs, cosines = [centred(rows) for rows in views.values()], unit(labels) @ unit(labels).T
    affinity = cosines / np.sqrt(np.outer(cosines.sum(axis=0), cosines.sum(axis=0)))
    b = sign(affinity @ centred(sign(np.random.default_rng(0).standard_normal((200, 6)))))
    for _ in range(20):
        b = sign(affinity @ b + 0.5 * sum(x @ ridge(x, b, 3) for x in xs))
    misfit = sum(norm2(b - x @ ridge(x, b, 3)) + 3 * norm2(ridge(x, b, 3)) for x in xs)
    model = CMDH(n_bits=6, epsilon=3).fit(views, labels)
    np.testing.assert_array_equal(model.codes_, b)
    np.testing.assert_array_equal(model.encode("view2", views["view2"]), xs[2] @ ridge(xs[2], b, 3) > 0)
    assert model.objective_[-1] == pytest.approx(0.5 * misfit - np.trace(b.T @ affinity @ b))
    assert_falls(model.objective_)


def test_cmdh_counts_its_wasted_bits():
    model = CMDH(n_bits=8, eta=0).fit(*paired_views(n_classes=2, extra_labels=0))
    assert model.notes_ == ["7 of the 8 learned bits are constant or repeat another"]


@given(st.integers(0, 1000), st.integers(1, 20), st.integers(1, 20))
def test_dlfh_updates_one_column_after_another_and_raises_the_likelihood(seed, n_bits, n_sampled):
    rng, a = np.random.default_rng(seed), 7.3 / n_bits
    start, partners = sign(rng.normal(size=(15, n_bits))), sign(rng.normal(size=(n_sampled, n_bits)))
    related, expected = rng.random((15, n_sampled)) < 0.3, start.copy()
    for k in range(n_bits):
        gradient = (related - expit(a * expected @ partners.T)) @ partners[:, k]
        expected[:, k] = sign(gradient + n_sampled * a / 4 * expected[:, k])

    def likelihood(codes):
        return (related * (a * codes @ partners.T) - np.logaddexp(0, a * codes @ partners.T)).sum()

    codes = start.astype(np.int32)
    raise_likelihood(codes, partners.astype(np.int32), related, a)
    np.testing.assert_array_equal(codes, expected)
    assert likelihood(expected) >= likelihood(start)


def test_dlfh_does_not_depend_on_the_order_of_its_sums():
    """Few distinct partners make many exact ties, which rounding would decide by that order."""
    rng = np.random.default_rng(0)
    start, kinds = sign(rng.normal(size=(3000, 16))), sign(rng.normal(size=(4, 16)))
    partners, related = np.vstack([kinds, -kinds] * 2).astype(np.int32), rng.random((3000, 16)) < 0.3
    results = []
    for order in (np.arange(16), rng.permutation(16)):
        results.append(start.astype(np.int32))
        raise_likelihood(results[-1], partners[order], np.ascontiguousarray(related[:, order]), 0.5)
    np.testing.assert_array_equal(*results)


def test_a_bit_that_dlfh_learns_to_be_constant_is_constant_for_new_items():
    problem = mfeat("pix", "fou")
    model = problem.fit(DLFH(n_bits=16, centre=True))
    learned, encoded = model.learned_codes("fou"), model.encode("fou", problem.query["fou"])
    constant = (learned == learned[0]).all(axis=0)
    assert constant.any()
    assert not encoded[:, constant].any()


def test_dlfh_brings_related_items_together_across_three_views():
    views, labels = paired_views(dimensions=(9, 7, 6), extra_labels=0)
    model, related = DLFH(n_bits=16).fit(views, labels), labels @ labels.T > 0
    distances = cdist(model.learned_codes("view0"), model.learned_codes("view2"), "hamming")
    assert distances[related].max() < distances[~related].min()

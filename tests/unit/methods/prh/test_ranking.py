from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hashbench.methods.prh.bit_search import expected_ap, settle_codes
from hashbench.methods.prh.posteriors import COMMONEST, SAMPLED, Beliefs, Prototypes, group_by_labels
from hashbench.methods.prh.ranking import LOYALTY, RankedCode
from hashbench.metrics import evaluate
from tests.oracles.generated import generated_labels

seeds = st.integers(0, 10**6)


def prototypes_of(sets, shares):
    return Prototypes(np.array(sets, bool), np.array(shares), np.zeros(len(sets[0])), 0.0)


def classes(count, rng):
    sizes = rng.integers(1, 5, count)
    return prototypes_of(np.eye(count), sizes / sizes.sum()), sizes


def merit(prototypes, posterior, code, codebook):
    beliefs = Beliefs(posterior[None], np.zeros((1, 1)), None)
    stakes, relevant, _, coupling = (part[0] for part in prototypes.prospects(beliefs))
    distances = (code != codebook).sum(axis=1, dtype=np.int32)
    return expected_ap(distances, stakes, relevant, coupling, prototypes.shares, np.empty((len(code) + 1, 4)))


@given(arrays(bool, st.tuples(st.integers(1, 40), st.integers(1, 12))))
def test_groups_give_back_the_labels(labels):
    groups = group_by_labels(labels, np.random.default_rng(0))
    assert np.array_equal(groups.sets[groups.of_items], labels)
    assert len(groups.sets) == len(np.unique(labels, axis=0))
    for members, share in zip(groups.prototypes.sets, groups.prototypes.shares, strict=True):
        assert share == pytest.approx((labels == members).all(axis=1).mean())


def test_prototypes_are_few_but_cover_every_class():
    labels = generated_labels(3000, 400, np.random.default_rng(0), extra_labels=2)
    prototypes = group_by_labels(labels, np.random.default_rng(0)).prototypes
    assert len(prototypes.sets) <= COMMONEST + 400 + SAMPLED
    assert prototypes.sets.any(axis=0).all()
    assert prototypes.shares.sum() == pytest.approx(1)
    assert prototypes.shares @ prototypes.sets.sum(axis=1) == pytest.approx(
        labels.sum(axis=1).mean(), rel=0.05
    )


def test_beliefs_and_prospects_of_a_worked_example():
    prototypes = prototypes_of([[1, 0], [0, 1], [1, 1], [0, 0]], [0.4, 0.2, 0.2, 0.2])
    beliefs = prototypes.beliefs(np.log([[2.0, 1.0]]))
    assert beliefs.chances[0] == pytest.approx(np.array([4, 1, 2, 0]) / 7, abs=1e-3)
    prospects = prototypes.prospects(beliefs._replace(chances=np.array([[0.5, 0.0, 0.5, 0.0]])))
    assert prospects.relevant[0] == pytest.approx([0.4, 0.1, 0.2, 0])
    assert prospects.stakes[0] == pytest.approx([(2 / 3 + 1 / 2) / 2, 1 / 8, (1 / 3 + 1 / 4) / 2, 0])


@given(seeds)
def test_relevance_with_novel_labels_is_a_sum_over_every_set(seed):
    rng = np.random.default_rng(seed)
    every = np.array(list(product([False, True], repeat=4)))[1:]
    known, shares, rates = rng.permutation(15)[:5], rng.dirichlet(np.ones(5)), rng.uniform(0.1, 0.6, 4)
    evidence = 2 * rng.standard_normal((1, 4))
    prior = 0.3 * np.where(every, rates, 1 - rates).prod(axis=1)
    prior[known] += shares
    posterior = prior * np.exp(every @ evidence[0])
    prototypes = Prototypes(every[known], shares, np.log(rates / (1 - rates)), 0.3)
    beliefs = prototypes.beliefs(evidence)
    chance, _ = prototypes.relevance(beliefs, every)
    assert chance[0] == pytest.approx(posterior @ (every @ every.T) / posterior.sum(), abs=1e-3)
    assert prototypes.prospects(beliefs).stakes.sum() == pytest.approx(1, abs=1e-5)


@given(seeds)
def test_expected_ap_is_the_scorer_s_ap_averaged_over_the_posterior(seed):
    rng = np.random.default_rng(seed)
    prototypes, sizes = classes(5, rng)
    codebook, code, posterior = rng.random((5, 4)) < 0.5, rng.random(4) < 0.5, rng.dirichlet(np.ones(5))
    members = np.repeat(np.arange(5), sizes * 2000)
    scored = evaluate(np.tile(code, (5, 1)), codebook[members], np.arange(5), members, warn=False)
    assert merit(prototypes, posterior, code, codebook) == pytest.approx(
        posterior @ scored.per_query["map"], abs=2e-3
    )


@given(seeds)
def test_expected_ap_of_a_query_that_is_sure_of_several_labels_is_the_scorer_s(seed):
    rng = np.random.default_rng(seed)
    sets = np.array(list(product([False, True], repeat=3)))
    prototypes, own = prototypes_of(sets, np.full(8, 1 / 8)), rng.integers(1, 8)
    codebook, code = rng.random((8, 4)) < 0.5, rng.random(4) < 0.5
    members = np.repeat(np.arange(8), 2000)
    scored = evaluate(code[None], codebook[members], sets[[own]], sets[members], warn=False)
    assert merit(prototypes, np.eye(8)[own], code, codebook) == pytest.approx(scored["map"], abs=2e-3)


def test_search_comes_close_to_the_best_of_all_codes_and_never_falls_below_the_sign():
    rng = np.random.default_rng(0)
    (prototypes, _), codebook = classes(6, rng), rng.random((6, 8)) < 0.5
    evidence = rng.standard_normal((30, 6))
    posteriors = prototypes.beliefs(evidence).chances

    def merits(codes):
        return np.array([merit(prototypes, *pair, codebook) for pair in zip(posteriors, codes, strict=True)])

    best = np.max([merits(np.tile(code, (30, 1))) for code in product([False, True], repeat=8)], axis=0)
    searched = merits(RankedCode(prototypes, codebook, 8, 48)(evidence) > 0)
    plain = merits(RankedCode(prototypes, codebook, 0, 0)(evidence) > 0)
    assert (searched >= plain).all()
    assert (best - searched).mean() < LOYALTY < (best - plain).mean() / 3


@given(seeds)
def test_settling_makes_the_flips_that_recomputing_the_loss_would(seed):
    rng = np.random.default_rng(seed)
    queries, start = rng.choice([-1.0, 1.0], (20, 6)), rng.choice([-1.0, 1.0], 6)
    weights, pull = rng.random(20), 3 * rng.standard_normal(6)

    def loss(code):
        return weights @ np.exp(0.3 * queries @ code) - 0.3 * pull @ code

    expected = start
    for bit in list(range(6)) * 3:
        expected = min(expected, np.where(np.arange(6) == bit, -expected, expected), key=loss)
    arguments = [start[None], pull[None], (weights * np.exp(0.3 * queries @ start))[None], queries.T]
    codes, *rest = (np.ascontiguousarray(part, dtype=np.float32) for part in arguments)
    settle_codes(codes, *rest, 0.3)
    assert np.array_equal(codes[0], expected)

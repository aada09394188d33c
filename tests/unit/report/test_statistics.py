from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hashbench.report.statistics import Gap, decide, holm, seeds_to_settle


def gap(mean, own=1e-6, shared=0.0, n_seeds=5):
    return Gap(mean, own, shared, n_seeds, 20)


@given(st.integers(0, 10_000), st.integers(2, 30))
def test_with_nothing_shared_it_is_scipys_paired_test(seed, n_seeds):
    first, second = np.random.default_rng(seed).random((2, n_seeds))
    found, expected = Gap.of(first - second, np.zeros((n_seeds, 20))), stats.ttest_rel(first, second)
    assert (found.p_value, *found.interval) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )
    assert found.p_value_below(0.1) == pytest.approx(
        stats.ttest_1samp(first - second, 0.1, alternative="less").pvalue
    )


@given(st.integers(0, 10_000), st.integers(2, 6))
def test_shared_is_the_mean_jackknife_covariance_of_two_seeds(seed, n_seeds):
    rng = np.random.default_rng(seed)
    differences, without = rng.normal(size=n_seeds), rng.normal(size=20) + 2 * rng.normal(size=(n_seeds, 20))
    covariances = [19 * np.cov(one, other, bias=True)[0, 1] for one, other in permutations(without, 2)]
    own, shared = np.var(differences, ddof=1) / n_seeds, max(0, np.mean(covariances))
    freedom = min((own + shared) ** 2 / (own**2 / (n_seeds - 1) + shared**2 / 19), 2 * (n_seeds - 1))
    found = Gap.of(differences, without)
    assert found.interval == pytest.approx(
        stats.t.interval(0.95, freedom, differences.mean(), np.sqrt(own + shared))
    )


@pytest.mark.parametrize("difference", [0, 1e-16])
def test_equal_rankings_show_no_gain(difference):
    found = Gap.of(np.full(5, difference), np.zeros((5, 20)))
    assert (found.p_value, found.outcome, decide([found], 0.01)) == (1, 0, "no gain")


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12), st.floats(0.001, 0.5))
def test_holm_rejects_what_the_step_down_procedure_rejects(p_values, level):
    rejected = set()
    for step, index in enumerate(np.argsort(p_values)):
        if p_values[index] * (len(p_values) - step) > level:
            break
        rejected.add(index)
    assert {index for index, adjusted in enumerate(holm(p_values)) if adjusted <= level} == rejected


@pytest.mark.parametrize(
    ("rivals", "cells", "verdict"),
    [
        ([gap(0.003)] * 12, [], "holds"),  # p = 0.04 each, and no correction
        ([gap(-0.003)], [], "fails"),
        ([gap(-0.003), gap(0.0, 1e-2)], [], "no gain"),  # the same gap, after Holm's correction
        ([gap(0.05)], [gap(0.11), gap(-0.01)], "fails"),
        ([gap(0.05)], [gap(0.1, 1e-2), gap(-0.003)], "holds"),
        ([gap(0.05), gap(0.001)], [], "no gain"),
        ([gap(0.05), gap(0.008, 1e-4)], [], "undecided"),
    ],
)
def test_the_first_verdict_that_applies_is_given(rivals, cells, verdict):
    assert decide(rivals, 0.01, cells) == verdict


def test_the_seeds_that_would_settle_a_claim_do_so_four_times_in_five():
    needed = seeds_to_settle([gap(0.02, own=0.03**2 / 3, n_seeds=3)], 0.01)
    runs = np.random.default_rng(0).normal(0.02, 0.03, (2000, needed))
    assert np.mean(stats.ttest_1samp(runs, 0, axis=1).pvalue < 0.05) == pytest.approx(0.8, abs=0.04)


def test_no_number_of_seeds_removes_what_they_share():
    assert seeds_to_settle([gap(0.008, shared=0.01**2)], 0.01) is None

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hashbench.core.errors import InputError
from hashbench.report.scoreboard import Scoreboard
from hashbench.report.statistics import describe_test, holm, paired_p_value, paired_tests


def first_test(results):
    board = Scoreboard(results)
    return paired_tests(board, "A", ["B"], board.columns(board.measures[0], "toy"))[0]


@given(st.integers(0, 10_000), st.integers(2, 30))
def test_p_value_is_that_of_scipys_paired_test(seed, size):
    first, second = np.random.default_rng(seed).random((2, size))
    assert paired_p_value(first - second) == pytest.approx(stats.ttest_rel(first, second).pvalue)


@pytest.mark.parametrize("differences", [[], [0.3], [0, 0, 0], [1e-16] * 5, [np.nan, 0.2, np.nan]])
def test_no_evidence_gives_a_p_value_of_one(differences):
    assert paired_p_value(np.array(differences, dtype=float)) == 1


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12), st.floats(0.001, 0.5))
def test_holm_rejects_what_the_step_down_procedure_rejects(p_values, level):
    rejected = set()
    for step, index in enumerate(np.argsort(p_values)):
        if p_values[index] * (len(p_values) - step) > level:
            break
        rejected.add(index)
    assert {index for index, adjusted in enumerate(holm(p_values)) if adjusted <= level} == rejected


def test_drawn_splits_are_paired_by_seed(make_results):
    first, second = [0.3, 0.5, 0.7, 0.9], [0.29, 0.488, 0.691, 0.889]
    results = make_results({"A": first, "B": second})
    assert first_test(results).p_value == pytest.approx(stats.ttest_rel(first, second).pvalue)
    assert "the unit is the seed" in describe_test(Scoreboard(results), "them")


@pytest.mark.parametrize("drawn", [True, False])
def test_a_single_seed_is_not_tested_however_clear_its_queries_are(make_results, drawn):
    assert first_test(make_results({"A": [0.9], "B": [0.1]}, drawn=drawn)).p_value is None


def test_one_file_of_outside_codes_is_one_run_under_any_number_of_seeds(make_results):
    rows = {"A": {"standing": "codes made elsewhere"}}
    assert first_test(make_results({"A": [0.9] * 3, "B": [0.1] * 3}, drawn=False, rows=rows)).p_value is None
    assert (
        first_test(make_results({"A": [0.9, 0.91, 0.92], "B": [0.1] * 3}, drawn=False, rows=rows)).outcome
        == 1
    )


def test_on_a_fixed_split_repeating_deterministic_methods_proves_nothing(make_results):
    noise = {"A": np.tile([0.2, -0.2], 20)}
    assert not first_test(
        make_results({"A": [0.501] * 5, "B": [0.5] * 5}, drawn=False, per_query=noise)
    ).outcome
    assert first_test(make_results({"A": [0.7] * 5, "B": [0.5] * 5}, drawn=False, per_query=noise)).outcome


def test_on_a_fixed_split_one_lucky_seed_proves_nothing(make_results):
    assert not first_test(make_results({"A": [0.8, 0.5, 0.49], "B": [0.5] * 3}, drawn=False)).outcome


def test_the_family_is_corrected_as_a_whole(make_results):
    values = {"A": [0.5, 0.6, 0.7], "B": [0.45, 0.53, 0.64]}
    alone, among_four = (first_test(make_results(values, bits=bits)) for bits in ([8], [8, 16, 32, 64]))
    assert among_four.p_value == pytest.approx(4 * alone.p_value)


def test_a_sorted_results_file_is_refused_rather_than_paired_wrongly(make_results):
    results = make_results({"A": [0.7, 0.8], "B": [0.5, 0.6]}, drawn=False)
    results = replace(results, scores=results.scores.sort_values("value"))
    with pytest.raises(InputError, match="sorted or edited"):
        first_test(results)

"""Claims, and their agreement with the marks and the summary."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hashbench.report.document import Report
from hashbench.results.merge import merge

HIGH, LOW, NEAR_HIGH = [0.7, 0.8, 0.9], [0.2, 0.31, 0.4], [0.72, 0.77, 0.9]


def verdict_of(make_results, values, claim=None, **settings):
    report = {"claims": [{"statement": "A is best", "better": "A", **(claim or {})}]}
    return Report(make_results(values, report=report, **settings)).verdicts.iloc[0]


@pytest.mark.parametrize(
    ("values", "than", "verdict"),
    [
        ({"A": HIGH, "B": LOW}, [], "holds"),
        ({"A": LOW, "B": HIGH}, [], "fails"),
        ({"A": HIGH, "B": LOW, "C": NEAR_HIGH}, [], "undecided"),
        ({"A": HIGH, "B": LOW, "C": NEAR_HIGH}, ["B"], "holds"),
        ({"A": HIGH, "B": HIGH}, [], "no gain"),
        ({"A": HIGH, "B": LOW}, ["C"], "not run"),
        ({"B": LOW}, [], "not run"),
        ({"A": [0.9], "B": [0.1]}, [], "untested"),
        ({"A": [0.1], "B": [0.9]}, [], "untested"),
        ({"A": [0.9, None, 0.9], "B": LOW}, [], "not run"),
        ({"A": HIGH, "B": LOW, "C": [None] * 3}, [], "not run"),
        ({"A": LOW, "B": HIGH, "C": [None] * 3}, [], "fails"),
    ],
)
def test_claims(make_results, values, than, verdict):
    assert verdict_of(make_results, values, {"than": than})["verdict"] == verdict


def test_a_rival_that_cannot_fill_a_cell_is_left_out_and_counted(make_results):
    cells = {"C": {"status": "skipped", "reason": "needs 2 views"}}
    found = verdict_of(make_results, {"A": HIGH, "B": LOW, "C": LOW}, cells=cells)
    assert (found["verdict"], found["left_out"]) == ("holds", 1)
    assert verdict_of(make_results, {"A": HIGH, "C": LOW}, {"than": "C"}, cells=cells)["verdict"] == "not run"


def test_the_gap_and_interval_are_those_of_the_closest_rival(make_results):
    found = verdict_of(make_results, {"A": HIGH, "B": LOW, "C": NEAR_HIGH})
    assert (found["rival"], found["gap"]) == ("C", pytest.approx(0.01 / 3))
    assert (found["low"], found["high"]) == pytest.approx((-0.0592, 0.0658), abs=1e-4)
    assert f"{found['seeds_needed']} seeds would settle it" in found["note"]


def test_a_lead_that_all_seeds_owe_to_a_few_items_is_not_believed(make_results):
    values = {"A": [0.51] * 10, "B": [0.5] * 10}
    found = verdict_of(make_results, values, influence={"A": np.tile([0.003, -0.003], 10)})
    assert found["verdict"] == "undecided"
    assert "No number of seeds" in found["note"]
    assert verdict_of(make_results, values)["verdict"] == "holds"


def test_one_file_of_outside_codes_is_one_run_under_any_number_of_seeds(make_results):
    rows = {"A": {"standing": "codes made elsewhere"}}
    verdicts = [
        verdict_of(make_results, {"A": own, "B": [0.1] * 3}, rows=rows)["verdict"]
        for own in ([0.9] * 3, HIGH)
    ]
    assert verdicts == ["untested", "holds"]


def by_length(short, long):
    return [{16: one, 64: other} for one, other in zip(short, long, strict=True)]


def test_a_claim_fails_if_it_is_clearly_behind_at_one_length(make_results):
    found = verdict_of(make_results, {"A": by_length(HIGH, [0.1, 0.2, 0.3]), "B": LOW}, bits=[16, 64])
    assert found[["verdict", "ahead", "behind"]].tolist() == ["fails", 1, 1]
    assert found["gap"] > 0
    assert "64 bits" in found["note"]


@pytest.mark.parametrize(
    ("claim", "verdict", "gap"),
    [
        ({"bits": 16}, "holds", 0.3),
        ({"bits": 16, "than_bits": 64}, "fails", -0.1),
        ({"bits": 64, "than": "A", "than_bits": 16}, "holds", 0.2),
        ({"bits": 16, "tasks": "b → a"}, "holds", 0.3),
        ({"bits": 32}, "not run", None),
        ({"tasks": "a->c"}, "not run", None),
    ],
)
def test_a_claim_may_name_its_lengths_and_tasks(make_results, claim, verdict, gap):
    values = {"A": by_length([0.5, 0.51, 0.49], [0.7] * 3), "B": by_length([0.2] * 3, [0.6] * 3)}
    found = verdict_of(make_results, values, claim, bits=[16, 64], tasks=["a->b", "b->a"])
    assert (found["verdict"], found["gap"]) == (verdict, pytest.approx(gap))


def test_a_larger_margin_turns_undecided_into_no_gain(make_results):
    assert verdict_of(make_results, {"A": HIGH, "C": NEAR_HIGH}, {"margin": 0.1})["verdict"] == "no gain"


def test_the_order_of_the_rows_changes_no_verdict(make_results):
    values = {"A": HIGH, "B": NEAR_HIGH, "C": NEAR_HIGH}
    found = [
        verdict_of(make_results, {label: values[label] for label in order}) for order in permutations(values)
    ]
    assert all(each.equals(found[0]) for each in found)


@settings(max_examples=15)
@given(st.integers(0, 10_000))
def test_marks_summaries_and_claims_count_the_same_cells(make_results, seed):
    rng, lengths = np.random.default_rng(seed), [8, 16, 32]
    report = {"ours": "A", "claims": [{"statement": "A is best", "better": "A"}]}
    parts = []
    for name in "xy":
        means = rng.normal(0.5, 0.02, (2, 3))
        values = {
            label: [dict(zip(lengths, rng.normal(mean, 0.01), strict=True)) for _ in range(4)]
            for label, mean in zip("AB", means, strict=True)
        }
        parts.append(make_results(values, bits=lengths, report=report, dataset={"name": name}))
    whole = Report(merge(parts))
    daggers = [sum(cell.significant for cell in row.cells) for row in whole.tables["map"].rows]
    summary = whole.tables["summary"].frame().set_index("method").loc["B", ["A wins", "A losses"]]
    assert daggers == summary.tolist() == whole.verdicts[["ahead", "behind"]].sum().tolist()


@pytest.mark.parametrize(
    ("rival", "passes"),
    [
        (LOW, [True, True]),
        (NEAR_HIGH, [True, False]),
        (HIGH, [True, False]),
        ([1, 1.1, 1.21], [False, False]),
    ],
)
def test_what_a_required_claim_must_be(make_results, rival, passes):
    claims = [{"statement": "A is best", "better": "A"}]
    reports = [
        Report(make_results({"A": HIGH, "B": rival}, report={"claims": claims, "require_claims": required}))
        for required in (True, "strictly")
    ]
    assert [not report.failed_claims for report in reports] == passes

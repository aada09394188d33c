"""A run beside a paper's printed numbers."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import hashbench
from hashbench.methods.base import Standing
from hashbench.report.agreement import judged_cells
from hashbench.report.document import Report
from hashbench.report.frame import Frame
from hashbench.results.printed_tables import bundled_tables, read_printed

NUS_WIDE = {"name": "nus-wide", "catalogue_name": "nus-wide", "views": {"image": 500, "text": 1000}}
THH_SPLIT = {"query": 1866, "train": 5597, "database": 179_114}


def beside_table_6(make_results, values, **changes):
    settings = {"metrics": ["map@100"], "dataset": NUS_WIDE, "split": THH_SPLIT} | changes
    return Report(make_results(values, report={"printed": "thh-norm"}, **settings))


@pytest.mark.parametrize(
    ("values", "verdict"),
    [([0.5058], "matches"), ([0.515], "matches"), ([0.517], "differs"), ([0.51, 0.53, 0.55], "matches")],
)
def test_a_cell_matches_within_the_tolerance_or_its_noise(make_results, values, verdict):
    report = beside_table_6(make_results, {"THH": values})
    printed, ours = report.tables["printed"].rows[1].cells[:2]
    assert (printed.text, ours.data["verdict"]) == ("0.5058", verdict)
    assert report.agreements[0].counts["not run"] == 7


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"dataset": NUS_WIDE | {"views": {"image": 4096, "text": 1000}}}, "other features"),
        ({"dataset": NUS_WIDE | {"catalogue_name": None}}, "does not match the catalogue"),
        ({"split": THH_SPLIT | {"train": 10_000}}, "another split"),
        ({"protocols": ["learned"]}, "database is taken to be encoded"),
        ({"rows": {"THH": {"standing": str(Standing.RECONSTRUCTION)}}}, "reconstruction"),
    ],
)
def test_the_printed_value_itself_is_not_comparable_under_other_conditions(make_results, changes, reason):
    tally = beside_table_6(make_results, {"THH": [0.5058]}, **changes).agreements[0]
    assert (tally.counts["matches"], tally.counts["not comparable"]) == (0, 1)
    assert reason in " ".join(tally.reasons)


def test_another_metric_is_never_put_beside_a_printed_number(make_results):
    assert (
        beside_table_6(make_results, {"THH": [0.5058]}, metrics=["map"]).agreements[0].counts["not run"] == 8
    )


def test_another_dataset_has_no_printed_table(make_results):
    assert beside_table_6(make_results, {"THH": [0.5]}, dataset={"name": "mfeat"}).agreements == []


@pytest.mark.parametrize("dataset", ["wiki", "nus-wide"])
def test_thh_has_the_same_row_in_both_of_its_papers_tables(dataset):
    comparison, norm = (
        bundled_tables(name)[dataset].values["image->image"] for name in ("thh-comparison", "thh-norm")
    )
    assert comparison["THH"] == norm["THH"]


REBUILT = {
    "name": "mirflickr-rebuilt",
    "items": 16738,
    "classes": 24,
    "variant": "150-d edge histograms and 1,386 tags, extracted by hashbench",
}


@pytest.mark.parametrize("facts", [{}, {"variant": "random numbers"}])
def test_rebuilt_features_have_verdicts_of_their_own_with_chance_beside_them(make_results, facts):
    results = make_results(
        {"CVH": [0.57], "CMDH": [0.62], "HDMFH": [0.75], "Random": [0.55]},
        tasks=["text->image"],
        protocols=["learned"],
        rows={"Random": {"method": "random"}, "CMDH": {"standing": str(Standing.RECONSTRUCTION)}},
        dataset=REBUILT | facts,
        split={"query": 836, "train": 5000, "database": 5000},
        report={"printed": "hdmfh-comparison"},
    )
    report = Report(results)
    table, (tally,) = report.tables["printed-rebuilt"], report.agreements
    assert list(tally.counts.values()) == ([0, 0, 0, 3, 69] if facts else [1, 1, 1, 0, 69])
    assert (tally.rebuilt, tally.every_cell.near) == (True, 0 if facts else 2)
    assert "matches" not in tally.counts
    assert "Chance" in [row.label for row in table.rows]


def test_a_users_printed_file_is_judged_on_their_own_data(make_results):
    file = b"datasets: {toy: {source: Theirs, bits: [16, 32], values: {image->image: {A: [0.505, null]}}}}"
    results = replace(
        make_results({"A": [0.5]}, report={"printed": "printed.yaml"}), files={"printed.yaml": file}
    )
    assert list(Report(results).agreements[0].counts.values()) == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("{source: S, bits: [16], values: {a->b: {A: [50.5]}}}", r"A\.0: .* percentage"),
        ("{source: S, bits: [16, 32], values: {a->b: {A: [0.5]}}}", "1 numbers in a->b, for 2"),
        (
            "{source: S, bits: [16], row_codes: {B: fused}, values: {a->b: {A: [0.5]}}}",
            "names B, which is no row",
        ),
        (
            "{source: S, bits: [16], rebuilt_rows: {b->a: [A]}, values: {a->b: {A: [0.5]}}}",
            "names A, which is no row of `values` in b->a",
        ),
        ("[1]", "must hold `datasets:`"),
        ("{", "not valid YAML"),
    ],
)
def test_a_faulty_printed_file_is_explained(table, message):
    with pytest.raises(hashbench.InputError, match=f"mine.yaml.*{message}"):
        read_printed(f"datasets: {{toy: {table}}}".encode(), "mine.yaml")


def test_agreement_is_told_beside_a_constant_above_chance_and_by_rank(make_results):
    printed = np.array([0.11, 0.12, 0.13, 0.14, 0.3, 0.4, 0.41])
    ours = printed + np.array([0.015, 0.0, -0.03, 0.01, 0.1, 0.0, -0.05])
    values = ", ".join(f"M{n}: [{value}]" for n, value in enumerate(printed))
    file = (
        f"datasets: {{toy: {{source: Theirs, bits: [16], values: {{image->image: {{{values}}}}}}}}}".encode()
    )
    results = make_results(
        {f"M{n}": [value] for n, value in enumerate(ours)}, report={"printed": "printed.yaml"}
    )
    report = Report(replace(results, files={"printed.yaml": file}))
    (found,) = report.agreements
    assert [tuple(vars(counts).values()) for counts in (found.every_cell, found.above_chance)] == [
        (7, 4, 4, 3),
        (3, 1, 2, 1),
    ]
    assert [miss.label for miss in found.misses] == ["M0", "M2", "M4", "M6"]
    assert "M4, 1 cell, +0.100; M6, 1 cell, −0.050." in " ".join(report.tables["printed"].caption.split())
    assert found.rank_correlation == pytest.approx(stats.spearmanr(printed, ours).statistic)
    assert "for the whole table would be within 0.02 in 4." in " ".join(str(report).split())


@pytest.mark.parametrize(
    ("keys", "own_codes", "verdict"),
    [
        ("row_codes: {A: fused}", "fused", "matches"),
        ("row_codes: {A: fused}", None, "not comparable"),
        ("row_codes: {}", "learned", "not comparable"),
        ("empty_queries: skip", None, "not comparable"),
        ("protocol_known: false", None, "not comparable"),
    ],
)
def test_a_row_is_comparable_only_with_the_papers_codes_and_conventions(
    make_results, keys, own_codes, verdict
):
    file = f"datasets: {{toy: {{source: S, bits: [16], {keys}, values: {{image->image: {{A: [0.5]}}}}}}}}"
    rows = {"A": {"entry": {"name": "a", "database_codes": own_codes}}}
    results = make_results({"A": [0.5]}, rows=rows, report={"printed": "printed.yaml"})
    cells = judged_cells(Frame(replace(results, files={"printed.yaml": file.encode()})), "toy")
    assert cells["verdict"].tolist() == [verdict]


def test_rebuilt_pascal_voc_judges_only_the_cells_that_need_no_tags():
    cells = bundled_tables("hdmfh-comparison")["pascal-voc"].on_rebuilt_data().cells()
    assert len(cells) == 12
    assert {cell["task"] for cell in cells} == {"image->text"}

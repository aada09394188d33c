import pytest

from hashbench.methods.base import Standing
from hashbench.report.document import Report
from hashbench.report.printed import awaiting_data, bundled_tables

HIGH, LOW, NEAR_HIGH = [0.7, 0.8, 0.9], [0.2, 0.31, 0.4], [0.72, 0.77, 0.9]
NUS_WIDE = {"name": "nus-wide", "catalogue_name": "nus-wide", "views": {"image": 500, "text": 1000}}
THH_SPLIT = {"query": 1866, "train": 5597, "database": 179_114}


@pytest.mark.parametrize(
    ("values", "than", "verdict"),
    [
        ({"A": HIGH, "B": LOW}, [], "holds"),
        ({"A": LOW, "B": HIGH}, [], "fails"),
        ({"A": HIGH, "B": LOW, "C": NEAR_HIGH}, [], "within noise"),
        ({"A": HIGH, "B": LOW, "C": NEAR_HIGH}, ["B"], "holds"),
        ({"A": HIGH, "B": HIGH}, [], "within noise"),
        ({"A": HIGH, "B": LOW}, ["C"], "not run"),
        ({"B": LOW}, [], "not run"),
        ({"A": [0.9], "B": [0.1]}, [], "untested"),
        ({"A": [0.1], "B": [0.9]}, [], "untested"),
        ({"A": [0.9, None, 0.9], "B": LOW}, [], "not run"),
        ({"A": HIGH, "B": LOW, "C": [None] * 3}, [], "holds where run"),
    ],
)
def test_claims(make_results, values, than, verdict):
    report = {"claims": [{"statement": "A is best", "better": "A", "than": than}]}
    assert Report(make_results(values, report=report)).findings[0].verdict == verdict


def test_a_claim_fails_if_it_fails_at_one_length(make_results):
    report = {"claims": [{"statement": "A is best", "better": "A"}]}
    results = make_results({"A": HIGH, "B": LOW}, bits=[16, 32], report=report)
    results.scores.loc[results.scores.eval("label == 'A' and bits == 32"), "value"] -= 0.7
    finding = Report(results).findings[0]
    assert (finding.verdict, finding.ahead, finding.behind, finding.worst_rival) == (
        "fails",
        1,
        1,
        "B, 32 bits",
    )


def beside_table_6(make_results, values, **changes):
    settings = {"metrics": ["map@100"], "dataset": NUS_WIDE, "split": THH_SPLIT} | changes
    found = Report(make_results(values, report={"printed": "thh-norm"}, **settings)).printed
    return found[0] if found else None


@pytest.mark.parametrize(
    ("values", "verdict"),
    [([0.5058], "matches"), ([0.515], "matches"), ([0.517], "differs"), ([0.51, 0.53, 0.55], "matches")],
)
def test_a_cell_matches_within_the_tolerance_or_its_noise(make_results, values, verdict):
    comparison = beside_table_6(make_results, {"THH": values})
    printed, ours = comparison.table.rows[1].cells[:2]
    assert (printed.text, ours.data["verdict"]) == ("0.5058", verdict)
    assert comparison.tally.counts["not run"] == 7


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
    tally = beside_table_6(make_results, {"THH": [0.5058]}, **changes).tally
    assert (tally.counts["matches"], tally.counts["not comparable"]) == (0, 1)
    assert reason in " ".join(tally.reasons)


def test_another_metric_is_never_put_beside_a_printed_number(make_results):
    assert beside_table_6(make_results, {"THH": [0.5058]}, metrics=["map"]).tally.counts["not run"] == 8


def test_another_dataset_has_no_printed_table(make_results):
    assert beside_table_6(make_results, {"THH": [0.5]}, dataset={"name": "mfeat"}) is None


def test_without_data_every_cell_is_not_run():
    assert awaiting_data(bundled_tables("hdmfh-comparison")["xmedia"]).tally.counts["not run"] == 72


@pytest.mark.parametrize("dataset", ["wiki", "nus-wide"])
def test_thh_has_the_same_row_in_both_of_its_papers_tables(dataset):
    comparison, norm = (
        bundled_tables(name)[dataset].values["image->image"] for name in ("thh-comparison", "thh-norm")
    )
    assert comparison["THH"] == norm["THH"]

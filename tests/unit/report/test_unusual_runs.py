"""Runs in which trials fail, names clash or merged parts differ still give a true report."""

from typing import get_args

import pytest

from hashbench.report.document import Report
from hashbench.report.protocol import protocol_paragraphs
from hashbench.results.merge import merge
from hashbench.results.provenance import OUTSIDE_STANDING
from hashbench.results.report_options import FigureKind, TableKind

HIGH, LOW = [0.7, 0.8, 0.9], [0.2, 0.301, 0.4]
CLAIM = {"claims": [{"statement": "A is best", "better": "A"}], "require_claims": True}
SKIPPED = {"status": "skipped", "reason": "it needs labels"}


def class_rows(names, **axes):
    cell = {"dataset": "toy", "label": "A", "bits": 16, "task": "image->image", "protocol": "encoded"}
    return [
        cell | axes | {"seed": seed, "metric": "map", "class_name": name, "value": 0.5}
        for seed in range(3)
        for name in names
    ]


@pytest.mark.parametrize("cells", [{}, SKIPPED], ids=["failed", "skipped"])
def test_every_kind_of_table_and_figure_survives_a_run_with_no_score(make_results, cells):
    everything = {"tables": get_args(TableKind), "figures": get_args(FigureKind)}
    report = Report(make_results({"A": [None, None]}, cells={"A": cells}, report=everything))
    assert "map" in report.tables
    assert "leaderboard" not in report.tables
    assert "bits" not in report.figures


def test_a_claim_is_judged_only_under_the_protocols_of_its_dataset(make_results):
    parts = [
        make_results({"A": HIGH, "B": LOW}, dataset={"name": name}, protocols=[protocol], report=CLAIM)
        for name, protocol in [("one", "encoded"), ("two", "learned")]
    ]
    report = Report(merge(parts))
    assert [(each.dataset, each.verdict) for each in report.findings] == [("one", "holds"), ("two", "holds")]
    assert not report.failed_claims


def test_datasets_with_one_label_keep_their_own_numbers(make_results):
    parts = [
        make_results({"A": HIGH}, dataset={"name": name, "label": "Wiki"}, cells={"A": {"fit_seconds": time}})
        for name, time in [("sift", 1.0), ("cnn", 2.0)]
    ]
    rows = Report(merge(parts)).tables["timing"].rows
    assert [(row.block, row.cells[0].text) for row in rows] == [
        ("Wiki (sift)", "1.00"),
        ("Wiki (cnn)", "2.00"),
    ]


def test_tasks_with_one_name_keep_their_own_blocks(make_results):
    names = {"names": {"sift": "image", "gist": "image"}}
    report = Report(make_results({"A": HIGH}, tasks=["sift->text", "gist->text"], report=names))
    assert [row.block for row in report.tables["map"].rows] == [
        "image → text (sift → text)",
        "image → text (gist → text)",
    ]


def test_a_method_that_is_tuned_in_two_ways_has_a_row_for_each(make_results):
    rows = {"B": {"tuned": True}, "C": {"tuned": True}}
    table = Report(make_results({"A": [0.5], "B": [0.6], "C": [0.8]}, rows=rows)).tables["tuning"]
    assert [(row.label, row.cells[1].aside) for row in table.rows] == [("B", "+0.1000"), ("C", "+0.3000")]


def test_floats_that_share_a_caption_still_say_what_each_shows(make_results):
    tables = {"tables": [{"kind": "scores", "caption": "Against the baselines"}]}
    report = Report(make_results({"A": HIGH}, metrics=["map", "map@100"], report=tables))
    assert [(table.title, table.caption) for table in report.paper_tables] == [
        ("Against the baselines", "mAP on toy."),
        ("Against the baselines", "mAP@100 on toy."),
    ]


def test_whatever_shows_one_condition_names_it(make_results):
    rows = {"A": {"params": {"graph": True}}, "B": {"params": {"graph": False}}}
    options = {"tables": ["ablation", "by-class", "leaderboard"], "figures": ["convergence"]}
    parts = [
        make_results(
            {"A": HIGH, "B": LOW}, rows=rows, report=options, axes=axes, classes=class_rows("xy", **axes)
        )
        for axes in ({"label_noise": 0.4}, {"label_noise": 0.2})
    ]
    report = Report(merge(parts))
    assert [table.caveats for table in report.paper_tables] == [["With label noise 0.2."]] * 3
    assert report.figures["convergence"].caption.endswith("With label noise 0.2.")


def test_an_ablation_says_what_else_departs_from_the_defaults(make_results):
    rows = {
        "A": {"params": {"graph": True, "epochs": 6}, "defaults": {"epochs": 100}},
        "B": {"params": {"graph": False, "epochs": 6}, "defaults": {"epochs": 100, "graph": True}},
    }
    table = Report(make_results({"A": HIGH, "B": LOW}, rows=rows)).tables["ablation"]
    assert [row.notes for row in table.rows] == [("With epochs = 6 (default 100).",)] * 2


def test_the_protocol_gives_each_datasets_own_parameters(make_results):
    parts = [
        make_results({"A": HIGH}, dataset={"name": name}, rows={"A": {"own": True, "params": {"mu": mu}}})
        for name, mu in [("one", 1), ("two", 5)]
    ]
    text = protocol_paragraphs(Report(merge(parts)).tests, ".txt")["Methods"]
    assert "For A on one we set mu = 1. For A on two we set mu = 5." in text


def test_a_paper_gets_no_sentence_on_a_claim_whose_rival_failed(make_results):
    report = Report(make_results({"A": HIGH, "B": LOW, "C": [0.99, 0.99, None]}, report=CLAIM))
    assert (report.findings[0].verdict, report.conclusions) == ("not run", [])


def test_a_papers_sentence_does_not_pass_over_a_quoted_row_that_is_better(make_results, quoted):
    report = Report(make_results({"A": HIGH, "B": LOW, "Q": []}, rows={"Q": quoted()}, report=CLAIM))
    assert "the best other method that we ran, B (95%" in report.conclusions[0]


def test_a_row_that_some_seeds_skipped_is_not_said_to_have_run_once(make_results):
    cells = {"B": lambda seed: {} if seed else SKIPPED}
    (verdict,) = Report(make_results({"A": HIGH, "B": LOW}, cells=cells, report=CLAIM)).verdicts.itertuples()
    assert verdict.verdict == "not run"
    assert verdict.note.startswith("B was skipped for some seeds")


def test_a_sensitivity_figure_tells_of_failed_trials_and_names_only_what_it_draws(make_results):
    rows = {f"{group}{mu}": {"group": group, "grid": {"mu": mu}} for group in "AB" for mu in (1, 2)}
    values = dict.fromkeys(rows, HIGH) | {"A2": [0.5, 0.6, None]}
    figures = {"figures": [{"kind": "sensitivity", "rows": "A"}]}
    chart = Report(make_results(values, rows=rows, report=figures)).figures["sensitivity"]
    assert chart.title.startswith("Sensitivity of A to its parameters")
    assert "Some trials failed for A2." in chart.caption


def test_many_classes_are_spread_over_panels(make_results):
    names = [f"class {number}" for number in range(40)]
    results = make_results({"A": HIGH}, classes=class_rows(names), report={"figures": ["by-class"]})
    chart = Report(results).figures["by-class"]
    assert [len(panel.data) for panel in chart.panels] == [14, 13, 13]
    assert chart.frame()["Class"].tolist() == names


def one_file_of_codes(make_results, **settings):
    rows, cells = {"A": {"standing": OUTSIDE_STANDING}}, {"A": lambda seed: SKIPPED if seed else {}}
    return Report(make_results({"A": HIGH, "B": LOW}, rows=rows, cells=cells, **settings))


def test_a_claim_on_one_file_of_codes_is_untested_and_says_what_to_give(make_results):
    (verdict,) = one_file_of_codes(make_results, report=CLAIM).verdicts.itertuples()
    assert verdict.verdict == "untested"
    assert "{seed}" in verdict.note


def test_a_figure_names_the_rows_that_lack_some_seeds(make_results):
    chart = one_file_of_codes(make_results, bits=[8, 16]).figures["bits"]
    assert chart.caption.endswith("Fewer runs stand behind A.")
    cells = {"A": lambda _: SKIPPED}
    whole = Report(make_results({"A": HIGH, "B": LOW}, bits=[8, 16], cells=cells))
    assert "Fewer" not in whole.figures["bits"].caption


def test_the_protocol_vouches_for_no_parameter_of_outside_codes(make_results):
    mixed = one_file_of_codes(make_results, report={"ours": "A"})
    alone = Report(make_results({"A": HIGH}, rows={"A": {"standing": OUTSIDE_STANDING}}))
    with_others, by_itself = (protocol_paragraphs(each.tests, ".txt")["Methods"] for each in (mixed, alone))
    assert by_itself.endswith("The codes of A were made by another program, and are scored in the same way.")
    assert with_others.endswith("way. For the remaining methods, all parameters keep their default values.")


def test_a_dataset_without_labels_is_not_said_to_have_0_classes(make_results):
    report = Report(make_results({"A": HIGH}, dataset={"classes": 0}))
    assert report.tables["datasets"].rows[0].cells[1].text == "–"
    assert ("Dataset", "toy: 140 items, with no labels") in report.facts


def test_the_claims_file_has_the_same_columns_whichever_claims_were_judged(make_results):
    def columns(*rivals):
        claims = [{"statement": rival, "better": "A", "than": rival} for rival in rivals]
        results = make_results({"A": HIGH, "B": LOW, "C": [None] * 3}, report={"claims": claims})
        return list(Report(results).tables["claims"].frame())

    assert columns("B") == columns("C", "B") == columns("C")


@pytest.mark.parametrize("metric", ["ndcg@10", "acg@10", "wmap@10"])
def test_the_protocol_speaks_of_no_labels_where_neighbours_are_relevant(make_results, metric):
    config = {"relevance": {"neighbours": 10, "distance": "euclidean"}}
    report = Report(make_results({"A": HIGH}, metrics=[metric], config=config))
    text = protocol_paragraphs(report.tests, ".txt")["Evaluation"]
    assert "a true neighbour has the gain 1" in text
    assert "label" not in text


def test_a_row_that_never_ran_is_not_said_to_be_compared(make_results):
    rows = {label: {"title": f"Method{label}"} for label in "AB"}
    report = Report(make_results({"A": HIGH, "B": LOW}, rows=rows, cells={"B": SKIPPED}))
    methods = protocol_paragraphs(report.tests, ".md")["Methods"]
    assert methods.startswith("We evaluate MethodA,")
    assert "MethodB" not in methods


def test_scores_by_class_keep_a_row_that_lacks_a_seed_and_say_so(make_results):
    wanted = {"tables": ["by-class"], "figures": ["by-class"]}
    classes = [row for row in class_rows(["cat", "dog"]) if row["seed"] < 2]
    report = Report(make_results({"A": [0.5, 0.5, None]}, classes=classes, report=wanted))
    (cell,) = report.tables["by-class"].rows[0].cells
    assert cell.text == "0.5000"
    assert "(seed 2)" in cell.notes[0]
    assert "Some trials failed for A." in report.figures["by-class"].caption

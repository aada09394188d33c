import pytest

from hashbench.methods.base import Standing
from hashbench.report.document import Report
from hashbench.report.protocol import protocol_paragraphs
from hashbench.results.merge import merge


def printed_text(results):
    return str(Report(results))


def first_cells(results):
    return {row.label: row.cells[0] for row in Report(results).tables["map"].rows}


def all_notes(results, label):
    row = next(row for row in Report(results).tables["map"].rows if row.label == label)
    return " ".join(row.all_notes)


def test_mean_and_sample_deviation(make_results):
    assert "0.6000 ± 0.1000" in printed_text(make_results({"A": [0.5, 0.6, 0.7]}))


def test_one_seed_has_no_deviation(make_results):
    assert "±" not in printed_text(make_results({"A": [0.5], "B": [0.4]}))


def test_seeds_that_agree_show_no_deviation_of_zero(make_results):
    assert first_cells(make_results({"A": [0.1] * 3}))["A"].aside == ""


@pytest.mark.parametrize("values", [[0.5], [0.5, 0.6, 0.7]])
def test_identical_methods_get_no_significance_mark(make_results, values):
    assert "†" not in printed_text(make_results({"A": values, "B": values}))


def test_the_mark_needs_a_lead_over_every_row(make_results):
    values = {"A": [0.7, 0.8, 0.9], "B": [0.2, 0.31, 0.4]}
    assert first_cells(make_results(values))["A"].significant
    assert not first_cells(make_results(values | {"C": [0.9, 0.7, 0.7]}))["A"].significant


def test_numbers_that_print_alike_rank_alike(make_results):
    cells = first_cells(make_results({"A": [0.50001], "B": [0.50002], "C": [0.4], "D": [0.3]}))
    assert [cell.rank for cell in cells.values()] == [1, 1, 2, 0]


def test_the_worse_of_two_is_not_called_second_best(make_results):
    assert [cell.rank for cell in first_cells(make_results({"A": [0.5], "B": [0.4]})).values()] == [1, 0]


def test_a_mean_over_the_seeds_that_survived_is_marked_and_not_ranked(make_results):
    results = make_results({"A": [0.9, None, 0.9], "B": [0.5] * 3, "C": [0.4] * 3})
    assert [cell.rank for cell in first_cells(results).values()] == [0, 1, 0]
    assert "Failed: ValueError: no luck (seed 1)." in all_notes(results, "A")
    assert "only 2 of 3 seeds" in all_notes(results, "A")


def test_a_run_with_no_score_still_shows_why(make_results):
    assert "no luck" in printed_text(make_results({"A": [None]}))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"status": "skipped", "reason": "needs 2 views"}, "Skipped: needs 2 views."),
        ({"database_codes": "encoded"}, "The database is encoded here"),
        ({"database_codes": "learned+encoded"}, "did not train on are encoded"),
        ({"notes": ["3 bits are constant"]}, "3 bits are constant."),
        ({"distinct_codes": 1.0}, "the same code"),
        ({"tuned": {"mu": 100.0}}, "Tuned on held-out training items."),
    ],
)
def test_cells_carry_their_footnotes(make_results, changes, expected):
    results = make_results({"A": [0.5, 0.6], "B": [0.5, 0.6]}, protocols=["learned"], cells={"A": changes})
    assert expected in all_notes(results, "A")
    assert all_notes(results, "B") == ""


def test_rows_carry_their_standing(make_results):
    rows = {"A": {"standing": str(Standing.RECONSTRUCTION), "supervised": True}}
    notes = all_notes(make_results({"A": [0.5]}, rows=rows), "A")
    assert "reconstruction" in notes
    assert "Supervised" in notes


def test_metrics_and_protocols_never_share_a_table(make_results):
    results = make_results({"A": [0.5]}, metrics=["map", "map@50"], protocols=["learned", "encoded"])
    names = {table.name for table in Report(results).main_tables}
    assert names == {"datasets", "map-learned", "map-encoded", "map-at-50-learned", "map-at-50-encoded"}


def test_the_protocol_states_every_convention(make_results):
    config = {
        "ties": "pessimistic",
        "ap_divisor": "min",
        "empty_queries": "skip",
        "preprocess": {"image": ["l2", {"pca": 4}]},
    }
    results = make_results({"A": [0.5, 0.6]}, metrics=["map@50"], protocols=["learned"], config=config)
    text = " ".join(protocol_paragraphs(Report(results).tests, ".md").values())
    for part in (
        "come last",
        "smaller of 50",
        "is left out",
        "codes that were learned",
        "2 runs",
        "40 queries",
    ):
        assert part in text
    assert "scaled to unit length and reduced to 4 principal components" in text


def test_a_row_says_how_it_departs_from_its_defaults(make_results):
    rows = {"A": {"params": {"epochs": 6, "rate": 0.1}, "defaults": {"epochs": 100}}}
    assert all_notes(make_results({"A": [0.5]}, rows=rows), "A") == "With epochs = 6 (default 100)."


def test_notes_that_differ_only_in_their_numbers_are_one_note_for_the_row(make_results):
    results = make_results({"A": [0.5]}, bits=[16, 32, 64])
    results.cells["notes"] = [
        f'["{bits - 9} of the {bits} bits are constant"]' for bits in results.cells["bits"]
    ]
    table = Report(results).tables["map"]
    assert list(table.footnotes) == list(table.rows[0].notes) == ["7–55 of the 16–64 bits are constant."]


def test_a_quoted_score_stays_with_its_metric_protocol_and_condition(make_results, quoted):
    rows = {"Q": quoted(metric="map@100", protocol="learned")}
    settings = {"protocols": ["encoded", "learned"], "axes": {"train_size": 50, "label_noise": 1.0}}
    parts = [
        make_results({"A": [0.5]}, **settings),
        make_results({"B": [0.5], "Q": []}, metrics=["map@100"], rows=rows, **settings),
    ]
    tables = Report(merge(parts)).tables
    assert [name for name, table in tables.items() if "0.9900" in str(table)] == ["map-at-100-learned"]
    table = tables["map-at-100-learned"]
    row = next(row for row in table.rows if row.label == "Q")
    filled = [
        heading.group
        for heading, cell in zip(table.headings, row.cells, strict=True)
        if cell.text == "0.9900"
    ]
    assert (row.block, filled) == ("image → image, 100 training items", ["label noise 0"])


def test_details_give_times_codes_and_misses(make_results):
    results = make_results({"A": [0.5, 0.6]}, cells={"A": lambda seed: {"fit_seconds": 1.0 + seed}})
    assert "no-hit-map" not in {table.name for table in Report(results).detail_tables}
    results.scores["queries_without_hit"] = [1.0, 2.0]
    texts = {
        table.name: [cell.text for cell in table.rows[0].cells] for table in Report(results).detail_tables
    }
    assert Report(results).tables["timing"].rows[0].cells[0].aside == "± 0.71"
    assert texts == {"timing": ["1.50", "2.00"], "codes": ["90", "0"], "no-hit-map": ["1.5"]}


def test_the_frame_has_unrounded_numbers(make_results):
    frame = Report(make_results({"A": [0.123456789] * 2, "B": [None] * 2})).tables["map"].frame()
    assert list(frame.columns) == ["task", "method", "16 bits", "16 bits deviation", "notes"]
    assert frame["16 bits"][0] == 0.123456789
    assert "no luck" in frame["notes"][1]


def test_the_terminal_aligns_wide_characters_and_drops_control_codes(make_results):
    lines = printed_text(make_results({"哈希": [0.5], "ab\x1bc": [0.5]})).splitlines()
    wide, narrow = (line for line in lines if "0.5000" in line)
    assert wide.index("0.5") + 2 == narrow.index("0.5")
    assert "\x1b" not in narrow

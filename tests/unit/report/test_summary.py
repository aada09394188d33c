"""The page of answers notes whatever a claim's one gap would hide."""

import pytest

from hashbench.report.summary import Summary
from hashbench.results.io import write_results

OURS = [0.600, 0.612, 0.605, 0.609, 0.601]
STEADILY_BELOW = [0.570, 0.583, 0.574, 0.580, 0.571]
ERRATIC = [0.20, 0.75, 0.30, 0.80, 0.35]


def verdict(make_results, folder, rivals):
    claim = {"statement": "Ours is best", "better": "Ours"}
    (folder / "run").mkdir()
    write_results(make_results({"Ours": OURS} | rivals, report={"claims": [claim]}), folder / "run")
    (table,) = Summary(folder, {}, {}).tables
    (row,) = table.rows
    return row.cells[0].text, row.cells[1].text, " ".join(row.cells[0].notes)


@pytest.mark.parametrize(("rival", "expected"), [(STEADILY_BELOW, "holds"), (ERRATIC, "undecided")])
def test_a_verdict_that_its_gap_explains_has_no_note(make_results, tmp_path, rival, expected):
    assert verdict(make_results, tmp_path, {"Rival": rival}) == (expected, "Rival", "")


def test_a_verdict_that_another_rival_decides_names_it(make_results, tmp_path):
    *shown, note = verdict(make_results, tmp_path, {"Near": STEADILY_BELOW, "Erratic": ERRATIC})
    assert shown == ["undecided", "Near"]
    assert note.startswith("Against Erratic")


def test_a_claim_that_holds_without_a_skipped_rival_says_so(make_results, tmp_path):
    skipped = {"Absent": {"status": "skipped", "reason": "needs two views"}}

    def with_a_skipped_row(*arguments, **settings):
        return make_results(*arguments, cells=skipped, **settings)

    *shown, note = verdict(with_a_skipped_row, tmp_path, {"Near": STEADILY_BELOW, "Absent": OURS})
    assert shown == ["holds", "Near"]
    assert "leaves out 1 comparison" in note

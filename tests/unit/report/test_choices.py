"""The table of which method to choose, on invented scores."""

import numpy as np
import pytest
from scipy import stats

from hashbench.methods.base import Standing
from hashbench.report.document import Report
from hashbench.report.footnotes import STANDINGS
from hashbench.report.tables.choices import choice_table
from hashbench.results.provenance import OWN_STANDING, RECONSTRUCTION

SCORES = {
    "Slow": [0.60, 0.62, 0.61],
    "Second": [0.58, 0.61, 0.57],
    "Quick": [0.50, 0.52, 0.51],
    "Ours": [0.70, 0.71, 0.73],
    "Taught": [0.90, 0.91, 0.92],
    "PQ": [0.99, 0.98, 0.99],
    "Broken": [0.95, None, 0.95],
    "Plugin": [0.97, 0.96, 0.97],
}
ROWS = {
    "Ours": {"standing": OWN_STANDING},
    "Taught": {"supervised": True},
    "PQ": {"distance": "euclidean"},
    "Plugin": {"own": True},
}
SECONDS = {"Slow": 20.0, "Second": 2.1, "Quick": 2.0}


def choices(make_results, scores=SCORES, **settings):
    cells = {label: {"fit_seconds": seconds} for label, seconds in SECONDS.items()}
    results = make_results(scores, rows=ROWS, cells=cells, report={"leaderboard": True}, **settings)
    table = choice_table(Report(results).tests, "board")
    return {row.block: [cell.text for cell in row.cells] for row in table.rows}


def beside_the_best(label):
    """With no item that sways a score, the interval is that of a paired t-test."""
    gap = np.mean(SCORES[label]) - np.mean(SCORES["Slow"])
    low, high = stats.ttest_rel(SCORES[label], SCORES["Slow"]).confidence_interval()
    return f"{label}, {gap:+.3f} ({low:+.3f} to {high:+.3f})".replace("-", "−")


@pytest.mark.parametrize(
    ("tasks", "kind"),
    [(["image->image"], "Within one modality"), (["image->text", "text->image"], "Across modalities")],
)
def test_each_setting_has_its_best_published_hash_and_its_rivals(make_results, tasks, kind):
    assert choices(make_results, tasks=tasks) == {
        f"{kind}, with labels": ["Taught", "0.910", "1.8", "–", "–", "–"],
        f"{kind}, without labels": [
            "Slow",
            "0.610",
            "20",
            *map(beside_the_best, ["Second", "Quick", "Ours"]),
        ],
    }


def test_one_seed_gives_a_gap_with_no_interval(make_results):
    (row,) = choices(make_results, {"Slow": [0.6], "Second": [0.5]}).values()
    assert row[3] == "Second, −0.100"


def test_a_reconstruction_is_named_as_one(make_results):
    results = make_results(
        {"Rebuilt": [0.6], "Checked": [0.5]}, rows={"Rebuilt": {"standing": RECONSTRUCTION}}
    )
    (row,) = choice_table(Report(results).tests, "board").rows
    assert row.all_notes == row.cells[0].notes == (STANDINGS[RECONSTRUCTION],)


def test_results_know_our_own_methods_by_their_standing():
    assert str(Standing.OWN) == OWN_STANDING

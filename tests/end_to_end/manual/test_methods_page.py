"""docs/methods.md says what the classes declare."""

from hashbench.methods.base import Standing
from tests.end_to_end.manual.methods_page import METHODS, PAGE, current_page
from tests.oracles.original_scores import original_runs


def test_the_page_is_current():
    advice = "Run: python -m tests.end_to_end.manual.methods_page"
    assert PAGE.read_text(encoding="utf-8") == current_page(), advice


def test_exactly_the_methods_with_original_scores_claim_to_be_checked():
    checked = {name for name, method in METHODS.items() if method.standing is Standing.CHECKED}
    assert checked == {run.method for run in original_runs()}

"""docs/methods.md says what the classes declare."""

from hashbench.methods.base import Standing
from tests.end_to_end.manual.methods_page import METHODS, PAGE, current_page, departures
from tests.oracles.original_scores import original_runs


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == current_page(), (
        "Run: python -m tests.end_to_end.manual.methods_page"
    )


def test_every_departure_in_a_docstring_reaches_the_page():
    assert [name for name, cls in METHODS.items() if "Departure" in cls.__doc__ and not departures(cls)] == []


def test_exactly_the_methods_with_original_scores_claim_to_be_checked():
    checked = {name for name, method in METHODS.items() if method.standing is Standing.CHECKED}
    assert checked == {run.method for run in original_runs()}

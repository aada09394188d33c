"""docs/methods.md and references.bib say what the classes declare."""

import re
from pathlib import Path

from benchmarks.original_scores import original_runs
from hashbench.methods.base import Standing
from tests.methods.methods_page import METHODS, PAGE, current_page, departures

ROOT = Path(__file__).parents[2]


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == current_page(), "Run: python -m tests.methods.methods_page"


def test_every_departure_in_a_docstring_reaches_the_page():
    assert [name for name, cls in METHODS.items() if "Departure" in cls.__doc__ and not departures(cls)] == []


def test_exactly_the_methods_with_original_scores_claim_to_be_checked():
    checked = {name for name, method in METHODS.items() if method.standing is Standing.CHECKED}
    assert checked == {run.method for run in original_runs()}


def test_every_citation_has_an_entry_and_every_entry_is_cited():
    entries = re.findall(
        r"^@\w+\{(\w+),", (ROOT / "hashbench/methods/references.bib").read_text("utf-8"), re.M
    )
    assert sorted(entries) == sorted({method.citation for method in METHODS.values()} - {""})

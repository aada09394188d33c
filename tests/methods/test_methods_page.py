"""docs/methods.md and references.bib say what the classes declare."""

import re
from pathlib import Path

import pytest

from benchmarks.original_scores import original_runs
from hashbench.cli.methods import kind
from hashbench.methods.base import Standing
from hashbench.methods.registry import BUILT_IN, find_method

ROOT = Path(__file__).parents[2]
METHODS = {name: find_method(name) for name in BUILT_IN}


def table(heading):
    """The rows that start with a method's name."""
    page = (ROOT / "docs/methods.md").read_text(encoding="utf-8")
    section = page.split(f"## {heading}\n")[1].split("\n## ")[0]
    return {name: cells.split(" | ") for name, cells in re.findall(r"^\| `(\w+)` \| (.*) \|$", section, re.M)}


def test_the_page_lists_every_method_as_it_declares_itself():
    declared = {
        name: [
            kind(method),
            method.standing,
            "yes" if method.learns_codes else "no",
            f"{method.sample_size:,}" if method.sample_size else "all",
        ]
        for name, method in METHODS.items()
    }
    assert {name: cells[1:] for name, cells in table("The built-in methods").items()} == declared


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_method_that_departs_from_its_source_is_listed(name):
    method = METHODS[name]
    departs = "Departure" in method.__doc__ or method.standing is Standing.RECONSTRUCTION
    assert name in table("Departures") or not departs


def test_exactly_the_methods_with_original_scores_claim_to_be_checked():
    checked = {name for name, method in METHODS.items() if method.standing is Standing.CHECKED}
    assert checked == {run.method for run in original_runs()}


def test_every_citation_has_an_entry_and_every_entry_is_cited():
    entries = re.findall(
        r"^@\w+\{(\w+),", (ROOT / "hashbench/methods/references.bib").read_text("utf-8"), re.M
    )
    assert sorted(entries) == sorted({method.citation for method in METHODS.values()} - {""})

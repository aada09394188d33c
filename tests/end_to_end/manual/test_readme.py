"""Every figure in the README is that of a committed result, or of the page of measured speeds."""

import re
from pathlib import Path

import pytest

from hashbench import load_report

ROOT = Path(__file__).parents[3]
README = (ROOT / "README.md").read_text(encoding="utf-8")
CLAIM_ROW = re.compile(r"^\|.*\]\((results/[^/]+)/report.md\) \| (.+) \| (.+) \| (.+) \|$", re.MULTILINE)
DEMO_OUTPUT = re.compile(r"```text\n(mAP on .*?)\n```", re.DOTALL)
SPEED = re.compile(r"\*\*Speed\.\*\*.*?takes ([\d.]+) s.*?\[([\d.]+) times as fast\]", re.DOTALL)


@pytest.mark.parametrize(("folder", "verdict", "rival", "gap"), CLAIM_ROW.findall(README))
def test_a_claim_has_its_stored_verdict_and_gap(folder, verdict, rival, gap):
    stored = [
        (found.verdict, found.rival, f"{found.gap:+z.3f} ({found.low:+z.3f} to {found.high:+z.3f})")
        for found in load_report(ROOT / folder).findings
    ]
    assert (verdict, rival, gap.replace("−", "-")) in stored


def test_the_demos_output_is_that_of_its_stored_run():
    shown = DEMO_OUTPUT.search(README)[1].splitlines()
    printed = str(load_report(ROOT / "results/quickstart")).splitlines()
    assert shown == [line.rstrip() for line in printed[: len(shown)]]


def test_the_count_of_printed_cells_is_the_total_of_the_results():
    close, cells = re.search(r"\[(\d+) of (\d+) cells\]", README).groups()
    results = (ROOT / "results/README.md").read_text(encoding="utf-8")
    assert re.search(r"\| Total \| (\d+) \| (\d+) \|", results).groups() == (cells, close)


def test_the_speed_is_the_measured_one():
    seconds, ratio = SPEED.search(README).groups()
    page = (ROOT / "docs/performance.md").read_text(encoding="utf-8")
    assert f"| 64 | 10 | random | {seconds} | {ratio} |" in page


def test_no_other_score_is_quoted():
    rest = SPEED.sub("", DEMO_OUTPUT.sub("", CLAIM_ROW.sub("", README)))
    assert re.findall(r"\b0\.\d{3}", rest) == []

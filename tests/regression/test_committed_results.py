"""The numbers under results/ are still what the code gives.

One seed at one length of the main comparisons is trained again, which reaches every method of both
papers' tables. If a change is meant to move them, run `make reproduce` and commit what it writes.
"""

import json
from pathlib import Path

import pandas as pd
import pytest

from hashbench import compare_results, load_report
from hashbench.datasets import save_dataset
from hashbench.datasets.importing.reading import read_sources
from hashbench.datasets.library import BUNDLED
from hashbench.experiment.config.loading import bundled_configs, load_experiment
from hashbench.experiment.runner import RunOptions, run_experiment
from hashbench.report.rendering import render
from hashbench.report.summary import Summary
from hashbench.results.io import read_provenance

RESULTS = Path(__file__).parents[2] / "results"
SEED, BITS = 0, 16
TOLERANCE = 0.01  # of mAP. The same seed gives the same codes, but another processor may round differently.
# These were stored before results kept the steps that make their data. Remove each when it is run again.
WITHOUT_STEPS = {
    "cdh",
    "deep-cifar10",
    "prh-fused",
    "tuned-baselines",
}


@pytest.mark.skipif(not (RESULTS / "README.md").exists(), reason="needs the output of `make reproduce`")
@pytest.mark.parametrize(
    "name", ["quickstart", "thh-table3-mfeat", "hdmfh-table2-mfeat", "thh-table3-wiki", "cross-modal-wiki"]
)
def test_committed_scores_are_reproduced(name, real_file, trained):
    experiment = load_experiment(bundled_configs()[name], {"seeds": [SEED], "bits": [BITS]})
    if experiment.config.dataset == "wiki":
        save_dataset(read_sources([real_file("wiki/wikiData.mat")], "wiki").dataset)
    committed = pd.read_csv(RESULTS / name / "results.csv").query(f"seed == {SEED} and bits == {BITS}")
    now = run_experiment(experiment, RunOptions(jobs=1)).scores
    for base, new in [(committed, now), (now, committed)]:
        assert (changes := compare_results(base, new, TOLERANCE)).passed, str(changes)


@pytest.mark.parametrize("stored", sorted(RESULTS.glob("*/results.csv")), ids=lambda path: path.parent.name)
def test_a_committed_folder_is_judged_again_as_it_was(stored):
    report = load_report(stored.parent)
    assert report.tables
    judged = json.loads((stored.parent / "verdicts.json").read_bytes())
    has_jackknife = judged["format_version"] >= 3
    expected = [claim["verdict"] if has_jackknife else "untested" for claim in judged["claims"]]
    assert [finding.verdict for finding in report.findings] == expected


@pytest.mark.parametrize("stored", sorted(RESULTS.glob("*/results.csv")), ids=lambda path: path.parent.name)
def test_a_committed_folder_gives_the_steps_that_make_its_data(stored, request):
    if stored.parent.name in WITHOUT_STEPS:
        request.applymarker(pytest.mark.xfail(reason="stored without its steps", strict=True))
    runs = read_provenance(stored.parent).datasets
    assert [name for name, run in runs.items() if not run.dataset.steps and name not in BUNDLED] == []


def test_the_page_of_answers_is_that_of_the_committed_folders():
    page = (RESULTS / "README.md").read_text(encoding="utf-8")
    tables = Summary(RESULTS, {}, {}).tables
    assert tables
    assert [table.title for table in tables if render("table.md", table=table).strip() not in page] == []

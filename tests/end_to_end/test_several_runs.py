"""Partial runs, merged runs, compared runs and interrupted ones, through the command line."""

import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hashbench
from hashbench.core import outputs
from hashbench.core.files import locked
from hashbench.datasets import save_dataset
from hashbench.experiment.config.loading import load_experiment
from hashbench.experiment.runner import run_experiment
from hashbench.report.document import Report
from hashbench.report.publish import publish
from hashbench.results.io import read_results

PLUGIN = """
import numpy as np
from hashbench import Hasher

class Mine(Hasher):
    def _fit(self, views, labels, rng):
        features = views[self.view]
        self.mean_ = features.mean(axis=0)
        self.axes_ = np.linalg.svd(features - self.mean_, full_matrices=False)[2][{axes}].T

    def _project(self, view, features):
        return (features - self.mean_) @ self.axes_
"""
GOOD, WORSE = (PLUGIN.format(axes=axes) for axes in (": self.n_bits", "-self.n_bits :"))


@pytest.fixture
def run(cli, tmp_path, monkeypatch, trained):
    monkeypatch.chdir(tmp_path)

    def run_config(out, methods, *options, name="config", seeds="[0, 1]", query=30, report=""):
        Path(f"{name}.yaml").write_text(
            f"dataset: mfeat\nviews: [kar]\nsplit: {{query: {query}, train: 150, database: train}}\nbits: 8\n"
            f"seeds: {seeds}\nmethods: [{methods}]\nreport: {{figures: []{report}}}"
        )
        return cli("run", f"{name}.yaml", "--out", out, *options)

    return run_config


def labels(folder):
    return [row.label for row in hashbench.load_report(folder).tables["map"].rows]


def test_only_and_skip_keep_the_folders_other_rows(run):
    run("out", "lsh, pcah, itq")
    assert run("out", "lsh, {name: pcah, params: {sample_size: 20}}, itq", "--only", "pcah").exit_code == 0
    assert run("out", "lsh, pcah, itq, sklsh", "--skip", "pcah").exit_code == 0
    assert labels("out") == ["LSH", "PCAH", "ITQ", "SKLSH"]
    assert read_results(Path("out")).provenance.configs()[0]["methods"][1]["params"]["sample_size"] == 20


@pytest.mark.parametrize(("change", "reason"), [({"seeds": "[5]"}, "seeds"), ({"query": 40}, "the split")])
def test_rows_that_cannot_join_the_folder_are_refused_before_training(run, monkeypatch, change, reason):
    run("out", "lsh, itq")
    monkeypatch.setattr("hashbench.experiment.runner.run_plan", lambda *_: pytest.fail("it trained"))
    done = run("out", "lsh, itq", "--only", "itq", **change)
    assert (done.exit_code, labels("out")) == (2, ["LSH", "ITQ"])
    assert reason in done.stderr


@pytest.mark.parametrize("name", ["config", "another"])
def test_results_that_would_vanish_are_kept_whatever_the_configs_name(run, name):
    run("out", "lsh")
    run("out", "itq", name=name)
    assert (labels("out"), labels("out/earlier-1")) == (["ITQ"], ["LSH"])


def test_runs_merge_or_are_refused_with_the_reason(run, cli):
    run("a", "lsh, itq"), run("b", "itq, pcah"), run("c", "pcah", query=40)
    assert cli("report", "a", "b", "--out", "ab").exit_code == 0
    assert labels("ab") == ["LSH", "ITQ", "PCAH"]
    refused = cli("report", "a", "c", "--out", "ac")
    assert (refused.exit_code, Path("ac").exists()) == (2, False)
    assert "a and c are not comparable: on mfeat, they differ in the split" in refused.stderr
    assert "--out" in cli("report", "a", "b").stderr


def test_two_versions_of_a_plugin_merge_into_a_folder_that_reruns_elsewhere(run, cli, tmp_path):
    for name, source in (("good", GOOD), ("worse", WORSE)):
        Path("mine.py").write_text(source)
        run(name, f"{{name: 'mine.py:Mine', label: {name}}}")
    cli("report", "good", "worse", "--out", "both")
    Path("mine.py").unlink()
    shutil.move("both", "sent")
    assert not any(str(tmp_path).encode() in path.read_bytes() for path in Path("sent").rglob("*.*"))
    assert cli("run", "sent/config.yaml", "--out", "again").exit_code == 0
    assert hashbench.compare_results("sent", "again", tolerance=0).moved.empty
    assert labels("again") == ["good", "worse"]


def test_compare_passes_until_the_method_is_made_worse(run, cli):
    Path("mine.py").write_text(GOOD)
    run("base", "'mine.py:Mine'")
    shutil.copy("base/results.csv", "baseline.csv")
    assert cli("compare", "baseline.csv", "base").exit_code == 0
    Path("mine.py").write_text(WORSE)
    run("new", "'mine.py:Mine'")
    done = cli("compare", "baseline.csv", "new")
    assert done.exit_code == 1
    assert "2 fell by more than 0.01" in done.stdout
    assert cli("compare", "base", "new", "--tolerance", 1).exit_code == 0
    assert cli("compare", "new", "base").exit_code == 0


def test_compare_refuses_other_data(run, cli):
    run("a", "lsh"), run("b", "lsh", query=40)
    done = cli("compare", "a", "b")
    assert done.exit_code == 2
    assert "differ in the split" in done.stderr


@pytest.mark.parametrize(
    ("edit", "passed"),
    [
        (lambda scores: scores[::-1], True),
        (lambda scores: scores.assign(value=scores["value"] - 0.01), True),
        (lambda scores: scores.assign(value=scores["value"] - [0, 0, 0, 0.0101]), False),
        (lambda scores: scores[1:], False),
        (lambda scores: scores.assign(value=[None, 0.6, 0.3, 0.4]), False),
        (lambda scores: scores.assign(ties="optimistic"), False),
        (lambda scores: scores.assign(label_noise=0.0), True),
        (lambda scores: scores.assign(label_noise=0.4), False),
        (lambda scores: scores.assign(step=1), False),
    ],
)
def test_what_fails_a_comparison(make_results, edit, passed):
    scores = make_results({"A": [0.5, 0.6], "B": [0.3, 0.4]}).scores
    assert hashbench.compare_results(scores, edit(scores)).passed == passed


def test_a_comparison_that_could_not_fail_or_is_ambiguous_is_refused(make_results, tmp_path):
    scores = make_results({"A": [0.5]}).scores
    scores.to_csv(tmp_path / "excel.csv", sep=";", index=False)
    for base, tolerance, reason in [
        (scores[:0], 0.01, "no scores"),
        (pd.concat([scores] * 2), 0.01, "twice"),
        (tmp_path / "excel.csv", 0.01, "commas"),
        (scores, float("nan"), "tolerance"),
    ]:
        with pytest.raises(hashbench.InputError, match=reason):
            hashbench.compare_results(base, scores, tolerance)


@pytest.mark.parametrize(
    ("better", "seeds", "required", "status"),
    [
        ("ITQ", "[0, 1, 2]", "strictly", 0),
        ("Random", "[0, 1, 2]", "true", 1),
        ("ITQ", "[0]", "true", 1),
        ("Random", "[0, 1, 2]", "false", 0),
    ],
)
def test_a_required_claim_that_fails_or_cannot_be_judged_fails_the_run(run, better, seeds, required, status):
    report = f", require_claims: {required}, claims: [{{statement: It wins, better: {better}}}]"
    done = run("out", "random, itq", seeds=seeds, report=report)
    assert (done.exit_code, "Required claim 'It wins'" in done.stderr) == (status, bool(status))


def test_a_released_folder_merges_with_a_new_run_and_compares(cli, tmp_path, trained):
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats/version1.zip") as archive:
        archive.extractall(tmp_path, [name for name in archive.namelist() if not name.startswith("indexes")])
    old, new, both = (tmp_path / name for name in ("results", "new", "both"))
    config = read_results(old).provenance.configs()[0] | {
        "dataset": str(tmp_path / "generated.h5"),
        "methods": ["pcah"],
    }
    hashbench.run(config | {"report": {"figures": []}}, new)
    assert cli("report", old, new, "--out", both).exit_code == 0
    assert set(labels(both)) == {*labels(old), "PCAH"}
    assert [cli("compare", old, other).exit_code for other in (both, new)] == [0, 1]


@pytest.fixture
def earlier_and_later(make_results):
    return [make_results({label: [0.5]}, report={"figures": []}) for label in "AB"]


@pytest.mark.parametrize("killed", [False, True])
def test_an_interrupt_among_the_moves_never_leaves_half_of_each_run(
    earlier_and_later, tmp_path, monkeypatch, killed
):
    earlier, later = earlier_and_later
    publish(earlier, tmp_path)
    move, hits = Path.replace, []

    def interrupted(path, target):
        if path.name == "results.csv" and (killed or not hits):
            hits.append(path)
            raise KeyboardInterrupt
        return move(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        with pytest.raises(KeyboardInterrupt):
            publish(later, tmp_path)
    assert ("B" in (tmp_path / "results.csv").read_text()) != killed
    assert labels(tmp_path) == ["B"]
    manifest = outputs.Manifest.read(tmp_path)
    assert manifest.intact(tmp_path) == set(manifest.files)


def test_a_command_waits_for_another_that_holds_the_folder(earlier_and_later, tmp_path):
    publish(earlier_and_later[0], tmp_path)
    with locked(tmp_path / "results"):
        command = [sys.executable, "-m", "hashbench", "report", tmp_path]
        other = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        first_line = other.stderr.readline()
        publish(earlier_and_later[1], tmp_path)
    assert "Waiting" in first_line
    assert "\nB " in other.communicate()[0]


@pytest.mark.parametrize("edited", ["mine.py", "scale.txt"])
def test_two_versions_of_a_plugin_never_merge_into_one_row(run, cli, edited):
    Path("mine.py").write_text(GOOD.replace("@ self.axes_", "@ self.axes_ * float(open('scale.txt').read())"))
    Path("scale.txt").write_text("1")
    for name, seeds in (("a", "[0]"), ("b", "[1]")):
        run(name, "'mine.py:Mine'", seeds=seeds)
    assert cli("report", "a", "b", "--out", "ab").exit_code == 0
    Path(edited).write_text(WORSE if edited == "mine.py" else "-1")
    run("c", "'mine.py:Mine'", seeds="[1]")
    refused = cli("report", "a", "c", "--out", "ac")
    assert (refused.exit_code, "different versions of its plugin" in refused.stderr) == (2, True)


def test_a_folders_config_refuses_other_data_under_its_name(cli, tmp_path, trained):
    mfeat = hashbench.load_dataset("mfeat")
    save_dataset(replace(mfeat, name="digits", views={"shape": mfeat.views["kar"]}))
    hashbench.run(
        {"dataset": "digits", "bits": 8, "methods": "lsh", "report": {"figures": []}}, tmp_path / "out"
    )
    save_dataset(replace(mfeat, name="digits", views={"shape": mfeat.views["fou"]}), replace=True)
    done = cli("run", tmp_path / "out/config.yaml", "--out", tmp_path / "again")
    assert (done.exit_code, "the data here differs" in done.stderr) == (2, True)


def test_the_versions_of_what_a_plugin_imports_are_recorded(cli, tmp_path):
    (tmp_path / "mine.py").write_text(f"import hypothesis\n{GOOD}")
    config = {
        "dataset": "mfeat",
        "views": "kar",
        "bits": 8,
        "methods": f"{tmp_path}/mine.py:Mine",
        "report": {"figures": []},
    }
    hashbench.run(config, tmp_path / "out", jobs=1)
    assert read_results(tmp_path / "out").provenance.datasets["mfeat"].versions["hypothesis"] == version(
        "hypothesis"
    )


def test_a_row_that_departs_from_its_defaults_says_so(run):
    assert (
        "With rounds = 6 (default 50)."
        in run("out", "{name: itq, params: {rounds: 6, sample_size: null}}").stdout
    )


def test_the_order_of_the_methods_decides_neither_the_metric_of_a_claim_nor_that_of_a_quote(
    trained, tmp_path
):
    theirs = {"label": "Theirs", "source": "a paper", "quoted": {"mfeat": {"kar->kar": {8: 0.888}}}}
    config = {
        "dataset": "mfeat",
        "views": "kar",
        "bits": 8,
        "seeds": [0, 1, 2],
        "metrics": ["precision@radius1", "map"],
        "report": {"figures": [], "claims": [{"statement": "It wins", "better": "PCAH", "than": "LSH"}]},
    }
    for name, methods in (("a", ["exact", "lsh", "pcah"]), ("b", ["pcah", "lsh", "exact"])):
        hashbench.run(config | {"methods": [*methods, theirs]}, tmp_path / name)
    first, second = (hashbench.load_report(tmp_path / name) for name in "ab")
    assert first.verdicts.equals(second.verdicts)
    assert [name for name, table in first.tables.items() if "0.8880" in str(table)] == [
        "precision-at-radius1"
    ]


def test_output_in_a_narrow_encoding_does_not_fail(make_results, tmp_path):
    publish(make_results({"哈希": [0.5, 0.6], "λ": [0.4, 0.3]}, report={"figures": []}), tmp_path)
    command = [sys.executable, "-m", "hashbench", "report", tmp_path]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True
    )
    assert "image -> image" in done.stdout.decode("cp1252")


def test_two_equal_methods_seldom_differ_however_many_seeds_draw_from_one_pool(trained):
    class Half(hashbench.Hasher):
        first: int = 0

        def _fit(self, views, labels, rng):
            pass

        def _project(self, view, features):
            return features[:, self.first : self.first + 8]

    rng, decided = np.random.default_rng(0), 0
    centres, labels = np.tile(rng.normal(size=(4, 8)), 2), np.arange(400) % 4
    rows = [{"name": Half, "label": "A"}, {"name": Half, "label": "B", "params": {"first": 8}}]
    config = {
        "split": {"query": 0.3, "database": "train"},
        "bits": 8,
        "seeds": list(range(10)),
        "methods": rows,
    }
    for _ in range(8):
        views = {"x": centres[labels] + rng.normal(size=(400, 16))}
        dataset = hashbench.Dataset("equal", views, np.eye(4, dtype=bool)[labels], list("abcd"))
        results = run_experiment(load_experiment(config | {"dataset": dataset}))
        decided += "†" in str(Report(results))
    assert decided <= 1

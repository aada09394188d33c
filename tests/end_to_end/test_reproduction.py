"""`hashbench reproduce` and `hashbench configs`, on a few tiny configs in place of the bundled ones."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from hashbench import load_report
from hashbench import reproduce as reproduction
from hashbench.datasets import load_dataset, save_dataset

SETTINGS = """
split: {query: 50, train: 200, database: train}
views: [fou]
bits: 8
seeds: [0, 1, 2]
methods: [random, pcah]
report:
  printed: thh-norm
  claims: [{statement: PCAH beats chance, better: PCAH}]
  figures: []
"""


@pytest.fixture
def out(tmp_path, monkeypatch, trained):
    paths = {}
    for name, dataset in {
        "thh-bundled": "mfeat",
        "thh-mine": "digits",
        "thh-awaited": "nus-wide",
        "other": "mfeat",
    }.items():
        paths[name] = tmp_path / f"{name}.yaml"
        paths[name].write_text(f"title: On {dataset}\ndataset: {dataset}{SETTINGS}")
    monkeypatch.setattr(reproduction, "bundled_configs", lambda: paths)
    return tmp_path / "results"


def save_digits(view="fou"):
    mfeat = load_dataset("mfeat")
    save_dataset(replace(mfeat, name="digits", views={view: mfeat.views["fou"]}), replace=True)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_runs_what_it_can_and_says_how_to_get_the_rest(cli, out, tmp_path):
    done = cli("reproduce", "--out", out, "--jobs", 1)
    assert done.exit_code == 0
    assert {path.name for path in out.iterdir() if path.is_dir()} == {"thh-bundled"}
    page = (out / "README.md").read_text(encoding="utf-8")
    for text in (done.stdout, page, (out / "index.html").read_text(encoding="utf-8")):
        assert "holds" in text
        assert "hashbench data import FOLDER --name nus-wide" in text
        assert str(tmp_path) not in text
    assert "not run: thh-mine and thh-awaited." in page
    (claim,) = load_report(out / "thh-bundled").findings
    gap = f"{claim.gap:+.3f} ({claim.low:+.3f} to {claim.high:+.3f})"
    assert f"| PCAH beats chance | [mfeat](thh-bundled/report.md) | holds | Random | {gap} |" in page


def test_other_configs_run_by_name_and_the_summary_covers_every_folder(cli, out):
    cli("reproduce", "other", "--out", out, "--jobs", 1)
    shutil.copytree(out / "other", out / "copied")
    cli("reproduce", "thh-awaited", "--out", out)
    page = (out / "README.md").read_text(encoding="utf-8")
    assert all(f"[mfeat]({name}/report.md)" in page for name in ("other", "copied"))


def test_the_summary_marks_a_folder_of_another_release(cli, out):
    cli("reproduce", "other", "--out", out, "--jobs", 1)
    assert "Run by another release" not in (out / "README.md").read_text(encoding="utf-8")
    shutil.copytree(out / "other", out / "older")
    provenance = out / "older/provenance.json"
    text = re.sub(r'"hashbench": "[^"]+"', '"hashbench": "0.0.1"', provenance.read_text(encoding="utf-8"))
    provenance.write_text(text, encoding="utf-8")
    assert "Run by another release" in cli("reproduce", "thh-awaited", "--out", out).stdout


def test_results_whose_data_has_gone_are_kept_with_their_verdicts(cli, out, tmp_path):
    save_digits()
    cli("reproduce", "thh-mine", "--out", out, "--jobs", 1)
    before = contents(out / "thh-mine")
    shutil.rmtree(tmp_path / "data")
    done = cli("reproduce", "thh-mine", "--out", out, "--jobs", 1)
    assert (done.exit_code, contents(out / "thh-mine")) == (0, before)
    assert "holds" in done.stdout
    assert "Kept from an earlier run" in done.stdout


def test_scores_that_a_failed_attempt_lacks_are_kept(cli, out, monkeypatch):
    cli("reproduce", "thh-bundled", "--out", out, "--jobs", 1)
    before, run_plan = (out / "thh-bundled/results.csv").read_bytes(), reproduction.run_plan

    def run_badly(*arguments):
        results = run_plan(*arguments)
        results.cells.loc[0, "status"] = "failed"
        return replace(results, tables=results.tables | {"scores": results.scores[1:].reset_index(drop=True)})

    monkeypatch.setattr(reproduction, "run_plan", run_badly)
    done = cli("reproduce", "thh-bundled", "--out", out, "--jobs", 1)
    assert (done.exit_code, (out / "thh-bundled/earlier-1/results.csv").read_bytes()) == (1, before)
    assert "some trials failed" in done.stdout


def test_data_that_one_config_cannot_use_does_not_stop_the_others(cli, out):
    save_digits(view="other")
    done = cli("reproduce", "--out", out, "--jobs", 1)
    assert done.exit_code == 2
    assert "refused" in done.stdout
    assert (out / "thh-bundled" / "results.csv").exists()


def test_bad_input_is_refused_before_anything_runs(cli, out):
    assert "Did you mean 'thh-bundled'?" in cli("reproduce", "thh-bundeld", "--out", out).stderr
    out.mkdir()
    (out / "README.md").write_text("mine")
    assert cli("reproduce", "--out", out).exit_code == 2
    assert list(contents(out).values()) == [b"mine"]


def test_configs_lists_each_with_the_state_of_its_data(cli):
    rows = {line.split()[0]: line.split()[1:3] for line in cli("configs").stdout.splitlines()}
    assert rows["quickstart"] == ["mfeat", "present"]
    assert rows["thh-table3-wiki"] == ["wiki", "missing"]


def test_configs_prints_one(cli):
    assert "dataset: wiki" in cli("configs", "thh-table3-wiki").stdout
    assert "Did you mean 'quickstart'?" in cli("configs", "quikstart").stderr


@pytest.mark.parametrize(
    ("config", "command"),
    [
        ("mandal2017-wiki", "hashbench data fetch wiki"),
        ("luo2018-mnist", "hashbench data fetch mnist"),
        (
            "cao2016dqn-cifar10-gist",
            "extract cifar10 --name cifar10-gist --image-features gist --image-size 32",
        ),
        (
            "hdmfh-table2-pascal-voc-rebuilt",
            "list_pascal_voc.py VOCdevkit items.csv && hashbench data extract",
        ),
        ("hdmfh-table3-ccv", "hashbench data import CCV.mat --name ccv"),
    ],
)
def test_a_printed_table_without_its_data_prints_the_command(cli, tmp_path, config, command):
    done = cli("reproduce", config, "--out", tmp_path / "results")
    assert done.exit_code == 0
    assert command in done.stdout


def test_a_leaderboard_answers_which_method_to_use(cli, out, tmp_path):
    config = tmp_path / "other.yaml"
    config.write_text(config.read_text().replace("figures: []", "figures: [bits]\n  leaderboard: true"))
    config.write_text(config.read_text().replace("[fou]", "[fou, pix]\ntasks: fou->fou"))
    config.write_text(config.read_text().replace("[random, pcah]", "[random, pcah, cvh]"))
    config.write_text(config.read_text().replace("bits: 8", "bits: [8, 16]"))  # a plot needs two lengths
    cli("reproduce", "other", "--out", out, "--jobs", 1)
    page = (out / "README.md").read_text(encoding="utf-8")
    for setting, best in {"modality": "PCAH", "modality but trained on several": "CVH"}.items():
        assert f"| Within one {setting}, without labels | [mfeat](other/report.md) | {best} |" in page
    assert (out / re.search(r"!\[.*\]\((.*)\)", page)[1]).is_file()


@pytest.mark.parametrize("extracted", [True, False])
def test_a_report_gives_the_steps_of_our_recipe_only_for_data_that_was_extracted(
    cli, out, tmp_path, extracted
):
    mfeat = load_dataset("mfeat")
    attachments = {"image/extractor": np.array(['{"kind": "gist"}'])} if extracted else {}
    save_dataset(
        replace(mfeat, name="cifar10-gist", views={"fou": mfeat.views["fou"]}, attachments=attachments)
    )
    (tmp_path / "other.yaml").write_text(f"dataset: cifar10-gist{SETTINGS}")
    cli("reproduce", "other", "--out", out, "--jobs", 1)
    page = (out / "other/report.md").read_text(encoding="utf-8")
    assert ("hashbench data extract cifar10 --name cifar10-gist" in page) == extracted


def test_the_summary_links_to_notes_and_leaves_them_alone(cli, out):
    cli("reproduce", "other", "--out", out, "--jobs", 1)
    (out / "notes").mkdir()
    (out / "notes/why so.md").write_text("mine")
    cli("reproduce", "thh-awaited", "--out", out)
    assert "[why so](notes/why%20so.md)." in (out / "README.md").read_text(encoding="utf-8")
    assert (out / "notes/why so.md").read_text() == "mine"

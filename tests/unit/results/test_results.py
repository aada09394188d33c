"""Results of each released format open whole, and are written, read and merged without loss.

version2-results.zip holds a generated dataset, and the stored files that release 0.2.0 wrote for a run on it.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hashbench
from hashbench import InputError
from hashbench.datasets import save_dataset
from hashbench.results.io import read_results, write_results
from hashbench.results.merge import merge, without_rows
from hashbench.results.provenance import Provenance
from hashbench.results.schema import TABLES, Results, key_of

ARCHIVES = {1: "version1.zip", 2: "version2-results.zip"}


def unpacked(version, folder):
    with zipfile.ZipFile(Path(__file__).parents[2] / "formats" / ARCHIVES[version]) as archive:
        archive.extractall(folder, [name for name in archive.namelist() if not name.startswith("indexes")])
    return folder / "results"


@pytest.fixture(params=ARCHIVES)
def released(request, tmp_path):
    return unpacked(request.param, tmp_path)


@pytest.fixture
def results(tmp_path):
    return read_results(unpacked(1, tmp_path))


def changed(results, edit=lambda run: None, **columns):
    """The same run, after an edit of its dataset's provenance and with other values in some columns."""
    described = results.provenance.model_dump(mode="json")
    (run,) = described["datasets"].values()
    edit(run)
    provenance = Provenance.model_validate(described | {"datasets": {run["dataset"]["name"]: run}})
    return Results.of(provenance, {name: table.assign(**columns) for name, table in results.tables.items()})


def assert_same(first, second):
    for name in TABLES:
        order = [*key_of(first.tables[name]), *TABLES[name].within_key]
        pd.testing.assert_frame_equal(
            *(each.tables[name].sort_values(order, ignore_index=True) for each in (first, second))
        )
    assert (first.provenance, first.files) == (second.provenance, second.files)


def test_a_released_folder_keeps_every_value(released):
    results = read_results(released)
    for name in ("scores", "cells", "curves", "objectives"):
        stored = pd.read_csv(released / TABLES[name].file).select_dtypes("number").dropna(axis=1)
        np.testing.assert_allclose(results.tables[name][stored.columns], stored, rtol=1e-12)
    assert results.tables["per_query"]["values"].map(np.mean).tolist() == pytest.approx(
        list(results.scores["value"])
    )
    stored = json.loads((released / "provenance.json").read_text())
    (config,) = results.provenance.configs()
    assert (
        config["methods"] == stored.get("datasets", {"generated": stored})["generated"]["config"]["methods"]
    )


def test_what_is_written_is_read_back(released, tmp_path):
    results = read_results(released)
    (tmp_path / "again").mkdir()
    write_results(results, tmp_path / "again")
    assert_same(read_results(tmp_path / "again"), results)


def test_version_2_is_drawn_whole_and_its_claims_await_the_command_that_they_name(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(unpacked(2, tmp_path))
    before = hashbench.load_report(".")
    assert list(before.figures) == [
        "bits",
        "top-results-generated-image-text",
        "top-results-generated-text-image",
        "code-map-generated",
    ]
    assert list(before.figures["code-map-generated"].legend) == ["1", "2", "3", "10"]
    assert "0.7770" in cli("report", ".").stdout
    ((verdict, note, gap),) = before.verdicts[["verdict", "note", "gap"]].to_numpy()
    assert (verdict, note.rpartition("run: ")[2]) == ("untested", "hashbench run config.yaml --out .")

    save_dataset(hashbench.load_dataset(tmp_path / "generated.h5"))
    assert cli("run", "config.yaml", "--out", ".", "--jobs", 1).exit_code == 0
    after = hashbench.load_report(".").verdicts.iloc[0]
    assert after["low"] < after["gap"] < after["high"]
    assert after["gap"] == pytest.approx(gap, abs=0.05)


def test_rows_that_are_split_between_runs_are_joined_again(results):
    pairs = [(name, row.label) for name, run in results.provenance.datasets.items() for row in run.rows]
    assert_same(merge([without_rows(results, pairs[1:]), without_rows(results, pairs[:1])]), results)
    assert_same(merge([results, results]), results)


def test_the_steps_that_make_the_data_survive_a_merge_with_a_run_that_has_none(results):
    newer = changed(results, lambda run: run["dataset"].update(steps="Fetch it."))
    (run,) = merge([results, newer]).provenance.datasets.values()
    assert run.dataset.steps == "Fetch it."


def test_datasets_are_joined_under_one_config(results):
    def rename(run):
        run["dataset"]["name"] = run["config"]["dataset"] = "other"

    whole = merge([results, changed(results, rename, label_noise=0.5, dataset="other")])
    assert whole.scores.groupby("dataset", sort=False)["label_noise"].max().tolist() == [0, 0.5]
    assert whole.provenance.configs()[0]["dataset"][1]["name"] == "other"


@pytest.mark.parametrize(
    ("edit", "columns", "reason"),
    [
        (lambda run: run["dataset"].update(fingerprint="0"), {}, "fingerprints differ"),
        (lambda run: run["split"].update(query=9), {}, "split's sizes"),
        (lambda run: run["config"].update(ties="optimistic"), {}, "ties: optimistic"),
        (lambda run: run["config"].update(preprocess={"image": [{"pca": 2}]}), {}, "preprocessing"),
        (lambda run: run["rows"][0]["entry"]["params"].update(sample_size=7), {}, "sample_size"),
        (lambda run: None, {"value": 0.1}, "different scores"),
        (lambda run: None, {"seed": 9, "bits": 999}, "different scores|same seeds"),
    ],
)
def test_runs_that_are_not_comparable_are_refused(results, edit, columns, reason):
    with pytest.raises(InputError, match=reason):
        merge([results, changed(results, edit, **columns)])


def test_a_sorted_results_file_is_refused_rather_than_paired_wrongly(released):
    pd.read_csv(released / "results.csv").sort_values("value").to_csv(released / "results.csv", index=False)
    with pytest.raises(InputError, match="sorted or edited"):
        read_results(released)

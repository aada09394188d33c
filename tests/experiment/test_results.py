import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hashbench import InputError
from hashbench.experiment.results import TABLES, Results


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("version1")
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats/version1.zip") as archive:
        archive.extractall(folder, [name for name in archive.namelist() if name.startswith("results/")])
    return folder / "results"


@pytest.fixture
def results(released):
    return Results.read(released)


def changed(results, edit=lambda record: None, **columns):
    """The same run, after an edit of its record and with other values in some columns."""
    (record,) = json.loads(json.dumps(list(results.datasets.values())))
    edit(record)
    tables = {table: getattr(results, table).assign(**columns) for table in TABLES}
    run = {key: results.provenance[key] for key in ("name", "title", "assumptions")}
    return Results.of_dataset(run | record, per_query=results.per_query, **tables)


def assert_same(first, second):
    for table in TABLES:
        pd.testing.assert_frame_equal(getattr(first, table), getattr(second, table))
    assert first.per_query.keys() == second.per_query.keys()
    assert all(np.array_equal(values, second.per_query[row]) for row, values in first.per_query.items())


def test_version_1_keeps_every_value(released, results):
    for table, (name, _) in list(TABLES.items())[:4]:
        stored = pd.read_csv(released / name).select_dtypes("number").dropna(axis=1)
        np.testing.assert_allclose(getattr(results, table)[stored.columns], stored, rtol=1e-12)
    stored = json.loads((released / "provenance.json").read_text())
    assert results.configs() == [stored["config"]]
    assert set(results.cells["dataset"]) == set(results.datasets) == {stored["dataset"]["name"]}


def test_what_is_written_is_read_back(results, tmp_path):
    whole = replace(
        changed(results, label_noise=0.25, train_size=30),
        files={"plugins/mine.py": b"pass\n"},
        samples={'["a/b", ".."]': np.arange(3)},
    )
    whole.write(tmp_path)
    again = Results.read(tmp_path)
    assert_same(again, whole)
    assert (again.provenance, again.files, again.axes) == (whole.provenance, whole.files, whole.axes)
    assert again.samples['["a/b", ".."]'].tolist() == [0, 1, 2]


def test_rows_that_are_split_between_runs_are_joined_again(results):
    pairs = [(name, row["label"]) for name, record in results.datasets.items() for row in record["rows"]]
    whole = Results.combine([results.without_rows(pairs[1:]), results.without_rows(pairs[:1])])
    assert sorted(whole.curves["precision"].dropna()) == sorted(results.curves["precision"].dropna())
    pd.testing.assert_frame_equal(whole.scores, results.scores)
    assert all(np.array_equal(values, whole.per_query[row]) for row, values in results.per_query.items())
    assert whole.configs() == results.configs()
    assert_same(Results.combine([results, results]), results)


def test_datasets_are_joined_under_one_config(results):
    def rename(record):
        record["dataset"]["name"] = record["config"]["dataset"] = "other"

    whole = Results.combine([results, changed(results, rename, label_noise=0.5)])
    assert whole.scores.groupby("dataset", sort=False)["label_noise"].max().tolist() == [0, 0.5]
    assert [whole.per_query[row].mean() for row in whole.scores.index] == pytest.approx(
        list(whole.scores["value"])
    )
    assert whole.configs()[0]["dataset"][1]["name"] == "other"


@pytest.mark.parametrize(
    ("edit", "columns", "reason"),
    [
        (lambda record: record["dataset"].update(fingerprint="0"), {}, "fingerprints differ"),
        (lambda record: record["split"].update(query=9), {}, "split's sizes"),
        (lambda record: record["config"].update(ties="optimistic"), {}, "ties: optimistic"),
        (lambda record: record["config"].update(preprocess={"image": [{"pca": 2}]}), {}, "preprocessing"),
        (lambda record: record["config"]["methods"][0]["params"].update(sample_size=7), {}, "sample_size"),
        (lambda record: None, {"value": 0.1}, "different scores"),
        (lambda record: None, {"seed": 9, "bits": 999}, "different scores|same seeds"),
    ],
)
def test_runs_that_are_not_comparable_are_refused(results, edit, columns, reason):
    with pytest.raises(InputError, match=reason):
        Results.combine([results, changed(results, edit, **columns)])

"""Files that a release wrote must open, whole, in every later one.

version1.zip holds a generated dataset, a results folder from it, and an index of it by each method.
"""

import zipfile
from pathlib import Path

import numpy as np
import pytest

import hashbench
from hashbench.results.io import read_results

ARCHIVE = Path(__file__).parents[1] / "formats/version1.zip"
INDEXES = sorted(path.name for path in zipfile.Path(ARCHIVE, "indexes/").iterdir())


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("version1")
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(folder)
    return folder


def test_the_dataset_opens(files):
    dataset = hashbench.load_dataset(files / "generated.h5")
    assert dataset.fingerprint == "f7fc5d852a8b98ebca50695f0c1faf18"
    assert (dataset.class_names, dataset.item_ids[-1]) == (["a", "b", "é"], "item 49")
    assert dataset.splits["standard"].sizes() == {"train": 40, "query": 10, "database": 40}
    assert dataset.attachments["text/words"][-1] == "w15"


def test_the_results_open_and_are_drawn(files, cli):
    results = read_results(files / "results")
    assert results.scores["value"][0] == 0.8221797536565436
    assert [results.tables["per_query"]["values"][row].mean() for row in range(6)] == pytest.approx(
        list(results.scores["value"])
    )
    assert results.cells["status"].tolist().count("skipped") == 2
    assert "0.7866" in cli("report", files / "results").stdout


@pytest.mark.parametrize("name", INDEXES)
def test_an_index_still_gives_its_database_the_codes_that_it_holds(files, name):
    dataset = hashbench.load_dataset(files / "generated.h5")
    index = hashbench.load_index(files / "indexes" / name)
    for view, stored in index.codes.items():
        again = index.encode(dataset.views[view][10:], view)
        # Another processor's rounding may move a few of the 320 bits. A misread file would move half.
        assert np.bitwise_count(again ^ stored).sum() <= 16
    assert index.item_ids[0] == b"item 10"

import json

import faiss
import numpy as np
import pytest
from scipy.io import savemat

import hashbench
from hashbench.datasets import locate_dataset


@pytest.fixture(scope="module")
def mfeat():
    return hashbench.load_dataset("mfeat")


@pytest.fixture
def index_file(cli, tmp_path):
    path = tmp_path / "index.h5"
    options = [
        "--method",
        "cvh",
        "--bits",
        20,
        "--view",
        "pix",
        "--view",
        "fou",
        "--preprocess",
        "pix=sqrt,l2",
    ]
    assert (
        cli("index", "mfeat", *options, "-o", path, "--export-codes", tmp_path / "codes.npy").exit_code == 0
    )
    return path


def test_search_gives_the_distances_that_faiss_finds_in_the_exported_codes(cli, index_file, mfeat, tmp_path):
    queries = mfeat.views["fou"][mfeat.splits["standard"].query]
    np.save(tmp_path / "queries.npy", queries)
    found = json.loads(
        cli("search", index_file, "--features", tmp_path / "queries.npy", "--top", 7, "--json").stdout
    )

    flat = faiss.IndexBinaryFlat(24)
    flat.add(np.load(tmp_path / "codes.npy"))
    distances, _ = flat.search(hashbench.load_index(index_file).encode(queries, "fou"), 7)
    assert [result["distance"] for result in found] == distances.ravel().tolist()
    assert {int(result["id"]) for result in found} <= set(mfeat.splits["standard"].database)


def test_a_query_takes_the_preprocessing_that_the_database_took(index_file, mfeat):
    index = hashbench.load_index(index_file)
    for view in ("pix", "fou"):
        database = mfeat.views[view][mfeat.splits["standard"].database]
        np.testing.assert_array_equal(index.encode(database, view), index.codes[view])
        assert not index.search(database[:5], view, top=1, among=view).distances.any()


def test_one_query_may_be_a_vector_a_column_or_a_line_of_text(cli, index_file, mfeat, tmp_path):
    row = mfeat.views["pix"][0]
    np.save(tmp_path / "q.npy", row)
    savemat(tmp_path / "q.mat", {"x": row[:, None]})
    np.savetxt(tmp_path / "q.csv", row[None], delimiter=",")
    outputs = {
        cli("search", index_file, "--features", tmp_path / name).stdout
        for name in ("q.npy", "q.mat", "q.csv")
    }
    assert [len(output.splitlines()) for output in outputs] == [11]


@pytest.mark.parametrize(
    ("features", "options", "message"),
    [
        (np.ones((2, 50)), [], "rows of 50 numbers, but the index takes 240 (pix) or 76 (fou)"),
        (np.ones((2, 76)), ["--view", "pix"], "the index takes 240 (pix)."),
        (np.ones((2, 76)), ["--view", "kar"], "cannot encode 'kar'"),
        (np.full((2, 76), np.nan), [], "NaN"),
        (np.ones((1, 76)), ["--sheet", "sheet.png"], "does not know its photos"),
    ],
)
def test_a_query_that_does_not_fit_gets_a_message(cli, index_file, tmp_path, features, options, message):
    np.save(tmp_path / "q.npy", features)
    result = cli("search", index_file, "--features", tmp_path / "q.npy", *options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_an_index_never_replaces_another_kind_of_file(cli, tmp_path):
    content = locate_dataset("mfeat").read_bytes()
    (tmp_path / "mine.h5").write_bytes(content)
    assert cli("index", "mfeat", "--method", "lsh", "-o", tmp_path / "mine.h5").exit_code == 2
    assert (tmp_path / "mine.h5").read_bytes() == content
    assert "not a hashbench index" in cli("search", tmp_path / "mine.h5", "--text", "cat").stderr


def test_a_misspelt_step_gets_a_suggestion(cli, tmp_path):
    assert (
        "Did you mean 'sqrt'"
        in cli("index", "mfeat", "--preprocess", "all=sqr", "-o", tmp_path / "i.h5").stderr
    )

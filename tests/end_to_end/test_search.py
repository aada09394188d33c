import json
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import faiss
import numpy as np
import pytest
from scipy.io import savemat

import hashbench
from hashbench.core.arrays import RowSource
from hashbench.core.transforms import Affine
from hashbench.datasets import Dataset, locate_dataset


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
        np.testing.assert_array_equal(index.encode(database, view, "database"), index.codes[view])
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
        (np.ones((76, 512)), [], "rows of 512 numbers, but the index takes 240 (pix) or 76 (fou). If its"),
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


def test_exported_codes_replace_only_codes_that_were_exported(cli, index_file, tmp_path):
    command = ["index", "mfeat", "--method", "lsh", "--bits", 16, "-o", index_file, "--export-codes"]
    np.save(tmp_path / "features.npy", np.eye(3, dtype=np.uint8))
    assert "did not write it" in cli(*command, tmp_path / "features.npy").stderr
    assert np.load(tmp_path / "features.npy").shape == (3, 3)
    assert hashbench.load_index(index_file).hasher.n_bits == 20

    assert cli(*command, tmp_path / "codes.npy").exit_code == 0
    assert np.load(tmp_path / "codes.npy").shape[1] == 2


PLUGIN = """
from pathlib import Path
import hashbench

class Mine(hashbench.Hasher):
    def _fit(self, views, labels, rng):
        self.planes_ = rng.standard_normal((views[self.view_].shape[1], self.n_bits))

    def _project(self, view, features):
        return features @ self.planes_ - float(Path(__file__).with_name("level.txt").read_text())
"""


@pytest.mark.parametrize(("name", "edited"), [("mine.py", PLUGIN.replace("_ -", "_ +")), ("level.txt", "9")])
def test_an_index_refuses_a_method_whose_source_or_files_have_changed(cli, mfeat, tmp_path, name, edited):
    (tmp_path / "mine.py").write_text(PLUGIN)
    (tmp_path / "level.txt").write_text("1")
    np.save(tmp_path / "q.npy", mfeat.views["fou"][:1])
    method = ["--method", f"{tmp_path}/mine.py:Mine"]
    assert cli("index", "mfeat", "--view", "fou", *method, "-o", tmp_path / "i.h5").exit_code == 0
    search = ["search", tmp_path / "i.h5", "--features", tmp_path / "q.npy", *method]
    assert cli(*search).exit_code == 0

    (tmp_path / name).write_text(edited)
    assert f"{name} has changed since Mine was trained" in cli(*search).stderr


class Contrary(hashbench.Hasher):
    def _fit(self, views, labels, rng):
        planes = rng.standard_normal((views[self.view_].shape[1], self.n_bits))
        self.functions_ = {self.view_: Affine(0 * planes)}
        self.role_functions_ = {
            "query": {self.view_: Affine(planes)},
            "database": {self.view_: Affine(-planes)},
        }


def test_queries_and_the_database_are_each_coded_in_their_role(mfeat, tmp_path):
    hashbench.save_index(hashbench.build_index(mfeat, Contrary(n_bits=16), views=["kar"]), tmp_path / "i.h5")
    index = hashbench.load_index(tmp_path / "i.h5", Contrary)
    database = mfeat.views["kar"][mfeat.splits["standard"].database]
    np.testing.assert_array_equal(index.encode(database), ~index.codes["kar"])


def test_vectors_are_refused_but_bits_of_any_number_are_indexed(cli, mfeat, tmp_path):
    command = ["index", "mfeat", "--view", "fou", "-o", tmp_path / "i.h5", "--method"]
    assert "an index holds binary codes" in cli(*command, "pq").stderr
    assert cli(*command, "sign").exit_code == 0
    assert hashbench.load_index(tmp_path / "i.h5").codes["fou"].shape[1] == 10


def test_an_item_that_lacks_the_hashed_view_is_never_found(mfeat):
    present = np.arange(mfeat.n_items) % 2 == 0
    dataset = replace(mfeat, splits={}, present={"fou": present})
    index = hashbench.build_index(dataset, hashbench.make_hasher("lsh"), views=["fou"])
    assert index.item_ids.tolist() == np.flatnonzero(present).tolist()


class Generated(RowSource):
    """400 MB that are never held."""

    shape, dtype = (200_000, 500), np.dtype(np.float32)

    def __getitem__(self, rows):
        return np.arange(self.shape[0], dtype=np.float32)[rows, None] - np.arange(500, dtype=np.float32)


def test_a_large_database_is_read_in_blocks_and_too_much_training_is_refused(monkeypatch):
    dataset = Dataset("generated", {"x": Generated()}, np.zeros((200_000, 0), dtype=bool), [])
    monkeypatch.setattr("hashbench.methods.fitting.memory_left", lambda: 10**8)
    with pytest.raises(hashbench.InputError, match="--param sample_size"):
        hashbench.build_index(dataset, hashbench.make_hasher("lsh", n_bits=8, sample_size=None))

    tracemalloc.start()
    index = hashbench.build_index(dataset, hashbench.make_hasher("lsh", n_bits=8, sample_size=100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (index.codes["x"].shape, peak < 10**8) == ((200_000, 1), True)


def test_one_small_search_loads_neither_numba_nor_the_catalogue(index_file, mfeat, tmp_path):
    np.save(tmp_path / "query.npy", mfeat.views["fou"][:1])
    program = (
        "import sys, hashbench.cli as c; c.main(standalone_mode=False); "
        "sys.exit('numba' in sys.modules or 'hashbench.datasets.catalogue' in sys.modules)"
    )
    search = ["search", index_file, "--features", tmp_path / "query.npy"]
    assert subprocess.run([sys.executable, "-c", program, *search], check=False).returncode == 0

"""Sets for nearest-neighbour search, absent views, and matrices that stay in their files."""

import h5py
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from hashbench.core.arrays import RowSource
from hashbench.core.errors import InputError
from hashbench.datasets import load_dataset, save_dataset
from hashbench.datasets.importing.reading import read_sources

RNG = np.random.default_rng(0)
BASE, QUERIES, LEARN = (RNG.integers(0, 256, (count, 128)).astype(np.float32) for count in (300, 8, 150))


def apart(queries, base, metric):
    return -queries @ base.T if metric == "inner-product" else cdist(queries, base, metric)


def nearest(metric="euclidean", base=BASE):
    return apart(QUERIES, base, metric).argsort(axis=1)[:, :10]


def read(*paths):
    return read_sources(paths, "mine").dataset


def assert_true_neighbours(dataset, expected):
    features, split = dataset.views["features"][:], dataset.splits["standard"]
    found = apart(features[split.query], features[split.database], dataset.distance).argsort(axis=1)[:, :10]
    assert np.array_equal(found, expected)
    assert np.array_equal(dataset.neighbours["standard"], expected)
    assert dataset.class_names == []


@pytest.fixture(params=["held", "left in the file"])
def is_left(request, monkeypatch):
    if request.param != "held":
        monkeypatch.setattr("hashbench.datasets.formats.file_rows.LEFT_IN_FILE_FROM_BYTES", 0)
        monkeypatch.setattr("hashbench.datasets.importing.matrices._LARGE", 0)
    return request.param != "held"


@pytest.mark.parametrize("metric", ["euclidean", "inner-product", "cosine"])
def test_ann_benchmarks(write, is_left, metric):
    distances = np.sort(apart(QUERIES, BASE, metric))[:, :10]
    dataset = read(write("a.hdf5", train=BASE, test=QUERIES, neighbors=nearest(metric), distances=distances))
    assert isinstance(dataset.views["features"], RowSource) == is_left
    assert_true_neighbours(load_dataset(save_dataset(dataset)), nearest(metric))


def stating(path, distance):
    with h5py.File(path, "r+") as file:
        file.attrs["distance"] = distance
    return path


@pytest.mark.parametrize(
    ("stated", "distance"), [("angular", "cosine"), (np.bytes_("dot"), "inner-product"), ("L2", "euclidean")]
)
def test_the_stated_distance_decides_where_all_give_one_order(write, stated, distance):
    base = BASE / np.linalg.norm(BASE, axis=1, keepdims=True)
    path = write("a.hdf5", train=base, test=QUERIES, neighbors=nearest("cosine"))
    assert load_dataset(save_dataset(read(stating(path, stated)))).distance == distance


def test_a_distance_may_be_stated_without_neighbours(write):
    assert read(write("a.npz", train=BASE, test=QUERIES, metric="cosine")).distance == "cosine"


@pytest.mark.parametrize("rank_of_zeros", [-1, 9])
def test_an_angular_set_with_rows_of_zeros(write, rank_of_zeros):
    base, queries = BASE * (np.arange(300) > 2)[:, None], QUERIES * (np.arange(8) > 0)[:, None]
    order = np.nan_to_num(cdist(queries, base, "cosine"), nan=rank_of_zeros).argsort(axis=1)[:, :10]
    assert read(write("a.hdf5", train=base, test=queries, neighbors=order)).distance == "cosine"


@pytest.mark.parametrize(
    "neighbours", [nearest(base=BASE[::-1]), nearest(base=BASE[:150]), nearest("inner-product")], ids=range(3)
)
def test_neighbours_of_another_base_or_distance_are_refused(write, cli, neighbours):
    path = stating(write("a.hdf5", train=BASE, test=QUERIES, neighbors=neighbours), "euclidean")
    assert "--no-neighbours" in cli("data", "import", path, "--name", "a").stderr
    cli("data", "import", path, "--name", "a", "--no-neighbours")
    assert (load_dataset("a").neighbours, load_dataset("a").distance) == ({}, "euclidean")


@pytest.mark.parametrize("suffix", [".fvecs", ".bvecs"])
def test_texmex(write, tmp_path, is_left, suffix):
    for name, values in {"base": BASE, "query": QUERIES, "learn": LEARN}.items():
        write(f"set/sift_{name}{suffix}", rows=values)
    write("set/sift_groundtruth.ivecs", rows=nearest())
    dataset = read(tmp_path / "set")
    assert_true_neighbours(dataset, nearest())
    assert np.array_equal(dataset.views["features"][dataset.splits["standard"].train], LEARN)
    write("set/sift_groundtruth.ivecs", rows=nearest() + 300)
    with pytest.raises(InputError, match="the database has 300 items"):
        read(tmp_path / "set")


@pytest.mark.parametrize("suffix", [".mat", ".npz"])
def test_neighbours_survive_an_export(write, cli, tmp_path, suffix):
    save_dataset(read(write("a.h5", train=BASE, test=QUERIES, neighbors=nearest())))
    assert cli("data", "export", "mine", tmp_path / f"out{suffix}").exit_code == 0
    assert_true_neighbours(read(tmp_path / f"out{suffix}"), nearest())


def test_a_row_of_nan_is_an_absent_view(write, cli, tmp_path, is_left):
    has_text, labels = np.arange(300) % 7 > 0, np.arange(300) % 3
    text = np.where(has_text[:, None], BASE[:, :4] / 7, np.nan)
    dataset = read(write("a.h5", I=BASE, T=text, L=labels, test_mask=np.arange(300) > 297))
    assert np.array_equal(dataset.views["text"][:], np.nan_to_num(text))
    save_dataset(dataset)
    cli("data", "export", "mine", tmp_path / "out.npz")
    for found in (dataset, read(tmp_path / "out.npz")):
        assert list(found.present) == ["text"]
        assert np.array_equal(found.present["text"], has_text)


@pytest.mark.parametrize(
    "values",
    [BASE, BASE.astype(">f8"), BASE / np.float64(7), BASE.astype(np.uint8), BASE * (BASE < 9)],
    ids=range(5),
)
def test_a_matrix_that_stays_in_its_file_imports_the_same(tmp_path, monkeypatch, same, values):
    np.save(tmp_path / "x.npy", values[:, :, None, None])
    np.save(tmp_path / "labels.npy", np.arange(300) % 3)
    monkeypatch.setattr("hashbench.datasets.importing.matrices._LARGE", 0)
    held = read(tmp_path)
    monkeypatch.setattr("hashbench.datasets.formats.file_rows.LEFT_IN_FILE_FROM_BYTES", 0)
    stored = load_dataset(save_dataset(read(tmp_path)))
    assert stored.fingerprint == held.fingerprint
    assert same(stored.views["x"], values)

import pickle
from dataclasses import replace

import h5py
import numpy as np
import pytest
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.datasets import Dataset, MissingDataset, Split, load_dataset, locate_dataset, save_dataset


def test_everything_survives_saving(small, same):
    attachments = {"text/vocabulary": np.array(["a", "über"]), "centres": np.eye(2)}
    save_dataset(replace(small, source="here", attachments=attachments))
    loaded = load_dataset("small")
    assert list(loaded.views) == ["text", "image"]
    assert sparse.issparse(loaded.views["text"])
    assert all(same(loaded.views[view], small.views[view]) for view in small.views)
    assert (loaded.class_names, loaded.item_ids, loaded.source) == (small.class_names, small.item_ids, "here")
    assert loaded.splits["standard"].query.tolist() == list(range(30, 40))
    assert loaded.attachments["text/vocabulary"].tolist() == ["a", "über"]
    assert loaded.fingerprint == small.fingerprint


@pytest.mark.parametrize("n_classes", [0, 1])
def test_labels_may_have_one_column_or_none(small, n_classes):
    save_dataset(
        replace(small, labels=small.labels[:, :n_classes], class_names=small.class_names[:n_classes])
    )
    assert np.array_equal(load_dataset("small").labels, small.labels[:, :n_classes])


def test_a_plain_h5py_file_opens(write):
    counts = np.full((3, 2), 200, dtype=np.uint8)
    loaded = load_dataset(write("own.h5", **{"views/image": counts, "labels": [7, 9, 7]}))
    assert (loaded.name, loaded.class_names) == ("own", ["7", "9"])
    assert (loaded.views["image"] @ loaded.views["image"].T)[0, 0] == 80_000


def test_the_fingerprint_follows_the_contents_not_the_attribute(small):
    path = save_dataset(small)
    with h5py.File(path, "r+") as file:
        assert file.attrs["fingerprint"].decode() == small.fingerprint
        file["views/image"][3, 2] += 1e-12
    assert load_dataset(path).fingerprint != small.fingerprint


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("views/image", np.where(np.eye(40, 5), np.nan, 1), "NaN or infinite values in 5 of 40 items"),
        ("views/image", np.ones((39, 5)), r"shape \(39, 5\).* 40 items"),
        ("views/text/data", lambda old: old * np.inf, "NaN or infinite"),
        ("views/text/indices", lambda old: old + 100, "damaged"),
        ("splits/standard/query", np.arange(27, 40), "3 of the 13 queries are also in the training set"),
        ("splits/standard/database", np.arange(32), "2 of the 10 queries are also in the database"),
        ("splits/standard/query", np.arange(31, 41), "rows are 0 to 39"),
        ("splits/standard/train", [1, 1, 2], "repeats 1 rows"),
        ("splits/standard/train", [1.5], "row numbers"),
        ("class_names", [b"a"], "1 class names"),
        ("views/image", h5py.ExternalLink("other.h5", "/"), "link to another file"),
    ],
)
def test_bad_contents_are_refused(small, name, value, message):
    path = save_dataset(small)
    with h5py.File(path, "r+") as file:
        value = value(file[name][()]) if callable(value) else value
        del file[name]
        file[name] = value
    with pytest.raises(InputError, match=f"small.h5: .*{message}"):
        load_dataset("small")


def test_a_later_format_is_refused(small):
    with h5py.File(save_dataset(small), "r+") as file:
        file.attrs["format_version"] = 4
    with pytest.raises(InputError, match="format version 4"):
        load_dataset("small")


def test_nothing_is_replaced_unasked_or_by_something_invalid(small):
    before = (path := save_dataset(small)).read_bytes()
    with pytest.raises(InputError, match="--replace"):
        save_dataset(small)
    rows = np.arange(40)
    with pytest.raises(InputError, match="overlaps"):
        save_dataset(replace(small, splits={"bad": Split(rows, rows, rows)}), replace=True)
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["../up", "a/b", "", ".hidden", "mfeat"])
def test_unfit_names_are_refused(small, name):
    with pytest.raises(InputError, match="name"):
        save_dataset(replace(small, name=name))


def test_locating(small, tmp_path):
    path = save_dataset(small)
    assert locate_dataset("Small") == locate_dataset("data/small.h5", relative_to=tmp_path) == path
    for name, message in [
        ("smal", "Did you mean 'small'"),
        ("wiki", "hashbench data fetch wiki"),
        ("NUS-WIDE", "hashbench data import FOLDER --name nus-wide"),
        ("gone.h5", "no such dataset file"),
    ]:
        with pytest.raises(MissingDataset, match=message):
            locate_dataset(name, fetch=True)


def test_mfeat_is_bundled_with_a_balanced_split_and_its_credit():
    mfeat = load_dataset("mfeat")
    assert mfeat.dimensions == {"fou": 76, "fac": 216, "kar": 64, "pix": 240, "zer": 47, "mor": 6}
    assert mfeat.views["mor"][0].tolist() == [1, 0, 0, 133.15, 1.3117, 1620.2]
    assert mfeat.labels[mfeat.splits["standard"].query].sum(axis=0).tolist() == [40] * 10
    assert mfeat.fingerprint == "c212bc322325777282161124112e016a"
    assert "Duin" in mfeat.citation


def test_absent_views_neighbours_and_no_labels_survive_saving(small):
    neighbours, present = np.arange(20).reshape(10, 2), np.arange(40) > 3
    parts = {"present": {"text": present}, "neighbours": {"standard": neighbours}}
    loaded = load_dataset(save_dataset(replace(small, labels=small.labels[:, :0], class_names=[], **parts)))
    assert np.array_equal(loaded.neighbours["standard"], neighbours)
    assert np.array_equal(loaded.complete(), present)
    assert loaded.complete(["image"]).all()
    with pytest.raises(InputError, match="positions are 0 to 29"):
        replace(small, neighbours={"standard": neighbours + 11}).validate()


@pytest.fixture
def large(monkeypatch):
    """Saved, and then left in the file as if memory were short."""
    features = np.random.default_rng(0).random((3000, 800), dtype=np.float32)
    dataset = Dataset("large", {"image": features}, np.ones((3000, 1), dtype=bool), ["all"])
    save_dataset(dataset)
    monkeypatch.setattr("hashbench.datasets.store.memory_limit", lambda: 2**24)
    return dataset


def test_a_view_past_memory_is_read_by_rows(large):
    loaded = load_dataset("large")
    view, features = pickle.loads(pickle.dumps(loaded.views["image"])), large.views["image"]
    assert len(pickle.dumps(view)) < 1000
    for rows in (slice(5, 900), slice(None, None, -7), [2999, 3, 3, -2, 700], 17, features[:, 0] > 0.9, []):
        assert np.array_equal(view[rows], features[rows])
    assert loaded.fingerprint == large.fingerprint
    assert np.array_equal(loaded.identities.views["image"].sketch, large.identities.views["image"].sketch)
    assert load_dataset(save_dataset(replace(loaded, name="copy"))).fingerprint == large.fingerprint


def test_a_worker_never_reads_a_file_that_replaced_the_one_loaded(large):
    view = load_dataset("large").views["image"]
    save_dataset(replace(large, views={"image": large.views["image"][:, :799]}), replace=True)
    assert np.array_equal(view[:2], large.views["image"][:2])
    with pytest.raises(InputError, match="replaced"):
        pickle.loads(pickle.dumps(view))


def test_very_many_classes_are_held_sparse_under_the_same_fingerprint():
    labels = np.arange(6000)[:, None] % 3000 == np.arange(3000)
    dataset = Dataset("faces", {"image": np.ones((6000, 2))}, labels, list(map(str, range(3000))))
    loaded = load_dataset(save_dataset(dataset))
    again = load_dataset(save_dataset(loaded, replace=True))
    assert sparse.issparse(loaded.labels)
    assert loaded.fingerprint == again.fingerprint == dataset.fingerprint


def test_of_two_imports_under_one_name_the_later_is_refused(small, monkeypatch):
    validate = Dataset.validate

    def with_a_rival(dataset):
        monkeypatch.setattr(Dataset, "validate", validate)
        save_dataset(replace(small, source="first"))

    monkeypatch.setattr(Dataset, "validate", with_a_rival)
    with pytest.raises(InputError, match="already exists"):
        save_dataset(small)
    assert load_dataset("small").source == "first"

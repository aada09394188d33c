from dataclasses import replace

import h5py
import numpy as np
import pytest
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.datasets import MissingDataset, Split, load_dataset, locate_dataset, save_dataset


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
        file.attrs["format_version"] = 2
    with pytest.raises(InputError, match="format version 2"):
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

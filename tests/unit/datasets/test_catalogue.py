import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest

from hashbench.datasets import Dataset, Split, load_dataset, save_dataset
from hashbench.datasets.catalogue import CATALOGUE, identify, name_views, pinned_release
from hashbench.datasets.importing.reading import read_sources
from hashbench.datasets.splits import resolve_split, split_warnings


def shaped_like(name, items=None, classes=None):
    entry = CATALOGUE[name]
    items, classes = items or entry.items, classes or entry.classes
    views = {view: np.broadcast_to(1.0, (items, size)) for view, size in entry.views.items()}
    return Dataset(name, views, np.arange(items)[:, None] % classes == np.arange(classes), ["c"] * classes)


@pytest.mark.parametrize(
    ("name", "split", "sizes"),
    [
        ("wiki", "thh", (2723, 143, 2723)),
        ("nus-wide", "thh", (5597, 1866, 179_114)),
        ("nus-wide", "hdmfh", (5000, 1000, 5000)),
        ("mirflickr", "hdmfh", (5000, 836, 5000)),
        ("pascal-voc", "hdmfh", (2808, 2841, 2808)),
        ("xmedia", "hdmfh", (800, 200, 800)),
        ("wiki", "unseen-database", (1500, 400, 966)),
        ("nus-wide", "unseen-database", (5000, 1000, 180_577)),
        ("mirflickr", "unseen-database", (5000, 836, 5000)),
        ("pascal-voc", "unseen-database", (2808, 841, 2000)),
        ("xmedia", "unseen-database", (400, 200, 400)),
    ],
)
def test_the_papers_splits(name, split, sizes):
    assert tuple(resolve_split(identify(shaped_like(name)), split, 0).sizes().values()) == sizes


def test_wikis_classes_are_shown_by_name_under_any_numbering(real_file):
    wiki = read_sources([real_file("wiki/wikiData.mat")], "wiki").dataset
    names = real_file("wiki/categories.list").read_text().split()
    assert identify(wiki).display_class_names == names
    assert identify(replace(wiki, labels=wiki.labels[:, ::-1])).display_class_names == names[::-1]


def test_a_stored_split_of_the_papers_sizes_is_the_papers():
    rows = np.arange(1000)
    standard = Split(rows[:800], rows[800:], rows[:800])
    assert (
        resolve_split(identify(replace(shaped_like("xmedia"), splits={"standard": standard})), "hdmfh", 5)
        is standard
    )


@pytest.mark.parametrize(
    ("dataset", "name", "cause"),
    [
        (shaped_like("xmedia", items=999), "xmedia-nonstandard", "999 items, not 1,000"),
        (shaped_like("xmedia", classes=19), "xmedia-nonstandard", "19 classes, not 20"),
        (
            replace(shaped_like("xmedia"), name="Pascal_VOC"),
            "pascal-voc-nonstandard",
            "not image (512), text (399)",
        ),
        (shaped_like("nus-wide"), "nus-wide-nonstandard", "other numbers of items in its classes"),
        (shaped_like("nus-wide", 195_834, 21), "nus-wide-21", "21 classes, not 10"),
    ],
)
def test_a_mismatch_is_shown_and_loses_the_name(dataset, name, cause):
    found = identify(dataset)
    assert (found.name, found.catalogue_name) == (name, None)
    assert cause in split_warnings(found, Split(*np.arange(3)[:, None]), [])[0]


def test_only_features_from_the_release_pass_for_it():
    unmarked = shaped_like("xmedia")
    assert identify(unmarked).name == "xmedia-nonstandard"
    marked = replace(unmarked, release="xmedia")
    assert identify(replace(marked, name="generated")).catalogue_name is None
    loaded = load_dataset(save_dataset(marked))
    assert loaded.catalogue_name == "xmedia"
    other = loaded.views | {"audio": np.random.default_rng(0).random((1000, 29))}
    assert load_dataset(save_dataset(replace(loaded, views=other), replace=True)).catalogue_name is None


def test_a_download_that_release_0_1_0_stored_still_passes():
    source = CATALOGUE["pascal-voc"].download.url
    with h5py.File(save_dataset(replace(shaped_like("pascal-voc"), source=source)), "r+") as file:
        file.attrs["format_version"] = 1
    assert load_dataset("pascal-voc").catalogue_name == "pascal-voc"


def test_the_pinned_file_is_known_by_its_checksum(real_file):
    assert pinned_release(real_file("wiki/wikiData.mat"), "Wiki") == "wiki"
    assert pinned_release(real_file("wiki/raw_features.mat"), "wiki") == ""


def test_wiki_is_known_by_its_values(real_file):
    wiki = read_sources([real_file("wiki/wikiData.mat")], "wiki").dataset
    save_dataset(replace(wiki, name="mine"))
    assert (load_dataset("mine").name, load_dataset("mine").catalogue_name) == ("mine", "wiki")
    single = {view: features.astype(np.float32) for view, features in wiki.views.items()}
    assert identify(replace(wiki, views=single)).catalogue_name == "wiki"
    rows = np.arange(2866)
    for change in [
        {"views": wiki.views | {"image": np.random.default_rng(0).random((2866, 128))}},
        {"views": wiki.views | {"text": wiki.views["text"][::-1]}},
        {"labels": wiki.labels[::-1]},
        {"splits": {"standard": Split(rows[693:], rows[:693], rows[693:])}},
    ]:
        assert identify(replace(wiki, **change)).name == "wiki-nonstandard"


def test_mnist_is_known_by_its_values_in_the_layout_that_keras_has(real_file, tmp_path):
    with np.load(real_file("mnist/mnist.npz")) as stored:
        squares = {name: stored[f"I_{name[2:4]}"].reshape(-1, 28, 28) for name in ("x_train", "x_test")}
        np.savez(tmp_path / "keras.npz", **squares, y_train=stored["L_tr"], y_test=stored["L_te"])
    mnist = identify(read_sources([tmp_path / "keras.npz"], "digits").dataset)
    assert (mnist.catalogue_name, mnist.dimensions) == ("mnist", {"image": 784})
    assert identify(replace(mnist, name="mnist", labels=mnist.labels[::-1])).name == "mnist-nonstandard"


def test_ccv_keeps_its_three_views_of_one_size_under_any_names(real_file):
    ccv = read_sources([real_file("ccv/CCV.mat")], "ccv").dataset
    assert identify(ccv).catalogue_name == "ccv"
    assert name_views(replace(ccv, views=dict(zip("abc", ccv.views.values(), strict=True)))) == {}


def test_the_script_lists_pascal_vocs_photos_of_one_class(real_file, tmp_path):
    script, listing = Path(__file__).parents[3] / "scripts/list_pascal_voc.py", tmp_path / "items.csv"
    subprocess.run([sys.executable, script, real_file("pascal/kit_labels.zip"), listing], check=True)
    lines = listing.read_text().splitlines()
    assert lines[:2] == ["image,text,labels,split", "000005.jpg,chair,chair,train"]
    assert Counter(line.rpartition(",")[2] for line in lines[1:]) == {"train": 2808, "query": 2841}

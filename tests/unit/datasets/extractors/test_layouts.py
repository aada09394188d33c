"""The layouts that `data extract` reads. Releases are generated to match their published layouts."""

import shutil

import numpy as np
import pytest

from hashbench.core.arrays import dense
from hashbench.datasets.importing.releases.mirflickr import CONCEPTS

EDGES = ["--image-features", "edge-histogram"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


@pytest.mark.parametrize("both", ["sky, water", "sky|water", "sky;water", "['sky', 'water']"])
def test_labels_are_read_as_import_reads_them(extract, list_items, both):
    one = "['plant life']" if "[" in both else "plant life"
    dataset = extract(list_items(labels=[both, one, both]), *EDGES)
    assert dataset.class_names == ["plant life", "sky", "water"]
    assert dataset.labels[0].tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("Photo,Caption,Label", []),
        ("file_name,description,class", []),
        ("a,b,c", ["--image-column", "a", "--text-column", "B", "--label-column", "c"]),
    ],
)
def test_columns_go_by_the_usual_names_or_by_options(extract, album, header, options):
    expected, items = extract(album, *EDGES).fingerprint, album / "items.csv"
    items.write_bytes(items.read_bytes().replace(b"image,text,labels", header.encode()))
    assert extract(items, *EDGES, *options).fingerprint == expected


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("a,text,labels", "no column `image`"),
        ("image,text,lables", "'lables' but no 'labels'"),
        ("image,caption,keywords", "--text-column caption or --text-column keywords"),
        ("image,text,splits", "split"),
    ],
)
def test_a_misnamed_column_is_not_dropped_in_silence(cli, album, header, message):
    items = album / "items.csv"
    items.write_bytes(items.read_bytes().replace(b"image,text,labels", header.encode()))
    result = cli("data", "extract", items, "--name", "album")
    assert (result.exit_code, message in result.stderr) == (2, True)


def listed(numbers, folder="img"):
    return "".join(f"{folder}/{n}.png {n % 2} {1 - n % 2} {int(n % 4 == 0)}\r\n" for n in numbers)


@pytest.mark.parametrize("folder", ["img", "./img", "/home/author/my data/img"])
def test_list_files_give_the_labels_and_the_split(extract, album, tmp_path, folder):
    for name, numbers in {"train": range(4), "test": range(12, 16), "database": range(12)}.items():
        write(tmp_path / f"lists/{name}.txt", listed(numbers, folder))
    dataset = extract(tmp_path / "lists", "--photos", album, *EDGES)

    assert [name.removeprefix("./") for name in dataset.item_ids] == [f"img/{n}.png" for n in range(16)]
    assert dataset.labels[3:5].tolist() == [[True, False, False], [False, True, True]]
    assert dataset.splits["standard"].sizes() == {"train": 4, "query": 4, "database": 12}


@pytest.mark.parametrize(
    ("both", "separator"), [("{} 1,2", ","), ("{} 1;2", ";"), ('{},"1,2"', ","), ('"{}","1","2"', " ")]
)
def test_several_class_numbers_on_a_line_are_several_labels(extract, album, both, separator):
    write(album / "all.txt", both.format("img/0.png") + "\nimg/1.png 2\nimg/2.png 1\n")
    dataset = extract(album / "all.txt", *EDGES, "--label-separator", separator)
    assert (dataset.class_names, dataset.labels.tolist()) == (["1", "2"], [[1, 1], [0, 1], [1, 0]])


@pytest.mark.parametrize("line", ['"img/{}.png","{}","{}"\n', 'img/{}.png,"{},{}"\n'])
def test_a_lists_numbers_may_be_in_quotation_marks(extract, album, line):
    write(album / "all.csv", line.format(0, 1, 0) + line.format(1, 0, 1) + line.format(2, 1, 1))
    assert extract(album / "all.csv", *EDGES).labels.tolist() == [[1, 0], [0, 1], [1, 1]]


@pytest.fixture
def photos_in(tmp_path, blotches):
    """Puts two photos in each of these folders, and returns the one that holds them all."""

    def make(*folders):
        for number, folder in enumerate(folders * 2):
            (tmp_path / "tree" / folder).mkdir(parents=True, exist_ok=True)
            blotches(number).save(tmp_path / "tree" / folder / f"{number}.png")
        return tmp_path / "tree"

    return make


def test_a_doubled_folder_of_a_part_is_no_class(extract, photos_in):
    folders = [f"{part}/{part}/{name}" for part in ("seg_train", "seg_test") for name in ("cat", "dog")]
    dataset = extract(photos_in(*folders), *EDGES)
    assert (dataset.class_names, len(dataset.splits["standard"].query)) == (["cat", "dog"], 4)


def test_train_may_be_a_class_with_folders_of_its_own(extract, photos_in):
    dataset = extract(photos_in("train/day", "train/night", "bus/day", "bus/night", "car/day"), *EDGES)
    assert (dataset.class_names, dataset.n_items) == (["bus", "car", "train"], 10)


@pytest.mark.parametrize(
    ("folders", "message"),
    [
        (["train", "test"], "no folder for each class"),
        (["train/cat", "train/dog", "val/images"], "Name the folders alike"),
        (["train/cat", "train/dog", "test/Cat", "test/Dog"], "Name the folders alike"),
    ],
)
def test_folders_that_give_the_queries_no_classes_are_refused(cli, photos_in, folders, message):
    result = cli("data", "extract", photos_in(*folders), "--name", "made", *EDGES)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_table_for_each_part_is_found_beside_its_photos(extract, photos_in):
    folder = photos_in("train", "test")
    write(folder / "train.csv", "image,label\ntrain/0.png,cat\ntrain/2.png,dog\n")
    write(folder / "test.csv", "image,label\ntest/1.png,cat\ntest/3.png,dog\n")
    dataset = extract(folder, *EDGES)
    assert (dataset.class_names, dataset.splits["standard"].query.tolist()) == (["cat", "dog"], [2, 3])


def test_one_list_of_class_numbers_has_no_split(extract, album):
    write(album / "all.txt", "".join(f"img/{n}.png {n % 3}\n" for n in range(6)))
    dataset = extract(album / "all.txt", *EDGES)
    assert (dataset.labels.argmax(axis=1).tolist(), dataset.splits) == ([0, 1, 2, 0, 1, 2], {})


@pytest.mark.parametrize(
    ("queries", "message"),
    [
        (listed([12]) + "img/13.png 0 1\n", "line 2 needs 3 labels"),
        (listed([12]) + "img/13.png\n", "line 2 is not a photo's path"),
        (listed([12]) + "img/12.png 1 1 1\n", "other labels"),
        (listed(range(12)), "--copies"),
    ],
)
def test_a_faulty_or_leaking_list_is_refused(cli, album, queries, message):
    write(album / "train.txt", listed(range(12)))
    write(album / "test.txt", queries)
    result = cli("data", "extract", album / "train.txt", album / "test.txt", "--name", "made", *EDGES)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_mirflickrs_two_zips_give_the_labelled_photos_that_have_a_common_tag(
    cli, extract, blotches, tmp_path
):
    for number in range(1, 25):
        tags = "rare" if number == 2 else f"sky\r\nown{number}\r\n" + "café\r\n" * (number > 3)
        write(tmp_path / f"photos/mirflickr/meta/tags/tags{number}.txt", tags)
        blotches(number).save(tmp_path / f"photos/mirflickr/im{number}.jpg")
    for concept in CONCEPTS:
        write(
            tmp_path / f"labels/{concept}.txt", "\n".join(map(str, range(2, 25))) if concept == "dog" else "5"
        )
    zips = [shutil.make_archive(tmp_path / name, "zip", tmp_path / name) for name in ("photos", "labels")]
    dataset = extract(*zips, *EDGES, "--text-features", "tags")

    assert dataset.item_ids == [f"im{number}.jpg" for number in range(3, 25)]
    assert dense(dataset.views["text"])[:2].tolist() == [[1, 0], [1, 1]]
    assert (dataset.class_names, dataset.labels.sum(axis=1)[:4].tolist()) == (CONCEPTS, [1, 1, 24, 1])
    cli("index", "made", "--method", "lsh", "-o", tmp_path / "i.h5")
    query = ["--image", tmp_path / "photos/mirflickr/im3.jpg", "--top", 1, "--sheet", tmp_path / "s.png"]
    assert cli("search", tmp_path / "i.h5", *query).stderr == ""  # it finds its photos within the zip


def test_a_voc_kit_gives_2007s_photos_with_difficult_objects_as_present(extract, blotches, tmp_path):
    for year, marks in {"2007": [1, -1, 0], "2012": [-1, 1, 1]}.items():
        root = tmp_path / f"VOCdevkit/VOC{year}"
        (root / "JPEGImages").mkdir(parents=True)
        for part, first in {"trainval": 1, "test": 4}.items():
            names = [f"{first + n:06}" if year == "2007" else f"2008_{first + n:06}" for n in range(3)]
            for number, name in enumerate(names):
                blotches(first + number).save(root / f"JPEGImages/{name}.jpg")
            for concept, sign in {"cat": 1, "dog": -1}.items():
                lines = [f"{name} {sign * mark:2}\n" for name, mark in zip(names, marks, strict=True)]
                write(root / f"ImageSets/Main/{concept}_{part}.txt", "".join(lines))
    dataset = extract(tmp_path / "VOCdevkit", *EDGES)

    assert (dataset.item_ids[-1], dataset.class_names, list(dataset.views)) == (
        "000006.jpg",
        ["cat", "dog"],
        ["image"],
    )
    np.testing.assert_array_equal(dataset.labels, [[1, 0], [0, 1], [1, 1]] * 2)
    assert dataset.splits["standard"].query.tolist() == [3, 4, 5]


def test_a_release_in_wikis_layout_keeps_its_split_and_leaks_nothing(extract, blotches, tmp_path):
    root, classes = tmp_path / "release", ["music", "art"]
    lines = []
    for number in range(8):
        category = classes[number % 2]
        (root / f"images/{category}").mkdir(parents=True, exist_ok=True)
        blotches(number).save(root / f"images/{category}/i{number}.jpg")
        body = "unseen" if number >= 6 else "rock & roll &amp; paint"
        write(root / f"texts/t-{number}.xml", f'<document cat="{category}"><text>{body}</text></document>')
        lines.append(f"t-{number}\ti{number}\t{number % 2 + 1}\n")
    write(root / "categories.list", "\n".join(classes))
    write(root / "trainset_txt_img_cat.list", "".join(lines[:6]))
    write(root / "testset_txt_img_cat.list", "".join(lines[6:]))
    dataset = extract(root)

    assert (dataset.class_names, dataset.item_ids[1]) == (classes, "art/i1.jpg")
    assert dataset.splits["standard"].query.tolist() == [6, 7]
    assert dataset.attachments["text/words"].tolist() == ["paint", "rock", "roll"]


def test_a_file_of_arrays_is_sent_to_import(cli, write):
    result = cli("data", "extract", write("a.mat", IAll=np.zeros((4, 3, 8, 8), "u1")), "--name", "a")
    assert "holds arrays" in result.stderr

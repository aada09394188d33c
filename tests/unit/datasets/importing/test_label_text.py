"""Labels that are written as text, through `hashbench data import` and `hashbench evaluate`."""

import json

import numpy as np
import pandas as pd
import pytest

from hashbench import evaluate, load_dataset

RNG = np.random.default_rng(0)
FEATURES, CLASSES = RNG.normal(size=(60, 5)).round(3), np.arange(60) % 4
CODES = RNG.random((60, 48)) < 0.3 + 0.4 * (np.arange(48) % 4 == CLASSES[:, None])
NAMES = [
    ["gate 1", "gate 2", "pier 1", "pier 2"],
    ["1 up", "2 up", "1 down", "2 down"],
    ["Paris, TX", "Waco, TX", "Troy, NY", "Utica, NY"],
    ["red oak", "red pine", "white oak", "white pine"],
    ["indie", "pop", "indie pop", "rock"],
    ["APAC", "EMEA", "NA", "SA"],
    ["sector 7 9", "sector 7 8", "sector 6 9", "yard"],
]


@pytest.fixture
def imported(cli):
    def run(*arguments):
        result = cli("data", "import", *arguments, "--name", "mine", "--replace")
        return result.stderr if result.exit_code else load_dataset("mine")

    return run


def as_lines(folder, labels):
    np.save(folder / "image.npy", FEATURES)
    (folder / "labels.txt").write_text("\n".join(labels))
    return folder / "image.npy", folder / "labels.txt"


def as_named_lines(folder, labels):
    features, lines = as_lines(folder, labels)
    return features, lines.rename(folder / "ann.txt"), "--labels", "ann"


def as_array(folder, labels):
    np.savez(folder / "a.npz", image=FEATURES, labels=labels)
    return [folder / "a.npz"]


def as_csv(folder, labels):
    pd.DataFrame(FEATURES).add_prefix("f").assign(label=labels).to_csv(folder / "a.csv", index=False)
    return [folder / "a.csv"]


def as_tsv(folder, labels):
    table = pd.DataFrame(FEATURES, index=[f"photo {row}" for row in range(60)]).assign(label=labels)
    table.to_csv(folder / "a.tsv", sep="\t", header=False)
    return folder / "a.tsv", "--label-column", "last"


@pytest.mark.parametrize("save", [as_lines, as_named_lines, as_array, as_csv, as_tsv])
@pytest.mark.parametrize("names", NAMES, ids=lambda names: names[2])
def test_a_class_name_stays_whole(imported, tmp_path, names, save):
    dataset = imported(*save(tmp_path, np.array(names)[CLASSES]))
    assert dataset.class_names == sorted(names)
    assert np.array(dataset.class_names)[dataset.labels.nonzero()[1]].tolist() == names * 15
    assert np.array_equal(*dataset.views.values(), FEATURES)


@pytest.mark.parametrize("names", [*NAMES, ["a|b", "a", "b|c", "d"]], ids=lambda names: names[2])
def test_evaluate_reads_them_alike(cli, tmp_path, names):
    folder = tmp_path / "codes"
    folder.mkdir()
    labels = [set(names[number].split("|")) for number in CLASSES]
    for side, rows in {"query": slice(12), "database": slice(12, None)}.items():
        np.save(folder / f"{side}_codes.npy", CODES[rows])
        (folder / f"{side}_labels.txt").write_text("\n".join(np.array(names)[CLASSES[rows]]))
    printed = json.loads(cli("evaluate", folder, "--json").stdout)
    assert printed["metrics"] == dict(evaluate(CODES[:12], CODES[12:], labels[:12], labels[12:]))


@pytest.mark.parametrize("line", ["{row}.jpg {label}", "img{row} {label}", "{row}.jpg,{label}"])
def test_a_file_of_labels_may_start_with_ids(imported, tmp_path, line):
    dataset = imported(
        *as_lines(tmp_path, [line.format(row=row, label=label) for row, label in enumerate(CLASSES)])
    )
    assert np.array_equal(dataset.labels.nonzero()[1], CLASSES)


@pytest.mark.parametrize("names", [["sky sea", "sky", "sea", "sea sky"], ["cat", "dog", "null", "Cat"]])
def test_every_doubt_has_an_option_that_settles_it(imported, tmp_path, names):
    source = as_csv(tmp_path, np.array(names)[CLASSES])
    assert "--label-separator none" in imported(*source)
    assert imported(*source, "--label-separator", "none").class_names == sorted(names)
    assert imported(*source, "--label-separator", " ").class_names == sorted(set(" ".join(names).split()))


@pytest.mark.parametrize("save", [as_array, as_csv, as_tsv])
@pytest.mark.parametrize("right", [True, False])
def test_a_range_of_values_is_one_class(imported, tmp_path, right, save):
    ranges = np.array(pd.cut(CLASSES + 0.5, range(5), right=right), dtype=str)
    assert np.array_equal(imported(*save(tmp_path, ranges)).labels.nonzero()[1], CLASSES)
    assert load_dataset("mine").class_names == ranges[:4].tolist()


def test_a_range_as_r_writes_it_is_one_class(imported, tmp_path):
    ranges = np.array(["[0,5]", "(5,10]", "(10,15]", "(15,20]"])
    assert imported(*as_csv(tmp_path, ranges[CLASSES])).class_names == sorted(ranges)


def test_labels_saved_with_a_decimal_comma_are_one_each(imported, tmp_path):
    table = pd.DataFrame(FEATURES).add_prefix("f").assign(label=CLASSES * 1.0)
    table.to_csv(tmp_path / "a.csv", sep=";", decimal=",", index=False)
    assert np.array_equal(imported(tmp_path / "a.csv").labels.nonzero()[1], CLASSES)


def test_the_parts_are_cut_alike(imported, tmp_path):
    folder = tmp_path / "parts"
    folder.mkdir()
    table = pd.DataFrame(FEATURES).add_prefix("f").assign(label=["sky", "sea"] * 25 + ["sky, sea"] * 10)
    table[:50].to_csv(folder / "train.csv", index=False)
    table[50:].to_csv(folder / "test.csv", index=False)
    assert imported(folder).class_names == ["sea", "sky"]


@pytest.mark.parametrize("word", ["path", "name", "index", "file", "target", "class", "split", "fold"])
def test_a_class_or_a_tag_may_have_a_usual_heading(imported, tmp_path, word):
    words, tags = ["sky", "tree", word, "dog"], RNG.poisson(0.4, (60, 4))
    pd.DataFrame(np.eye(4, dtype=int)[CLASSES], columns=words).to_csv(tmp_path / "labels.csv", index=False)
    pd.DataFrame(tags, columns=words).to_csv(tmp_path / "text.csv", index=False)
    dataset = imported(tmp_path / "text.csv", tmp_path / "labels.csv")
    assert dataset.class_names == words
    assert np.array_equal(dataset.views["text"], tags)


@pytest.mark.parametrize(("separator", "header"), [(",", ""), ("\t", ""), (";", "a;b;c;\n")])
def test_an_empty_last_column_is_not_passed_over(imported, tmp_path, separator, header):
    rows = np.c_[RNG.integers(4, size=(60, 2)), CLASSES]
    (path := tmp_path / "a.csv").write_text(
        header + "".join(f"{separator.join(map(str, row))}{separator}\n" for row in rows)
    )
    assert "--label-column 3" in imported(path, "--label-column", "last")
    assert np.array_equal(imported(path, "--label-column", 3).labels.nonzero()[1], CLASSES)

"""Which column is an id, a label or a feature, through `hashbench data import`."""

import shlex

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hashbench.datasets import load_dataset

RNG = np.random.default_rng(0)
NOISE, CLASSES, ORDER = RNG.normal(size=(60, 12)), np.repeat(np.arange(3), 20), RNG.permutation(60)
NAMES = np.array(["sky", "water", "dog"])
SETS = [sorted({int(number), row % 3}) for row, number in enumerate(CLASSES)]
SEVERAL = np.array([np.isin(range(3), numbers) for numbers in SETS])


def table(**columns):
    return pd.DataFrame(NOISE).add_prefix("f").assign(**columns)


@pytest.fixture
def imported(cli, tmp_path):
    """The dataset or, if it is refused, the message. A table is saved first."""

    def run(source, *options):
        if isinstance(source, pd.DataFrame):
            source.to_csv(source := tmp_path / "x.csv", index=False)
        result = cli("data", "import", source, "--name", "mine", "--replace", *options)
        assert result.exit_code in (0, 2)
        return result.stderr if result.exit_code else load_dataset("mine")

    return run


def features(dataset):
    (view,) = dataset.views.values()
    return view


def relevance(labels):
    return labels @ labels.T


@pytest.mark.parametrize(
    "spell",
    [
        lambda numbers: NAMES[numbers].tolist(),
        lambda numbers: tuple(NAMES[numbers].tolist()),
        lambda numbers: set(NAMES[numbers].tolist()),
        lambda numbers: list(NAMES[numbers]),
        lambda numbers: str(NAMES[numbers]),
        lambda numbers: "c(" + ", ".join(f'"{name}"' for name in NAMES[numbers]) + ")",
        lambda numbers: "{" + ",".join(NAMES[numbers]) + "}",
        lambda numbers: ", ".join(NAMES[numbers]),
        lambda numbers: "|".join(np.array(["plant life", "plant", "life"])[numbers]),
        lambda numbers: numbers,
        lambda numbers: list(np.array(numbers)),
        lambda numbers: str(np.array(numbers)),
        lambda numbers: " ".join(map(str, numbers)),
        lambda numbers: ",".join(map(str, numbers)),
        lambda numbers: str(np.isin(range(3), numbers) * 1.0),
        lambda numbers: np.isin(range(3), numbers).tolist(),
    ],
)
def test_several_labels_in_a_cell(imported, write, spell):
    cells = [str(spell(numbers)) for numbers in SETS]
    has_bare_commas = "sky, water" in cells  # which only a table's cell is cut at
    array = write("a.npz", X=NOISE, labels=cells), *(["--label-separator", ","] if has_bare_commas else [])
    for dataset in (imported(table(labels=cells)), imported(*array)):
        assert len(dataset.class_names) == 3
        assert np.array_equal(relevance(dataset.labels), relevance(SEVERAL))


@pytest.mark.parametrize("joiner", [" ", "/", " & ", "+"])
def test_labels_that_may_be_one_or_several_are_asked_about(imported, joiner):
    assert "may be one class or several" in imported(
        table(labels=[joiner.join(NAMES[each]) for each in SETS])
    )
    pairs = [joiner.join(np.delete(NAMES, number)) for number in CLASSES]  # no label ever stands alone
    assert "may be one class or several" in imported(table(labels=pairs))
    names = np.array([f"plant{joiner}life", "plant", f"night{joiner}sky"])
    assert imported(table(labels=names[CLASSES])).class_names == sorted(names)


@pytest.mark.parametrize("after", [{}, {"split": ["train", "test"] * 30}])
def test_a_column_of_no_labels(imported, after):
    assert "is empty for every item" in imported(table(label="", **after))


@pytest.mark.parametrize(
    "heading", ["photoId", "Flickr ID", "idx", "Unnamed: 0", "image_index", "label_idx", "classId"]
)
def test_a_column_that_is_headed_as_ids_or_labels_is_no_feature(imported, heading):
    values = 2 - CLASSES if heading in ("label_idx", "classId") else ORDER
    assert np.array_equal(features(imported(table(**{heading: values}, label=NAMES[CLASSES]))), NOISE)


@pytest.mark.parametrize("values", [ORDER, 10**9 + ORDER**3, 7 * CLASSES % 5, np.eye(3)[CLASSES]])
@pytest.mark.parametrize("form", ["table", "npz", "sparse"])
def test_ids_or_labels_among_features_are_refused_with_a_way_out(imported, write, same, values, form):
    matrix = np.c_[NOISE[:, :5], values, NOISE[:, 5:]]
    if form == "table":
        source = pd.DataFrame(matrix).add_prefix("c").assign(label=CLASSES)
    else:
        source = write("a.mat", X=sparse.csr_array(matrix) if form == "sparse" else matrix, labels=CLASSES)
    message = imported(source)
    assert f"column {'c5' if form == 'table' else 6}" in message
    assert same(features(imported(source, *shlex.split(message.rpartition("add:")[2]))), NOISE)
    assert same(features(imported(source, "--keep-column", 6)), matrix)


def test_a_feature_that_is_headed_like_an_id(imported):
    source = table(index=NOISE[:, 0], label=CLASSES)
    assert "--keep-column 13" in imported(source)
    assert features(imported(source, "--keep-column", 13)).shape == (60, 13)
    assert "no view has a column z" in imported(table(label=CLASSES), "--drop-column", "z")


@pytest.mark.parametrize(("separator", "typed"), [(",", ","), (" ", " "), (",", " ")])
def test_numpys_header_is_a_header(imported, tmp_path, separator, typed):
    header = typed.join(["id", *table().columns, "label"])
    np.savetxt(tmp_path / "x.txt", np.c_[ORDER, NOISE, CLASSES], delimiter=separator, header=header)
    assert np.array_equal(features(imported(tmp_path / "x.txt", "--label-column", "last")), NOISE)


@pytest.mark.parametrize("prefix", ["f", ""])
def test_columns_are_matched_by_heading(imported, tmp_path, prefix):
    (folder := tmp_path / "parts").mkdir()
    whole, labels = pd.DataFrame(NOISE).add_prefix(prefix), pd.get_dummies(NAMES[ORDER % 3])
    for name, frame in {"X": whole, "labels": labels}.items():
        frame[:40].to_csv(folder / f"{name}_train.csv", index=False)
        frame[40:][sorted(frame, reverse=name == "labels")].to_csv(folder / f"{name}_test.csv", index=False)
    dataset = imported(folder)
    assert np.array_equal(features(dataset), NOISE)
    assert np.array_equal(dataset.labels, labels)
    labels[40:].rename(columns={"dog": "cat"}).to_csv(folder / "labels_test.csv", index=False)
    assert "'cat' is not once in each" in imported(folder)


def test_files_that_are_sorted_differently_are_not_paired(imported, tmp_path):
    (folder := tmp_path / "views").mkdir()
    table(label=CLASSES).to_csv(folder / "image.csv", index=False)
    table(label=CLASSES)[::-1].to_csv(folder / "text.csv", index=False)
    assert "could be the labels, and they differ" in imported(folder)


def test_a_table_with_no_labels(imported):
    assert imported(table()).labels.shape == (60, 0)
    assert "--label-column last" in imported(table(kind=CLASSES))
    assert features(imported(table(kind=CLASSES), "--no-labels")).shape == (60, 13)


@pytest.mark.parametrize(
    ("cells", "limit"),
    [("1.23456789," * 1_640_000, "characters"), ("1," * 400_000, "columns")],
    ids=["long", "wide"],
)
def test_a_line_past_the_limits(imported, tmp_path, cells, limit):
    (tmp_path / "x.csv").write_text(cells)
    assert limit in imported(tmp_path / "x.csv").partition("limit of")[2]

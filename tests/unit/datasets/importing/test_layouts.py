"""Labs' own files, in the layouts that the field uses."""

import shlex
import zipfile

import numpy as np
import pytest
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.datasets import load_dataset, save_dataset
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.matrices import compact
from hashbench.datasets.importing.reading import read_sources

RNG = np.random.default_rng(0)
IMAGE, TEXT, CLASSES = RNG.random((40, 6)), RNG.random((40, 3)), np.arange(40) % 3
HOT = np.eye(3)[CLASSES]
TRAIN, QUERY = np.arange(30), np.arange(30, 40)


def read(*paths, **choices):
    return read_sources(paths, "mine", Choices(**choices)).dataset


def assert_whole(dataset, *, with_split):
    assert np.array_equal(np.hstack(list(dataset.views.values())), np.hstack([IMAGE, TEXT]))
    assert np.array_equal(dataset.labels, HOT)
    found = [
        {role: rows.tolist() for role, rows in split.by_role().items()} for split in dataset.splits.values()
    ]
    assert found == [{"train": [*TRAIN], "query": [*QUERY], "database": [*TRAIN]}] * with_split


@pytest.mark.parametrize("name", ["a.mat", "a.v73.mat", "a.npz", "a.h5"])
@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
@pytest.mark.parametrize(
    "names",
    [
        "I_tr T_tr L_tr I_te T_te L_te",
        "XDatabase YDatabase databaseL XTest YTest testL",
        "train_img train_txt train_lab test_img test_txt test_lab",
        "imageTrain textTrain trainlabel imageQuery textQuery querylabel",
        "Itr Ttr Ltr Ite Tte Lte",
    ],
)
def test_parts_under_their_usual_names(write, name, turn, names):
    matrices = [turn(matrix[rows]) for rows in (TRAIN, QUERY) for matrix in (IMAGE, TEXT, HOT)]
    dataset = read(write(name, **dict(zip(names.split(), matrices, strict=True))))
    assert list(dataset.views) == ["image", "text"]
    assert_whole(dataset, with_split=True)


@pytest.mark.parametrize(
    "labels",
    [CLASSES, CLASSES + 1.0, CLASSES[:, None], np.array(["a", "bb", "c"])[CLASSES], HOT, 2 * HOT - 1, HOT.T],
)
@pytest.mark.parametrize("name", ["a.mat", "a.npz"])
def test_labels_in_any_form(write, name, labels):
    assert_whole(read(write(name, X1=IMAGE, X2=TEXT, Y=labels)), with_split=False)


def test_a_file_for_each_variable_loose_or_in_a_folder_or_zip(write, tmp_path):
    paths = [write("set/a.mat", XAll=IMAGE), write("set/b.v73.mat", YAll=TEXT), tmp_path / "set/labels.npy"]
    np.save(paths[2], CLASSES)
    (tmp_path / "set/README.txt").write_text("These are my features.")
    with zipfile.ZipFile(tmp_path / "set.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in paths:
            archive.write(path, path.name)
        archive.writestr("__MACOSX/._a.mat", "junk")
    for sources in (paths, [tmp_path / "set"], [tmp_path / "set.zip"]):
        assert_whole(read(*sources), with_split=False)


def test_a_file_for_each_part(write):
    parts = {"test": QUERY, "train": TRAIN}
    paths = [
        write(f"{part}.npz", X=IMAGE[rows], Y=TEXT[rows], L=CLASSES[rows]) for part, rows in parts.items()
    ]
    assert_whole(read(*paths), with_split=True)


@pytest.mark.parametrize("name", ["a.mat", "a.v73.mat"])
@pytest.mark.parametrize(
    "split",
    [
        {"train_idx": TRAIN, "test_idx": QUERY},
        {"indexDatabase": TRAIN + 1.0, "indexQuery": QUERY + 1.0},
        {"test_mask": (np.arange(40) >= 30) * 1},
        {"queryIdx": QUERY + 1},
    ],
)
def test_a_struct_with_a_cell_of_views_and_row_numbers(write, cell, name, split):
    dataset = read(write(name, data={"X": cell(IMAGE.T, TEXT.T), "gnd": CLASSES + 1, **split}))
    assert_whole(dataset, with_split=True)


def test_a_long_cell_has_one_entry_for_each_item(write, cell):
    labels = cell(*[np.array([1, 2]) if row == 0 else np.array([row % 3 + 1]) for row in range(40)])
    dataset = read(write("a.mat", I=cell(*IMAGE), L=labels))
    assert np.array_equal(dataset.views["image"], IMAGE)
    assert dataset.labels[:2].tolist() == [[True, True, False], [False, True, False]]


@pytest.mark.parametrize(("train", "n_items"), [([7, 3, 3, 20], 44), ([7, 3, 20], 40)])
def test_training_items_within_the_database_are_stored_once(write, train, n_items):
    rows = {"tr": train, "te": QUERY, "db": TRAIN}
    variables = {f"{key}_{part}": m[rows[part]] for part in rows for key, m in [("I", IMAGE), ("L", HOT)]}
    dataset = read(write("a.mat", **variables))
    assert dataset.n_items == n_items
    for part, found in zip(rows, dataset.splits["standard"].by_role().values(), strict=True):
        assert np.array_equal(dataset.views["image"][found], IMAGE[rows[part]])


def test_a_graph_or_a_copy_of_the_labels_is_not_a_view(write):
    dataset = read(write("a.mat", I=IMAGE, T=TEXT, L=CLASSES, S=HOT @ HOT.T, onehot=HOT))
    assert_whole(dataset, with_split=False)


def test_a_square_view_follows_the_others_or_is_asked_about(write):
    square = RNG.random((40, 40))
    assert np.array_equal(read(write("a.mat", X1=square, X2=TEXT.T, Y=CLASSES)).views["x1"], square.T)
    with pytest.raises(InputError, match="--items rows or --items columns"):
        read(path := write("b.mat", X=square, Y=CLASSES))
    assert np.array_equal(read(path, items="columns").views["x"], square.T)


def test_the_options_that_an_ambiguous_file_prints_settle_it(write, cli):
    path = write("a.mat", foo=IMAGE, bar=TEXT, baz=CLASSES)
    refused = cli("data", "import", path, "--name", "mine")
    assert refused.exit_code == 2
    assert "foo  40 x 6" in refused.stderr
    cli("data", "import", path, "--name", "mine", *shlex.split(refused.stderr.rpartition("such as:")[2]))
    assert_whole(load_dataset("mine"), with_split=False)


def test_options_name_parts_and_row_numbers(write):
    path = write(
        "a.npz", a=IMAGE[:30], b=IMAGE[30:], c=TEXT[:30], d=TEXT[30:], e=CLASSES[:30], f=CLASSES[30:]
    )
    assert_whole(read(path, views={"image": "a,b", "text": "c,d"}, labels="e,f"), with_split=True)
    path = write("b.npz", I=IMAGE, L=CLASSES, held=[3, 4])
    assert read(path, query="held", index_base=1).splits["standard"].query.tolist() == [2, 3]


@pytest.mark.parametrize(
    ("variables", "choices", "message"),
    [
        ({"I": IMAGE, "L": CLASSES}, {"views": {"image": "J"}}, r"no usable variable 'J'.*\n  I  40 x 6"),
        ({"I": IMAGE, "T": TEXT[1:], "L": CLASSES}, {}, "labels for 40 items, but T is 39 x 3"),
        ({"X": IMAGE, "Y": (TEXT > 0.5) * 1}, {}, "Y may be text features or labels"),
        ({"X": IMAGE, "gnd": CLASSES, "labels": CLASSES[::-1]}, {}, "both gnd and labels"),
        ({"X": IMAGE, "labels": np.arange(40)}, {}, "no two items share a label"),
        ({"X": IMAGE, "L": CLASSES, "X_te": IMAGE, "L_te": CLASSES}, {}, "only the training items"),
        ({"X": IMAGE, "L": CLASSES, "test_idx": [3, 4]}, {}, "--index-base"),
        ({"X": IMAGE, "L": CLASSES, "test_idx": [0, 4], "train_idx": [4, 5]}, {}, "1 of the 2 queries"),
        ({"X": IMAGE, "L": CLASSES, "test_idx": [0, 41]}, {}, "row numbers, up to 40"),
        ({"I_tr": IMAGE, "I_te": TEXT, "L_tr": HOT, "L_te": HOT}, {}, "need the same columns"),
        ({"I_tr": IMAGE, "T_tr": TEXT, "I_te": IMAGE, "L_tr": HOT, "L_te": HOT}, {}, "not in the same parts"),
        ({"I": IMAGE, "T": TEXT.astype(object), "L": CLASSES}, {}, "T holds pickled"),
        ({"I": IMAGE, "T": RNG.random((40, 2, 2)), "L": CLASSES}, {}, "T is not a matrix"),
        ({"I": np.where(IMAGE > 0.99, np.nan, IMAGE), "L": CLASSES}, {}, "NaN"),
    ],
)
def test_doubtful_files_are_refused_with_the_cause(write, variables, choices, message):
    with pytest.raises(InputError, match=message):
        read(write("a.npz", **variables), **choices)


def test_a_dataset_file_imports_as_it_is(small):
    assert read(save_dataset(small)).fingerprint == small.fingerprint


@pytest.mark.parametrize("order", "CF")
def test_large_matrices_shrink_without_changing(order, same):
    counts = np.asarray(RNG.integers(0, 50, (2100, 2000)), dtype=float, order=order)
    tags, decimals = np.asarray(counts == 0, dtype=np.uint8, order=order), counts / 7
    assert (compact(counts).dtype, compact(decimals).dtype) == (np.float32, np.float64)
    assert sparse.issparse(compact(tags))
    assert all(same(compact(matrix), matrix) for matrix in (counts, tags, decimals))


def test_labs_are_labels_beside_tags(write):
    named = {"img_{}": IMAGE, "txt_{}": (TEXT > 0.5) * 1.0, "{}_labs": HOT}
    parts = {"train": TRAIN, "test": QUERY}
    dataset = read(write("a.npz", **{key.format(p): m[parts[p]] for p in parts for key, m in named.items()}))
    assert np.array_equal(dataset.labels, HOT)
    assert np.array_equal(dataset.views["text"], TEXT > 0.5)


def test_suggested_options_never_contradict_a_name_or_guess(write):
    with pytest.raises(InputError, match=r"--view text=txt --view image=img --labels ann$"):
        read(write("a.npz", txt=(TEXT > 0.5) * 1.0, img=IMAGE, ann=HOT))
    with pytest.raises(InputError, match=r"--view image=img --labels VARIABLE$"):
        read(write("a.npz", bow=(TEXT > 0.5) * 1.0, img=IMAGE, ann=HOT))


@pytest.mark.parametrize("copy", [HOT, HOT[:, ::-1].T, np.array(["c", "a", "b"])[CLASSES], CLASSES + 1])
def test_labels_that_are_stored_twice_and_agree(write, copy):
    assert_whole(read(write("a.npz", I=IMAGE, T=TEXT, gnd=CLASSES, labels=copy)), with_split=False)


def test_pooled_features_and_version_4(write):
    assert_whole(read(write("a.npz", I=IMAGE[:, :, None, None], T=TEXT[:, None], L=HOT)), with_split=False)
    assert_whole(read(write("a.v4.mat", I=IMAGE, T=TEXT, L=HOT)), with_split=False)


def test_raw_pixels_are_called_that(write):
    with pytest.raises(InputError, match=r"(?s)pixels.*data extract"):
        read(write("a.mat", IAll=np.zeros((40, 3, 8, 8), np.uint8), YAll=TEXT, LAll=HOT))

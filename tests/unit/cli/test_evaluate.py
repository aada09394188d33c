import json

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from hashbench.metrics import evaluate

NAMES = "query_codes", "database_codes", "query_labels", "database_labels"
CLASSES = np.arange(120) % 5
BITS = np.random.default_rng(0).random((120, 20)) < 0.2 + 0.6 * (np.arange(20) % 5 == CLASSES[:, None])
SIGNS = np.where(BITS, 1.0, -1.0)
ONE_HOT = np.eye(5)[CLASSES]
WORDS = np.array(["art", "biology", "music", "sport", "war"])[CLASSES]


def variables(codes=BITS, labels=CLASSES, names=NAMES):
    return dict(zip(names, (codes[:15], codes[15:], labels[:15], labels[15:]), strict=True))


def save(path, content):
    if path.suffix == ".mat":
        io.savemat(path, content)
    elif path.suffix == ".npz":
        np.savez(path, **content)
    else:
        with h5py.File(path, "w") as file:
            file.update(content)
    return path


def transposed(content, *names):
    return content | {name: content[name].T for name in names}


FILES = {
    "bool.npz": (variables(), ""),
    "text.npz": (variables(SIGNS.astype(np.float16), WORDS), ""),
    "outputs.npz": (variables(SIGNS * 0.7, ONE_HOT), "--threshold 0"),
    "packed.npz": (variables(np.packbits(BITS, axis=1)), "--packed-bits 20"),
    "logical, label rows.mat": (variables(BITS, CLASSES + 1.0), ""),
    "label columns.mat": (variables(SIGNS, CLASSES[:, None]), ""),
    "characters.mat": (variables(SIGNS, WORDS), ""),
    "cells.mat": (variables(SIGNS, WORDS.astype(object)), ""),
    "sparse.mat": (variables(sparse.csr_array(BITS * 1.0), sparse.csr_array(ONE_HOT)), ""),
    "codes as columns.mat": (transposed(variables(SIGNS, ONE_HOT), *NAMES[:2]), ""),
    "labels as columns.mat": (transposed(variables(SIGNS, 2 * ONE_HOT - 1), *NAMES[2:]), ""),
    "all as columns.mat": (transposed(variables(SIGNS, ONE_HOT), *NAMES), "--transpose"),
    "bytes.h5": (variables(BITS, WORDS.astype("S")), ""),
    "groups.h5": (
        variables(names=("test/B", "db/B", "test/L", "db/L")),
        "--query-codes test/B --database-codes db/B --query-labels test/L --database-labels db/L",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_of_file_gives_the_same_scores(cli, tmp_path, name):
    content, options = FILES[name]
    result = cli(
        "evaluate", save(tmp_path / name, content), "-m", "map", "-m", "mAP@10", "--json", *options.split()
    )
    assert result.exit_code == 0, result.stderr
    assert json.loads(result.stdout)["metrics"] == dict(evaluate(**variables(), metrics=["map", "map@10"]))


@pytest.mark.parametrize("shape", [(-1,), (-1, 1)])
@pytest.mark.parametrize("name", ["c.mat", "c.npz"])
def test_a_logical_vector_is_two_classes(cli, tmp_path, name, shape):
    result = cli("evaluate", save(tmp_path / name, variables(labels=(CLASSES < 2).reshape(shape))), "--json")
    assert json.loads(result.stdout)["metrics"] == dict(evaluate(**variables(labels=CLASSES < 2)))


def test_settings_reach_the_scorer_and_the_output(cli, tmp_path):
    settings = {"ties": "index", "ap_divisor": "min", "empty_queries": "skip"}
    options = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    command = "evaluate", save(tmp_path / "c.npz", variables()), "-m", "map@3", "--scope", 7, *options
    expected = evaluate(**variables(), metrics="map@3", scopes=[7], **settings)
    printed = json.loads(cli(*command, "--json").stdout)
    assert (printed["metrics"], printed["settings"]) == (dict(expected), settings)
    assert printed["curves"]["scope"]["recall"] == expected.scope_curve.recall.tolist()
    table = cli(*command).stdout
    assert "ties: index, ap_divisor: min, empty_queries: skip" in table
    assert f"{expected['map@3']:.4f}" in table
    assert f"{expected.scope_curve.precision[0]:.4f}" in table


def test_equal_codes_and_missing_labels_are_reported(cli, tmp_path):
    labels = ONE_HOT * (np.arange(120) < 118)[:, None]
    result = cli("evaluate", save(tmp_path / "c.npz", variables(BITS * 0, labels)), "--json")
    printed = json.loads(result.stdout)
    assert printed["metrics"] == printed["chance"]
    assert (printed["distinct_codes"], printed["unlabelled_database_items"]) == (1, 2)
    assert "one distinct code" in result.stderr
    assert "2 of 105 database items have no label" in result.stderr


@pytest.mark.parametrize("command", ["evaluate", "audit"])
@pytest.mark.parametrize(
    ("content", "options", "parts"),
    [
        (variables(SIGNS * 0.7), "", ["c.mat", "--threshold 0"]),
        (variables(SIGNS * (np.arange(20) > 0)), "", ["15 of 300 entries are 0"]),
        (variables(np.where(np.arange(20), SIGNS, np.nan)), "--threshold 0", ["15 of 300 entries are NaN"]),
        (variables(np.packbits(BITS, axis=1)), "", ["--packed-bits"]),
        (variables(names=("one", "two", "three", "four")), "", ["--query-codes", "two", "105 x 20"]),
        (variables() | {"query_codes": BITS[:15, :16]}, "", ["(15, 16)", "(105, 20)"]),
        (variables(labels=ONE_HOT[:-1]), "", ["(105, 20)", "(104, 5)"]),
        (variables(labels=ONE_HOT / 2), "", ["c.mat", "query_labels", "such as 0.5"]),
        (variables(BITS[:, :, None].repeat(2, axis=2)), "", ["(15, 20, 2)"]),
        (variables(), "--metric mrr", ["unknown metric"]),
        (variables(), "--threshold nan", ["finite"]),
    ],
)
def test_bad_input(cli, tmp_path, command, content, options, parts):
    result = cli(command, save(tmp_path / "c.mat", content), *options.split())
    assert (result.exit_code, result.stdout) == (2, "")
    for part in parts:
        assert part in result.stderr


def scores(cli, *arguments):
    result = cli("evaluate", *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


PLAIN = dict(evaluate(**variables()))


@pytest.mark.parametrize(
    "names",
    [
        "test_hash database_hash test_label database_label",
        "qB rB qL rL",
        "tst_binary trn_binary tst_label trn_label",
        "B_te B_tr L_te L_tr",
        "Bte Bdb Lte Ldb",
        "query_code retrieval_code query_targets retrieval_targets",
        "testcodes traincodes y_test y_train",
        "queryB galleryB queryL galleryL",
        "test/codes db/codes test/labels db/labels",
        "val_hash_20bit train_hash_20bit val_labels train_labels",
    ],
)
def test_the_usual_names(cli, tmp_path, names):
    others = {
        "class_names": np.arange(5),
        "test_ids": np.arange(15),
        "I_te": np.ones((15, 3)),
        "I_db": np.ones((105, 3)),
    }
    assert scores(cli, save(tmp_path / "c.h5", variables(names=names.split()) | others))["metrics"] == PLAIN


def test_the_database_is_preferred_to_the_training_set_and_keeps_its_own_labels(cli, tmp_path):
    content = variables(names=("B_te", "B_db", "L_te", "L_db")) | {"B_tr": ~BITS[15:], "L_tr": CLASSES[:105]}
    assert scores(cli, save(tmp_path / "c.npz", content))["metrics"] == PLAIN
    del content["L_db"]
    assert "the labels of B_db" in cli("evaluate", save(tmp_path / "c.npz", content)).stderr


@pytest.mark.parametrize(
    "names",
    [
        "q_img r_txt q_l r_l q_txt r_img",
        "Qi Dt query_L retrieval_L Qt Di",
        "qBX rBY qL rL qBY rBX",
        "BxTest ByTrain L_te L_tr ByTest BxTrain",
    ],
)
def test_both_directions_are_scored(cli, tmp_path, names):
    names, noisy = names.split(), BITS ^ (np.random.default_rng(1).random(BITS.shape) < 0.2)
    path = save(tmp_path / "c.mat", variables(names=names[:4]) | {names[4]: noisy[:15], names[5]: noisy[15:]})
    tasks = scores(cli, path)["tasks"]
    assert {name: task["metrics"] for name, task in tasks.items()} == {
        "image->text": PLAIN,
        "text->image": dict(evaluate(**variables(noisy))),
    }
    assert scores(cli, path, "--query-codes", names[0])["metrics"] == PLAIN
    assert "text->image" in cli("audit", path).stdout


def test_a_table_of_codes_may_hold_their_labels(cli, tmp_path):
    for name, rows in {"query": slice(15), "database": slice(15, None)}.items():
        table = pd.DataFrame(BITS[rows] * 1).add_prefix("bit").assign(label=WORDS[rows])
        table.to_csv(tmp_path / f"{name}.csv")
    assert scores(cli, tmp_path / "query.csv", tmp_path / "database.csv")["metrics"] == PLAIN


def test_several_candidates_are_not_guessed_between(cli, tmp_path):
    content = variables(names=("test_hash", "db_hash", "L_te", "L_db"))
    content |= {"test_hash_best": BITS[:15]}
    assert "any of " in cli("evaluate", save(tmp_path / "c.npz", content)).stderr


WRITERS = {
    ".npy": np.save,
    ".txt": np.savetxt,
    ".csv": lambda path, values: np.savetxt(path, values, "%d", ","),
    ".dat": lambda path, values: np.savetxt(path, values, "%d", ""),  # strings of bits
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_folder_or_a_file_for_each_array(cli, tmp_path, suffix):
    folder = tmp_path / "codes"
    folder.mkdir()
    files = [
        folder / f"{name}{suffix}" for name in ("test_hash", "database_hash", "test_label", "database_label")
    ]
    for file, values in zip(files, variables().values(), strict=True):
        WRITERS[suffix](file, values)
    assert scores(cli, folder)["metrics"] == scores(cli, *files[::-1])["metrics"] == PLAIN
    renamed = [file.rename(folder / f"{letter}{suffix}") for file, letter in zip(files, "efgk", strict=True)]
    options = [f"--{name.replace('_', '-')}={file}" for name, file in zip(NAMES, renamed, strict=True)]
    assert scores(cli, *options)["metrics"] == PLAIN


def test_tables_are_matched_by_heading_and_by_id(cli, tmp_path):
    folder = tmp_path / "codes"
    folder.mkdir()
    for name, values in variables(BITS * 1, ONE_HOT).items():
        table = pd.DataFrame(values).add_prefix("c").rename(index="item{}".format).rename_axis("id")
        (table.iloc[:, ::-1] if "query" in name else table).to_csv(folder / f"{name}.csv")
    assert scores(cli, folder)["metrics"] == PLAIN
    table[::-1].to_csv(folder / "database_labels.csv")
    assert "another order" in cli("evaluate", folder).stderr


@pytest.mark.parametrize("command", ["evaluate", "audit"])
def test_codes_that_find_themselves(cli, tmp_path, command):
    codes = np.random.default_rng(0).random((120, 64)) < 0.5
    path = save(tmp_path / "c.npz", dict(zip(NAMES, (codes, codes, CLASSES, CLASSES), strict=True)))

    def run(*options):
        return cli(command, path, "-m", "precision@1", *options)

    assert run().exit_code == 2
    assert "--copies drop" in run().stderr
    assert "1.0000" in run("--copies", "keep").stdout
    assert "were kept" in run("--copies", "keep").stdout
    distances = (codes[:, None] != codes).sum(axis=2) + 99 * np.eye(120)
    is_nearest = distances == distances.min(axis=1, keepdims=True)
    precision = (is_nearest & (CLASSES[:, None] == CLASSES)).sum(axis=1) / is_nearest.sum(axis=1)
    assert f"{precision.mean():.4f}" in run("--copies", "drop").stdout


def test_a_code_for_each_class_is_not_taken_for_copies(cli, tmp_path):
    assert scores(cli, save(tmp_path / "c.npz", variables(BITS[CLASSES])))["metrics"]["map"] == pytest.approx(
        1
    )


def test_signed_and_unsigned_bytes_are_not_mixed(cli, tmp_path):
    packed = np.packbits(BITS, axis=1)
    offset = (packed.astype(int) - 128).astype(np.int8)
    assert scores(cli, save(tmp_path / "c.npz", variables(offset)), "--packed-bits", 20)["metrics"] == PLAIN
    for signed in (offset, offset.astype(float), packed.view(np.int8)):
        path = save(tmp_path / "c.npz", variables(packed) | {"database_codes": signed[15:]})
        assert "database_codes holds signed bytes" in cli("evaluate", path, "--packed-bits", 20).stderr


@pytest.mark.parametrize("name", ["c.npz", "c.mat"])
def test_codes_packed_in_words(cli, tmp_path, name):
    words = np.packbits(np.pad(BITS, ((0, 0), (44, 0))), axis=1).view(np.uint64)
    for form in (words, words.ravel(), words.view(np.int64), words.view(np.uint32)):
        path = save(tmp_path / name, variables(form))
        assert scores(cli, path, "--packed-bits", 64)["metrics"] == PLAIN
    advice = cli("evaluate", save(tmp_path / name, variables(words))).stderr
    assert "--packed-bits 64" in advice
    assert "threshold" not in advice


def test_the_published_score_of_csq_on_hmdb51(cli, real_file):
    folder = real_file("codes/hmdb51/test_hash.npy").parent
    assert f"{scores(cli, folder, '--threshold', 0, '-m', 'map@70')['metrics']['map@70']:.4f}" == "0.5767"

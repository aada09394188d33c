import json

import h5py
import numpy as np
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
        (variables(names=("qB", "rB", "qL", "rL")), "", ["--query-codes", "rB", "105 x 20"]),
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

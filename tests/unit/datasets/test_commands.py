"""hashbench data list, info, import and export."""

import json
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter

import h5py
import numpy as np
import pytest
from scipy.io import loadmat

from hashbench.core.files import data_folder
from hashbench.datasets import Split, library, load_dataset, save_dataset
from hashbench.datasets.library import present_datasets
from hashbench.datasets.split_specs import DrawnSplit
from hashbench.datasets.splits import resolve_split


def test_info_reports_what_bears_on_scores(small, cli):
    image, labels = small.views["image"].copy(), small.labels.copy()
    image[30], image[:2], labels[0] = image[9], 0, False
    save_dataset(replace(small, views={"image": image}, labels=labels))
    facts = json.loads(cli("data", "info", "small", "--json").stdout)
    assert (facts["items"], facts["classes"], facts["views"]) == (40, 4, {"image": 5})
    assert facts["splits"] == {"standard": {"train": 30, "query": 10, "database": 30}}
    assert list(facts["class_sizes"].values()) == [9, 10, 10, 10]
    assert (facts["unlabelled_items"], facts["zero_rows"]) == (1, {"image": 2})
    assert facts["duplicate_queries"] == {"standard": {"image": 1}}
    assert "duplicate in the database: 1 in image" in cli("data", "info", "small").stdout


def test_list_shows_each_status_and_how_to_get_the_rest(small, cli):
    save_dataset(small)
    save_dataset(replace(small, name="xmedia"))
    (data_folder() / "broken.h5").write_text("no")
    output = cli("data", "list").stdout
    statuses = dict(line.split()[:2] for line in output.split("\n\n")[0].splitlines())
    expected = {
        "mfeat": "bundled",
        "small": "present",
        "xmedia": "mismatch",
        "broken": "unreadable",
        "wiki": "missing",
    }
    assert expected.items() <= statuses.items()
    assert "hashbench data fetch wiki" in output


def test_import_says_what_it_understood_and_replaces_only_when_told(write, cli):
    path = write("a.mat", X=np.arange(60.0).reshape(5, 12), gnd=np.arange(12) % 2, note="hello")
    output = cli("data", "import", path, "--name", "mine").stdout
    assert "from X (items as columns)" in output
    assert "Not used: note." in output
    refused = cli("data", "import", path, "--name", "mine", "--view", "image=X")
    assert (refused.exit_code, list(load_dataset("mine").views)) == (2, ["x"])
    cli("data", "import", path, "--name", "mine", "--view", "image=X", "--replace")
    assert list(load_dataset("mine").views) == ["image"]


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_an_import_killed_while_writing_harms_nothing(small, write):
    before = save_dataset(small).read_bytes()
    path = write("a.npz", X=np.eye(12, 3), labels=np.arange(12) % 2)
    script = (
        "import os, signal, h5py; from hashbench.cli import main\n"
        "h5py.Group.create_dataset = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)\n"
        "main()"
    )
    for name in ("small", "new"):
        arguments = ["data", "import", path, "--name", name, "--replace"]
        assert subprocess.run([sys.executable, "-c", script, *arguments]).returncode == -signal.SIGKILL
    assert list(present_datasets()) == ["mfeat", "small"]
    assert present_datasets()["small"].read_bytes() == before


@pytest.mark.parametrize("suffix", [".mat", ".npz"])
@pytest.mark.parametrize("database", [range(30), range(20, 30), range(29, -1, -1)])
def test_an_export_imports_back(small, cli, tmp_path, same, suffix, database):
    views = small.views | {"y": small.views["image"][:, :2], "test set": small.views["image"][:, :1]}
    split = Split(np.arange(20), np.arange(39, 29, -1), np.array(database))
    save_dataset(replace(small, views=views, splits={"standard": split}))
    assert cli("data", "export", "small", tmp_path / f"out{suffix}").exit_code == 0
    assert cli("data", "import", tmp_path / f"out{suffix}", "--name", "back").exit_code == 0
    back = load_dataset("back")
    assert (list(back.views), back.class_names, back.n_items) == (list(views), small.class_names, 40)
    for role, rows in back.splits["standard"].by_role().items():
        original = getattr(split, role)
        assert all(same(back.views[view][rows], views[view][original]) for view in views)
        assert same(back.labels[rows], small.labels[original])
        assert [back.item_ids[row] for row in rows] == [small.item_ids[row] for row in original]


def test_export_gives_the_split_that_a_config_draws(small, cli, tmp_path, same):
    save_dataset(small)
    config, out = tmp_path / "c.yaml", tmp_path / "seed3.mat"
    config.write_text(
        "dataset: small\nsplit: {query: 5, train: 9, database: rest}\nbits: 8\nmethods: [random]\n"
    )
    assert "seed 3" in cli("data", "export", "--config", config, "--seed", 3, out).stdout
    split, saved = resolve_split(small, DrawnSplit(query=5, train=9, database="rest"), 3), loadmat(out)
    assert same(saved["I_te"], small.views["image"][split.query])
    assert same(saved["rows_db"].ravel(), split.database + 1)
    assert "--replace" in cli("data", "export", "small", out).stderr
    assert ".mat or .npz" in cli("data", "export", "small", tmp_path / "out.csv").stderr


def test_export_replaces_only_its_own_file(small, cli, write, tmp_path):
    save_dataset(small)
    before = (features := write("features.npz", X=np.eye(3))).read_bytes()
    assert "did not write it" in cli("data", "export", "small", features, "--replace").stderr
    assert features.read_bytes() == before
    for _ in range(2):
        assert cli("data", "export", "small", tmp_path / "out.npz", "--replace").exit_code == 0


@pytest.mark.parametrize("step", ["Dataset.__getitem__", "Group.create_dataset"])
def test_ctrl_c_keeps_the_old_dataset_though_h5py_swallows_it(small, cli, write, monkeypatch, step):
    before, path = (
        save_dataset(small).read_bytes(),
        write("a.h5", X=np.eye(12, 3) / 2, labels=np.arange(12) % 2),
    )
    original = attrgetter(step)(h5py)

    def interrupted(*arguments, **options):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        return original(*arguments, **options)

    monkeypatch.setattr(f"h5py.{step}", interrupted)
    assert cli("data", "import", path, "--name", "small", "--replace").exit_code
    assert [file.read_bytes() for file in data_folder().iterdir()] == [before]


def test_of_two_imports_under_one_name_the_later_is_refused(small, cli, write, monkeypatch):
    path, write_dataset = write("a.npz", X=np.eye(12, 3) / 2, labels=np.arange(12) % 2), library.write_dataset
    command = [sys.executable, "-m", "hashbench", "data", "import", path, "--name", "small"]
    others = []

    def write_beside_another_import(*arguments):
        others.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        others[0].stderr.readline()  # that it waits, or nothing once it has ended
        write_dataset(*arguments)

    monkeypatch.setattr(library, "write_dataset", write_beside_another_import)
    save_dataset(small)
    assert "already exists" in others[0].communicate()[1]
    assert load_dataset("small").fingerprint == small.fingerprint


def test_import_refuses_copied_queries_until_told_what_to_do(cli, write):
    image, labels = np.random.default_rng(0).normal(size=(80, 6)), np.arange(80) % 4
    path = write("a.npz", I_tr=image, L_tr=labels, I_te=image[:20], L_te=labels[:20])
    assert "--copies drop" in cli("data", "import", path, "--name", "mine").stderr
    cli("data", "import", path, "--name", "mine", "--copies", "drop")
    assert load_dataset("mine").splits["standard"].sizes() == {"train": 60, "query": 20, "database": 60}

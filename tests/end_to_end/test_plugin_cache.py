"""A cached result holds for just as long as all that its trial really used stays the same."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from textwrap import indent

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hashbench
from hashbench.experiment import runner
from hashbench.experiment.cache import Cache
from hashbench.experiment.config.loading import load_experiment
from hashbench.experiment.plan import make_plan
from hashbench.experiment.trial import Trial
from hashbench.methods.registry import locate_method
from hashbench.plugins.fingerprint import library_version

PLUGIN = """
import functools, importlib, importlib.util, os, runpy, sqlite3, subprocess, sys, tempfile
from pathlib import Path
import numpy as np
from hashbench import Hasher

HERE = Path(__file__).parent
{top}

class Mine(Hasher):
    source: str = ""

    def _fit(self, views, labels, rng):
{fit}
        self.planes_ = scale * rng.normal(size=(views[self.view_].shape[1], self.n_bits))

    def _project(self, view, features):
        return features @ self.planes_
"""
BY_LOCATION = """spec = importlib.util.spec_from_file_location("anything", HERE / "helper.py")
module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
scale = module.SCALE"""
BY_PROGRAM = """code = "import glob; print(open(glob.glob('d*/s*')[0]).read())"
scale = float(subprocess.check_output([sys.executable, "-S", "-c", code], cwd=HERE))"""
CONFIG = "{dataset: toy, bits: 8, views: image, methods: [mine.py:Mine], report: {figures: []}}"
ONCE = "@functools.cache\ndef once():\n    return float((HERE / 'scale.txt').read_text())"
H5PY = (
    "import h5py\nwith h5py.File(HERE / ('scale' + os.extsep + 'h5')) as file:\n    scale = file['scale'][()]"
)

# What the plugin does at its top and in its fit, and the file that this reads.
WAYS = {
    "import in the fit": ("", "from helper import SCALE as scale", "helper.py"),
    "import_module": ("", "scale = importlib.import_module('hel' + 'per').SCALE", "helper.py"),
    "import_module at the top": (
        "helper = importlib.import_module('helper')",
        "scale = helper.SCALE",
        "helper.py",
    ),
    "folder with no __init__": ("", "from tools.deep import SCALE as scale", "tools/deep.py"),
    "file location": ("", BY_LOCATION, "helper.py"),
    "runpy": ("", "scale = runpy.run_path(str(HERE / 'helper.py'))['SCALE']", "helper.py"),
    "read at the top": ("SCALE = np.load(HERE / 'scale.npy')", "scale = SCALE", "scale.npy"),
    "read by an earlier trial": (ONCE, "scale = once()", "scale.txt"),
    "read from above its folder": ("", "scale = np.loadtxt(HERE / '../above.txt')", "../above.txt"),
    "read in C": ("", H5PY, "scale.h5"),
    "read in C from above its folder": (
        "import h5py",
        "with h5py.File(HERE / '../above.h5') as file:\n    scale = file['scale'][()]",
        "../above.h5",
    ),
    "read in C, with its folder in another string": (
        "import h5py\nROOT = '../store'",
        "with h5py.File(os.path.join(HERE, ROOT, 'far.h5')) as file:\n    scale = file['scale'][()]",
        "../store/far.h5",
    ),
    "read by a program": ("", BY_PROGRAM, "deep/scale.txt"),
}


def write_scale(path, scale):
    """Both scales take as many bytes, and are written within a second, which outwits Python's own cache."""
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".npy":
        np.save(path, scale)
    elif path.suffix == ".h5":
        with h5py.File(path, "w") as file:
            file["scale"] = scale
    else:
        path.write_text(f"SCALE = {scale}" if path.suffix == ".py" else str(scale))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project/code").mkdir(parents=True)
    return tmp_path / "project/code"


def write_plugin(folder, top, fit):
    (folder / "mine.py").write_text(PLUGIN.format(top=top, fit=indent(fit, " " * 8)))
    return f"{folder}/mine.py:Mine"


def collapsed(results):
    """For each trial, whether it ran with a scale of 0."""
    assert not results.failed, results.cells["reason"].tolist()
    return (results.cells["distinct_codes"] == 1).tolist()


@pytest.mark.parametrize("way", WAYS)
def test_a_change_to_what_a_plugin_used_retrains_it_wherever_it_is(way, folder, run, trained, tmp_path):
    top, fit, used = WAYS[way]
    write_scale(folder / used, 1)
    assert collapsed(run(methods=write_plugin(folder, top, fit), seeds=[0, 1])) == [False, False]
    copy = shutil.copytree(folder.parent, tmp_path / "elsewhere") / "code"
    (copy / "notes.md").write_text("")
    trained.clear()
    run(methods=f"{copy}/mine.py:Mine", seeds=[0, 1])
    assert trained == []

    write_scale(copy / used, 0)
    assert collapsed(run(methods=f"{copy}/mine.py:Mine", seeds=[0, 1])) == [True, True]


@pytest.mark.parametrize(
    "fit",
    [
        "scale = 1 - (HERE / 'new.txt').exists()",
        "try:\n    from new import SCALE as scale\nexcept ImportError:\n    scale = 1",
        'scale = 1 - (HERE / f\'{"wen"[::-1]}.{"txt"}\').exists()',
        "scale = 1 - len(list(HERE.glob('*.txt')))",
        "try:\n    scale = float((HERE / 'new.txt').read_text())\nexcept OSError:\n    scale = 1",
    ],
)
def test_a_file_that_a_plugin_looked_for_in_vain_counts(fit, folder, run, trained):
    name = write_plugin(folder, "", fit)
    assert collapsed(run(methods=name)) == [False]
    write_scale(folder / ("new.py" if "import" in fit else "new.txt"), 0)
    assert collapsed(run(methods=name)) == [True]


def test_a_file_that_a_parameter_names_counts_though_it_is_never_seen_to_be_opened(folder, run, trained):
    name = write_plugin(folder, "", "scale = os.path.getsize(self.source)")
    for content in ("1", ""):
        (folder / "size").write_text(content)
        assert collapsed(run(methods=[{"name": name, "params": {"source": f"{folder}/size"}}])) == [
            not content
        ]


@pytest.fixture
def work(folder, monkeypatch):
    """The working folder, which is apart from the plugin's."""
    (work := folder.with_name("work")).mkdir()
    monkeypatch.chdir(work)
    return work


READS = {
    "scale.txt": "scale = np.loadtxt('scale.txt')",
    "data/scale.npy": "scale = np.load(Path.cwd() / 'data' / 'scale.npy')",
    "../common/scale.txt": "scale = np.loadtxt('../com' + 'mon/' + 'scale.txt')",
    ".hidden/scale.txt": "scale = np.loadtxt(os.path.join('.hidden', 'scale.txt'))",
    "scale.h5": H5PY.replace("HERE / ", ""),
    "../lib/helper.py": "sys.path.append('../lib')\nfrom helper import SCALE as scale",
    "lib/helper.py": "sys.path.append('lib')\nfrom helper import SCALE as scale",
}


@pytest.mark.parametrize("name", READS)
def test_a_file_is_found_from_the_working_folder_and_counts(name, folder, work, run, trained):
    method = write_plugin(folder, "", READS[name])
    write_scale(work / name, 1)
    for _ in range(2):
        assert collapsed(run(methods=method, seeds=[0, 1])) == [False, False]
    assert len(trained) == 2
    write_scale(work / name, 0)
    assert collapsed(run(methods=method, seeds=[0, 1])) == [True, True]


def test_a_file_that_c_reads_counts_in_a_linked_folder(folder, work, run, trained):
    write_scale(store := folder.with_name("store") / "scale.h5", 1)
    (work / "data").symlink_to(store.parent)
    method = write_plugin(folder, "", H5PY.replace("HERE", "Path('data')"))
    assert collapsed(run(methods=method)) == [False]
    write_scale(store, 0)
    assert collapsed(run(methods=method)) == [True]


@pytest.mark.parametrize("place", ["HERE", "Path()"])
@pytest.mark.parametrize(
    "fit",
    [
        "if not made.exists():\n    np.save(made, 1)\nscale = np.load(made)",
        "scale = np.load(made) if made.exists() else 1\nmade.exists() or np.save(made, 1)",
    ],
)
def test_a_file_that_a_plugin_once_made_counts_when_it_is_replaced(fit, place, folder, work, run, trained):
    method = write_plugin(folder, f"made = {place} / ('made' + os.extsep + 'npy')", fit)
    assert collapsed(run(methods=method)) == collapsed(run(methods=method)) == [False]
    assert len(trained) == 1
    write_scale((folder if place == "HERE" else work) / "made.npy", 0)
    assert collapsed(run(methods=method)) == [True]


ROUND_TRIP = "np.save(path, self.seed)\nassert np.load(path) == self.seed\nscale = 1"
IN_C = """import h5py
with h5py.File("best.h5", "w") as file:
    file["seed"] = self.seed
with h5py.File("best.h5") as file:
    scale = int(file["seed"][()] == self.seed)"""
THROUGH_A_PROGRAM = """np.savetxt(place / "in.txt", [self.seed])
subprocess.run([sys.executable, "-S", "-c", "import shutil; shutil.copy('in.txt', 'out.txt')"], cwd=place)
scale = int(np.loadtxt(place / "out.txt") == self.seed)"""
WRITERS = {
    "checkpoint": f"path = 'best.npy'\nassert not os.path.exists(path)\n{ROUND_TRIP}",
    "over one of the user's": f"path = 'old.npy'\nassert np.load(path) == 7\n{ROUND_TRIP}",
    "in a folder that exists": f"path = 'saved/best.npy'\nassert not os.listdir('saved')\n{ROUND_TRIP}",
    "in a new folder": f"os.mkdir('new')\npath = 'new/best.npy'\n{ROUND_TRIP}",
    "in a folder made at the top": f"path = 'top/best.npy'\n{ROUND_TRIP}",
    "above the working folder": f"path = '../best.npy'\nassert not os.path.exists(path)\n{ROUND_TRIP}",
    "temporary": f"path = tempfile.mkdtemp() + '/best.npy'\n{ROUND_TRIP}",
    "written and read in C": IN_C,
    "through a program": f"place = Path()\n{THROUGH_A_PROGRAM}",
    "through a program, in a temporary folder": f"place = Path(tempfile.mkdtemp())\n{THROUGH_A_PROGRAM}",
    "a module": "sys.path.append(place := tempfile.mkdtemp())\n"
    "Path(place, 'generated.py').write_text('ONE = 1')\nfrom generated import ONE as scale",
    "through a program, in a folder that is removed": "with tempfile.TemporaryDirectory() as name:\n"
    + indent(f"place = Path(name)\n{THROUGH_A_PROGRAM}", "    "),
    "a backup of its code": "import shutil\nshutil.copytree(HERE, 'backup')\nscale = 1",
    "a removed file": "os.remove('old.npy')\nscale = 1",
    "a log beside it": "print(self.seed, file=open(HERE / 'fits.txt', 'a'), flush=True)\nscale = 1",
}


@pytest.mark.parametrize("way", WRITERS)
def test_a_plugin_that_writes_files_runs_and_is_cached(way, folder, work, run, trained):
    (work / "saved").mkdir()
    (folder / "__pycache__").mkdir()
    (folder / "__pycache__/old.pyc").touch()
    np.save(work / "old.npy", 7)
    method = write_plugin(folder, "os.makedirs('top', exist_ok=True)", WRITERS[way])
    for _ in range(2):
        assert collapsed(run(methods=method, seeds=[0, 1, 2])) == [False] * 3
    assert len(trained) == 3
    assert sorted(path.name for path in work.rglob("*")) == ["old.npy", "saved", "top"]
    assert np.load(work / "old.npy") == 7


def test_what_each_trial_wrote_is_kept_until_the_cache_is_cleared(folder, work, run, trained, cli, tmp_path):
    method = write_plugin(folder, "", WRITERS["in a new folder"])
    for metric in ("map", "precision@5"):
        assert not run(methods=method, seeds=[0, 1], metrics=metric).failed
    assert len(trained) == 2
    kept = sorted(tmp_path.glob("cache/*/mine/logs/*/files/new/best.npy"))
    assert [np.load(path) for path in kept] == [0, 1]
    cli("cache", "clear")
    assert not any(path.exists() for path in kept)


def test_a_file_that_a_plugin_updates_is_never_stale(folder, run, trained):
    fit = "n = HERE / 'count'\nscale = len(n.read_text()) < 2\nn.write_text(n.read_text() + 'x')"
    (folder / "count").write_text("")
    method = write_plugin(folder, "", fit)
    assert [collapsed(run(methods=method)) for _ in range(3)] == [[False], [False], [True]]


def test_results_configs_notes_and_unused_code_retrain_nothing(folder, toy, cli, trained, monkeypatch):
    monkeypatch.chdir(folder)
    write_plugin(folder, "", "scale = 1")
    for text, config in enumerate(["a.yaml", "b.yaml"]):
        for name in ("other.py", "other.txt", f"{text}.md", f"{text}.log", f".{text}.swp"):
            Path(name).write_text(f"# {text}")
        Path(config).write_text(CONFIG)
        assert cli("run", config).exit_code == 0
    assert len(trained) == 1


def test_a_folder_too_large_to_list_costs_only_the_cache(folder, work, run, trained, monkeypatch, caplog):
    monkeypatch.setattr("hashbench.plugins.folders.MAX_ENTRIES", 2)
    for name in ("a.txt", "b.txt", "scale.txt"):
        write_scale(work / name, 1)
    method = write_plugin(folder, "", READS["scale.txt"])
    assert collapsed(run(methods=method)) == collapsed(run(methods=method)) == [False]
    assert len(trained) == 2
    assert "the working folder cannot be listed, or has more than" in caplog.text


def test_a_walk_finds_every_file_of_a_subfolder_too_large_to_list(folder, work, run, trained, monkeypatch):
    monkeypatch.setattr("hashbench.plugins.folders.MAX_ENTRIES", 8)
    for name in ("a/1", "a/2", "a/3", "b/1", "b/2", "b/3"):
        (work / "items" / name).parent.mkdir(parents=True, exist_ok=True)
        (work / "items" / name).touch()
    fit = "scale = sum(len(files) for *_, files in os.walk('items')) == 6"
    assert collapsed(run(methods=write_plugin(folder, "", fit))) == [False]


@pytest.mark.parametrize("name", ["train.log", "loss.png", "log.txt"])
def test_a_trial_replaces_no_log_or_figure_of_the_users(name, folder, work, run, trained):
    (work / name).write_text("mine")
    assert collapsed(run(methods=write_plugin(folder, "", f"scale = Path({name!r}).write_text('x')"))) == [
        False
    ]
    assert (work / name).read_text() == "mine"


@pytest.mark.parametrize("log", ["log.txt", "logs/7.txt", "run.out"])
def test_a_program_is_cached_though_a_log_and_the_cache_grow_beside_it(
    log, folder, work, run, trained, monkeypatch
):
    monkeypatch.setenv("HASHBENCH_CACHE", "cache")
    (work / "logs").mkdir()
    grow = f"subprocess.run([sys.executable, '-S', '-c', 'print(1)'], stdout=os.open({str(work / log)!r}, 1))"
    (work / log).touch()
    method = write_plugin(folder, "", f"{grow}\nplace = Path()\n{THROUGH_A_PROGRAM}")
    for _ in range(2):
        assert collapsed(run(methods=method, seeds=[0, 1])) == [False, False]
    assert len(trained) == 2


def test_a_script_that_parses_its_arguments_gets_its_defaults(folder, run, trained, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["hashbench", "run", "paper.yaml"])
    top = "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--scale', default=1)"
    method = write_plugin(folder, f"{top}\nOPTIONS = parser.parse_args()", "scale = OPTIONS.scale")
    assert collapsed(run(methods=method)) == [False]
    assert sys.argv == ["hashbench", "run", "paper.yaml"]


def test_a_function_that_holds_a_set_has_one_stamp_in_every_process():
    code = (
        "from hashbench.plugins.pickling import value_stamp as v; print(v(lambda x: x in {'a', 'b', 'cd'}))"
    )
    stamps = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "123"
    }
    assert len(stamps) == 1


class Shifted(hashbench.Hasher):
    shift: object = None

    def _fit(self, views, labels, rng):
        self.planes_ = rng.normal(size=(views[self.view_].shape[1], self.n_bits))

    def _project(self, view, features):
        return features @ self.planes_


def with_one_in_the_middle(value):
    array = np.zeros(5000)
    array[2500] = value
    return array


VALUES = {
    "array": with_one_in_the_middle,
    "array in a dict": lambda value: {"layers": [with_one_in_the_middle(value)]},
    "last digits": lambda value: np.array([1 + value * 1e-12]),
    "sparse": lambda value: sparse.csr_array(with_one_in_the_middle(value)[None]),
    "frame": lambda value: pd.DataFrame({"x": with_one_in_the_middle(value)}),
    "function": lambda value: lambda x: x + value,
    "set": lambda value: {"a", "b", value},
    "tensor": lambda value: pytest.importorskip("torch").tensor(with_one_in_the_middle(value)),
}


@pytest.mark.parametrize("section", ["params", "tune"])
@pytest.mark.parametrize("kind", VALUES)
def test_the_key_holds_a_parameters_whole_value(kind, section, toy):
    def key(value):
        given = {"shift": VALUES[kind](value) if section == "params" else [None, VALUES[kind](value)]}
        config = {
            "dataset": "toy",
            "bits": 8,
            "views": "image",
            "methods": [{"name": Shifted, section: given}],
        }
        return make_plan(load_experiment(config)).trials[0].codes_key

    assert key(1) == key(1) != key(2)


@pytest.mark.parametrize("added_by_the_plugin", [False, True])
def test_upgrading_a_library_retrains_the_plugins_that_use_it(
    added_by_the_plugin, folder, run, tmp_path, monkeypatch
):
    metadata = tmp_path / "site-packages/lab_tools-1.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "RECORD").write_text("labtools.py,,\n")
    (metadata / "METADATA").write_text("Name: lab-tools\nVersion: 1\n")
    write_scale(metadata.with_name("labtools.py"), 1)
    top = f"sys.path.append({str(metadata.parent)!r})" if added_by_the_plugin else ""
    if not added_by_the_plugin:
        monkeypatch.syspath_prepend(metadata.parent)
    config = {"dataset": "toy", "bits": 8, "tasks": "image->image"}
    config["methods"] = [
        "itq",
        write_plugin(folder, top, "scale = importlib.import_module('labtools').SCALE"),
    ]

    def to_train():
        return [count for _, count, _ in runner.preview(load_experiment(config), runner.RunOptions())]

    run(**config)
    assert to_train() == [0, 0]
    (metadata / "METADATA").write_text("Name: lab-tools\nVersion: 2\n")
    assert to_train() == [0, 1]


def test_two_plugins_each_get_their_own_helper_of_one_name(folder, run, trained):
    methods = []
    for scale in (0, 1):
        write_scale(folder / f"{scale}/helper.py", scale)
        name = write_plugin(folder / str(scale), f"# {scale}", "from helper import SCALE as scale")
        methods.append({"name": name, "label": str(scale)})
    cells = run(methods=methods, seeds=[0, 1]).cells
    assert ((cells["label"] == "0") == (cells["distinct_codes"] == 1)).all()


def test_what_one_plugin_adds_to_the_path_is_not_there_for_another(folder, run, trained):
    methods = []
    for scale in (0, 1):
        (folder / str(scale)).mkdir()
        write_scale(folder / f"{scale}/lib/helper.py", scale)
        top = "import sys; sys.path.append(str(HERE / 'lib')); from helper import SCALE"
        methods.append({"name": write_plugin(folder / str(scale), top, "scale = SCALE"), "label": str(scale)})
    assert collapsed(run(methods=methods)) == [True, False]


def test_two_plugins_that_differ_only_in_a_helper_are_two_trials(folder, run, trained):
    methods = []
    for scale in (0, 1):
        write_scale(folder / f"{scale}/helper.py", scale)
        name = write_plugin(folder / str(scale), "", "from helper import SCALE as scale")
        methods.append({"name": name, "label": str(scale)})
    assert collapsed(run(methods=methods)) == [True, False]


def test_a_helper_that_is_edited_during_a_run_takes_effect_in_the_next(folder, run, trained, monkeypatch):
    name = write_plugin(folder, "", "from helper import SCALE as scale")
    write_scale(folder / "helper.py", 1)
    run_plan = runner.run_plan
    monkeypatch.setattr(
        runner, "run_plan", lambda *given: write_scale(folder / "helper.py", 0) or run_plan(*given)
    )
    assert collapsed(run(methods=name, seeds=[0, 1])) == [False, False]
    assert collapsed(run(methods=name, seeds=[0, 1])) == [True, True]


@pytest.mark.parametrize(
    ("name", "fit"), [("scale.txt", "scale = np.loadtxt(HERE / 'scale.txt')"), ("scale.h5", H5PY)]
)
def test_a_file_that_changes_during_a_run_fails_no_trial_and_is_never_stale(
    name, fit, folder, run, trained, monkeypatch, caplog
):
    method, train = write_plugin(folder, "", fit), Trial.train
    write_scale(folder / name, 1)
    write_scale(folder.parent / name, 0)

    def train_after_an_edit(trial, *arguments):
        if trial.seed == 1:
            os.link(folder.parent / name, folder / ".edit")  # as another process would, with no audit event
            (folder / name).unlink()
            os.link(folder / ".edit", folder / name)
        return train(trial, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Trial, "train", train_after_an_edit)
        assert collapsed(run(methods=method, seeds=[0, 1])) == [False, True]
    assert "changed during the run, so a later run will train mine again" in caplog.text
    write_scale(folder / name, 1)
    assert collapsed(run(methods=method, seeds=[0, 1])) == [False, False]


def test_a_plugins_own_files_are_those_that_it_used(folder, run, trained):
    fit = f"from tools.deep import SCALE\nnp.load(HERE / 'scale.npy')\n{H5PY}"
    name = write_plugin(folder, "NAMED = ['notes.txt', 'private.npy', 'private.pt', 'scale.h5']", fit)
    for file in (
        "tools/deep.py",
        "scale.npy",
        "scale.h5",
        "unused.py",
        "unused.h5",
        "notes.txt",
        "private.npy",
        "private.pt",
    ):
        write_scale(folder / file, 1)
    files = {Path(path).name for path in run(methods=name).files}
    assert files == {"mine.py", "deep.py", "scale.npy", "scale.h5"}


def test_a_programs_script_goes_with_the_results_and_counts(folder, run, trained, monkeypatch):
    monkeypatch.chdir(folder)
    name = write_plugin(
        folder, "", "scale = subprocess.run(f'{sys.executable} -S program.py', shell=True).returncode"
    )
    Path("private.sh").touch()
    for scale in (1, 0):
        Path("program.py").write_text(f"raise SystemExit({scale})")
        assert collapsed(results := run(methods=name)) == [not scale]
    assert {Path(path).name for path in results.files} == {"mine.py", "program.py"}


def test_a_failed_trial_loses_no_file_of_a_plugin_that_is_run_from_its_results(folder, toy, cli, trained):
    write_plugin(folder, "", "scale = np.load(HERE / 'scale.npy')")
    write_scale(folder / "scale.npy", 1)
    (folder / "c.yaml").write_text(CONFIG)
    sent = folder.with_name("sent")
    assert cli("run", folder / "c.yaml", "--out", sent).exit_code == 0
    write_plugin(sent / "plugins", "", "scale = 1 / 0")
    assert cli("run", sent / "config.yaml", "--out", sent).exit_code == 1
    assert np.load(sent / "plugins/scale.npy") == 1


def test_a_footprint_names_the_libraries_and_a_plugins_version_wherever_it_is(folder, toy, trained, tmp_path):
    def footprint(place):
        experiment = load_experiment(
            {"dataset": "toy", "bits": 8, "views": "image", "methods": f"{place}/mine.py:Mine"}
        )
        (planned,) = (plan := make_plan(experiment)).trials
        runner.run_plan(plan, runner.RunOptions())
        _, found = Cache().get("scores", planned.trial.method, planned.scores_key)
        Cache().clear({"mine"})
        return found

    write_plugin(folder, "", "import sklearn\nscale = np.load(HERE / 'scale.npy')")
    write_scale(folder / "scale.npy", 1)
    here, copy = footprint(folder), shutil.copytree(folder, tmp_path / "elsewhere")
    assert here.libraries["scikit-learn"] == version("scikit-learn")
    assert set(here.plugin_files()) == {"mine.py", "scale.npy"}
    assert footprint(copy).plugin_files() == here.plugin_files()
    write_scale(copy / "scale.npy", 2)
    assert footprint(copy).plugin_files() != here.plugin_files()


def test_an_edit_to_hashbench_or_another_version_of_a_library_retrains(run, trained, monkeypatch):
    run()
    monkeypatch.setattr("hashbench.plugins.footprint.library_version", lambda *_: "0")
    run()
    monkeypatch.setattr("hashbench.plugins.footprint.library_version", library_version)
    run()
    assert len(trained) == 2
    monkeypatch.setattr("hashbench.experiment.plan.training_code_stamp", lambda: "edited")
    run()
    assert len(trained) == 3


SCRIPT = """
import json, os, sys
import hashbench
from helper import SCALE

def scale():
    return SCALE * FACTOR

def tells_items_apart():
    config = {"dataset": "toy", "bits": 8, "tasks": "image->image", "methods": [Mine]}
    print(json.dumps(int(run_experiment(load_experiment(config)).cells["distinct_codes"][0]) > 1))

FACTOR, LOG = 1, os.path.abspath('fits')
for _ in range(2):
    class Mine(hashbench.Hasher):
        def _fit(self, views, labels, rng):
            with open(LOG, "a") as log:
                log.write("x")
            self.planes_ = scale() * rng.normal(size=(views[self.view_].shape[1], self.n_bits))

        def _project(self, view, features):
            return features @ self.planes_

    tells_items_apart()
FACTOR = 0
tells_items_apart()
"""


def test_a_class_of_a_script_reaches_the_workers_and_retrains_only_when_it_changes(toy, folder):
    imports = "from hashbench.experiment.runner import run_experiment\n"
    imports += "from hashbench.experiment.config.loading import load_experiment\n"
    (folder / "script.py").write_text(imports + SCRIPT)
    write_scale(folder / "helper.py", 1)
    for _ in range(2):
        printed = subprocess.run(
            [sys.executable, "script.py"], cwd=folder, stdout=subprocess.PIPE, check=True
        )
        assert list(map(json.loads, printed.stdout.split())) == [True, True, False]
    assert (folder / "fits").read_text() == "xx"


def test_a_class_that_cannot_travel_is_refused_with_the_way_out():
    class Locked(hashbench.Hasher):
        _rows = (row for row in ())

    with pytest.raises(hashbench.InputError, match=r"cannot be sent to a worker.*FILE\.py:Locked"):
        locate_method(Locked)

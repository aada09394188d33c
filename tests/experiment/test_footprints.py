"""A cached result holds for just as long as all that its trial really used stays the same."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import indent

import h5py
import numpy as np
import pytest

import hashbench
from hashbench.experiment.cache import Cache
from hashbench.methods.registry import locate_method

PLUGIN = """
import functools, importlib, importlib.util, os, runpy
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
    (copy / "unused.py").write_text("")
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


def test_what_a_plugin_writes_is_not_an_input(folder, run, trained):
    fit = "log = HERE / 'log'\nlog.write_text(log.read_text() + 'x')\nscale = 1"
    (folder / "log").write_text("")
    for _ in range(2):
        assert collapsed(run(methods=write_plugin(folder, "", fit), seeds=[0, 1])) == [False, False]
    assert (folder / "log").read_text() == "xx"


def test_upgrading_a_library_retrains_the_plugins_that_use_it(folder, run, trained, tmp_path, monkeypatch):
    metadata = tmp_path / "site-packages/lab_tools-1.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "RECORD").write_text("labtools.py,,\n")
    (metadata / "METADATA").write_text("Name: lab-tools\nVersion: 1\n")
    write_scale(metadata.with_name("labtools.py"), 1)
    monkeypatch.syspath_prepend(metadata.parent)
    methods = ["itq", write_plugin(folder, "", "scale = importlib.import_module('labtools').SCALE")]
    run(methods=methods, seeds=[0, 1])
    trained.clear()
    run(methods=methods, seeds=[0, 1])
    assert trained == []
    (metadata / "METADATA").write_text("Name: lab-tools\nVersion: 2\n")
    run(methods=methods, seeds=[0, 1])
    assert trained == ["Mine", "Mine"]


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


def edit_between_trials(monkeypatch, path):
    put = Cache.put
    monkeypatch.setattr(Cache, "put", lambda *arguments: (put(*arguments), write_scale(path, 0)))


def test_a_helper_that_is_edited_during_a_run_takes_effect_in_the_next(folder, run, trained, monkeypatch):
    name = write_plugin(folder, "", BY_LOCATION)
    write_scale(folder / "helper.py", 1)
    edit_between_trials(monkeypatch, folder / "helper.py")
    assert collapsed(run(methods=name, seeds=[0, 1])) == [False, False]
    assert collapsed(run(methods=name, seeds=[0, 1])) == [True, True]


def test_a_file_that_changes_during_a_run_never_mixes_two_versions(folder, run, trained, monkeypatch):
    name = write_plugin(folder, "", "scale = np.loadtxt(HERE / 'scale.txt')")
    write_scale(folder / "scale.txt", 1)
    edit_between_trials(monkeypatch, folder / "scale.txt")
    cells = run(methods=name, seeds=[0, 1]).cells
    assert cells["status"].tolist() == ["done", "failed"]
    assert "scale.txt changed during the run" in cells["reason"][1]
    assert collapsed(run(methods=name, seeds=[0, 1])) == [True, True]


def test_a_plugins_own_files_are_those_that_it_used(folder, run, trained):
    name = write_plugin(folder, "", "from tools.deep import SCALE\nscale = np.load(HERE / 'scale.npy')")
    for file in ("tools/deep.py", "scale.npy", "unused.py"):
        write_scale(folder / file, 1)
    files = {Path(path).name for path in run(methods=name).files}
    assert files >= {"mine.py", "deep.py", "scale.npy"}
    assert "unused.py" not in files


def test_a_built_in_method_is_tied_to_its_blocks_and_not_to_one_that_ran_before_it(run, tmp_path):
    run({"jobs": 1}, methods=["thh", "itq"])
    used = {}
    for name in ("thh", "itq"):
        (path,) = tmp_path.glob(f"cache/*/{name}/*.scores")
        footprint = Cache().get("scores", locate_method(name), path.stem)["footprint"]
        used[name] = " ".join(footprint)
        assert "worker's source" in Cache().conflict(
            locate_method(name), footprint | {"module:hashbench.core.linalg": "another"}
        )
    assert all(part in used["thh"] for part in ("thh.topics", "core.linalg", "methods.base", "library:numpy"))
    assert all(part in used["itq"] for part in ("unimodal.itq", "core.linalg", "blocks.discrete"))
    assert not any(part in used["itq"] for part in ("thh", "report", "cli"))


SCRIPT = """
import json, sys
import hashbench
from helper import SCALE

def scale():
    return SCALE * FACTOR

def tells_items_apart():
    config = {"dataset": "toy", "bits": 8, "tasks": "image->image", "methods": [Mine]}
    print(json.dumps(int(run_experiment(load_experiment(config)).cells["distinct_codes"][0]) > 1))

FACTOR = 1
for _ in range(2):
    class Mine(hashbench.Hasher):
        def _fit(self, views, labels, rng):
            with open("fits", "a") as log:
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

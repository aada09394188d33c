import builtins
import pickle
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import hashbench
from hashbench.methods.registry import find_method, locate_method, method_names, registered_name

SUBCLASS = "import hashbench\nclass Mine(hashbench.Hasher):\n    "
EXAMPLE = Path(__file__).parents[3] / "examples/my_method.py"


def test_the_example_keeps_the_contract(cli):
    result = cli("check", f"{EXAMPLE}:MyHasher", "--param", "gamma=1e-2")
    assert result.exit_code == 0
    assert "ok  the same seed gives the same codes" in result.stdout


def test_check_explains_a_broken_method(cli, tmp_path):
    broken = tmp_path / "broken.py"
    broken.write_text(
        EXAMPLE.read_text().replace("(features - self.means_[view])", "(features - features.mean(0))")
    )
    result = cli("check", f"{broken}:MyHasher")
    assert result.exit_code == 1
    assert "batch" in result.stdout


def test_a_plugin_travels_with_its_helpers_and_needs_no_disk(tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/values.py").write_text("from .more import GAMMA")
    (tmp_path / "tools/more.py").write_text("GAMMA = 7.0")
    source = "from tools.values import GAMMA\n" + EXAMPLE.read_text().replace("= 0.1", "= GAMMA")
    (tmp_path / "random.py").write_text(source)
    sent = pickle.dumps(locate_method("random.py:MyHasher", tmp_path))
    for path in tmp_path.rglob("*.py"):
        path.unlink()
    assert pickle.loads(sent).load()().gamma == 7.0


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ndef f(:\n", r"mine\.py:2: "),
        ("\n\nimport not_installed", r"mine\.py:3: importing it raised ModuleNotFoundError"),
        (f"{SUBCLASS}def __init__(self, gamma=1): pass", "must leave `__init__`"),
        (f"{SUBCLASS}def fit(self, views, labels): pass", "Write `_fit"),
        (f"{SUBCLASS}name = 'Ours'", "set `title`"),
        ("class Mine: pass", "no subclass of hashbench.Hasher named 'Mine'"),
        ("import hashbench\nclass Mien(hashbench.Hasher): pass", "Did you mean 'Mien'"),
    ],
)
def test_a_faulty_file_gets_a_message(tmp_path, source, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(hashbench.InputError, match=message):
        find_method(f"{tmp_path}/mine.py:Mine")


def test_an_entry_point_registers_a_method(tmp_path, monkeypatch):
    (tmp_path / "lab_hashing.py").write_text(EXAMPLE.read_text())
    metadata = tmp_path / "lab_hashing-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: lab-hashing\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[hashbench.methods]\nlabhash = lab_hashing:MyHasher\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert method_names()[-1] == "labhash"
    assert registered_name(find_method("LabHash")) == "labhash"
    assert locate_method("labhash").source_digest != locate_method("itq").source_digest


def test_a_helper_in_a_folder_that_the_plugin_adds_to_the_path_is_in_its_digest(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/far_away.py").write_text("from further import GAMMA")
    header = f"import sys; sys.path.insert(0, {str(tmp_path / 'lib')!r})\nfrom far_away import GAMMA\n"
    (tmp_path / "mine.py").write_text(header + EXAMPLE.read_text().replace("= 0.1", "= GAMMA"))
    digests = set()
    for gamma in (2, 3):
        (tmp_path / "lib/further.py").write_text(f"GAMMA = {gamma}")
        method = locate_method("mine.py:MyHasher", tmp_path)
        assert method.load()().gamma == gamma
        digests.add(method.source_digest)
    assert len(digests) == 2


def test_an_attribute_that_is_no_parameter_is_explained(tmp_path):
    (tmp_path / "mine.py").write_text(f"{SUBCLASS}alpha = 1.0")
    with pytest.raises(hashbench.InputError, match="Give it a type"):
        hashbench.make_hasher(f"{tmp_path}/mine.py:Mine", alpha=2)


LATE_HELPER = f"""{SUBCLASS}def _fit(self, views, labels, rng):
        import utils
        self.fitted_by_ = utils.NAME

    def _project(self, view, features):
        return __import__("importlib").import_module("utils").NAME + features[:, :1].repeat(self.n_bits, 1)
"""


def test_two_plugins_in_one_process_each_import_their_own_helper(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    for folder, name in [(tmp_path, 0), (tmp_path / "a", 9), (tmp_path / "b", -9)]:
        folder.mkdir(exist_ok=True)
        (folder / "utils.py").write_text(f"NAME = {name}")
        (folder / "mine.py").write_text(LATE_HELPER)
    own = import_module("utils")
    before = list(sys.path), list(sys.meta_path), builtins.__import__
    models = [hashbench.make_hasher(f"{tmp_path}/{name}/mine.py:Mine") for name in "ab"]
    assert [model.fit({"x": np.eye(2)}).fitted_by_ for model in models] == [9, -9]
    assert [model.encode("x", np.eye(2)).mean() for model in models] == [1, 0]
    assert pickle.loads(pickle.dumps(models[1])).fitted_by_ == -9
    assert (sys.path, sys.meta_path, builtins.__import__) == before
    assert sys.modules.pop("utils") is own


def test_check_leaves_the_users_checkpoint_alone(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("best.npy").write_text("the user's")
    saving = "np.save('best.npy', labels)\n        targets ="
    Path("mine.py").write_text(EXAMPLE.read_text().replace("targets =", saving))
    assert cli("check", "mine.py:MyHasher").exit_code == 0
    assert Path("best.npy").read_text() == "the user's"


class GivenPlanes(hashbench.Hasher):
    planes: np.ndarray

    def _fit(self, views, labels, rng):
        pass

    def _project(self, view, features):
        return features @ self.planes


def test_a_model_with_an_array_parameter_is_saved_whole(tmp_path):
    planes = np.random.default_rng(0).normal(size=(64, 32))
    hashbench.save_model(GivenPlanes(planes=planes).fit({"x": np.eye(64)}), tmp_path / "model.h5")
    loaded = hashbench.load_model(tmp_path / "model.h5", GivenPlanes)
    np.testing.assert_array_equal(loaded.encode("x", np.eye(64)), planes > 0)

"""A fit that is stopped goes on from its last epoch, and ends as if it had not been."""

import json
import os
import random
import subprocess
import sys
import threading
from collections import deque
from copy import deepcopy

import numpy as np
import pytest

import hashbench
from hashbench.core.progress import listening_to_steps
from hashbench.methods.neural.checkpoints import Checkpoint

torch = pytest.importorskip("torch")


class Stateful(hashbench.NeuralHasher):
    """It keeps state wherever a researcher might, and draws from every generator."""

    supervised = True
    schedule_by = "step"

    def _head(self, position, n_inputs):
        self.head = torch.nn.Linear(n_inputs, self.n_bits)
        self.head.sharpness = 1.0
        return self.head

    def _prepare(self, training):
        self.queue, self.rng = deque(maxlen=3), training.rng
        self.centres = torch.nn.Parameter(torch.randn(training.n_classes, self.n_bits))
        self.backbone = training.backbones[0].requires_grad_(False)

    def _schedule(self, optimiser, steps_per_epoch):
        return torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, self.epochs * steps_per_epoch)

    def _loss(self, outputs, batch):
        if (batch.epoch, batch.step) == (1, 0):
            self.backbone.requires_grad_(True)
        self.head.sharpness *= 1.05
        self.queue.append(outputs[0].detach().mean(dim=0))
        noise = random.random() + np.random.rand() + self.rng.random() + torch.rand(())  # noqa: NPY002
        found = (self.head.sharpness * outputs[0]).tanh() + noise * sum(self.queue) / 10
        return {"centres": (found - batch.labels @ self.centres).square().mean()}


class Listening(Stateful):
    """It reads an inner layer through a hook, and makes a network only when training is under way."""

    def _prepare(self, training):
        super()._prepare(training)
        self.backbone.model.embedder.register_forward_hook(self._keep)

    def _keep(self, layer, inputs, outputs):
        self.inner = outputs

    def _loss(self, outputs, batch):
        if (batch.epoch, batch.step) == (0, 1):
            self.teacher = deepcopy(self.head).requires_grad_(False)
        return super()._loss(outputs, batch) | {"inner": self.inner.square().mean()}


@pytest.fixture
def run(tune, tmp_path):
    """Fits with a checkpoint, unless it is stopped, and returns the model and the steps that it took."""

    def fit(method, stop_at=None, **params):
        steps = []

        def listen(step):
            steps.append(step.number)
            if stop_at and step.number >= stop_at:
                raise KeyboardInterrupt

        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        fit.checkpoint = Checkpoint(tmp_path / "fit.checkpoint")
        with listening_to_steps(listen):
            return tune(method, fit.checkpoint, epochs=4, batch_size=18, **params), steps

    return fit


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("csq", {"held_out": 0.25}),
        ("dcmh", {}),
        ("dsph", {}),
        ("ucch", {}),
        (Stateful, {"checkpoint_every": 1}),
        (Listening, {}),
    ],
)
def test_a_resumed_fit_ends_with_the_same_model(method, params, run, raw):
    whole, _ = run(method, **params)
    run.checkpoint.path.unlink()
    with pytest.raises(KeyboardInterrupt):
        run(method, stop_at=2.5, **params)
    resumed, steps = run(method, **params)

    assert 2 < steps[0] < 2.5
    assert run.checkpoint.earlier_seconds > 0
    for name in ("objective_", "loss_terms_", "notes_", "epoch_"):
        assert getattr(resumed, name) == getattr(whole, name)
    assert list(resumed.epoch_functions_) == list(whole.epoch_functions_)
    for view, function in whole.functions_.items():
        np.testing.assert_array_equal(resumed.functions_[view](raw[view]), function(raw[view]))


def test_a_fit_that_had_finished_is_not_trained_again(run, raw):
    (first, _), (second, steps) = run("dpsh"), run("dpsh")
    assert not steps
    np.testing.assert_array_equal(second.encode("image", raw["image"]), first.encode("image", raw["image"]))
    np.testing.assert_array_equal(second.learned_codes("image"), first.learned_codes("image"))


def test_what_named_one_gpu_names_the_gpu_of_the_run_that_resumes(tmp_path):
    checkpoint, processor = Checkpoint(tmp_path / "fit.checkpoint"), torch.device("cpu")
    checkpoint.save([torch.device("cuda:1"), processor], object(), processor)
    assert checkpoint.load(object(), processor) == [torch.device("cuda"), processor]


def test_a_damaged_checkpoint_is_not_used(run, caplog):
    whole, _ = run("csq")
    content = bytearray(run.checkpoint.path.read_bytes())
    content[content.index(b"safetensors") + 1] ^= 1
    run.checkpoint.path.write_bytes(content)
    again, steps = run("csq")
    assert (steps[0], again.objective_) == (0.25, whole.objective_)
    assert "it is damaged" in caplog.text


@pytest.mark.skipif(sys.platform == "win32", reason="needs owners of files")
def test_another_users_checkpoint_is_not_used(run, caplog, monkeypatch):
    run("csq")
    monkeypatch.setattr(os, "getuid", lambda: run.checkpoint.path.stat().st_uid + 1)
    assert run("csq")[1][0] == 0.25
    assert "another user wrote it" in caplog.text


def test_state_that_cannot_be_saved_costs_only_the_checkpoint(run, caplog):
    class Locking(Stateful):
        def _prepare(self, training):
            super()._prepare(training)
            self.lock = threading.Lock()

    assert len(run(Locking)[0].objective_) == 4
    assert caplog.text.count("cannot be resumed") == 1
    assert not list(run.checkpoint.path.parent.glob("*checkpoint*"))


PLUGIN = """
import os, signal
from pathlib import Path
import hashbench

class Mortal(hashbench.NeuralHasher):
    supervised = True

    def _loss(self, outputs, batch):
        if batch.epoch == 1 and batch.step == 0:
            self.scale = float(Path(__file__).with_name("scale.txt").read_text())
        if batch.epoch == 2 and os.environ.get("DIE") == "failing":
            raise MemoryError
        if batch.epoch == 2 and os.environ.get("DIE") == "killed":
            os.kill(os.getppid(), signal.SIGKILL)
            signal.pause()  # or it could finish another epoch before it follows the run
        print("epoch", batch.epoch)
        targets = batch.labels.repeat(1, 3)[:, :8] * 2 - 1
        return (outputs[0] - getattr(self, "scale", 1) * targets).square().mean()
"""


@pytest.fixture
def mortal(config, tmp_path, monkeypatch):
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    (folder / "mortal.py").write_text(PLUGIN)
    (folder / "scale.txt").write_text("2")
    method = {"name": "mortal.py:Mortal", "params": {"fine_tune": True, "epochs": 4, "device": "cpu"}}
    (folder / "run.yaml").write_text(json.dumps(config | {"methods": [method]}))
    return folder / "run.yaml"


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_run_that_is_killed_goes_on_and_ends_with_the_same_scores(mortal, tmp_path, capfd):
    command = [sys.executable, "-m", "hashbench", "run", mortal]
    assert subprocess.run(command, env=os.environ | {"DIE": "killed"}, check=False).returncode == -9
    assert list((tmp_path / "cache").rglob("*.checkpoint"))
    capfd.readouterr()

    resumed = hashbench.run(mortal)["value"].tolist()
    said = capfd.readouterr().err
    assert "goes on from its checkpoint after epoch 2" in said
    assert "epoch 0\n" not in said
    assert "again" not in said  # the result is cached, though the trial wrote and read a checkpoint
    assert not list((tmp_path / "cache").rglob("*checkpoint*"))
    assert hashbench.run(mortal, debug=True)["value"].tolist() == resumed


def test_a_file_that_only_the_killed_run_read_still_counts(mortal, trained, monkeypatch, caplog, capsys):
    def epochs_run(die=""):
        monkeypatch.setenv("DIE", die)
        capsys.readouterr()
        hashbench.run(mortal)
        return [int(line[-1]) for line in capsys.readouterr().out.splitlines() if line.startswith("epoch")]

    assert epochs_run(die="failing") == [0, 1]
    assert epochs_run() == [2, 3]
    assert epochs_run() == []
    mortal.with_name("scale.txt").write_text("3")
    assert epochs_run(die="failing") == [0, 1]
    mortal.with_name("scale.txt").write_text("4")
    assert epochs_run() == [0, 1, 2, 3]

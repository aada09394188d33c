"""Real worker processes, real signals, and a real Dask cluster on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec

import psutil
import pytest

from hashbench.core.errors import InputError
from hashbench.datasets import store
from hashbench.experiment import runner
from hashbench.experiment.results import Results


def wait_until(condition):
    deadline = time.monotonic() + 120  # only so that a fault cannot hang the suite
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def heed_ctrl_c():
    """A shell starts background jobs with SIGINT ignored, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def start(tmp_path, toy, plugin):
    """Starts `hashbench run` on the plugin, in a process group of its own as a shell would."""
    started = []

    def start(seeds, out="out", where=("--jobs", "2"), **params):
        config = {
            "dataset": "toy",
            "bits": 8,
            "tasks": "image->image",
            "seeds": seeds,
            "report": {"figures": []},
        }
        path = tmp_path / f"{out}.yaml"
        path.write_text(json.dumps(config | {"methods": [{"name": plugin.name, "params": params}]}))
        command = [sys.executable, "-m", "hashbench", "run", path, "--out", tmp_path / out, *where]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, **pipes, start_new_session=True, preexec_fn=heed_ctrl_c))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def table(plugin):
    return {"methods": ["itq", "thh", "hdmfh", plugin.name], "seeds": [0, 1]}


def test_scores_do_not_depend_on_the_number_of_jobs(run, cli, table):
    alone = run({"jobs": 1}, **table)
    cli("cache", "clear")
    together = run({"jobs": 2}, **table)
    assert len(alone.scores) == 8
    assert together.scores.equals(alone.scores)
    assert together.objectives.equals(alone.objectives)


def test_a_trial_that_raises_exits_or_dies_spoils_only_its_cell(run, plugin):
    faults = {"name": plugin.name, "grid": {"fault": ["raise", "exit", "die"]}}
    results = run({"jobs": 1}, methods=[faults], seeds=[0, 1, 2])
    assert results.cells["status"].tolist() == ["done", "failed", "done"] * 3
    assert results.cells["reason"][1::3].tolist() == [
        "ZeroDivisionError: on purpose",
        "SystemExit: 3",
        "its process died with SIGKILL(-9)",
    ]


def test_a_failure_exits_with_1_and_leaves_its_traceback_in_a_log(start, tmp_path):
    process = start([0, 1], fault="raise")
    stdout, stderr = process.communicate()
    assert process.returncode == 1
    assert "chatter" in stderr
    assert "chatter" not in stdout
    assert 'raise ZeroDivisionError("on purpose")' in (tmp_path / "out/failures.log").read_text()


def test_ctrl_c_stops_the_run_and_its_workers(start, plugin, tmp_path):
    process = start([0, 1, 2], pause=600)
    wait_until(lambda: len(plugin.started()) == 2)
    os.killpg(process.pid, signal.SIGINT)
    _, stderr = process.communicate(timeout=120)
    assert all(has_ended(pid) for pid, *_ in plugin.started())
    assert "Traceback" not in stderr
    assert not (tmp_path / "out").exists()


def test_a_killed_run_leaves_no_workers_and_resumes_even_twice_at_once(start, run, cli, plugin, tmp_path):
    seeds = list(range(10))
    killed = start(seeds, pause=0.2)
    wait_until(lambda: len(list(tmp_path.glob("cache/*/*/*.codes"))) >= 3)
    killed.kill()
    wait_until(lambda: all(has_ended(pid) for pid, *_ in plugin.started()))
    n_finished, n_started = len(list(tmp_path.glob("cache/*/*/*.codes"))), len(plugin.started())
    assert n_started - n_finished <= 2  # one for each worker

    resumed = [start(seeds, out, pause=0.2) for out in ("a", "b")]
    assert [process.wait() for process in resumed] == [0, 0]
    assert len({seed for *_, seed in plugin.started()[n_started:]}) == len(seeds) - n_finished
    undisturbed = run(methods=plugin.name, seeds=seeds).scores["value"]
    assert all(Results.read(tmp_path / out).scores["value"].equals(undisturbed) for out in ("a", "b"))


@contextmanager
def dask_cluster(folder):
    """As users start one, with workers that know neither the data folder nor the cache."""
    folder.mkdir()
    environment = os.environ | {"HASHBENCH_DATA": str(folder), "HASHBENCH_CACHE": str(folder)}
    environment["DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES"] = "1"
    environment["DASK_TEMPORARY_DIRECTORY"] = str(folder)
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", folder / "scheduler.json"]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *own, *common], env=environment, cwd=folder, start_new_session=True
        )
        for own in (["scheduler", "--port", "0"], ["worker", "--nworkers", "2", "--nthreads", "1"])
    ]
    try:
        wait_until(
            lambda: (folder / "scheduler.json").exists() and (folder / "scheduler.json").stat().st_size
        )
        yield json.loads((folder / "scheduler.json").read_text())["address"], processes[0]
    finally:
        for process in processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def test_a_dask_cluster_gives_the_same_scores_though_workers_die(run, cli, table, plugin, tmp_path):
    table["methods"][-1] = {"name": plugin.name, "params": {"pause": 0.3}}
    local = run({"jobs": 1}, **table)
    cli("cache", "clear")
    n_local = len(plugin.started())

    def kill_a_busy_worker():
        wait_until(lambda: len(plugin.started()) > n_local)
        os.kill(plugin.started()[n_local][0], signal.SIGKILL)

    with dask_cluster(tmp_path / "cluster") as (address, _):
        killer = threading.Thread(target=kill_a_busy_worker, daemon=True)
        killer.start()
        remote = run({"scheduler": address}, **table)
        killer.join()
        crashing = run(
            {"scheduler": address},
            methods=[{"name": plugin.name, "params": {"fault": "die"}}],
            seeds=[0, 1, 2],
        )

    assert remote.scores.equals(local.scores)
    assert crashing.cells["status"].tolist() == ["done", "failed", "done"]


FAR = """
import importlib
from hashbench import Hasher

class Far(Hasher):
    def _fit(self, views, labels, rng):
        from tools.late import BITS
        self.first_ = importlib.import_module("tools.later").FIRST * BITS

    def _project(self, view, features):
        return features[:, self.first_ : self.first_ + self.n_bits] - 1
"""


def test_a_cluster_needs_no_shared_disk_and_its_loss_is_one_message(
    run, cli, start, plugin, tmp_path, monkeypatch
):
    (tmp_path / "far/tools").mkdir(parents=True)
    for name, code in {"far": FAR, "tools/late": "BITS = 8", "tools/later": "FIRST = 1"}.items():
        (tmp_path / f"far/{name}.py").write_text(code)
    networks = [{"name": "csq", "params": {"epochs": 3, "device": "cpu"}}] if find_spec("torch") else []
    methods = [f"{tmp_path}/far/far.py:Far", *networks]
    monkeypatch.setattr(store, "_HELD_SHARE", 0)
    monkeypatch.setattr(store, "_ALWAYS_HELD_BYTES", 0)
    local = run({"jobs": 1}, methods=methods)
    cli("cache", "clear")

    run_plan, absent = runner.run_plan, tmp_path / "absent.h5"
    monkeypatch.setattr(
        runner, "run_plan", lambda *given: shutil.rmtree(tmp_path / "far") or run_plan(*given)
    )
    monkeypatch.setattr(store.FileView, "__reduce__", lambda view: (store.FileView, (absent, view.name)))
    with dask_cluster(tmp_path / "cluster") as (address, scheduler):
        remote = run({"scheduler": address}, methods=methods)
        assert not list(tmp_path.glob("cluster/hashbench-data-*"))
        process = start([0, 1, 2], where=("--scheduler", address), pause=600)
        wait_until(plugin.started)
        scheduler.kill()
        _, stderr = process.communicate(timeout=120)

    assert len(local.scores) == len(methods)
    assert remote.scores.equals(local.scores)
    said = [line for line in stderr.splitlines() if line and not line.startswith("Trials")]
    assert len(said) == 1, stderr
    assert "lost the scheduler" in said[0]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker needs its own thread to notice")
def test_a_worker_that_is_stuck_in_c_ends_with_its_parent(start, plugin):
    stuck = "__import__('ctypes').PyDLL(None).sleep(600)"  # it keeps every other thread from running
    plugin.path.write_text(plugin.path.read_text().replace("time.sleep(self.pause)", stuck))
    killed = start([0])
    wait_until(plugin.started)
    killed.kill()
    wait_until(lambda: has_ended(plugin.started()[0][0]))


def test_an_address_that_is_no_scheduler_is_bad_input(run):
    with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
        run({"scheduler": "nonsense://127.0.0.1:1"})

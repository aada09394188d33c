"""Real worker processes, real signals, and a real Dask cluster on loopback."""

import builtins
import json
import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path

import h5py
import numpy as np
import psutil
import pytest

import hashbench
from hashbench.core.errors import InputError
from hashbench.datasets import store
from hashbench.experiment import runner
from hashbench.results.io import read_results


def test_a_worker_starts_without_pandas():
    modules = "hashbench.experiment.executors.hosting, hashbench.experiment.trial"
    program = f"import sys, {modules}; sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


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
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, **pipes, start_new_session=True, preexec_fn=heed_ctrl_c))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def table(plugin):
    return {"methods": ["itq", "thh", "hdmfh", plugin.name], "seeds": [0, 1]}


def test_scores_do_not_depend_on_the_number_of_jobs(run, cli, table):
    alone = run({"jobs": 1}, **table)
    cli("cache", "clear")
    together = run({"jobs": 2}, **table)
    assert len(alone.scores) == 8
    assert together.scores.equals(alone.scores)
    assert together.tables["objectives"].equals(alone.tables["objectives"])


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
    log = Path(re.search("Its log: (.*)", stderr)[1]).read_text()
    assert log.startswith("chatter\nTraceback")
    assert [path.read_text() for path in tmp_path.glob("cache/*/mine/logs/*seed-0*/output.log")] == [
        "chatter\n"
    ]


def with_fit(plugin, *lines):
    """Has the plugin do this in place of its pause."""
    body = "\n        ".join(lines)
    plugin.path.write_text(
        "import numpy as np\n" + plugin.path.read_text().replace("time.sleep(self.pause)", body)
    )


def test_what_a_trial_printed_outlives_its_process(run, plugin, tmp_path):
    with_fit(plugin, "os.write(1, b'from C, with no line end')")
    run({"jobs": 1}, methods=[{"name": plugin.name, "params": {"fault": "die"}}], seeds=[1])
    (log,) = tmp_path.glob("cache/*/mine/logs/*/output.log")
    assert log.read_text().startswith("chatter\nfrom C, with no line end")


@pytest.mark.parametrize(
    ("step", "shown"),
    [
        ("self.objective_.append(0.125)", "round 1, loss 0.125"),
        ("__import__('hashbench').report_step('epoch', 3, 50, 0.125)", "epoch 3 of 50, loss 0.125"),
    ],
)
def test_a_trials_progress_shows_while_it_runs(step, shown, start, plugin):
    with_fit(plugin, step, "time.sleep(60)")
    process = start([0])
    assert any(f"Mine on toy, 8 bits, seed 0: {shown}" in line for line in process.stderr)


def test_a_nan_loss_or_a_breakpoint_stops_its_trial_and_says_what_to_do(run, plugin):
    losses = "for loss in [np.inf, 2, np.nan, 1][: 2 + 2 * self.seed]: self.objective_.append(loss)"
    with_fit(plugin, "self.seed == 2 and breakpoint()", losses)
    reasons = run({"jobs": 1}, methods=plugin.name, seeds=[0, 1, 2]).cells["reason"].tolist()
    assert reasons[:2] == ["", "FloatingPointError: the loss is NaN at round 3"]
    assert "Run again with --debug" in reasons[2]


def test_debugging_stops_at_a_breakpoint_and_at_the_users_own_error(start, plugin, tmp_path):
    with_fit(plugin, "self.seed == 0 and breakpoint()")
    process = start([0, 1, 2], where=["--debug"], fault="raise")
    stdout, stderr = process.communicate("p 100 * self.n_bits\ncontinue\n")
    assert "(Pdb) 800" in stdout
    assert process.returncode == 1
    assert f'seed 1 failed:\nTraceback (most recent call last):\n  File "{plugin.path}"' in stderr
    assert stderr.endswith("ZeroDivisionError: on purpose\n")
    assert plugin.started() == [(process.pid, 8, 0), (process.pid, 8, 1)]
    assert not list(tmp_path.glob("cache/*/*/*.scores"))


def test_debugging_gives_the_same_scores_and_ignores_the_cache(run, plugin):
    methods = ["itq", plugin.name]
    assert run({"jobs": 1}, methods=methods).scores.equals(run({"debug": True}, methods=methods).scores)
    assert len(plugin.started()) == 2


@pytest.mark.parametrize(("place", "n_fits"), [("Path()", 4), ("Path(__file__).parent", 6)])
def test_trials_side_by_side_never_score_with_each_others_checkpoint(place, n_fits, run, plugin, monkeypatch):
    monkeypatch.chdir(plugin.path.parent)
    with_fit(
        plugin,
        f"np.save({place} / 'best.npy', self.seed)",
        "open(Path(__file__).with_name('saved.log'), 'ab', 0).write(b'x')",
        "while Path(__file__).with_name('saved.log').stat().st_size < 2: time.sleep(0.01)",
        f"self.signal = float(np.load({place} / 'best.npy') == self.seed)",
    )
    results = run({"jobs": 2}, methods=plugin.name, seeds=[0, 1, 2, 3])
    assert (results.cells["distinct_codes"] > 1).tolist() == [True] * 4
    assert len(plugin.started()) == n_fits


def test_each_plugin_has_processes_of_its_own_and_the_users_is_left_as_it_was(
    toy, plugin, tmp_path, monkeypatch
):
    top = "import utils; os.environ['LEAKED'] = '1'; sys.path.append('x'); os.chdir('/'); np.random.seed(1)"
    top += "; import logging; logging.getLogger().addHandler(logging.NullHandler())"
    methods = []
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "utils.py").write_text(f"NAME = {name!r}")
        fit = "import utils; print(utils.NAME, os.getpid(), file=open(utils.__file__ + '.log', 'a', 1))"
        source = (
            plugin.path.read_text()
            .replace("time.sleep(self.pause)", fit)
            .replace("class M", f"import numpy as np; {top}\nclass M")
        )
        (tmp_path / name / "mine.py").write_text(source)
        methods.append({"name": f"{tmp_path}/{name}/mine.py:Mine", "label": name})
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))

    def state():
        loggers = list(logging.getLogger().handlers)
        machinery = (
            loggers,
            builtins.__import__,
            dict(vars(SourceFileLoader)),
            h5py.File.__init__,
            list(sys.meta_path),
        )
        return *machinery, list(sys.path), dict(os.environ), Path.cwd(), np.random.get_state()[1].tolist()  # noqa: NPY002

    before = state()
    hashbench.run({"dataset": "toy", "bits": 8, "seeds": [0, 1], "methods": methods}, jobs=1)
    assert state() == before
    assert "utils" not in sys.modules
    assert not list(temporary.iterdir())
    (a,), (b,) = ({*(tmp_path / name / "utils.py.log").read_text().splitlines()} for name in "ab")
    assert (a[0], b[0]) == ("a", "b")
    assert a[1:] != b[1:]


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
    assert all(read_results(tmp_path / out).scores["value"].equals(undisturbed) for out in ("a", "b"))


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

    with dask_cluster(tmp_path / ".cluster") as (address, _):
        killer = threading.Thread(target=kill_a_busy_worker, daemon=True)
        killer.start()
        remote = run({"scheduler": address}, **table)
        killer.join()
        n_fits = len(plugin.started())
        again = run({"scheduler": address}, **table)
        n_fits_again = len(plugin.started()) - n_fits
        crashing = run(
            {"scheduler": address},
            methods=[{"name": plugin.name, "params": {"fault": "die"}}],
            seeds=[0, 1, 2],
        )

    assert remote.scores.equals(local.scores)
    assert again.scores.equals(local.scores)
    assert n_fits_again == 0
    assert crashing.cells["status"].tolist() == ["done", "failed", "done"]


FAR = """
import importlib, pathlib, runpy
from hashbench import Hasher

class Far(Hasher):
    def _fit(self, views, labels, rng):
        from tools.late import BITS
        runpy.run_path(str(pathlib.Path(__file__).parent / "tools/later.py"))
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
        assert any("seed 0: running" in line for line in process.stderr)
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

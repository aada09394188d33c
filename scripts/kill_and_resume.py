"""Kill a run at 20 random moments, and check that it ends with an undisturbed run's scores.

python scripts/kill_and_resume.py [CONFIG] [--dask]

With --dask the trials run on a cluster on this machine, and one of its processes is killed each time too.
"""

import logging
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext, suppress
from pathlib import Path

N_KILLS = 20


def start(config, folder, cluster=None):
    command = [sys.executable, "-m", "hashbench", "run", config, "--out", folder / "out"]
    command += ["--scheduler", cluster.scheduler_address] if cluster else []
    environment = os.environ | {"HASHBENCH_CACHE": str(folder / "cache"), "TMPDIR": str(folder.parent)}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, env=environment, start_new_session=True, **quiet)


def finished_trials(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("cache/*/*/*.codes")}


def local_cluster():
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=logging.CRITICAL,
    )


def kill_a_worker(rng):
    """Kill one of Dask's workers, or a process that trains for one."""
    import psutil

    marks = ("spawn_main", "executors.worker")
    with suppress(psutil.Error, IndexError):
        below = psutil.Process().children(recursive=True)
        rng.choice([each for each in below if any(mark in " ".join(each.cmdline()) for mark in marks)]).kill()


def main(config="quickstart", dask=False):
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch, local_cluster() if dask else nullcontext() as cluster:
        calm, troubled = Path(scratch, "calm"), Path(scratch, "troubled")
        began = time.monotonic()
        assert start(config, calm).wait() == 0
        longest_life = (0.8 if dask else 0.4) * (time.monotonic() - began)
        finished, counts = {}, []
        for number in range(N_KILLS):
            process = start(config, troubled, cluster)
            with suppress(subprocess.TimeoutExpired):
                process.wait(rng.uniform(0, longest_life))
            with suppress(ProcessLookupError):  # in turn, the whole group and the main process alone
                (os.kill if number % 2 else os.killpg)(process.pid, signal.SIGKILL)
            process.wait()
            if cluster:
                kill_a_worker(rng)
            finished = finished_trials(troubled) | finished
            counts.append(len(finished))
        assert start(config, troubled, cluster).wait() == 0
        assert finished.items() <= finished_trials(troubled).items(), "a finished trial was trained again"
        assert (troubled / "out/results.csv").read_bytes() == (calm / "out/results.csv").read_bytes()
    print(f"The same scores, and no trial repeated. Finished trials after each kill: {counts}")


if __name__ == "__main__":
    main(*(word for word in sys.argv[1:] if word != "--dask"), dask="--dask" in sys.argv)

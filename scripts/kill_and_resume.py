"""Kill a run at 20 random moments, and check that it ends with an undisturbed run's scores.

python scripts/kill_and_resume.py [CONFIG]
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

N_KILLS = 20


def start(config, folder):
    command = [sys.executable, "-m", "hashbench", "run", config, "--out", folder / "out"]
    environment = os.environ | {"HASHBENCH_CACHE": str(folder / "cache"), "TMPDIR": str(folder.parent)}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, env=environment, start_new_session=True, **quiet)


def finished_trials(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("cache/*/*/*.codes")}


def main(config="quickstart"):
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        calm, troubled = Path(scratch, "calm"), Path(scratch, "troubled")
        began = time.monotonic()
        assert start(config, calm).wait() == 0
        longest_life = 0.4 * (time.monotonic() - began)
        finished, counts = {}, []
        for number in range(N_KILLS):
            process = start(config, troubled)
            with suppress(subprocess.TimeoutExpired):
                process.wait(rng.uniform(0, longest_life))
            with suppress(ProcessLookupError):  # in turn, the whole group and the main process alone
                (os.kill if number % 2 else os.killpg)(process.pid, signal.SIGKILL)
            process.wait()
            finished = finished_trials(troubled) | finished
            counts.append(len(finished))
        assert start(config, troubled).wait() == 0
        assert finished.items() <= finished_trials(troubled).items(), "a finished trial was trained again"
        assert (troubled / "out/results.csv").read_bytes() == (calm / "out/results.csv").read_bytes()
    print(f"The same scores, and no trial repeated. Finished trials after each kill: {counts}")


if __name__ == "__main__":
    main(*sys.argv[1:])

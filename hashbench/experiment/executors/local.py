"""Jobs on this machine's cores. Each core has a process of its own, so a death points to one job.

A library's pool fails every job when one worker dies, and starts helper processes before its workers.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import IO, Any

import cloudpickle

from hashbench.experiment.executors.jobs import Failure, Item, Job
from hashbench.experiment.executors.worker import READY, SharedFile
from hashbench.experiment.problem import Problems

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# On Ctrl-C the parent stops its workers, which should print no traceback.
_START_WORKER = """
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.path[:] = sys.argv[1:]
del sys.argv[1:]
from hashbench.experiment.executors.worker import serve
serve()
"""


@contextmanager
def local_executor(problems: Problems, n_jobs: int) -> Iterator["LocalExecutor"]:
    """Its workers end with the block, or with this process, however that ends."""
    # The system removes this file when the last process that has it open is gone.
    with tempfile.TemporaryFile(prefix="hashbench-") as file, ThreadPoolExecutor(n_jobs) as waiters:
        executor = LocalExecutor(problems, file, waiters, n_jobs)
        try:
            yield executor
        finally:
            executor.stop()


class LocalExecutor:
    """Up to `n_jobs` worker processes, which share one copy of the features."""

    def __init__(self, problems: Problems, file: IO[bytes], waiters: ThreadPoolExecutor, n_jobs: int) -> None:
        self._problems, self._file, self._waiters, self._n_jobs = problems, file, waiters, n_jobs
        self._workers: list[_Worker] = []
        self._shared: SharedFile | None = None

    def map(self, items: Sequence[Item], job_for: Callable[[Item], Job]) -> Iterator[tuple[Item, Any]]:
        """Each item with its job's result or a Failure, as they finish."""
        # Neighbouring items share work, so each worker takes a stretch of them. One that runs out
        # takes from the far end of the longest stretch left.
        n_workers = min(self._n_jobs, len(items))
        stretches = [
            deque(items[len(items) * n // n_workers : len(items) * (n + 1) // n_workers])
            for n in range(n_workers)
        ]
        while len(self._workers) < n_workers:
            self._workers.append(_Worker(self._file))
        shared = self._shared = self._shared or SharedFile.written(
            self._problems, self._file
        )  # as they start
        running: dict[Future[Any], tuple[int, Item]] = {}

        def start_next(worker: int) -> None:
            if any(stretches):
                item = stretches[worker].popleft() if stretches[worker] else max(stretches, key=len).pop()
                if self._workers[worker].has_ended():
                    self._workers[worker].stop()
                    self._workers[worker] = _Worker(self._file)
                job = cloudpickle.dumps(job_for(item))
                running[self._waiters.submit(self._workers[worker].run, job, shared)] = worker, item

        for worker in range(n_workers):
            start_next(worker)
        while running:
            # With no timeout, Windows would not let Ctrl-C through.
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                worker, item = running.pop(future)
                yield item, future.result()
                start_next(worker)

    def stop(self) -> None:
        """End the workers at once."""
        for worker in self._workers:
            worker.stop()


class _Worker:
    def __init__(self, file: IO[bytes]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START_WORKER, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            pass_fds=[] if sys.platform == "win32" else [file.fileno()],
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._to, self._from = self._process.stdin, self._process.stdout
        self._has_data = False

    def run(self, job: bytes, shared: SharedFile) -> Any:
        try:
            if not self._has_data:
                any(line.endswith(READY) for line in self._from)  # past anything that starting Python printed
                pickle.dump(shared, self._to)
                self._has_data = True
            pickle.dump(job, self._to)
            self._to.flush()
            return pickle.load(self._from)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)
            self._process.kill()
            return _death(self._process.wait())

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError):  # part of a job may be left unsent
            self._to.close()
        self._process.wait()
        self._from.close()


def _death(status: int) -> Failure:
    names = {-number.value: f"{number.name}({-number.value})" for number in signal.Signals}
    advice = "The system kills a process when memory runs out. If it may have, try fewer --jobs."
    ending = names.get(status, f"exit status {status}")
    return Failure(f"its process died with {ending}", advice if ending.startswith("SIGKILL") else "")

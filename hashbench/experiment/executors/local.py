"""Jobs on this machine's cores. Each core has a process of its own, so a death points to one job."""

import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import joblib
import loky

from hashbench.experiment.executors.jobs import Failure, Item, Job, run_guarded
from hashbench.experiment.problem import Problems, Workspace

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_PARENT_POLL_SECONDS = 0.1

_workspace: Workspace  # in a worker process


@contextmanager
def local_executor(problem: Problems, n_jobs: int | None) -> Iterator["LocalExecutor"]:
    with tempfile.TemporaryDirectory(prefix="hashbench-", ignore_cleanup_errors=True) as folder:
        problem_file = Path(folder) / "problem"
        joblib.dump(problem, problem_file)  # workers map it, and so share one copy of the features
        executor = LocalExecutor(problem_file, n_jobs or loky.cpu_count())
        try:
            yield executor
        finally:
            executor.stop()


class LocalExecutor:
    def __init__(self, problem_file: Path, n_jobs: int) -> None:
        self._problem_file = problem_file
        self._n_jobs = n_jobs
        self._workers: dict[int, loky.ProcessPoolExecutor] = {}

    def map(self, items: Sequence[Item], job_for: Callable[[Item], Job]) -> Iterator[tuple[Item, Any]]:
        # Neighbouring items share work, so each worker takes a stretch of them. One that runs out
        # takes from the far end of the longest stretch left.
        n_workers = min(self._n_jobs, len(items))
        stretches = [
            deque(items[len(items) * n // n_workers : len(items) * (n + 1) // n_workers])
            for n in range(n_workers)
        ]
        running: dict[Future[Any], tuple[int, Item]] = {}

        def start_next(worker: int) -> None:
            if any(stretches):
                item = stretches[worker].popleft() if stretches[worker] else max(stretches, key=len).pop()
                running[self._submit(worker, job_for(item))] = worker, item

        for worker in range(n_workers):
            start_next(worker)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, item = running.pop(future)
                yield item, _outcome(future)
                start_next(worker)

    def stop(self) -> None:
        for worker in self._workers.values():
            worker.shutdown(kill_workers=True)

    def _submit(self, worker: int, job: Job) -> Future[Any]:
        if worker not in self._workers:
            self._workers[worker] = loky.ProcessPoolExecutor(
                1, initializer=_start_worker, initargs=(self._problem_file, os.getpid()), env=_ONE_THREAD
            )
        try:
            future: Future[Any] = self._workers[worker].submit(_run, job)
        except loky.BrokenProcessPool:
            self._workers.pop(worker).shutdown(kill_workers=True)
            return self._submit(worker, job)
        return future


def _outcome(future: Future[Any]) -> Any:
    try:
        return future.result()
    except loky.BrokenProcessPool as error:
        ending = re.search(r"exit codes of the workers are \{(.+?)\}", str(error))
        return Failure("its process died" + (f" with {ending[1]}" if ending else ""), str(error))


def _start_worker(problem_file: Path, parent: int) -> None:
    global _workspace
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent stops us, with no traceback
    os.dup2(2, 1)  # what a method prints must not land in the table
    sys.stdout = sys.stderr
    threading.Thread(target=_exit_with_parent, args=(parent, problem_file.parent), daemon=True).start()
    _workspace = Workspace(joblib.load(problem_file, mmap_mode="r"))


def _exit_with_parent(parent: int, folder: Path) -> None:
    while os.getppid() == parent:
        time.sleep(_PARENT_POLL_SECONDS)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def _run(job: Job) -> Any:
    return run_guarded(job, _workspace)

"""Jobs on this machine's cores. Each core has a process of its own, so a death points to one job."""

import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from hashbench.experiment.executors.jobs import Job, Reply, ShowStep
from hashbench.experiment.executors.process import Request, WorkerProcess
from hashbench.experiment.executors.worker import SharedFile
from hashbench.experiment.problem import Problems


@contextmanager
def local_executor(problems: Problems, n_jobs: int) -> Iterator["LocalExecutor"]:
    """Yield the executor. Its workers end with the block, or with this process, however that ends."""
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
        self._problems, self._file, self._waiters = problems, file, waiters
        self._workers = [WorkerProcess(file) for _ in range(n_jobs)]
        self._data: SharedFile | None = None
        self.is_parallel = n_jobs > 1

    def map(self, jobs: Sequence[Job], show: ShowStep) -> Iterator[tuple[Job, Reply]]:
        """Yield each job with its reply, as they finish."""
        # Neighbouring jobs share work, so each worker takes a stretch of them.
        n_workers = min(len(self._workers), len(jobs))
        stretches = {
            worker: deque(jobs[len(jobs) * n // n_workers : len(jobs) * (n + 1) // n_workers])
            for n, worker in enumerate(self._workers[:n_workers])
        }
        for worker, stretch in stretches.items():
            worker.start(stretch[0].plugin, Path.cwd())
        data = self._data = self._data or SharedFile.written(self._problems, self._file)  # as they start
        running: dict[Future[Reply], tuple[WorkerProcess, Job]] = {}

        def start_next(worker: WorkerProcess) -> None:
            if job := _next_job(worker, stretches):
                future = self._waiters.submit(worker.run, Request.for_job(job), data, partial(show, job))
                running[future] = worker, job

        for worker in stretches:
            start_next(worker)
        while running:
            # With no timeout, Windows would not let Ctrl-C through.
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                worker, job = running.pop(future)
                yield job, future.result()
                start_next(worker)

    def stop(self) -> None:
        """End the workers at once."""
        for worker in self._workers:
            worker.close()


def _next_job(worker: WorkerProcess, stretches: dict[WorkerProcess, deque[Job]]) -> Job | None:
    """Take the worker's own next job. Or else take another's last, if possible one for the same plugin."""
    while left := [stretch for stretch in stretches.values() if stretch]:
        if stretches[worker]:
            job = stretches[worker].popleft()
        else:
            job = max(left, key=lambda stretch: (stretch[-1].plugin == worker.plugin, len(stretch))).pop()
        if not job.is_withdrawn:
            return job
    return None

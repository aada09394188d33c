"""Jobs on a Dask cluster. Data and plugins travel through the scheduler, so no disk need be shared."""

import logging
import threading
import traceback
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from hashbench.core.errors import InputError
from hashbench.experiment.executors.jobs import Failure, Item, Job, run_guarded
from hashbench.experiment.problem import Problems, Workspace

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger(__name__)

CONNECT_SECONDS = 10
_JOBS_AHEAD_PER_THREAD = 2


@contextmanager
def cluster_executor(problem: Problems, address: str) -> Iterator["ClusterExecutor"]:
    try:
        from distributed import CancelledError, Client
        from distributed.comm.core import CommClosedError
    except ImportError:
        raise InputError('--scheduler needs Dask. In the checkout, run: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            logger.info("Waiting for a worker to join %s", address)
        try:
            yield ClusterExecutor(client, problem)
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
                raise
            raise InputError(
                f"lost the scheduler at {address}. Finished trials are cached: run again."
            ) from None


class _Workspaces:
    """One for each thread of a worker, over one copy of the data."""

    def __init__(self, problem: Problems) -> None:
        self._problem = problem
        self._by_thread: dict[int, Workspace] = {}

    def own(self) -> Workspace:
        return self._by_thread.setdefault(threading.get_ident(), Workspace(self._problem))

    def __reduce__(self) -> tuple[Any, ...]:
        return _Workspaces, (self._problem,)


class _Sealed:
    """Dask looks into dataclasses and containers for futures, and rebuilds them. It leaves this alone."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _open(problem: _Sealed) -> _Workspaces:
    return _Workspaces(problem.content)


def _run(job: _Sealed, workspaces: _Workspaces) -> Any:
    return run_guarded(job.content, workspaces.own())


class ClusterExecutor:
    def __init__(self, client: "Client", problem: Problems) -> None:
        self._client = client
        # Scattered data is lost with the worker that holds it. The result of a task can be made again.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._workspaces = client.submit(
                _open, _Sealed(problem), key=f"hashbench-data-{uuid.uuid4().hex}"
            )

    def map(self, items: Sequence[Item], job_for: Callable[[Item], Job]) -> Iterator[tuple[Item, Any]]:
        from distributed import KilledWorker

        # Dask blames every job that a dying worker held. Running each alone shows which is at fault.
        suspects = []
        for item, outcome in self._as_finished(items, job_for):
            if isinstance(outcome, KilledWorker):
                suspects.append(item)
            else:
                yield item, _as_result(outcome)
        for suspect in suspects:
            for item, outcome in self._as_finished([suspect], job_for):
                died = isinstance(outcome, KilledWorker)
                yield item, Failure("its process died", str(outcome)) if died else _as_result(outcome)

    def _as_finished(
        self, items: Sequence[Item], job_for: Callable[[Item], Job]
    ) -> Iterator[tuple[Item, Any]]:
        from distributed import wait

        waiting = deque(items)
        running: dict[Any, Item] = {}
        while waiting or running:
            n_threads = max(1, sum(self._client.nthreads().values()))  # workers come and go
            while waiting and len(running) < _JOBS_AHEAD_PER_THREAD * n_threads:
                item = waiting.popleft()
                running[self._client.submit(_run, _Sealed(job_for(item)), self._workspaces, pure=False)] = (
                    item
                )
            try:
                finished = wait(list(running), timeout=5, return_when="FIRST_COMPLETED").done
            except TimeoutError:
                continue
            for future in finished:
                yield running.pop(future), future.exception() or future.result()


def _as_result(outcome: Any) -> Any:
    """A job guards itself, so an exception here is the cluster's: a worker without hashbench, say."""
    if isinstance(outcome, BaseException):
        return Failure(f"{type(outcome).__name__}: {outcome}", "".join(traceback.format_exception(outcome)))
    return outcome

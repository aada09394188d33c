"""Jobs on a Dask cluster. Data and plugins travel through the scheduler, so no disk need be shared.

Each of Dask's threads hands its jobs to a worker process of its own, just as a run on one machine does.
"""

import logging
import pickle
import shutil
import tempfile
import threading
import uuid
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import astuple, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hashbench.core.arrays import digest
from hashbench.core.errors import InputError
from hashbench.core.progress import Progress
from hashbench.datasets.store import FileView
from hashbench.experiment.executors.jobs import Failure, Job, Reply, ShowStep, failure_from
from hashbench.experiment.executors.process import Request, WorkerProcess
from hashbench.experiment.executors.worker import SharedFile
from hashbench.experiment.problem import Problems

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger(__name__)

CONNECT_SECONDS = 10
_JOBS_AHEAD_PER_THREAD = 2
_SENT_BYTES = 32 << 20  # of a dataset's file, at a time


@contextmanager
def cluster_executor(problems: Problems, address: str) -> Iterator["ClusterExecutor"]:
    """Connected to the scheduler at `address` for the length of the block."""
    try:
        from distributed import CancelledError, Client
        from distributed.comm.core import CommClosedError
    except ImportError:
        raise InputError('--scheduler needs Dask. In the checkout, run: pip install ".[cluster]"') from None
    with _without_client_logs():
        try:
            client = Client(address, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        with client:
            try:
                if not client.nthreads():
                    logger.info("Waiting for a worker to join %s", address)
                executor = ClusterExecutor(client, problems)
                try:
                    yield executor
                finally:
                    executor.remove_copies()
            except Exception as error:
                if client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
                    raise
                raise InputError(
                    f"lost the scheduler at {address}. Finished trials are cached: run again."
                ) from None


@contextmanager
def _without_client_logs() -> Iterator[None]:
    """Dask logs a traceback for each call that a lost scheduler breaks. What matters is also raised."""
    levels = {
        log: log.level
        for log in map(logging.getLogger, ("distributed", "distributed.client", "tornado.application"))
    }
    for log in levels:
        log.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)


@dataclass(frozen=True)
class _LargeView:
    """A view that stays in its file. A machine that cannot see that file is sent a copy."""

    pickled: bytes
    name: str
    copy: str  # its path within Dask's scratch folder
    is_raw: bool

    def opened(self) -> FileView:
        try:
            view: FileView = pickle.loads(self.pickled)
        except (InputError, OSError):
            if not _scratch(self.copy).exists():
                raise _LacksFile(self.copy) from None
            return FileView(_scratch(self.copy), self.name, raw=self.is_raw)
        return view


class _LacksFile(Exception):
    """Its arguments are a `_LargeView.copy` and then, once it is known, the worker's address."""


def _scratch(path: str) -> Path:
    """Within the folder that the workers of one machine share."""
    import dask.config

    return Path(dask.config.get("temporary-directory", None) or tempfile.gettempdir(), path)


def _has(copy: str) -> bool:
    return _scratch(copy).exists()


def _write(copy: str, offset: int, block: bytes) -> None:
    """An empty block completes the file."""
    part = _scratch(f"{copy}.part")
    part.parent.mkdir(mode=0o700, exist_ok=True)
    with part.open("ab" if offset else "wb") as file:
        file.write(block)
    if not block:
        part.rename(_scratch(copy))


def _remove(folder: str) -> None:
    shutil.rmtree(_scratch(folder), ignore_errors=True)


def _with_views(problems: Problems, change: Callable[[Any], Any]) -> Problems:
    return {
        name: replace(
            problem,
            views={view: change(rows) for view, rows in problem.views.items()},
            raw={view: replace(raw, stored=change(raw.stored)) for view, raw in problem.raw.items()},
        )
        for name, problem in problems.items()
    }


class _Processes:
    """A worker process for each thread of one of Dask's workers, over one copy of the data."""

    def __init__(self, problems: Problems) -> None:
        self._problems, self._lock = problems, threading.Lock()
        self._by_thread: dict[int, WorkerProcess] = {}
        self._data: SharedFile | None = None
        self._held = ExitStack()
        weakref.finalize(self, self._held.close)  # Dask drops this object when the run ends
        self._file = self._held.enter_context(tempfile.TemporaryFile(prefix="hashbench-"))  # noqa: SIM115

    def run(self, request: Request, show: Callable[[Progress | None], None]) -> Reply:
        with self._lock:
            if self._data is None:
                opened = _with_views(
                    self._problems, lambda view: view.opened() if isinstance(view, _LargeView) else view
                )
                self._data = SharedFile.written(opened, self._file)
            if (thread := threading.get_ident()) not in self._by_thread:
                self._by_thread[thread] = WorkerProcess(self._file)
                self._held.callback(self._by_thread[thread].close)
        return self._by_thread[thread].run(request, self._data, show)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Processes, (self._problems,)


class _Sealed:
    """Dask looks into dataclasses and containers for futures, and rebuilds them. It leaves this alone."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _open(problems: _Sealed) -> _Processes:
    return _Processes(problems.content)


def _run(request: _Sealed, processes: _Processes, topic: str, number: int) -> _Sealed:
    from distributed import get_worker

    worker = get_worker()

    def show(step: Progress | None) -> None:
        worker.log_event(topic, (number, step and astuple(step)))

    try:
        return _Sealed(processes.run(request.content, show))
    except _LacksFile as lack:
        return _Sealed(_LacksFile(*lack.args, worker.address))


class ClusterExecutor:
    """The workers of one scheduler, which may come and go."""

    is_parallel = True

    def __init__(self, client: "Client", problems: Problems) -> None:
        self._client = client
        self._name = f"hashbench-data-{uuid.uuid4().hex}"
        self._files: dict[str, Path] = {}  # by `_LargeView.copy`
        self._has_sent = False
        sendable = _Sealed(_with_views(problems, self._sendable))
        # Scattered data is lost with the worker that holds it. The result of a task can be made again.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._processes = client.submit(_open, sendable, key=self._name)
        self._shows: list[Callable[[Progress | None], None]] = []  # by the number that each job is sent with
        client.subscribe_topic(self._name, self._show_event)

    def _show_event(self, event: tuple[float, Any]) -> None:
        _, (number, step) = event
        self._shows[number](step and Progress(*step))

    def remove_copies(self) -> None:
        """Of the files that were sent to workers."""
        if self._has_sent and self._client.status == "running":
            self._client.run(_remove, self._name, on_error="ignore")

    def _sendable(self, view: Any) -> Any:
        if not isinstance(view, FileView):
            return view
        copy = f"{self._name}/{digest(str(view.path))}.h5"
        self._files[copy] = view.path
        return _LargeView(pickle.dumps(view), view.name, copy, view.is_raw)

    def _send(self, copy: str, worker: str) -> None:
        """In blocks, since the file may be larger than memory. If the worker leaves, another will ask."""
        from distributed.comm.core import CommClosedError

        self._has_sent = True
        with suppress(CommClosedError, KeyError), self._files[copy].open("rb") as file:
            if not self._client.run(_has, copy, workers=[worker])[worker]:
                logger.info("Sending %s to %s", self._files[copy].name, worker)
                block = None
                while block != b"":
                    offset, block = file.tell(), file.read(_SENT_BYTES)
                    self._client.run(_write, copy, offset, block, workers=[worker])

    def map(self, jobs: Sequence[Job], show: ShowStep) -> Iterator[tuple[Job, Reply]]:
        """Yield each job with its reply, as they finish."""
        # A death may be the machine's fault or another job's. Running each alone shows which is to blame.
        suspects = []
        for job, reply in self._as_finished(jobs, show):
            if reply.died:
                suspects.append(job)
            else:
                yield job, reply
        for suspect in suspects:
            yield from self._as_finished([suspect], show)

    def _as_finished(self, jobs: Sequence[Job], show: ShowStep) -> Iterator[tuple[Job, Reply]]:
        from distributed import wait

        waiting = deque(jobs)
        running: dict[Any, Job] = {}
        while waiting or running:
            n_threads = max(1, sum(self._client.nthreads().values()))  # workers come and go
            while waiting and len(running) < _JOBS_AHEAD_PER_THREAD * n_threads:
                if not (job := waiting.popleft()).is_withdrawn:
                    running[self._submit(job, show)] = job
            try:
                finished = wait(list(running), timeout=5, return_when="FIRST_COMPLETED").done
            except TimeoutError:
                continue
            for future in finished:
                job, error = running.pop(future), future.exception()
                reply = _reply_to(error) if error else future.result().content
                if isinstance(reply, _LacksFile):
                    self._send(*reply.args)
                    waiting.appendleft(job)
                else:
                    yield job, reply

    def _submit(self, job: Job, show: ShowStep) -> Any:
        self._shows.append(partial(show, job))
        request, number = _Sealed(Request.for_job(job)), len(self._shows) - 1
        return self._client.submit(_run, request, self._processes, self._name, number, pure=False)


def _reply_to(error: BaseException) -> Reply:
    """A job guards itself, so an exception here is the cluster's: a worker without hashbench, say."""
    from distributed import KilledWorker

    if isinstance(error, KilledWorker):
        return Reply(Failure("its process died", str(error)), died=True)
    return Reply(failure_from(error))

"""The parent's end of a worker process: starting it, giving it jobs, and hearing what it prints.

A library's pool fails every job when one worker dies, and cannot give each plugin processes of its own.
"""

import io
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from hashbench.core.files import absolute, cache_folder
from hashbench.core.progress import Progress, echo
from hashbench.experiment.executors.jobs import Failure, Job, Reply
from hashbench.experiment.executors.worker import END_OF_OUTPUT, READY, SharedFile
from hashbench.plugins.load import Plugin
from hashbench.plugins.pickling import pickle_by_value
from hashbench.plugins.working_folder import remove_abandoned_folders

LOGGED_LINES = 100_000  # the last of each trial

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# glibc would hand a fit's large temporary arrays back to the system, and fault them in again every round.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20)}
# On Ctrl-C the parent stops its workers, which should print no traceback. Unlike SIG_IGN, a handler is not
# inherited, so a program that a plugin has started does stop.
_START_WORKER = """
import signal, sys
signal.signal(signal.SIGINT, lambda *_: None)
sys.path[:] = sys.argv[1:]
del sys.argv[1:]
from hashbench.experiment.executors.worker import serve
serve()
"""


@dataclass(frozen=True)
class Request:
    """A job as it travels."""

    plugin: Plugin | None
    working_folder: Path
    pickled: bytes

    @classmethod
    def for_job(cls, job: Job) -> "Request":
        """Make a job's work, and pack it."""
        work = pickle_by_value(job.make_work())
        return cls(job.plugin, Path.cwd(), pickle.dumps((work, job.parameter_texts, job.folder)))


class WorkerProcess:
    """One job at a time. The process is replaced when it dies, and when a job is for another plugin."""

    def __init__(self, data_file: IO[bytes]) -> None:
        self.plugin: Plugin | None = None
        self._data_file, self._lock = data_file, threading.Lock()
        self._child: _Child | None = None
        self._is_closed = False
        self._doubt = ""

    def start(self, plugin: Plugin | None, working_folder: Path) -> "_Child":
        """Have a process running for this plugin."""
        with self._lock:
            if self._is_closed:
                raise EOFError
            if self._child is None or self._child.has_ended() or plugin != self.plugin:
                self._stop()
                self.plugin, self._child = plugin, _Child(self._data_file, working_folder)
            return self._child

    def run(self, request: Request, data: SharedFile, show: Callable[[Progress | None], None]) -> Reply:
        """Run a job, and `show` its steps meanwhile."""
        child = self.start(request.plugin, request.working_folder)
        show(None)
        reply = child.run(request, data, show)
        # A changed file casts doubt on all the later trials of this process, but not on a new one's.
        if reply.footprint.doubt not in ("", self._doubt):
            with self._lock:
                self._stop()
        self._doubt = reply.footprint.doubt
        return reply

    def close(self) -> None:
        """End the process at once, for good."""
        with self._lock:
            self._is_closed = True
            self._stop()

    def _stop(self) -> None:
        if self._child:
            self._child.stop()
            self._child = None
            if self.plugin:
                remove_abandoned_folders()


class _Child:
    def __init__(self, data_file: IO[bytes], working_folder: Path) -> None:
        cache = {"HASHBENCH_CACHE": str(absolute(cache_folder()))}  # a plugin runs in another folder
        self._process = subprocess.Popen(
            [sys.executable, "-u", "-P", "-c", _START_WORKER, *(str(absolute(entry)) for entry in sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=working_folder if working_folder.is_dir() else None,  # another machine may lack it
            env=_KEEP_FREED_MEMORY | os.environ | _ONE_THREAD | {"PYTHONIOENCODING": "utf-8"} | cache,
            pass_fds=[] if sys.platform == "win32" else [data_file.fileno()],
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._to, self._from = self._process.stdin, self._process.stdout
        self._has_data = False
        self._lines: deque[str] = deque(maxlen=LOGGED_LINES)
        self._ends_of_output: queue.SimpleQueue[None] = queue.SimpleQueue()
        threading.Thread(target=self._hear, args=(self._process.stderr,), daemon=True).start()

    def run(self, request: Request, data: SharedFile, show: Callable[[Progress], None]) -> Reply:
        try:
            if not self._has_data:
                any(line.endswith(READY) for line in self._from)  # past anything that starting Python printed
                pickle.dump(pickle.dumps((data, request.plugin)), self._to)
                self._has_data = True
            pickle.dump(request.pickled, self._to)
            self._to.flush()
            while isinstance(reply := pickle.load(self._from), Progress):
                show(reply)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)
            self._process.kill()
            reply = Reply(_death(self._process.wait()), died=True)
        if isinstance(reply.result, bytes):
            reply.result = pickle.loads(reply.result)
        with suppress(queue.Empty):  # a program that it started may still hold the pipe open
            self._ends_of_output.get(timeout=2)
        reply.output = "".join(self._lines.popleft() for _ in range(len(self._lines)))
        return reply

    def _hear(self, printed: IO[bytes]) -> None:
        with io.TextIOWrapper(printed, "utf-8", errors="replace", newline="") as lines:
            for line in lines:
                if text := line.removesuffix(END_OF_OUTPUT):
                    self._lines.append(text)
                    with suppress(OSError, ValueError):  # the worker would block if this thread ended
                        echo(text)
                if text != line:
                    self._ends_of_output.put(None)
        self._ends_of_output.put(None)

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

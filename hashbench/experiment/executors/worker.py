"""A worker process, which serves one plugin or else the built-in methods.

Jobs come on its standard input, steps and replies leave on its output, and all that is printed goes to its
standard error.
"""

import ctypes
import faulthandler
import gc
import math
import mmap
import multiprocessing
import os
import pickle
import queue
import signal
import sys
import threading
import time
from functools import partial
from importlib import import_module
from typing import IO, Any, NamedTuple

READY = b"hashbench worker\n"
END_OF_OUTPUT = "\0end of job\n"
STEP_SECONDS = 0.25  # the least between two steps that are sent

_ALIGNMENT = 64  # bytes, as vector instructions like it
_PR_SET_PDEATHSIG = 1


class SharedFile(NamedTuple):
    """A pickle whose arrays lie in a temporary file, which every worker maps.

    joblib does this for a file with a name, but a killed run would leave that file behind.
    """

    file: int | str  # its descriptor or, on Windows, its name
    pickled: bytes
    spans: list[slice]  # of the arrays

    @classmethod
    def written(cls, content: object, file: IO[bytes]) -> "SharedFile":
        """Write `content`'s arrays to `file`."""
        spans = []

        def write(array: pickle.PickleBuffer) -> None:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            spans.append(slice(file.tell(), file.tell() + file.write(array.raw())))

        pickled = pickle.dumps(content, protocol=5, buffer_callback=write)
        file.write(b"\0")  # an empty file cannot be mapped
        file.flush()
        return cls(file.name if sys.platform == "win32" else file.fileno(), pickled, spans)

    def read(self) -> Any:
        """The content, with read-only arrays."""
        if sys.platform == "win32":
            descriptor = os.open(self.file, os.O_RDONLY | os.O_BINARY | os.O_TEMPORARY)
        else:
            descriptor = int(self.file)
        mapped = memoryview(mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ))
        return pickle.loads(self.pickled, buffers=[mapped[span] for span in self.spans])


def serve() -> None:
    """Run jobs until the parent ends."""
    if sys.platform == "linux":  # also while a job is in C code that lets no other thread run
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    multiprocessing.current_process().name = "hashbench-worker"
    from_parent, to_parent = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a method prints must not land among the results
    sys.stdout = sys.stderr
    faulthandler.enable()  # so that a crash in C leaves its place in the log
    messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(from_parent, messages), daemon=True).start()
    to_parent.write(READY)
    to_parent.flush()

    gc.disable()  # importing makes many objects, and no garbage
    from hashbench.core.clock import leave_out_imports
    from hashbench.core.progress import listening_to_steps
    from hashbench.experiment.executors.hosting import Host
    from hashbench.experiment.problem import Workspace

    import_module("hashbench.experiment.trial")  # while the parent is still writing the data
    leave_out_imports()
    data, plugin = pickle.loads(messages.get())
    workspace = Workspace(data.read())
    gc.freeze()
    gc.enable()
    with Host(plugin) as host:
        while True:
            work, parameter_texts, folder = pickle.loads(messages.get())
            with listening_to_steps(_StepSender(to_parent)):
                reply = host.run(partial(_run_pickled, work), workspace, parameter_texts, folder)
            os.write(2, END_OF_OUTPUT.encode())
            _send(reply, to_parent)


def _run_pickled(work: bytes, workspace: Any) -> bytes:
    """Unpickling may import the plugin's helpers and pickling may fail, so both are part of the job."""
    return pickle.dumps(pickle.loads(work)(workspace), protocol=5)


def _send(message: object, to_parent: IO[bytes]) -> None:
    pickle.dump(message, to_parent, protocol=5)
    to_parent.flush()


class _StepSender:
    def __init__(self, to_parent: IO[bytes]) -> None:
        self._to_parent, self._sent_at = to_parent, -math.inf

    def __call__(self, step: object) -> None:
        if time.monotonic() - self._sent_at >= STEP_SECONDS:
            self._sent_at = time.monotonic()
            _send(step, self._to_parent)


def _listen(from_parent: IO[bytes], messages: "queue.SimpleQueue[Any]") -> None:
    """Every system closes the pipe when the parent ends, however it ends."""
    try:
        while True:
            messages.put(pickle.load(from_parent))
    finally:
        os._exit(1)

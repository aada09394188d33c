"""A worker process of this machine. Jobs come on its standard input, and results leave on its output."""

import ctypes
import gc
import mmap
import multiprocessing
import os
import pickle
import queue
import signal
import sys
import threading
from functools import partial
from importlib import import_module
from typing import IO, Any, NamedTuple

READY = b"hashbench worker\n"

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
    messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(from_parent, messages), daemon=True).start()
    to_parent.write(READY)
    to_parent.flush()

    gc.disable()  # importing makes many objects, and no garbage
    from hashbench.experiment.executors.jobs import Failure, run_guarded
    from hashbench.experiment.problem import Workspace

    import_module("hashbench.experiment.trial")  # while the parent is still writing the data

    workspace = Workspace(messages.get().read())
    gc.freeze()
    gc.enable()
    while True:
        result = run_guarded(partial(_run_pickled, messages.get()), workspace)
        to_parent.write(pickle.dumps(result) if isinstance(result, Failure) else result)
        to_parent.flush()


def _run_pickled(job: bytes, workspace: Any) -> bytes:
    return pickle.dumps(pickle.loads(job)(workspace), protocol=5)


def _listen(from_parent: IO[bytes], messages: "queue.SimpleQueue[Any]") -> None:
    """Every system closes the pipe when the parent ends, however it ends."""
    try:
        while True:
            messages.put(pickle.load(from_parent))
    finally:
        os._exit(1)

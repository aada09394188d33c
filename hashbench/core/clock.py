"""A trial's processor time, less what went on importing modules and compiling kernels.

Those are paid once in a process, by whichever trial comes first, and are no part of a method's cost.
"""

import importlib
import os
import sys
import threading
import time
from functools import cache
from typing import Any


def _processor_seconds() -> float:
    """A main thread has its process to itself, so the threads and processes that it starts count too.

    Any other thread, as on a cluster's worker, runs beside other trials.
    """
    if threading.current_thread() is not threading.main_thread():
        return time.thread_time()
    used = os.times()
    return time.process_time() + used.children_user + used.children_system


class _Overhead(threading.local):
    seconds = 0.0
    depth = 0  # imports and compilations nest
    began = 0.0

    def start(self) -> None:
        if not self.depth:
            self.began = _processor_seconds()
        self.depth += 1

    def stop(self) -> None:
        self.depth -= 1
        if not self.depth:
            self.seconds += _processor_seconds() - self.began


_overhead = _Overhead()


def work_seconds() -> float:
    """The clock's reading. Only differences mean anything."""
    _watch_imports()
    return _processor_seconds() - _overhead.seconds


@cache
def _watch_imports() -> None:
    # No public hook tells when an import ends. `import` and `import_module` both call this for a new module.
    machinery: Any = importlib._bootstrap
    find_and_load = machinery._find_and_load

    def timed(name: str, *arguments: Any) -> Any:
        _overhead.start()
        try:
            module = find_and_load(name, *arguments)
            if name == "numba":
                _watch_numba()
            return module
        finally:
            _overhead.stop()

    machinery._find_and_load = timed
    if "numba" in sys.modules:
        _watch_numba()


@cache
def _watch_numba() -> None:
    """Numba holds its compiler lock to compile, and to load from its cache."""
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, event: object) -> None:
            _overhead.start()

        def on_end(self, event: object) -> None:
            _overhead.stop()

    event.register("numba:compiler_lock", Listener())

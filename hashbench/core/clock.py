"""A trial's processor time, less what went on importing modules and compiling kernels.

Those are paid once in a process, by whichever trial comes first, and are no part of a method's cost.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def _processor_seconds() -> float:
    """A trial has its process to itself, so the threads and programs that it starts count too."""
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

    @contextmanager
    def counted(self) -> Iterator[None]:
        self.start()
        try:
            yield
        finally:
            self.stop()


_overhead = _Overhead()


def work_seconds() -> float:
    """Return the clock's reading. Only differences mean anything."""
    return _processor_seconds() - _overhead.seconds


def leave_out_imports() -> None:
    """Stop the clock for imports and compilation from now on. It adds a finder, so only a worker calls it."""
    sys.meta_path.insert(0, _TimingFinder())
    if "numba" in sys.modules:
        _watch_numba()


class _TimingFinder:
    """Finds what the other finders do, and has it loaded through a `_TimingLoader`."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        with _overhead.counted():
            later = sys.meta_path[sys.meta_path.index(self) + 1 :]
            found = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
            spec = next(filter(None, found), None)
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = _TimingLoader(spec.loader)  # type: ignore[assignment]
        return spec


class _TimingLoader:
    """Stands in for a loader until its module runs, as `importlib.util.LazyLoader` does."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> Any:
        with _overhead.counted():
            return self._loader.create_module(spec)

    def exec_module(self, module: Any) -> None:
        module.__spec__.loader = module.__loader__ = self._loader
        with _overhead.counted():
            self._loader.exec_module(module)
            if module.__name__ == "numba":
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

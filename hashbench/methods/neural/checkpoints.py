"""The state of a long fit after its latest epoch, from which a killed trial goes on.

A user's loss may keep any object between steps, so the state is pickled. It is therefore read only if this
user wrote it. When anything about it is in doubt, the fit starts again.
"""

import logging
import os
import random
import sys
import time
import zipfile
from contextvars import ContextVar, copy_context
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np

from hashbench.core.clock import work_seconds
from hashbench.core.files import atomic_write
from hashbench.methods.neural.pytorch import Device, torch
from hashbench.plugins.watching import current_watcher, unwatched

logger = logging.getLogger(__name__)

CHECKPOINT_SUFFIX = ".checkpoint"

_resuming: ContextVar[object] = ContextVar("resuming")  # the method whose checkpoint is being read


class Checkpoint:
    """The file of one fit. Its name must cover the data, the method and its parameters."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.earlier_seconds = 0.0  # that the killed runs spent on the epochs that were kept
        self._can_save = True
        self._began = 0.0

    @unwatched()
    def load(self, method: object, device: Device) -> Any:
        """Return what was last saved, and set the global generators as they then were. Or return None."""
        self._began = _clock(device)
        try:
            saved = copy_context().run(self._read, method, device)
        except FileNotFoundError:
            return None
        except Exception as error:  # unpickling can raise anything
            logger.warning("Training starts again, as its checkpoint cannot be used: %s", error)
            return None
        watcher = current_watcher()
        if saved["device"] != device.type or (watcher and not watcher.adopt(saved["footprint"])):
            logger.warning("Training starts again, as the device or a file of the method's has changed.")
            return None
        self.earlier_seconds = saved["seconds"]
        _set_generators(saved["generators"], device)
        return saved["state"]

    @unwatched()
    def save(self, state: Any, method: object, device: Device) -> None:
        """Replace the file. If that cannot be done, training goes on without it."""
        if not self._can_save:
            return
        watcher = current_watcher()
        saved = {
            "state": state,
            "device": device.type,
            "generators": _generators(device),
            "seconds": self.earlier_seconds + _clock(device) - self._began,
            "footprint": watcher and watcher.footprint(),
        }
        try:
            with atomic_write(self.path) as scratch, scratch.open("wb") as file:
                torch.save(saved, file, pickle_module=_pickling_for(method))
        except Exception as error:  # a full disk, or whatever pickling a user's object raises
            self._can_save = False
            logger.warning("Cannot write a checkpoint (%s). Training goes on, but cannot be resumed.", error)

    def _read(self, method: object, device: Device) -> Any:
        _resuming.set(method)
        with self.path.open("rb") as file:
            if sys.platform != "win32" and os.fstat(file.fileno()).st_uid != os.getuid():
                raise ValueError("another user wrote it")
            if zipfile.ZipFile(file).testzip():  # PyTorch writes checksums, but does not read them
                raise ValueError("it is damaged")
            file.seek(0)
            return torch.load(file, _placed_on(device), weights_only=False)


@unwatched()
def remove_checkpoints(stem: Path) -> None:
    """Remove those whose names begin so, with any that a killed run left half written."""
    for path in stem.parent.glob(f"*{stem.name}-*{CHECKPOINT_SUFFIX}*"):
        path.unlink(missing_ok=True)


def _pickling_for(method: object) -> ModuleType:
    """Return cloudpickle, but with `method` and any GPU standing for those of the run that resumes.

    A hook on a layer may refer to the method. It must reach the one that is training, and not a copy.
    """

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: object) -> Any:
            if value is method:
                return _resuming_method, ()
            if isinstance(value, torch.device) and value.type == "cuda":
                return torch.device, ("cuda",)
            return super().reducer_override(value)

    module = ModuleType(__name__)
    vars(module)["Pickler"] = Pickler
    return module


def _resuming_method() -> object:
    return _resuming.get()


def _placed_on(device: Device) -> Any:
    """What was on any GPU goes to the one that this run has, and the rest stays on the processor."""
    return lambda storage, place: storage if place == "cpu" else storage.to(device=device)


def _clock(device: Device) -> float:
    return work_seconds() if device.type == "cpu" else time.perf_counter()


def _generators(device: Device) -> tuple[Any, ...]:
    on_gpu = torch.cuda.get_rng_state(device) if device.type == "cuda" else None
    return random.getstate(), np.random.get_state(), torch.get_rng_state(), on_gpu  # noqa: NPY002


def _set_generators(states: tuple[Any, ...], device: Device) -> None:
    python, numpy, on_processor, on_gpu = states
    random.setstate(python)
    np.random.set_state(numpy)  # noqa: NPY002
    torch.set_rng_state(on_processor)
    if on_gpu is not None:
        torch.cuda.set_rng_state(on_gpu, device)

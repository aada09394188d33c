"""The device that a fit runs on, and PyTorch's settings while it runs."""

import gc
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar

from hashbench.core.errors import InputError
from hashbench.core.files import cache_folder
from hashbench.core.progress import report_step
from hashbench.methods.neural.pytorch import Device, torch
from hashbench.plugins.watching import unwatched

logger = logging.getLogger(__name__)

_ONE_FIT_AT_A_TIME = threading.RLock()  # PyTorch's generator and thread count belong to the process
_POLL_SECONDS = 0.5

_held_gpu: ContextVar["Device | None"] = ContextVar("held_gpu", default=None)


@contextmanager
def claimed_device(wanted: str) -> Iterator[Device]:
    """Yield the device for `auto`, `cpu`, `cuda` or `cuda:N`. No other trial has that GPU meanwhile.

    A claim within another gets the same GPU, so a trial can hold one through several fits and its encoding.
    """
    if wanted != "cpu" and (held := _held_gpu.get()):
        yield held
        return
    with ExitStack() as claim:
        device = _choose_device(wanted, claim)
        if device.type == "cuda":
            claim.callback(_held_gpu.reset, _held_gpu.set(device))
            claim.enter_context(torch.cuda.device(device))
            claim.callback(torch.cuda.empty_cache)  # for the next trial, which may be another process's
            claim.callback(gc.collect)
        yield device


def _choose_device(wanted: str, claim: ExitStack) -> Device:
    n_gpus = 0 if wanted == "cpu" else torch.cuda.device_count()
    if wanted in ("cpu", "auto") and not n_gpus:
        return torch.device("cpu")
    named = wanted.partition(":")[2]
    if int(named or 0) >= n_gpus:
        raise InputError(f"the device is {wanted}, but PyTorch sees {n_gpus} GPUs here. Use `device: auto`.")
    try:
        gpu = torch.device("cuda", _free_gpu([int(named)] if named else list(range(n_gpus)), claim))
        # A listed GPU may still have too old a driver, no kernels in this PyTorch, or another owner.
        torch.ones(1, device=gpu).sum().item()
    except Exception as error:  # PyTorch raises several unrelated types for these
        claim.close()
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        if wanted != "auto":
            raise InputError(f"the device {wanted} cannot start: {cause}. Use `device: cpu`.") from None
        logger.warning("The GPU cannot start, so the processor is used: %s.", cause)
        return torch.device("cpu")
    return gpu


@unwatched()
def _free_gpu(numbers: list[int], claim: ExitStack) -> int:
    """Wait for one of these GPUs, and lock it. Numbers differ between processes, so locks go by UUID."""
    from filelock import FileLock, Timeout

    locks = {
        number: FileLock(cache_folder() / "gpus" / f"{torch.cuda.get_device_properties(number).uuid}.lock")
        for number in numbers
    }
    while True:
        for number, lock in locks.items():
            try:
                claim.enter_context(lock.acquire(timeout=0))
            except Timeout:
                continue
            except OSError as error:
                logger.warning("Cannot write to the cache (%s), so trials may share a GPU.", error)
            return number
        report_step("waiting for a GPU", 0)
        time.sleep(_POLL_SECONDS)


def device_name(device: Device) -> str:
    """The device's name for tables."""
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type


def new_tensors_on(device: Device) -> AbstractContextManager[object]:
    """A block in which functions such as `torch.eye` make their tensors on the device."""
    return nullcontext() if device.type == "cpu" else device  # the block slows each operation a little


@contextmanager
def repeatable(device: Device, seed: int) -> Iterator[None]:
    """Seed PyTorch and give it one thread, whose sums have one order. The caller's settings are put back."""
    gpus = [device.index] if device.type == "cuda" else []
    with _ONE_FIT_AT_A_TIME, torch.random.fork_rng(gpus, device_type="cuda"), torch.enable_grad():
        n_threads = torch.get_num_threads()
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)  # weights that decay towards 0 would be many times slower
        try:
            torch.default_generator.manual_seed(seed)
            for gpu in gpus:
                torch.cuda.default_generators[gpu].manual_seed(seed)
            yield
        finally:
            torch.set_flush_denormal(False)
            torch.set_num_threads(n_threads)

"""The device that a fit runs on, and PyTorch's settings while it runs."""

import logging
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from hashbench.core.errors import InputError
from hashbench.methods.neural.pytorch import Device, torch

logger = logging.getLogger(__name__)

_ONE_FIT_AT_A_TIME = threading.RLock()  # PyTorch's generator and thread count belong to the process


def choose_device(wanted: str) -> Device:
    """The device for `cpu`, `cuda`, `cuda:N` or `auto`, which is the first GPU if that works."""
    n_gpus = 0 if wanted == "cpu" else torch.cuda.device_count()
    if wanted in ("cpu", "auto") and not n_gpus:
        return torch.device("cpu")
    gpu = torch.device("cuda", int(wanted.partition(":")[2] or 0))
    if gpu.index >= n_gpus:
        raise InputError(f"the device is {wanted}, but PyTorch sees {n_gpus} GPUs here. Use `device: auto`.")
    try:
        # A listed GPU may still have too old a driver, no kernels in this PyTorch, or another owner.
        torch.ones(1, device=gpu).sum().item()
    except Exception as error:  # PyTorch raises several unrelated types for these
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        if wanted != "auto":
            raise InputError(f"the device {wanted} cannot start: {cause}. Use `device: cpu`.") from None
        logger.warning("The GPU cannot start, so the processor is used: %s.", cause)
        return torch.device("cpu")
    return gpu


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

"""Refusing a file for what it declares, before any of it is unpacked."""

import psutil

from hashbench.core.errors import InputError
from hashbench.core.limits import ALWAYS_UNPACKED_BYTES, MAX_DECLARED_BYTES, MAX_EXPANSION

_MEMORY = psutil.virtual_memory().total


def spell_bytes(count: float) -> str:
    for unit in ("bytes", "KiB", "MiB"):
        if count < 1024:
            return f"{count:.0f} {unit}"
        count /= 1024
    return f"{count:,.1f} GiB"


def check_fits(declared: int) -> None:
    """For contents that are to be held in memory."""
    for limit, kind in [(MAX_DECLARED_BYTES, "limit"), (_MEMORY, "memory")]:
        if declared > limit:
            raise InputError(f"it declares {spell_bytes(declared)}, past the {kind} of {spell_bytes(limit)}.")


def check_unpacked(declared: int, stored: int) -> None:
    """For contents that take `stored` bytes in their file."""
    check_fits(declared)
    if declared > max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * stored):
        raise InputError(
            f"it declares {spell_bytes(declared)} in {spell_bytes(stored)}, past the limit of "
            f"{MAX_EXPANSION} times its size. If the data is real, save it sparse or uncompressed."
        )

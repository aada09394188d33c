"""Refusing a file for what it declares, before any of it is unpacked."""

from functools import cache

from hashbench.core.errors import InputError
from hashbench.core.limits import ALWAYS_UNPACKED_BYTES, MAX_DECLARED_BYTES, MAX_EXPANSION, MAX_NESTING
from hashbench.core.memory import memory_limit

_memory = cache(memory_limit)  # a reader may ask for each of a cell's entries


def spell_bytes(count: float) -> str:
    """Such as 12 MiB."""
    for unit in ("bytes", "KiB", "MiB"):
        if count < 1024:
            return f"{count:.0f} {unit}"
        count /= 1024
    return f"{count:,.1f} GiB"


def check_fits(declared: int) -> None:
    """For contents that are to be held in memory."""
    for limit, kind in [(MAX_DECLARED_BYTES, "limit"), (_memory(), "memory")]:
        if declared > limit:
            raise InputError(f"it declares {spell_bytes(declared)}, past the {kind} of {spell_bytes(limit)}.")


def check_expansion(declared: int, stored: int) -> None:
    """For contents that take `stored` bytes in their file."""
    if declared > max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * stored):
        raise InputError(
            f"it declares {spell_bytes(declared)} in {spell_bytes(stored)}, past the limit of "
            f"{MAX_EXPANSION} times its size. If the data is real, save it sparse or uncompressed."
        )


def check_unpacked(declared: int, stored: int) -> None:
    """For contents that take `stored` bytes in their file, and are to be held in memory."""
    check_fits(declared)
    check_expansion(declared, stored)


def check_depth(depth: int) -> None:
    """For cells, structs and groups within one another."""
    if depth > MAX_NESTING:
        raise InputError(f"its cells or structs nest deeper than the limit of {MAX_NESTING}.")

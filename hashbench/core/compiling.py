"""Compiling with numba, once for each install. Importing this module loads numba."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import DTypeLike, NDArray

from hashbench.core.stamps import source_stamp

Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_LINE = 64  # bytes

_stamp_once = cache(source_stamp)


def compiled(function: Function, **options: Any) -> Function:
    """Compile on first use, to code that releases the GIL. `options` are numba's.

    Numba caches beside the source or, if that is read-only, in the user's cache folder. It checks the cache
    against the function's own file only, so the cache's name is made to depend on the neighbouring files too.
    """
    function.__qualname__ += "_" + _stamp_once(Path(function.__code__.co_filename).parent, "*.py")[:12]
    try:
        return njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # neither place can be written
        return njit(nogil=True, **options)(function)


def kernel(function: Function) -> Function:
    """Compile an inner loop. Division follows NumPy's rules, so it is not checked for zero."""
    return compiled(function, error_model="numpy")


def step(function: Function) -> Function:
    """A part of a kernel, which is compiled into its callers."""
    return register_jitable(forceinline=True, error_model="numpy")(function)


@register_jitable
def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return an empty array that starts on a cache line, so that vector loads do not straddle two."""
    size = 1
    for length in shape:
        size *= length
    room = np.empty(size + CACHE_LINE, dtype)
    start = -np.int64(room.ctypes.data) % CACHE_LINE // room.itemsize
    return room[start : start + size].reshape(shape)

"""Threads of our own over kernels that release the GIL, so that numba's global settings stay untouched."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Any, TypeVar

from hashbench.core.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    """None means every core that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not isinstance(threads, Integral) or threads < 1:
        raise InputError(f"threads must be a whole number of at least 1, not {threads!r}.")
    return int(threads)


def in_threads(function: Callable[[Job], Result], jobs: Iterable[Job], threads: int) -> list[Result]:
    """The results in the order of the jobs."""
    jobs = list(jobs)
    if min(threads, len(jobs)) <= 1:
        return [function(job) for job in jobs]
    with ThreadPoolExecutor(threads) as pool:  # on Ctrl-C, `map` cancels the jobs that have not started
        return list(pool.map(function, jobs))


def together(threads: int, *functions: Callable[[], Any]) -> list[Any]:
    return in_threads(lambda function: function(), functions, threads)

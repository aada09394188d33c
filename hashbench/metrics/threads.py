"""Threads of our own over kernels that release the GIL, so that numba's global settings stay untouched."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import TypeVar

from hashbench.core.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")


def thread_count(threads: int | None, useful: int) -> int:
    """How many threads to start, if at most `useful` would pay. None allows one for each usable core."""
    if threads is not None and (not isinstance(threads, Integral) or threads < 1):
        raise InputError(f"threads must be a whole number of at least 1, not {threads!r}.")
    if useful <= 1:
        return 1
    if threads is None:
        import joblib  # slow to import. It counts as a run does, within a container's quota.

        threads = joblib.cpu_count()
    return min(int(threads), useful)


def in_threads(function: Callable[[Job], Result], jobs: Iterable[Job], threads: int) -> list[Result]:
    """The results in the order of the jobs."""
    jobs = list(jobs)
    if min(threads, len(jobs)) <= 1:
        return [function(job) for job in jobs]
    with ThreadPoolExecutor(threads) as pool:  # on Ctrl-C, `map` cancels the jobs that have not started
        return list(pool.map(function, jobs))

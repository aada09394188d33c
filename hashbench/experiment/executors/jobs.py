"""What an executor runs and what it gives back. A job's failure is kept from the others."""

import sys
import traceback
from bdb import BdbQuit
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from threadpoolctl import threadpool_limits

from hashbench.core.progress import Progress
from hashbench.experiment.problem import Workspace
from hashbench.plugins.footprint import Footprint
from hashbench.plugins.load import Plugin

Work: TypeAlias = Callable[[Workspace], Any]


@dataclass(eq=False)
class Job:
    """A trial that is waiting to run."""

    title: str
    make_work: Callable[[], Work]  # called only when it is due, since the work may hold cached codes
    plugin: Plugin | None  # whose code it runs
    parameter_texts: list[str]  # any of which may name a file
    folder: Path  # for the files that it writes, within the cache of the machine that runs it
    is_withdrawn: bool = False  # if so, and it has not started, it never does


@dataclass(frozen=True)
class Failure:
    """Why a job gave no result."""

    reason: str
    traceback: str
    footprint: Footprint = field(default_factory=Footprint)
    output: str = ""  # the end of what it printed


@dataclass
class Reply:
    """How a job ended."""

    result: Any  # of its work, or a Failure
    footprint: Footprint = field(default_factory=Footprint)
    output: str = ""  # what it printed
    wrote_files: bool = False  # in its working folder
    died: bool = False


ShowStep: TypeAlias = Callable[[Job, Progress | None], None]  # None says that the job has started


class Executor(Protocol):
    """Runs jobs, and hands each one's work a Workspace."""

    @property
    def is_parallel(self) -> bool:
        """Whether jobs may run side by side."""

    def map(self, jobs: Sequence[Job], show: ShowStep) -> Iterator[tuple[Job, Reply]]:
        """Yield each job with its reply, as they finish."""


def failure_from(error: BaseException) -> Failure:
    """Describe an exception as a Failure."""
    first_line = str(error).strip().partition("\n")[0]
    reason = f"{type(error).__name__}: {first_line}".removesuffix(": ")
    if isinstance(error, BdbQuit):
        reason = "it reached a breakpoint, and a worker has no terminal. Run again with --debug"
    return Failure(reason, "".join(traceback.format_exception(error)))


def use_one_thread() -> None:
    """Limit the numerical libraries to one thread, so that the order of a sum is the same everywhere."""
    _limit_loaded_libraries(len(sys.modules))


@lru_cache(maxsize=1)
def _limit_loaded_libraries(n_modules: int) -> None:
    """Finding the libraries takes milliseconds, so it is done again only after an import."""
    threadpool_limits(1)

"""What an executor runs, and how a job's failure is kept from the others."""

import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol, TypeAlias, TypeVar

from threadpoolctl import threadpool_limits

from hashbench.experiment.problem import Workspace

Item = TypeVar("Item")
Job: TypeAlias = Callable[[Workspace], Any]


@dataclass(frozen=True)
class Failure:
    """Why a job gave no result."""

    reason: str
    traceback: str


class Executor(Protocol):
    """Runs jobs, and hands each a Workspace."""

    def map(self, items: Sequence[Item], job_for: Callable[[Item], Job]) -> Iterator[tuple[Item, Any]]:
        """Each item with its job's result or a Failure, as they finish. Jobs are made only when due."""


def run_guarded(job: Job, workspace: Workspace) -> Any:
    """The job's result, or a Failure."""
    try:
        use_one_thread()
        return job(workspace)
    except BaseException as error:  # a plugin may call sys.exit
        first_line = str(error).strip().partition("\n")[0]
        return Failure(f"{type(error).__name__}: {first_line}".removesuffix(": "), traceback.format_exc())


def use_one_thread() -> None:
    """Sums are ordered by thread count, so scores would otherwise depend on where a trial ran.

    The limit is never lifted, since on a cluster another trial may be running in the same process.
    """
    _limit_loaded_libraries(len(sys.modules))


@lru_cache(maxsize=1)
def _limit_loaded_libraries(n_modules: int) -> None:
    """Finding the libraries takes milliseconds, so it is done again only after an import."""
    threadpool_limits(1)

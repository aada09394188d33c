"""Work that the trials of a grid have in common, such as a neighbour graph, is done once in each process."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from hashbench.core.arrays import digest
from hashbench.core.clock import work_seconds

P = ParamSpec("P")
R = TypeVar("R")

KEPT_RESULTS = 12


@dataclass
class SharedWork:
    """The latest results of `@shared` functions, each with the seconds that it took."""

    results: OrderedDict[str, tuple[Any, float]] = field(default_factory=OrderedDict)
    seconds_saved: float = 0.0  # a trial adds these to its own, so that its time is that of a lone fit

    @contextmanager
    def active(self) -> Iterator[None]:
        """Inside this context, `@shared` functions keep their results here."""
        token = _ACTIVE.set(self)
        try:
            yield
        finally:
            _ACTIVE.reset(token)


_ACTIVE: ContextVar[SharedWork | None] = ContextVar("shared_work", default=None)


def shared(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a costly pure function of arrays and plain values. Pass it a seed, never a generator."""

    @wraps(function)
    def reusing(*args: P.args, **kwargs: P.kwargs) -> R:
        work = _ACTIVE.get()
        if work is None:
            return function(*args, **kwargs)
        key = digest(function.__module__, function.__qualname__, args, sorted(kwargs.items()))
        if key in work.results:
            work.results.move_to_end(key)
            work.seconds_saved += work.results[key][1]
        else:
            start = work_seconds() + work.seconds_saved
            result = function(*args, **kwargs)
            work.results[key] = result, work_seconds() + work.seconds_saved - start
            if len(work.results) > KEPT_RESULTS:
                work.results.popitem(last=False)
        kept: R = work.results[key][0]
        return deepcopy(kept)  # the caller may change it in place

    return reusing

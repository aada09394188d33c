"""Work that the trials of a grid have in common, such as a neighbour graph, is done once in each process."""

import pickle
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

from hashbench.core.arrays import digest
from hashbench.core.clock import work_seconds

P = ParamSpec("P")
R = TypeVar("R")

KEPT_RESULTS = 12  # whatever their size
KEPT_BYTES = 200_000_000  # more are kept while all fit in this


class _Kept(NamedTuple):
    result: Any
    seconds: float
    size: int


@dataclass
class SharedWork:
    """The latest results of `@shared` functions, each with the seconds that it took."""

    results: OrderedDict[str, _Kept] = field(default_factory=OrderedDict)
    seconds_saved: float = 0.0  # a trial adds these to its own, so that its time is that of a lone fit

    @contextmanager
    def active(self) -> Iterator[None]:
        """Inside this context, `@shared` functions keep their results here."""
        token = _ACTIVE.set(self)
        try:
            yield
        finally:
            _ACTIVE.reset(token)

    def result(self, key: str, compute: Callable[[], R]) -> tuple[R, float]:
        """A copy of what `compute` gives, and the seconds that it takes when nothing is shared."""
        if key not in self.results:
            start = work_seconds() + self.seconds_saved
            result = compute()
            self.results[key] = _Kept(result, work_seconds() + self.seconds_saved - start, _size(result))
        self.results.move_to_end(key)
        while (
            len(self.results) > KEPT_RESULTS and sum(kept.size for kept in self.results.values()) > KEPT_BYTES
        ):
            self.results.popitem(last=False)
        return deepcopy(self.results[key].result), self.results[key].seconds  # the caller may change it


_ACTIVE: ContextVar[SharedWork | None] = ContextVar("shared_work", default=None)


def shared(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a costly pure function of arrays and plain values. Pass it a seed, never a generator."""

    @wraps(function)
    def reusing(*args: P.args, **kwargs: P.kwargs) -> R:
        work = _ACTIVE.get()
        if work is None:
            return function(*args, **kwargs)
        start = work_seconds() + work.seconds_saved
        key = digest(function.__module__, function.__qualname__, args, sorted(kwargs.items()))
        result, seconds = work.result(key, partial(function, *args, **kwargs))
        work.seconds_saved = start + seconds - work_seconds()  # so hashing and copying are not charged
        return result

    return reusing


def _size(result: object) -> int:
    """In bytes. Pickling with out-of-band buffers finds a result's arrays without copying them."""
    buffers: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(result, protocol=5, buffer_callback=buffers.append)
    return len(rest) + sum(buffer.raw().nbytes for buffer in buffers)

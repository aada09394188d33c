"""Progress: the steps that a method reports while it trains, and bars on standard error."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    """An epoch or a round that a method has finished."""

    unit: str
    number: int
    total: int | None = None
    loss: float | None = None

    def __str__(self) -> str:
        count = f"{self.unit} {self.number}" + ("" if self.total is None else f" of {self.total}")
        return count if self.loss is None else f"{count}, loss {self.loss:.4g}"


_listener: ContextVar[Callable[[Step], None] | None] = ContextVar("step_listener", default=None)


def report_step(unit: str, number: int, total: int | None = None, loss: float | None = None) -> None:
    """Say that step `number` has ended, counting from 1. `unit` is a word such as "epoch" or "round".

    A run shows it, and stops the trial if the loss is NaN. Outside a run, nothing happens.
    """
    if (listener := _listener.get()) is None:
        return
    step = Step(
        unit, int(number), None if total is None else int(total), None if loss is None else float(loss)
    )
    listener(step)
    if step.loss is not None and math.isnan(step.loss):
        raise FloatingPointError(f"the loss is NaN at {unit} {number}")


@contextmanager
def listening_to_steps(listener: Callable[[Step], None]) -> Iterator[None]:
    """Hand `listener` each step that this thread reports within the block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def with_progress(items: Iterable[T], stage: str, total: int, unit: str) -> Iterable[T]:
    """The items, with a bar that counts them in `unit`s."""
    # A batch job's log should show progress, but not ten times a second.
    refresh_seconds = 0.1 if sys.stderr.isatty() else 10.0
    return tqdm(items, stage, total, unit=unit, smoothing=0, mininterval=refresh_seconds) if total else items

"""Progress: the steps that a method reports while it trains, and bars on standard error."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

_QUIET_SECONDS = 5  # before a fit outside a run shows its steps


@dataclass(frozen=True)
class Progress:
    """The latest epoch or round that a method has finished."""

    unit: str
    number: int
    total: int | None = None
    loss: float | None = None

    def __str__(self) -> str:
        count = f"{self.unit} {self.number}" + ("" if self.total is None else f" of {self.total}")
        return count if self.loss is None else f"{count}, loss {self.loss:.4g}"


_listener: ContextVar[Callable[[Progress], None] | None] = ContextVar("step_listener", default=None)


def report_step(unit: str, number: int, total: int | None = None, loss: float | None = None) -> None:
    """Say that step `number` has ended, counting from 1. `unit` is a word such as "epoch" or "round".

    A run shows it, and stops the trial if the loss is NaN. Outside a run, a long fit shows it.
    """
    if listener := _listener.get():
        listener(Progress(unit, int(number), total and int(total), None if loss is None else float(loss)))


@contextmanager
def listening_to_steps(listener: Callable[[Progress], None]) -> Iterator[None]:
    """Hand `listener` each step that this thread reports within the block, and stop at a loss that is NaN."""

    def listen(step: Progress) -> None:
        listener(step)
        if step.loss is not None and math.isnan(step.loss):
            raise FloatingPointError(f"the loss is NaN at {step.unit} {step.number}")

    token = _listener.set(listen)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def showing_steps(title: str) -> Iterator[None]:
    """Show the steps of a long fit on standard error, unless a run is listening to them."""
    line: tqdm[None] | None = None
    due = time.monotonic() + _QUIET_SECONDS

    def show(step: Progress) -> None:
        nonlocal line, due
        if time.monotonic() >= due:
            due = time.monotonic() + _refresh_seconds()
            line = tqdm(bar_format="{desc}", leave=False) if line is None else line
            line.set_description_str(f"{title}: {step}")

    token = _listener.set(_listener.get() or show)
    try:
        yield
    finally:
        _listener.reset(token)
        if line is not None:
            line.close()


def _refresh_seconds() -> float:
    """A batch job's log should show progress, but not ten times a second."""
    return 0.1 if sys.stderr.isatty() else 10.0


def with_progress(items: Iterable[T], stage: str, total: int, unit: str) -> Iterable[T]:
    """The items, with a bar that counts them in `unit`s."""
    return (
        tqdm(items, stage, total, unit=unit, smoothing=0, mininterval=_refresh_seconds()) if total else items
    )


def echo(text: str) -> None:
    """Write to standard error, above any bars that a terminal shows."""
    if sys.stderr.isatty():
        tqdm.write(text, file=sys.stderr, end="")
    else:
        sys.stderr.write(text)
    sys.stderr.flush()

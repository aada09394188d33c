"""Progress: the steps that a method reports while it trains, and bars on standard error."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

_QUIET_SECONDS = 5  # before a fit outside a run shows its steps
_SOON_SECONDS = 10  # less time left than this is not shown


@dataclass(frozen=True)
class Progress:
    """How many epochs or rounds a method has finished. A long epoch is reported in fractions."""

    unit: str
    number: float
    total: int | None = None
    loss: float | None = None
    seconds_left: float = 0.0

    def __str__(self) -> str:
        if not (self.number or self.total or self.loss):  # the unit then says what is awaited
            return self.unit
        parts = [f"{self.unit} {round(self.number, 2):.12g}" + (f" of {self.total}" if self.total else "")]
        if self.loss is not None:
            parts.append(f"loss {self.loss:.4g}")
        if self.seconds_left >= _SOON_SECONDS:
            parts.append(f"{tqdm.format_interval(self.seconds_left)} left")
        return ", ".join(parts)


class _Pace:
    """Adds the time left to each step, from the pace since the first step that counted to the same total."""

    def __init__(self) -> None:
        self._first = self._latest = Progress("", 0)
        self._began = 0.0

    def __call__(self, step: Progress) -> Progress:
        latest, self._latest = self._latest, step
        if (step.unit, step.total) != (latest.unit, latest.total) or step.number < latest.number:
            self._first, self._began = step, time.monotonic()
        if not step.total or step.number == self._first.number:
            return step
        seconds_each = (time.monotonic() - self._began) / (step.number - self._first.number)
        return replace(step, seconds_left=(step.total - step.number) * seconds_each)


_listener: ContextVar[Callable[[Progress], None] | None] = ContextVar("step_listener", default=None)


def report_step(unit: str, number: float, total: int | None = None, loss: float | None = None) -> None:
    """Say that step `number` has ended, counting from 1. `unit` is a word such as "epoch" or "round".

    A run shows it, and stops the trial if the loss is NaN. Outside a run, a long fit shows it.
    """
    if listener := _listener.get():
        listener(Progress(unit, float(number), total and int(total), None if loss is None else float(loss)))


@contextmanager
def listening_to_steps(listener: Callable[[Progress], None]) -> Iterator[None]:
    """Hand `listener` each step that this thread reports within the block, and stop at a loss that is NaN."""
    paced = _Pace()

    def listen(step: Progress) -> None:
        listener(paced(step))
        if step.loss is not None and math.isnan(step.loss):
            raise FloatingPointError(f"the loss is NaN at {step.unit} {step.number:.12g}")

    token = _listener.set(listen)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def showing_steps(title: str) -> Iterator[None]:
    """Show the steps of a long fit on standard error, unless a run is listening to them."""
    line: tqdm[None] | None = None
    due, paced = time.monotonic() + _QUIET_SECONDS, _Pace()

    def show(step: Progress) -> None:
        nonlocal line, due
        step = paced(step)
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

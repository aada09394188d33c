"""Progress bars, on standard error."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def with_progress(items: Iterable[T], stage: str, total: int, unit: str) -> Iterable[T]:
    """The items, with a bar that counts them in `unit`s."""
    # A batch job's log should show progress, but not ten times a second.
    refresh_seconds = 0.1 if sys.stderr.isatty() else 10.0
    return tqdm(items, stage, total, unit=unit, smoothing=0, mininterval=refresh_seconds) if total else items

"""What a run shows while it works: how many trials are done, and how far each running one has come."""

import sys
import threading
import time
from types import TracebackType
from typing import Self

from tqdm import tqdm

from hashbench.core.progress import Progress, echo
from hashbench.experiment.executors.jobs import Job

SHOWN_TRIALS = 8  # those that have run for longest
QUIET_SECONDS = 1.0  # before a trial is shown
LOG_SECONDS = 10.0  # the most between two updates where standard error is no terminal


class Bar:
    """A bar of trials. A terminal has a line under it for each running trial; a log has them beside it."""

    def __init__(self, n_trials: int) -> None:
        self._is_terminal = sys.stderr.isatty()
        pause = 0.1 if self._is_terminal else LOG_SECONDS
        self._bar = tqdm(desc="Trials", total=n_trials, unit="trial", smoothing=0, mininterval=pause)
        self._lines: list[tqdm[None]] = []
        self._running: dict[Job, tuple[float, Progress | None]] = {}  # when each began, and its latest step
        self._finished: set[Job] = set()
        self._closing = threading.Event()
        self._ticker = threading.Thread(target=self._tick, daemon=True)

    def __enter__(self) -> Self:
        self._ticker.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._closing.set()
        self._ticker.join()
        for line in reversed(self._lines):
            line.close()
        self._bar.set_postfix_str("", refresh=False)
        self._bar.close()

    def show(self, job: Job, step: Progress | None) -> None:
        """Note that a job has started, or has taken a step. Any thread may call it."""
        if job not in self._finished:  # a cluster's news can come late
            began = self._running.get(job, (time.monotonic(), None))[0]
            self._running[job] = began, step

    def finish(self, job: Job) -> None:
        """Count a job as done."""
        self._finished.add(job)
        self._running.pop(job, None)
        self._bar.update()

    def _tick(self) -> None:
        opened, logged = time.monotonic(), 0.0
        while not self._closing.wait(0.25):
            now = time.monotonic()
            shown = [
                f"{job.title}: {step or 'running'}"
                for job, (began, step) in list(self._running.items())
                if now - began >= QUIET_SECONDS
            ][:SHOWN_TRIALS]
            if self._is_terminal:
                self._draw(shown)
                continue
            self._bar.set_postfix_str("; ".join(shown), refresh=False)
            if shown and now - logged >= min(LOG_SECONDS, (now - opened) / 4):  # often at first
                logged = now
                self._bar.refresh()

    def _draw(self, shown: list[str]) -> None:
        while len(self._lines) < len(shown):
            self._lines.append(tqdm(bar_format="  {desc}", leave=False, dynamic_ncols=True))
        for position, line in enumerate(self._lines):
            line.set_description_str(shown[position] if position < len(shown) else "")
        self._bar.refresh()


class PlainLines:
    """The same news as whole lines, which do not draw over a debugger's prompt."""

    def __init__(self) -> None:
        self._shown_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        pass

    def show(self, job: Job, step: Progress | None) -> None:
        """Print that a job has started, and now and then its step."""
        if step is None or time.monotonic() - self._shown_at >= QUIET_SECONDS:
            self._shown_at = time.monotonic()
            echo(f"  {step}\n" if step else f"{job.title}\n")

    def finish(self, job: Job) -> None:
        """Print nothing: the next job's title says as much."""

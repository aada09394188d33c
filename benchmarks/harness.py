"""What the benchmarks share: timing side by side, peak memory, real data, and the printed table."""

import multiprocessing
import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def best_seconds(contenders, repeats=3, clock=time.perf_counter):
    """Each function's best time. They take turns, so a busy moment does not fall on one alone."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(repeats):
        for name, function in contenders.items():
            start = clock()
            function()
            best[name] = min(best[name], clock() - start)
    return best


def peak_megabytes():
    """This process's peak resident memory so far."""
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, ru_maxrss starts from the peak of the parent process
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def _with_peak(function, arguments):
    return function(*arguments), peak_megabytes()


def in_fresh_process(function, *arguments):
    """The function's result, and the peak resident megabytes of the new process that ran it."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, arguments).result()


def real_file(relative_path):
    """A file under HASHBENCH_TEST_DATA, or None after saying that it is missing."""
    path = Path(os.environ.get("HASHBENCH_TEST_DATA", "")) / relative_path
    if path.exists():
        return path
    print(f"Not measured on real data: {relative_path} is not under HASHBENCH_TEST_DATA.", file=sys.stderr)
    return None


def print_table(title, header, rows):
    """As Markdown, ready for the performance page."""
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(map(_spelt, row))} |", flush=True)


def _spelt(cell):
    if isinstance(cell, float):
        return f"{cell:.3g}" if cell < 1000 else f"{cell:,.0f}"
    return str(cell)

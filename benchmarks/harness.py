"""What the benchmarks share: timing side by side and beside an earlier install, real data, and tables.

Importing this module also lets a benchmark import `oracles`, the generators and literal methods of the tests.
"""

import inspect
import os
import pickle
import resource
import subprocess
import sys
import tempfile
import time
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

# Not the repository's root, whose hashbench would hide that of an earlier install.
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")
TEST_DATA = Path(os.environ.get("HASHBENCH_TEST_DATA", "")).absolute()  # before a benchmark changes folder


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


def in_fresh_process(function, *arguments, python=sys.executable):
    """The function's result, and the peak resident megabytes of the new process that ran it.

    That process imports the function's file, and with it the hashbench that `python` has installed.
    """
    with tempfile.TemporaryDirectory() as folder:
        call = Path(folder) / "call.pickle"
        call.write_bytes(pickle.dumps((Path(inspect.getfile(function)).stem, function.__name__, arguments)))
        subprocess.run([python, __file__, call], env=os.environ | ONE_THREAD, check=True)
        return pickle.loads(call.read_bytes())


def _answer(call):
    module, name, arguments = pickle.loads(call.read_bytes())
    result = getattr(__import__(module), name)(*arguments)
    call.write_bytes(pickle.dumps((result, peak_megabytes())))


def children_time():
    """Processor time of the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def command_seconds(*arguments, python=sys.executable, clock=children_time, **environment):
    """The time of one `hashbench` command, in the install that `python` belongs to."""
    start = clock()
    command = [Path(python).with_name("hashbench"), *map(str, arguments)]
    subprocess.run(command, env=os.environ | ONE_THREAD | environment, check=True, capture_output=True)
    return clock() - start


@cache
def installs():
    """The Python of this install and then, if HASHBENCH_EARLIER names one, that of an earlier install."""
    if earlier := os.environ.get("HASHBENCH_EARLIER"):
        return [sys.executable, str(Path(earlier).absolute())]  # `resolve` would leave its environment
    print("To compare with an earlier install, set HASHBENCH_EARLIER to its Python.", file=sys.stderr)
    return [sys.executable]


def beside_earlier(seconds_with, repeats=1):
    """The cells under `earlier_header`: the best of `seconds_with(python)` for each install, taking turns."""
    turns = [[seconds_with(python) for python in installs()] for _ in range(repeats)]
    now, *earlier = map(min, zip(*turns, strict=True))
    return [now, *(cell for seconds in earlier for cell in (seconds, seconds / now))]


def earlier_header():
    return ["Seconds", "Earlier install, s", "Times as fast"] if installs()[1:] else ["Seconds"]


def real_file(relative_path):
    """A file under HASHBENCH_TEST_DATA, or None after saying that it is missing."""
    path = TEST_DATA / relative_path
    if path.exists():
        return path
    print(f"Not measured on real data: {relative_path} is not under HASHBENCH_TEST_DATA.", file=sys.stderr)
    return None


def can_measure(what, *packages):
    """Whether the packages are installed. If not, it says what is left out."""
    if missing := [package for package in packages if not find_spec(package)]:
        advice = "Try: make bench EXTRAS=dev,neural"
        print(f"Not measured without {', '.join(missing)}: {what}. {advice}", file=sys.stderr)
    return not missing


def print_table(title, header, rows):
    """As Markdown, ready for the performance page."""
    print(f"\n### {title}\n")
    for row in chain([header, ["---"] * len(header)], rows):  # slow rows appear as they are measured
        print(f"| {' | '.join(map(_spelt, row))} |", flush=True)


def _spelt(cell):
    if isinstance(cell, float):
        return f"{cell:.3g}" if cell < 1000 else f"{cell:,.0f}"
    return str(cell)


if __name__ == "__main__":
    _answer(Path(sys.argv[1]))

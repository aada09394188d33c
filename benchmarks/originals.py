"""One-thread fitting time on Wiki and digits, beside that of each method's original code.

The originals' times are recorded, not measured here: they come from other hardware, and from an interpreter.
"""

import time
from functools import partial
from itertools import groupby
from statistics import geometric_mean

from harness import best_seconds, print_table, real_file
from oracles.original_scores import original_runs
from oracles.problems import WIKI_FILE, digits, wiki
from threadpoolctl import threadpool_limits

SLOW = 0.2  # seconds; quicker originals are not compared


def speed_ups(problems):
    slow = (run for run in original_runs() if run.seconds > SLOW and run.dataset in problems)
    for (label, dataset), runs in groupby(slow, lambda run: (run.label, run.dataset)):
        runs = list(runs)
        fits = {run.bits: partial(problems[dataset].fit, run.our_model(seed=0)) for run in runs}
        fits[runs[0].bits]()  # loads compiled kernels
        ours = best_seconds(fits, repeats=3 if runs[0].seconds < 20 else 1, clock=time.process_time)
        for run in runs:
            yield [label, dataset, run.bits, run.seconds, ours[run.bits], run.seconds / ours[run.bits]]


def main():
    path = real_file(WIKI_FILE)
    problems = {"digits": digits()} | ({"wiki": wiki(path)} if path else {})
    with threadpool_limits(1):
        rows = list(speed_ups(problems))
    header = ["Method", "Data", "Bits", "Original (s)", "hashbench (s)", "Speed-up"]
    print_table(f"Fits that take the original code over {SLOW} s", header, rows)
    label, _, bits, *_, least = min(rows, key=lambda row: row[-1])
    print(f"\nGeometric mean: {geometric_mean(row[-1] for row in rows):.1f}x.", end=" ")
    print(f"Least: {least:.1f}x, for {label} at {bits} bits.")
    print("The originals were timed on other hardware, so these ratios are a guide.")


if __name__ == "__main__":
    main()

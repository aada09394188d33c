"""The neural methods beside their original code: mean scores over three seeds, and one-thread fitting time.

The originals' figures were recorded on another machine. Arguments choose among their rows.
"""

import csv
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, mean

from harness import can_measure, print_table, real_file
from oracles.problems import WIKI_FILE, digits, wiki
from threadpoolctl import threadpool_limits

from hashbench import make_hasher

RECORDED = Path(__file__).resolve().parents[1] / "tests/oracles/neural_originals.csv"
SEEDS = range(3)
SETTINGS = {"DSPH-linear": ("dsph", {"hidden": 0})}
TOLERANCES = {"map": 0.02, "map@50": 0.03, "map@100": 0.02}  # or two of the original's deviations


def recorded():
    runs = defaultdict(list)
    with RECORDED.open(encoding="utf-8") as file:
        for cell in csv.DictReader(file):
            runs[cell["row"], cell["dataset"], int(cell["bits"])].append(cell)
    return runs


def compare(row, problem, n_bits, cells):
    name, parameters = SETTINGS.get(row, (row, {}))
    problem.fit(make_hasher(name, **parameters, epochs=1, device="cpu"))  # loads PyTorch
    seconds, scores = [], defaultdict(list)
    for seed in SEEDS:
        model = make_hasher(name, **parameters, n_bits=n_bits, seed=seed, device="cpu")
        start = time.process_time()
        problem.fit(model)
        seconds.append(time.process_time() - start)
        for cell in cells:
            scores[cell["cell"]].append(problem.score(model, cell["cell"], ties="index"))
    ours, theirs, missed = [], [], []
    for cell in cells:
        found, wanted = mean(scores[cell["cell"]]), float(cell["mean"])
        if abs(found - wanted) > max(TOLERANCES[cell["cell"].split()[-1]], 2 * float(cell["deviation"])):
            missed.append(f"{cell['cell']}: {found:.3f} for {wanted:.3f}")
        if cell["cell"].endswith("encoded map"):
            ours.append(f"{found:.3f}")
            theirs.append(f"{wanted:.3f}")
    within = "; ".join([f"{len(cells) - len(missed)} of {len(cells)}", *missed])
    original = float(cells[0]["seconds"])
    return [row, n_bits, " / ".join(ours), " / ".join(theirs), within, mean(seconds), original]


def main(chosen):
    path = real_file(WIKI_FILE)
    problems = {"digits": digits()} | ({"wiki": wiki(path)} if path else {})
    ratios = []

    def rows():
        for (row, dataset, n_bits), cells in recorded().items():
            if dataset in problems and (not chosen or row in chosen):
                *_, ours, original = compared = compare(row, problems[dataset], n_bits, cells)
                ratios.append(original / ours)
                yield compared

    header = ["Method", "Bits", "mAP", "Original's", "Scores within tolerance", "Seconds", "Original's"]
    with threadpool_limits(1):
        print_table("Neural methods beside their original code", header, rows())
    print(f"\nSpeed-up, in geometric mean: {geometric_mean(ratios):.2f}")


if __name__ == "__main__" and can_measure("neural methods", "torch"):
    main(sys.argv[1:])

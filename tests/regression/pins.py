"""Pinned mAP of every built-in method, at 16 bits and seed 0. Networks are pinned after three epochs.

`python -m tests.regression.pins` refreshes pins.json. Wiki's pins stay as they are if its file is absent.
"""

import json
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.harness import real_file
from benchmarks.problems import WIKI_FILE, mfeat, wiki
from hashbench.methods.registry import BUILT_IN, find_method
from tests.quick import quick_params

PINS_FILE = Path(__file__).with_name("pins.json")
MFEAT_VIEWS = "pix", "fou"

# Another processor rounds differently, which flips a few bits that lie near their thresholds.
TOLERANCE = 0.002
# These run long, unconverged iterations in single precision, which can amplify rounding.
WIDER_TOLERANCES = {"lssh": 0.01, "seph": 0.01}


# The defaults, then settings that reach other code. At THH's default mu, no graph changes any bit.
CASES = {name: (name, {}) for name in BUILT_IN} | {
    " ".join([name, *(f"{key}={value}" for key, value in params.items())]): (name, params)
    for name, params in [
        ("agh", {"layers": 2}),
        *((name, {"reading": "graph_only"}) for name in ("mgh", "uhgh", "phgh", "mhgh")),
        ("thh", {"mu": 0.1}),
        ("thh", {"gamma": 1e-4}),
        ("hdmfh", {"alpha": 10, "mu": 1}),
    ]
}


def tolerance(case):
    return WIDER_TOLERANCES.get(case, TOLERANCE)


def measure(case, problem):
    """Full-ranking mAP for each task and kind of database code that the method has."""
    name, params = CASES[case]
    model = problem.fit(find_method(name)(n_bits=16, seed=0, **params, **quick_params(name)))
    first, second = problem.train
    tasks = [f"{first}->{first}"] + model.cross_modal * [f"{first}->{second}", f"{second}->{first}"]
    kinds = ["encoded"] + model.learns_codes * ["learned"]
    cells = [f"{task} {kind}" for task in tasks for kind in kinds]
    return {cell: round(problem.score(model, f"{cell} map"), 4) for cell in cells}


def read_pins():
    return json.loads(PINS_FILE.read_text(encoding="utf-8"))


def refresh():
    pins, path = read_pins(), real_file(WIKI_FILE)
    problems = {"mfeat": mfeat(*MFEAT_VIEWS)} | ({"wiki": wiki(path)} if path else {})
    for dataset, problem in problems.items():
        with threadpool_limits(1):
            before, pins[dataset] = pins.get(dataset, {}), {case: measure(case, problem) for case in CASES}
        for case, scores in pins[dataset].items():
            for cell, score in scores.items():
                if (old := before.get(case, {}).get(cell)) != score:
                    print(f"{dataset} {case} {cell}: {old} -> {score}")
    PINS_FILE.write_text(json.dumps(pins, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    refresh()

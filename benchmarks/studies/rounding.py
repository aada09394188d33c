"""How far rounding alone moves each method's scores, on an x86-64 processor.

It runs a config, by default that of the pinned scores, with the kernels that older processors would use.
A row's spread is the widest range of any one of its scores. `python -m benchmarks.studies.rounding [CONFIG]`
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import print_table

PINS = Path(__file__).parents[2] / "tests/regression/pins.yaml"
NUMPY_FEATURES = np.show_config("dicts")["SIMD Extensions"]["found"]
AVX_512 = [name for name in NUMPY_FEATURES if "512" in name or name == "X86_V4"]

VARIABLES = (
    "OPENBLAS_CORETYPE",
    "NPY_DISABLE_CPU_FEATURES",
    "NUMBA_CPU_NAME",
    "ATEN_CPU_CAPABILITY",
    "MKL_CBWR",
)
KINDS = {
    "native": (),
    "AVX2": ("Haswell", " ".join(AVX_512), "haswell", "avx2", "AVX2"),
    "AVX2 in BLAS alone": ("Haswell",),
    "AVX": ("Sandybridge", " ".join(NUMPY_FEATURES), "sandybridge", "default", "AVX"),
    "SSE4": ("Nehalem", " ".join(NUMPY_FEATURES), "generic", "default", "COMPATIBLE"),
    "AVX in BLAS alone": ("Sandybridge",),
}


def scores(config, settings):
    environment = {name: value for name, value in os.environ.items() if name not in VARIABLES}
    environment |= dict(zip(VARIABLES, settings, strict=False))
    if "NUMBA_CPU_NAME" in environment:
        environment["NUMBA_CPU_FEATURES"] = ""  # or numba keeps this processor's
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "hashbench", "run", config, "--out", f"{folder}/run"]
        environment["HASHBENCH_CACHE"] = f"{folder}/cache"
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
        return pd.read_csv(f"{folder}/run/results.csv")


def main(config=PINS):
    table = pd.concat(scores(config, settings) for settings in KINDS.values())
    score = table.groupby(["dataset", "label", "bits", "seed", "task", "protocol", "metric"])["value"]
    spreads = (score.max() - score.min()).groupby("label").max().sort_values(ascending=False)
    moved = spreads[spreads > 1e-4]
    print_table(f"Spread over {len(KINDS)} kinds of rounding", ["Row", "Spread"], moved.round(4).items())
    print(f"\nThe other {len(spreads) - len(moved)} rows move by 0.0001 or less.")


if __name__ == "__main__":
    main(*sys.argv[1:])

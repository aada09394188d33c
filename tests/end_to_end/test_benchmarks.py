"""The benchmarks, run as a user runs them."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from hashbench.results.io import write_results

ROOT = Path(__file__).parents[2]
WITHOUT_TORCH = """
import runpy, sys
sys.modules["torch"] = None
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.mark.parametrize("arguments", [["neural.py"], ["neural_plain.py"], ["growth.py", "tensors"]], ids=str)
def test_a_benchmark_that_lacks_pytorch_says_so_and_lets_the_others_run(arguments):
    command = [sys.executable, "-c", WITHOUT_TORCH, *arguments]
    finished = subprocess.run(command, cwd=ROOT / "benchmarks", capture_output=True, text=True, check=True)
    assert "Not measured without torch" in finished.stderr


def test_the_share_of_the_gap_to_the_ceiling_is_a_ratio_with_a_t_interval(make_results, tmp_path):
    """No group of items moves these scores, so the interval is Student's, of the linearised ratio."""
    ours, rival, ceiling = np.array([[0.70, 0.74, 0.69], [0.60, 0.61, 0.56], [0.80, 0.82, 0.81]])
    others = {"Far": [0.3] * 3, "Lacks a seed": [0.68, 0.68, None]}
    write_results(make_results({"PRH": ours, "Close": rival, "Posterior": ceiling} | others), tmp_path)
    command = [sys.executable, "-m", "benchmarks.studies.gap_shares", tmp_path]
    last_line = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()[-1]

    whole = np.mean(ceiling - rival)
    share = np.mean(ours - rival) / whole
    linearised = share + (ours - rival - share * (ceiling - rival)) / whole
    closed, left = (stats.ttest_1samp(each, 0).confidence_interval() for each in (linearised, ceiling - ours))
    assert last_line.strip("| ").split(" | ")[-3:] == [
        "Close",
        f"55% ({closed.low:.0%} to {closed.high:.0%})",
        f"0.100 ({left.low:.3f} to {left.high:.3f})",
    ]

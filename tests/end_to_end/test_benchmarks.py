import subprocess
import sys
from pathlib import Path

import pytest

WITHOUT_TORCH = """
import runpy, sys
sys.modules["torch"] = None
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.mark.parametrize("arguments", [["neural.py"], ["neural_plain.py"], ["growth.py", "tensors"]], ids=str)
def test_a_benchmark_that_lacks_pytorch_says_so_and_lets_the_others_run(arguments):
    command, folder = (
        [sys.executable, "-c", WITHOUT_TORCH, *arguments],
        Path(__file__).parents[2] / "benchmarks",
    )
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    assert "Not measured without torch" in finished.stderr

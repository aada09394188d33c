import os
import shutil
import subprocess
import sys
from pathlib import Path

import hashbench

PROGRAM = """
from hashbench.metrics import measures
import numpy as np
measures.add_radius_sums(np.ones((1, 1, 2), dtype=np.intp), np.zeros((3, 1)))
print(measures.__file__, "cached" if measures.add_radius_sums.stats.cache_hits else "compiled")
"""


def test_a_read_only_install_caches_kernels_until_any_source_changes(tmp_path):
    shutil.copytree(
        Path(hashbench.__file__).parent, tmp_path / "hashbench", ignore=shutil.ignore_patterns("__pycache__")
    )
    folder = tmp_path / "hashbench" / "metrics"
    (folder / "__pycache__").touch()  # unlike permissions, a file in the way stops root too
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "user-cache")}

    def run():
        command = [sys.executable, "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    source = (folder / "measures.py").resolve()
    assert [run(), run()] == [f"{source} compiled", f"{source} cached"]
    with (folder / "scores.py").open("a") as file:
        file.write("# edited\n")
    assert run() == f"{source} compiled"

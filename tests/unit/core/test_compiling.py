import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hashbench
from hashbench.core.compiling import aligned_empty

PROGRAM = """
from hashbench.metrics import tiny
tiny.double(1)
print(tiny.__file__, "cached" if tiny.double.stats.cache_hits else "compiled")
"""
KERNEL = """
from hashbench.core.compiling import kernel
@kernel
def double(number):
    return 2 * number
"""


def test_a_read_only_install_caches_kernels_until_any_source_changes(tmp_path):
    shutil.copytree(
        Path(hashbench.__file__).parent, tmp_path / "hashbench", ignore=shutil.ignore_patterns("__pycache__")
    )
    folder = tmp_path / "hashbench" / "metrics"
    (folder / "tiny.py").write_text(KERNEL)
    (folder / "__pycache__").touch()  # unlike permissions, a file in the way stops root too
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "user-cache")}

    def run():
        command = [sys.executable, "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    source = (folder / "tiny.py").resolve()
    assert [run(), run()] == [f"{source} compiled", f"{source} cached"]
    with (folder / "measures.py").open("a") as file:
        file.write("# edited\n")
    assert run() == f"{source} compiled"


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.uint64])
@pytest.mark.parametrize("shape", [(1,), (3, 5), (2, 7, 64), (1000, 100)])
def test_aligned_arrays_start_on_a_cache_line(shape, dtype):
    arrays = [aligned_empty(shape, dtype) for _ in range(20)]
    assert {(each.shape, each.dtype, each.ctypes.data % 64) for each in arrays} == {
        (shape, np.dtype(dtype), 0)
    }

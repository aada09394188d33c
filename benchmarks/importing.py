"""Importing data, beside what a user would otherwise run; then NUS-WIDE's layout at full size, through THH.

    python benchmarks/importing.py [SHARE]    a SHARE of NUS-WIDE's rows; 1, the default, needs 1.3 GB of disk

All features here are generated, and no dataset gets a real one's name.
"""

import io
import os
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
from generated import generated_counts, generated_labels, generated_tags
from harness import best_seconds, in_fresh_process, print_table, real_file
from scipy import io as matlab

from hashbench.cli import main
from hashbench.core.arrays import row_blocks
from hashbench.datasets import load_dataset
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.formats.tables import read_table
from hashbench.datasets.formats.variables import read_variables

NUS_WIDE_ROWS = 269_648
THH_PROTOCOL = """dataset: generated-nus-layout
split: {query: 0.01, train: 0.03, database: rest}
bits: [32]
seeds: [0]
tasks: [image->image]
metrics: [map@100]
methods: [thh]
"""


def compare(name, path, ours, peers):
    seconds = best_seconds({"hashbench": ours, **peers}, repeats=2, clock=time.process_time)
    own, megabytes = seconds["hashbench"], path.stat().st_size / 2**20
    return [[name, megabytes, own, peer, seconds[peer], seconds[peer] / own] for peer in peers]


def reading_files(folder, rng):
    counts = generated_counts(generated_labels(20_000, 10, rng), 500, rng)
    decimals = rng.normal(size=(4000, 400))
    rows, path = [], folder / "features.csv"
    for name, values, form in [
        ("counts", counts, "%d"),
        ("6 digits", decimals, "%.6g"),
        ("19 digits", decimals, "%.18e"),
    ]:
        np.savetxt(path, values, fmt=form, delimiter=",")
        peers = {
            "numpy.loadtxt": lambda: np.loadtxt(path, delimiter=","),
            "pandas.read_csv": lambda: pd.read_csv(path, header=None).to_numpy(),
        }
        assert np.array_equal(read_table(SourceFile(path), "x").variables["x"], peers["numpy.loadtxt"]())
        rows.extend(compare(f"CSV, {name}", path, lambda: read_table(SourceFile(path), "x"), peers))
    path = folder / "features.mat"
    for name, values in [("counts", counts[:8000].astype(float)), ("decimals", decimals)]:
        matlab.savemat(path, {"X": values}, do_compression=True)
        peers = {"scipy.io.loadmat": lambda: matlab.loadmat(path)}
        rows.extend(compare(f"MAT v7, {name}", path, lambda: read_variables(path), peers))
    print_table("Reading a file", ["File", "MB", "hashbench (s)", "Peer", "Peer (s)", "Ratio"], rows)


def as_text(values, separator):
    """Rows of whole numbers below 100, each followed by the separator. numpy.savetxt would take minutes."""
    cells = np.full((*values.shape, 3), ord(separator), dtype=np.uint8)
    cells[..., 0], cells[..., 1] = np.where(values > 9, values // 10 + 48, 0), values % 10 + 48
    lines = np.column_stack([cells.reshape(len(values), -1), np.full(len(values), ord("\n"), dtype=np.uint8)])
    return lines[lines != 0].tobytes()


def write_release(folder, share, rng):
    """The real labels if they are at hand. The features repeat every 8,192 rows, and ignore the labels."""
    n_rows = round(share * NUS_WIDE_ROWS)
    (folder / "AllLabels").mkdir(parents=True)
    if real := real_file("nuswide/Groundtruth.zip"):
        with ZipFile(real) as archive:
            for name in archive.namelist():
                if name.startswith("AllLabels/Labels_"):
                    (folder / name).write_bytes(
                        b"".join(archive.read(name).splitlines(keepends=True)[:n_rows])
                    )
    else:
        for column in range(81):
            marks = (rng.random((n_rows, 1)) < 0.3 / (column + 1)).astype(np.uint8)
            (folder / f"AllLabels/Labels_concept{column}.txt").write_bytes(as_text(marks, " "))
    classes = generated_labels(8192, 10, rng)
    for name, values, separator in [
        ("BoW_int.dat", generated_counts(classes, 500, rng).clip(max=99), " "),
        ("AllTags1k.txt", generated_tags(classes, 1000, rng).toarray(), "\t"),
    ]:
        lines = as_text(values.astype(np.uint8), separator).splitlines(keepends=True)
        with (folder / name).open("wb") as stream:
            for block in row_blocks(n_rows, len(lines)):
                stream.writelines(lines[: block.stop - block.start])


def command(*arguments):
    start = time.process_time()
    with redirect_stdout(io.StringIO()):
        status = main(list(map(str, arguments)), standalone_mode=False)
    assert not status
    return time.process_time() - start


def load():
    start = time.process_time()
    load_dataset("generated-nus-layout")
    return time.process_time() - start


def numpy_reads_features(folder):
    start = time.process_time()
    for name, dtype in [("BoW_int.dat", np.uint16), ("AllTags1k.txt", np.uint8)]:
        np.loadtxt(folder / name, dtype=dtype)
    return time.process_time() - start


def nus_wide_layout(folder, share, rng):
    write_release(release := folder / "release", share, rng)
    (folder / "thh.yaml").write_text(THH_PROTOCOL)
    steps = {
        "hashbench data import": (command, "data", "import", release, "--name", "generated-nus-layout"),
        "numpy.loadtxt, the two feature files alone": (numpy_reads_features, release),
        "load_dataset": (load,),
        "hashbench run, THH's protocol at 32 bits": (
            command,
            "run",
            folder / "thh.yaml",
            "--out",
            folder / "out",
            "--jobs",
            1,
        ),
    }
    rows = [[name, *map(float, in_fresh_process(*call))] for name, call in steps.items()]
    title = f"NUS-WIDE's layout: {load_dataset('generated-nus-layout').n_items:,} items kept"
    print_table(title, ["Step", "Processor (s)", "Peak MB"], rows)
    print(f"\nThe import is {rows[1][1] / rows[0][1]:.1f}x as fast as numpy.loadtxt on the features alone.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HASHBENCH_DATA=f"{scratch}/data", HASHBENCH_CACHE=f"{scratch}/cache")
        reading_files(Path(scratch), np.random.default_rng(0))
        nus_wide_layout(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 1.0, np.random.default_rng(1))

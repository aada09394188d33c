"""Importing data beside pandas, SciPy and an earlier install: reading files, and whole commands.

    python benchmarks/importing.py [SHARE]    a SHARE of the large inputs; 1, the default, needs 3 GB of disk

All features here are generated, and no dataset gets a real one's name.
"""

import io
import os
import sys
import tempfile
import time
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import h5py
import numpy as np
import pandas as pd
from harness import (
    beside_earlier,
    best_seconds,
    command_seconds,
    earlier_header,
    in_fresh_process,
    print_table,
    real_file,
)
from oracles.generated import generated_counts, generated_labels, generated_tags
from scipy import io as matlab

from hashbench.cli import main
from hashbench.core.arrays import row_blocks
from hashbench.datasets.importing.variables import read_variables

NUS_WIDE_ROWS = 269_648


def compare(name, path, ours, peers):
    seconds = best_seconds({"hashbench": ours, **peers}, repeats=2, clock=time.process_time)
    own, megabytes = seconds["hashbench"], path.stat().st_size / 2**20
    return [[name, megabytes, own, peer, seconds[peer], seconds[peer] / own] for peer in peers]


def reading_files(folder, rng):
    counts = generated_counts(generated_labels(20_000, 10, rng), 500, rng)
    decimals = rng.normal(size=(4000, 400))
    rows, path = [], folder / "features.csv"
    for name, values, form in [
        ("200 x 12", decimals[:200, :12], "%.6g"),
        ("counts, 20,000 x 500", counts, "%d"),
        ("6 digits, 4,000 x 400", decimals, "%.6g"),
        ("19 digits, 4,000 x 400", decimals, "%.18e"),
        ("6 digits, 400 x 4,000", decimals.T, "%.6g"),
    ]:
        np.savetxt(path, values, fmt=form, delimiter=",")
        peers = {"pandas.read_csv": lambda: pd.read_csv(path, header=None).to_numpy()}
        assert np.array_equal(read_variables(path)["features"], peers["pandas.read_csv"]())
        rows.extend(compare(f"CSV, {name}", path, lambda: read_variables(path), peers))
    path = folder / "features.mat"
    for name, values in [("counts, 8,000 x 500", counts[:8000].astype(float)), ("4,000 x 400", decimals)]:
        matlab.savemat(path, {"X": values}, do_compression=True)
        peers = {"scipy.io.loadmat": lambda: matlab.loadmat(path)}
        rows.extend(compare(f"MAT v7, {name}", path, lambda: read_variables(path), peers))
    print_table("Reading a file", ["File", "MB", "hashbench (s)", "Peer", "Peer (s)", "Speed-up"], rows)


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


def pandas_reads_features(folder):
    start = time.process_time()
    for name, dtype in [("BoW_int.dat", np.uint16), ("AllTags1k.txt", np.uint8)]:
        pd.read_csv(folder / name, sep=r"\s+", header=None, dtype=dtype).to_numpy()
    return time.process_time() - start


def whole_imports(folder, share, rng):
    block, n_blocks = rng.normal(size=(10_000, 512)).astype(np.float32), max(1, round(50 * share))
    shape = (n_blocks * len(block), block.shape[1])
    np.savez(folder / "small.npz", X=block[:2000, :128], labels=np.arange(2000) % 10)
    np.save(folder / "labels.npy", np.arange(shape[0]) % 10)
    rows = []

    def measure(name, *sources):
        files = [file for source in sources for file in (source, *source.rglob("*")) if file.is_file()]
        cost = in_fresh_process(command, "data", "import", *sources, "--name", "generated", "--replace")
        rows.append([name, sum(file.stat().st_size for file in files) / 2**20, *map(float, cost)])

    measure(".npz, 2,000 x 128", folder / "small.npz")
    large = np.lib.format.open_memmap(path := folder / "x.npy", "w+", np.float32, shape)
    large.reshape(n_blocks, *block.shape)[:] = block
    large.flush()
    measure(f".npy, {shape[0]:,} x 512 singles", path, folder / "labels.npy")
    with h5py.File(folder / "x.h5", "w") as file:
        file.update(train=large, test=rng.normal(size=(1000, 512)).astype(np.float32))
    del large
    path.unlink()
    measure("HDF5, the same and 1,000 queries", folder / "x.h5")
    (folder / "x.h5").unlink()
    write_release(release := folder / "release", share, rng)
    measure(name := f"NUS-WIDE's layout, {round(share * NUS_WIDE_ROWS):,} rows", release)
    peer = map(float, in_fresh_process(pandas_reads_features, release))
    rows.append(["pandas.read_csv on its two feature files alone", "", *peer])
    print_table("hashbench data import", ["Input", "MB", "Processor (s)", "Peak MB"], rows)
    whole = partial(command_seconds, "data", "import", release, "--name", "generated")
    cells = beside_earlier(lambda python: whole(python=python, HASHBENCH_DATA=tempfile.mkdtemp(dir=folder)))
    print_table("The whole command, with its start-up", ["Input", *earlier_header()], [[name, *cells]])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HASHBENCH_DATA=f"{scratch}/data", HASHBENCH_CACHE=f"{scratch}/cache")
        reading_files(Path(scratch), np.random.default_rng(0))
        whole_imports(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 1.0, np.random.default_rng(1))

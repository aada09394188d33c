"""A program that reads every string of variable length in an HDF5 file, and gives up if one takes too long.

Damage to such strings sends the HDF5 library into an endless loop, which not even Ctrl-C ends. So `hdf5`
first has this program try them. It imports nothing of hashbench, so that it starts quickly.
"""

import faulthandler
import pickle
import sys
from contextlib import suppress

import h5py

_PATIENCE_SECONDS = 4
_STRINGS_AT_ONCE = 10_000


def _watch() -> None:
    """End the program unless this is called again in time. The watchdog needs no help from Python."""
    faulthandler.dump_traceback_later(_PATIENCE_SECONDS, exit=True)


def _try_strings(node: h5py.HLObject) -> None:
    for key in node.attrs:
        _watch()
        with suppress(Exception):  # an error is no hang, and the real reading will report it
            node.attrs[key]
    if isinstance(node, h5py.Dataset) and h5py.check_vlen_dtype(node.dtype) in (str, bytes):
        for start in range(0, len(node) if node.shape else 1, _STRINGS_AT_ONCE):
            _watch()
            with suppress(Exception):
                node[slice(start, start + _STRINGS_AT_ONCE) if node.shape else ()]


if __name__ == "__main__":
    source, names = pickle.load(sys.stdin.buffer)  # a path or the file's bytes, from our own parent
    with h5py.File(source, "r", locking=False) as file:
        for name in names:
            _try_strings(file[name])

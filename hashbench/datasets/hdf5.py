"""Reading HDF5 files that anyone may have written."""

import io
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.datasets.damage import reading
from hashbench.datasets.sizes import check_unpacked

CSR_PARTS = ("data", "indices", "indptr")
_PATIENCE_SECONDS = 10
_TRIAL_READ = """
import io, sys, h5py
file = h5py.File(sys.argv[1] or io.BytesIO(sys.stdin.buffer.read()), "r", locking=False)
def read(_, node):
    dict(node.attrs)
    if isinstance(node, h5py.Dataset) and node.dtype.hasobject:
        node[()]
read("/", file)
file.visititems(read)
"""


@contextmanager
def open_hdf5(source: Path | io.BytesIO, *, place: object) -> Iterator[h5py.File]:
    """The open file, once it is known to be within the limits and to hold all its own data."""
    with reading(place, "HDF5 file"), h5py.File(source, "r", locking=False) as file:
        names: list[bytes] = []
        file.id.links.visit(names.append)
        declared = 0
        for name in names:
            if file.id.links.get_info(name).type == h5py.h5l.TYPE_EXTERNAL:
                raise InputError(f"{name.decode()} is a link to another file. Copy the data into this one.")
        has_heap = False
        for name in (b"/", *names):
            node = file[name]
            typed = [node.attrs.get_id(key) for key in node.attrs] + [node] * isinstance(node, h5py.Dataset)
            has_heap |= any(each.dtype.hasobject and not h5py.check_ref_dtype(each.dtype) for each in typed)
            if isinstance(node, h5py.Dataset):
                if node.external or node.is_virtual:
                    raise InputError(f"{node.name} is stored in another file. Copy the data into this one.")
                declared += int(np.prod(node.shape or (), dtype=object)) * node.dtype.itemsize
        check_unpacked(declared, file.id.get_filesize())
        if has_heap:
            _try_in_another_process(source, declared)
        yield file


def _try_in_another_process(source: Path | io.BytesIO, declared: int) -> None:
    """On damaged strings of variable length, the HDF5 library may crash or never return."""
    path, content = (str(source), b"") if isinstance(source, Path) else ("", source.getvalue())
    try:
        trial = subprocess.run(
            [sys.executable, "-P", "-c", _TRIAL_READ, path],
            input=content,
            capture_output=True,
            timeout=_PATIENCE_SECONDS + declared / 2**24,
        )
    except subprocess.TimeoutExpired:
        raise ValueError("reading its text never ends") from None
    if trial.returncode not in (0, 1):  # 1 is an exception, which the real read will raise and report
        raise ValueError("reading its text crashes the HDF5 library")


def read_array(node: h5py.Dataset) -> NDArray[Any]:
    """Numbers as they are, and text of either HDF5 kind as str."""
    if h5py.check_string_dtype(node.dtype):
        return np.asarray(node.asstr("utf-8")[()], dtype=str)
    return np.asarray(node[()])


def is_csr(node: h5py.HLObject) -> bool:
    return isinstance(node, h5py.Group) and set(CSR_PARTS) <= set(node)


def read_csr(group: h5py.Group) -> sparse.csr_array:
    shape = group["shape"][()] if "shape" in group else group.attrs.get("shape")
    if shape is None:
        raise InputError(f"{group.name} is a sparse matrix with no shape. Give it a `shape` attribute.")
    parts = tuple(group[part][()] for part in CSR_PARTS)
    layout = group.attrs.get("format", group.attrs.get("encoding-type", "csr"))
    return checked_sparse(parts, tuple(shape), by_columns="csc" in str(layout))


def checked_sparse(parts: tuple[Any, ...], shape: tuple[Any, ...], *, by_columns: bool) -> sparse.csr_array:
    """From (data, indices, indptr). SciPy's routines trust indices, and crash on ones out of range."""
    check_unpacked(8 * max(map(int, shape)), sum(part.nbytes for part in parts))
    matrix = (sparse.csc_array if by_columns else sparse.csr_array)(parts, shape=tuple(map(int, shape)))
    matrix.check_format(full_check=True)
    if (np.diff(matrix.indptr) < 0).any():
        raise ValueError("indptr must not fall")
    rows = matrix.tocsr()
    rows.sum_duplicates()
    return rows

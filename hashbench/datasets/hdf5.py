"""Reading HDF5 files that anyone may have written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.datasets.damage import reading
from hashbench.datasets.sizes import check_unpacked


@contextmanager
def open_hdf5(source: Path | IO[bytes], *, place: object) -> Iterator[h5py.File]:
    """The open file, once it is known to be within the limits and to hold all its own data."""
    with reading(place, "HDF5 file"), h5py.File(source, "r", locking=False) as file:
        names: list[bytes] = []
        file.id.links.visit(names.append)
        declared = 0
        for name in names:
            if file.id.links.get_info(name).type == h5py.h5l.TYPE_EXTERNAL:
                raise InputError(f"{name.decode()} is a link to another file. Copy the data into this one.")
        for name in names:
            node = file[name]
            if isinstance(node, h5py.Dataset):
                if node.external or node.is_virtual:
                    raise InputError(f"{node.name} is stored in another file. Copy the data into this one.")
                declared += int(np.prod(node.shape or (), dtype=object)) * node.dtype.itemsize
        check_unpacked(declared, file.id.get_filesize())
        yield file


def read_array(node: h5py.Dataset) -> NDArray[Any]:
    """Numbers as they are, and text of either HDF5 kind as str."""
    if h5py.check_string_dtype(node.dtype):
        return np.asarray(node.asstr("utf-8")[()], dtype=str)
    return np.asarray(node[()])


def is_csr(node: h5py.HLObject) -> bool:
    return isinstance(node, h5py.Group) and {"data", "indices", "indptr"} <= set(node)


def read_csr(group: h5py.Group) -> sparse.csr_array:
    shape = group["shape"][()] if "shape" in group else group.attrs.get("shape")
    if shape is None:
        raise InputError(f"{group.name} is a sparse matrix with no shape. Give it a `shape` attribute.")
    parts = tuple(group[part][()] for part in ("data", "indices", "indptr"))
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

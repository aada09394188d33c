"""Reading HDF5 files that anyone may have written: datasets, indexes, MAT v7.3 and users' own."""

import io
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from math import prod
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import View
from hashbench.core.errors import InputError
from hashbench.core.memory import memory_limit
from hashbench.datasets.damage import Damaged, Unreadable, reading
from hashbench.datasets.formats.file_rows import leave_in_file
from hashbench.datasets.sizes import check_depth, check_expansion, check_fits, check_unpacked

CSR_PARTS = ("data", "indices", "indptr")


@contextmanager
def open_hdf5(source: Path | io.BytesIO, *, place: object) -> Iterator[h5py.File]:
    """The open file, once it is known to be within the limits and to hold all its own data."""
    with reading(place, "HDF5 file"), h5py.File(source, "r", locking=False) as file:
        names: list[bytes] = []
        file.id.links.visit(names.append)
        root = file.id
        for name in names:
            if root.links.get_info(name).type == h5py.h5l.TYPE_EXTERNAL:
                raise InputError(f"{name.decode()} is a link to another file. Copy the data into this one.")
        declared, with_strings = 0, []
        for name in [b"/", *names]:
            node = h5py.h5o.open(root, name)
            declared += declared_bytes(node)
            if _has_loose_strings(node):
                with_strings.append(name)
        check_expansion(declared, file.id.get_filesize())
        if with_strings:
            _try_reading(source, with_strings)
        yield file


def _has_loose_strings(node: Any) -> bool:
    """Whether a low-level identifier, or one of its attributes, holds strings of variable length."""
    holders = [h5py.h5a.open(node, index=index) for index in range(h5py.h5a.get_num_attrs(node))]
    types = (
        holder.get_type() for holder in [*holders, *([node] if isinstance(node, h5py.h5d.DatasetID) else [])]
    )
    return any(isinstance(each, h5py.h5t.TypeStringID) and each.is_variable_str() for each in types)


def _try_reading(source: Path | io.BytesIO, names: list[bytes]) -> None:
    """Read the strings in another process, which can be given up if HDF5 never returns."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("hdf5_trial.py"))]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    trial = subprocess.run(command, input=pickle.dumps((source, names)), env=environment, capture_output=True)
    if trial.returncode:
        raise Damaged("its text cannot be read")


def declared_bytes(node: Any) -> int:
    """The size of what a low-level identifier names. An array that is stored in another file is refused."""
    if not isinstance(node, h5py.h5d.DatasetID):
        return 0
    storage = node.get_create_plist()
    if storage.get_external_count() or storage.get_layout() == h5py.h5d.VIRTUAL:
        raise InputError("an array is stored in another file. Copy the data into this one.")
    return prod(node.shape or ()) * node.get_type().get_size()


def read_groups(file: h5py.File) -> Iterator[tuple[str, View | Unreadable]]:
    """Every array in a file, as `group/name`, and the `distance` that ann-benchmarks states beside them."""
    visited = set()

    def walk(group: h5py.Group, prefix: str) -> Iterator[tuple[str, View | Unreadable]]:
        check_depth(prefix.count("/"))
        visited.add(group)
        for key in group:
            name, node = f"{prefix}{key}", group[key]
            if is_csr(node):
                yield name, read_csr(node)
            elif isinstance(node, h5py.Group) and node not in visited:
                yield from walk(node, f"{name}/")
            elif isinstance(node, h5py.Dataset):
                is_plain = node.shape is not None and (
                    h5py.check_string_dtype(node.dtype) or not node.dtype.hasobject
                )
                yield (
                    name,
                    _array_or_rows(node) if is_plain else Unreadable("references, ragged rows or nothing"),
                )

    yield from walk(file, "")
    if isinstance(distance := file.attrs.get("distance"), str | bytes) and "distance" not in file:
        yield "distance", np.array(as_text(distance))


def as_text(value: object) -> str:
    """An attribute's value as str, whichever kind of string it is stored as."""
    return value.decode() if isinstance(value, bytes) else str(value)


def read_array(node: h5py.Dataset) -> NDArray[Any]:
    """Numbers as they are, and text of either HDF5 kind as str."""
    check_fits(prod(node.shape or ()) * node.dtype.itemsize)
    if h5py.check_string_dtype(node.dtype):
        return np.asarray(node.asstr("utf-8")[()], dtype=str)
    return np.asarray(node[()])


def _array_or_rows(node: h5py.Dataset) -> View:
    """A compressed array is read whole if there is room, since an import reads its rows several times."""
    if node.file.driver == "fileobj" or (node.compression and 4 * node.nbytes < memory_limit()):
        return read_array(node)
    path, name = node.file.filename, node.name

    @cache
    def reopened() -> h5py.Dataset:
        return h5py.File(path, "r", locking=False)[name]

    def read(start: int, stop: int) -> NDArray[Any]:
        with reading(path, "HDF5 file"):
            return reopened()[start:stop]

    return leave_in_file(node.shape, node.dtype, read) or read_array(node)


def is_csr(node: h5py.HLObject) -> bool:
    """Whether it is a group that holds a sparse matrix."""
    return isinstance(node, h5py.Group) and set(CSR_PARTS) <= set(node)


def read_csr(group: h5py.Group) -> sparse.csr_array:
    """As hashbench, AnnData and 10x store a sparse matrix."""
    shape = read_array(group["shape"]) if "shape" in group else group.attrs.get("shape")
    if shape is None:
        raise InputError(f"{group.name} is a sparse matrix with no shape. Give it a `shape` attribute.")
    if not all(isinstance(group[part], h5py.Dataset) for part in CSR_PARTS):
        raise Damaged(f"the parts of {group.name} are not arrays")
    parts = tuple(read_array(group[part]) for part in CSR_PARTS)
    layout = group.attrs.get("format", group.attrs.get("encoding-type", "csr"))
    return checked_sparse(parts, shape, by_columns="csc" in str(layout))


def sparse_shape(shape: Any, stored: int) -> tuple[int, int]:
    """A sparse matrix's shape as a file gives it. `stored` is the size of its entries in bytes."""
    sizes = np.asarray(shape)
    if sizes.shape != (2,) or sizes.dtype.kind not in "iuf" or not np.isfinite(sizes).all():
        raise Damaged("a sparse matrix has no proper shape")
    check_unpacked(8 * int(sizes.max()), stored)
    return int(sizes[0]), int(sizes[1])


def checked_sparse(parts: tuple[Any, ...], shape: Any, *, by_columns: bool) -> sparse.csr_array:
    """From (data, indices, indptr). SciPy's routines trust indices, and crash on ones out of range."""
    shape = sparse_shape(shape, sum(part.nbytes for part in parts))
    matrix = (sparse.csc_array if by_columns else sparse.csr_array)(parts, shape=shape)
    matrix.check_format(full_check=True)
    if (np.diff(matrix.indptr) < 0).any():
        raise Damaged("indptr must not fall")
    rows = matrix.tocsr()
    rows.sum_duplicates()
    return rows

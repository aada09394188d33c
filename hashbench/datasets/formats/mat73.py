"""MAT-files of version 7.3: HDF5, with every array's axes reversed."""

from collections.abc import Iterator

import h5py
import numpy as np

from hashbench.datasets.formats.nesting import (
    COMPLEX,
    MATLAB_OBJECT,
    Structs,
    Value,
    check_depth,
    text_rows,
)
from hashbench.datasets.hdf5 import checked_sparse
from hashbench.datasets.sizes import check_unpacked

_BYTES_PER_ENTRY = 2**12  # so that a small file cannot ask for millions of visits to the same few entries


def read_mat73(file: h5py.File) -> Iterator[tuple[str, Value]]:
    reader = _Reader(file)
    for name in file:
        if not name.startswith("#"):
            yield name, reader.value(file[name], depth=0)


def _matlab_class(node: h5py.HLObject) -> str:
    name = node.attrs.get("MATLAB_class", "")
    return name.decode() if isinstance(name, bytes) else str(name)


class _Reader:
    def __init__(self, file: h5py.File) -> None:
        self.file = file
        self.file_size = file.id.get_filesize()
        self.unpacked = 0

    def value(self, node: h5py.HLObject, depth: int) -> Value:
        check_depth(depth)
        self.unpacked += _BYTES_PER_ENTRY + getattr(node, "nbytes", 0)
        check_unpacked(self.unpacked, self.file_size)
        if "MATLAB_object_decode" in node.attrs:
            return MATLAB_OBJECT
        if isinstance(node, h5py.Group):
            return self.sparse(node) if "MATLAB_sparse" in node.attrs else self.structs(node, depth)
        kind = _matlab_class(node)
        if node.attrs.get("MATLAB_empty"):  # the array then holds its own shape
            return np.array([""]) if kind == "char" else np.empty((0, 0))
        if h5py.check_ref_dtype(node.dtype):
            return [self.value(self.file[reference], depth + 1) for reference in node[()].ravel()]
        if node.dtype.kind not in "biuf":
            return COMPLEX if node.dtype.names else MATLAB_OBJECT
        values = np.asarray(node[()]).T
        if kind == "char":
            return text_rows(values)
        return values != 0 if kind == "logical" else values

    def sparse(self, group: h5py.Group) -> Value:
        starts = group["jc"][()].astype(np.int64)
        values, rows = (group["data"][()], group["ir"][()]) if "data" in group else (np.empty(0), np.empty(0))
        if values.dtype.names:
            return COMPLEX
        shape = (group.attrs["MATLAB_sparse"], len(starts) - 1)
        return checked_sparse((values, rows.astype(np.int64), starts), shape, by_columns=True)

    def structs(self, group: h5py.Group, depth: int) -> Structs:
        fields = {key: self.value(node, depth + 1) for key, node in group.items()}
        # In an array of structs, each field is a list of references with no class of its own.
        columns = [
            column
            for key, column in fields.items()
            if isinstance(column, list) and not _matlab_class(group[key])
        ]
        if not columns:
            return Structs([fields])
        return Structs([dict(zip(fields, record, strict=True)) for record in zip(*columns, strict=True)])

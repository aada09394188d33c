"""Plain arrays: NumPy's .npy and .npz, and TEXMEX's .fvecs, .bvecs and .ivecs. Nothing is ever unpickled."""

from functools import partial
from math import prod
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import View
from hashbench.core.errors import InputError
from hashbench.datasets.damage import Damaged, Unreadable, reading
from hashbench.datasets.formats.file_rows import leave_in_file
from hashbench.datasets.formats.hdf5 import CSR_PARTS, checked_sparse, sparse_shape
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.sizes import check_fits, check_unpacked

VECS_TYPES = {".fvecs": "<f4", ".ivecs": "<i4", ".bvecs": "u1"}
_PICKLED = Unreadable(
    "pickled Python objects, which are never loaded because they can run code; save arrays of numbers or str"
)


def read_npy(stream: IO[bytes], size: int, path: Path | None = None) -> View | Unreadable:
    """The array that fills `size` bytes. Given its `path`, a large one stays there."""
    version = npy.read_magic(stream)
    shape, by_columns, dtype = (
        npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
    )(stream)
    if dtype.hasobject:
        return _PICKLED
    declared, held = prod(shape) * max(dtype.itemsize, 1), size - stream.tell()
    if path and declared == held and not by_columns:
        read = partial(_read_rows, path, stream.tell(), dtype, prod(shape[1:]))
        if rows := leave_in_file(shape, dtype, read):
            return rows
    check_fits(declared)
    if declared != held:
        raise Damaged(f"an array of shape {shape} needs {declared:,} bytes, not {held:,}")
    stream.seek(0)
    values = npy.read_array(stream, allow_pickle=False)
    return np.char.decode(values, "utf-8", "replace") if dtype.kind == "S" else values


def _read_rows(
    path: Path, offset: int, dtype: np.dtype[Any], width: int, start: int, stop: int
) -> NDArray[Any]:
    values = np.fromfile(path, dtype, (stop - start) * width, offset=offset + start * width * dtype.itemsize)
    if len(values) != (stop - start) * width:
        raise InputError(f"{path}: it changed while it was being read. Run the command again.")
    return values.reshape(-1, width)


def read_npz(file: SourceFile) -> dict[str, View | Unreadable]:
    """Its arrays by name or, if scipy.sparse.save_npz wrote it, one matrix under the file's name."""
    variables: dict[str, Any] = {}
    with ZipFile(file.seekable()) as archive:
        if not all(info.filename.endswith(".npy") for info in archive.infolist()):
            raise InputError(
                "this is a zip, but not of arrays. If it holds data files, end its name in .zip."
            )
        check_unpacked(sum(info.file_size for info in archive.infolist()), file.size)
        for info in archive.infolist():
            with archive.open(info) as stream:
                variables[info.filename.removesuffix(".npy")] = read_npy(stream, info.file_size)
    arrays = {name for name, values in variables.items() if isinstance(values, np.ndarray)}
    if not {"format", "shape", "data"} <= arrays:
        return variables
    layout, matrix = str(variables["format"]), None
    if layout in ("csr", "csc") and arrays.issuperset(CSR_PARTS):
        parts = tuple(variables[part] for part in CSR_PARTS)
        matrix = checked_sparse(parts, variables["shape"], by_columns=layout == "csc")
    elif layout == "coo" and ("coords" in arrays or {"row", "col"} <= arrays):
        places = variables["coords"] if "coords" in arrays else (variables["row"], variables["col"])
        shape = sparse_shape(variables["shape"], variables["data"].nbytes)
        matrix = sparse.coo_array((variables["data"], places), shape=shape).tocsr()
    other = Unreadable(f"a sparse matrix in {layout} format; save it as CSR")
    return {file.location.stem: other if matrix is None else matrix}


def read_vecs(file: SourceFile) -> View:
    """Each row is its length as a 32-bit integer, then its values."""
    dtype = np.dtype(VECS_TYPES[file.location.suffix.lower()])
    with file.open() as stream:
        width = int.from_bytes(stream.read(4), "little", signed=True)
    row_bytes = 4 + width * dtype.itemsize
    if width < 1 or file.size % row_bytes:
        raise Damaged(f"its {file.size:,} bytes are not whole rows of {width:,} values")

    def read(start: int, stop: int) -> NDArray[Any]:
        with reading(file, "file"), file.open() as stream:
            stream.seek(start * row_bytes)
            content = np.frombuffer(stream.read((stop - start) * row_bytes), np.uint8)
            if len(content) != (stop - start) * row_bytes:
                raise Damaged("it ends within a row")
            rows = content.reshape(-1, row_bytes)
            if (rows[:, :4].view("<i4") != width).any():
                raise Damaged(f"not every row has {width:,} values")
        return rows[:, 4:].view(dtype)

    shape = (file.size // row_bytes, width)
    if not file.member and (rows := leave_in_file(shape, dtype, read)):
        return rows
    check_fits(file.size)
    return read(0, shape[0])

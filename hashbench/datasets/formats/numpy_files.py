"""NumPy's .npy and .npz files. Nothing is ever unpickled."""

from math import prod
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from numpy.lib import format as npy
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.datasets.formats.nesting import Unreadable, Value
from hashbench.datasets.hdf5 import checked_sparse
from hashbench.datasets.sizes import check_fits, check_unpacked

_PICKLED = Unreadable(
    "pickled Python objects, which are never loaded because they can run code; save arrays of numbers or str"
)


def read_npy(stream: IO[bytes], size: int) -> Value:
    version = npy.read_magic(stream)
    shape, _, dtype = (npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0)(stream)
    if dtype.hasobject:
        return _PICKLED
    declared = prod(shape) * max(dtype.itemsize, 1)
    check_fits(declared)
    if declared != size - stream.tell():
        raise ValueError(f"an array of shape {shape} needs {declared:,} bytes, not {size - stream.tell():,}")
    stream.seek(0)
    values = npy.read_array(stream, allow_pickle=False)
    return values.astype(str) if dtype.kind == "S" else values


def read_npz(source: Path | IO[bytes], size: int, stem: str) -> dict[str, Value]:
    variables: dict[str, Any] = {}
    with ZipFile(source) as archive:
        members = [info for info in archive.infolist() if info.filename.endswith(".npy")]
        if len(members) != len(archive.infolist()):
            raise InputError(
                "this zip is not an .npz file. Save PyTorch tensors with numpy.savez, a workbook as CSV."
            )
        check_unpacked(sum(info.file_size for info in members), size)
        for info in members:
            with archive.open(info) as stream:
                variables[info.filename.removesuffix(".npy")] = read_npy(stream, info.file_size)
    if {"format", "shape", "data"} <= set(variables):
        return {stem: _saved_sparse(variables)}
    return variables


def _saved_sparse(parts: dict[str, Any]) -> Value:
    """What scipy.sparse.save_npz wrote."""
    layout, shape = str(parts["format"]), tuple(map(int, parts["shape"]))
    if layout in ("csr", "csc"):
        return checked_sparse(
            (parts["data"], parts["indices"], parts["indptr"]), shape, by_columns=layout == "csc"
        )
    if layout == "coo":
        check_unpacked(8 * max(shape), parts["data"].nbytes)
        places = tuple(parts["coords"]) if "coords" in parts else (parts["row"], parts["col"])
        return sparse.coo_array((parts["data"], places), shape=shape).tocsr()
    return Unreadable(f"a sparse matrix in {layout} format; save it as CSR")

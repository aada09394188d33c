"""The named arrays in a MAT, NumPy or HDF5 file. A file's first bytes decide how it is read, not its name."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path

import h5py
import numpy as np

from hashbench.core.arrays import Matrix
from hashbench.core.errors import InputError
from hashbench.datasets.damage import reading
from hashbench.datasets.formats.mat5 import read_mat5
from hashbench.datasets.formats.mat73 import read_mat73
from hashbench.datasets.formats.nesting import Unreadable, Value, check_depth, flatten
from hashbench.datasets.formats.numpy_files import read_npy, read_npz
from hashbench.datasets.formats.sources import SourceFile, refuse_impostors
from hashbench.datasets.hdf5 import is_csr, open_hdf5, read_array, read_csr
from hashbench.datasets.sizes import check_fits

BINARY_SUFFIXES = {".mat", ".npy", ".npz", ".h5", ".hdf5", ".hdf"}
_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


def read_variables(path: Path | str) -> dict[str, Matrix]:
    """Arrays in the shapes that their author saw, sparse ones as CSR, and text as str. They may be read-only.

    Cells, structs and groups are flattened to `X{1}`, `data.I_tr` and `group/name`. A .npy file gives one
    variable, named after the file. What is not plain data is left out, with a warning.
    """
    readable = {}
    for name, value in scan_variables(SourceFile(Path(path))).items():
        if isinstance(value, Unreadable):
            logging.getLogger(__name__).warning(f"{path}: {name} was left out. It holds {value.reason}.")
        else:
            readable[name] = value
    return readable


def scan_variables(file: SourceFile) -> dict[str, Matrix | Unreadable]:
    with reading(file, "file"):
        variables = [(name, _plain(flat)) for key, value in _read(file) for name, flat in flatten(key, value)]
        if len(dict(variables)) < len(variables):
            raise ValueError("two variables have the same name")
    return dict(variables)


def describe_variables(variables: Mapping[str, Matrix | Unreadable], most: int = 40) -> str:
    """One indented line for each: its name, shape and kind."""
    width = max(map(len, list(variables)[:most]), default=0)
    lines = [f"  {name:<{width}}  {_describe(value)}" for name, value in list(variables.items())[:most]]
    if len(variables) > most:
        lines.append(f"  and {len(variables) - most:,} more")
    return "\n".join(lines) or "  (none)"


def spell_shape(value: Matrix) -> str:
    return " x ".join(map(str, value.shape)) or "scalar"


def _describe(value: Matrix | Unreadable) -> str:
    if isinstance(value, Unreadable):
        return value.reason
    kind = {"U": "text", "O": "lists"}.get(value.dtype.kind, str(value.dtype))
    return f"{spell_shape(value)}  {kind}{'' if isinstance(value, np.ndarray) else ', sparse'}"


def _plain(value: Matrix | Unreadable) -> Matrix | Unreadable:
    if isinstance(value, Unreadable) or value.dtype.kind in "biufUO":
        return value
    return Unreadable(f"values of type {value.dtype}")


def _read(file: SourceFile) -> Iterator[tuple[str, Value]]:
    start = refuse_impostors(file)
    check_fits(file.size)
    if start.startswith(b"\x93NUMPY"):
        with file.open() as stream:
            yield file.location.stem, read_npy(stream, file.size)
    elif start.startswith(b"PK"):
        yield from read_npz(file.seekable(), file.size, file.location.stem).items()
    elif start.startswith(_HDF5_SIGNATURE) or start[512:].startswith(_HDF5_SIGNATURE):
        with open_hdf5(file.seekable(), place=file) as content:
            yield from read_mat73(content) if start.startswith(b"MATLAB") else _walk(content, "", set())
    elif start[124:128] in (b"\0\1IM", b"\1\0MI"):
        with file.open() as stream:
            yield from read_mat5(stream.read(), file)
    elif start.startswith(b"MATLAB"):
        raise ValueError("its header is incomplete")
    elif start.startswith(b"\x80"):
        raise InputError("this is a pickle, which is never loaded because it can run code. Use numpy.savez.")
    else:
        raise InputError(
            "this is not a MAT (v5 to v7.3), NumPy or HDF5 file. In MATLAB or Octave, save it with -v7."
        )


def _walk(group: h5py.Group, prefix: str, visited: set[h5py.Group]) -> Iterator[tuple[str, Value]]:
    check_depth(prefix.count("/"))
    visited.add(group)
    for key, node in group.items():
        if is_csr(node):
            yield prefix + key, read_csr(node)
        elif isinstance(node, h5py.Group) and node not in visited:
            yield from _walk(node, f"{prefix}{key}/", visited)
        elif isinstance(node, h5py.Dataset):
            plain = node.shape is not None and (
                h5py.check_string_dtype(node.dtype) or not node.dtype.hasobject
            )
            yield (
                prefix + key,
                read_array(node) if plain else Unreadable("references, ragged rows or nothing"),
            )

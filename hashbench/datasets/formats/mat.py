"""MAT-files: versions 4 to 7 through SciPy, and 7.3 through h5py."""

import io
import logging
import struct
import warnings
import zlib
from math import prod
from typing import IO, Any

import h5py
import numpy as np
from scipy import sparse

from hashbench.datasets.damage import Damaged, Unreadable
from hashbench.datasets.formats.hdf5 import checked_sparse, declared_bytes, read_array, sparse_shape
from hashbench.datasets.formats.nesting import Nested, Structs, Variables, flatten
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.sizes import check_depth, check_expansion, check_fits, check_unpacked

_OBJECT = Unreadable("a MATLAB object, such as a table or a string; save it as a matrix or a cellstr")
_COMPLEX = Unreadable("complex numbers")
# From MathWorks' "MAT-File Format": the types of elements, and the classes of arrays.
_HEADER_BYTES, _MATRIX, _COMPRESSED, _COMPLEX_FLAG = 128, 14, 15, 0x800
_CELLS_AND_TEXT, _OPAQUE = (1, 2, 3, 4), 17
_VALUE_TYPES = {*range(1, 8), 9, 12, 13, 16, 17, 18}
_VALUE_ELEMENTS = {4: 1, 5: 3} | dict.fromkeys(range(6, 16), 1)  # of text, sparse and numeric arrays
_BYTES_PER_VISIT = (
    2**12
)  # so that a small v7.3 file cannot ask for millions of visits to the same few entries


def read_mat4(stream: IO[bytes]) -> Variables:
    """Version 4, which has only matrices."""
    return _load(stream)


def read_mat5(file: SourceFile) -> Variables:
    """Versions 5 to 7.

    SciPy parses each variable. Finding and checking them is ours, since SciPy 1.17 fails on published files
    that end in stray bytes (BBC4view.mat), unpacks without bound, and crashes the interpreter on a bad type
    code or shape.
    """
    with file.open() as stream:
        header = stream.read(_HEADER_BYTES)
        order, unpacked = "<" if header.endswith(b"IM") else ">", 0
        while tag := stream.read(8):
            (kind, size), left = _tag(tag, order), file.size - stream.tell()
            if kind not in (_MATRIX, _COMPRESSED) and size > left and unpacked:
                # Neither a type nor a length: a shorter file was written over a longer one.
                logging.getLogger(__name__).warning(
                    f"{file}: ignored {left + 8:,} stray bytes after its variables."
                )
                return
            if size > left:
                raise Damaged(f"{size - left:,} bytes of a variable are missing")
            alone = io.BytesIO()
            alone.write(header)
            if kind == _COMPRESSED:
                _inflate(stream.read(size), alone, order, unpacked, file.size)
            else:
                check_unpacked(unpacked + size, file.size)
                alone.writelines([tag, stream.read(size)])
            unpacked += alone.tell()
            _check_array(alone.getbuffer()[_HEADER_BYTES:], order, depth=0)
            yield from _load(alone, uint16_codec="utf-16-le" if order == "<" else "utf-16-be")


def _tag(data: bytes | memoryview, order: str) -> tuple[int, int]:
    if len(data) < 8:
        raise Damaged("it ends within a variable")
    return struct.unpack_from(f"{order}II", data)


def _inflate(packed: bytes, out: IO[bytes], order: str, unpacked: int, stored: int) -> None:
    inflater = zlib.decompressobj()
    out.write(tag := inflater.decompress(packed, 8))
    left = _tag(tag, order)[1]
    check_unpacked(unpacked + left, stored)
    left -= out.write(inflater.decompress(inflater.unconsumed_tail, left + 8))
    if left > 0 or not inflater.eof or inflater.unused_data:
        raise Damaged("a compressed variable is not of its stated length")


def _check_array(data: memoryview, order: str, depth: int) -> None:
    """That each element lies within its array, and that there are numbers wherever SciPy expects them."""
    check_depth(depth)
    kind, size = _tag(data, order)
    if kind != _MATRIX:
        raise Damaged(f"a variable has the unknown type {kind}")
    kinds: list[int] = []
    rest = data[8 : 8 + size]
    while rest:
        kind, length = _tag(rest, order)
        kind, length = (kind & 0xFFFF, 0) if kind >> 16 else (kind, length)  # four bytes fit within a tag
        if 8 + length > len(rest) or (not kinds and length != 8):
            raise Damaged("an array's parts do not fit within it")
        if kind == _MATRIX:
            _check_array(rest, order, depth + 1)
        elif kind not in _VALUE_TYPES:
            raise Damaged(f"an array has the unknown type {kind}")
        kinds.append(kind)
        rest = rest[8 + length + -length % 8 :]
    if not kinds or (array_class := (flags := _tag(data[16:], order)[0]) & 0xFF) == _OPAQUE:
        return
    kind, length = _tag(data[24:], order)
    if kind not in (5, 6) or length < 8 or length % 4:
        raise Damaged("an array has no proper shape")
    values = _VALUE_ELEMENTS.get(array_class)  # they follow its flags, shape and name
    if values and (_MATRIX in kinds or len(kinds) != 3 + values + bool(flags & _COMPLEX_FLAG)):
        raise Damaged("an array lacks its values")
    if array_class in _CELLS_AND_TEXT:  # which SciPy allocates before it reads them
        shape = np.frombuffer(data[32 : 32 + length], f"{order}u4")[:32].tolist()
        if prod(filter(None, shape)) > max(size, 2**16):
            raise Damaged("an array declares more entries than it holds")


def _load(stream: IO[bytes], **options: str) -> Variables:
    from scipy.io import loadmat

    with warnings.catch_warnings(
        action="error"
    ):  # SciPy warns of a variable that it cannot read, and goes on
        variables = loadmat(stream, spmatrix=False, **options)
    for name, value in variables.items():
        if not name.startswith("__"):
            yield from flatten(name, _from_scipy(value))


def _from_scipy(value: Any) -> Nested:
    if sparse.issparse(value):
        if value.dtype.kind == "c":
            return _COMPLEX
        if value.format == "csc":
            return checked_sparse((value.data, value.indices, value.indptr), value.shape, by_columns=True)
        sparse_shape(value.shape, value.data.nbytes)
        return value.tocsr()
    if type(value) is not np.ndarray:  # SciPy's subclasses stand for objects and functions
        return _OBJECT
    if fields := value.dtype.names:
        return Structs([{key: _from_scipy(record[key]) for key in fields} for record in value.ravel("F")])
    if value.dtype == object:
        return [_from_scipy(entry) for entry in value.ravel("F")]
    if value.dtype.kind == "U":
        return np.char.rstrip(value.ravel()) if value.size else np.array([""])
    return _COMPLEX if value.dtype.kind == "c" else value.astype(value.dtype.newbyteorder("="), copy=False)


def read_mat73(file: h5py.File) -> Variables:
    """Version 7.3: HDF5, with every array's axes reversed.

    Each entry of a cell is an array of its own, and there may be one for each item. h5py's identifiers read
    them several times as fast as its objects do.
    """
    file_id, file_size, visited = file.id, file.id.get_filesize(), 0

    def read(node: Any, depth: int) -> Nested:
        nonlocal visited
        check_depth(depth)
        if node is None:
            raise Damaged("a cell refers to nothing")
        check_expansion(visited := visited + _BYTES_PER_VISIT + (size := declared_bytes(node)), file_size)
        if h5py.h5a.exists(node, b"MATLAB_object_decode") or isinstance(node, h5py.h5t.TypeID):
            return _OBJECT
        if isinstance(node, h5py.h5g.GroupID):
            group = h5py.Group(node)
            if "MATLAB_sparse" in group.attrs:
                return _sparse73(group, group.attrs["MATLAB_sparse"])
            return _structs73(group, {key: read(group[key].id, depth + 1) for key in group})
        kind, shape, dtype = _class73(node), node.shape, node.dtype
        if h5py.h5a.exists(node, b"MATLAB_empty") or shape is None:  # the array then holds its own shape
            return np.array([""]) if kind == b"char" else np.empty((0, 0))
        if h5py.check_ref_dtype(dtype):
            references = read_array(h5py.Dataset(node)).ravel()
            return [read(h5py.h5r.dereference(reference, file_id), depth + 1) for reference in references]
        if dtype.kind not in "biuf":
            return _COMPLEX if dtype.names else _OBJECT
        check_fits(size)
        node.read(h5py.h5s.ALL, h5py.h5s.ALL, values := np.zeros(shape, dtype))
        if kind == b"char":
            rows = np.atleast_2d(values.T).astype("<u2")
            return np.array([row.tobytes().decode("utf-16-le", "replace").rstrip() for row in rows] or [""])
        return values.T != 0 if kind == b"logical" else values.T

    for name in map(str, file):
        if not name.startswith("#"):
            yield from flatten(name, read(file[name].id, depth=0))


def _class73(node: Any) -> bytes:
    if not h5py.h5a.exists(node, b"MATLAB_class"):
        return b""
    attribute, name = h5py.h5a.open(node, b"MATLAB_class"), np.zeros((), "S16")
    if attribute.shape != () or attribute.dtype.kind != "S":  # MATLAB never writes it so, but other tools do
        return np.asarray(h5py.Dataset(node).attrs["MATLAB_class"]).astype("S16").tobytes().rstrip(b"\0")
    attribute.read(name)
    return name.item()


def _sparse73(group: h5py.Group, n_rows: Any) -> Nested:
    nodes = [group[part] for part in ("data", "ir", "jc") if "data" in group or part == "jc"]
    if not all(isinstance(node, h5py.Dataset) and node.ndim == 1 for node in nodes) or np.ndim(n_rows):
        raise Damaged(f"the parts of {group.name} are not vectors")
    values, rows, starts = [np.empty(0), np.empty(0), *map(read_array, nodes)][-3:]
    if values.dtype.names:
        return _COMPLEX
    return checked_sparse((values, rows, starts), (n_rows, len(starts) - 1), by_columns=True)


def _structs73(group: h5py.Group, fields: dict[str, Nested]) -> Structs:
    """In an array of structs, each field is a list of references with no class of its own."""
    columns = [
        column
        for key, column in fields.items()
        if isinstance(column, list) and "MATLAB_class" not in group[key].attrs
    ]
    if not columns:
        return Structs([fields])
    if len(columns) < len(fields) or len(set(map(len, columns))) > 1:
        raise Damaged(f"the fields of {group.name} differ in length")
    return Structs([dict(zip(fields, record, strict=True)) for record in zip(*columns, strict=True)])

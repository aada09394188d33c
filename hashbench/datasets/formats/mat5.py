"""MAT-files of versions 5 to 7, after MathWorks' "MAT-File Format".

SciPy's reader, which pymatreader also calls, trusts a file's type codes and sizes. In SciPy 1.17, 10 of 1,500
files with up to three damaged bytes crashed the interpreter; it also fails on real files that end in stray
bytes, and has no bound on what it unpacks. This one checks every code and size against the bytes present.
"""

import logging
import struct
from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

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

_HEADER_BYTES = 128
_NUMBER_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_TEXT_TYPES = {16: "u1", 17: "u2", 18: "u4"}
_MATRIX, _COMPRESSED, _UTF8 = 14, 15, 16
_CELL, _STRUCT, _CHARACTERS, _SPARSE, _OPAQUE = 1, 2, 4, 5, 17
_NUMERIC_CLASSES = range(6, 16)
_LOGICAL_FLAG, _COMPLEX_FLAG = 0x200, 0x800

Element = tuple[int, memoryview]


def read_mat5(content: bytes, place: object) -> Iterator[tuple[str, Value]]:
    parser = _Parser({b"IM": "<", b"MI": ">"}[content[126:128]])
    rest = memoryview(content)[_HEADER_BYTES:]
    unpacked = 0
    while rest:
        kind, size = parser.tag(rest)
        if kind not in (_MATRIX, _COMPRESSED) and size > len(rest) and unpacked:
            # Neither a type nor a length: a shorter file was written over a longer one.
            logging.getLogger(__name__).warning(
                f"{place}: ignored {len(rest):,} stray bytes after its variables."
            )
            return
        body, rest = _take(rest[8:], size), rest[8 + size :]
        if kind == _COMPRESSED:
            kind, size = parser.tag(isal_zlib.decompressobj().decompress(body[:4096], 8))
            check_unpacked(unpacked + size, len(content))
            body = _inflate(body, 8 + size)[8:]
        if kind != _MATRIX:
            raise ValueError(f"a variable has the unknown type {kind}")
        unpacked += size
        name, value = parser.matrix(body, depth=0)
        if name:  # MATLAB keeps its objects' workspace in a variable with no name
            yield name, value


def _take(data: memoryview, size: int) -> memoryview:
    if size > len(data):
        raise ValueError(f"{size - len(data):,} bytes of a variable are missing")
    return data[:size]


def _inflate(packed: memoryview, size: int) -> memoryview:
    inflater = isal_zlib.decompressobj()
    data = inflater.decompress(packed, size + 8)
    if not inflater.eof or inflater.unused_data or len(data) < size:
        raise ValueError("a compressed variable is not of its stated length")
    return memoryview(data)[:size]


class _Parser:
    def __init__(self, byte_order: str) -> None:
        self.byte_order = byte_order

    def tag(self, data: bytes | memoryview) -> tuple[int, int]:
        if len(data) < 8:
            raise ValueError("it ends within a variable")
        return struct.unpack_from(self.byte_order + "II", data)

    def elements(self, data: memoryview) -> Iterator[Element]:
        while data:
            kind, size = self.tag(data)
            if kind >> 16:  # up to four bytes share the tag's space
                yield kind & 0xFFFF, _take(data[4:8], kind >> 16)
                data = data[8:]
            else:
                yield kind, _take(data[8:], size)
                data = data[8 + size + -size % 8 :]

    def numbers(self, element: Element) -> NDArray[Any]:
        kind, data = element
        code = _NUMBER_TYPES.get(kind) or _TEXT_TYPES.get(kind)
        if code is None:
            raise ValueError(f"an array has the unknown type {kind}")
        return np.frombuffer(data, self.byte_order + code).astype(code, copy=False)

    def matrix(self, data: memoryview, depth: int) -> tuple[str, Value]:
        check_depth(depth)
        if not data:
            return "", np.empty((0, 0))
        header, *parts = self.elements(data)
        flags = int(self.numbers(header)[0])
        if flags & 0xFF == _OPAQUE:
            return bytes(parts[0][1]).decode(), MATLAB_OBJECT
        shape = tuple(map(int, self.numbers(parts[0])))
        if len(shape) < 2 or min(shape) < 0:
            raise ValueError(f"an array has the shape {shape}")
        return bytes(parts[1][1]).decode(), self.value(flags, shape, parts[2:], depth)

    def value(self, flags: int, shape: tuple[int, ...], parts: list[Element], depth: int) -> Value:
        array_class = flags & 0xFF
        if flags & _COMPLEX_FLAG:
            return COMPLEX
        if array_class in _NUMERIC_CLASSES:
            (real,) = parts
            values = self.numbers(real).reshape(shape, order="F")
            return values != 0 if flags & _LOGICAL_FLAG else values
        if array_class == _SPARSE:
            rows, starts = self.numbers(parts[0]), self.numbers(parts[1])
            count = int(starts[-1])
            # MATLAB marks a logical matrix's bytes as doubles.
            values = np.frombuffer(parts[2][1], np.uint8) if flags & _LOGICAL_FLAG else self.numbers(parts[2])
            if flags & _LOGICAL_FLAG:
                values = (values if len(values) <= len(rows) else self.numbers(parts[2])) != 0
            return checked_sparse((values[:count], rows[:count], starts), shape, by_columns=True)
        if array_class == _CHARACTERS:
            ((kind, text),) = parts
            units = np.array(list(map(ord, str(text, "utf-8")))) if kind == _UTF8 else self.numbers(parts[0])
            return text_rows(units.reshape(shape, order="F") if units.size else units)
        if array_class == _CELL:
            return self.children(parts, prod(shape), depth)
        if array_class == _STRUCT:
            width, names = int(self.numbers(parts[0])[0]), bytes(parts[1][1])
            keys = [
                names[at : at + width].split(b"\0")[0].decode() for at in range(0, len(names), width or 1)
            ]
            fields = self.children(parts[2:], prod(shape) * len(keys), depth)
            starts_of_records = range(0, len(fields), len(keys) or 1)
            return Structs(
                [dict(zip(keys, fields[at : at + len(keys)], strict=True)) for at in starts_of_records]
            )
        return MATLAB_OBJECT

    def children(self, parts: list[Element], count: int, depth: int) -> list[Value]:
        if len(parts) != count or any(kind != _MATRIX for kind, _ in parts):
            raise ValueError(f"a cell or struct declares {count:,} entries and holds {len(parts):,}")
        return [self.matrix(data, depth + 1)[1] for _, data in parts]

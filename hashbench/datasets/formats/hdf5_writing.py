"""Writing hashbench's own HDF5 files: with checksums throughout, and so that a full disk is a plain error."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import ceil
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import RowSource, row_blocks
from hashbench.datasets.formats.hdf5 import CSR_PARTS

CHUNK_BYTES = 2**20


@contextmanager
def new_hdf5(path: Path) -> Iterator[h5py.File]:
    """A new file to fill with `write_array`. Any failure to write it is an OSError."""
    # HDF5 crashes if it cannot empty an array's cache when that is closed. So it is given no cache.
    file = h5py.File(path, "w", libver=("v108", "v108"), locking=False, rdcc_nbytes=0)
    try:
        yield file
    except BaseException:
        with suppress(OSError, RuntimeError):
            file.close()
        raise
    try:
        file.close()
    except RuntimeError as error:
        raise OSError(errno.ENOSPC, "the file could not be finished") from error


def write_array(
    file: h5py.Group, name: str, values: Any, *, compress: bool = False, chunk_bytes: int = CHUNK_BYTES
) -> None:
    """Store numbers, text, a sparse matrix or a `RowSource`, with checksums."""
    if sparse.issparse(values):
        for part in CSR_PARTS:
            write_array(file, f"{name}/{part}", getattr(values, part), compress=compress)
        file[name].attrs.update(format=storable("csr"), shape=values.shape)
    elif isinstance(values, RowSource):
        node = file.create_dataset(name, values.shape, values.dtype, **_layout(values, chunk_bytes))
        n_chunks = ceil(4 * CHUNK_BYTES * len(values) / (values.nbytes * node.chunks[0]))
        for rows in row_blocks(len(values), n_chunks * node.chunks[0]):  # whole chunks, since none is cached
            node[rows] = values[rows]
    else:
        array = storable(values)
        layout = _layout(array, chunk_bytes)
        if compress and "chunks" in layout:  # shuffling bytes helps whole numbers, and harms decimals
            layout |= {"compression": 9, "shuffle": array.dtype.kind != "S" and bool((array % 1 == 0).all())}
        file.create_dataset(name, data=array, **layout)


def storable(values: Any) -> NDArray[Any]:
    """Text becomes UTF-8 of fixed width, since no checksum covers HDF5's strings of variable length."""
    array = np.asarray(values)
    if array.dtype.kind not in "UO":
        return array
    encoded = np.array([text.encode(errors="replace") for text in array.ravel().tolist()], dtype=bytes)
    return encoded.astype(h5py.string_dtype("utf-8", max(encoded.itemsize, 1))).reshape(array.shape)


def _layout(array: NDArray[Any] | RowSource, chunk_bytes: int) -> dict[str, Any]:
    if not array.ndim:  # kept in the array's header, where it has a checksum and needs no write of its own
        compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        compact.set_layout(h5py.h5d.COMPACT)
        return {"dcpl": compact}
    if not array.nbytes:
        return {}
    # Chunks of whole rows, all but equal in size: a last chunk is stored in full however little it holds.
    n_chunks = min(len(array), ceil(array.nbytes / chunk_bytes))
    return {"chunks": (ceil(len(array) / n_chunks), *array.shape[1:]), "fletcher32": True}

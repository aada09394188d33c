"""Array types, and the few operations that must treat dense and sparse features alike. Rows are items."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
import xxhash
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
VectorDistance: TypeAlias = Literal["euclidean", "inner-product", "cosine"]
Distance: TypeAlias = Literal["hamming", "euclidean", "inner-product", "cosine"]  # that rows are ranked by
Protocol = Literal["encoded", "learned", "fused"]  # how a database gets its codes
Bits: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Matrix: TypeAlias = NDArray[Any] | sparse.csr_array

_BLOCK_VALUES = 2**19


class RowSource(ABC):
    """A dense matrix that is too large to hold, and is read by rows."""

    shape: tuple[int, int]
    dtype: np.dtype[Any]
    ndim = 2

    @abstractmethod
    def __getitem__(self, rows: Any) -> NDArray[Any]:
        """The rows that a slice, row numbers or a mask select."""

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype=dtype)

    @property
    def nbytes(self) -> int:
        """What the whole would take in memory."""
        return self.shape[0] * self.shape[1] * self.dtype.itemsize

    def _gathered(self, wanted: Indices, blocks: Indices) -> NDArray[Any]:
        """Read scattered rows through slices, one for each block. `blocks` has each wanted row's block."""
        found, order = np.empty((len(wanted), self.shape[1]), self.dtype), np.argsort(wanted)
        breaks = np.flatnonzero(np.diff(blocks[order])) + 1
        for places in filter(len, np.split(order, breaks)):
            first, last = wanted[places[[0, -1]]].tolist()
            found[places] = self[first : last + 1][wanted[places] - first]
        return found


View: TypeAlias = Matrix | RowSource


def dense(matrix: Matrix) -> NDArray[Any]:
    """An array, whether `matrix` is one or is sparse."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def as_float64(matrix: Any) -> Matrix:
    """A C-ordered array or a CSR array of doubles. It may share memory with `matrix`."""
    return as_matrix_of(np.float64, matrix)


def as_matrix_of(dtype: DTypeLike, matrix: Any) -> Matrix:
    """A C-ordered array of this type, or a CSR array with no entry twice. It may share `matrix`'s memory."""
    if not sparse.issparse(matrix):
        return np.ascontiguousarray(matrix, dtype=dtype)
    rows = sparse.csr_array(matrix, dtype=dtype)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def stored_values(matrix: Matrix) -> NDArray[Any]:
    """All entries of an array, or those that a sparse matrix stores."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.data


def squared_lengths(matrix: Matrix) -> Floats:
    """Of each row."""
    if isinstance(matrix, np.ndarray):
        return np.einsum("ij,ij->i", matrix, matrix)
    return matrix.multiply(matrix).sum(axis=1)


def scale_rows(matrix: Matrix, factors: Floats) -> Matrix:
    """Each row times its factor."""
    if isinstance(matrix, np.ndarray):
        return matrix * factors[:, None]
    scaled = matrix.data * np.repeat(factors, np.diff(matrix.indptr))
    return sparse.csr_array((scaled, matrix.indices, matrix.indptr), shape=matrix.shape)


def reciprocal(values: Floats) -> Floats:
    """1 / values, and 0 where a value is 0: an empty row or an unused edge then drops out."""
    return np.divide(1.0, values, out=np.zeros(np.shape(values)), where=values != 0)


def unit_rows(matrix: Matrix) -> Matrix:
    """Rows scaled to length 1. Zero rows stay zero."""
    return scale_rows(matrix, reciprocal(np.sqrt(squared_lengths(matrix))))


def row_blocks(n_rows: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most `size` rows."""
    return (slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size))


def blocks_of(view: View) -> Iterator[tuple[slice, Matrix]]:
    """A view's rows, a few megabytes at a time, each block with its place."""
    n_items, width = view.shape
    if isinstance(view, sparse.csr_array):
        width = view.nnz // max(n_items, 1)
    return ((rows, view[rows]) for rows in row_blocks(n_items, max(1, _BLOCK_VALUES // max(width, 1))))


def digest(*parts: object) -> str:
    """A 128-bit fingerprint of arrays, plain values, and lists and mappings of those, in order."""
    state = xxhash.xxh3_128()

    def feed(part: Any) -> None:
        if sparse.issparse(part):
            rows = sparse.csr_array(part)
            feed(("csr", rows.shape, rows.data, rows.indices.astype("<i8"), rows.indptr.astype("<i8")))
        elif isinstance(part, np.ndarray) and not part.dtype.hasobject:
            state.update(f"<{part.dtype.str}{part.shape}>".encode())
            state.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        elif isinstance(part, RowSource):  # as the array that it stands for
            state.update(f"<{part.dtype.str}{part.shape}>".encode())
            for _, block in blocks_of(part):
                state.update(np.ascontiguousarray(block).reshape(-1).view(np.uint8).data)
        elif isinstance(part, Mapping):
            feed(list(part.items()))
        elif isinstance(part, list | tuple):
            state.update(f"[{len(part)}]".encode())
            for element in part:
                feed(element)
        elif isinstance(part, np.generic):
            feed(part.item())
        elif part is None or isinstance(part, str | bytes | int | float):
            state.update(f"{part!r};".encode())
        else:
            raise TypeError(f"cannot fingerprint a {type(part).__name__}")

    feed(parts)
    return state.hexdigest()

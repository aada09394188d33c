"""Binary codes in any usual form, checked and packed into 64-bit words."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import row_blocks
from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_BITS

_BYTES_IN_CACHE = 2**18
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class PackedCodes:
    """Rows of `np.packbits` bytes, padded with zeros to whole words."""

    words: NDArray[np.uint64]
    n_bits: int

    def __len__(self) -> int:
        return len(self.words)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.n_bits

    def unpacked(self) -> NDArray[np.bool_]:
        return np.unpackbits(self.words.view(np.uint8), axis=1, count=self.n_bits).view(bool)

    def bit_places(self) -> NDArray[np.intp]:
        """For each bit of a code, 64 times its word plus its power of two in that word."""
        bits = np.arange(self.n_bits)
        return bits ^ (7 if np.little_endian else 63)

    def __getitem__(self, rows: slice) -> "PackedCodes":
        return PackedCodes(self.words[rows], self.n_bits)

    @cached_property
    def columns(self) -> NDArray[np.uint64]:
        return np.ascontiguousarray(self.words.T)

    @cached_property
    def distinct(self) -> int:
        keys = self.words[:, 0]
        if self.words.shape[1] == 1:
            return 1 + int(np.count_nonzero(np.diff(np.sort(keys))))
        for column in self.words.T[1:]:  # sorting a hash is many times faster than sorting rows
            keys = keys * _MIXER
            keys = (keys ^ (keys >> np.uint64(32))) * _MIXER + column
        order = np.argsort(keys)
        repeats = np.flatnonzero(np.diff(keys[order]) == 0)
        if np.array_equal(self.words.take(order[repeats], 0), self.words.take(order[repeats + 1], 0)):
            return len(self) - len(repeats)
        return len(np.unique(self.words, axis=0))

    @cached_property
    def constant_bits(self) -> int:
        varying = [np.bitwise_or.reduce(column) ^ np.bitwise_and.reduce(column) for column in self.words.T]
        return self.n_bits - int(np.bitwise_count(varying).sum())


def as_words(rows: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """It may share memory with `rows`."""
    rows, n_bytes = (
        np.require(rows, requirements=["C", "W"]),
        rows.shape[1],
    )  # numba compiles anew for read-only arrays
    if n_bytes % 8 == 0:
        return np.require(rows.view(np.uint64), requirements="A")
    words = np.zeros((len(rows), n_bytes // 8 + 1), dtype=np.uint64)
    words.view(np.uint8)[:, :n_bytes].view(f"V{n_bytes}")[:] = rows.view(f"V{n_bytes}")  # a row at a time
    return words


def pack_codes(
    codes: Any, name: str, *, threshold: float | None = None, packed_bits: int | None = None
) -> PackedCodes:
    """Rows of 0/1, -1/+1 or bool; or real values and a `threshold`; or bytes that hold `packed_bits` bits."""
    if isinstance(codes, PackedCodes):
        return codes
    values = _as_matrix(codes, name)
    if packed_bits is not None:
        if threshold is not None:
            raise InputError("threshold is for real values and packed_bits is for bytes. Give only one.")
        return _from_bytes(values, name, packed_bits)
    n_items, n_bits = values.shape
    if n_bits > MAX_BITS:
        raise InputError(
            f"{name} has shape {values.shape}: past the limit of {MAX_BITS:,} bits. Rows must be items."
        )
    if threshold is not None and not np.isfinite(threshold):
        raise InputError(f"threshold must be a finite number, not {threshold}.")

    if values.dtype == bool and n_bits % 8 == 0 and values.flags.c_contiguous and threshold is None:
        return PackedCodes(as_words(np.packbits(values).reshape(n_items, -1)), n_bits)

    rows = np.empty((n_items, -(-n_bits // 8)), dtype=np.uint8)
    block_size = min(n_items, _BYTES_IN_CACHE // (n_bits * values.itemsize))
    bits = np.zeros((block_size, 8 * rows.shape[1]), dtype=bool)  # whole bytes pack fastest as one long row
    low = 0 if values.dtype.kind in "bu" else None  # what stands for an unset bit, once one has been seen
    for block in row_blocks(n_items, block_size):
        part = values[block]
        ones = bits[: len(part), :n_bits]
        if threshold is not None:
            np.greater(part, np.float64(threshold), out=ones)
            valid = bool(np.isfinite(part).all())
        elif values.dtype == bool:
            ones[:], valid = part, True
        else:
            unset = part.size - np.count_nonzero(np.equal(part, 1, out=ones))
            if unset and low is None:
                low = 0 if (part == 0).any() else -1
            valid = not unset or np.count_nonzero(part == low) == unset
        if not valid:
            raise _not_binary(values, name)
        rows[block] = np.packbits(bits[: len(part)]).reshape(len(part), -1)
    return PackedCodes(as_words(rows), n_bits)


def _as_matrix(codes: Any, name: str) -> NDArray[Any]:
    try:
        values = codes.toarray() if sparse.issparse(codes) else np.asarray(codes)
    except ValueError:
        raise InputError(f"{name} has rows of unequal lengths. Give a matrix of items by bits.") from None
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} has type {values.dtype}. Give 0/1, -1/+1 or bool values.")
    if values.ndim != 2 or not values.size:
        raise InputError(
            f"{name} has shape {values.shape}. Give a matrix of items by bits that is not empty."
        )
    return values


def _from_bytes(values: NDArray[Any], name: str, n_bits: int) -> PackedCodes:
    if not isinstance(n_bits, Integral) or not 1 <= n_bits <= MAX_BITS:
        raise InputError(f"packed_bits must be a whole number from 1 to {MAX_BITS:,}, not {n_bits!r}.")
    if values.shape[1] != -(-n_bits // 8):
        raise InputError(
            f"{name} has shape {values.shape}, but packed_bits {n_bits} needs {-(-n_bits // 8)} bytes a row."
        )
    if values.dtype not in (np.uint8, np.int8) and (
        others := np.count_nonzero(~np.isin(values, np.arange(256)))
    ):
        raise InputError(f"{name}: {others:,} entries are not bytes from 0 to 255, as packed_bits needs.")
    rows = values.astype(np.uint8, copy=False)
    if spare := -n_bits % 8:
        last = rows[:, -1]
        if stray := np.count_nonzero(last & (2**spare - 1)):
            raise InputError(
                f"{name}: {stray:,} rows have bits set past the {n_bits} of packed_bits. Pack with the first "
                f"bit highest, as np.packbits does, or set packed_bits to {n_bits + spare}."
            )
    return PackedCodes(as_words(rows), int(n_bits))


def _not_binary(values: NDArray[Any], name: str) -> InputError:
    of_all = f"of {values.size:,} entries"
    if missing := np.count_nonzero(~np.isfinite(values)):
        return InputError(
            f"{name}: {missing:,} {of_all} are NaN or infinite. Check the training that made these codes."
        )
    others = values[~np.isin(values, (-1, 0, 1))]
    if not others.size:
        return InputError(
            f"{name} mixes -1, 0 and 1: {np.count_nonzero(values == 0):,} {of_all} are 0 and "
            f"{np.count_nonzero(values == -1):,} are -1. If sign() left the zeros, count them as -1 with "
            "--threshold 0 (threshold=0 in Python, threshold: 0 in a config)."
        )
    cause = f"{name}: {others.size:,} {of_all} are not 0, 1 or -1, such as {others[0]:g}."
    if values.dtype in (np.uint8, np.int8) or np.isin(values, np.arange(256)).all():
        bits = 8 * values.shape[1]
        return InputError(
            f"{cause} If they are packed bytes, give the code length, as in --packed-bits {bits} "
            f"(packed_bits={bits} in Python). If they are real values, give --threshold."
        )
    cut = 0.5 if values.min() >= 0 and values.max() <= 1 else 0
    return InputError(
        f"{cause} To set a bit where a real value is above {cut}, give --threshold {cut} "
        f"(threshold={cut} in Python, threshold: {cut} in a config)."
    )

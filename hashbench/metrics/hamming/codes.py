"""Binary codes in any usual form, checked and packed into 64-bit words."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import row_blocks
from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_BITS

Words: TypeAlias = NDArray[np.uint64]

ROW_BITS = 40  # a search's key is a distance and a row in one integer, so keys sort as results should

_BYTES_IN_CACHE = 2**18
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class PackedCodes:
    """Rows of `np.packbits` bytes, padded with zeros to whole words."""

    words: Words
    n_bits: int

    def __len__(self) -> int:
        return len(self.words)

    @property
    def shape(self) -> tuple[int, int]:
        """Items and bits."""
        return len(self), self.n_bits

    def unpacked(self) -> NDArray[np.bool_]:
        """A row of bits for each item."""
        return np.unpackbits(self.words.view(np.uint8), axis=1, count=self.n_bits).view(bool)

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> "PackedCodes":
        return PackedCodes(self.words[rows], self.n_bits)

    @cached_property
    def columns(self) -> Words:
        """Each word of the codes, as a row."""
        columns = np.empty(self.words.shape[::-1], dtype=np.uint64)
        for block in row_blocks(len(self), _BYTES_IN_CACHE // self.words[0].nbytes):
            columns[:, block] = self.words[block].T
        return columns

    @cached_property
    def _keys(self) -> Words:
        """A hash of each code, since sorting those is many times faster than sorting rows."""
        keys = self.columns[0].copy()
        for column in self.columns[1:]:
            keys ^= keys >> np.uint64(29)
            keys *= _MIXER
            keys += column
        return keys

    @cached_property
    def _sorted_keys(self) -> Words:
        return np.sort(self._keys)

    @cached_property
    def distinct(self) -> int:
        """The number of different codes."""
        repeats = np.flatnonzero(self._sorted_keys[1:] == self._sorted_keys[:-1])
        if len(repeats) and len(self.columns) > 1:
            order = np.argsort(self._keys)
            if not np.array_equal(self.words.take(order[repeats], 0), self.words.take(order[repeats + 1], 0)):
                return len(np.unique(self.words, axis=0))  # different codes have the same hash
        return len(self) - len(repeats)

    @cached_property
    def constant_bits(self) -> int:
        """The number of bits that are the same in every code."""
        varying = np.bitwise_or.reduce(self.columns, axis=1) ^ np.bitwise_and.reduce(self.columns, axis=1)
        return self.n_bits - int(np.bitwise_count(varying).sum())

    def may_hold_any(self, others: "PackedCodes") -> bool:
        """False only if none of those codes is among these."""
        places = np.searchsorted(self._sorted_keys, others._sorted_keys)
        return bool((self._sorted_keys.take(places, mode="clip") == others._sorted_keys).any())


def as_words(rows: NDArray[np.uint8]) -> Words:
    """Rows of bytes as rows of whole words. It may share memory with `rows`."""
    rows = np.require(rows, requirements=["C", "W"])  # numba compiles anew for read-only arrays
    n_bytes = rows.shape[1]
    if n_bytes % 8 == 0:
        return np.require(rows.view(np.uint64), requirements="A")
    words = np.zeros((len(rows), n_bytes // 8 + 1), dtype=np.uint64)
    words.view(np.uint8)[:, :n_bytes].view(f"V{n_bytes}")[:] = rows.view(f"V{n_bytes}")  # a row at a time
    return words


def pack_codes(
    query: Any,
    database: Any,
    names: tuple[str, str] = ("query_codes", "database_codes"),
    *,
    threshold: float | None = None,
    packed_bits: int | None = None,
) -> tuple[PackedCodes, PackedCodes]:
    """Both sides' codes, which messages call by `names`.

    Rows hold 0/1, -1/+1 or bool; or real values, with a `threshold`; or bytes or words, with `packed_bits`.
    """
    if isinstance(query, PackedCodes) and isinstance(database, PackedCodes):
        return query, database
    if packed_bits is None:
        return _from_bits(query, names[0], threshold), _from_bits(database, names[1], threshold)
    if threshold is not None:
        raise InputError("threshold is for real values and packed_bits is for bytes. Give only one.")
    if not isinstance(packed_bits, Integral) or not 1 <= packed_bits <= MAX_BITS:
        raise InputError(f"packed_bits must be a whole number from 1 to {MAX_BITS:,}, not {packed_bits!r}.")
    sides = [
        _as_matrix(codes, name, may_be_vector=True)
        for codes, name in zip((query, database), names, strict=True)
    ]
    first, second = _from_packed(sides, names, int(packed_bits))
    return first, second


def _from_bits(codes: Any, name: str, threshold: float | None) -> PackedCodes:
    values = _as_matrix(codes, name)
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


def _as_matrix(codes: Any, name: str, *, may_be_vector: bool = False) -> NDArray[Any]:
    try:
        values = codes.toarray() if sparse.issparse(codes) else np.asarray(codes)
    except ValueError:
        raise InputError(f"{name} has rows of unequal lengths. Give a matrix of items by bits.") from None
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} has type {values.dtype}. Give 0/1, -1/+1 or bool values.")
    if values.ndim == 1 and may_be_vector:
        values = values[:, None]
    if values.ndim != 2 or not values.size:
        raise InputError(
            f"{name} has shape {values.shape}. Give a matrix of items by bits that is not empty, "
            "or --packed-bits (packed_bits in Python) if each number is a whole code."
        )
    return values


def _from_packed(sides: list[NDArray[Any]], names: tuple[str, str], n_bits: int) -> list[PackedCodes]:
    """The width of a row shows whether its entries are bytes or longer words."""
    widths = {size: -(-n_bits // (8 * size)) for size in (1, 2, 4, 8)}
    for values, name in zip(sides, names, strict=True):
        fitting = [size for size, width in widths.items() if width == values.shape[1]]
        if not fitting or fitting[0] > values.itemsize:
            raise InputError(
                f"{name} has shape {values.shape} and type {values.dtype}, but packed_bits {n_bits} needs "
                f"{widths[1]} bytes a row, or {widths[8]} of uint64."
            )
    if sides[0].shape[1] != sides[1].shape[1]:
        raise InputError(
            f"{names[0]} has {sides[0].shape[1]} entries a row and {names[1]} {sides[1].shape[1]}, so their "
            "bits may be in different orders. Pack both sides in the same way."
        )
    size = fitting[0]
    units = [_as_unsigned(values, name, size) for values, name in zip(sides, names, strict=True)]
    if size == 1:
        _check_one_kind_of_byte(sides, names)
        for rows, name in zip(units, names, strict=True):
            _check_spare_bits(rows, name, n_bits)
    else:
        units = _without_spare_bits([rows.view(np.uint8) for rows in units], names, n_bits)
    return [PackedCodes(as_words(rows), n_bits) for rows in units]


def _as_unsigned(values: NDArray[Any], name: str, size: int) -> NDArray[Any]:
    """Whole numbers of `size` bytes, signed or not, as little-endian unsigned ones with the same bits."""
    if values.dtype.kind == "f" or values.itemsize > size:
        top = 2 ** (8 * size)
        if values.dtype.kind == "f":
            top = min(top, 2 ** (np.finfo(values.dtype).nmant + 1))  # larger ones have lost their last bits
        low = -top // 2 if (values < 0).any() else 0
        if others := np.count_nonzero(
            ~((values >= low) & (values < low + top) & (values == np.floor(values)))
        ):
            raise InputError(
                f"{name}: {others:,} entries are not {'bytes' if size == 1 else 'words'} from {low} to "
                f"{low + top - 1}, as packed_bits needs. Save them as uint{8 * size}."
            )
        values = values.astype(np.int64)
    return np.ascontiguousarray(values.astype(f"<u{size}", copy=False))


def _check_one_kind_of_byte(sides: list[NDArray[Any]], names: tuple[str, str]) -> None:
    """A signed byte is the unsigned one less 128 in some libraries, and its bits read anew in others."""
    signed = [values.dtype == np.int8 or values.min() < 0 for values in sides]
    unsigned = [values.dtype == np.uint8 or values.max() > 127 for values in sides]
    if any(signed) and any(unsigned):
        name, other = names[signed.index(True)], names[unsigned.index(True)]
        raise InputError(
            f"{name} holds signed bytes and {other} unsigned ones, and nothing shows how the two correspond. "
            f"Save both as uint8: ({name}.astype(int) + 128).astype('uint8') for the 'binary' codes of "
            f"sentence-transformers, or {name}.astype('uint8') for np.packbits bytes that were cast to int8."
        )


def _check_spare_bits(rows: NDArray[np.uint8], name: str, n_bits: int) -> None:
    if (spare := -n_bits % 8) and (stray := np.count_nonzero(rows[:, -1] & (2**spare - 1))):
        raise InputError(
            f"{name}: {stray:,} rows have bits set past the {n_bits} of packed_bits. Pack with the first "
            f"bit highest, as np.packbits does, or set packed_bits to {n_bits + spare}."
        )


def _without_spare_bits(sides: list[NDArray[Any]], names: tuple[str, str], n_bits: int) -> list[NDArray[Any]]:
    """Words may be filled from either end, so the spare bits are taken to be those that no code sets."""
    is_used = np.unpackbits(np.bitwise_or.reduce(sides[0]) | np.bitwise_or.reduce(sides[1]))
    if len(is_used) == n_bits:
        return sides
    if is_used.sum() > n_bits:
        raise InputError(
            f"{names[0]} and {names[1]} use {is_used.sum():,} bits of their words, past the {n_bits} of "
            "packed_bits. Give the codes' real length."
        )
    kept = np.sort(np.argsort(is_used == 0, kind="stable")[:n_bits])
    return [np.packbits(np.unpackbits(rows, axis=1)[:, kept], axis=1) for rows in sides]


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
    low, high = values.min().item(), values.max().item()
    if values.dtype.kind in "iu" or (values == np.floor(values)).all():
        size = next((size for size in (1, 2, 4) if max(high + 1, -2 * low) <= 2 ** (8 * size)), 8)
        bits, units = 8 * size * values.shape[1], "bytes" if size == 1 else "words"
        return InputError(
            f"{cause} If they are packed {units}, give the code length, as in --packed-bits {bits} "
            f"(packed_bits={bits} in Python)."
            + (" If they are real values, give --threshold." if size == 1 else "")
        )
    cut = 0.5 if low >= 0 and high <= 1 else 0
    return InputError(
        f"{cause} To set a bit where a real value is above {cut}, give --threshold {cut} "
        f"(threshold={cut} in Python, threshold: {cut} in a config). To rank the vectors themselves, give "
        "--ranked-by cosine, euclidean or inner-product (distance= in Python)."
    )

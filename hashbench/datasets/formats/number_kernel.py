"""Decimal text to doubles, compiled. Every result equals Python's `float`; hard cells are left to it.

Up to 15 digits, one exact division or product suffices (Clinger 1990). Up to 19, the digits are multiplied
by the leading 64 bits of the power of ten, which decides the rounding in all but about one case in 700
(Lemire 2021).

It exists for NUS-WIDE's 400 million counts and tags: on counts, pandas.read_csv takes 3 to 5 times as long.
On decimals pandas takes about 1.5 times as long, and numpy.loadtxt 5. benchmarks/importing.py measures these.
"""

from fractions import Fraction
from functools import partial
from math import frexp, ldexp
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Floats
from hashbench.core.compiling import compiled

_RANGE = 100
_EXACT_POWERS = np.array([float(10**power) for power in range(23)])
_SCALES = np.array([frexp(Fraction(10) ** power)[1] - 64 for power in range(-_RANGE, _RANGE + 1)])
_LEADING_BITS = np.array(
    [int(Fraction(10) ** (at - _RANGE) / Fraction(2) ** int(scale)) for at, scale in enumerate(_SCALES)],
    dtype=np.uint64,
)
_TAB, _NEWLINE, _SPACE, _QUOTE, _PLUS, _MINUS, _ZERO, _E = b'\t\n "+-0e'
_U = np.uint64


@compiled
def _long_decimal(digits: Any, power: int) -> float:
    """digits x 10^power, or NaN where the rounding is in doubt."""
    if abs(power) > _RANGE:
        return np.nan
    shift = 0
    for step in (32, 16, 8, 4, 2, 1):
        if digits >> _U(64 - step) == 0:
            digits <<= _U(step)
            shift += step
    factor, half, mask = _LEADING_BITS[power + _RANGE], _U(32), _U(2**32 - 1)
    low = (digits >> half) * (factor & mask) + ((digits & mask) * (factor & mask) >> half)
    middle = (digits & mask) * (factor >> half) + (low & mask)
    product = (digits >> half) * (factor >> half) + (low >> half) + (middle >> half)
    spare = _U(10) + (product >> _U(63))  # the bits below a double's 53
    halfway = _U(1) << (spare - _U(1))
    remainder = product & (halfway + halfway - _U(1))
    if remainder == halfway or remainder + _U(1) == halfway:
        return np.nan
    rounded = (product >> spare) + _U(remainder > halfway)
    return ldexp(float(rounded), _SCALES[power + _RANGE] + 64 + int(spare) - shift)


@partial(compiled, inline="always")
def _number(text: NDArray[np.uint8], at: Any, point: int) -> tuple[float, Any]:
    """The number that starts at `at`, or NaN, and where it ends. The closing line feed stops every loop."""
    one = _U(1)
    negative = text[at] == _MINUS
    at += _U(negative or text[at] == _PLUS)
    digits, start, power = _U(0), at, 0
    while _U(text[at] - _ZERO) < 10:
        digits = digits * _U(10) + _U(text[at] - _ZERO)
        at += one
    count = int(at - start)
    if text[at] == point:
        at += one
        fraction = at
        if count == 1 and digits == 0:
            while text[at] == _ZERO:
                at += one
            count = 1 - int(at - fraction) - int(_U(text[at] - _ZERO) < 10)  # leading zeros cannot overflow
        while _U(text[at] - _ZERO) < 10:
            digits = digits * _U(10) + _U(text[at] - _ZERO)
            at += one
        power = -int(np.int64(at - fraction))
        count -= power
    if text[at] | 32 == _E:
        sign = -1 if text[at + one] == _MINUS else 1
        at += one + _U(sign < 0 or text[at + one] == _PLUS)
        exponent, start = 0, at
        while _U(text[at] - _ZERO) < 10 and exponent < 10_000:
            exponent = exponent * 10 + text[at] - _ZERO
            at += one
        power += sign * exponent
        count *= at > start
    if count == 0 or count > 19:
        value = np.nan
    elif digits >= _U(2**53) or (abs(power) > 22 and digits > 0):
        value = _long_decimal(digits, power)
    elif power == 0 or digits == 0:
        value = float(np.int64(digits))
    elif power < 0:
        value = np.int64(digits) / _EXACT_POWERS[-power]
    else:
        value = np.int64(digits) * _EXACT_POWERS[power]
    return -value if negative else value, at


@compiled
def parse_rows(
    text: NDArray[np.uint8], separator: int, point: int, is_text: NDArray[np.bool_], out: Floats, left: Any
) -> tuple[int, int]:
    """Fill `out`, and list in `left` the (row, column, start, stop) of each cell that is text or is hard.

    Returns how many rows and such cells there were, or -1 rows if any row is not plain and regular.
    """
    one, at, row, n_left, width = _U(1), _U(0), 0, 0, len(is_text)
    blank = _TAB if separator == _SPACE else _SPACE
    while at < len(text):
        if text[at] == _NEWLINE:
            at += one
            continue
        if row == len(out):
            return -1, 0
        for column in range(width):
            digit = _U(text[at] - _ZERO)
            if digit < 10 and text[at + one] == separator and not is_text[column]:
                out[row, column] = np.int64(digit)  # most cells of counts and tags
                at += _U(2)
                continue
            while text[at] == _SPACE or text[at] == blank:
                at += one
            start = at
            if text[at] == _NEWLINE:
                return -1, 0
            value, at = _number(text, at, point)
            end = at
            while (
                text[at] != separator and text[at] != _NEWLINE and (separator != _SPACE or text[at] != _TAB)
            ):
                if text[at] == _QUOTE:
                    return -1, 0
                at += one
            if is_text[column] or at != end or value != value:
                if n_left == len(left):
                    return -1, 0
                left[n_left, 0], left[n_left, 1], left[n_left, 2], left[n_left, 3] = row, column, start, at
                n_left += 1
            out[row, column] = value
            at += _U(text[at] != _NEWLINE)
        while text[at] == separator or text[at] == _SPACE or text[at] == _TAB:
            at += one
        if text[at] != _NEWLINE:
            return -1, 0
        at += one
        row += 1
    return row, n_left

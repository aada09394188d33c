"""Where a real-valued projection is cut into bits."""

from dataclasses import dataclass

import numpy as np

from hashbench.core.arrays import Floats, Matrix, dense
from hashbench.core.transforms import Affine, Transform

SAME_VALUE = 1e-10  # as a share of a column's largest magnitude


def median_thresholds(values: Floats) -> Floats:
    """For each column, a cut just above its median, halfway to the next value.

    A cut on a training value would leave that item's bit to rounding. If the median is the largest value,
    the cut goes below it instead. A constant column is cut above its value.
    """
    columns = np.ascontiguousarray(values.T)
    middle = (len(values) - 1) // 2
    median = np.partition(columns, middle, axis=1)[:, middle]
    size = np.abs(columns).max(axis=1)
    above = np.where(columns > (median + SAME_VALUE * size)[:, None], columns, np.inf).min(axis=1)
    for column in np.flatnonzero(np.isinf(above)):
        below = columns[column][columns[column] < median[column] - SAME_VALUE * size[column]]
        above[column] = below.max() if below.size else median[column] + size[column]
    return (median + above) / 2


def above_median(values: Floats) -> Floats:
    """Values that are positive above their column's median."""
    return values - median_thresholds(values)


def cut_at_median(weights: Floats, training_rows: Matrix) -> Affine:
    """x W, less its median over the training rows. Centring them would change no bit."""
    return Affine(weights, median_thresholds(training_rows @ weights))


def cut_at_mean(weights: Floats, training_rows: Matrix) -> Affine:
    """x W, less its mean over the training rows."""
    return Affine(weights, training_rows.mean(axis=0) @ weights)


def with_constant_bits(columns: Floats, n_bits: int, notes: list[str], cause: str) -> Floats:
    """Weights or codes, filled up to `n_bits` columns with zeros. A note gives the count and the `cause`."""
    surplus = n_bits - columns.shape[1]
    if surplus:
        notes.append(constant_bits_note(surplus, n_bits, cause))
    return np.pad(columns, ((0, 0), (0, surplus)))


def constant_bits_note(count: int, n_bits: int, cause: str) -> str:
    """The footnote for bits that carry nothing."""
    return f"{count} of the {n_bits} bits {'is' if count == 1 else 'are'} constant: {cause}"


@dataclass(frozen=True)
class Cosine(Transform):
    """cos(x) + offset, which cuts a projection into stripes."""

    offset: Floats | float = 0.0

    def __call__(self, features: Matrix) -> Floats:
        """cos(x) + offset."""
        return np.cos(dense(features)) + self.offset

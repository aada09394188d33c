"""Principal axes for the methods that spend one on each bit."""

from hashbench.core.arrays import Floats
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import Features
from hashbench.methods.blocks.thresholds import with_constant_bits


def leading_axes(features: Features, n_bits: int) -> Floats:
    """An axis for each bit, or as many as the rank. More bits than dimensions is a skipped cell."""
    if n_bits > features.n_dims:
        raise Unsupported(f"cannot make {n_bits} bits from {features.n_dims} dimensions")
    return features.principal_axes(n_bits)


def axis_for_each_bit(features: Features, n_bits: int, notes: list[str]) -> Floats:
    """Past the rank an axis would hash rounding errors, so it is zero and its bit is constant."""
    axes = leading_axes(features, n_bits)
    return with_constant_bits(axes, n_bits, notes, f"the features have rank {axes.shape[1]}")

"""What recent supervised methods share: a similarity kept in factors, balanced factors, relaxed labels."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Floats, unit_rows
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import Features, polar

_RANK_CUT = 1e-12  # of the largest squared singular value, and well above its rounding error


@dataclass(frozen=True)
class Similarity:
    """The matrix S = L R' between two sets of items, which is never formed."""

    left: Floats
    right: Floats

    @classmethod
    def signed(cls, labels: Floats) -> "Similarity":
        """Twice the cosine between label rows, less 1."""
        scaled, ones = np.sqrt(2) * unit_rows(labels), np.ones(len(labels))
        return cls(np.c_[scaled, ones], np.c_[scaled, -ones])

    def __matmul__(self, values: Floats) -> Floats:
        return self.left @ (self.right.T @ values)

    def misfit(self, rows: Floats, columns: Floats) -> float:
        """|K S - V B'|^2 for V = `rows` and B = `columns`, which have K columns."""
        n_bits = rows.shape[1]
        own = np.vdot(self.left.T @ self.left, self.right.T @ self.right)
        agreement = np.vdot(self.left.T @ rows, self.right.T @ columns)
        return float(n_bits**2 * own - 2 * n_bits * agreement + np.vdot(rows.T @ rows, columns.T @ columns))


def balanced(targets: Floats, rng: Generator) -> Floats:
    """The V that maximises tr(V' Z), among those with centred columns and V' V = n I.

    Z often has the rank of the labels, below its width. The directions that it leaves free are drawn at
    random: left to rounding error they follow the classes unevenly, and scores fall.
    """
    n_items, n_bits = targets.shape
    if n_bits >= n_items:
        raise Unsupported(f"cannot make {n_bits} uncorrelated bits from {n_items} training items")
    centred = targets - targets.mean(axis=0)
    squares, axes = np.linalg.eigh(centred.T @ centred)
    n_free = np.count_nonzero(squares <= _RANK_CUT * squares[-1])
    decided = centred @ (axes[:, n_free:] / np.sqrt(squares[n_free:]))
    # Noise times the free axes, so that the result does not depend on which basis of them was found.
    free = (
        rng.standard_normal(targets.shape) @ axes[:, :n_free] / np.sqrt(n_items) if n_free else decided[:, :0]
    )
    free -= free.mean(axis=0) + decided @ (decided.T @ free)
    return polar(np.hstack([free, decided])) @ (np.sqrt(n_items) * axes.T)


def relaxed_labels(values: Floats, labels: Floats) -> Floats:
    """The nearest matrix that is at least 1 where an item has a label, and at most 0 elsewhere."""
    return np.where(labels > 0, np.maximum(values, 1), np.minimum(values, 0))


def principal_start(features: Features, n_bits: int, rng: Generator) -> Floats:
    """The features on about their leading principal axes. A start needs no more than subspace iteration."""
    if n_bits > features.n_dims:
        raise Unsupported(f"cannot make {n_bits} bits from {features.n_dims} anchors")
    basis = rng.standard_normal((features.n_dims, min(n_bits + 8, features.n_dims)))
    for _ in range(2):
        basis = np.linalg.qr(features.gram @ basis)[0]
    axes = np.linalg.eigh(basis.T @ (features.gram @ basis))[1][:, ::-1]
    return features @ (basis @ axes[:, :n_bits])

"""What TDH and CDH share beside the regression: a view's topics, and ITQ's bits for descriptions."""

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Bits, Floats, Indices, Matrix, Singles, row_blocks, stored_values, unit_rows
from hashbench.core.linalg import in_fastest_form, polar, signs
from hashbench.methods.blocks.kernels import draw_rows
from hashbench.methods.prh.scalings import singular_axes

TOPICS = 64
SAMPLE_ROWS = 3000
SMOOTHING_SHARE = 0.025  # of the items, over which each is averaged
QUANTISING_ROUNDS = 50


def find_topics(views: list[Matrix], rng: Generator) -> Floats:
    """A few centred coordinates for each item, with accidents such as its choice of words averaged out."""
    sample = draw_rows(views[0].shape[0], SAMPLE_ROWS, rng)
    directions = unit_rows(np.hstack([unit_rows(leading_axes(weighted(view), sample)) for view in views]))
    references = directions[sample].astype(np.float32)
    count = max(round(SMOOTHING_SHARE * len(sample)), 1)
    smoothed = np.empty_like(directions)
    for block in row_blocks(len(directions), 1024):
        near = most_similar(directions[block].astype(np.float32) @ references.T, count).astype(np.float32)
        smoothed[block] = near @ references / near.sum(axis=1, keepdims=True)
    return leading_axes(smoothed, sample)


def weighted(rows: Matrix) -> Matrix:
    """Rows of length 1. Counts first become roots, times the rarity of the word."""
    rows = in_fastest_form(rows)
    rows = rows / (np.abs(stored_values(rows)).max(initial=0) or 1.0)
    values = stored_values(rows)
    if values.min(initial=0) >= 0:  # in place, since a large dense view has room for few copies
        rarities = np.log1p(1 / ((rows > 0).mean(axis=0) + 1e-3))
        np.sqrt(values, out=values)
        values *= rarities if isinstance(rows, np.ndarray) else rarities[rows.indices]
    return unit_rows(rows)


def leading_axes(rows: Matrix, sample: Indices, whitening: float = 0.5) -> Floats:
    """Centred rows on their leading axes, each divided by its spread to the power `whitening`."""
    mean = rows.mean(axis=0)
    axes, spreads = singular_axes(
        rows[sample] - mean if isinstance(rows, np.ndarray) else rows[sample], TOPICS
    )
    if not len(spreads):
        return np.zeros((rows.shape[0], 1))
    weights = axes / spreads**whitening
    return rows @ weights - mean @ weights


def quantiser(descriptions: Floats, n_bits: int, rng: Generator) -> Floats:
    """ITQ's projection. Where there are more bits than axes, its rows stay orthonormal."""
    axes, _ = singular_axes(descriptions, n_bits)
    components, rotation = descriptions @ axes, polar(rng.standard_normal((axes.shape[1], n_bits)))
    for _ in range(QUANTISING_ROUNDS):
        rotation = polar(components.T @ signs(components @ rotation))
    return axes @ rotation


def most_similar(similarities: Singles, count: int) -> Bits:
    """Marks each row's `count` largest, and any that tie with them."""
    return similarities >= np.partition(similarities, -count, axis=1)[:, -count, None]

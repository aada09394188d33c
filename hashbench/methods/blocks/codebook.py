"""Database codes, one for each set of labels, under which queries can express the rankings they need.

With s = t (query code . database code), codes of both kinds minimise the sum over sample queries of

    -sum_g stake_g s_g + log sum_g irrelevant_g exp(s_g),

which draws relevant items near and pushes hardest on the nearest irrelevant ones.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Floats, reciprocal, row_blocks
from hashbench.methods.blocks.kernels import draw_rows
from hashbench.methods.blocks.label_sets import SLACK, LabelSets, Prospects

Singles = NDArray[np.float32]

SAMPLE_QUERIES = 512
RATE, MOMENTUM, MEMORY, HARDENING = 0.2, 0.7, 0.9, 0.1
SHARPNESS = 1.5  # times log2(bits) / bits


def learn_codebook(groups: LabelSets, evidence: Floats, n_bits: int, rounds: int, rng: Generator) -> Bits:
    """A code for each of `groups.sets`. `evidence` is that of typical queries. 0 rounds leave it random."""
    prototypes = groups.prototypes
    class_codes = rng.standard_normal((groups.sets.shape[1], n_bits))
    if rounds == 0:
        return groups.sets @ class_codes > 0
    typical = evidence[draw_rows(len(evidence), max(SAMPLE_QUERIES, len(prototypes.sets)), rng)]
    # Queries that are sure of their labels keep every prototype apart, however rare or hard to recognise.
    sure = np.eye(len(prototypes.sets))[prototypes.sets.any(axis=1)]
    posteriors = np.vstack([prototypes(typical), sure])
    prospects = prototypes.prospects(posteriors)
    sharpness = SHARPNESS * np.log2(max(n_bits, 2)) / n_bits
    start = (
        0.3 * prototypes.sets @ class_codes / np.sqrt(prototypes.sets.sum(axis=1, keepdims=True).clip(min=1))
    )
    queries, codes = _relax(prospects, start.astype(np.float32), sharpness, rounds)
    return _settle(groups, posteriors, queries, codes, sharpness) > 0


def _relax(prospects: Prospects, codes: Singles, sharpness: float, rounds: int) -> tuple[Singles, Singles]:
    """Descend on entries in [-1, 1] with Adam's steps, drive them outwards by degrees, and take signs."""
    stakes, irrelevant = prospects.stakes.astype(np.float32), prospects.irrelevant
    queries = (stakes - irrelevant) @ codes
    queries *= 0.3 / (queries.std() + 1e-9)
    sides = [(side, np.zeros_like(side), np.zeros((len(side), 1), np.float32)) for side in (queries, codes)]
    for done in range(rounds):
        gain = np.exp(np.float32(sharpness) * queries @ codes.T)
        gain *= irrelevant
        gain /= -gain.sum(axis=1, keepdims=True)
        gain += stakes
        for (side, velocity, energy), slope in zip(sides, (gain @ codes, gain.T @ queries), strict=True):
            velocity += (1 - MOMENTUM) * (slope - velocity)
            energy += (1 - MEMORY) * (np.square(slope).mean(axis=1, keepdims=True) - energy)
            side += velocity * (RATE / np.sqrt(energy / (1 - MEMORY ** (done + 1)) + 1e-30))
            side *= 1 + HARDENING * done / rounds
            np.clip(side, -1, 1, out=side)
    return np.copysign(np.float32(1), queries), np.copysign(np.float32(1), codes)


def _settle(
    groups: LabelSets,
    posteriors: Floats,
    queries: Singles,
    codes: Singles,
    sharpness: float,
) -> Singles:
    """Fit every set's code to the sample queries, starting from its prototype's.

    The logarithm is replaced by its tangent, which bounds it from above and lets each set be solved alone.
    """
    from hashbench.methods.blocks.bit_search import settle_codes

    prototypes = groups.prototypes
    nearness = np.exp(np.float32(sharpness) * codes @ queries.T)
    misses = (1 + SLACK - posteriors @ prototypes.overlaps).T
    nearness /= (prototypes.shares @ (misses * nearness)).astype(np.float32)
    attraction = ((posteriors * reciprocal(prototypes.reach)).T @ queries).astype(np.float32)
    chances, columns = posteriors.T.astype(np.float32), np.ascontiguousarray(queries.T)
    settled = codes[groups.nearest]
    for block in row_blocks(len(settled), 1024):
        overlaps = prototypes.overlaps_with(groups.sets[block]).astype(np.float32)
        terms = (1 + SLACK - overlaps @ chances) * nearness[groups.nearest[block]]
        settle_codes(settled[block], overlaps @ attraction, terms, columns, sharpness)
    return settled

"""Codes for a database whose labels are known, and query codes that rank it by expected relevance.

With s = t (query code . database code), codes of both kinds minimise the sum over sample queries of

    -sum_g stake_g s_g + log sum_g irrelevant_g exp(s_g),

which draws relevant items near and pushes hardest on the nearest irrelevant ones.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Floats, Matrix, Singles, dense, row_blocks, unit_rows
from hashbench.core.transforms import Transform
from hashbench.methods.blocks.kernels import draw_rows
from hashbench.methods.prh.posteriors import SLACK, Beliefs, LabelSets, Prospects, Prototypes

SAMPLE_QUERIES = 512
START_SIZE = 0.3
RATE, MOMENTUM, MEMORY, HARDENING = 0.2, 0.7, 0.9, 0.1
SHARPNESS = 1.5  # times log2(bits) / bits

SOFTEST, SHARPEST = 1.0, 16.0  # over the code length
WORK = 2**22  # (sweeps + steps) x bits x prototypes, which bounds a query's time
FEWEST_PASSES = 4
LOYALTY = 0.005  # the AP that leaving the plain sign must earn, which keeps codes fit to be searched too


def learn_codebook(groups: LabelSets, evidence: Floats, n_bits: int, rounds: int, rng: Generator) -> Bits:
    """A code for each of `groups.sets`. `evidence` is that of typical queries. 0 rounds leave it random."""
    prototypes = groups.prototypes
    class_codes = rng.standard_normal((groups.sets.shape[1], n_bits))
    if rounds == 0:
        return groups.sets @ class_codes > 0
    beliefs = _sample_queries(prototypes, evidence, rng)
    prospects = prototypes.prospects(beliefs)
    sharpness = SHARPNESS * np.log2(max(n_bits, 2)) / n_bits
    start = START_SIZE * unit_rows(prototypes.sets.astype(float)) @ class_codes
    queries, codes = _relax(prospects, start.astype(np.float32), sharpness, rounds)
    return _settle(groups, beliefs, queries, codes, sharpness) > 0


def _sample_queries(prototypes: Prototypes, evidence: Floats, rng: Generator) -> Beliefs:
    """Typical queries, and one that is sure of each prototype, so that even the rarest is kept apart."""
    typical = evidence[draw_rows(len(evidence), max(SAMPLE_QUERIES, len(prototypes.sets)), rng)]
    certain = np.eye(len(prototypes.sets))[prototypes.sets.any(axis=1)]
    sure = certain, np.zeros((len(certain), 1)), np.full((len(certain), evidence.shape[1]), -1.0)
    return Beliefs(*map(np.vstack, zip(prototypes.beliefs(typical), sure, strict=True)))


def _relax(prospects: Prospects, codes: Singles, sharpness: float, rounds: int) -> tuple[Singles, Singles]:
    """Descend on entries in [-1, 1] with Adam's steps, drive them outwards by degrees, and take signs."""
    stakes, irrelevant = prospects.stakes.astype(np.float32), prospects.irrelevant
    queries = (stakes - irrelevant) @ codes
    queries *= START_SIZE / (queries.std() + 1e-9)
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
    groups: LabelSets, beliefs: Beliefs, queries: Singles, codes: Singles, sharpness: float
) -> Singles:
    """Fit every set's code to the sample queries, starting from its prototype's.

    The logarithm is replaced by its tangent, which bounds it from above and lets each set be solved alone.
    """
    from hashbench.methods.prh.bit_search import settle_codes

    prototypes, nearest = groups.prototypes, groups.nearest_prototypes()
    nearness = np.exp(np.float32(sharpness) * codes @ queries.T)
    nearness /= prototypes.shares @ ((1 + SLACK - prototypes.relevance(beliefs)[0].T) * nearness)
    settled, columns = codes[nearest], np.ascontiguousarray(queries.T)
    for block in row_blocks(len(settled), 1024):
        chance, worth = prototypes.relevance(beliefs, groups.sets[block])
        terms = np.ascontiguousarray((1 + SLACK - chance.T) * nearness[nearest[block]], dtype=np.float32)
        settle_codes(settled[block], worth.T.astype(np.float32) @ queries, terms, columns, sharpness)
    return settled


@dataclass(frozen=True)
class RankedCode(Transform):
    """From evidence for each class to the code of highest expected AP that a short search finds."""

    prototypes: Prototypes
    codebook: Bits  # a row for each prototype
    sweeps: int
    steps: int

    @cached_property
    def _columns(self) -> NDArray[np.float32]:
        return np.ascontiguousarray(np.where(self.codebook.T, 1, -1), dtype=np.float32)

    def __call__(self, features: Matrix) -> NDArray[np.float32]:
        from hashbench.methods.prh.bit_search import rank_codes

        prospects = self.prototypes.prospects(self.prototypes.beliefs(dense(features)))
        n_bits = self.codebook.shape[1]
        passes = max(WORK // self.codebook.size, FEWEST_PASSES)
        sweeps = min(self.sweeps, passes)
        return rank_codes(
            prospects.stakes,
            prospects.relevant,
            prospects.irrelevant,
            prospects.coupling,
            self.prototypes.shares,
            self._columns,
            np.geomspace(SOFTEST, SHARPEST, sweeps) / max(n_bits, 8),
            min(self.steps, passes - sweeps),
            LOYALTY,
        )

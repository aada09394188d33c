"""Compiled searches over the bits of a code. Import this module late: it loads numba.

Both searches lower a loss of the form  -t l.b + f(sum_g m_g exp(t b.c_g))  over codes b of -1 and +1,
where the c_g are the columns of `columns`. Flipping bit k multiplies term g of the sum by
cosh(2t) - sinh(2t) b_k c_kg, so one dot product prices a flip.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Floats, Singles
from hashbench.core.compiling import compiled

Distances = NDArray[np.int32]

WAITS = (3, 6, 5, 4)  # steps before a flipped bit may flip back. They vary, which breaks cycles

kernel = partial(compiled, fastmath=True, error_model="numpy")
inlined = partial(kernel, inline="always")


@inlined
def _dot(columns: Singles, bit: int, terms: Singles) -> np.float32:
    total = np.float32(0)
    for g in range(len(terms)):
        total += columns[bit, g] * terms[g]
    return total


@inlined
def _rescale(columns: Singles, bit: int, terms: Singles, keep: float, swing: float) -> np.float32:
    """Multiplies each term by keep - swing c_kg, and returns their new sum."""
    total = np.float32(0)
    for g in range(len(terms)):
        terms[g] *= np.float32(keep) - np.float32(swing) * columns[bit, g]
        total += terms[g]
    return total


@inlined
def _flip(code: Singles, bit: int, columns: Singles, distances: Distances) -> None:
    sign = code[bit]
    for g in range(len(distances)):
        distances[g] += np.int32(sign * columns[bit, g])
    code[bit] = -sign


@kernel
def _measure(code: Singles, columns: Singles, distances: Distances) -> None:
    distances[:] = 0
    for bit in range(len(code)):
        sign = code[bit]
        for g in range(len(distances)):
            distances[g] += np.int32(sign != columns[bit, g])


@kernel
def _weigh(terms: Singles, irrelevant: Singles, distances: Distances, sharpness: float) -> None:
    """The terms of the sum, scaled to add up to 1."""
    nearest = distances.min()
    for g in range(len(terms)):
        terms[g] = irrelevant[g] * np.exp(np.float32(-2 * sharpness * (distances[g] - nearest)))
    terms /= terms.sum()


@kernel
def expected_ap(
    distances: Distances, stakes: Floats, relevant: Floats, coupling: float, shares: Floats, levels: Floats
) -> float:
    """A query's expected AP in a large database whose ties fall in random order. `levels` is scratch space.

    If a level holds a share n of the database, h of it relevant, behind a share t of which p is relevant,
    the mean precision in it is  h (1 - t L) / n + p L,  with L = log(1 + n / t) / n. A prototype counts
    itself as relevant, and the others at `coupling` times their expectation.
    """
    nearest, farthest = distances.min(), distances.max()
    levels[nearest : farthest + 1] = 0
    for g in range(len(distances)):
        level = distances[g]
        levels[level, 0] += shares[g]
        levels[level, 1] += coupling * relevant[g]
        levels[level, 2] += stakes[g]
        levels[level, 3] += stakes[g] * (shares[g] - coupling * relevant[g])
    total = ahead = hits_ahead = 0.0
    for level in range(nearest, farthest + 1):
        size, hits, stake, own_hits = levels[level, 0], levels[level, 1], levels[level, 2], levels[level, 3]
        if size > 0:
            dilution = np.log(1 + size / ahead) / size if ahead > 0 else 0.0
            total += (own_hits + stake * hits) * (1 - ahead * dilution) / size + stake * hits_ahead * dilution
            ahead += size
            hits_ahead += hits
    return total


@kernel
def rank_codes(
    stakes: Floats,
    relevant: Floats,
    irrelevant: Singles,
    coupling: Floats,
    shares: Floats,
    columns: Singles,
    schedule: Floats,
    steps: int,
    loyalty: float,
) -> Singles:
    """For each query, the code of highest merit that is met while lowering the loss with f = log.

    The search starts at the signs of the loss's slope. It sweeps over the bits once at each sharpness t of
    `schedule`, and then walks on from the best code for `steps` flips, each the cheapest of those not made
    lately. Merit is expected AP, plus `loyalty` times the agreement with the starting slope.
    """
    n_bits, n_prototypes = columns.shape
    codes = np.empty((len(stakes), n_bits), np.float32)
    code, pull, slope = np.empty(n_bits, np.float32), np.empty(n_bits), np.empty(n_bits, np.float32)
    terms, distances = np.empty(n_prototypes, np.float32), np.empty(n_prototypes, np.int32)
    levels, free_from = np.empty((n_bits + 1, 4)), np.empty(n_bits, np.int64)
    for query in range(len(stakes)):
        prospects = stakes[query], relevant[query], coupling[query], shares, levels
        terms[:] = stakes[query]
        for bit in range(n_bits):
            pull[bit] = _dot(columns, bit, terms)
            slope[bit] = pull[bit] - _dot(columns, bit, irrelevant[query])
            code[bit] = 1 if slope[bit] > 0 else -1
        slope *= loyalty / (np.abs(slope).sum() + 1e-30)
        _measure(code, columns, distances)
        best, best_sharpness = expected_ap(distances, *prospects) + loyalty, 1 / n_bits
        codes[query] = code

        for sharpness in schedule:
            keep, swing = np.cosh(2 * sharpness), np.sinh(2 * sharpness)
            _weigh(terms, irrelevant[query], distances, sharpness)
            for bit in range(n_bits):
                growth = keep - swing * code[bit] * _dot(columns, bit, terms)
                if np.log(growth) + 2 * sharpness * code[bit] * pull[bit] < -1e-6:
                    _rescale(columns, bit, terms, keep / growth, swing * code[bit] / growth)
                    _flip(code, bit, columns, distances)
            merit = expected_ap(distances, *prospects) + (code * slope).sum()
            if merit > best:
                best, best_sharpness = merit, sharpness
                codes[query] = code

        code[:] = codes[query]
        _measure(code, columns, distances)
        _weigh(terms, irrelevant[query], distances, best_sharpness)
        keep, swing = np.cosh(2 * best_sharpness), np.sinh(2 * best_sharpness)
        tolls = np.exp(2 * best_sharpness * code * pull)  # the factor by which a flip raises exp(-t l.b)
        agreement, total = (code * slope).sum(), np.float32(1)
        free_from[:] = 0
        for step in range(steps):
            chosen, lowest = step % n_bits, 1e30
            for bit in range(n_bits):
                if free_from[bit] <= step:
                    cost = tolls[bit] * (keep * total - swing * code[bit] * _dot(columns, bit, terms))
                    if cost < lowest:
                        chosen, lowest = bit, cost
            total = _rescale(columns, chosen, terms, keep / total, swing * code[chosen] / total)
            agreement -= 2 * code[chosen] * slope[chosen]
            _flip(code, chosen, columns, distances)
            tolls[chosen] = 1 / tolls[chosen]
            free_from[chosen] = step + WAITS[step % len(WAITS)]
            merit = expected_ap(distances, *prospects) + agreement
            if merit > best:
                best = merit
                codes[query] = code
    return codes


@kernel
def settle_codes(codes: Singles, pulls: Singles, terms: Singles, columns: Singles, sharpness: float) -> None:
    """Lowers the loss with f(x) = x by three sweeps over each row of `codes`. `terms` must match them."""
    keep, swing = np.cosh(2 * sharpness), np.sinh(2 * sharpness)
    for row in range(len(codes)):
        own_terms = terms[row]
        total = own_terms.sum()
        for _ in range(3):
            for bit in range(codes.shape[1]):
                sign = codes[row, bit]
                growth = (keep - 1) * total - swing * sign * _dot(columns, bit, own_terms)
                if growth + 2 * sharpness * sign * pulls[row, bit] < 0:
                    total = _rescale(columns, bit, own_terms, keep, swing * sign)
                    codes[row, bit] = -sign

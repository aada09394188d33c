"""From the counts at each distance to each query's hits and precisions, without ranking anything."""

import numpy as np

from hashbench.core.arrays import Bits, Floats, Indices
from hashbench.metrics.hamming.intrinsics import kernel, step
from hashbench.metrics.scores import ANY_HIT, HITS, PRECISION_MEAN, PRECISION_SUM

_NEGLIGIBLE = 1e-20


def harmonic_numbers(n: int) -> Floats:
    """H[0..n] in row 0, and in row 1 its rounding errors, which would swamp a small difference."""
    terms = 1 / np.arange(1.0, n + 1)
    table = np.zeros((2, n + 1))
    np.cumsum(terms, out=table[0, 1:])
    np.cumsum(terms - np.diff(table[0]), out=table[1, 1:])
    return table


@step
def _precision_sum(harmonic: Floats, ahead: int, hits_ahead: float, items: int, hits: float) -> float:
    """The expected sum of precisions at the hits among shuffled items (McSherry and Najork, ECIR 2008)."""
    if hits == 0:
        return 0.0
    end = ahead + items
    reciprocal_ranks = (harmonic[0, end] - harmonic[0, ahead]) + (harmonic[1, end] - harmonic[1, ahead])
    density = (hits - 1) / (items - 1) if items > 1 else 0.0
    return hits / items * ((hits_ahead + 1 - density * (ahead + 1)) * reciprocal_ranks + density * items)


@kernel
def tally_runs(
    items: Indices, relevant: Indices, cutoffs: Indices, for_ap: Bits, harmonic: Floats, out: Floats
) -> None:
    """Fill out[query, cut-off, tally]. A query's ranking is a row of runs, each of which is shuffled.

    Cut-offs ascend and lie within the database. Only hits are tallied for those that are not `for_ap`.
    """
    for query in range(len(items)):
        run, ahead, hits_ahead, earlier = 0, 0, 0.0, 0.0
        for column in range(len(cutoffs)):
            while ahead + items[query, run] < cutoffs[column]:
                n, r = items[query, run], float(relevant[query, run])
                earlier += _precision_sum(harmonic, ahead, hits_ahead, n, r)
                run, ahead, hits_ahead = run + 1, ahead + n, hits_ahead + r
            n, r, places = items[query, run], float(relevant[query, run]), cutoffs[column] - ahead
            out[query, column, HITS] = hits_ahead + r * places / n
            if not for_ap[column]:
                continue

            # The hits h in the places left are hypergeometric. Walk up from the mode, then down from it.
            mode = float((places + 1) * (relevant[query, run] + 1) // (n + 2))
            total = sums = means = any_hit = 0.0
            h, weight, direction = mode, 1.0, 1.0
            while True:
                if weight > _NEGLIGIBLE:
                    total += weight
                    if hits_ahead + h > 0:
                        precisions = earlier + _precision_sum(harmonic, ahead, hits_ahead, places, h)
                        sums += weight * precisions
                        means += weight * precisions / (hits_ahead + h)
                        any_hit += weight
                elif direction > 0:
                    h, weight, direction = mode, 1.0, -1.0
                else:
                    break
                if direction > 0:
                    weight *= (r - h) * (places - h) / ((h + 1) * (n - r - places + h + 1))
                else:
                    weight *= h * (n - r - places + h) / ((r - h + 1) * (places - h + 1))
                h += direction
            out[query, column, PRECISION_SUM] = sums / total
            out[query, column, PRECISION_MEAN] = means / total
            out[query, column, ANY_HIT] = any_hit / total


@kernel
def add_radius_sums(table: Indices, sums: Floats) -> None:
    """Add each query's precision, recall and whether it retrieves anything to sums[0..2, radius]."""
    for query in range(len(table)):
        relevant = retrieved = hits = 0
        for radius in range(table.shape[1]):
            relevant += table[query, radius, 1]
        for radius in range(table.shape[1]):
            hits += table[query, radius, 1]
            retrieved += table[query, radius, 0] + table[query, radius, 1]
            if hits:
                sums[0, radius] += hits / retrieved
                sums[1, radius] += hits / relevant
            sums[2, radius] += retrieved > 0

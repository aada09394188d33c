"""The two loops that walk down a ranking and fill in its tallies: one for shuffled ties, one for a fixed order.

Both fill out[query, cut-off, tally]. `ends` has the items above each cut-off, and `ascending` each query's
cut-offs from the first to the last. `harmonic` and `discounts` are the running sums of 1 / rank and of
1 / log2(rank + 1).
"""

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Floats, Indices
from hashbench.core.compiling import kernel, step
from hashbench.metrics.measures import (
    ANY_HIT,
    GAINS,
    GRADES,
    HITS,
    LENGTH,
    PRECISION_MEAN,
    PRECISION_SUM,
    WEIGHTED_MEAN,
    WEIGHTED_SUM,
)

_NEGLIGIBLE = 1e-20  # a chance, beside that of the likeliest number of hits


@step
def _between(sums: Floats, start: int, stop: int) -> float:
    return (sums[0, uintp(stop)] - sums[0, uintp(start)]) + (sums[1, uintp(stop)] - sums[1, uintp(start)])


@step
def _shuffled(reciprocal_ranks: float, ahead: int, items: int, hits: float) -> tuple[float, float]:
    """The mean sums of 1 / rank and of j / rank over the hits j = 1, 2... of a run (McSherry and Najork, 2008)."""
    density = (hits - 1) / (items - 1) if items > 1 else 0.0
    share = hits / items
    return share * reciprocal_ranks, share * (
        (1 - density * (ahead + 1)) * reciprocal_ranks + density * items
    )


@kernel
def sum_runs(
    runs: Floats,
    needs_precisions: Bits,
    harmonic: Floats,
    ends: Indices,
    ascending: Indices,
    discounts: Floats,
    out: Floats,
) -> None:
    """Each ranking is a row of runs, and each tally is the mean over the orders within them."""
    for query in range(len(runs)):
        run = ahead = 0
        hits = grades = gains = precisions = weighted = 0.0  # of the runs that are ahead
        for turn in range(ends.shape[1]):
            column = ascending[query, turn]
            end = ends[query, column]
            if end == 0:
                continue
            while True:
                n, r = int(runs[query, run, LENGTH]), runs[query, run, HITS]
                if ahead + n >= end:
                    break
                if r > 0:
                    reciprocals, own = _shuffled(_between(harmonic, ahead, ahead + n), ahead, n, r)
                    precisions += hits * reciprocals + own
                    weighted += grades * reciprocals + runs[query, run, GRADES] / r * own
                    gains += runs[query, run, GAINS] / n * _between(discounts, ahead, ahead + n)
                    hits, grades = hits + r, grades + runs[query, run, GRADES]
                run, ahead = run + 1, ahead + n

            places = end - ahead
            out[query, column, HITS] = hits + r * places / n
            out[query, column, GRADES] = grades + runs[query, run, GRADES] * places / n
            out[query, column, GAINS] = gains + runs[query, run, GAINS] / n * _between(discounts, ahead, end)
            if not needs_precisions[column]:
                continue

            # The hits h in the places left are hypergeometric. Walk up from the mode, then down from it.
            mean_grade = runs[query, run, GRADES] / r if r > 0 else 0.0
            reciprocal_ranks = _between(harmonic, ahead, end)
            mode = float((places + 1) * (int(r) + 1) // (n + 2))
            total = any_hit = precision_sum = precision_mean = weighted_sum = weighted_mean = 0.0
            h, chance, direction = mode, 1.0, 1.0
            while True:
                if chance > _NEGLIGIBLE:
                    total += chance
                    if hits + h > 0:
                        reciprocals, own = _shuffled(reciprocal_ranks, ahead, places, h)
                        plain = chance * (precisions + hits * reciprocals + own)
                        graded = chance * (weighted + grades * reciprocals + mean_grade * own)
                        any_hit += chance
                        precision_sum += plain
                        precision_mean += plain / (hits + h)
                        weighted_sum += graded
                        weighted_mean += graded / (hits + h)
                elif direction > 0:
                    h, chance, direction = mode, 1.0, -1.0
                else:
                    break
                if direction > 0:
                    chance *= (r - h) * (places - h) / ((h + 1) * (n - r - places + h + 1))
                else:
                    chance *= h * (n - r - places + h) / ((r - h + 1) * (places - h + 1))
                h += direction
            out[query, column, ANY_HIT] = any_hit / total
            out[query, column, PRECISION_SUM] = precision_sum / total
            out[query, column, PRECISION_MEAN] = precision_mean / total
            out[query, column, WEIGHTED_SUM] = weighted_sum / total
            out[query, column, WEIGHTED_MEAN] = weighted_mean / total


@kernel
def sum_hits(
    starts: Indices,
    ranks: NDArray[np.int32],
    hit_grades: NDArray[np.int32],
    gain_of_grade: Floats,
    ends: Indices,
    ascending: Indices,
    discounts: Floats,
    out: Floats,
) -> None:
    """Each ranking is a `HitList`."""
    for query in range(len(ends)):
        place, stop = starts[query], starts[query + 1]
        hits = grades = gains = precisions = weighted = 0.0
        for turn in range(ends.shape[1]):
            column = ascending[query, turn]
            end = ends[query, column]
            while place < stop and ranks[uintp(place)] <= end:
                rank, grade = ranks[uintp(place)], hit_grades[uintp(place)]
                place, hits, grades, reciprocal = place + 1, hits + 1, grades + grade, 1 / rank
                precisions += hits * reciprocal
                weighted += grades * reciprocal
                gains += gain_of_grade[uintp(grade)] * _between(discounts, rank - 1, rank)
            if hits > 0:
                out[query, column, HITS] = hits
                out[query, column, GRADES] = grades
                out[query, column, GAINS] = gains
                out[query, column, ANY_HIT] = 1.0
                out[query, column, PRECISION_SUM] = precisions
                out[query, column, PRECISION_MEAN] = precisions / hits
                out[query, column, WEIGHTED_SUM] = weighted
                out[query, column, WEIGHTED_MEAN] = weighted / hits

"""The loops that walk down the rankings and add up what the metrics need.

`sum_runs` and `sum_hits` fill out[query, cut-off, tally]. `ends` has the items above each cut-off, and
`ascending` each query's cut-offs from the first to the last. `harmonic` and `discounts` are the running sums
of 1 / rank and of 1 / log2(rank + 1). Hits past the number `enough` do not count as found.
"""

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Floats, Indices
from hashbench.core.compiling import kernel, step
from hashbench.metrics.rankings import (
    ANY_HIT,
    FOUND,
    GAINS,
    GRADES,
    HITS,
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
    """Mean sums of 1 / rank and j / rank over the hits j = 1, 2... of a run (McSherry and Najork, 2008)."""
    density = (hits - 1) / (items - 1) if items > 1 else 0.0
    share = hits / items
    return share * reciprocal_ranks, share * (
        (1 - density * (ahead + 1)) * reciprocal_ranks + density * items
    )


@kernel
def sum_runs(
    cells: Indices,
    span: int,
    grade_of_cell: Indices,
    gain_of_grade: Floats,
    harmonic: Floats,
    discounts: Floats,
    ends: Indices,
    ascending: Indices,
    needs_precisions: Bits,
    enough: int,
    out: Floats,
) -> None:
    """A ranking is a row of counts, whose grades go round `grade_of_cell`. Each `span` of them is one tie."""
    for query in range(len(cells)):
        cell = phase = ahead = n = 0  # the current run has n items, r hits, and these grades and gains
        r = run_grades = run_gains = 0.0
        hits = grades = gains = precisions = weighted = 0.0  # of the runs ahead of it
        for turn in range(ends.shape[1]):
            column = uintp(ascending[query, turn])
            end = ends[query, column]
            if end == 0:
                continue
            while ahead + n < end:
                if r > 0:
                    reciprocals, own = _shuffled(_between(harmonic, ahead, ahead + n), ahead, n, r)
                    precisions += hits * reciprocals + own
                    weighted += grades * reciprocals + run_grades / r * own
                    gains += run_gains / n * _between(discounts, ahead, ahead + n)
                    hits, grades = hits + r, grades + run_grades
                ahead, n, r, run_grades, run_gains = ahead + n, 0, 0.0, 0.0, 0.0
                for _ in range(span):
                    count = cells[query, uintp(cell)]
                    if count:
                        grade = grade_of_cell[uintp(phase)]
                        n, r = n + count, r + count * (grade > 0)
                        run_grades += count * grade
                        run_gains += count * gain_of_grade[uintp(grade)]
                    cell += 1
                    phase += 1
                    if phase == len(grade_of_cell):
                        phase = 0

            places = end - ahead
            out[query, column, HITS] = hits + r * places / n
            out[query, column, GRADES] = grades + run_grades * places / n
            out[query, column, GAINS] = gains + run_gains / n * _between(discounts, ahead, end)
            if not needs_precisions[column]:
                continue

            # The hits h in the places left are hypergeometric. Walk up from the mode, then down from it.
            mean_grade = run_grades / r if r > 0 else 0.0
            reciprocal_ranks = _between(harmonic, ahead, end)
            mode = float((places + 1) * (int(r) + 1) // (n + 2))
            total = found = any_hit = precision_sum = precision_mean = weighted_sum = weighted_mean = 0.0
            h, chance, direction = mode, 1.0, 1.0
            while True:
                if chance > _NEGLIGIBLE:
                    total += chance
                    if hits + h > 0:
                        reciprocals, own = _shuffled(reciprocal_ranks, ahead, places, h)
                        plain = chance * (precisions + hits * reciprocals + own)
                        graded = chance * (weighted + grades * reciprocals + mean_grade * own)
                        found += chance * min(hits + h, enough)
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
            out[query, column, FOUND] = found / total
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
    needs_grades: bool,
    gain_of_grade: Floats,
    discounts: Floats,
    ends: Indices,
    ascending: Indices,
    enough: int,
    out: Floats,
) -> None:
    """Each ranking is a `HitList`."""
    for query in range(len(ends)):
        place, stop = starts[query], starts[query + 1]
        hits = grades = gains = precisions = weighted = 0.0
        for turn in range(ends.shape[1]):
            column = uintp(ascending[query, turn])
            end = ends[query, column]
            while place < stop and ranks[uintp(place)] <= end:
                rank = ranks[uintp(place)]
                hits += 1
                precisions += hits / rank
                if needs_grades:
                    grade = hit_grades[uintp(place)] if len(hit_grades) else 1
                    grades += grade
                    weighted += grades / rank
                    gains += gain_of_grade[uintp(grade)] * _between(discounts, rank - 1, rank)
                place += 1
            if hits > 0:
                out[query, column, HITS] = hits
                out[query, column, GRADES] = grades
                out[query, column, GAINS] = gains
                out[query, column, FOUND] = min(hits, enough)
                out[query, column, ANY_HIT] = 1.0
                out[query, column, PRECISION_SUM] = precisions
                out[query, column, PRECISION_MEAN] = precisions / hits
                out[query, column, WEIGHTED_SUM] = weighted
                out[query, column, WEIGHTED_MEAN] = weighted / hits


@kernel
def sum_radii(counts: Indices, relevant: Indices, enough: int, out: Floats) -> None:
    """Add each query's precision, recall and whether it retrieves anything to out[0..2, radius]."""
    for query in range(len(counts)):
        misses = hits = 0
        for radius in range(counts.shape[1]):
            misses += counts[query, radius, 0]
            for grade in range(1, counts.shape[2]):
                hits += counts[query, radius, uintp(grade)]
            if hits:
                out[0, radius] += hits / (hits + misses)
                out[1, radius] += min(hits, enough) / min(relevant[query], enough)
            out[2, radius] += hits + misses > 0

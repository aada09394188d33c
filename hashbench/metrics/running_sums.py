"""The loops that walk down the rankings and add up what the metrics need.

`sum_runs` fills out[query, cut-off, tally]. `ends` has the items above each cut-off, and `ascending` each
query's cut-offs from the first to the last. `harmonic` and `discounts` are the running sums of 1 / rank and
of 1 / log2(rank + 1). Hits past the number `enough` do not count as found.

Take n tied items, of which r are relevant, behind t items, of which p are relevant. With H the harmonic
numbers, the expected sum of the precisions at their hits is

    (r / n) ((p + 1 - c (t + 1)) (H[t + n] - H[t]) + c n),    c = (r - 1) / (n - 1), or 0 if n = 1.

In the graded metrics, tied items share their mean grade and gain. If a cut-off falls inside a tie, the number
of hits in the places that are left is hypergeometric, and AP and `hit` are averaged over it.
"""

import numpy as np
from numba.extending import register_jitable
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
    N_GROUPS,
    PRECISION_MEAN,
    PRECISION_SUM,
    WEIGHTED_MEAN,
    WEIGHTED_SUM,
    ItemGroups,
)

_NEGLIGIBLE = 1e-20  # a chance, beside that of the likeliest number of hits


@step
def _between(sums: Floats, start: int, stop: int) -> float:
    return (sums[0, uintp(stop)] - sums[0, uintp(start)]) + (sums[1, uintp(stop)] - sums[1, uintp(start)])


@step
def _shuffled(reciprocal_ranks: float, ahead: int, items: int, hits: float) -> tuple[float, float]:
    """Mean sums of 1 / rank and j / rank over the hits j = 1, 2... of a run (McSherry and Najork, 2008)."""
    density = (hits - 1) / (items - 1) if items > 1 else 0.0
    share = hits / max(items, 1)
    return share * reciprocal_ranks, share * (
        (1 - density * (ahead + 1)) * reciprocal_ranks + density * items
    )


@register_jitable(error_model="numpy", fastmath={"reassoc"})  # so that several are divided at once
def _sum_precisions(ranks: NDArray[np.int32], query: int, start: int, stop: int) -> float:
    total = 0.0
    for hit in range(start, stop):
        total += np.int32(hit + 1) / ranks[query, uintp(hit)]
    return total


@step
def _first_past(rank: int, ranks: NDArray[np.int32], query: int, start: int, stop: int) -> int:
    """The first of the listed hits from `start` to `stop` that lies past a rank, or else `stop`."""
    while start < stop:
        middle = start + stop >> 1
        if ranks[query, uintp(middle)] <= rank:
            start = middle + 1
        else:
            stop = middle
    return stop


@kernel
def sum_runs(
    cells: Indices,
    span: int,
    in_order: Bits | None,
    ranks: NDArray[np.int32],
    hit_grades: NDArray[np.int32],
    needs_grades: bool,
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
    """A ranking is a row of counts, whose grades go round `grade_of_cell`. Each `span` of them is one tie.

    A round that is `in_order` is read from the hit list instead. For None, that part is not compiled.
    """
    for query in range(len(cells)):
        cell = phase = rounds = 0
        is_listed = False
        ahead = n = 0  # the current run has n items, r hits, and these grades and gains
        r = run_grades = run_gains = 0.0
        hits = grades = gains = precisions = weighted = 0.0  # of the runs ahead of it
        for turn in range(ends.shape[1]):
            column = uintp(ascending[query, turn])
            end = ends[query, column]
            if end == 0:
                continue
            while True:
                if in_order is not None and is_listed:  # move the part above the cut-off out of the run
                    taken = min(n, end - ahead)
                    stop = _first_past(ahead + taken, ranks, query, int(hits), min(int(hits + r), end))
                    precisions += _sum_precisions(ranks, query, int(hits), stop)
                    for hit in range(int(hits), stop if needs_grades else 0):
                        rank = ranks[query, uintp(hit)]
                        grade = hit_grades[query, uintp(hit)] if hit_grades.shape[1] else 1
                        grades += grade
                        weighted += grades / rank
                        gains += gain_of_grade[uintp(grade)] * _between(discounts, rank - 1, rank)
                    ahead, n, r, hits = ahead + taken, n - taken, r + hits - stop, float(stop)
                if ahead + n >= end:
                    break
                if r > 0:
                    reciprocals, own = _shuffled(_between(harmonic, ahead, ahead + n), ahead, n, r)
                    precisions += hits * reciprocals + own
                    weighted += grades * reciprocals + run_grades / r * own
                    gains += run_gains / n * _between(discounts, ahead, ahead + n)
                    hits, grades = hits + r, grades + run_grades
                ahead, n, r, run_grades, run_gains = ahead + n, 0, 0.0, 0.0, 0.0
                if in_order is not None:
                    is_listed = in_order[uintp(rounds)]
                for _ in range(len(grade_of_cell) if is_listed else span):
                    count = cells[query, uintp(cell)]
                    if count:
                        grade = grade_of_cell[uintp(phase)]
                        n, r = n + count, r + count * (grade > 0)
                        run_grades += count * grade
                        run_gains += count * gain_of_grade[uintp(grade)]
                    cell += 1
                    phase += 1
                    if phase == len(grade_of_cell):
                        phase, rounds = 0, rounds + 1

            places, size = end - ahead, max(n, 1)
            out[query, column, HITS] = hits + r * places / size
            out[query, column, GRADES] = grades + run_grades * places / size
            out[query, column, GAINS] = gains + run_gains / size * _between(discounts, ahead, end)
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


@step
def _next_mixed_tie(
    keys: Indices, tags: NDArray[np.int16], shift: int, tie_width: int, start: int
) -> tuple[int, int]:
    """Where the first tie of unequal grades from `start` on begins and ends, or else the end twice."""
    is_mixed = False
    for place in range(start + 1, len(keys)):
        if uintp(keys[uintp(place)] ^ keys[uintp(place - 1)]) < uintp(tie_width):
            is_mixed |= tags[uintp(place)] >> shift != tags[uintp(start)] >> shift
        elif is_mixed:
            return start, place
        else:
            start = place
    return start if is_mixed else len(keys), len(keys)


@kernel
def cut_into_runs(
    keys: Indices,
    tags: NDArray[np.int16],
    shift: int,
    tie_width: int,
    ranks: NDArray[np.int32],
    grades: NDArray[np.int32],
    counts: Indices,
    in_order: Bits,
) -> tuple[int, int]:
    """List the hits and count the runs of sorted keys, and return how many there are of each.

    A tag's high bits are its grade. Only a tie of unequal grades is a run of its own, since no other's order
    changes a score. The last run is in order, though it may be empty.
    """
    n_hits = 0
    for place in range(len(tags)):
        grade = tags[place] >> shift
        ranks[uintp(n_hits)], grades[uintp(n_hits)] = place + 1, grade  # the next hit is written over a miss
        n_hits += grade > 0

    run = start = hit = 0
    while True:
        tie_start, tie_stop = _next_mixed_tie(keys, tags, shift, tie_width, start)
        is_last = tie_start == len(keys)
        in_order[uintp(run)] = is_in_order = is_last or start < tie_start
        stop, first_hit = tie_start if is_in_order else tie_stop, hit
        for grade in range(counts.shape[1]):
            counts[uintp(run), grade] = 0
        while hit < n_hits and ranks[uintp(hit)] <= stop:
            counts[uintp(run), uintp(grades[uintp(hit)])] += 1
            hit += 1
        counts[uintp(run), 0] = stop - start - (hit - first_hit)
        if is_last:
            return n_hits, run + 1
        run, start = run + 1, stop


@kernel
def split_by_group(
    counts: Indices,
    ranks: NDArray[np.int32],
    grades: NDArray[np.int32],
    groups: ItemGroups,
    passed: Indices,
    starts: Indices,
    by_group: Indices,
    ranks_without: NDArray[np.int32],
    grades_without: NDArray[np.int32],
) -> None:
    """Count each group's part of some rankings, and list the first hits that remain without each group.

    The new lists lie end to end, with equal room for each group of each query. `passed` counts each group's
    items so far. A hit is also written in the list of its own group, whose entry in `starts` then moves back,
    so that the next hit is written over it.
    """
    room = len(ranks_without) // (len(counts) * N_GROUPS)
    is_graded = grades.shape[1] > 0
    for query in range(len(counts)):
        place = n_hits = 0
        for run in range(counts.shape[1]):
            for grade in range(counts.shape[2]):
                for _ in range(counts[query, run, grade]):  # all count as misses, until the list says more
                    by_group[query, groups[query, uintp(place)], run, 0] += 1
                    place += 1
                    if grade:
                        group = groups[query, uintp(ranks[query, uintp(n_hits)] - 1)]
                        listed = grades[query, uintp(n_hits)] if is_graded else 1
                        by_group[query, group, run, 0] -= 1
                        by_group[query, group, run, uintp(listed)] += 1
                        n_hits += 1
        for group in range(N_GROUPS):
            passed[group], starts[group] = 0, (query * N_GROUPS + group) * room
        place = 0
        for hit in range(min(n_hits, room)):
            rank = ranks[query, hit]
            while place < rank:
                passed[groups[query, uintp(place)]] += 1
                place += 1
            for group in range(N_GROUPS):
                ranks_without[uintp(starts[group] + hit)] = rank - passed[group]
            for group in range(N_GROUPS if len(grades_without) else 0):
                grades_without[uintp(starts[group] + hit)] = grades[query, hit]
            starts[groups[query, uintp(rank - 1)]] -= 1

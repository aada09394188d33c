"""The one form in which every kind of distance hands over its rankings, and what is tallied from them."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Indices

# What is tallied above a cut-off: the hits, their grades, their gains discounted by rank, those that count
# towards recall, and whether there is any; then sums and means over the hits. Where ties are shuffled, each
# is the mean over their orders.
N_TALLIES = 9
HITS, GRADES, GAINS, FOUND, ANY_HIT, PRECISION_SUM, PRECISION_MEAN, WEIGHTED_SUM, WEIGHTED_MEAN = range(9)

N_GROUPS = 20  # of items, which the jackknife deletes in turn
ItemGroups: TypeAlias = NDArray[np.uint8]
NO_GROUPS: ItemGroups = np.empty(0, dtype=np.uint8)


class HitList(NamedTuple):
    """Each query's hits, nearest first and with ties in database order. Its counts say how many there are."""

    ranks: NDArray[np.int32]  # queries x hits, counted from 1
    grades: NDArray[np.int32]  # it has no columns if all are 1
    groups: ItemGroups  # queries x ranks: the group of every item, hit or not, if groups were given

    @classmethod
    def empty(cls, n_queries: int, n_hits: int, is_graded: bool, n_grouped: int = 0) -> "HitList":
        """Room for so many hits of each query, and for the groups of so many items."""
        ranks, grades = (np.empty((n_queries, size), np.int32) for size in (n_hits, n_hits * is_graded))
        return cls(ranks, grades, np.empty((n_queries, n_grouped), np.uint8))


class Rankings(NamedTuple):
    """What is known of the rankings of a block of queries.

    A ranking is cut into runs. Those of codes are the distances from 0 to the length. Those of real vectors
    are their ties, and the stretches between, which are `in_order`: only the hit list tells of their ranks.
    """

    queries: slice
    counts: Indices  # queries x runs x grades
    hit_list: HitList | None = None  # codes have it only if asked, since it takes a second pass
    in_order: Bits | None = None  # for each run
    by_group: Indices | None = None  # queries x groups x runs x grades, if there are groups but no hit list

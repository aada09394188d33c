"""The one form in which every kind of distance hands over its rankings, and what is tallied from them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Indices

# What is tallied above a cut-off: the hits, their grades, their gains discounted by rank, those that count
# towards recall, and whether there is any; then sums and means over the hits. Where ties are shuffled, each
# is the mean over their orders.
N_TALLIES = 9
HITS, GRADES, GAINS, FOUND, ANY_HIT, PRECISION_SUM, PRECISION_MEAN, WEIGHTED_SUM, WEIGHTED_MEAN = range(9)


class HitList(NamedTuple):
    """The hits of query i, nearest first, are at starts[i]:starts[i + 1]. Ranks count from 1."""

    starts: Indices
    ranks: NDArray[np.int32]
    grades: NDArray[np.int32]  # may be empty, if all are 1


class Rankings(NamedTuple):
    """What is known of the rankings of a block of queries."""

    queries: slice
    counts: Indices  # queries x distances x grades. Distances ascend; for codes they are 0 to the length.
    in_database_order: HitList | None = None  # only if asked for, since it takes a second pass

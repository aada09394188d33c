"""The slope of a smoothed average precision. Import this module late: it loads numba."""

from functools import partial

import numpy as np

from hashbench.core.arrays import Singles
from hashbench.core.compiling import compiled

HEAD_START = 0.005  # a share of irrelevant items put first, so that one lucky item of a batch earns little


@partial(compiled, fastmath=True, error_model="numpy")
def ap_slopes(places: Singles, relevance: Singles, n_levels: int) -> Singles:
    """The derivative of each query's AP in the places of the items, which run from 0 to `n_levels` - 1.

    Rows are queries. An item is shared between the two whole levels on either side of its place. If level l
    then holds n_l items, h_l of them relevant, behind N_l items of which H_l are relevant,

        AP = sum_l h_l (H_l + h_l / 2) / (N_l + n_l / 2) / sum_l h_l.
    """
    n_queries, n_items = places.shape
    slopes = np.empty_like(places)
    sizes, hits = np.empty(n_levels + 1), np.empty(n_levels + 1)
    by_size, by_hits = np.empty(n_levels + 1), np.empty(n_levels + 1)
    for query in range(n_queries):
        sizes[:], hits[:] = 0, 0
        for item in range(n_items):
            level, relevant = int(places[query, item]), relevance[query, item]
            beyond = places[query, item] - level
            sizes[level] += 1 - beyond
            sizes[level + 1] += beyond
            hits[level] += (1 - beyond) * relevant
            hits[level + 1] += beyond * relevant

        ahead, hits_ahead = (1 + HEAD_START) * n_items, hits.sum()
        all_hits = hits_ahead + 1e-9
        later_by_size = later_by_hits = 0.0  # what a level's contents do to the precision of those behind it
        for level in range(n_levels, -1, -1):
            ahead -= sizes[level]
            hits_ahead -= hits[level]
            rank = ahead + sizes[level] / 2
            precision, leverage = (hits_ahead + hits[level] / 2) / rank, hits[level] / rank
            by_hits[level] = (precision + leverage / 2 + later_by_hits) / all_hits
            by_size[level] = (later_by_size - leverage * precision / 2) / all_hits
            later_by_hits += leverage
            later_by_size -= leverage * precision

        for item in range(n_items):
            level = int(places[query, item])
            slope = (by_hits[level + 1] - by_hits[level]) * relevance[query, item]
            slopes[query, item] = slope + by_size[level + 1] - by_size[level]
    return slopes

"""Everything that the metrics need to know of each query's ranking."""

from dataclasses import dataclass

import numpy as np

from hashbench.core.arrays import Floats, Indices


@dataclass(frozen=True)
class Tallies:
    cutoffs: Indices
    hits: Floats  # queries x cut-offs, as are the next three
    precision_sum: Floats
    precision_mean: Floats
    any_hit: Floats
    relevant: Indices
    radius_sums: Floats  # precision, recall and answered queries x radii, summed over the queries


def tally(query, database, query_labels, database_labels, cutoffs, for_ap, ties, threads):
    from scipy import sparse

    from hashbench.metrics.counting import count
    from hashbench.metrics.measures import harmonic_numbers, tally_runs

    q, d = (
        sparse.csr_array((np.ones(len(m.items)), (m.items, m.classes)), shape=(m.n_items, m.n_columns))
        for m in (query_labels, database_labels)
    )
    table = np.zeros((len(query), 2, query.n_bits + 1), dtype=np.intp)
    out = np.zeros((len(query), len(cutoffs), 4))
    harmonic = harmonic_numbers(len(database))
    for i, row in enumerate(q.toarray()):
        relevant = (d @ row > 0).astype(np.intp)
        count(query.words[i], database.words, relevant, table[i])
        if ties == "index":
            ranked = relevant[
                np.bitwise_count(database.words ^ query.words[i]).sum(axis=1).argsort(kind="stable")
            ][None]
            tally_runs(np.ones_like(ranked), ranked, cutoffs, for_ap, harmonic, out[i : i + 1])
    misses, hits = table[:, 0], table[:, 1].copy()
    if ties == "expected":
        tally_runs(misses + hits, hits, cutoffs, for_ap, harmonic, out)
    elif ties != "index":
        order = 1 if ties == "pessimistic" else -1
        runs = [
            np.stack([first, hits][::order], axis=2).reshape(len(query), -1) for first in (misses, 0 * misses)
        ]
        tally_runs(*runs, cutoffs, for_ap, harmonic, out)
    found, retrieved = hits.cumsum(axis=1), (hits + misses).cumsum(axis=1)
    radius = [found / np.maximum(retrieved, 1), found / np.maximum(found[:, -1:], 1), retrieved > 0]
    return Tallies(cutoffs, *out.transpose(2, 0, 1), found[:, -1], np.array([r.sum(axis=0) for r in radius]))

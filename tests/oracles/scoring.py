"""The naive scorer. It ranks every item, and averages over every order of the tied ones."""

from itertools import permutations, product

import numpy as np

KINDS = ["map", "precision", "recall", "hit", "ndcg", "acg", "wmap"]


def distances_and_grades(query_codes, database_codes, query_labels, database_labels):
    for code, labels in zip(query_codes, query_labels, strict=True):
        yield (database_codes != code).sum(axis=1), database_labels[:, labels].sum(axis=1)


def orders(distances, grades, ties):
    """Every equally likely list of grades, nearest first."""
    if ties != "expected":
        second = {"index": np.arange(len(grades)), "optimistic": -grades, "pessimistic": grades}[ties]
        return [grades[np.lexsort((second, distances))]]
    groups = [set(permutations(grades[distances == distance].tolist())) for distance in np.unique(distances)]
    return [np.concatenate(order) for order in product(*groups)]


def measure(ranking, end, divisor):
    """Each of KINDS, by its definition."""
    top, relevant = ranking[:end], np.count_nonzero(ranking)
    ranks, is_hit = np.arange(1, len(top) + 1), top > 0
    by = max(1, {"hits": is_hit.sum(), "min": min(len(top), relevant), "relevant": relevant}[divisor])
    dcg, ideal = (
        ((2.0**each - 1) / np.log2(ranks + 1)).sum() for each in (top, np.sort(ranking)[::-1][:end])
    )
    return (
        (is_hit.cumsum() / ranks)[is_hit].sum() / by,
        is_hit.sum() / max(len(top), 1),
        is_hit.sum() / max(relevant, 1),
        is_hit.any(),
        dcg / (ideal or 1),
        top.sum() / max(len(top), 1),
        (top.cumsum() / ranks)[is_hit].sum() / by,
    )


def naive(pairs, ending, ties, divisor, *, by_chance=False):
    """Each kind's values for the queries, whose distances and grades are `pairs`."""
    rows = []
    for distances, grades in pairs:
        if ending.startswith("radius"):
            end = np.count_nonzero(distances <= int(ending.removeprefix("radius")))
        else:
            end = (
                {"r": np.count_nonzero(grades), "all": len(grades)}[ending]
                if ending.isalpha()
                else int(ending)
            )
        rankings = orders(distances * 0 if by_chance else distances, grades, ties)
        by = "relevant" if ending == "r" else divisor
        rows.append(np.mean([measure(ranking, end, by) for ranking in rankings], axis=0))
    return dict(zip(KINDS, np.transpose(rows), strict=True))


def mean(values, kind, empty_queries):
    is_skipping = empty_queries == "skip" and kind.endswith("map")
    return values[kind].sum() / ((values["hit"].sum() if is_skipping else len(values[kind])) or 1)

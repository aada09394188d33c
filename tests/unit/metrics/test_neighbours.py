"""True neighbours under each distance, and what ties with the last of them do to recall."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from hashbench.metrics import evaluate, neighbours_with_ties, true_neighbours
from hashbench.metrics.relevance import Neighbours

DISTANCES = ["euclidean", "inner-product", "cosine"]


def naive_distance(first, second, distance):
    if distance == "euclidean":
        return np.sum((first - second) ** 2)
    lengths = np.linalg.norm(first) * np.linalg.norm(second) if distance == "cosine" else 1
    return -(first @ second) / lengths if lengths else 0.0


def tags(seed):
    """Few distinct rows, of which many are all zeros."""
    rows = (np.random.default_rng(seed).random((70, 8)) < 0.2) * 1.0
    rows[[0, 20, 21]] = 0
    return rows[:10], rows[10:]


@given(st.integers(0, 1000), st.sampled_from(DISTANCES), st.sampled_from([np.asarray, sparse.csr_array]))
def test_every_item_as_near_as_the_last_neighbour_is_found(seed, distance, form):
    queries, database = tags(seed)
    table = np.array([[naive_distance(query, item, distance) for item in database] for query in queries])
    expected = [np.flatnonzero(row <= np.sort(row)[4] + 1e-12).tolist() for row in table]
    known = true_neighbours(form(queries), form(database), 12, distance=distance)
    for shortlist in (None, known):
        found = neighbours_with_ties(form(queries), form(database), 5, distance=distance, known=shortlist)
        assert [sorted(row) for row in found.rows] == expected


@pytest.mark.parametrize("ties", ["expected", "index", "pessimistic"])
@pytest.mark.parametrize("distance", DISTANCES)
def test_exhaustive_search_has_full_recall_with_ties_and_rows_of_zeros(distance, ties):
    queries, database = tags(0)
    truth = neighbours_with_ties(queries, database, 5, distance=distance)
    assert max(map(len, truth.rows)) > 5
    metrics = ["recall@5", "recall@20", "map"]
    scores = evaluate(
        queries, database, None, None, metrics, neighbours=truth, distance=distance, ties=ties, copies=None
    )
    assert list(scores.values()) == pytest.approx([1, 1, 1])


def test_recall_counts_no_more_than_k_hits_in_any_order_of_ties():
    database = np.array([[0, 0], [0, 1], [0, 1], [1, 0], [1, 0], [1, 0]], dtype=bool)
    truth = Neighbours(2, [np.array([1, 2, 3])])
    expected = np.mean([min(2, len({1, 2, 3} & set(order[:3]))) / 2 for order in permutations(range(1, 6))])
    scores = evaluate(
        database[:1], database, None, None, "recall@4", neighbours=truth, scopes=[4], copies=None
    )
    assert (scores["recall@4"], scores.scope_curve.recall[0]) == pytest.approx((expected, expected))
    assert scores.radius_curve.recall.tolist() == [0, 1, 1]


def test_skip_absent_leaves_out_just_the_queries_whose_class_the_database_lacks():
    rng = np.random.default_rng(0)
    codes, labels = rng.random((140, 16)) < 0.5, np.append(np.arange(40) % 8, np.arange(100) % 5)
    metrics, present = ["precision@1", "map@r", "map@3", "ndcg@10"], np.flatnonzero(labels[:40] < 5)
    found = evaluate(
        codes[:40], codes[40:], labels[:40], labels[40:], metrics, empty_queries="skip-absent", warn=False
    )
    assert dict(found) == pytest.approx(
        dict(evaluate(codes[present], codes[40:], labels[present], labels[40:], metrics))
    )

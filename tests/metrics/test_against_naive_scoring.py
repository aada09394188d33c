"""The kernels against scorers that rank every item."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hashbench.metrics import evaluate
from hashbench.metrics.hamming import tallying
from hashbench.metrics.hamming.planes import TILE_ITEMS

TIES = ["expected", "index", "optimistic", "pessimistic"]
DIVISORS = ["hits", "min", "relevant"]


def draw(seed, n_queries, n_items, n_bits, n_classes, labels_each=1.5):
    """Each row has its own density, so the distances cover their whole range."""
    rng = np.random.default_rng(seed)
    n = n_queries + n_items
    codes = rng.random((n, n_bits)) < rng.uniform(-0.1, 1.1, (n, 1))
    labels = rng.random((n, n_classes)) < min(0.5, labels_each / n_classes)
    return codes[:n_queries], codes[n_queries:], labels[:n_queries], labels[n_queries:]


def distances_and_relevance(query_codes, database_codes, query_labels, database_labels):
    for code, labels in zip(query_codes, query_labels, strict=True):
        yield (database_codes != code).sum(axis=1), database_labels[:, labels].any(axis=1)


def rankings(distances, relevant, ties):
    """Every equally likely list of relevance, nearest first."""
    if ties != "expected":
        second = {"index": np.arange(len(relevant)), "optimistic": ~relevant, "pessimistic": relevant}[ties]
        return [relevant[np.lexsort((second, distances))]]
    groups = [relevant[distances == distance] for distance in np.unique(distances)]
    orders = [
        [np.isin(range(len(group)), hits) for hits in combinations(range(len(group)), group.sum())]
        for group in groups
    ]
    return [np.concatenate(order) for order in product(*orders)]


def measure(ranking, cutoff, divisor):
    """AP, whether there is a hit, precision and recall."""
    top, relevant = ranking[:cutoff], ranking.sum()
    precisions = np.arange(1, top.sum() + 1) / (np.flatnonzero(top) + 1)
    by = {"hits": top.sum(), "min": min(len(top), relevant), "relevant": relevant}[divisor]
    return precisions.sum() / max(by, 1), top.any(), top.mean(), top.sum() / max(relevant, 1)


def check(problem, cutoff, ties, divisor="hits", empty_queries="zero"):
    names = ["map", f"map@{cutoff}", f"precision@{cutoff}", f"recall@{cutoff}"]
    result = evaluate(
        *problem,
        names,
        ties=ties,
        ap_divisor=divisor,
        empty_queries=empty_queries,
        scopes=[cutoff],
        warn=False,
    )
    every_order = [rankings(*pair, ties) for pair in distances_and_relevance(*problem)]
    for name, end in zip(names, (None, cutoff), strict=False):
        ap, any_hit, precision, recall = np.transpose(
            [
                np.mean([measure(ranking, end, divisor) for ranking in orders], axis=0)
                for orders in every_order
            ]
        )
        counted = len(ap) if empty_queries == "zero" else any_hit.sum()
        assert result[name] == pytest.approx(ap.sum() / (counted or 1), abs=1e-12)
        assert result.queries_without_hit[name] == pytest.approx((1 - any_hit).sum(), abs=1e-12)
    np.testing.assert_allclose(result.per_query[names[2]], precision, rtol=0, atol=1e-12)
    np.testing.assert_allclose(result.per_query[names[3]], recall, rtol=0, atol=1e-12)
    assert result.scope_curve.precision[0] == pytest.approx(precision.mean(), abs=1e-12)
    assert result.scope_curve.recall[0] == pytest.approx(recall.mean(), abs=1e-12)
    return result


def check_radius_curve(problem, curve):
    radii = np.arange(problem[0].shape[1] + 1)
    retrieved, hits = np.transpose(
        [
            [np.searchsorted(np.sort(each), radii, side="right") for each in (distances, distances[relevant])]
            for distances, relevant in distances_and_relevance(*problem)
        ],
        (1, 0, 2),
    )
    answered = (retrieved > 0).sum(axis=0)
    precision = (hits / np.maximum(retrieved, 1)).sum(axis=0) / np.maximum(answered, 1)
    np.testing.assert_allclose(curve.answered, answered / len(hits))
    np.testing.assert_allclose(curve.precision, precision)
    np.testing.assert_allclose(curve.recall, (hits / np.maximum(hits[:, -1:], 1)).mean(axis=0))


seeds = st.integers(0, 2**32)
settings = st.tuples(st.sampled_from(DIVISORS), st.sampled_from(["zero", "skip"]))


@given(seeds, st.integers(1, 9), st.integers(1, 4), st.integers(1, 11), settings)
def test_expected_is_the_mean_over_every_order(seed, n_items, n_bits, cutoff, settings):
    check(draw(seed, 3, n_items, n_bits, 3), cutoff, "expected", *settings)


@given(seeds, st.integers(1, 1500), st.integers(1, 200), st.integers(2, 90), st.integers(1, 1600), settings)
def test_fixed_orders(seed, n_items, n_bits, n_classes, cutoff, settings):
    problem = draw(seed, 4, n_items, n_bits, n_classes)
    for ties in TIES[1:]:
        result = check(problem, cutoff, ties, *settings)
    check_radius_curve(problem, result.radius_curve)


@pytest.mark.parametrize("n_bits", [*range(1, 25), 42, 43, 63, 64, 65, 85, 86, 100, 128, 256, 1024, 4096])
def test_extreme_codes_of_every_length(n_bits):
    """Runs of ones from either end reach the largest sums that the digits must hold."""
    runs = np.arange(n_bits) < np.unique([*np.linspace(0, n_bits, 9, dtype=int), n_bits // 2])[:, None]
    codes = np.vstack([runs, ~runs])
    labels = np.eye(3, dtype=bool)[np.arange(len(codes)) % 3]
    problem = codes, codes, labels, labels
    check_radius_curve(problem, check(problem, 5, "index").radius_curve)


@pytest.mark.parametrize(("n_bits", "n_classes"), [(8, 81), (64, 10), (100, 1000)])
def test_several_tiles(n_bits, n_classes):
    problem = draw(0, 4, 2 * TILE_ITEMS + 777, n_bits, n_classes)
    check(problem, 5000, "pessimistic")
    check_radius_curve(problem, check(problem, 100, "index").radius_curve)


def test_queries_in_batches_when_their_classes_would_not_fit(monkeypatch):
    monkeypatch.setattr(tallying, "_CLASS_PLANE_BYTES", 0)
    problem = draw(0, 70, 300, 16, 1000, labels_each=12)
    check_radius_curve(problem, check(problem, 50, "index").radius_curve)


def test_a_large_tie_across_the_cutoff():
    n_items, n_relevant, cutoff = 200_000, 70_000, 5000
    codes, labels = np.zeros((n_items, 8), dtype=bool), np.arange(n_items) < n_relevant
    value = evaluate(codes[:1], codes, labels[:1], labels, f"map@{cutoff}", warn=False)[f"map@{cutoff}"]
    # Given h hits, one at rank k has (k - 1)(h - 1)/(R - 1) others ahead of it on average: linear in h.
    mean_hits, mean_reciprocal = cutoff * n_relevant / n_items, (1 / np.arange(1, cutoff + 1)).mean()
    assert value == pytest.approx(
        mean_reciprocal + (mean_hits - 1) / (cutoff - 1) * (1 - mean_reciprocal), abs=1e-13
    )


def test_two_hits_far_down_lose_no_precision():
    n_items = 300_000
    codes, labels = np.arange(n_items)[:, None] >= n_items - 2, np.arange(n_items) >= n_items - 2
    value = evaluate([[0]], codes, [True], labels)["map"]
    assert value == pytest.approx((1 / (n_items - 1) + 2 / n_items) / 2, rel=1e-9)


@given(seeds, st.integers(1, 3000), st.integers(1, 70))
def test_shuffling_the_database_changes_no_default_score(seed, n_items, n_bits):
    queries, database, query_labels, labels = draw(seed, 5, n_items, n_bits, 5)
    order = np.random.default_rng(seed).permutation(n_items)
    metrics = ["map", "map@20", "precision@7", "recall@7"]
    before = evaluate(queries, database, query_labels, labels, metrics, warn=False)
    after = evaluate(queries, database[order], query_labels, labels[order], metrics, warn=False)
    assert dict(before) == dict(after)


@pytest.mark.parametrize("ties", TIES)
def test_threads_change_no_bit_of_the_results(ties, monkeypatch):
    monkeypatch.setattr(tallying, "_PAIRS_A_THREAD", 1)
    problem = draw(1, 300, 5000, 32, 10)
    one, *others = (
        evaluate(*problem, ["map", "map@50"], ties=ties, threads=threads, warn=False) for threads in (1, 2, 7)
    )
    for other in others:
        np.testing.assert_equal(other.per_query, one.per_query)
        np.testing.assert_equal(vars(other.radius_curve), vars(one.radius_curve))

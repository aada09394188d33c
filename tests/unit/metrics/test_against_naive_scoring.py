"""The kernels against scorers that rank every item."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import ndcg_score

from hashbench.metrics import evaluate
from hashbench.metrics.hamming import ranking
from hashbench.metrics.hamming.counting import TILE_STRIPS
from hashbench.metrics.hamming.planes import STRIP_ITEMS
from tests.oracles.scoring import KINDS, distances_and_grades, mean, naive

TIES = ["expected", "index", "optimistic", "pessimistic"]
DIVISORS = ["hits", "min", "relevant"]


@pytest.fixture(autouse=True)
def kernels_at_any_size(monkeypatch):
    monkeypatch.setattr(ranking, "_WORK_WORTH_COMPILING", 0)


def draw(seed, n_queries, n_items, n_bits, n_classes, labels_each=1.5):
    """Each row has its own density, so the distances cover their whole range."""
    rng = np.random.default_rng(seed)
    n = n_queries + n_items
    codes = rng.random((n, n_bits)) < rng.uniform(-0.1, 1.1, (n, 1))
    labels = rng.random((n, n_classes)) < min(0.5, labels_each / n_classes)
    return codes[:n_queries], codes[n_queries:], labels[:n_queries], labels[n_queries:]


def check(problem, cutoff, ties, divisor="hits", empty_queries="zero", *, kinds=KINDS, pairs=None, **options):
    pairs = pairs or list(distances_and_grades(*problem))
    endings = [str(cutoff), "r", "all"] + ([] if "distance" in options else [f"radius{cutoff % 7}"])
    names = [
        f"{kind}@{end}"
        for kind in kinds
        for end in endings
        if end != "all" or kind in ("map", "ndcg", "wmap")
    ]
    options = {"copies": None, "scopes": [cutoff], "warn": False} | options
    result = evaluate(*problem, names, ties=ties, ap_divisor=divisor, empty_queries=empty_queries, **options)
    truth = {ending: naive(pairs, ending, ties, divisor) for ending in endings}
    for name in names:
        kind, ending = name.split("@")
        values, name = truth[ending], name.removesuffix("@all")
        assert result[name] == pytest.approx(mean(values, kind, empty_queries), abs=1e-12), name
        if kind.endswith("map"):
            assert result.queries_without_hit[name] == pytest.approx((1 - values["hit"]).sum(), abs=1e-12)
        else:
            np.testing.assert_allclose(result.per_query[name], values[kind], rtol=0, atol=1e-12)
    assert result.scope_curve.precision[0] == pytest.approx(truth[str(cutoff)]["precision"].mean(), abs=1e-12)
    assert result.scope_curve.recall[0] == pytest.approx(truth[str(cutoff)]["recall"].mean(), abs=1e-12)
    return result


def check_radius_curve(problem, curve):
    radii = np.arange(problem[0].shape[1] + 1)
    retrieved, hits = np.transpose(
        [
            [
                np.searchsorted(np.sort(each), radii, side="right")
                for each in (distances, distances[grades > 0])
            ]
            for distances, grades in distances_and_grades(*problem)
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


@given(seeds, st.integers(1, 7), st.integers(1, 4), st.integers(1, 9), settings)
def test_expected_is_the_mean_over_every_order(seed, n_items, n_bits, cutoff, settings):
    check(draw(seed, 3, n_items, n_bits, 3), cutoff, "expected", *settings)


@given(seeds, st.integers(1, 1500), st.integers(1, 200), st.integers(2, 90), st.integers(1, 1600), settings)
def test_fixed_orders(seed, n_items, n_bits, n_classes, cutoff, settings):
    problem = draw(seed, 4, n_items, n_bits, n_classes)
    for ties in TIES[1:]:
        result = check(problem, cutoff, ties, *settings, kinds=KINDS if seed % 2 else KINDS[:4])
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
    problem = draw(0, 4, 2 * TILE_STRIPS * STRIP_ITEMS + 777, n_bits, n_classes)
    check(problem, 5000, "pessimistic")
    check_radius_curve(problem, check(problem, 100, "index").radius_curve)


def test_queries_in_batches_when_their_classes_would_not_fit(monkeypatch):
    monkeypatch.setattr(ranking, "_CLASS_PLANE_BYTES", 0)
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
    before = evaluate(queries, database, query_labels, labels, metrics, copies=None, warn=False)
    after = evaluate(queries, database[order], query_labels, labels[order], metrics, copies=None, warn=False)
    assert dict(before) == dict(after)


@pytest.mark.parametrize("ties", TIES)
def test_threads_change_no_bit_of_the_results(ties, monkeypatch):
    monkeypatch.setattr(ranking, "_PAIRS_A_THREAD", 1)
    problem = draw(1, 300, 5000, 32, 10)
    one, *others = (
        evaluate(*problem, ["map", "map@50"], ties=ties, threads=threads, warn=False) for threads in (1, 2, 7)
    )
    for other in others:
        np.testing.assert_equal(other.per_query, one.per_query)
        np.testing.assert_equal(vars(other.radius_curve), vars(one.radius_curve))


@given(seeds, st.integers(1, 6), st.sampled_from(["2", "r", "radius1", "9"]), st.sampled_from(TIES), settings)
def test_chance_is_the_mean_over_every_ranking(seed, n_items, ending, ties, settings):
    problem, (divisor, empty_queries) = draw(seed, 2, n_items, 3, 3), settings
    options = {
        "ties": ties,
        "ap_divisor": divisor,
        "empty_queries": empty_queries,
        "copies": None,
        "warn": False,
    }
    chance = evaluate(*problem, [f"{kind}@{ending}" for kind in KINDS], **options).chance
    truth = naive(distances_and_grades(*problem), ending, "expected", divisor, by_chance=True)
    assert list(chance.values()) == pytest.approx(
        [mean(truth, kind, empty_queries) for kind in KINDS], abs=1e-12
    )


@pytest.mark.parametrize("cutoff", [1, 100, 3000])
def test_ndcg_is_that_of_scikit_learn(cutoff):
    problem = draw(0, 20, 3000, 16, 12, labels_each=4)
    distances, grades = np.transpose(list(distances_and_grades(*problem)), (1, 0, 2))
    ours = evaluate(*problem, f"ndcg@{cutoff}", warn=False)[f"ndcg@{cutoff}"]
    assert ours == pytest.approx(ndcg_score(2.0**grades - 1, -distances, k=cutoff), abs=1e-10)


@given(seeds, st.sampled_from(TIES), st.sampled_from(["euclidean", "inner-product"]), st.booleans(), settings)
def test_real_vectors(seed, ties, distance, is_sparse, settings):
    rng, n_items = np.random.default_rng(seed), 7 if ties == "expected" else 200
    queries, database = rng.integers(-2, 3, (3, 2)) / 4, rng.integers(-2, 3, (n_items, 2)) / 4
    labels = draw(seed, 3, n_items, 1, rng.choice([3, 40]))[2:]
    distances = cdist(queries, database, "sqeuclidean") if distance == "euclidean" else -queries @ database.T
    pairs = list(zip(distances, labels[0].astype(int) @ labels[1].T, strict=True))
    form = sparse.csr_array if is_sparse else np.float32
    check((form(queries), form(database), *labels), 4, ties, *settings, pairs=pairs, distance=distance)


@given(seeds, st.sampled_from(TIES), st.sampled_from([1, 2**-38, 2**-48]), st.sampled_from([3, 300]))
def test_near_ties_count_as_ties_only_past_twelve_digits(seed, ties, gap, n_classes):
    rng, n_items = np.random.default_rng(seed), 7 if ties == "expected" else 3000
    sizes, steps = rng.choice([-3.0, -1.0, 1.0, 1.5], n_items), rng.integers(4, size=n_items)
    values, queries = sizes * (1 + gap * steps), np.array([[1.0], [-2.0], [0.5]])
    labels = draw(seed, 3, n_items, 1, n_classes)[2:]
    distances = -queries * (values if gap > 2**-42 else sizes)
    pairs = list(zip(distances, labels[0].astype(int) @ labels[1].T, strict=True))
    kinds = KINDS if seed % 2 else KINDS[:4]
    check((queries, values[:, None], *labels), 5, ties, kinds=kinds, pairs=pairs, distance="inner-product")


@given(seeds, st.sampled_from(TIES), st.integers(1, 6))
def test_neighbours_in_place_of_labels(seed, ties, k):
    n_items = 7 if ties == "expected" else 700
    codes, rng = draw(seed, 3, n_items, 6, 1)[:2], np.random.default_rng(seed)
    neighbours = np.array([rng.permutation(n_items)[:k] for _ in range(3)])
    labels = np.eye(3, dtype=bool), np.transpose([np.isin(range(n_items), row) for row in neighbours])
    pairs = list(distances_and_grades(*codes, *labels))
    check((*codes, None, None), 3, ties, pairs=pairs, neighbours=neighbours)


@pytest.mark.parametrize("options", [{}, {"distance": "euclidean"}])
@pytest.mark.parametrize("ties", TIES)
def test_each_query_is_left_out_of_its_own_ranking(ties, options):
    n_items = 7 if ties == "expected" else 600
    _, codes, _, labels = draw(2, 0, n_items, 12, 4)
    own = np.arange(n_items) if ties == "expected" else np.arange(520, 560)
    codes[own] = np.random.default_rng(0).random((len(own), 12)) < 0.5
    problem = codes[own], codes, labels[own], labels
    pairs = [
        np.delete(pair, row, axis=1) for row, pair in zip(own, distances_and_grades(*problem), strict=True)
    ]
    check(problem, 5, ties, pairs=pairs, copies="drop", **options)


@given(seeds, st.integers(1, 300), st.integers(1, 300), st.integers(1, 70))
def test_small_tasks_are_counted_alike_without_the_kernels(monkeypatch, seed, n_items, n_bits, n_queries):
    problem, results = draw(seed, n_queries, n_items, n_bits, 6, labels_each=3), []
    for limit in (0, 2**30):
        monkeypatch.setattr(ranking, "_WORK_WORTH_COMPILING", limit)
        results.append(evaluate(*problem, ["map", "ndcg"][: 1 + seed % 2], copies=None, warn=False).per_query)
    np.testing.assert_equal(*results)

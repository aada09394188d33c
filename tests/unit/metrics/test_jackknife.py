"""The scores without each group, against scoring what is left after really deleting it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hashbench.core.errors import InputError
from hashbench.metrics import evaluate, neighbours_with_ties
from hashbench.metrics.hamming import counting, ranking
from hashbench.metrics.jackknife import N_GROUPS, Groups, deal_groups

METRICS = ["map", "map@7", "map@r", "precision@5", "recall@9", "hit@2", "ndcg@6", "wmap", "acg@4"]


def really_deleted(sides, groups, metric, **options):
    queries, database, query_labels, database_labels = sides
    return [
        evaluate(
            queries[groups.query != group],
            database[groups.database != group],
            query_labels[groups.query != group],
            database_labels[groups.database != group],
            metric,
            **options,
        )[metric]
        for group in range(N_GROUPS)
    ]


@settings(max_examples=80)
@given(
    seed=st.integers(0, 10**6),
    metric=st.sampled_from([*METRICS, "precision@radius1"]),
    distance=st.sampled_from(["hamming", "hamming", "euclidean", "inner-product"]),
    ties=st.sampled_from(["expected", "index", "optimistic", "pessimistic"]),
    ap_divisor=st.sampled_from(["hits", "min", "relevant"]),
    empty_queries=st.sampled_from(["zero", "skip", "skip-absent"]),
    with_kernel=st.booleans(),
)
def test_each_score_is_that_of_the_items_that_remain(seed, metric, with_kernel, **options):
    rng = np.random.default_rng(seed)
    n_queries, n_items = int(rng.integers(3, 12)), int(rng.choice([15, 90]))
    values = rng.integers(0, rng.choice([3, 50]), (n_queries + n_items, 5))
    rows = values % 2 == 1 if options["distance"] == "hamming" else values.astype(float)
    labels = rng.random((len(rows), 6)) < 0.2
    if "radius" in metric and options["distance"] != "hamming":
        metric = "map"
    sides = rows[:n_queries], rows[n_queries:], labels[:n_queries], labels[n_queries:]
    groups = Groups(*np.split(deal_groups(len(rows)), [n_queries]))
    if len(set(groups.query)) == 1:
        groups.query[0] = (groups.query[0] + 1) % N_GROUPS
    options |= {"copies": None, "warn": False}
    with pytest.MonkeyPatch.context() as patch:
        if with_kernel:
            patch.setattr(ranking, "_WORK_WORTH_COMPILING", 0)
        patch.setattr(ranking, "_CELLS_A_JOB", 1000)
        found = evaluate(*sides, [metric, "ndcg"][: 1 + seed % 2], groups=groups, **options).without_groups
    assert found == pytest.approx(really_deleted(sides, groups, metric, **options), abs=1e-12)


@pytest.mark.parametrize("metric", ["map", "map@40", "ndcg@900"])
@pytest.mark.parametrize("ties", ["expected", "index", "pessimistic"])
@pytest.mark.parametrize("distance", ["hamming", "euclidean"])
@pytest.mark.parametrize(("n_classes", "share"), [(60, 0.7), (60, 0.01), (2, 1.0)])
def test_long_rankings_with_many_grades_few_hits_or_no_miss(metric, ties, distance, n_classes, share):
    rng, dealt = np.random.default_rng(0), deal_groups(1205)
    labels = rng.random((1205, n_classes)) < share
    rows = labels @ rng.normal(size=(n_classes, 12)) + 0.3 * rng.normal(size=(1205, 12))
    rows = rows > 0 if distance == "hamming" else rows.round()
    sides, groups = (rows[:5], rows[5:], labels[:5], labels[5:]), Groups(dealt[:5], dealt[5:])
    options = {"distance": distance, "ties": ties, "copies": None, "warn": False}
    found = evaluate(*sides, metric, groups=groups, **options).without_groups
    assert found == pytest.approx(really_deleted(sides, groups, metric, **options), abs=1e-12)


@pytest.mark.parametrize("distance", ["hamming", "euclidean"])
@pytest.mark.parametrize("ties", ["expected", "index"])
def test_a_query_that_is_left_out_of_its_own_ranking_stays_out(ties, distance):
    rng = np.random.default_rng(0)
    codes, labels, dealt = rng.random((200, 40)) < 0.5, rng.integers(4, size=200), deal_groups(200)
    sides, groups = (codes[:60], codes, labels[:60], labels), Groups(dealt[:60], dealt)
    options = {"copies": "drop", "distance": distance, "ties": ties, "warn": False}
    found = evaluate(*sides, groups=groups, **options).without_groups
    assert found == pytest.approx(really_deleted(sides, groups, "map", **options), abs=1e-12)


@pytest.mark.parametrize(
    ("maker", "most_bytes"), [("count_table", 5 * 2**20), ("slice_classes", 2**20 + 2**12)]
)
def test_groups_make_no_table_or_plane_outgrow_its_limit(monkeypatch, maker, most_bytes):
    make, sizes = getattr(counting, maker), []

    def recording(*arguments):
        made = make(*arguments)
        sizes.append(made.nbytes)
        return made

    monkeypatch.setattr(counting, maker, recording)
    monkeypatch.setattr(ranking, "_CLASS_PLANE_BYTES", 2**20)
    codes, dealt = np.random.default_rng(0).random((1500, 1024)) < 0.5, deal_groups(1500)
    labels = np.eye(1000, dtype=bool)[np.arange(1500) % 1000]
    sides = codes[:1000], codes[1000:], labels[:1000], labels[1000:]
    groups = Groups(dealt[:1000], dealt[1000:])
    found = evaluate(*sides, groups=groups, warn=False).without_groups
    assert max(sizes) <= most_bytes
    assert found == pytest.approx(really_deleted(sides, groups, "map", warn=False), abs=1e-12)


@pytest.mark.parametrize("wrong", [[0] * 29, [N_GROUPS] * 30, [-1] * 30, [0.5] * 30])
def test_groups_that_do_not_fit_the_items_are_refused(wrong):
    codes, labels = np.eye(32, dtype=bool), np.arange(32) % 2
    with pytest.raises(InputError, match="from 0 to 19 for each of the 30 database rows"):
        evaluate(codes[:2], codes[2:], labels[:2], labels[2:], ties="index", groups=([0, 1], wrong))


def test_true_neighbours_stay_relevant_unless_they_are_deleted():
    points, dealt = np.random.default_rng(0).normal(size=(120, 3)), deal_groups(120)
    truth = neighbours_with_ties(points[:20], points[20:], 5)
    relevant = np.array([np.isin(np.arange(100), row) for row in truth.rows])
    sides = points[:20] > 0, points[20:] > 0, np.eye(20, dtype=bool), relevant.T
    groups = Groups(dealt[:20], dealt[20:])
    found = evaluate(*sides[:2], neighbours=truth, copies=None, groups=groups).without_groups
    assert found == pytest.approx(really_deleted(sides, groups, "map", copies=None, warn=False))


def test_the_groups_are_even_and_never_change():
    assert set(np.bincount(deal_groups(2866))) == {143, 144}
    assert deal_groups(30)[:8].tolist() == [14, 2, 0, 2, 5, 13, 10, 4]

"""Distance as part of the relevance, views that share a space, and wrong pairs."""

from dataclasses import replace

import numpy as np
import pytest

import hashbench
from hashbench import Dataset, InputError
from hashbench.datasets import Split
from hashbench.experiment.conditions import Condition
from hashbench.experiment.problem import Problem
from hashbench.metrics import true_neighbours

SPLIT = Split(np.arange(40, 240), np.arange(40), np.arange(40, 240))
CLASSES = np.arange(240) % 4


def dataset_of(**views):
    return Dataset("generated", views, np.eye(4, dtype=bool)[CLASSES], list("abcd"), {"standard": SPLIT})


def scores(dataset, **settings):
    return hashbench.run({"dataset": dataset, "bits": 8, "copies": "keep"} | settings)


@pytest.fixture(autouse=True)
def in_this_process(trained):
    pass


def vectors(kind):
    rng = np.random.default_rng(0)
    if kind == "tags":
        return (rng.random((240, 30)) < 0.08) * 1.0
    rows = rng.normal(size=(240, 12)) * rng.lognormal(0, 0.6, (240, 1))
    rows[::17] = 0
    return rows


@pytest.mark.parametrize("kind", ["tags", "lengths"])
@pytest.mark.parametrize("distance", ["euclidean", "inner-product", "cosine"])
def test_exact_has_full_recall_under_each_distance_with_ties_and_rows_of_zeros(distance, kind):
    relevance = {"neighbours": 10, "distance": distance}
    found = scores(dataset_of(x=vectors(kind)), relevance=relevance, metrics="recall@10", methods="exact")
    assert found["value"].tolist() == [pytest.approx(1)]


def test_a_datasets_own_distance_is_the_default_and_is_reported(tmp_path):
    rows = vectors("lengths")
    stored = {"standard": true_neighbours(rows[:40], rows[40:], 20, distance="inner-product")}
    dataset = replace(dataset_of(x=rows), neighbours=stored, distance="inner-product")
    config = {"dataset": dataset, "copies": "keep", "relevance": {"neighbours": 10}, "metrics": "recall@10"}
    found = hashbench.run(config | {"bits": 8, "methods": "exact", "report": {"figures": []}}, tmp_path)
    assert found["value"].tolist() == [pytest.approx(1)]
    assert "neighbours of the query by inner product" in (tmp_path / "protocol.md").read_text("utf-8")


@pytest.fixture
def embeddings():
    rng = np.random.default_rng(0)
    meaning = rng.normal(size=(4, 16))[CLASSES] + 0.8 * rng.normal(size=(240, 16))
    return dataset_of(**{view: meaning + 0.3 * rng.normal(size=(240, 16)) for view in ("image", "text")})


def test_in_a_shared_space_one_function_is_learned_from_every_view(embeddings):
    found = scores(
        embeddings,
        shared_space=True,
        tasks="image->text",
        methods=["exact", "sign", "itq"],
        preprocess={"all": "centre"},
    )
    image, text = embeddings.views.values()
    training = np.vstack([image[SPLIT.train], text[SPLIT.train]])
    queries, database = (
        image[SPLIT.query] - training.mean(axis=0),
        text[SPLIT.database] - training.mean(axis=0),
    )
    itq = hashbench.make_hasher("itq", n_bits=8).fit({"x": training - training.mean(axis=0)})
    labels = CLASSES[SPLIT.query], CLASSES[SPLIT.database]
    expected = [
        hashbench.evaluate(queries, database, *labels, distance="euclidean"),
        hashbench.evaluate(queries > 0, database > 0, *labels),
        hashbench.evaluate(itq.encode("x", queries), itq.encode("x", database), *labels, copies=None),
    ]
    assert found["value"].tolist() == pytest.approx([each["map"] for each in expected], abs=1e-4)


def test_a_shared_space_serves_tuning_learned_codes_and_true_neighbours(embeddings):
    shared = {"shared_space": True, "tasks": ["image->text", "text->text"]}
    found = scores(
        embeddings,
        **shared,
        database_codes="learned",
        methods=[{"name": "sdh", "tune": "auto"}],
        tune_budget=2,
    )
    assert (found["database_codes"].tolist(), found["value"].min() > 0.8) == (["learned"] * 2, True)
    exact = scores(embeddings, **shared, relevance={"neighbours": 5}, metrics="recall@5", methods="exact")
    assert exact["value"].tolist() == pytest.approx([1, 1])


def test_views_that_cannot_share_a_space_are_refused(embeddings):
    with pytest.raises(InputError, match="same dimensions, but image has 3, text has 4"):
        scores(
            dataset_of(image=vectors("lengths")[:, :3], text=vectors("lengths")[:, 3:7]),
            shared_space=True,
            methods="itq",
        )
    with pytest.raises(InputError, match="same preprocessing"):
        scores(embeddings, shared_space=True, preprocess={"image": [{"pca": 4}]}, methods="itq")


def test_wrong_pairs_are_that_share_of_the_training_items_and_a_harder_setting_contains_an_easier(embeddings):
    problem = Problem(embeddings.views, embeddings.labels, {}, {0: SPLIT}, {})
    easier, harder = (Condition(pair_noise=share).scene(problem, 0).donors["text"] for share in (0.2, 1.0))
    wrong = np.flatnonzero(easier != np.arange(240))
    assert (len(wrong), np.count_nonzero(harder != np.arange(240))) == (40, 200)
    assert np.array_equal(easier[wrong], harder[wrong])
    assert set(harder[SPLIT.train]) == set(SPLIT.train)


def test_wrong_pairs_reach_training_and_not_the_test(embeddings):
    found = scores(
        embeddings,
        conditions={"pair_noise": [0, 1]},
        tasks=["image->text", "text->text"],
        methods=["cvh", "pcah"],
    )
    by_row = found.pivot_table("value", ["label", "task"], "pair_noise")
    assert by_row.loc["CVH", "image->text"][0] > by_row.loc["CVH", "image->text"][1] + 0.1
    assert by_row.loc["PCAH", "text->text"][0] == pytest.approx(by_row.loc["PCAH", "text->text"][1])

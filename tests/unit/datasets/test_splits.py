from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.datasets import Dataset, load_dataset
from hashbench.datasets.split_specs import DrawnSplit
from hashbench.datasets.splits import describe_split, is_drawn, resolve_split, split_warnings


def of_labels(labels):
    return Dataset("d", {"x": np.zeros((len(labels), 1))}, labels, list("abcdefghij")[: labels.shape[1]])


def test_a_seed_always_draws_the_same_rows(small):
    spec = DrawnSplit(query=4, train=5, database="rest")
    split = resolve_split(small, spec, 0)
    assert (split.query.tolist(), split.train.tolist()) == ([9, 13, 22, 30], [1, 4, 17, 19, 23])
    assert resolve_split(small, spec, 1).query.tolist() != split.query.tolist()


def test_an_amount_may_be_in_quotation_marks():
    assert DrawnSplit(query="0.1", train="50", database="20") == DrawnSplit(query=0.1, train=50, database=20)


def test_thh_shares_of_nus_wide():
    dataset = of_labels(np.ones((186_577, 1), dtype=bool))
    split = resolve_split(dataset, DrawnSplit(query="1%", train=0.03, database="rest"), 0)
    assert split.sizes() == {"train": 5597, "query": 1866, "database": 179_114}


@given(
    st.integers(1, 15),
    st.integers(1, 20),
    st.sampled_from(["train", "rest", "non_query"]),
    st.integers(0, 2**40),
)
def test_drawn_rows_are_what_the_words_say(small, query, train, database, seed):
    split = resolve_split(small, DrawnSplit(query=query, train=train, database=database), seed)
    replace(small, splits={"drawn": split}).validate()
    others = set(range(40)) - set(split.query)
    expected = {"train": set(split.train), "rest": others - set(split.train), "non_query": others}
    assert (len(split.query), len(split.train), set(split.database)) == (query, train, expected[database])
    # The queries do not move when the training set grows, so curves over its size are comparable.
    assert np.array_equal(
        resolve_split(small, DrawnSplit(query=query, database="train"), seed).query, split.query
    )


@pytest.mark.parametrize("unseen", [3, 0.3, ["b", "e", "j"]])
@pytest.mark.parametrize("seed", range(3))
def test_training_never_sees_a_class_of_the_queries_or_the_database(unseen, seed):
    labels = np.random.default_rng(0).random((600, 10)) < 0.15
    split = resolve_split(
        of_labels(labels), DrawnSplit(query=0.2, database="rest", unseen_classes=unseen), seed
    )
    searched = np.concatenate([split.query, split.database])
    held_out = labels[searched].any(axis=0)
    assert held_out.sum() == 3
    assert np.array_equal(split.train, np.flatnonzero(~labels[:, held_out].any(axis=1)))
    assert (
        len(set(searched)) == len(searched) == (labels.any(axis=1) & ~labels[:, ~held_out].any(axis=1)).sum()
    )
    if isinstance(unseen, list):
        assert np.flatnonzero(held_out).tolist() == [1, 4, 9]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"query": 0.1}, "database"),
        ({"query": 1.0, "database": "train"}, "neither a count"),
        ({"query": True, "database": "train"}, "neither a count"),
        ({"query": float("nan"), "database": "train"}, "neither a count"),
        ({"query": 5, "database": "rest"}, "none is left"),
        ({"query": 5, "database": "trian"}, "Did you mean 'train'"),
        ({"query": 5, "database": "train", "unseen_classes": 2}, "no training item is relevant"),
        ({"query": 5, "database": "train", "quer": 2}, "Extra inputs"),
    ],
)
def test_senseless_requests_are_refused(spec, message):
    with pytest.raises(ValidationError, match=message):
        DrawnSplit(**spec)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("standrd", "Did you mean 'standard'"),
        (DrawnSplit(query=41, database="train"), "41 query items, but only 40"),
        (DrawnSplit(query=0.5, train=0.6, database="train"), "24 training items, but only 20"),
        (DrawnSplit(query=10, train=30, database="rest"), "database items, but only 0"),
        (DrawnSplit(query=1, database="rest", unseen_classes=4), "all 4 classes"),
        (DrawnSplit(query=1, database="rest", unseen_classes=["cats"]), "Did you mean 'cat'"),
    ],
)
def test_splits_that_the_dataset_cannot_give(small, spec, message):
    with pytest.raises(InputError, match=message):
        resolve_split(small, spec, 0)


def test_a_named_split_may_be_drawn(small):
    spec = DrawnSplit(query=0.25, database="train")
    dataset = replace(small, drawn_splits={"paper": spec})
    assert (is_drawn(dataset, "standard"), is_drawn(dataset, "paper")) == (False, True)
    assert np.array_equal(resolve_split(dataset, "paper", 3).query, resolve_split(dataset, spec, 3).query)
    assert describe_split(spec).startswith("25% as queries, the rest for training")


def test_unlabelled_items_are_counted(small):
    labels = small.labels.copy()
    labels[[0, 1, 39]] = False
    (warning,) = split_warnings(replace(small, labels=labels), small.splits["standard"], ["image"])
    assert warning.startswith("1 queries and 2 database items have no label")
    assert split_warnings(small, small.splits["standard"], small.views) == []


def by_class(query, train):
    return DrawnSplit(query={"per_class": query}, train={"per_class": train}, database="non_query")


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_a_split_by_class_has_so_many_of_each(small, kind):
    split = resolve_split(replace(small, labels=kind(small.labels)), by_class(2, 5), 0)
    assert small.labels[split.query].sum(axis=0).tolist() == [2] * 4
    assert small.labels[split.train].sum(axis=0).tolist() == [5] * 4
    assert sorted([*split.query, *split.database]) == list(range(40))
    assert split.database_seen == 20 / 32
    assert split.query.tolist() != resolve_split(small, by_class(2, 5), 1).query.tolist()
    with pytest.raises(InputError, match="9 training items of each class, but class 'ant' has 8 available"):
        resolve_split(small, by_class(2, 9), 0)


def test_an_item_with_several_labels_counts_for_one_class(small):
    labels = small.labels | (np.arange(4) == 0)
    split = resolve_split(replace(small, labels=labels), by_class(3, 4), 0)
    assert (len(set(split.query)), len(set(split.train))) == (12, 16)
    assert (labels[split.query].sum(axis=0) >= 3).all()


@pytest.mark.parametrize("amount", [{"per_class": 0}, {"per_class": 0.5}, {"each": 3}, {}])
def test_impossible_counts_by_class_are_refused(amount):
    with pytest.raises(ValueError, match="per_class"):
        DrawnSplit(query=amount, database="train")


def test_queries_have_every_view(small):
    lacking = replace(small, present={"text": np.arange(40) >= 30})
    assert resolve_split(lacking, DrawnSplit(query=0.2, database="train"), 0).query.min() >= 30


def test_mfeat_has_a_database_that_training_never_sees():
    mfeat = load_dataset("mfeat")
    split = resolve_split(mfeat, "unseen-database", 3)
    assert (*split.sizes().values(), split.database_seen) == (800, 400, 800, 0)
    assert set(split.query) <= set(mfeat.splits["standard"].query)

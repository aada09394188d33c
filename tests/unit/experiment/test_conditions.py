import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import hashbench
from hashbench import Hasher, InputError, OnlineHasher
from hashbench.datasets import save_dataset
from hashbench.experiment.conditions import Arrivals, noisy_labels

pytestmark = pytest.mark.usefixtures("trained")
CROSS = {"tasks": "image->text"}


def values(results, **columns):
    rows = results.scores
    for name, value in columns.items():
        rows = rows[rows[name] == value]
    return rows["value"].tolist()


@given(st.integers(0, 99), st.floats(0, 1), st.floats(0.1, 0.8), st.booleans())
def test_noise_swaps_the_classes_of_a_share_of_the_labelled_training_items(seed, share, density, is_sparse):
    labels = np.random.default_rng(seed).random((40, 6)) < density
    labels[:30, 5] = False  # a class that training never sees
    train, known = np.arange(30), labels[:30].any(axis=0)

    def corrupted(amount):
        noisy = noisy_labels(sparse.csr_array(labels) if is_sparse else labels, train, amount, seed)
        return noisy.toarray() if is_sparse else noisy

    noisy, sizes = corrupted(share), labels.sum(axis=1)
    changed = (noisy != labels).any(axis=1)
    n_chosen, n_full = round(share * np.count_nonzero(sizes[:30])), np.sum(sizes[:30] == known.sum())
    assert n_chosen - n_full <= changed.sum() <= n_chosen
    assert not changed[30:].any()
    assert not noisy[:30, ~known].any()
    assert (noisy.sum(axis=1) == sizes).all()
    assert ((noisy & labels).sum(axis=1) == np.maximum(0, 2 * sizes - known.sum()))[changed].all()
    assert (corrupted(1)[changed] == noisy[changed]).all()


def test_a_condition_at_zero_is_the_plain_run_from_the_cache(run, trained):
    plain = run(methods=["cmfh", "scratch"], **CROSS)
    trained.clear()
    zero = {"label_noise": 0, "missing": "0%", "train_size": "all"}
    again = run(methods=["cmfh", "scratch"], conditions=zero, **CROSS)
    assert (trained, values(again)) == ([], values(plain))
    assert again.scores[["train_size", "label_noise", "missing"]].values.tolist() == [[90, 0, 0]] * 2
    assert "label_noise" not in plain.scores


def test_noise_moves_supervised_scores_alone_and_scoring_keeps_the_clean_labels(run, toy, trained):
    tuned = {"name": "cvh", "tune": "auto"}
    results = run(methods=["cmfh", tuned, "scratch"], conditions={"label_noise": [0, 0.6]}, **CROSS)
    assert sorted(trained) == ["CMFH", "CVH", "SCRATCH", "SCRATCH"]
    assert len(set(values(results, method="cmfh"))) == len(set(values(results, method="cvh"))) == 1

    assert ["clean labels" in notes for notes in results.cells.query("method == 'cvh'")["notes"]] == [
        False,
        True,
    ]

    split = toy.splits["standard"]
    model = hashbench.make_hasher("scratch", n_bits=8).fit(
        {view: rows[split.train] for view, rows in toy.views.items()},
        noisy_labels(toy.labels, split.train, 0.6, seed=0)[split.train],
    )
    codes = model.encode("image", toy.views["image"][:30]), model.encode("text", toy.views["text"][30:])
    by_hand = hashbench.evaluate(*codes, toy.labels[:30], toy.labels[30:])
    assert values(results, method="scratch", label_noise=0.6) == [by_hand["map"]]


class Counter(Hasher):
    """Reports, as its objective, how many rows it was handed and how many had each view."""

    cross_modal = True

    def _fit(self, views, labels, rng):
        having = getattr(self, "present_", {})
        self.objective_ = [len(labels), *(mask.sum() for mask in having.values())]

    def _project(self, view, features):
        return features[:, : self.n_bits] - 0.5


class TolerantCounter(Counter):
    accepts_missing = True


def objectives(results, label):
    return results.tables["objectives"].query("label == @label")["objective"].tolist()


def test_fewer_training_items_leave_the_database_whole(run):
    results = run(methods=[Counter], conditions={"train_size": [20, 0.5]}, **CROSS)
    assert results.scores["train_size"].tolist() == objectives(results, "Counter") == [20, 45]
    assert len(set(values(results))) == 1


def test_only_a_method_that_declares_it_is_handed_items_that_lack_a_view(run):
    results = run(methods=[Counter, TolerantCounter], conditions={"missing": 0.4}, **CROSS)
    assert objectives(results, "Counter") == [54]
    assert objectives(results, "TolerantCounter") == [90, 72, 72]
    assert ["every view" in notes for notes in results.cells["notes"]] == [True, False]


def test_an_item_that_lacks_a_view_is_neither_asked_nor_found_in_it(run, toy):
    has_image = np.arange(120) % 4 > 0
    image = toy.views["image"] * has_image[:, None]
    save_dataset(replace(toy, views=toy.views | {"image": image}, present={"image": has_image}), replace=True)
    results = run(methods=[Counter])
    query, database = np.flatnonzero(has_image[:30]), 30 + np.flatnonzero(has_image[30:])
    codes = image[:, :8] > 0.5
    by_hand = hashbench.evaluate(codes[query], codes[database], toy.labels[query], toy.labels[database])
    assert values(results) == [by_hand["map"]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"conditions": {"label_noise": [0, 1.5]}}, r"label_noise\[1\]: 1.5 is not from 0 to 1"),
        ({"conditions": {"labelnoise": 0.1}}, "Did you mean 'label_noise'"),
        ({"conditions": {"train_size": 91}}, "more than the split's 90"),
        ({"conditions": {"train_size": [45, 0.5]}}, "given twice"),
        ({"conditions": {"missing": 0.2}, "views": "image"}, "two or more"),
        ({"relevance": {"neighbours": 91}}, "more than the database's 90"),
        ({"relevance": "label"}, "Did you mean 'labels'"),
        ({"stream": {"chunk": 0}}, "stream.chunk"),
        ({"stream": {"chunk": 40}, "methods": {"name": "lemon", "params": {"sample_size": 9}}}, "every item"),
        ({"report": {"queries": "nobody.jpg"}}, "has an item 'nobody.jpg'"),
    ],
)
def test_a_bad_value_stops_the_run_before_training(run, trained, settings, message):
    with pytest.raises(InputError, match=message):
        run(**settings)
    assert trained == []


def test_neighbours_are_the_truth_for_data_with_no_labels(run, toy):
    image = np.random.default_rng(0).normal(size=(120, 24))
    unlabelled = replace(toy, views={"image": image}, labels=np.empty((120, 0), bool), class_names=[])
    with pytest.raises(InputError, match=r"relevance: \{neighbours"):
        run(dataset=unlabelled)
    results = run(
        dataset=unlabelled, relevance={"neighbours": 5}, methods=["exact", "itq"], metrics="recall@5"
    )
    nearest = np.linalg.norm(image[:30, None] - image[30:], axis=2).argsort(axis=1)[:, :5]
    codes = hashbench.make_hasher("itq", n_bits=8).fit({"image": image[30:]}).encode("image", image)
    by_hand = hashbench.evaluate(codes[:30], codes[30:], metrics="recall@5", neighbours=nearest)
    assert values(results) == [1, by_hand["recall@5"]]

    farthest = {"standard": np.linalg.norm(image[:30, None] - image[30:], axis=2).argsort(axis=1)[:, ::-1]}
    stored = replace(unlabelled, neighbours=farthest)
    unfounded = run(dataset=stored, relevance={"neighbours": 5}, methods="exact", metrics="recall@5")
    assert values(unfounded) == [1]  # stored neighbours of no known distance are not the truth


class Online(OnlineHasher):
    """Its learned codes are what it encodes, and its objective lists the sizes of its chunks."""

    cross_modal = learns_codes = supervised = True

    def _partial_fit(self, views, labels, rng):
        self.objective_.append(len(labels))
        new = self._project("text", views["text"])
        self.codes_ = np.vstack([self.codes_, new]) if self.n_seen_ else new

    _project = Counter._project


def test_an_online_method_sees_each_chunk_once_and_others_are_refitted(run, trained):
    settings = {"methods": [Online, Counter], "database_codes": ["learned", "encoded"]} | CROSS
    results = run(**settings, stream={"chunk": 40})
    assert sorted(trained) == ["Counter"] * 3 + ["Online"]
    assert objectives(results, "Counter") == [40, 80, 90]
    assert results.tables["objectives"].query("label == 'Online' and step == 3")["objective"].tolist() == [
        40,
        40,
        10,
    ]
    by_step = [set(values(results, step=step)) for step in (1, 2, 3)]
    assert list(map(len, by_step)) == [1, 1, 1]  # learned codes went to the right items
    assert len(set.union(*by_step)) == 3  # the database grows

    trained.clear()
    assert set(values(run(**settings))) == by_step[-1]
    assert trained == ["Online"]


def test_a_remainder_that_is_short_joins_the_last_chunk():
    assert Arrivals(500, True).ends(2173) == [500, 1000, 1500, 2000, 2173]
    assert Arrivals(500, True).ends(2010) == [500, 1000, 1500, 2010]
    assert Arrivals(500, True).ends(1000) == [500, 1000]
    assert Arrivals(500, True).ends(20) == [20]


def test_codes_that_vary_by_epoch_are_scored_after_the_fit(run):
    from hashbench.core.transforms import Affine

    class Learner(Hasher):
        def _fit(self, views, labels, rng):
            final = Affine(np.eye(24)[:, :8], 0.5)
            self.epoch_functions_ = {1: {"image": Affine(np.zeros((24, 8)))}, 2: {"image": final}}
            self.functions_ = {"image": final}

    results = run(methods=[Learner])
    assert results.tables["epochs"]["epoch"].tolist() == [1, 2]
    assert results.tables["epochs"]["value"][0] < results.tables["epochs"]["value"][1] == values(results)[0]
    assert json.loads(results.cells["notes"][0]) == []


def test_a_share_is_refused_where_the_seeds_have_training_sets_of_other_sizes(run, toy):
    uneven = replace(toy, labels=np.repeat(np.eye(4, dtype=bool), [10, 20, 40, 50], axis=0))
    settings = {"split": {"query": 0.2, "database": "rest", "unseen_classes": 1}, "seeds": [0, 1, 2, 3]}
    with pytest.raises(InputError, match="Give a count"):
        run(dataset=uneven, **settings, conditions={"train_size": 0.5})

"""The rows of one item stay on one side of every drawn split."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from hashbench.datasets import Dataset, Split, load_dataset
from hashbench.datasets.split_specs import DrawnSplit
from hashbench.datasets.splits import check_leaks, resolve_split, split_warnings
from hashbench.experiment.conditions import Scene
from hashbench.experiment.tuning import held_out_scene

RNG = np.random.default_rng(0)
PHOTOS = RNG.normal(size=(200, 16))
OWNERS = {
    "five each": np.repeat(np.arange(200), 5),
    "twice over": np.tile(np.arange(200), 2),
    "uneven": RNG.permutation(np.repeat(np.arange(200), RNG.integers(1, 7, 200))),
}
SPECS = [
    DrawnSplit(query=0.1, database="train"),
    DrawnSplit(query=1, train=101, database="rest"),
    DrawnSplit(query=0.2, train=0.5, database=0.3),
    DrawnSplit(query={"per_class": 7}, train={"per_class": 20}, database="rest"),
    DrawnSplit(query=0.2, database="rest", unseen_classes=2),
]


def captioned(owner, known_by):
    rng = np.random.default_rng(1)
    jitter = {"photo": 0, "nearly equal photo": 1e-4, "id": 1}[known_by]
    views = {
        "image": PHOTOS[owner] + jitter * rng.normal(size=(len(owner), 16)),
        "text": rng.random((len(owner), 8)),
    }
    ids = [f"{number}.jpg" for number in owner] if known_by == "id" else None
    return Dataset("mine", views, np.eye(5, dtype=bool)[owner % 5], list("abcde"), item_ids=ids)


def assert_apart(owner, split):
    sides = {rows.tobytes(): set(owner[rows]) for rows in split.by_role().values()}
    assert all(sides.values())
    assert all(one.isdisjoint(other) for one, other in combinations(sides.values(), 2))


@pytest.mark.parametrize("known_by", ["photo", "nearly equal photo", "id"])
@pytest.mark.parametrize("owner", OWNERS.values(), ids=OWNERS)
def test_no_item_is_on_two_sides_of_a_split_or_of_its_tuning(owner, known_by):
    dataset = captioned(owner, known_by)
    for seed, spec in enumerate(SPECS):
        split, count = check_leaks(dataset, resolve_split(dataset, spec, seed))
        assert count["note"] == ""
        assert_apart(owner, split)
        assert_apart(owner, held_out_scene(Scene(split, dataset.labels, {}), seed).split)
    sizes = resolve_split(dataset, SPECS[0], 0).sizes()
    assert abs(sizes["query"] - len(owner) / 10) <= 3
    assert sizes["query"] + sizes["train"] == len(owner)


def test_tuning_keeps_items_together_under_a_stored_split():
    owner, rows = OWNERS["five each"], np.arange(1000)
    dataset = replace(
        captioned(owner, "photo"), splits={"standard": Split(rows[100:], rows[:100], rows[100:])}
    )
    assert_apart(
        owner,
        held_out_scene(
            Scene(check_leaks(dataset, dataset.splits["standard"])[0], dataset.labels, {}), 0
        ).split,
    )


def test_a_querys_rows_that_lack_a_view_are_left_out():
    owner, has_text = OWNERS["five each"], np.arange(1000) % 5 > 0
    split = resolve_split(replace(captioned(owner, "photo"), present={"text": has_text}), SPECS[0], 0)
    assert_apart(owner, split)
    assert has_text[split.query].tolist() == [True] * 100


def test_a_sign_that_leaves_no_split_is_passed_over():
    owner = OWNERS["five each"]
    dataset = captioned(owner, "photo")
    for text in (PHOTOS[owner % 5], PHOTOS[np.arange(1000) % 199]):  # the class's name; a chain through all
        assert (
            np.bincount(replace(dataset, views=dataset.views | {"text": text}).groups).tolist() == [5] * 200
        )
    each_its_own_class = replace(dataset, labels=np.eye(200, dtype=bool)[owner], class_names=["c"] * 200)
    assert each_its_own_class.groups is None


@pytest.mark.parametrize("extra_tags", [0.1, 0.5, 1, 1.5])
@pytest.mark.parametrize("untagged", [0, 0.6])
def test_common_sets_of_tags_leave_the_draw_alone(extra_tags, untagged):
    rng, classes = np.random.default_rng(2), np.arange(2000) % 10
    odds = 1 / np.arange(1, 191) ** 1.2
    tags = np.c_[np.eye(10)[classes], rng.random((2000, 190)) < extra_tags * odds / odds.sum()]
    tags[rng.random(2000) < untagged] = 0
    labels, spec = np.eye(10, dtype=bool)[classes], DrawnSplit(query=1001, train=999, database="train")
    plain = Dataset("mine", {"image": rng.random((2000, 8))}, labels, list("abcdefghij"))
    tagged = replace(plain, views=plain.views | {"text": tags})
    assert resolve_split(tagged, spec, 0).query.tolist() == resolve_split(plain, spec, 0).query.tolist()


@pytest.mark.parametrize("n_words", [4, 40], ids=["tags", "visual words"])
def test_sparse_rows_that_repeat_as_an_items_do_are_kept_together(n_words):
    rows = np.random.default_rng(3).random((200, 500)) < n_words / 500
    rows[np.arange(200), np.arange(200)] = True
    owner = np.repeat(np.arange(200), 15 if n_words == 4 else 1 + 300 // np.arange(3, 203))
    dataset = Dataset("mine", {"x": 1.0 * rows[owner]}, np.eye(5, dtype=bool)[owner % 5], list("abcde"))
    assert_apart(owner, resolve_split(dataset, SPECS[0], 0))


def test_photos_stay_together_though_most_rows_have_none():
    owner = np.r_[np.repeat(np.arange(80), 5), np.full(600, 80)]
    dataset = captioned(owner, "photo")
    dataset.views["image"][400:] = 0
    assert_apart(np.r_[owner[:400], 80:680], resolve_split(dataset, SPECS[0], 0))


@pytest.mark.parametrize("known_by", ["photo", "id"])
def test_a_few_large_items_stay_together_with_a_warning(known_by):
    owner = np.repeat(np.arange(20), 50)
    dataset = captioned(owner, known_by)
    assert_apart(owner, split := resolve_split(dataset, SPECS[0], 0))
    assert split_warnings(dataset, split, dataset.views) == [
        "The 100 queries are the rows of only 2 items, for 5 classes."
    ]
    assert replace(dataset, labels=np.eye(5, dtype=bool)[np.arange(1000) % 5]).groups is None


def test_occasional_duplicates_make_no_groups():
    assert load_dataset("mfeat").groups is None
    assert captioned(np.r_[:200, :20], "photo").groups is None


@pytest.mark.parametrize("ids", ["ids", "image_id"])
def test_repeated_ids_are_kept_by_an_import(cli, write, ids):
    owner = OWNERS["five each"]
    arrays = {"caption_id": np.arange(1000), ids: 7 * owner, "labels": owner % 5}
    cli("data", "import", write("a.npz", **captioned(owner, "id").views, **arrays), "--name", "a")
    assert_apart(owner, resolve_split(load_dataset("a"), SPECS[0], 0))

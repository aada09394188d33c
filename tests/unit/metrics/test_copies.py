from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.datasets import Dataset, Split, load_dataset, save_dataset
from hashbench.datasets.splits import check_leaks, settle_copies
from hashbench.metrics.copies import check_codes

QUERY, TRAIN, DATABASE = np.arange(100), np.arange(100, 400), np.arange(400, 800)
SPLIT = Split(TRAIN, QUERY, DATABASE)


def items(seed=0):
    """Distinct images, and sparse tags of which a few sets are very common."""
    rng = np.random.default_rng(seed)
    classes = rng.integers(5, size=800)
    image = rng.normal(size=(5, 12))[classes] + rng.normal(size=(800, 12))
    tags = (rng.random((400, 40)) < 0.2)[np.minimum(rng.zipf(1.3, 800), 400) - 1]
    return {"image": image, "text": tags.astype(float)}, np.eye(5, dtype=bool)[classes]


def dataset_of(views, labels, **parts):
    views = {name: sparse.csr_array(rows) if name == "text" else rows for name, rows in views.items()}
    return Dataset("mine", views, labels, list("abcde"), {"standard": SPLIT}, **parts)


def with_copies(into, count=100, change=lambda rows: rows, views=("image", "text")):
    features, labels = items()
    for view in views:
        features[view][into[-count:]] = change(features[view][:count][::-1])
    labels[into[-count:]] = labels[:count][::-1]
    return dataset_of(features, labels)


@pytest.mark.parametrize("count", [10, 100])
@pytest.mark.parametrize("views", [("image", "text"), ("image",)])
@pytest.mark.parametrize(
    "change", [np.copy, np.float16, lambda rows: rows + 1e-6, lambda rows: rows.round(2)]
)
@pytest.mark.parametrize(("into", "side"), [(TRAIN, "training set"), (DATABASE, "database")])
def test_copied_queries_are_refused_with_the_count_and_the_way_out(into, side, change, views, count):
    with pytest.raises(InputError, match=f"100 queries have copies: {count} in the {side} .*--copies drop"):
        check_leaks(with_copies(into, count, change, views), SPLIT)


def test_dropping_removes_the_copies_alone_and_keeping_marks_them():
    dataset = with_copies(TRAIN, 40)
    split, count = check_leaks(dataset, SPLIT, copies="drop")
    assert split.train.tolist() == TRAIN[:-40].tolist()
    assert split.sizes()["database"] == 400
    assert (count["action"], count["train"], count["database"]) == ("dropped", 40, 0)
    split, count = check_leaks(dataset, SPLIT, copies="keep")
    assert split.sizes() == SPLIT.sizes()
    assert "kept" in count["note"]
    with pytest.raises(InputError, match="leaves it empty"):
        check_leaks(dataset, Split(TRAIN[-40:], QUERY, DATABASE), copies="drop")


@pytest.mark.parametrize(("copies", "action"), [("keep", "kept"), ("drop", "none")])
def test_the_choice_at_import_is_stored(copies, action):
    settled, notes = settle_copies(with_copies(TRAIN), copies)
    dataset = load_dataset(save_dataset(settled))
    assert len(notes) == 1
    assert check_leaks(dataset, dataset.splits["standard"])[1]["action"] == action


@pytest.mark.parametrize("seed", range(5))
def test_ids_show_copies_only_where_the_features_bear_them_out(seed):
    views, labels = items(seed)
    ids = [str(number) for number in (*range(100), *range(1000, 1300), *range(400))]
    labels[400:500] = labels[:100]
    rng = np.random.default_rng(seed)
    views["image"] = 2 * labels @ rng.normal(size=(5, 12)) + rng.normal(size=(800, 12))
    _, count = check_leaks(dataset_of(views, labels, item_ids=ids), SPLIT)
    assert (count["action"], count["duplicates"]["item ids"]["database"]) == ("none", 100)
    views["image"][400:500] = views["image"][:100] + rng.normal(size=(100, 12))  # as another crop is
    with pytest.raises(InputError, match="100 in the database"):
        check_leaks(dataset_of(views, labels, item_ids=ids), SPLIT)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("names", [("image", "text"), ("text",)])
def test_natural_duplicates_run_and_are_counted_as_a_naive_search_counts_them(seed, names):
    views, labels = items(seed)
    views["image"][-3:] = views["image"][:3]
    views["image"][[5, 105]] = 0
    split, count = check_leaks(dataset_of({name: views[name] for name in names}, labels), SPLIT)
    assert split.sizes() == SPLIT.sizes()
    assert count["action"] == "none"
    assert count["duplicates"]["text"]["train"] > 60
    for name in names:
        for side, rows in [("train", TRAIN), ("database", DATABASE)]:
            found = [row.any() and (row == views[name][rows]).all(axis=1).any() for row in views[name][QUERY]]
            assert count["duplicates"][name][side] == sum(found)


def verdict(views, classes, n_queries):
    """Of a stored split whose first rows are the queries."""
    query, rest = np.split(np.arange(len(classes)), [n_queries])
    names, columns = np.unique(classes, return_inverse=True)
    dataset = Dataset("mine", views, np.eye(len(names), dtype=bool)[columns], list(map(str, names)))
    return check_leaks(dataset, Split(rest, query, rest), copies="keep")[1]


@pytest.mark.parametrize("n_copied", [20, 60])
@pytest.mark.parametrize("noise", [0, 1e-4])
@pytest.mark.parametrize("repeats", [2, 3, 25, "uneven", "many, uneven", "only the copied"])
def test_the_training_sets_own_repeats_excuse_nothing(repeats, noise, n_copied):
    rng = np.random.default_rng(0)
    photos, classes = rng.normal(size=(340, 24)), rng.integers(10, size=340)
    special = {
        "uneven": rng.geometric(0.3, 300),
        "many, uneven": rng.integers(11, 60, 300),
        "only the copied": np.where(np.arange(300) < n_copied, 3, 1),
    }
    rows = np.r_[:n_copied, 300 : 360 - n_copied, np.repeat(np.arange(300), special.get(repeats, repeats))]
    image = photos[rows] + noise * rng.normal(size=(len(rows), 24))
    assert verdict({"image": image}, classes[rows], 60)["train"] == n_copied


def test_a_stored_split_that_parts_a_photo_from_its_other_captions_is_a_leak():
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.repeat(np.arange(200), 5))
    views = {"image": rng.normal(size=(200, 16))[rows], "text": rng.normal(size=(1000, 16))}
    assert verdict(views, rows % 7, 100)["train"] == 100


@pytest.mark.parametrize("most", [3, 7, 10])
def test_so_is_one_whose_photos_have_uneven_numbers_of_captions(most):
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.repeat(np.arange(300), rng.integers(1, most + 1, 300)))
    views = {"image": rng.normal(size=(300, 16))[rows], "text": rng.normal(size=(len(rows), 16))}
    assert verdict(views, rows % 7, 100)["train"] == np.isin(rows[:100], rows[100:]).sum()


def natural_twins(rng, n):
    classes, noise = rng.integers(4, size=n), rng.normal(size=(n, 12))
    marks = 1.0 * (rng.random((n, 14)) < rng.random((4, 14))[classes])
    few, common = rng.integers(20, size=n), np.minimum(rng.zipf(1.2, n), n) - 1
    return {
        "discrete, in two views": ({"a": marks[:, :7], "b": marks[:, 7:]}, classes),
        "discrete": ({"a": marks}, classes),
        "few rows": ({"a": noise[few]}, classes),
        "few rows that fix the class": ({"a": noise[few]}, few % 4),
        "many rows, each a few times": ({"a": noise[rng.integers(n // 5, size=n)]}, classes),
        "the name of the class": ({"a": noise, "b": noise[np.arange(n) % 100]}, np.arange(n) % 100),
        "embedded tags": ({"a": noise, "b": noise[common]}, common % 4),
        "a placeholder": ({"a": np.where(rng.random((n, 1)) < 0.15, 1, noise)}, classes),
        "a tenth are there twice": ({"a": noise[rng.permutation(n) % (n - n // 10)]}, classes * 0),
    }


@pytest.mark.parametrize("n", [400, 3000])
@pytest.mark.parametrize("seed", range(5))
def test_twins_that_chance_explains_run_and_are_counted(seed, n):
    for name, (views, classes) in natural_twins(np.random.default_rng(seed), n).items():
        count = verdict(views, classes, n // 10)
        assert count["action"] == "none", name
        assert "some have a duplicate" in count["note"], name


@pytest.mark.parametrize("width", [1, 2, 3])
def test_crowded_rows_of_few_dimensions_are_not_twins(width):
    rng = np.random.default_rng(0)
    assert verdict({"a": rng.normal(size=(3000, width))}, rng.integers(2, size=3000), 300)["note"] == ""


@pytest.mark.parametrize(("bits", "noise"), [(16, 0.03), (32, 0.03), (64, 0.01), (16, 0.005)])
@pytest.mark.parametrize("classes", [np.arange(600), np.arange(600) // 2, np.arange(600) % 10], ids=range(3))
def test_two_noisy_codes_of_each_item_are_not_copies(bits, noise, classes):
    rng = np.random.default_rng(0)
    codes = rng.random((600, bits)) < 0.5
    query, database = (codes ^ (rng.random(codes.shape) < noise) for _ in range(2))
    own, count = check_codes(query, database, classes, classes, "drop")
    assert own is None
    assert count["duplicates"]["code"]["database"] >= (query == database).all(axis=1).sum() > 50


def test_perfect_codes_of_pairs_are_scored_but_some_copies_among_new_queries_are_not():
    rng = np.random.default_rng(0)
    codes, classes = rng.random((600, 64)) < 0.5, np.arange(600)
    assert check_codes(codes, codes, classes, classes)[1]["action"] == "none"
    with pytest.raises(InputError, match="30 in the database"):
        check_codes(codes[:100], codes[70:], classes[:100] % 5, classes[70:] % 5)


def supervised_codes(rng, count, bits, noise):
    classes = rng.integers(10, size=count)
    centres = np.random.default_rng(0).random((10, bits)) < 0.5
    return centres[classes] ^ (rng.random((count, bits)) < noise), classes


@pytest.mark.parametrize("bits", [8, 16, 64])
@pytest.mark.parametrize("query_noise", [0, 0.01, 0.1, 0.5])
@pytest.mark.parametrize("database_noise", [0, 0.01, 0.1, 0.5])
def test_honest_codes_run_however_often_they_repeat(bits, query_noise, database_noise):
    rng = np.random.default_rng(bits)
    for n_queries in (20, 300, 2000):
        queries, query_classes = supervised_codes(rng, n_queries, bits, query_noise)
        database, database_classes = supervised_codes(rng, 2000, bits, database_noise)
        assert check_codes(queries, database, query_classes, database_classes)[1]["action"] == "none"


@pytest.mark.parametrize(
    ("bits", "noise", "count"), [(64, 0.5, 5), (64, 0.01, 100), (16, 0.02, 400), (16, 0, 2000)]
)
def test_queries_taken_from_the_database_are_refused_or_left_out(bits, noise, count):
    rng = np.random.default_rng(1)
    codes, classes = supervised_codes(rng, 2000, bits, noise)
    taken = rng.permutation(2000)[:count]
    arguments = codes[taken], codes, classes[taken], classes
    with pytest.raises(InputError, match=f"{count:,} in the database"):
        check_codes(*arguments)
    own, _ = check_codes(*arguments, copies="drop")
    assert len(set(own)) == count
    assert (codes[own] == codes[taken]).all()
    assert (classes[own] == classes[taken]).all()
    assert check_codes(*arguments, copies="keep")[0] is None


def test_a_stretch_of_a_database_of_class_codes_is_refused():
    codes, classes = supervised_codes(np.random.default_rng(1), 2000, 16, 0)
    with pytest.raises(InputError, match="200 in the database"):
        check_codes(codes[50:250], codes, classes[50:250], classes)


def test_worked_examples_and_balanced_class_codes_are_not_copies():
    stairs, classes = np.tri(8, 7, -1, dtype=bool), np.arange(40) % 4
    assert check_codes(stairs[:1], stairs, [0], classes[:8])[1]["action"] == "none"
    assert check_codes(stairs[classes], stairs[classes[::-1]], classes, classes[::-1])[1]["action"] == "none"


@pytest.mark.parametrize(("into", "kept"), [(TRAIN, ["standard"]), (DATABASE, [])])
def test_stored_neighbours_go_when_the_database_loses_rows(into, kept):
    dataset = replace(with_copies(into), neighbours={"standard": np.zeros((100, 1), dtype=int)})
    assert list(settle_copies(dataset, "drop")[0].neighbours) == kept


@pytest.mark.parametrize("noise", [0, 1e-6])
def test_queries_that_were_each_copied_three_times_are_refused(noise):
    views, labels = items()
    image = views["image"]
    image[100:370] = np.tile(image[:90], (3, 1)) + noise
    with pytest.raises(InputError, match="90 in the training set"):
        check_leaks(dataset_of({"image": image}, labels), SPLIT)


def test_an_item_that_only_shares_a_copied_querys_tags_is_not_dropped():
    views, labels = items()
    views["text"] = 1.0 * (np.random.default_rng(0).random((800, 40)) < 0.3)
    views["text"][100:103] = views["text"][:3]
    for rows in views.values():
        rows[340:400] = rows[20:80]
    split, count = check_leaks(dataset_of(views, labels), SPLIT, copies="drop")
    assert (count["train"], split.train.tolist()) == (60, list(range(100, 340)))

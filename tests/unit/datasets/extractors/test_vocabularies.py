"""No query shapes a vocabulary, whether its split is stored, drawn later or added later."""

from dataclasses import replace

import numpy as np
import pytest

import hashbench
from hashbench.datasets import Split, save_dataset
from hashbench.datasets.migrations import upgrade_dataset
from hashbench.datasets.split_specs import DrawnSplit
from hashbench.datasets.splits import resolve_split

DRAWN = {"query": 4, "database": "train"}
LABELS = "ab" * 8
TEXTS = [f"common own{number} pair{number // 2}" for number in range(16)]
SPY = """
import numpy as np
import hashbench

class Spy(hashbench.Hasher):
    cross_modal = True
    folder: str = ""

    def _fit(self, views, labels, rng):
        np.savez(self.folder + "/seen.npz", **views)

    def _project(self, view, features):
        return np.ones((len(features), self.n_bits))
"""


def seen_in_training(tmp_path, split=DRAWN):
    (tmp_path / "spy.py").write_text(SPY)
    method = {"name": f"{tmp_path}/spy.py:Spy", "params": {"folder": str(tmp_path)}}
    config = {"dataset": "made", "split": split, "methods": [method], "bits": [4], "seeds": [0]}
    hashbench.run(config, jobs=1)
    return dict(np.load(tmp_path / "seen.npz"))


def test_training_sees_the_same_features_whatever_the_drawn_queries_hold(
    extract, list_items, album, blotches, tmp_path
):
    options = ["--words", 8]
    dataset = extract(list_items(text=TEXTS, labels=LABELS), *options)
    queries = resolve_split(dataset, DrawnSplit(**DRAWN), 0).query
    before = seen_in_training(tmp_path)

    for row in queries:
        blotches(100 + row).save(album / f"img/{row}.png")
    texts = [f"aardvark own9 odd{row}" if row in queries else text for row, text in enumerate(TEXTS)]
    extract(list_items(text=texts, labels=LABELS), *options)
    after = seen_in_training(tmp_path)

    assert before["text"].shape == (12, 8)
    for view in ("image", "text"):
        np.testing.assert_array_equal(after[view], before[view])


def test_a_split_column_is_the_split_and_its_queries_shape_nothing(extract, list_items, album, blotches):
    items = list_items(text=["sea"] * 12 + ["unseen"] * 4, split=["train"] * 11 + ["val"] + ["Test"] * 4)
    before = extract(items)
    blotches(99).save(album / "img/13.png")
    after = extract(items)

    split = after.splits["standard"]
    assert (split.train.tolist(), split.query.tolist()) == (list(range(11)), [12, 13, 14, 15])
    assert after.attachments["text/words"].tolist() == ["sea"]
    np.testing.assert_array_equal(after.views["image"][:12], before.views["image"][:12])


def test_a_split_that_must_ask_the_photos_behind_the_visual_words_is_refused(extract, list_items, tmp_path):
    dataset = extract(list_items(text=TEXTS, labels=LABELS))
    with pytest.raises(hashbench.InputError, match="8 items made the visual words"):
        resolve_split(dataset, DrawnSplit(query=9, database="train"), 0)
    rest = np.arange(10, 16)
    save_dataset(replace(dataset, splits={"mine": Split(rest, np.arange(10), rest)}), replace=True)
    with pytest.raises(hashbench.InputError, match="made the visual words"):
        seen_in_training(tmp_path, "mine")


def test_an_extraction_that_kept_no_record_allows_no_drawn_query(extract, album):
    dataset = extract(album)
    released = {name: dataset.attachments[name] for name in ("image/visual_words", "text/words")}
    with pytest.raises(hashbench.InputError, match="extract it again"):
        resolve_split(upgrade_dataset(replace(dataset, attachments=released), 1, ""), DrawnSplit(**DRAWN), 0)


def test_an_export_and_an_index_take_their_words_from_their_own_split(cli, extract, list_items, tmp_path):
    options = ["--image-features", "edge-histogram", "--text-features", "tags"]
    splits = {"mine": Split(np.arange(12), np.arange(12, 16), np.arange(12))}
    dataset = replace(extract(list_items(text=TEXTS, labels=LABELS), *options), splits=splits)
    save_dataset(dataset, replace=True)
    assert cli("data", "export", "made", tmp_path / "out.npz").exit_code == 0
    index = hashbench.build_index(dataset, hashbench.make_hasher("lsh"), views=["text"])

    assert np.load(tmp_path / "out.npz")["T_te"].shape == (4, 1 + 12 + 6)
    assert len(np.unique(index.encode(dataset.views["text"][12:]), axis=0)) == 1  # only `common` is known

    few = replace(extract(list_items(text=TEXTS, labels=LABELS), *options, "--words", 9), splits=splits)
    with pytest.raises(hashbench.InputError, match="helped to choose the words"):
        hashbench.build_index(few, hashbench.make_hasher("lsh"), views=["text"])

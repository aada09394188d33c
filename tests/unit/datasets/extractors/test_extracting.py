"""From photos and texts to a dataset, an index and a sheet."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

import hashbench
from hashbench.core.arrays import dense
from hashbench.core.files import data_folder
from hashbench.datasets.catalogue import RECIPES, recipe_for
from hashbench.datasets.extractors import batches
from hashbench.datasets.extractors.edge_histogram import EdgeHistogram
from hashbench.retrieval.queries import photo_query, text_query

EDGES = ["--image-features", "edge-histogram"]


def test_three_commands_lead_from_photos_to_a_sheet(cli, extract, album, tmp_path):
    extract(album / "items.csv")
    assert cli("index", "made", "--method", "thh", "--bits", 8, "-o", tmp_path / "i.h5").exit_code == 0
    query = ["--image", album / "img/3.png", "--top", 16, "--json", "--sheet", tmp_path / "s.png"]
    found = json.loads(cli("search", tmp_path / "i.h5", *query).stdout)

    assert {result["id"]: result["distance"] for result in found}["img/3.png"] == 0
    assert np.asarray(Image.open(tmp_path / "s.png").convert("L")).std() > 30
    assert cli("search", tmp_path / "i.h5", *query[:3], 1, *query[4:]).exit_code == 0
    assert "did not write it" in cli("search", tmp_path / "i.h5", *query[:-1], album / "img/4.png").stderr
    assert "cannot encode 'text'" in cli("search", tmp_path / "i.h5", "--text", "sea").stderr


@pytest.mark.parametrize("options", [[], ["--image-size", 64], [*EDGES, "--text-features", "tags"]])
def test_a_new_photo_or_sentence_takes_the_path_of_the_dataset(extract, album, tmp_path, options):
    dataset = extract(album, *options)
    hashbench.save_index(
        hashbench.build_index(dataset, hashbench.make_hasher("cvh", n_bits=4)), tmp_path / "i.h5"
    )
    index = hashbench.load_index(tmp_path / "i.h5")

    np.testing.assert_array_equal(
        photo_query(index, album / "img/5.png").features, dataset.views["image"][[5]]
    )
    np.testing.assert_array_equal(
        dense(text_query(index, "A RED CAFÉ, by the sea").features), dense(dataset.views["text"][[0]])
    )
    with pytest.raises(hashbench.InputError, match="no word of 'zebra'"):
        text_query(index, "zebra")


def test_a_zip_and_one_job_give_the_same_dataset(extract, album, tmp_path):
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "album")
    assert extract(album).fingerprint == extract(archive, "--jobs", 1).fingerprint


def test_unreadable_photos_are_named_skipped_and_counted(cli, album):
    (album / "img/1.png").write_text("<html>")
    (album / "img/2.png").write_bytes((album / "img/2.png").read_bytes()[:300])
    (album / "img/3.png").unlink()
    Image.new("RGB", (1, 1)).save(album / "img/4.png")  # featureless, but readable
    result = cli("data", "extract", album, "--name", "album", "--visual-words", 30)

    assert [result.stderr.count(f"img/{number}.png") for number in range(5)] == [0, 1, 1, 1, 1]
    assert "1 of 13 photos have features that are all zero" in result.stderr
    assert "Skipped 3 of 16" in result.stderr.splitlines()[-1]
    dataset = hashbench.load_dataset("album")
    assert dataset.item_ids[:3] == ["img/0.png", "img/4.png", "img/5.png"]
    assert (dataset.class_names, dataset.labels[2].tolist()) == (["red", "sea"], [False, True])
    assert not dataset.views["image"][1].any()


def test_min_words_counts_distinct_words_of_the_vocabulary(extract, list_items):
    items = list_items(text=["sun sun", "sun sea", "sun rare", "sea sun fire", "", "fire sea"])
    dataset = extract(items, *EDGES, "--text-features", "tags", "--words", 3, "--min-words", 2)
    assert dataset.item_ids == ["img/1.png", "img/3.png", "img/5.png"]
    assert dense(dataset.views["text"]).tolist() == [[1, 1, 0], [1, 1, 1], [0, 1, 1]]


def test_an_interrupted_extraction_redoes_only_what_is_unfinished_or_changed(
    cli, extract, album, blotches, monkeypatch
):
    monkeypatch.setattr(batches, "BATCH", 4)
    combine, sizes = EdgeHistogram.combine, []

    def interrupted_once(self, prepared):
        sizes.append(len(prepared))
        if len(sizes) == 4:
            raise KeyboardInterrupt
        return combine(self, prepared)

    monkeypatch.setattr(EdgeHistogram, "combine", interrupted_once)
    assert cli("data", "extract", album, "--name", "made", *EDGES).exit_code != 0
    blotches(99).save(album / "img/5.png")
    resumed = extract(album, *EDGES)

    assert len(sizes) == 4 + 2  # the last batch, and the one whose photo changed
    assert [path.name for path in data_folder().iterdir()] == ["made.h5"]
    assert resumed.fingerprint == extract(album, *EDGES).fingerprint


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--image-features", "sfit"], "takes sift, edge-histogram, gist, raw, or a model"),
        (["--text-features", "sift"], "takes words, tags, raw, or a model"),
        (["--min-words", 9], "Lower --min-words"),
        (["--photos", "elsewhere"], "no photo could be read"),
    ],
)
def test_options_that_cannot_work_get_the_way_out(cli, album, options, message):
    result = cli("data", "extract", album, "--name", "made", *options)
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize("name", RECIPES)
def test_a_missing_dataset_or_view_gets_the_command_that_makes_it(cli, extract, list_items, name, tmp_path):
    config = {"dataset": name, "tasks": "text->image", "split": {"query": 2, "database": "train"}}
    (tmp_path / "c.yaml").write_text(json.dumps(config | {"methods": ["cvh"], "bits": [4]}))
    run = ["run", tmp_path / "c.yaml", "--out", tmp_path / "out"]
    assert recipe_for(name) in cli(*run).stderr

    extract(list_items(labels="abababab"), *EDGES)
    (data_folder() / "made.h5").rename(data_folder() / f"{name}.h5")
    assert f"{recipe_for(name)} --replace" in cli(*run).stderr

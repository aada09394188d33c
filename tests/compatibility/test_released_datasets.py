"""Datasets and indexes that release 0.2.0 wrote still mean what they meant.

version2-data.zip holds generated data. `answers.npz` has the features that the release gave to `TEXTS`.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import hashbench
from hashbench.retrieval.queries import text_query

TEXTS = ["red sea", "sky sky red sea sky red sea sky", "सड़क पर पानी"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("version2")
    shutil.unpack_archive(Path(__file__).parents[1] / "formats/version2-data.zip", folder)
    return folder


@pytest.mark.parametrize("distance", ["euclidean", "inner-product", "cosine", None])
def test_stored_neighbours_get_their_distance(files, distance):
    dataset = hashbench.load_dataset(files / f"{distance}.h5")
    assert dataset.fingerprint == np.load(files / "answers.npz")[f"fingerprint {distance}"]
    assert (dataset.distance, dataset.neighbours["standard"].shape) == (distance, (5, 10))


def test_words_are_still_cut_as_the_vocabulary_was(files):
    old = hashbench.load_index(files / "words.index.h5")
    new = hashbench.build_index(
        hashbench.load_dataset(files / "words.h5"), hashbench.make_hasher("lsh"), views=["text"]
    )
    for index in (old, new):
        found = [text_query(index, text).features.toarray()[0] for text in TEXTS]
        np.testing.assert_allclose(found, np.load(files / "answers.npz")["words"], atol=1e-6)


@pytest.mark.parametrize("model", ["mean", "cls", "clip"])
def test_a_text_model_is_still_pooled_as_its_index_was(files, model):
    pytest.importorskip("sentence_transformers")
    index = hashbench.load_index(files / f"{model}.index.h5")
    settings = json.loads(index.attachments["text/extractor"][0]) | {"model": str(files / model)}
    index.attachments["text/extractor"] = np.array([json.dumps(settings)])  # the model's folder has moved
    found = [text_query(index, text).features[0] for text in TEXTS]
    np.testing.assert_allclose(found, np.load(files / "answers.npz")[model], atol=1e-4)

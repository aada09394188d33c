"""An index that a release wrote gives the answers that it gave then.

version1-answers.zip holds release 0.1.0's answers from every index of version1.zip, and the indexes that that
lacks: multi-label ones, a plugin's, and one of extracted features. All its data is generated.
"""

import json
import re
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest

import hashbench
from hashbench.methods.registry import find_method

ARCHIVES = [Path(__file__).parents[1] / "formats" / name for name in ("version1.zip", "version1-answers.zip")]
ANSWERS = json.loads(zipfile.Path(ARCHIVES[1], "answers.json").read_text())
EXTRACTED = "extracted-index.h5"
RELEASED_TRANSFORMS = {
    *("Affine", "AnchorWeights", "CauchyKernel", "Centre", "Chain", "Cosine", "Damping", "GaussianKernel"),
    *("LikeliestCode", "Link", "Prototypes", "RankedCode", "RowFingerprint", "ScaleColumns", "Scaling"),
    *("SecondLayer", "SignedRoot", "SparseCodes", "UnitRows", "UnitSums"),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("version1")
    for path in ARCHIVES:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder)
    return folder


def test_the_indexes_hold_every_released_kind_of_transform(files):
    kinds = set()
    for name in ANSWERS:
        with h5py.File(files / name) as file:
            trees = file["model/tree"][()] + file["inputs/tree"][()]
        kinds |= set(re.findall(r'"transform": "(\w+)"', trees.decode()))
    assert kinds == RELEASED_TRANSFORMS


@pytest.mark.parametrize("name", sorted(ANSWERS.keys() - {EXTRACTED}))
def test_an_index_gives_the_same_answers(files, name):
    plugin = find_method(f"{files / 'my_method.py'}:MyHasher") if name == "plugin.h5" else None
    source = "multilabel.h5" if plugin or "multilabel" in name else "generated.h5"
    dataset, index = hashbench.load_dataset(files / source), hashbench.load_index(files / name, plugin)
    for view, expected in ANSWERS[name].items():
        found = index.search(dataset.views[view][:10], view, top=5)
        same = (found.rows == expected["rows"]) & (found.distances == expected["distances"])
        # Another processor's rounding may move a bit of one query.
        assert np.count_nonzero(same.all(axis=1)) >= 9


def test_an_index_of_extracted_features_answers_photos_and_words(files, cli):
    pytest.importorskip("cv2")
    for view, query in [("image", files / "query.png"), ("text", "round ring")]:
        found = json.loads(cli("search", files / EXTRACTED, f"--{view}", query, "--top", 5, "--json").stdout)
        assert [(hit["id"], hit["distance"]) for hit in found] == [
            (hit["id"], hit["distance"]) for hit in ANSWERS[EXTRACTED][view]
        ]

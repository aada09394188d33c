"""The models that both releases saved, and release 0.2.0's indexes of shallow methods, answer as they did.

version1-models.zip holds three models. version2-indexes.zip holds an index of each shallow method, or a model
if the method gives no binary codes. `answers.json` has each file's queries, and its release's answers.
All their data is generated.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import hashbench

FORMATS = Path(__file__).parents[1] / "formats"
ANSWERS = {
    (archive, name): answers
    for archive in ("version1-models.zip", "version2-indexes.zip")
    for name, answers in json.loads(zipfile.Path(FORMATS / archive, "answers.json").read_text()).items()
}
MODELS = [file for file in ANSWERS if file[1].endswith(".model.h5")]
LEAST_ALIKE = 9  # of 10 queries: another processor's rounding may move a bit of one


def unpacked(archive, name, folder):
    with zipfile.ZipFile(FORMATS / archive) as files:
        return files.extract(name, folder)


@pytest.mark.parametrize(("archive", "name"), MODELS)
def test_a_model_gives_the_same_codes(archive, name, tmp_path):
    model = hashbench.load_model(unpacked(archive, name, tmp_path))
    for asked in ANSWERS[archive, name]:
        codes = model.encode(asked["view"], np.array(asked["features"]), asked["role"])
        assert np.isclose(codes, asked["codes"], atol=1e-6).all(axis=1).sum() >= LEAST_ALIKE


@pytest.mark.parametrize(("archive", "name"), [file for file in ANSWERS if file not in MODELS])
def test_an_index_gives_the_same_answers(archive, name, tmp_path):
    index = hashbench.load_index(unpacked(archive, name, tmp_path))
    for asked in ANSWERS[archive, name]:
        found = index.search(np.array(asked["features"]), asked["view"], top=5)
        same = (found.ids == asked["ids"]) & (found.distances == asked["distances"])
        assert same.all(axis=1).sum() >= LEAST_ALIKE

"""Damaged and senseless files end in a dataset or an InputError, and in nothing else.

HASHBENCH_FUZZ_ROUNDS sets how many damaged copies of each format are tried.
"""

import os
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.datasets import save_dataset
from hashbench.datasets.importing.reading import read_sources
from hashbench.datasets.importing.variables import read_variables
from hashbench.datasets.inspection import describe_dataset

ROUNDS = int(os.environ.get("HASHBENCH_FUZZ_ROUNDS", 60))
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # damaged numbers overflow
CHECKSUMMED = ["a.z.mat", "a.npz", "stored"]


def attempt(*paths):
    with suppress(InputError):
        dataset = read_sources(paths, "fuzzed").dataset
        describe_dataset(dataset)
        return dataset
    return None


def damage(content, rng):
    if rng.random() < 0.15:
        return content[: rng.integers(len(content))]
    damaged = bytearray(content)
    for place in rng.integers(len(content), size=rng.integers(1, 4)):
        damaged[place] = rng.choice([0, 255, damaged[place] ^ 1 << rng.integers(8), rng.integers(256)])
    return damaged


@pytest.fixture
def sound(small, write, cell, tmp_path):
    """A small dataset in the format that `name` gives."""

    def save(name):
        image, text, labels = small.views["image"], small.views["text"], small.labels * 1.0
        if name == "stored":
            return save_dataset(small)
        if name in ("a.npz", "a.h5", "a.v4.mat", "a.fvecs"):
            return write(name, I=image, T=text.toarray(), L=labels)
        if name == "a.csv":
            pd.DataFrame(image).assign(label=labels.argmax(axis=1)).to_csv(tmp_path / name)
            return tmp_path / name
        return write(name, s={"X": cell(image, text), "class_names": cell(*"abcd")}, L=labels)

    return save


@pytest.mark.parametrize("name", [*CHECKSUMMED, "a.mat", "a.v4.mat", "a.v73.mat", "a.h5", "a.fvecs", "a.csv"])
def test_damaged_bytes(sound, small, name):
    path, rng = sound(name), np.random.default_rng(0)
    content, clean = path.read_bytes(), read_sources([path], "clean").dataset
    image = next(features for features in clean.views.values() if features.shape[1] == 5)
    assert np.array_equal(image, small.views["image"].astype(image.dtype))
    refused = 0
    for _ in range(ROUNDS):
        path.write_bytes(damage(content, rng))
        dataset = attempt(path)
        refused += dataset is None
        if dataset and name in CHECKSUMMED:
            assert dataset.fingerprint == clean.fingerprint
    assert refused


@pytest.mark.parametrize("error", [TypeError, KeyError, ValueError, IndexError])
@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("a.mat", "formats.mat.flatten"),
        ("a.v73.mat", "formats.mat.flatten"),
        ("a.npz", "importing.variables._plain"),
        ("a.csv", "formats.text._parse"),
    ],
)
def test_a_bug_in_a_reader_is_not_taken_for_damage(sound, monkeypatch, name, function, error):
    def bug(*_):
        raise error("a bug")

    monkeypatch.setattr(f"hashbench.datasets.{function}", bug)
    with pytest.raises(error, match="a bug") as raised:
        attempt(sound(name))
    assert not isinstance(raised.value, InputError)


NAMES = "I_tr I_te I_db T_tr T_te L_tr L_te L_db X Y L labels gnd"
NAMES += " test_idx train_idx ids class_names view_names split S"
ARRAYS = st.builds(
    lambda shape, kind: kind((np.arange(np.prod(shape, dtype=int)).reshape(shape) ** 2 // 3) % 2),
    st.sampled_from(
        [(), (0,), (1,), (12,), (12,), (12, 1), (1, 12), (12, 2), (12, 2), (2, 12), (12, 12), (12, 2, 2)]
    ),
    st.sampled_from(
        [
            np.asarray,
            lambda values: values * 0.5,
            lambda values: np.asarray(values, dtype=bool),
            lambda values: np.asarray(values, dtype=str),
            lambda values: np.where(values, np.nan, 1),
            lambda values: sparse.csr_array(values * 1.0) if np.ndim(values) == 2 else values,
        ]
    ),
)


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(NAMES.split()), ARRAYS, max_size=6), st.booleans())
def test_any_variables_under_usual_names(write, variables, start_valid):
    valid = {"X": np.arange(36.0).reshape(12, 3), "L": np.arange(12) % 2} if start_valid else {}
    if dataset := attempt(write("a.mat", **(valid | variables))):
        assert all(features.shape[0] == dataset.n_items for features in dataset.views.values())


NUMBERS = {"1": 1, "0": 0, "-2.5": -2.5, "1e3": 1000, '"3"': 3, "true": 1, "−7": -7}
OTHERS = ["", " ", "a", "label", "id", "NaN", '"', "#", "1,5", "é", "\t"]


@settings(max_examples=150)
@example(changes=[(4, 1, "#"), (5, 1, "#")], separator=",")
@given(
    st.lists(
        st.tuples(st.integers(1, 6), st.integers(0, 3), st.sampled_from([*NUMBERS, *OTHERS])), max_size=4
    ),
    st.sampled_from(",; \t"),
)
def test_a_table_gives_its_numbers_or_a_message(tmp_path, changes, separator):
    rows = [["0.25", "0.5", "3", "4"] for _ in range(8)]
    for row, column, text in changes:
        rows[row][column] = text
    (path := tmp_path / "a.csv").write_text("\n".join(map(separator.join, rows)), encoding="utf-8")
    if not any(cell in OTHERS for row in rows for cell in row):
        expected = [[NUMBERS[cell] if cell in NUMBERS else float(cell) for cell in row] for row in rows]
        assert read_variables(path)["a"].tolist() == expected
        return
    with suppress(InputError):
        found = read_variables(path).get("a", np.empty((0, 0)))
        # A comment or a row of headings may take rows away, but no number changes column.
        assert found[-1].tolist() == [0.25, 0.5, 3, 4]

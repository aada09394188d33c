"""Damaged and senseless files end in a dataset or an InputError, and in nothing else."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.datasets import save_dataset
from hashbench.datasets.descriptions import describe_dataset
from hashbench.datasets.formats import tables
from hashbench.datasets.formats.importing import import_dataset
from hashbench.datasets.formats.sources import SourceFile

ROUNDS = 80


def attempt(*paths):
    with suppress(InputError):
        dataset = import_dataset(paths, "fuzzed").dataset
        describe_dataset(dataset)
        return dataset
    return None


def damage(content, rng):
    damaged = bytearray(content)
    for place in rng.integers(len(content), size=rng.integers(1, 4)):
        damaged[place] = rng.choice([0, 255, damaged[place] ^ 1 << rng.integers(8), rng.integers(256)])
    return damaged


@pytest.mark.parametrize("name", ["a.mat", "a.z.mat", "a.v73.mat", "a.npz", "stored"])
def test_damaged_bytes(small, write, cell, name):
    image, text = small.views["image"], small.views["text"]
    if name == "stored":
        path = save_dataset(small)
    elif name == "a.npz":
        path = write(name, I=image, T=text.toarray(), L=small.labels)
    else:
        path = write(name, s={"X": cell(image, text), "class_names": cell(*"abcd")}, L=small.labels * 1.0)
    content, clean, rng = path.read_bytes(), attempt(path), np.random.default_rng(0)
    refused = 0
    for _ in range(ROUNDS):
        path.write_bytes(damage(content, rng))
        dataset = attempt(path)
        refused += dataset is None
        if dataset and name in ("a.z.mat", "a.npz", "stored"):  # only these formats have checksums
            assert dataset.fingerprint == clean.fingerprint
    assert refused


def test_damaged_strings_that_hang_the_hdf5_library(write, monkeypatch):
    monkeypatch.setattr("hashbench.datasets.hdf5._PATIENCE_SECONDS", 1)
    path = write("a.h5", X=np.eye(12, 3), labels=[b"cat", b"dog"] * 6)
    content = path.read_bytes()
    first_string = content.index(b"GCOL") + 16  # its entry in the heap now has no index and no length
    path.write_bytes(content[:first_string] + bytes(16) + content[first_string + 16 :])
    with pytest.raises(InputError, match="damaged"):
        import_dataset([path], "fuzzed")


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


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from(NAMES.split()), ARRAYS, max_size=6), st.booleans())
def test_any_variables_under_usual_names(write, variables, start_valid):
    valid = {"X": np.arange(36.0).reshape(12, 3), "L": np.arange(12) % 2} if start_valid else {}
    if dataset := attempt(write("a.mat", **(valid | variables))):
        assert all(features.shape[0] == dataset.n_items for features in dataset.views.values())


CELLS = [
    "1",
    "0",
    "-2.5",
    "1e3",
    "7",
    "",
    " ",
    "a",
    "label",
    "id",
    "NaN",
    '"',
    '"3"',
    "#",
    "1,5",
    "é",
    "\t",
    "true",
]


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 3), st.sampled_from(CELLS)), max_size=5),
    st.sampled_from(",; \t"),
    st.booleans(),
)
def test_both_text_parsers_agree(tmp_path, monkeypatch, changes, separator, has_words):
    rows = [[str(row), "0.5", "word" if has_words else "3", "4"] for row in range(8)]
    for row, column, text in changes:
        rows[row][column] = text
    (path := tmp_path / "a.csv").write_text("\n".join(map(separator.join, rows)), encoding="utf-8")
    attempt(path)
    outcomes = []
    for threshold in (0, 2**30):
        monkeypatch.setattr(tables, "COMPILED_FROM_BYTES", threshold)
        try:
            variables = tables.read_table(SourceFile(path), "a").variables
            outcomes.append({name: values.tolist() for name, values in variables.items()})
        except InputError as error:
            outcomes.append(str(error))
    assert "damaged" not in str(outcomes)  # which is how an unforeseen exception would be reported
    assert outcomes[0] == outcomes[1]

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.core.labels import as_multi_hot, share_classes

CLASSES = np.array([2, 0, 1, 0])
ONE_HOT = np.eye(3, dtype=bool)[CLASSES]
NAMES = np.array(["art", "music", "war"])[CLASSES]

FORMS = {
    "from 0": CLASSES,
    "from 1": CLASSES + 1,
    "narrow": (CLASSES * 100).astype(np.uint8),
    "float column": CLASSES[:, None] + 1.0,
    "half precision": CLASSES.astype(np.float16),
    "sparse column": sparse.csr_array(CLASSES[:, None]),
    "list": CLASSES.tolist(),
    "text": NAMES,
    "text column": NAMES[:, None],
    "padded text": ["war  ", "art  ", "music", "art"],
    "bytes": NAMES.astype("S"),
    "categorical": pd.Series(NAMES, dtype="category"),
    "sets": [{name} for name in NAMES],
    "bool": ONE_HOT,
    "column-major": np.asfortranarray(ONE_HOT, dtype=np.float32),
    "signs": 2 * ONE_HOT.astype(np.int8) - 1,
    "sparse": sparse.coo_matrix(ONE_HOT),
    "sparse signs": sparse.csr_array(2.0 * ONE_HOT - 1),
    "table of mixed types": pd.DataFrame(ONE_HOT).astype({0: int}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_matrix(form):
    matrix, names = as_multi_hot(FORMS[form])
    np.testing.assert_array_equal(matrix, ONE_HOT, strict=True)
    assert len(names) == 3


def test_names():
    assert as_multi_hot(NAMES)[1] == ["art", "music", "war"]
    assert as_multi_hot([10.0, 9.0])[1] == ["9", "10"]


def test_several_classes_or_none_for_an_item():
    matrix, names = as_multi_hot([["sky", "sea"], [], ["sky"], None, " "])
    assert names == ["sea", "sky"]
    assert matrix.astype(int).tolist() == [[1, 1], [0, 0], [0, 1], [0, 0], [0, 0]]


@pytest.mark.parametrize("column", [[[0], [1], [0]], [[-1], [1], [-1]], [False, True, False]])
def test_two_values_in_a_column_are_two_classes(column):
    assert as_multi_hot(column)[0].argmax(axis=1).tolist() == [0, 1, 0]
    assert as_multi_hot(column)[0].any(axis=1).all()


@pytest.mark.parametrize("n_columns", [0, 1, 2])
def test_a_bool_matrix_is_unchanged(n_columns):
    np.testing.assert_array_equal(as_multi_hot(ONE_HOT[:, :n_columns])[0], ONE_HOT[:, :n_columns])


def test_a_class_on_one_side_only_does_not_shift_the_others():
    query, database = share_classes(["war", "zoo"], NAMES)
    assert (query.classes.tolist(), database.classes.tolist()) == ([2, 3], CLASSES.tolist())


@pytest.mark.parametrize(("numbers", "columns"), [([0, 2], [0, 2]), ([1, 3], [0, 2])])
def test_class_numbers_beside_a_matrix(numbers, columns):
    assert share_classes(numbers, ONE_HOT)[0].classes.tolist() == columns
    assert share_classes(ONE_HOT, numbers)[1].classes.tolist() == columns


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([1, np.nan, np.nan], "2 of 3 entries are NaN"),
        (pd.Series(["art", np.nan]), "NaN"),
        ([[1, np.nan], [0, 1]], "1 entries are NaN"),
        (sparse.csr_array([[0, np.nan], [0, 1]]), "1 entries are NaN"),
        ([0.5, 1], "1 of 2 entries are not class numbers"),
        ([[0.9, 0.1], [0, 1]], "2 entries have other values, such as 0.9"),
        ([[1, 0], [-1, 1]], "mixes 0 with 1 entries of -1"),
        ([0, 1, 2, -1], "1 items have class -1"),
        (np.array(["art", 1], dtype=object), "mixes text with 1 numbers"),
        (np.zeros((2, 2, 2)), r"shape \(2, 2, 2\)"),
        (None, r"shape \(\)"),
        ([{}, {}], "neither numbers nor text"),
        ([1j, 2], "complex"),
        (np.arange(100_001), "past the limit"),
        (sparse.csr_array((2, 10**9)), "past the limit"),
    ],
)
def test_bad_labels(labels, message):
    with pytest.raises(InputError, match=message):
        as_multi_hot(labels)


@pytest.mark.parametrize(
    ("query", "database", "message"),
    [
        ([1, 2], ONE_HOT, "which column is which class"),
        (NAMES, ONE_HOT, "which column is which class"),
        (NAMES, CLASSES, "text and the other numbers"),
        (ONE_HOT[:2, :2], ONE_HOT, r"\(2, 2\) and database_labels \(4, 3\)"),
    ],
)
def test_sides_that_cannot_be_matched(query, database, message):
    with pytest.raises(InputError, match=message):
        share_classes(query, database)

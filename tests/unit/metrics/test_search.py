from itertools import count

import faiss
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hashbench.core.errors import InputError
from hashbench.metrics.hamming import nearest, scanning, search


@pytest.fixture(autouse=True)
def as_a_later_search(monkeypatch):
    """Otherwise, whichever test ran first would miss the kernels."""
    monkeypatch.setattr(search, "_searches", count(1))


def draw(seed, n_rows, n_bytes, below=256):
    return np.random.default_rng(seed).integers(0, below, (n_rows, n_bytes), dtype=np.uint8)


@given(
    st.integers(1, 40),
    st.integers(1, 900),
    st.sampled_from([2, 3, 8, 72]),
    st.sampled_from([1, 2, 256]),
    st.integers(1, 1000),
    st.integers(1, 5),
    st.booleans(),
)
def test_equals_a_stable_sort(monkeypatch, n_queries, n_items, n_bytes, below, top, threads, is_first):
    monkeypatch.setattr(search, "_searches", count(0 if is_first else 1))
    monkeypatch.setattr(search, "_BYTES_A_THREAD", 1)
    monkeypatch.setattr(scanning, "_PAIRS_WORTH_PLANES", 0)
    monkeypatch.setattr(scanning, "_PLANE_TILE_BYTES", 1)
    queries, database = draw(0, n_queries, n_bytes), draw(n_items, n_items, n_bytes, below)
    every = np.unpackbits(queries[:, None] ^ database, axis=2).sum(axis=2)
    distances, rows = nearest(queries, database, top, threads=threads)
    np.testing.assert_array_equal(rows, every.argsort(axis=1, kind="stable")[:, :top])
    np.testing.assert_array_equal(distances, np.sort(every)[:, :top])


@pytest.mark.parametrize("n_bytes", [1, 8, 13, 128, 512])
def test_distances_are_those_of_faiss(n_bytes):
    queries, database = draw(0, 600, n_bytes), draw(1, 8_000, n_bytes)
    queries[:2], database[:2] = [[0], [255]], [[0], [255]]
    index = faiss.IndexBinaryFlat(8 * n_bytes)
    index.add(database)
    np.testing.assert_array_equal(nearest(queries, database, 100)[0], index.search(queries, 100)[0])


@pytest.mark.parametrize("earlier_searches", [0, 1])
def test_strided_and_empty_input_and_the_callers_arrays(monkeypatch, earlier_searches):
    monkeypatch.setattr(search, "_searches", count(earlier_searches))
    database = draw(0, 50, 8)
    assert nearest(database[::2], np.asfortranarray(database), 1)[1].ravel().tolist() == [*range(0, 50, 2)]
    assert nearest(database[:0], database, 3)[0].shape == (0, 3)
    assert nearest(database, database[:0], 3)[1].shape == (50, 0)
    assert database.flags.writeable


@pytest.mark.parametrize(
    ("queries", "top", "message"),
    [
        (draw(0, 2, 4), 1, "code lengths differ"),
        (np.ones((2, 8)), 1, "uint8"),
        (draw(0, 2, 8), 0, "top must"),
    ],
)
def test_bad_input(queries, top, message):
    with pytest.raises(InputError, match=message):
        nearest(queries, draw(1, 5, 8), top)

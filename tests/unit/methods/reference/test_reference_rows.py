"""The reference rows, against faiss's own indexes and plain NumPy."""

import faiss
import numpy as np
import pytest
from scipy import sparse

from hashbench import InputError, Unsupported, evaluate, make_hasher
from hashbench.methods.reference.quantisers import EqualParts
from hashbench.metrics import true_neighbours

RNG = np.random.default_rng(0)
FEATURES = (RNG.normal(size=(700, 6)) @ RNG.normal(size=(6, 16)) + RNG.normal(size=(700, 16))).astype(
    np.float32
)
QUERIES, DATABASE = FEATURES[:50], FEATURES[50:]
TRUTH = true_neighbours(QUERIES, DATABASE, 10)


def recall(name, **parameters):
    hasher = make_hasher(name, **parameters).fit({"view": DATABASE})
    codes = hasher.encode("view", QUERIES, "query"), hasher.encode("view", DATABASE, "database")
    return evaluate(*codes, metrics="recall@10", neighbours=TRUTH, distance=hasher.ranked_by)["recall@10"]


def recall_of(index):
    index.train(DATABASE)
    index.add(DATABASE)
    return np.mean([np.isin(*rows) for rows in zip(index.search(QUERIES, 10)[1], TRUTH, strict=True)])


def test_exact_search_finds_every_true_neighbour():
    assert recall("exact") == recall_of(faiss.IndexFlatL2(16)) == 1


def test_pq_has_the_recall_of_faisss_index():
    assert recall("pq", n_bits=32) == pytest.approx(recall_of(faiss.IndexPQ(16, 4, 8)), abs=1e-9)


def test_opq_has_the_recall_of_faisss_index():
    rotation = faiss.OPQMatrix(16, 4)
    rotation.niter = 3
    theirs = recall_of(faiss.IndexPreTransform(rotation, faiss.IndexPQ(16, 4, 8)))
    assert recall("opq", n_bits=32, rounds=3) == pytest.approx(theirs, abs=0.01)


def test_an_item_never_takes_more_bits_than_the_table_says():
    hasher = make_hasher("pq", n_bits=12).fit({"view": DATABASE[:20, :7]})
    parts = np.split(hasher.encode("view", FEATURES[:, :7], "database"), 3, axis=1)
    assert [len(np.unique(part, axis=0)) for part in parts] == [16, 16, 16]
    assert hasher.notes_ == ["quantised in 3 parts of 4 bits, not of 8"]
    with pytest.raises(Unsupported, match="cannot make 32 parts of 8 bits from 16 dimensions"):
        make_hasher("pq", n_bits=256).fit({"view": DATABASE})


def test_parts_of_unequal_width_are_padded_one_by_one():
    assert EqualParts(3)(np.arange(1.0, 8)[None]).tolist() == [[1, 2, 3, 4, 5, 0, 6, 7, 0]]


def test_sign_has_a_bit_for_each_dimension():
    features = np.column_stack([DATABASE, np.ones(len(DATABASE))])
    hasher = make_hasher("sign", n_bits=8).fit({"view": features})
    np.testing.assert_array_equal(hasher.encode("view", features), features > 0)
    assert "1 of the 17 bits is constant" in hasher.notes_[1]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_true_neighbours_equal_a_stable_sort(form):
    features = np.random.default_rng(0).integers(3, size=(300, 5))
    distances = ((features[:20, None] - features[20:]) ** 2).sum(axis=2)
    found = true_neighbours(form(features[:20]), form(features[20:]), 40)
    np.testing.assert_array_equal(found, distances.argsort(axis=1, kind="stable")[:, :40])


def test_a_large_offset_costs_no_neighbour():
    np.testing.assert_array_equal(
        true_neighbours(np.float64(QUERIES) + 1e8, np.float64(DATABASE) + 1e8, 10), TRUTH
    )


@pytest.mark.parametrize("k", [0, 651, 2.5])
def test_a_bad_number_of_neighbours(k):
    with pytest.raises(InputError, match="from 1 to the database's 650"):
        true_neighbours(QUERIES, DATABASE, k)

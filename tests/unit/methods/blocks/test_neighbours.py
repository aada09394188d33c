import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

from hashbench.core import linalg
from hashbench.core.arrays import unit_rows
from hashbench.methods.blocks import neighbours
from hashbench.methods.blocks.neighbours import mean_distance, nearest_neighbours
from tests.oracles.generated import generated_counts, generated_labels


def by_sorting(rows, k):
    distances = cdist(rows, rows, "sqeuclidean").round(9)
    np.fill_diagonal(distances, np.inf)
    indices = np.argsort(distances, axis=1, kind="stable")[:, : min(k, len(rows) - 1)]
    return indices, np.take_along_axis(distances, indices, axis=1)


@given(st.integers(0, 999), st.integers(2, 40), st.integers(1, 12), st.integers(1, 16), st.booleans())
def test_equals_a_stable_sort_with_many_ties(monkeypatch, seed, n_items, k, tile, inverted):
    monkeypatch.setattr(linalg, "SPARSE_BELOW", 2 * inverted)
    monkeypatch.setattr(neighbours, "TILE", tile)
    rows = np.random.default_rng(seed).integers(-1, 3, (n_items, 3)).astype(float)
    found = nearest_neighbours(rows, k)
    indices, distances = by_sorting(rows, k)
    assert np.array_equal(found.indices, indices)
    assert np.array_equal(found.distances, distances)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("n_dims", "density"), [(12, 0.3), (200, 0.01)])
def test_rounding_does_not_break_ties(form, n_dims, density):
    rows = unit_rows((np.random.default_rng(0).random((700, n_dims)) < density).astype(float))
    found = nearest_neighbours(form(rows), 8)
    indices, distances = by_sorting(rows, 8)
    assert np.array_equal(found.indices, indices)
    assert np.array_equal(found.distances == 0, distances == 0)


def test_a_large_search_is_approximate_and_notes_its_true_recall(monkeypatch):
    rng = np.random.default_rng(0)
    rows = generated_counts(generated_labels(3000, 10, rng), 150, rng, words_per_item=60).astype(float)
    exact_notes, notes = [], []
    exact = nearest_neighbours(rows, 10, exact_notes)
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 1000)
    found = nearest_neighbours(rows, 10, notes)
    assert np.array_equal(found.indices, nearest_neighbours(rows, 10).indices)
    assert np.array_equal(found.distances, ((rows[found.indices] - rows[:, None]) ** 2).sum(axis=2))
    recall = np.mean(found.distances <= exact.distances[:, -1:])
    assert 0.9 < recall < 1
    assert exact_notes == []
    assert int(notes[0].split()[-1].rstrip("%")) == pytest.approx(100 * recall, abs=5)


@pytest.mark.parametrize("distinct", [1, 3, 6000])
def test_an_approximate_search_fills_every_list(monkeypatch, distinct):
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 1000)
    monkeypatch.setattr(neighbours, "CELLS_SEARCHED", 1)
    rows = np.random.default_rng(0).standard_cauchy((distinct, 4))[np.arange(6000) % distinct]
    found = nearest_neighbours(rows, 5)
    with_self = np.sort(np.column_stack([np.arange(6000), found.indices]))
    assert (np.diff(with_self) > 0).all()
    assert np.isfinite(found.distances).all()


def test_the_mean_distance_is_over_all_pairs(monkeypatch):
    monkeypatch.setattr(neighbours, "TILE", 7)
    rows = np.random.default_rng(0).random((30, 4))
    assert mean_distance(rows) == pytest.approx(pdist(rows).mean(), rel=1e-12)

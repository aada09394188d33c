"""What a score cannot show about the uni-modal baselines: each against a naive form of its definition."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, sparse
from scipy.spatial.distance import cdist, pdist

from hashbench.core.arrays import unit_rows
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import random_rotation
from hashbench.methods.blocks.kernels import k_means
from hashbench.methods.registry import find_method
from hashbench.methods.unimodal.sklsh import neighbourhood_radius
from hashbench.methods.unimodal.sth import svm_weights

ROWS = np.random.default_rng(0).gamma(2, size=(120, 12)) * np.linspace(3, 1, 12)
CENTRED = ROWS - ROWS.mean(axis=0)
AXES = np.linalg.svd(CENTRED, full_matrices=False)[2].T


def fitted(name, rows=ROWS, **params):
    return find_method(name)(**{"n_bits": 8, **params}).fit({"x": rows})


def codes(name, rows=ROWS, **params):
    return fitted(name, rows, **params).encode("x", rows)


def assert_same_up_to_complement(bits, expected):
    assert np.array_equal(bits == bits[0], expected == expected[0])


def test_random_codes_are_unrelated_however_near_the_rows():
    rows = np.ones((2000, 3)) + np.arange(2000)[:, None] * [2.0**-52, 0, 0]
    model = find_method("random")(n_bits=100).fit({"a": rows, "b": rows})
    bits = model.encode("a", rows)
    for other in np.roll(bits, 1, axis=0), np.roll(bits, 64, axis=1), model.encode("b", rows):
        assert np.mean(bits == other) == pytest.approx(0.5, abs=0.005)
    assert np.abs(bits.mean(axis=0) - 0.5).max() < 0.05


def test_random_codes_tell_apart_rows_with_the_same_values():
    assert len(np.unique(codes("random", sparse.eye_array(300), n_bits=64), axis=0)) == 300


def test_lsh_bits_differ_in_proportion_to_the_centred_angle():
    angles = np.arccos(1 - pdist(CENTRED[:10], "cosine"))
    assert_allclose(pdist(codes("lsh", n_bits=4096)[:10], "hamming"), angles / np.pi, atol=0.03)


def test_sklsh_bits_differ_as_its_papers_series_says():
    kernel, m = np.exp(-pdist(ROWS[:10], "sqeuclidean") / (2 * 12.0**2)), np.arange(1, 500)[:, None]
    expected = 8 / np.pi**2 * np.sum((1 - kernel ** (m**2)) / (4 * m**2 - 1), axis=0)
    assert_allclose(pdist(codes("sklsh", n_bits=4096, sigma=12)[:10], "hamming"), expected, atol=0.03)


def test_sklsh_bandwidth_is_the_mean_distance_to_the_kth_neighbour():
    expected = np.sort(cdist(ROWS, ROWS))[:, 50].mean()
    assert neighbourhood_radius(ROWS, 50, np.random.default_rng(0)) == pytest.approx(expected)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
class TestClosedForms:
    def test_pcah(self, form):
        assert_same_up_to_complement(codes("pcah", form(ROWS)), CENTRED @ AXES[:, :8] > 0)

    def test_lsi(self, form):
        left = np.linalg.svd(ROWS, full_matrices=False)[0][:, :8]
        assert_same_up_to_complement(codes("lsi", form(ROWS)), left > np.median(left, axis=0))

    @pytest.mark.parametrize("n_bits", [8, 30])
    def test_sph(self, form, n_bits):
        u = CENTRED @ AXES[:, :n_bits]
        ranges = np.ptp(u, axis=0)
        modes = sorted((f / r, j) for j, r in enumerate(ranges) for f in range(1, n_bits + 1))[:n_bits]
        expected = np.transpose([np.cos(np.pi * rate * (u[:, j] - u[:, j].min())) > 0 for rate, j in modes])
        assert_same_up_to_complement(codes("sph", form(ROWS), n_bits=n_bits), expected)


@pytest.mark.parametrize("name", ["pcah", "lsi"])
def test_bits_past_the_rank_are_constant_and_noted(name):
    rows = ROWS[:, :5] @ ROWS[:5]
    model = fitted(name, rows)
    assert model.encode("x", ROWS).any(axis=0).tolist()[5:] == [False] * 3
    assert model.notes_ == ["3 of the 8 bits are constant: the features have rank 5"]


@pytest.mark.parametrize(
    ("name", "params", "reason"),
    [
        *((name, {"n_bits": 13}, "13 bits from 12 dimensions") for name in ("pcah", "lsi", "itq")),
        ("agh", {"n_bits": 20, "anchors": 20}, "20 bits from 20 anchors"),
        ("agh", {"n_bits": 7, "layers": 2}, "even number"),
        ("sth", {"n_bits": 120}, "give only 119"),
        ("srh", {"n_bits": 120}, "at least 121 training items"),
    ],
)
def test_a_cell_that_cannot_be_filled_gives_its_reason(name, params, reason):
    with pytest.raises(Unsupported, match=reason):
        fitted(name, **params)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0, 0.1])
@pytest.mark.parametrize("name", ["lsh", "sklsh", "sph", "pcah", "lsi", "itq", "agh", "sth", "srh"])
def test_identical_training_items_give_one_code_or_a_reason(name, value):
    try:
        bits = codes(name, np.full((40, 12), value))
    except Unsupported:
        assert (name, value) == ("sth", 0)
    else:
        assert (bits == bits[0]).all()


def test_itq_equals_the_plain_alternation_and_descends():
    model = fitted("itq")
    axes = fitted("pcah").functions_["x"].weights
    components, rotation = CENTRED @ axes, random_rotation(8, np.random.default_rng(0))
    for _ in range(50):
        corners = np.sign(components @ rotation)
        rotation = linalg.orthogonal_procrustes(components, corners)[0]
    weights = model.functions_["x"].weights
    assert_allclose(weights, axes @ rotation, atol=1e-9)
    assert_allclose(weights.T @ weights, np.eye(8), atol=1e-9)
    assert model.objective_[-1] == pytest.approx(np.sum((corners - components @ rotation) ** 2))
    assert (np.diff(model.objective_) < 0).all()


def anchor_graph(model):
    distances = cdist(ROWS, model.functions_["x"].steps[0].anchors)
    third = np.sort(distances)[:, [2]]
    z = np.exp(-((distances / third.mean()) ** 2)) * (distances <= third)
    z /= z.sum(axis=1, keepdims=True)
    return (z / z.sum(axis=0)) @ z.T


def test_agh_gives_the_eigenvectors_of_the_anchor_graph():
    model = fitted("agh", anchors=30, s=3)
    expected = np.linalg.eigh(anchor_graph(model))[1][:, -2:-10:-1] * np.sqrt(len(ROWS))
    assert_allclose(np.abs(model.functions_["x"](ROWS)), np.abs(expected), atol=1e-6)


def test_aghs_second_layer_is_balanced_and_cuts_the_least():
    laplacian = np.eye(len(ROWS)) - anchor_graph(fitted("agh", anchors=30, s=3))
    first, second = np.hsplit(fitted("agh", anchors=30, s=3, layers=2).functions_["x"](ROWS), 2)
    assert_allclose(second.sum(axis=0), 0, atol=1e-6)
    assert_allclose(np.diag((first > 0).T @ laplacian @ second), 0, atol=1e-6)  # no slope in either threshold


def test_k_means_ends_with_each_centre_at_the_mean_of_its_items():
    centres = k_means(ROWS, 5, 50, np.random.default_rng(0))
    nearest = cdist(ROWS, centres).argmin(axis=1)
    assert_allclose(centres, [ROWS[nearest == centre].mean(axis=0) for centre in range(5)])


def test_sth_learns_the_median_cut_of_the_generalised_eigenvectors():
    cosines = 1 - cdist(ROWS, ROWS, "cosine") - np.eye(len(ROWS))
    near = cosines >= np.sort(cosines)[:, [-25]]
    graph = cosines * (near | near.T)
    degrees = np.diag(graph.sum(axis=1))
    vectors = linalg.eigh(degrees - graph, degrees)[1][:, 1:9]
    assert_same_up_to_complement(fitted("sth").learned_codes("x"), vectors > np.median(vectors, axis=0))


def test_sth_spends_a_bit_on_telling_two_components_apart():
    bits = fitted("sth", linalg.block_diag(ROWS[:60], ROWS[60:])).learned_codes("x")
    assert_same_up_to_complement(bits[:, 0], np.arange(120) < 60)


def test_sths_svms_take_wide_sparse_indices_and_constant_bits():
    rows, bits = unit_rows(ROWS), np.c_[CENTRED @ AXES[:, 0] > 0, np.zeros(len(ROWS), bool)]
    thin = sparse.csr_array(rows)
    thin.indices, thin.indptr = thin.indices.astype(np.int64), thin.indptr.astype(np.int64)
    weights = svm_weights(thin, bits, 100)
    assert_allclose(weights, svm_weights(rows, bits, 100))
    assert np.mean((rows @ weights > 0) == bits) > 0.95
    assert not weights[:, 1].any()


def test_srh_equals_its_definition_item_by_item():
    n, (smoothing, gamma, eta) = len(ROWS), (0.7, 0.4, 2.0)
    local = np.zeros((n, n))
    for members in np.argsort(cdist(ROWS, ROWS))[:, :10]:
        places = np.sqrt(10) * np.linalg.svd(ROWS[members] - ROWS[members].mean(axis=0))[0][:, :2]
        rho = cdist(places, places)
        free = linalg.null_space(np.column_stack([np.ones(10), places]).T)
        bending = free.T @ (rho**2 * np.log(rho + np.eye(10))) @ free
        local[np.ix_(members, members)] += free @ np.linalg.inv(bending + smoothing * np.eye(7)) @ free.T
    squared, centring, basis = cdist(ROWS, ROWS) ** 2, np.eye(n) - 1 / n, linalg.null_space(np.ones((1, n)))
    kernel = centring @ np.exp(-squared / squared.mean()) @ centring
    inverse = np.linalg.inv(kernel + gamma * np.eye(n))
    cost = local * n / np.trace(local) + eta * gamma * inverse
    values = kernel @ inverse @ basis @ np.linalg.eigh(basis.T @ cost @ basis)[1][:, :8]
    bits = codes("srh", smoothing=smoothing, gamma=gamma, eta=eta)
    assert_same_up_to_complement(bits, values > np.median(values, axis=0))

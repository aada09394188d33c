import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from hashbench.methods.registry import find_method
from tests.oracles.thh import equation_28

N, K, ALPHA = 90, 4, 0.3
WEIGHTS = {"mu": 0.05, "beta": 2.0, "gamma": 0.5}
rng = np.random.default_rng(0)
VIEWS = {"image": rng.random((N, 12)), "text": 50 * rng.random((N, 7))}
DELTAS = [squareform(pdist(rows) / pdist(rows).mean()) for rows in VIEWS.values()]


def neighbourhoods(delta):
    """Column j marks j and its nearest others."""
    return 1.0 * (delta <= np.sort(delta, axis=0)[K])


def normalised(affinity):
    degrees = affinity.sum(axis=1)
    return np.eye(N) - affinity / np.sqrt(np.outer(degrees, degrees))


def hypergraph(incidence, weights=1.0):
    return normalised((incidence * weights / incidence.sum(axis=0)) @ incidence.T)


def simple_graph(delta):
    return normalised(
        np.exp(-(delta**2)) * (np.maximum(neighbourhoods(delta), neighbourhoods(delta).T) - np.eye(N))
    )


def defined_laplacian(name):
    if name == "uhgh":
        return hypergraph(np.hstack([neighbourhoods(delta) for delta in DELTAS]))
    if name == "phgh":
        incidence = np.exp(-sum(DELTAS) / 2) * neighbourhoods(sum(DELTAS))
        return hypergraph(incidence, incidence.sum(axis=0))
    image, text = (simple_graph(d) if name == "mgh" else hypergraph(neighbourhoods(d)) for d in DELTAS)
    return ALPHA * image + (1 - ALPHA) * text


def build(name, **params):
    return find_method(name)(n_bits=6, k=K, **params, **({"alpha": ALPHA} if name in ("mgh", "mhgh") else {}))


pytestmark = pytest.mark.parametrize("name", ["mgh", "uhgh", "phgh", "mhgh"])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_laplacian_follows_its_definition(name, form):
    laplacian = (
        build(name, reading="graph_only").fit(VIEWS)._laplacian([form(rows) for rows in VIEWS.values()])
    )
    assert_allclose(laplacian.toarray(), defined_laplacian(name), atol=1e-9)


@pytest.mark.parametrize("weights", [WEIGHTS, {"mu": 1e-4, "beta": 1e4, "gamma": 1e-4}], ids=str)
def test_the_literal_reading_is_equation_28(name, weights):
    model, topics = build(name, **weights), np.random.default_rng(1).random((N, 6))
    model._discover_topics = lambda views, rng: topics
    z, p = equation_28(topics.T, defined_laplacian(name), VIEWS["image"].T, **weights)
    model.fit(VIEWS)
    assert_allclose(model.codes_, z.T - z.mean(axis=1), atol=1e-5 * z.std())
    projected = VIEWS["image"] @ p
    assert np.array_equal(model.encode("image", VIEWS["image"]), projected > projected.mean(axis=0))


def test_the_graph_only_reading_takes_the_eigenvectors_after_the_first(name):
    x = VIEWS["image"]
    fit_cost = np.eye(N) - x @ np.linalg.solve(x.T @ x + WEIGHTS["gamma"] * np.eye(12), x.T)
    vectors = np.linalg.eigh(defined_laplacian(name) + WEIGHTS["beta"] * fit_cost)[1][:, 1:7]
    model = build(name, reading="graph_only", **WEIGHTS).fit(VIEWS)
    assert_allclose(np.abs(model.codes_), np.abs(vectors - vectors.mean(axis=0)), atol=1e-7)

import numpy as np
from numpy.testing import assert_allclose
from scipy import sparse

from hashbench.methods.blocks import graphs

INDICES = np.array([[1], [0], [1], [4], [3]])
WEIGHTS = np.array([[2.0], [2.0], [3.0], [5.0], [5.0]])
GRAPH = np.array([[0, 2, 0, 0, 0], [2, 0, 3, 0, 0], [0, 3, 0, 0, 0], [0, 0, 0, 0, 5], [0, 0, 0, 5, 0.0]])


def test_an_edge_joins_items_when_either_lists_the_other():
    assert np.array_equal(graphs.undirected_graph(INDICES, WEIGHTS).toarray(), GRAPH)


def test_laplacians_follow_their_definitions():
    graph, degrees = sparse.csr_array(GRAPH), GRAPH.sum(axis=1)
    assert_allclose(graphs.laplacian(graph).toarray(), np.diag(degrees) - GRAPH)
    expected = np.eye(5) - GRAPH / np.sqrt(np.outer(degrees, degrees))
    assert_allclose(graphs.normalised_laplacian(graph).toarray(), expected)


def test_a_hyperedge_holds_an_item_and_its_neighbours():
    incidence = graphs.neighbourhood_incidence(INDICES, WEIGHTS).toarray()
    assert incidence[:, 2].tolist() == [0, 3, 1, 0, 0]


def test_hypergraph_factors_follow_the_definition_and_skip_empty_edges():
    incidence, weights = np.array([[1, 0.5, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]), np.array([2.0, 3.0, 4.0])
    used = incidence[:, :2]
    affinity = used @ np.diag(weights[:2] / used.sum(axis=0)) @ used.T
    degrees, factor = graphs.hypergraph_factor(sparse.csr_array(incidence), weights)
    assert_allclose(degrees, affinity.sum(axis=1))
    assert_allclose((factor @ factor.T).toarray(), affinity)
    normalised = graphs.normalised_hypergraph_factor(sparse.csr_array(incidence), weights)
    assert_allclose((normalised @ normalised.T).toarray(), affinity / np.sqrt(np.outer(degrees, degrees)))


def test_component_vectors_span_the_null_space():
    graph = sparse.csr_array(np.pad(GRAPH, (0, 1)))  # the last item has no edge
    vectors = graphs.component_vectors(graph, np.sqrt(graph.sum(axis=1))).toarray()
    assert_allclose(vectors.T @ vectors, np.eye(2))
    assert_allclose(graphs.normalised_laplacian(graph) @ vectors, 0, atol=1e-15)

"""Sparse graphs and hypergraphs on the training items, and their Laplacians."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hashbench.core.arrays import Floats, Indices, reciprocal


def directed_graph(
    indices: Indices, weights: Floats | None = None, n_columns: int | None = None
) -> sparse.csr_array:
    """Row i has `weights[i]`, or ones, in the columns `indices[i]`. It is square by default."""
    n_rows, per_row = indices.shape
    values = np.ones(indices.size) if weights is None else weights.flatten()
    index_type = sparse.get_index_dtype(maxval=indices.size + n_rows)  # narrow indices speed up every product
    starts = np.arange(n_rows + 1, dtype=index_type) * per_row
    graph = sparse.csr_array(
        (values, indices.astype(index_type).ravel(), starts), shape=(n_rows, n_columns or n_rows)
    )
    graph.sort_indices()
    return graph


def undirected_graph(indices: Indices, weights: Floats | None = None) -> sparse.csr_array:
    """An edge wherever either item lists the other. Weights must be symmetric and not negative."""
    directed = directed_graph(indices, weights)
    return directed.maximum(directed.T).tocsr()


def neighbourhood_incidence(indices: Indices, weights: Floats | None = None) -> sparse.csr_array:
    """Items x hyperedges. Hyperedge j holds item j with weight 1, and its neighbours with `weights[j]`."""
    return (directed_graph(indices, weights).T + sparse.eye_array(len(indices))).tocsr()


def laplacian(graph: sparse.csr_array) -> sparse.csr_array:
    """D - W."""
    return (sparse.diags_array(graph.sum(axis=1)) - graph).tocsr()


def normalised_laplacian(graph: sparse.csr_array) -> sparse.csr_array:
    """I - D^-1/2 W D^-1/2. An item without edges keeps its 1 on the diagonal."""
    scale = sparse.diags_array(reciprocal(np.sqrt(graph.sum(axis=1))))
    return (sparse.eye_array(graph.shape[0]) - scale @ graph @ scale).tocsr()


def hypergraph_factor(
    incidence: sparse.csr_array, weights: Floats | None = None
) -> tuple[Floats, sparse.csr_array]:
    """The vertex degrees, and F = H W^1/2 De^-1/2, so that the Laplacian is Dv - F F'.

    An empty hyperedge drops out.
    """
    weights = np.ones(incidence.shape[1]) if weights is None else weights
    scale = np.sqrt(weights * reciprocal(incidence.sum(axis=0)))
    return incidence @ weights, (incidence @ sparse.diags_array(scale)).tocsr()


def normalised_hypergraph_factor(
    incidence: sparse.csr_array, weights: Floats | None = None
) -> sparse.csr_array:
    """A = Dv^-1/2 H W^1/2 De^-1/2, so that the normalised Laplacian is I - A A'."""
    degrees, factor = hypergraph_factor(incidence, weights)
    return (sparse.diags_array(reciprocal(np.sqrt(degrees))) @ factor).tocsr()


def component_vectors(graph: sparse.csr_array, entries: Floats) -> sparse.csr_array:
    """One unit column for each connected component, proportional there to `entries`.

    With the square roots of the degrees as entries, they span the null space of the normalised Laplacian.
    """
    count, component = connected_components(graph != 0, directed=False)
    lengths = np.sqrt(np.bincount(component, entries**2))
    columns = directed_graph(component[:, None], entries * reciprocal(lengths)[component], count)
    return columns[:, np.flatnonzero(lengths)]


def normalised_hypergraph_laplacian(
    incidence: sparse.csr_array, weights: Floats | None = None
) -> sparse.csr_array:
    """I - A A', formed outright. That suits small hyperedges only."""
    factor = normalised_hypergraph_factor(incidence, weights)
    return (sparse.eye_array(factor.shape[0]) - factor @ factor.T).tocsr()

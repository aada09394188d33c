"""Self-taught hashing."""

from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from scipy import sparse

from hashbench.core.arrays import Bits, Floats, Matrix, reciprocal, squared_lengths, unit_rows
from hashbench.core.transforms import Affine
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.graphs import component_vectors, normalised_laplacian, undirected_graph
from hashbench.methods.blocks.neighbours import nearest_neighbours
from hashbench.methods.blocks.sharing import shared
from hashbench.methods.blocks.spectral import lowest_eigenpairs
from hashbench.methods.blocks.thresholds import above_median
from hashbench.methods.parameters import Count, Positive

BITS_TOGETHER = 16  # a short code is the start of a long one, so code lengths share these groups' SVMs


class STH(Hasher):
    """Self-taught hashing (Zhang, Wang, Cai and Lu, SIGIR 2010).

    W holds the cosines between neighbours, and D its row sums. The training codes are the solutions of
    (D - W) y = lambda D y with the smallest lambda but the first, cut at their medians. A linear SVM on
    unit-length rows then learns each bit.

    Departures: rows of zeros and negative cosines are left out of the graph.
    """

    standing = Standing.CHECKED
    citation = "zhang2010sth"
    learns_codes = True
    accepts_sparse = True
    search_space: ClassVar[dict[str, list[Any]]] = {"k": [10, 25, 100], "c": [0.1, 1.0, 10.0]}

    k: Count = 25
    c: Positive = 1.0  # the SVMs' cost

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        rows = unit_rows(views[self.view_])
        used = np.flatnonzero(squared_lengths(rows))
        embedding = np.zeros((rows.shape[0], self.n_bits))
        graph = cosine_graph(rows if len(used) == len(embedding) else rows[used], self.k, self.notes_)
        embedding[used] = laplacian_eigenmap(graph, self.n_bits, rng)
        self.codes_ = above_median(embedding)
        groups = np.split(self.codes_ > 0, range(BITS_TOGETHER, self.n_bits, BITS_TOGETHER), axis=1)
        weights = np.hstack([svm_weights(rows, bits, self.c) for bits in groups])
        # Without an intercept, scaling a new row to unit length would change no sign.
        self.functions_ = {self.view_: Affine(weights)}


def cosine_graph(rows: Matrix, k: int, notes: list[str]) -> sparse.csr_array:
    """For rows of unit length, where the squared distance is 2 - 2 cos."""
    indices, distances = nearest_neighbours(rows, k, notes)
    return undirected_graph(indices, np.maximum(1 - distances / 2, 0))


def laplacian_eigenmap(graph: sparse.csr_array, count: int, rng: Generator) -> Floats:
    """The eigenvalue 0 repeats for each component. Any basis of its space will do, so one is drawn."""
    roots = np.sqrt(graph.sum(axis=1))
    components = component_vectors(graph, roots)
    draws = rng.standard_normal((components.shape[1], min(count, components.shape[1])))
    vectors = components @ np.linalg.qr(np.column_stack([components.T @ roots, draws]))[0][:, 1:]
    if missing := count - vectors.shape[1]:
        _, smooth = lowest_eigenpairs(normalised_laplacian(graph), missing, orthogonal_to=components)
        smooth[np.abs(smooth) < 1e-9] = 0  # on other components, where the median would cut through noise
        vectors = np.hstack([vectors, smooth])
    return vectors * reciprocal(roots)[:, None]


@shared
def svm_weights(rows: Matrix, bits: Bits, c: float) -> Floats:
    """A linear SVM for each bit, at LIBLINEAR's defaults as in the original. A constant bit gets zeros."""
    from sklearn.svm import LinearSVC

    svm = LinearSVC(C=c, fit_intercept=False, dual=True, tol=0.1, max_iter=10_000, random_state=0)
    if not isinstance(rows, np.ndarray):  # LIBLINEAR takes only 32-bit indices
        rows = sparse.csr_array((rows.data, *sparse.safely_cast_index_arrays(rows)), shape=rows.shape)
    weights = np.zeros((rows.shape[1], bits.shape[1]))
    for bit in np.flatnonzero((bits != bits[0]).any(axis=0)):
        weights[:, bit] = svm.fit(rows, bits[:, bit]).coef_[0]
    return weights

"""Hierarchical consensus hashing."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field
from scipy import linalg

from hashbench.core.arrays import Floats, Matrix, Singles, dense, squared_lengths
from hashbench.core.linalg import EPSILON, Features, signs, solve_regularised
from hashbench.core.transforms import Affine, Transform
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.factorisation import squared_norm
from hashbench.methods.blocks.kernels import draw_rows, squared_distances
from hashbench.methods.blocks.per_view import PerView, by_view
from hashbench.methods.blocks.supervision import Similarity, balanced
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, Positive

LEAST_PULL = 3.0  # of the labels on a bit, against the features' 1
USUAL_DISTANCES = (0.1, 1.0)  # mean distances, between which the authors' kernel is neither flat nor a spike


@dataclass(frozen=True)
class ExponentialKernel(Transform):
    """exp(-|x - a| / width) for each anchor a."""

    anchors: Floats
    width: float

    def __call__(self, features: Matrix) -> Floats:
        """Map each row by itself."""
        return self.at_distances(np.sqrt(squared_distances(features, self.anchors)))

    def at_distances(self, distances: Floats) -> Floats:
        """The kernel's values, written over `distances`."""
        distances /= -self.width
        return np.exp(distances, out=distances)


class HCCH(CrossModalHasher):
    """Hierarchical consensus hashing (Sun, Ren, Hu, Peng and Wang, TMM 2023).

    With F_t the kernel features of view t and A = Y Y', it alternates over each view's codes B_t, the
    consensus codes H, and the two-layer projections W_t = P_t R_t in

        sum_t |B_t - F_t W_t|^2 + lambda |W_t|_2,1 + alpha_t |K A - B_t H'|^2.

    P_t has `hidden` orthonormal columns. The kernel's exponent is a distance over twice the squared mean
    distance.

    Departures:
    - The authors' P_t step takes eigenvectors of max(G, G'), entry by entry, which minimises nothing. So
      does the default, in single precision. `exact: true` takes the minimiser, in which the two layers
      collapse into one: it is several times quicker, and its encoded scores are higher.
    - Their kernel depends on the features' scale, and their label term grows with the items and the bits,
      so codes collapse on small or unscaled data. Here a view whose mean distance is outside 0.1 to 1 is in
      effect scaled into that range, and alpha_t is raised until the labels outweigh the features 3 to 1.
      Neither changes Wiki at 16 bits or more.
    - The kernel's width is the training rows'. The authors' demo takes it anew from each batch of queries.
    - Queries search the other view's learned codes. In that demo they search their own view's.
    """

    standing = Standing.CHECKED
    citation = "hcch"
    supervised = True
    search_space: ClassVar[dict[str, list[Any]]] = {"exact": [False, True], "lam": [1e-4, 1e-2, 1.0]}

    alpha: PerView[Positive] = (1.0, 1e-3)
    lam: Annotated[Positive, Field(alias="lambda")] = 1e-4
    anchors: Count = 1500
    hidden: Count = 400
    rounds: Count = 20
    exact: bool = False

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        similarity = Similarity(labels, labels)
        least_alpha = LEAST_PULL / (self.n_bits * (similarity @ np.ones(len(labels))).mean())
        alphas = {view: max(alpha, least_alpha) for view, alpha in by_view(self.alpha, views).items()}
        if alphas != by_view(self.alpha, views):
            self.notes_.append("the weight of its labels was raised, so that its codes do not collapse")
        kernels, features, weights = {}, {}, {}
        for view, rows in views.items():
            kernels[view], features[view] = self._kernel_features(view, rows, rng)
            first_layer = rng.standard_normal((features[view].n_dims, self.hidden))
            weights[view] = first_layer @ rng.standard_normal((self.hidden, self.n_bits))
        projected = {view: features[view] @ weights[view] for view in views}
        consensus = signs(rng.standard_normal((len(labels), self.n_bits)))

        for _ in range(self.rounds):
            pull = self.n_bits * (similarity @ consensus)
            codes = {view: signs(projected[view] + alphas[view] * pull) for view in views}
            pooled = np.sum([alphas[view] * codes[view] for view in views], axis=0)
            consensus = signs(balanced(similarity @ pooled, rng))
            cost = 0.0
            for view in views:
                weights[view] = self._projection(features[view], codes[view], weights[view])
                projected[view] = features[view] @ weights[view]
                cost += squared_norm(codes[view] - projected[view])
                cost += self.lam * np.sqrt(squared_lengths(weights[view])).sum()
                cost += alphas[view] * similarity.misfit(codes[view], consensus)
            self._record(cost, self.rounds)
        self.codes_ = codes
        self.functions_ = {view: kernels[view].then(Affine(weights[view])) for view in views}

    def _kernel_features(self, view: str, rows: Matrix, rng: Generator) -> tuple[Transform, Features]:
        anchors = dense(rows[draw_rows(rows.shape[0], self.anchors, rng)])
        distances = np.sqrt(squared_distances(rows, anchors))
        mean_distance = float(distances.mean())
        usual_distance = float(np.clip(mean_distance, *USUAL_DISTANCES))
        if usual_distance != mean_distance:
            self.notes_.append(f"its kernel's width was adapted to the scale of the {view} features")
        kernel = ExponentialKernel(anchors, 2 * mean_distance * usual_distance or 1.0)
        return kernel, Features(kernel.at_distances(distances), centre=False)

    def _projection(self, features: Features, codes: Floats, previous: Floats) -> Floats:
        """One reweighted least-squares step for W = P R."""
        penalties = self.lam / (2 * np.sqrt(squared_lengths(previous) + EPSILON))
        curvature = features.gram.copy()  # T
        rounding = features.n_dims * EPSILON * curvature.diagonal().max()
        curvature[np.diag_indices(features.n_dims)] += np.maximum(penalties, rounding)
        # A symmetric matrix's transpose is in LAPACK's order, which saves a copy.
        factor = linalg.cho_factor(curvature.T, lower=True, overwrite_a=True, check_finite=False)
        moments = features.cross(codes)
        minimiser = linalg.cho_solve(factor, moments, check_finite=False)
        if self.exact or self.hidden >= features.n_dims:
            return minimiser
        scatter = minimiser.astype(np.float32) @ moments.T.astype(np.float32)  # G
        layer = _leading_eigenvectors(np.maximum(scatter, scatter.T), self.hidden)  # P
        root = linalg.blas.dtrmm(1.0, factor[0], layer, lower=True, trans_a=True)  # P' T P = root' root
        return layer @ solve_regularised(root.T @ root, layer.T @ moments, 0.0)


def _leading_eigenvectors(symmetric: Singles, count: int) -> Floats:
    """Through the tridiagonal form by hand, since LAPACK's quick driver transforms every vector back."""
    lapack, size = linalg.lapack, len(symmetric)
    symmetric /= np.abs(symmetric).max() or 1.0
    reflectors, diagonal, beside, scales, _ = lapack.ssytrd(
        symmetric.T, lower=True, lwork=64 * size, overwrite_a=True
    )
    vectors = linalg.eigh_tridiagonal(diagonal, beside, check_finite=False)[1][:, -count:]
    vectors[1:] = lapack.sormqr("L", "N", reflectors[1:, :-1], scales, vectors[1:], 128 * size)[0]
    return vectors.astype(np.float64)

"""Adaptive label correlation based asymmetric discrete hashing."""

from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Floats
from hashbench.core.linalg import EPSILON, Ridge, signs, solve_regularised
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.factorisation import squared_norm
from hashbench.methods.blocks.kernels import kernel_features
from hashbench.methods.blocks.per_view import PerView, by_view
from hashbench.methods.blocks.supervision import Similarity, balanced, principal_start
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative, Positive


class ALECH(CrossModalHasher):
    """Adaptive label correlation based asymmetric discrete hashing (Li, Zhang, Jia, Gao and Chen, TKDE).

    With S twice the labels' cosine less 1, it alternates over B, the label correlations P, G and V in

        |Y P - V G|^2 + |Y - Y P|^2 + alpha |K S - V B'|^2 + beta |B - V|^2 + eta (|P|^2 + |G|^2),

    where V has centred columns and V' V = n I. On each view's kernel features F, the hash function then
    minimises |K S - F W B'|^2 + lambda |B - F W|^2.

    Departures:
    - The authors' hash functions have no ridge, but a pseudo-inverse. The default is a ridge the size of
      that pseudo-inverse's cut-off, which is much quicker to solve. `xi` sets a real one.
    - V starts from the last view's principal axes over all the training rows, and not a sample of 2,000.
    """

    standing = Standing.CHECKED
    citation = "alech"
    supervised = True
    search_space: ClassVar[dict[str, list[Any]]] = {"xi": [0.0, 1e-4, 1e-2, 1.0], "alpha": [1e-4, 1e-2]}

    alpha: NonNegative = 1e-4
    beta: NonNegative = 1e-3
    eta: Positive = 1e-4
    lam: Annotated[Positive, Field(alias="lambda")] = 1e4
    xi: NonNegative = 0.0
    anchors: PerView[Count] = (500, 1000)
    rounds: Count = 10

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        kernels, features = kernel_features(views, by_view(self.anchors, views).values(), rng)
        similarity = Similarity.signed(labels)
        start = principal_start(list(features.values())[-1], self.n_bits, rng)
        self.codes_ = codes = self._alternate(start, labels, similarity, rng)
        pull = self.n_bits * (similarity @ codes) + self.lam * codes
        targets = pull @ solve_regularised(codes.T @ codes, np.eye(self.n_bits), self.lam)
        self.functions_ = {}
        for view, kernel_rows in features.items():
            largest = squared_norm(principal_start(kernel_rows, 1, rng))  # of the Gram matrix's eigenvalues
            penalty = max(self.xi, kernel_rows.n_dims * EPSILON * largest)
            self.functions_[view] = kernels[view].then(Ridge(kernel_rows, penalty).projection(targets))

    def _alternate(self, latent: Floats, labels: Floats, similarity: Similarity, rng: Generator) -> Floats:
        def pull(towards: Floats) -> Floats:
            return self.alpha * self.n_bits * (similarity @ towards) + self.beta * towards

        label_gram = labels.T @ labels
        basis = solve_regularised(latent.T @ latent, latent.T @ labels, self.lam)  # G
        for _ in range(self.rounds):
            codes = signs(pull(latent))
            correlations = solve_regularised(2 * label_gram, labels.T @ latent @ basis + label_gram, self.eta)
            enriched = labels @ correlations
            basis = solve_regularised(latent.T @ latent, latent.T @ enriched, self.eta)
            latent = balanced(enriched @ basis.T + pull(codes), rng)
            cost = (
                squared_norm(enriched - latent @ basis)
                + squared_norm(labels - enriched)
                + self.alpha * similarity.misfit(latent, codes)
                + self.beta * squared_norm(codes - latent)
                + self.eta * (squared_norm(correlations) + squared_norm(basis))
            )
            self._record(cost, self.rounds)
        return codes

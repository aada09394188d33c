"""Adaptive marginalised semantic hashing."""

from itertools import combinations
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Floats, unit_rows
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import Features, Ridge, signs, solve_regularised
from hashbench.core.transforms import Affine
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.factorisation import squared_norm
from hashbench.methods.blocks.kernels import anchor_kernel
from hashbench.methods.blocks.per_view import PerView, by_view
from hashbench.methods.blocks.supervision import Similarity, balanced, principal_start, relaxed_labels
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative, Positive

ByView = dict[str, Floats]
USUAL_CLASS_SIZE = 200  # about Wiki's, below which the similarity terms are strengthened


class AMSH(CrossModalHasher):
    """Adaptive marginalised semantic hashing (Luo, Zhang, Li, Jia and Chen, TMM 2023).

    Each view has its own items, so it needs no pairs and trains on items that lack a view. With S_tu the
    cosine between the labels of views t and u, it alternates over P_t, V_t, B_t and relaxed labels T_t in

        sum_t [|T_t - V_t P_t|^2 + eta |B_t - V_t|^2 + lambda |K S_tt - V_t B_t'|^2]
            + beta sum_(t < u) |K S_tu - V_t V_u'|^2,

    where V_t has centred columns and V_t' V_t = n I. The hash functions are kernel ridge regressions onto
    B_t, with penalty xi, whose targets grow with the margin.

    Departures:
    - The lambda and beta terms grow with the size of a class, so on small data the views' codes never align.
      Where an item is similar to fewer than 200 others, both weights are scaled up to make up for it.
    - V_t starts from the principal axes of all the training rows, and not of a sample of 1,000.
    - The authors' code takes two views. With more, the beta term runs over every pair.
    """

    standing = Standing.CHECKED
    citation = "amsh"
    supervised = True
    accepts_missing = True
    search_space: ClassVar[dict[str, list[Any]]] = {"xi": [1e-4, 1e-2, 1.0], "beta": [1e-3, 1e-1]}

    eta: NonNegative = 1.0
    lam: Annotated[NonNegative, Field(alias="lambda")] = 1e-3
    beta: NonNegative = 1e-3
    xi: Positive = 0.01
    anchors: PerView[Count] = 1500
    rounds: Count = 15
    margin_rounds: Count = 15

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        present = self.present_
        if (fewest := min(mask.sum() for mask in present.values())) <= self.n_bits:
            raise Unsupported(f"cannot make {self.n_bits} uncorrelated bits from {fewest} training items")
        views = {view: rows[present[view]] for view, rows in views.items()}
        counts = by_view(self.anchors, views)
        kernels = {view: anchor_kernel(rows, counts[view], rng) for view, rows in views.items()}
        features = {
            view: Features(kernels[view](rows, np.float32), overwrite=True) for view, rows in views.items()
        }
        latent = {view: principal_start(features[view], self.n_bits, rng).astype(float) for view in views}
        codes = self._alternate(latent, {view: labels[present[view]] for view in views}, rng)
        self.functions_ = {
            view: kernels[view].then(self._with_margins(features[view], codes[view])) for view in views
        }
        # An item that lacks a view gets the code that its labels alone would give it there.
        unit_labels, learned = unit_rows(labels), {}
        for view in views:
            learned[view] = signs(Similarity(unit_labels, unit_labels[present[view]]) @ latent[view])
            learned[view][present[view]] = codes[view]
        self.codes_ = learned

    def _alternate(self, latent: ByView, labels: ByView, rng: Generator) -> ByView:
        """The codes. `latent` is updated in place."""
        units = {view: unit_rows(rows) for view, rows in labels.items()}
        cosines = {(one, other): Similarity(units[one], units[other]) for one in units for other in units}
        class_size = np.mean([(cosines[view, view] @ np.ones(len(units[view]))).mean() for view in units])
        lam, beta = (weight * max(1.0, USUAL_CLASS_SIZE / class_size) for weight in (self.lam, self.beta))
        if class_size < USUAL_CLASS_SIZE:
            self.notes_.append("its classes are small, so the weights of its similarity terms were raised")
        codes, relaxed = {view: signs(start) for view, start in latent.items()}, dict(labels)
        for _ in range(self.rounds):
            cost = 0.0
            for view, own in latent.items():
                within = cosines[view, view]
                classifier = solve_regularised(own.T @ own, own.T @ relaxed[view], 0.0)  # P
                across = sum(cosines[view, other] @ latent[other] for other in latent if other != view)
                pull = self.n_bits * (lam * (within @ codes[view]) + beta * across)
                latent[view] = new = balanced(
                    relaxed[view] @ classifier.T + self.eta * codes[view] + pull, rng
                )
                codes[view] = signs(self.eta * new + lam * self.n_bits * (within @ new))
                relaxed[view] = relaxed_labels(new @ classifier, labels[view])
                cost += squared_norm(relaxed[view] - new @ classifier)
                cost += self.eta * squared_norm(codes[view] - new) + lam * within.misfit(new, codes[view])
            for one, other in combinations(latent, 2):
                cost += beta * cosines[one, other].misfit(latent[one], latent[other])
            self._record(cost, self.rounds)
        return codes

    def _with_margins(self, features: Features, codes: Floats) -> Affine:
        """A prediction that is past its code on the right side becomes its own target."""
        regression, targets = Ridge(features, self.xi), codes
        for _ in range(self.margin_rounds - 1):
            targets = codes * np.maximum(codes * (features @ regression.weights(targets)), 1)
        return regression.projection(targets)

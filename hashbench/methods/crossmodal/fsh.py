"""Fusion similarity hashing."""

from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Floats, Indices, Matrix, dense, unit_rows
from hashbench.core.linalg import Features, signs
from hashbench.core.transforms import UnitRows
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.discrete import CodeRegression
from hashbench.methods.blocks.graphs import directed_graph
from hashbench.methods.blocks.kernels import draw_rows, squared_distances
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative

RIDGE = 1e-8  # in place of a pseudo-inverse; rows have length 1


class FSH(CrossModalHasher):
    """Fusion similarity hashing (Liu, Ji, Wu, Huang and Zhang, CVPR 2017).

    A_t links each item to anchor pairs through its k nearest anchors in view t, and theirs in the other
    view. With A = sum_t eta_t A_t and anchor codes C, it alternates over binary B, binary C and W_t in

        -tr(B' A C) + lambda sum_t |B - X_t W_t|^2.

    Rows are scaled to length 1 and then centred. The update of eta is that of the first author's code.
    It does not minimise the objective, so the objective can rise.

    Departures:
    - With more than two views, A_t is the mean over the other views, and the weights eta stay equal.
    """

    standing = Standing.CHECKED
    citation = "liu2017fsh"
    search_space: ClassVar[dict[str, list[Any]]] = {"lam": [0.1, 3.0, 300.0], "anchors": [50, 200]}

    lam: Annotated[NonNegative, Field(alias="lambda")] = 300.0
    anchors: Count = 50
    k: Count = 10
    rounds: Count = 100

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        rows = [unit_rows(matrix) for matrix in views.values()]
        features = dict(zip(views, map(Features, rows), strict=True))
        anchors = draw_rows(len(labels), self.anchors, rng)
        similarities = fusion_similarities(rows, anchors, self.k)
        eta = np.full(len(views), 1 / len(views))

        starts = [x @ rng.standard_normal((x.n_dims, self.n_bits)) for x in features.values()]
        anchor_codes, predictions = starts[-1][anchors], np.sum(starts, axis=0)
        regression = CodeRegression(features, RIDGE, signs(predictions))
        for _ in range(self.rounds):
            fused = np.tensordot(eta, similarities, 1)
            self.codes_ = codes = signs(fused @ anchor_codes + 2 * self.lam * predictions)
            votes = similarities.mT @ codes
            previous, anchor_codes = anchor_codes, signs(np.tensordot(eta, votes, 1))
            changed, predictions = regression.refit(codes), regression.predictions
            agreement = np.tensordot(votes, anchor_codes)
            self._record(self.lam * regression.cost() - float(eta @ agreement), self.rounds)
            if not changed and np.array_equal(previous, anchor_codes):
                break
            if len(views) == 2 and (losses := len(anchors) - agreement).sum():
                first = (losses[0] / losses.sum()) ** 2
                eta = np.array([first, 1 - first])
        self.functions_ = {name: UnitRows().then(regression.hash_function(name)) for name in views}


def fusion_similarities(views: list[Matrix], anchors: Indices, k: int) -> Floats:
    """Views x items x anchors: A_t = H_t G_t H_u', with H_u at the anchors' own rows."""
    distances = [squared_distances(rows, dense(rows[anchors])) for rows in views]
    nearest = [np.argsort(to_anchors, axis=1, kind="stable")[:, :k] for to_anchors in distances]
    links = [directed_graph(found, n_columns=len(anchors)) / found.shape[1] for found in nearest]
    similarities = []
    for own, to_anchors in zip(links, distances, strict=True):
        others = np.mean([other[anchors].toarray() for other in links if other is not own], axis=0)
        similarities.append(own @ (np.exp(-np.sqrt(to_anchors[anchors]) / 2) @ others.T))
    return np.array(similarities)

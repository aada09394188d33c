"""Semantics-preserving hashing."""

from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field
from scipy import linalg
from scipy.special import entr

from hashbench.core.arrays import Floats, dense, reciprocal, squared_lengths, unit_rows
from hashbench.core.errors import Unsupported
from hashbench.core.linalg import column_dots, factor_regularised, signs
from hashbench.core.transforms import Affine
from hashbench.methods.base import SampleSize, Standing, Views
from hashbench.methods.blocks.kernels import GaussianKernel, draw_rows, k_means, mean_squared_distance
from hashbench.methods.blocks.neighbours import upper_tiles
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, NonNegative, Positive

RATE, MOMENTUM, START_DEVIATION = 500.0, 0.5, 1e-4
MAX_STEPS = 500  # of the logistic regressions


class SePH(CrossModalHasher):
    """Semantics-preserving hashing (Lin, Ding, Hu and Wang, CVPR 2015).

    Over all pairs of items, p is proportional to the cosine similarity of their labels, and q to
    1 / (1 + |h_i - h_j|^2 / 4). Gradient descent with t-SNE's gains minimises

        KL(p || q) + alpha mean((|H| - 1)^2),

    and the learned codes are sgn(H). Each bit of each view is then a kernel logistic regression on anchors,
    with penalty lambda. The anchors are random items (SePH-rnd) or, with `kmeans_rounds`, centres (SePH-km).

    The paper codes a database item from all its views, by the product of their probabilities for each bit.
    That is the sign of the summed logits, which `database_codes: fused` gives.

    Departure: the regressions are solved by preconditioned conjugate gradients, not by 500 steps of L-BFGS.
    """

    standing = Standing.CHECKED
    citation = "lin2015seph"
    supervised = True
    fusion_rule = "each bit takes the sign of its views' summed logits"
    search_space: ClassVar[dict[str, list[Any]]] = {"lam": [1e-3, 0.01, 0.1, 1.0]}

    alpha: NonNegative = 0.01
    lam: Annotated[Positive, Field(alias="lambda")] = 0.01
    anchors: Count = 500
    kmeans_rounds: Annotated[int, Field(ge=0)] = 0  # with 0 the anchors are random items, as in SePH-rnd
    rounds: Count = 100
    sample_size: SampleSize = 6000

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        order = np.lexsort(labels.T)  # unrelated items then fill whole tiles, which need less work
        self.codes_ = np.empty((len(labels), self.n_bits))
        self.codes_[order] = signs(self._embed(Divergence(labels[order]), len(labels), rng))
        anchors = draw_rows(len(labels), self.anchors, rng)
        self.functions_ = {}
        for name, matrix in views.items():
            centres = dense(matrix[anchors])
            if self.kmeans_rounds:
                centres = k_means(matrix, self.anchors, self.kmeans_rounds, rng)
            kernel = GaussianKernel(centres, mean_squared_distance(matrix, matrix))
            features = kernel(matrix)
            between_anchors = kernel(centres) if self.kmeans_rounds else features[anchors]
            weights = logistic_weights(features, self.codes_, self.lam * between_anchors)
            self.functions_[name] = kernel.then(Affine(weights))

    def _embed(self, divergence: "Divergence", n_items: int, rng: Generator) -> Floats:
        """The iterate of lowest cost."""
        points: NDArray[Any] = (START_DEVIATION * rng.standard_normal((n_items, self.n_bits))).astype(
            np.float32
        )
        best, velocity, gains = points, np.zeros_like(points), np.ones_like(points)
        cost, gradient = self._cost_and_gradient(divergence, points)
        for _ in range(self.rounds):
            gains = np.maximum(
                np.where(np.sign(gradient) != np.sign(velocity), gains + 0.2, gains * 0.8), 0.01
            )
            velocity = MOMENTUM * velocity - RATE * gains * gradient
            points = points + velocity
            points -= points.mean(axis=0)
            cost, gradient = self._cost_and_gradient(divergence, points)
            self._record(cost, self.rounds)
            if cost <= min(self.objective_):
                best = points
        return best

    def _cost_and_gradient(self, divergence: "Divergence", points: Floats) -> tuple[float, Floats]:
        cost, gradient = divergence(points)
        excess, weight = points - np.sign(points), self.alpha / points.size
        return cost + weight * float(np.vdot(excess, excess)), gradient + 2 * weight * excess


class Divergence:
    """KL(p || q) and its gradient, in single precision, over cache-sized tiles of half the pairs."""

    def __init__(self, labels: Floats) -> None:
        unit = unit_rows(labels)
        total = squared_lengths(unit.sum(axis=0)[None])[0] - squared_lengths(unit).sum()
        if total < 1e-6:
            raise Unsupported("needs two training items that share a label")
        self._tiles = list(upper_tiles(len(unit)))
        self._targets: list[Floats | None] = []
        self._entropy = 0.0
        for some, others in self._tiles:
            target = unit[some] @ unit[others].T / total
            if some == others:
                np.fill_diagonal(target, 0)
            self._entropy += (1 if some == others else 2) * entr(target).sum()
            self._targets.append(target.astype(np.float32) if target.any() else None)
        self._weights = [np.empty((a.stop - a.start, b.stop - b.start), np.float32) for a, b in self._tiles]

    def __call__(self, points: Floats) -> tuple[float, Floats]:
        """The divergence at these points H, and its gradient."""
        total, attraction = self._update_weights(points)
        extended = np.c_[points, np.ones(len(points), np.float32)]
        sums = np.zeros_like(extended)
        for (some, others), target, weight in zip(self._tiles, self._targets, self._weights, strict=True):
            force = weight * np.float32(-1 / total)
            if target is not None:
                force += target
            force *= weight
            sums[some] += force @ extended[others]
            if some != others:
                sums[others] += force.T @ extended[some]
        return attraction + float(np.log(total)) - self._entropy, sums[:, -1:] * points - sums[:, :-1]

    def _update_weights(self, points: Floats) -> tuple[float, float]:
        """Set w = 1 / (1 + |h_i - h_j|^2 / 4). Returns the sums of w and of -p log w."""
        lengths, ones = squared_lengths(points) / 4, np.ones(len(points), np.float32)
        left, right = np.c_[points / -2, lengths + 1, ones], np.c_[points, ones, lengths]
        total = attraction = 0.0
        for (some, others), target, weight in zip(self._tiles, self._targets, self._weights, strict=True):
            copies = 1 if some == others else 2
            np.matmul(left[some], right[others].T, out=weight)
            if target is not None:
                attraction += copies * float(np.vdot(target, np.log(weight)))
            np.divide(1, weight, out=weight)
            if some == others:
                np.fill_diagonal(weight, 0)
            total += copies * float((weight @ ones[others]).sum())
        return total, attraction


def logistic_weights(features: Floats, targets: Floats, penalty: Floats, tolerance: float = 1e-3) -> Floats:
    """For each column b of +1 and -1, the v that minimises sum_i log(1 + exp(-b_i x_i v)) + v' penalty v.

    Conjugate gradients run in the coordinates where the Hessian at 0 is the identity. Kernel features are
    well conditioned there, so few steps are needed and single precision is enough.
    `tolerance` is the gradient's final length, as a share of its first.
    """
    root, _ = factor_regularised(features.T @ features / 4 + 2 * penalty, 0.0)
    whitening = linalg.solve_triangular(root, np.eye(len(root)), lower=True, check_finite=False).T
    halved = (features @ (whitening / 2)).astype(np.float32)
    stiffness = (whitening.T @ (2 * penalty) @ whitening).astype(np.float32)
    targets = targets.astype(np.float32)

    # In terms of t = tanh(x v / 2), the loss has slope t - b and curvature 1 - t^2.
    zeros: NDArray[Any] = np.zeros((4, len(root), targets.shape[1]), dtype=np.float32)
    weights, direction, restoring, previous = zeros
    scores, fitted = np.zeros_like(targets), np.zeros_like(targets)
    enough = tolerance**2 * ((halved.T @ targets) ** 2).sum(axis=0)
    for _ in range(MAX_STEPS):
        gradient = halved.T @ (fitted - targets) + restoring
        if (column_dots(gradient, gradient) <= enough).all():
            break
        momentum = column_dots(gradient, gradient - previous) * reciprocal(column_dots(previous, previous))
        direction, previous = direction * np.maximum(momentum, 0, dtype=np.float32) - gradient, gradient
        change, resistance = halved @ direction, stiffness @ direction
        slope, bend = column_dots(direction, restoring), column_dots(direction, resistance)
        length, fitted = _line_search(scores, fitted, change, targets, slope, bend)
        weights += length * direction
        restoring += length * resistance
        scores += length * change
    return whitening @ weights


def _line_search(
    scores: Floats, fitted: Floats, change: Floats, targets: Floats, slope: Floats, bend: Floats
) -> tuple[Floats, Floats]:
    """Each column's step length, by Newton's method inside a bracket, and tanh of the scores there."""
    length, squares = np.zeros_like(slope), change * change
    low, high = length - np.inf, length + np.inf
    for step in range(30):
        derivative = column_dots(change, fitted - targets) + slope + length * bend
        if step == 0:
            flat = 0.05 * np.abs(derivative)
        moving = np.abs(derivative) > flat + 1e-6
        if not moving.any():
            break
        low, high = np.where(derivative < 0, length, low), np.where(derivative > 0, length, high)
        newton = length - derivative / (column_dots(squares, 1 - fitted * fitted) + bend + 1e-12)
        outside = moving & ((newton < low) | (newton > high))
        newton[outside] = (low[outside] + high[outside]) / 2
        length = np.where(moving, newton, length)
        fitted = np.tanh(scores + length * change)
    return length, fitted

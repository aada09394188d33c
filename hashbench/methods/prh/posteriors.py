"""From one view's features to calibrated evidence for each class."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from hashbench.core.arrays import Bits, Floats, Matrix, dense
from hashbench.core.transforms import Chain, Transform
from hashbench.methods.blocks.sharing import shared
from hashbench.methods.prh.class_scores import regress_labels

GRAM_WORK = 2e10  # items x anchors^2, down to the fewest anchors
FEWEST_ANCHORS = 1000
SOFTNESS = 0.1  # scores this near 0 or 1 are mostly noise
CLASS_PULL = np.array([100.0, 10.0])  # the precision of a class's slope and intercept about the common ones


def soft_logit(scores: Floats) -> Floats:
    """The logit of a score well inside (0, 1), continued past the ends, where a regression strays."""
    return np.arcsinh(scores / SOFTNESS) - np.arcsinh((1 - scores) / SOFTNESS)


@dataclass(frozen=True)
class Link(Transform):
    """From a regression's scores to evidence."""

    slopes: Floats
    intercepts: Floats

    def __call__(self, features: Matrix) -> Floats:
        return soft_logit(dense(features)) * self.slopes + self.intercepts


class Evidence(NamedTuple):
    """The log of (a class's odds given the item) / (its odds beforehand)."""

    function: Transform
    held_out: Floats  # for training rows, from fits that had not seen them


def class_log_odds(labels: Bits) -> Floats:
    return special.logit((labels.sum(axis=0) + 0.5) / (len(labels) + 1))


def default_anchors(n_items: int) -> int:
    """Every item up to 2,714 of them; then fewer, for constant work, down to 1,000."""
    return max(int((GRAM_WORK / n_items) ** 0.5), FEWEST_ANCHORS)


@shared
def fit_evidence(features: Matrix, labels: Bits, n_anchors: int | None, seed: int) -> Evidence:
    """Rows with no label are left out."""
    labelled = np.flatnonzero(labels.any(axis=1))
    if len(labelled) < len(labels):
        features, labels = features[labelled], labels[labelled]
    n_anchors = n_anchors or default_anchors(len(labels))
    fit = regress_labels(features, labels, n_anchors, np.random.default_rng(seed))
    slopes, intercepts = calibrate(soft_logit(fit.held_out), labels[fit.rows])
    link = Link(slopes, intercepts - class_log_odds(labels))
    return Evidence(Chain((fit.kernel, fit.linear, link)), link(fit.held_out))


def calibrate(scores: Floats, labels: Bits) -> Floats:
    """Each class's slope and intercept, such that logistic(slope * score + intercept) is its probability.

    One curve is fitted to all classes, and each class departs from it as far as its own rows justify.
    """
    weak = np.array([0.5, 0.01])
    # Centred on a positive slope, because a few rows' left-out scores run against their labels.
    start = np.array([[0.5], [0.0]])
    common = _logistic_fits(scores.reshape(-1, 1), labels.reshape(-1, 1), start, weak)
    common[0] = common[0].clip(min=0.1)
    return _logistic_fits(scores, labels, common, CLASS_PULL)


def _logistic_fits(scores: Floats, labels: Bits, centre: Floats, pull: Floats) -> Floats:
    """Newton's method for each column's slope and intercept, under a Gaussian prior about `centre`."""
    fits = np.repeat(centre, scores.shape[1], axis=1)
    for _ in range(50):
        chances = special.expit(scores * fits[0] + fits[1])
        errors, curvature = chances - labels, chances * (1 - chances)
        gradient = np.stack([(errors * scores).sum(axis=0), errors.sum(axis=0)]) + pull[:, None] * (
            fits - centre
        )
        mixed = curvature * scores
        cross = mixed.sum(axis=0)
        hessian = np.array([[(mixed * scores).sum(axis=0), cross], [cross, curvature.sum(axis=0)]])
        step = np.linalg.solve(hessian.T + np.diag(pull), gradient.T[:, :, None])[:, :, 0].T
        length = 4 * np.abs(step[0]) + np.abs(step[1])  # about the most that a logit moves
        fits -= step / np.maximum(length / 2, 1)  # a long step overshoots where the curve is flat
        if length.max() < 1e-2:
            break
    return fits

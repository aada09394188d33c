"""From one view's features to a posterior over sets of labels, and so to the chance of relevance.

A regression's scores are calibrated into evidence theta for each class, and an item's own set S then has
P(S | x) proportional to prior(S) exp(sum of theta over S).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import sparse, special

from hashbench.core.arrays import Bits, Floats, Indices, Matrix, dense, reciprocal, row_blocks, unit_rows
from hashbench.core.transforms import Chain, Transform
from hashbench.methods.blocks.sharing import shared
from hashbench.methods.prh.regression import regress_labels

GRAM_WORK = 2e10  # items x anchors^2, down to the fewest anchors
FEWEST_ANCHORS = 1000
SOFTNESS = 0.1  # scores this near 0 or 1 are mostly noise
CLASS_PULL = np.array([100.0, 10.0])  # the precision of a class's slope and intercept about the common ones

SLACK = 1e-3  # added to the chance of being irrelevant, so that it is never 0

COMMONEST = 256
SAMPLED = 768  # times the share of items whose sets are not among the commonest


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
    """Of each class among these items, kept finite."""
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


class Beliefs(NamedTuple):
    """Each query's labels are either those of a prototype, or novel: drawn class by class."""

    chances: Floats  # of each prototype
    novel: Floats  # a column: the chance that remains
    log_absent: Floats  # of each class, if the labels are novel


class Prospects(NamedTuple):
    """What queries can expect of each prototype. Rows are queries, and columns prototypes."""

    stakes: Floats  # the expected share of the query's relevant items that the prototype holds
    relevant: Floats  # the expected share of the database that is relevant and held by the prototype
    irrelevant: NDArray[np.float32]  # the share of the query's irrelevant items that it holds
    coupling: Floats  # per query: 0 if relevant prototypes exclude one another, 1 if they are independent


@dataclass(frozen=True)
class Prototypes(Transform):
    """Label sets, and the share of the database that each stands for. With single labels, the classes."""

    sets: Bits
    shares: Floats
    log_odds: Floats  # of each class, in training
    novelty: float  # the prior weight of labels that are no prototype's

    def __call__(self, features: Matrix) -> Floats:
        """From evidence to the log of prior times likelihood, for each prototype.

        The empty set is ruled out, since a query with no label finds nothing whatever its code.
        """
        log_priors = np.where(self.sets.any(axis=1), np.log(self.shares), -np.inf)
        return np.add(_on_grid(dense(features), 10) @ self._members, log_priors, order="C")

    def beliefs(self, evidence: Floats) -> Beliefs:
        """The posterior over sets of labels."""
        log_absent = _on_grid(special.log_expit(-_on_grid(evidence, 10) - self.log_odds), 30) - 2.0**-30
        log_none = log_absent.sum(axis=1)
        # Summed over all sets but the empty one, prior times likelihood has a closed form.
        log_novel = special.log_expit(-self.log_odds).sum() - log_none + np.log(-np.expm1(log_none))
        log_novel += np.log(self.novelty) if self.novelty else -np.inf
        chances = special.softmax(np.column_stack([self(evidence), log_novel]), axis=1)
        return Beliefs(chances[:, :-1], chances[:, -1:], log_absent)

    def relevance(self, beliefs: Beliefs, sets: Bits | None = None) -> tuple[Floats, Floats]:
        """For each query and each of `sets` (by default the prototypes), two expectations: of [relevant],
        and of [relevant] / (the share of the database that is relevant)."""
        members = self._members if sets is None else _compact(sets.T)
        overlaps = self._overlaps if sets is None else _compact(self.sets @ members > 0)
        chance = np.ascontiguousarray(_on_grid(beliefs.chances, 24) @ overlaps)
        worth = np.ascontiguousarray(_on_grid(beliefs.chances * reciprocal(self._reach), 24) @ overlaps)
        if self.novelty:
            own = _if_novel(beliefs, self._members)
            novel = beliefs.novel * (own if sets is None else _if_novel(beliefs, members))
            chance += novel
            worth += novel / (own * self.shares).sum(axis=1, keepdims=True)
        return chance, worth

    def prospects(self, beliefs: Beliefs) -> Prospects:
        """What a search for these queries' codes needs to know."""
        relevant, stakes = (expectation * self.shares for expectation in self.relevance(beliefs))
        irrelevant = (1 + SLACK) * self.shares - relevant
        irrelevant /= irrelevant.sum(axis=1, keepdims=True)
        # Pairs of items from two prototypes that are both relevant, against their number under independence.
        pairs = (beliefs.chances * self._reach_pairs).sum(axis=1)
        independent = relevant.sum(axis=1) ** 2 - np.square(relevant).sum(axis=1)
        coupling = pairs / (independent + 1e-4 * relevant.max(axis=1)) + beliefs.novel[:, 0]
        return Prospects(stakes, relevant, irrelevant.astype(np.float32), coupling.clip(0, 1))

    @cached_property
    def _members(self) -> Matrix:
        return _compact(self.sets.T)

    @cached_property
    def _overlaps(self) -> Matrix:
        return _compact(self.sets @ self._members > 0)

    @cached_property
    def _reach(self) -> Floats:
        """The share of the database that is relevant to each prototype."""
        return self._overlaps @ self.shares

    @cached_property
    def _reach_pairs(self) -> Floats:
        return self._reach**2 - self._overlaps @ self.shares**2


def _if_novel(beliefs: Beliefs, members: Matrix) -> Floats:
    """The chance of sharing a label with each set, given that there is a label at all."""
    some = np.expm1(beliefs.log_absent.sum(axis=1, keepdims=True))
    return np.expm1(beliefs.log_absent @ members, order="C") / some


def _compact(flags: Bits) -> Matrix:
    """As doubles, and sparse if that is quicker to multiply by, as it is with many classes."""
    return sparse.csr_array(flags, dtype=float) if flags.mean() < 0.02 else flags.astype(float)


def _on_grid(values: Floats, bits: int) -> Floats:
    """Multiples of 2^-bits. Their sums are exact, so BLAS gives a row the same result in any batch."""
    return np.rint(values * 2.0**bits) / 2.0**bits


class LabelSets(NamedTuple):
    """The distinct sets of labels in a training set, and the few that stand in for all of them."""

    sets: Bits  # distinct, the commonest first
    of_items: Indices  # each item's row of `sets`
    prototypes: Prototypes
    chosen: Indices  # each prototype's row of `sets`

    def nearest_prototypes(self) -> Indices:
        """For each set, by cosine."""
        directions = unit_rows(self.prototypes.sets.astype(float)).T
        blocks = row_blocks(len(self.sets), 4096)
        nearest = np.concatenate([(self.sets[block] @ directions).argmax(axis=1) for block in blocks])
        nearest[self.chosen] = np.arange(len(self.chosen))
        return nearest


def group_by_labels(labels: Bits, rng: Generator) -> LabelSets:
    """The commonest sets, and each class's commonest, stand for themselves. A sample stands for the rest."""
    packed = np.ascontiguousarray(np.packbits(labels, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, inverse, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    order = np.lexsort((labels[first].sum(axis=1), -counts))
    sets, of_items, shares = labels[first[order]], np.argsort(order)[inverse], counts[order] / len(labels)

    common = np.arange(len(sets)) < COMMONEST
    common[sets.argmax(axis=0)] = True
    rare_items = np.flatnonzero(~common[of_items])
    rare_share = len(rare_items) / len(labels)
    sample = rng.permutation(rare_items)[: int(np.ceil(SAMPLED * rare_share))]
    shares[~common] = 0
    shares += np.bincount(of_items[sample], minlength=len(sets)) * rare_share / max(len(sample), 1)
    chosen = np.flatnonzero(shares)
    prototypes = Prototypes(sets[chosen], shares[chosen], class_log_odds(labels), rare_share)
    return LabelSets(sets, of_items, prototypes, chosen)

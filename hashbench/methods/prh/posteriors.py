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
from scipy import optimize, sparse, special

from hashbench.core.arrays import Bits, Floats, Indices, Matrix, dense, reciprocal, row_blocks, unit_rows
from hashbench.core.errors import Unsupported
from hashbench.core.limits import MAX_POSTERIOR_CLASSES
from hashbench.core.transforms import Transform
from hashbench.methods.blocks.sharing import shared
from hashbench.methods.prh.regression import regress

SOFTNESS = 0.1  # scores this near 0 or 1 are mostly noise
CLASS_PULL = np.array([100.0, 10.0])  # the precision of a class's slope and intercept about the common ones
RECONCILING_WORK = 2**21  # rows x (prototypes + classes)
GAIN_PULL, BIAS_PULL, LEAST_MIXING_PULL = 10.0, 3.0, 30.0  # precisions, about leaving the evidence as it is
LEAST_GAIN = 0.2
MOST_MIXED_CLASSES = 256

SLACK = 1e-3  # added to the chance of being irrelevant, so that it is never 0

COMMONEST = 256
SAMPLED = 768  # times the share of items whose sets are not among the commonest
NOVELTIES = 2.0 ** np.arange(-12, 13)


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
    """What one view says of the classes."""

    by_class: Transform  # from features to the log of (a class's odds given the item) / (its odds beforehand)
    quickly: Transform  # the same, in single precision
    rows: Indices  # of the training set
    held_out: Floats  # the evidence for those, from fits that had not seen them
    mixing: Transform  # from that to theta


class Posteriors(NamedTuple):
    """The prior over sets of labels, and each view's evidence."""

    groups: "LabelSets"
    evidence: dict[str, Evidence]


@shared
def fit_posteriors(
    views: dict[str, Matrix], present: dict[str, Bits], labels: Bits, n_anchors: int | None, seed: int
) -> Posteriors:
    """A view's regression leaves out the rows that lack the view, or have no label."""
    if labels.shape[1] > MAX_POSTERIOR_CLASSES:
        raise Unsupported(f"takes at most {MAX_POSTERIOR_CLASSES:,} classes, not {labels.shape[1]:,}")
    rng = np.random.default_rng(seed)
    groups, evidence = group_by_labels(labels, rng), {}
    # Every view leaves out the same items as far as it can, so that their evidence can be combined.
    turns = rng.random(len(labels)) - np.sum(list(present.values()), axis=0)
    for name, features in views.items():
        rows = np.flatnonzero(present[name] & labels.any(axis=1))
        if not len(rows):
            raise Unsupported(f"needs a labelled training item that has the view {name!r}")
        usable = features if len(rows) == len(labels) else features[rows]
        fit = regress(usable, labels[rows], n_anchors, np.random.default_rng(seed), turns[rows])
        truth = labels[rows[fit.rows]]
        slopes, intercepts = calibrate(soft_logit(fit.held_out), truth)
        link = Link(slopes, intercepts - class_log_odds(labels[rows]))
        held_out = link(fit.held_out)
        mixing = reconcile(held_out, truth, groups.prototypes)
        evidence[name] = Evidence(
            fit.function().then(link), fit.quick_function().then(link), rows[fit.rows], held_out, mixing
        )
    return Posteriors(groups, evidence)


def class_log_odds(labels: Bits) -> Floats:
    """Of each class among these items, kept finite."""
    return special.logit((labels.sum(axis=0) + 0.5) / (len(labels) + 1))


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


@dataclass(frozen=True)
class Mixing(Transform):
    """gain x + x W + bias. W is None where the classes tell nothing of one another."""

    gain: float
    weights: Floats | None
    bias: Floats

    def __call__(self, features: Matrix) -> Floats:
        mixed = self.gain * dense(features) + self.bias
        return mixed if self.weights is None else mixed + features @ self.weights


def reconcile(evidence: Floats, labels: Bits, prototypes: "Prototypes") -> Mixing:
    """The mixing under which the items' whole sets of labels are likeliest.

    Classes that go together repeat one another's evidence, and the prior would count it again. So a gain
    and biases are fitted first. W then has a Gaussian prior, whose variance is the excess of the
    likelihood's squared slopes in W over what chance gives.
    """
    n_classes = labels.shape[1]
    count = max(RECONCILING_WORK // (len(prototypes.sets) + n_classes), 1)
    evidence, labels = evidence[:: len(labels) // count + 1], labels[:: len(labels) // count + 1]
    mean, unit = evidence.mean(axis=0), max(evidence.std(axis=0).mean(), 1.0)
    centred = (evidence - mean) / unit

    def unpacked(values: Floats) -> Mixing:
        change, bias, rest = values[0] / unit, values[1 : n_classes + 1], values[n_classes + 1 :]
        if not len(rest):
            return Mixing(1 + change, None, bias - change * mean)
        weights = rest.reshape(n_classes, n_classes) / unit
        return Mixing(1 + change, weights, bias - change * mean - mean @ weights)

    def loss(values: Floats, pull: Floats) -> tuple[float, Floats]:
        theta = unpacked(values)(evidence)
        log_total, expected = prototypes.normalised(theta)
        errors = expected - labels
        slopes = [[np.vdot(centred, errors)], errors.sum(axis=0)]
        if len(values) > n_classes + 1:
            slopes.append((centred.T @ errors).ravel())
        value = log_total.sum() - theta[labels].sum() + pull @ values**2 / 2
        return value / len(labels), (np.concatenate(slopes) + pull * values) / len(labels)

    def fitted(start: Floats, pull: Floats) -> Floats:
        bounds = optimize.Bounds(np.r_[(LEAST_GAIN - 1) * unit, np.full(len(start) - 1, -np.inf)], np.inf)
        options = {"maxiter": 15, "gtol": 1e-3}
        return optimize.minimize(loss, start, (pull,), "L-BFGS-B", True, bounds=bounds, options=options).x

    pull = np.r_[GAIN_PULL / unit**2, np.full(n_classes, BIAS_PULL)]
    values = fitted(np.zeros(n_classes + 1), pull)
    if n_classes > MOST_MIXED_CLASSES:
        return unpacked(values)
    errors = prototypes.normalised(unpacked(values)(evidence))[1] - labels
    by_chance = np.square(centred).T @ np.square(errors)
    excess = np.square(centred.T @ errors).sum() - by_chance.sum()
    if excess <= 0:
        return unpacked(values)
    precision = max(np.square(by_chance).sum() / excess, LEAST_MIXING_PULL)
    more = np.zeros(n_classes**2)
    return unpacked(fitted(np.r_[values, more], np.r_[pull, more + precision]))


class Beliefs(NamedTuple):
    """Each query's labels are either those of a prototype, or novel: drawn class by class."""

    chances: Floats  # of each prototype
    novel: Floats  # a column: the chance that remains
    log_absent: Floats  # of each class, if the labels are novel

    def novel_labels(self) -> Floats:
        """The chance that the labels are novel and include each class."""
        return self.novel * np.expm1(self.log_absent) / np.expm1(self.log_absent.sum(axis=1, keepdims=True))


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
        return self._log_terms(_on_grid(dense(features), 10))

    def beliefs(self, evidence: Floats) -> Beliefs:
        """The posterior over sets of labels."""
        return self._posterior(_on_grid(evidence, 10))[1]

    def marginals(self, beliefs: Beliefs) -> Floats:
        """The chance of each class."""
        return beliefs.chances @ self._members.T + beliefs.novel_labels()

    def normalised(self, evidence: Floats) -> tuple[Floats, Floats]:
        """The log of prior times likelihood summed over all sets, and its gradient: the marginals."""
        log_total, beliefs = self._posterior(evidence)
        return log_total, self.marginals(beliefs)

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

    def as_queries(self, evidence: Floats) -> Floats:
        """Vectors whose inner product with those of `as_items` is the chance that two items share a label.

        It is exact as far as the item's labels are a prototype's. For novel ones it is the expected number
        of shared labels, scaled by the query's ratio of relevant items to shared labels over the database.
        """
        beliefs = self.beliefs(evidence)
        chance = self.relevance(beliefs)[0]
        if not self.novelty:
            return chance
        marginals = self.marginals(beliefs)
        ratio = (chance @ self.shares) * reciprocal(marginals @ (self._members @ self.shares))
        return np.hstack([chance, marginals * ratio[:, None]])

    def as_items(self, evidence: Floats) -> Floats:
        """The other side of `as_queries`."""
        beliefs = self.beliefs(evidence)
        return np.hstack([beliefs.chances, beliefs.novel_labels()]) if self.novelty else beliefs.chances

    def _log_terms(self, evidence: Floats) -> Floats:
        log_priors = np.where(self.sets.any(axis=1), np.log(self.shares), -np.inf)
        return np.add(evidence @ self._members, log_priors, order="C")

    def _posterior(self, evidence: Floats) -> tuple[Floats, Beliefs]:
        log_absent = _on_grid(special.log_expit(-evidence - self.log_odds), 30) - 2.0**-30
        log_none = log_absent.sum(axis=1)
        # Summed over all sets but the empty one, prior times likelihood has a closed form.
        log_novel = special.log_expit(-self.log_odds).sum() - log_none + np.log(-np.expm1(log_none))
        log_novel += np.log(self.novelty) if self.novelty else -np.inf
        terms = np.column_stack([self._log_terms(evidence), log_novel])
        largest = terms.max(axis=1, keepdims=True)
        chances = np.exp(np.subtract(terms, largest, out=terms), out=terms)
        total = chances.sum(axis=1, keepdims=True)
        chances /= total
        return (largest + np.log(total))[:, 0], Beliefs(chances[:, :-1], chances[:, -1:], log_absent)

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
    log_odds = class_log_odds(labels)
    novelty = max(rare_share, _likeliest_novelty(sets, counts[order], shares, log_odds))
    return LabelSets(sets, of_items, Prototypes(sets[chosen], shares[chosen], log_odds, novelty), chosen)


def _likeliest_novelty(sets: Bits, counts: Indices, shares: Floats, log_odds: Floats) -> float:
    """The weight of independent labels under which each item's set is likeliest, given the others' sets."""
    if sets.sum(axis=1).max() <= 1:
        return 0.0
    independent = np.exp(sparse.csr_array(sets) @ log_odds + special.log_expit(-log_odds).sum())
    priors = (shares * (1 - 1 / counts) + NOVELTIES[:, None] * independent) / (1 + NOVELTIES[:, None])
    return float(NOVELTIES[(np.log(priors + 1e-300) @ counts).argmax()])

"""PRH's codes for a database whose labels are uncertain: what its networks are given, and learn from.

They map an item's odds of the classes to a code. They learn from left-out evidence, which is as uncertain as
that of new items.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import special

from hashbench.core.arrays import Bits, Floats, Matrix, dense, reciprocal
from hashbench.core.linalg import signs
from hashbench.core.transforms import Chain, Transform
from hashbench.methods.base import Functions, Role
from hashbench.methods.prh.fusion import typical_fused_evidence
from hashbench.methods.prh.networks import Learner, train_items, train_roles
from hashbench.methods.prh.posteriors import Posteriors, Prototypes

FUSED_START_SIZE = 1.5  # large, because the queries have already given each bit its task
FEWEST_EXAMPLES, COPIES = 1000, 10
JITTER = 0.5  # the deviation of a copy from its row, in standard deviations of the evidence
LEAST_DOUBT = 1e-3  # smaller chances are too rarely borne out for their order to earn anything


@dataclass(frozen=True)
class ClassChances(Transform):
    """From evidence to each class's chance, without the costly sum over sets of labels."""

    log_priors: Floats  # of the classes' shares if they exclude one another, else of their odds
    exclusive: bool

    def __call__(self, features: Matrix) -> Floats:
        logits = dense(features) + self.log_priors
        return special.softmax(logits, axis=1) if self.exclusive else special.expit(logits)


@dataclass(frozen=True)
class SoftLogOdds(Transform):
    """From chances to log odds, which level off for chances within `softness` of 0 or 1."""

    softness: float

    def __call__(self, features: Matrix) -> Floats:
        chances = dense(features)
        return np.log((chances + self.softness) / (1 - chances + self.softness))


class Roles(NamedTuple):
    """The trained networks, with all that comes before them."""

    functions: dict[Role, Functions]  # from a view's features
    fused: Transform | None  # from several views' combined evidence, for database items


def learn_roles(
    posteriors: Posteriors, overlap: float, codebook: Bits, updates: int, rng: Generator
) -> Roles:
    """Train the networks. They start from `codebook`, which has the prototypes' codes."""
    prototypes, evidence = posteriors.groups.prototypes, posteriors.evidence
    chances = _class_chances(prototypes)
    start = _class_codes(prototypes.sets * prototypes.shares[:, None], signs(codebook))
    left_out = [view.mixing(view.held_out) for view in evidence.values()]
    odds = [odds_for(theta, chances) for theta in left_out]
    thetas = [with_copies(theta, rng) for theta in left_out]
    examples = [(dense(to_odds(theta)), theta) for to_odds, theta in zip(odds, thetas, strict=True)]
    queries = [Learner(inputs, prototypes.as_queries(theta), start, rng) for inputs, theta in examples]
    items = [Learner(inputs, prototypes.as_items(theta), start, rng) for inputs, theta in examples]
    train_roles(queries, items, updates, rng)

    def by_view(learners: list[Learner]) -> Functions:
        return {
            name: Chain((view.quickly, view.mixing, to_odds, learner.network))
            for (name, view), to_odds, learner in zip(evidence.items(), odds, learners, strict=True)
        }

    functions: dict[Role, Functions] = {"query": by_view(queries), "database": by_view(items)}
    if len(evidence) == 1:
        return Roles(functions, None)
    # The queries have moved away from the codebook.
    codes = [signs(learner.network(inputs)) for learner, (inputs, _) in zip(queries, examples, strict=True)]
    start = _class_codes(chances(np.vstack(thetas)), np.vstack(codes))
    typical = typical_fused_evidence(posteriors, overlap, rng)
    to_odds, theta = odds_for(typical, chances), with_copies(typical, rng)
    fused = Learner(dense(to_odds(theta)), prototypes.as_items(theta), start, rng, FUSED_START_SIZE)
    train_items(queries, fused, updates, rng)
    return Roles(functions, to_odds.then(fused.network))


def odds_for(theta: Floats, chances: ClassChances) -> Transform:
    """Return the map from evidence to a network's inputs, on the scale of a typical row's doubt.

    Where classes are easy, a ranking turns on whether a chance is 0.03 or 0.001, and as inputs those would
    look alike. Where they are hard, the doubt is large and the map is nearly linear in the chances.
    """
    typical = chances(theta)
    doubts = (typical * (1 - typical)).sum(axis=1)
    return chances.then(SoftLogOdds(max(float(np.median(doubts)), LEAST_DOUBT)))


def with_copies(theta: Floats, rng: Generator) -> Floats:
    """Add jittered copies of the rows, if there are so few that a network would learn them by heart.

    A copy needs no label, because its relevance to other items follows from its evidence.
    """
    if len(theta) >= FEWEST_EXAMPLES:
        return theta
    copies = np.tile(theta, (COPIES, 1))
    return np.vstack([theta, copies + JITTER * theta.std(axis=0).mean() * rng.standard_normal(copies.shape)])


def _class_chances(prototypes: Prototypes) -> ClassChances:
    exclusive = bool(prototypes.sets.sum(axis=1).max() == 1)
    log_priors = np.log(prototypes.shares @ prototypes.sets) if exclusive else prototypes.log_odds
    return ClassChances(log_priors, exclusive)


def _class_codes(weights: Floats, codes: Floats) -> Floats:
    """Return each class's mean code, less that of all classes. `weights` has a column for each class."""
    totals, masses = weights.T @ codes, weights.sum(axis=0)
    return totals * reciprocal(masses)[:, None] - totals.sum(axis=0) / masses.sum()

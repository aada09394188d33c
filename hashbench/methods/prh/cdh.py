"""Cross-modal distilled hashing."""

from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import Field
from scipy import optimize, special

from hashbench.core.arrays import Floats, reciprocal, row_blocks, unit_rows
from hashbench.core.errors import InputError, suggest
from hashbench.core.transforms import Affine, Transform
from hashbench.methods.base import Functions, Hasher, Standing, Views
from hashbench.methods.blocks.kernels import draw_rows
from hashbench.methods.blocks.sharing import shared
from hashbench.methods.parameters import Count, NonNegative
from hashbench.methods.prh.networks import Learner, train_roles
from hashbench.methods.prh.regression import regress
from hashbench.methods.prh.scalings import singular_axes
from hashbench.methods.prh.topics import SAMPLE_ROWS, find_topics, quantiser

THEMES = 512  # enough that each of a hundred classes has some
ESTIMATED_AXES = 32  # of the memberships. Each adds to the time that an item takes to encode
JUDGING_ROWS = 500  # on which the memberships' breadth is measured
LONGEST = 200.0  # of a theme: the factor of a cosine in a softmax


class CDH(Hasher):
    """Cross-modal distilled hashing, this project's own unsupervised method.

    Each view's topics teach as far as the other views can predict them. Together they give an item soft
    memberships of some themes, which stand in for classes. PRH's regression estimates those from each view
    alone. New items that are coded with a `role` pass through PRH's networks, and others through ITQ.
    docs/prh.md explains each step.
    """

    standing = Standing.OWN
    cross_modal = True
    min_views = 2
    accepts_sparse = True
    search_space: ClassVar[dict[str, list[Any]]] = {"breadth": [0.05, 0.2, 0.4], "contrast": [0.0, 2.0]}

    anchors: Count | None = None  # by default it follows from the training set's size
    contrast: NonNegative = 2.0  # a view teaches by its predictable share to this power; 0 makes all equal
    teacher: str | None = None  # a view that teaches alone
    breadth: Annotated[float, Field(gt=0, le=0.9)] = 0.2  # the share of the themes that an item spreads over
    updates: Annotated[int, Field(ge=0)] = 1000  # of the roles' networks, at most; with 0, roles are ignored

    teaching_: dict[str, float]  # each view's share of the teaching

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        if self.teacher is not None and self.teacher not in views:
            raise InputError(f"teacher: there is no view {self.teacher!r}. {suggest(self.teacher, views)}")
        topics = shared_topics(views, self.anchors, self.seed)  # steps 1 and 2
        self.teaching_ = teaching_shares(topics, self.contrast, self.teacher)  # step 3
        joined = np.hstack([np.sqrt(share) * topics[name].values for name, share in self.teaching_.items()])
        lesson = learn_themes(views, joined, self.breadth, self.anchors, self.seed)  # steps 4 and 5
        projection = quantiser(unit_rows(np.vstack(list(lesson.held_out.values()))), self.n_bits, rng)
        self.functions_ = {name: each.then(Affine(projection)) for name, each in lesson.estimators.items()}
        self.role_functions_ = {}
        if self.updates:  # step 6
            self._learn_roles(lesson, projection, rng)

    def _learn_roles(self, lesson: "Lesson", start: Floats, rng: Generator) -> None:
        queries, items = (
            [Learner(each, lesson.relevance_vectors(each), start, rng) for each in lesson.held_out.values()]
            for _ in range(2)
        )
        train_roles(queries, items, self.updates, rng)

        def by_view(learners: list[Learner]) -> Functions:
            pairs = zip(lesson.estimators.items(), learners, strict=True)
            return {name: estimator.then(learner.network) for (name, estimator), learner in pairs}

        self.role_functions_ = {"query": by_view(queries), "database": by_view(items)}


class SharedTopics(NamedTuple):
    """A view's topics, as far as the other views share them."""

    values: Floats  # each axis scaled by its correlation with the others' estimates; the variances add to 1
    predictable: float  # the share of the topics' variance that another view predicts, on average


@shared
def shared_topics(views: Views, n_anchors: int | None, seed: int) -> dict[str, SharedTopics]:
    """Regress the other views' topics on each view, and see what left-out estimates get right."""
    topics = {
        name: _of_unit_variance(find_topics([features], np.random.default_rng(seed)))
        for name, features in views.items()
    }
    agreements: dict[str, list[Floats]] = {name: [] for name in views}
    for student, features in views.items():
        others = {name: values for name, values in topics.items() if name != student}
        fit = regress(features, np.hstack(list(others.values())), n_anchors, np.random.default_rng(seed))
        ends = np.cumsum([values.shape[1] for values in others.values()])
        for (name, values), estimates in zip(others.items(), np.hsplit(fit.held_out, ends[:-1]), strict=True):
            agreements[name].append(estimates.T @ values[fit.rows] / len(estimates))
    return {name: _as_shared(topics[name], np.mean(agreements[name], axis=0)) for name in views}


def _as_shared(topics: Floats, agreement: Floats) -> SharedTopics:
    """`agreement` is the covariance of the topics' estimates with the topics."""
    explained, axes = np.linalg.eigh((agreement + agreement.T) / 2)
    if explained.sum() <= 0:  # nothing is predicted, so no axis is known to be better than another
        return SharedTopics(topics, 0.0)
    rotated = topics @ axes
    correlations = np.sqrt(explained.clip(min=0) * reciprocal(rotated.var(axis=0))).clip(max=1)
    return SharedTopics(_of_unit_variance(rotated * correlations), float(explained.sum()))


def _of_unit_variance(values: Floats) -> Floats:
    return values / (float(np.sqrt(values.var(axis=0).sum())) or 1.0)


def teaching_shares(
    topics: dict[str, SharedTopics], contrast: float, teacher: str | None
) -> dict[str, float]:
    """Return each view's share of the teaching. If no view predicts another, all teach alike."""
    if teacher is not None:
        return {name: float(name == teacher) for name in topics}
    predictable = np.array([each.predictable for each in topics.values()])
    weights = (predictable / predictable.max()) ** contrast if predictable.any() else np.ones(len(topics))
    return dict(zip(topics, (weights / weights.sum()).tolist(), strict=True))


class Lesson(NamedTuple):
    """What each view has learned to say of an item's themes, on the leading axes of their memberships."""

    estimators: dict[str, Transform]  # from a view's features
    held_out: dict[str, Floats]  # their estimates for rows that they left out
    axes: Floats  # themes x axes
    sizes: Floats  # each theme's share of the items

    def relevance_vectors(self, estimates: Floats) -> Floats:
        """Return vectors whose inner products are in proportion to the chance of sharing a theme.

        Each theme is weighted by its rarity, so that every query has as much to find.
        """
        chances = (self.sizes + estimates @ self.axes.T).clip(min=0)
        return chances / chances.sum(axis=1, keepdims=True) / np.sqrt(self.sizes * len(self.sizes))


@shared
def learn_themes(views: Views, topics: Floats, breadth: float, n_anchors: int | None, seed: int) -> Lesson:
    """Turn the topics into memberships of themes, and regress those on each view."""
    rng = np.random.default_rng(seed)
    directions = unit_rows(topics)
    sample = directions[draw_rows(len(directions), SAMPLE_ROWS, rng)]
    themes = find_themes(sample, breadth)
    typical = special.softmax(sample @ themes, axis=1)
    sizes = typical.mean(axis=0)
    axes, _ = singular_axes(typical - sizes, ESTIMATED_AXES)
    if not axes.size:  # all items are alike
        axes = np.zeros((len(sizes), 1))
    blocks = (directions[block] for block in row_blocks(len(directions), SAMPLE_ROWS))
    targets = np.vstack([(special.softmax(block @ themes, axis=1) - sizes) @ axes for block in blocks])
    fits = {
        name: regress(rows, targets, n_anchors, np.random.default_rng(seed)) for name, rows in views.items()
    }
    estimators = {name: fit.quick_function() for name, fit in fits.items()}
    return Lesson(estimators, {name: fit.held_out for name, fit in fits.items()}, axes, sizes)


def find_themes(sample: Floats, breadth: float) -> Floats:
    """Return a column for each theme. The softmax of a direction's products with them is its memberships.

    The themes are the first of a random sample of directions. They are so long that a typical item spreads
    over the share `breadth` of them.
    """
    themes = sample[:THEMES].T
    cosines = sample[-JUDGING_ROWS:] @ themes

    def excess(length: float) -> float:
        spread_over = 1 / np.square(special.softmax(length * cosines, axis=1)).sum(axis=1)
        return float(spread_over.mean() / cosines.shape[1] - breadth)

    return themes * (LONGEST if excess(LONGEST) >= 0 else optimize.brentq(excess, 0, LONGEST, xtol=1e-3))

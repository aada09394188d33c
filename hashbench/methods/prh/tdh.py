"""Text-distilled hashing."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import (
    Bits,
    Floats,
    Matrix,
    dense,
    reciprocal,
    unit_rows,
)
from hashbench.core.transforms import Affine, Transform
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.kernels import draw_rows
from hashbench.methods.blocks.sharing import shared
from hashbench.methods.parameters import Count, NonNegative
from hashbench.methods.prh.regression import Regression, regress
from hashbench.methods.prh.scalings import singular_axes
from hashbench.methods.prh.topics import (
    SAMPLE_ROWS,
    find_topics,
    leading_axes,
    most_similar,
    quantiser,
    weighted,
)

VISUAL_AXES = 32
JUDGING_QUERIES = 1000
NEIGHBOUR_SHARE = 0.02  # of the items, which count as an item's neighbours when a weight is judged
VISUAL_WEIGHTS = (0.25, 0.5, 0.75, 1.0, 2.0)
SURE = 3  # standard errors by which estimates must agree with the topics, or the text has taught nothing


class TDH(Hasher):
    """Text-distilled hashing, this project's own method for images that have text in training.

    It needs no labels, and hashes one view with the help of the others in training. An image is described
    by the topics that PRH's regression expects of its text, and by its place on the kernel's leading axes.
    Left-out rows set the weight of the second part. ITQ turns the description into bits.
    docs/prh.md explains each step.
    """

    standing = Standing.OWN
    assisted = True
    min_views = 2
    accepts_sparse = True
    search_space: ClassVar[dict[str, list[Any]]] = {"visual_weight": [None, 0.0, 0.5, 1.0]}

    anchors: Count | None = None  # by default it follows from the training set's size
    visual_weight: NonNegative | None = None  # beside 1 for the topics; by default chosen on left-out rows

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        texts = [features for name, features in views.items() if name != self.view_]
        lesson = distil(views[self.view_], texts, self.anchors, self.seed)  # steps 1 to 3
        weight = best_visual_weight(lesson, rng) if self.visual_weight is None else self.visual_weight
        projection = quantiser(lesson.descriptions(weight), self.n_bits, rng)  # step 5
        self.functions_ = {self.view_: lesson.function(weight, projection)}


class Part(NamedTuple):
    """Centred coordinates of an image, whose variances add up to 1."""

    linear: Affine  # from the kernel's values
    values: Floats  # for the rows that the regression left out


class Lesson(NamedTuple):
    """What the texts and the images themselves teach about images."""

    fit: Regression
    topics: Floats  # of the left-out rows' own texts
    expected: Part  # the topics that the regression expects
    visual: Part

    def descriptions(self, weight: float) -> Floats:
        """Of the left-out rows. Images are alike as far as these point the same way."""
        return unit_rows(np.hstack([self.expected.values, weight * self.visual.values]))

    def function(self, weight: float, projection: Floats) -> Transform:
        """From an image to its projected description. All that follows the kernel folds into one matrix."""
        expected, visual = self.expected.linear, self.visual.linear
        weights = np.hstack([expected.weights, weight * visual.weights]) @ projection
        offset = np.hstack([expected.offset, weight * visual.offset]) @ projection
        return self.fit._replace(linear=Affine(weights, offset)).function()


@shared
def distil(images: Matrix, texts: list[Matrix], n_anchors: int | None, seed: int) -> Lesson:
    """Regress the texts' topics on the images, and find the leading axes of the regression's kernel.

    If the images predict nothing of the texts, they stand in for them.
    """
    rng = np.random.default_rng(seed)
    topics = find_topics(texts, rng)
    fit = regress(images, topics, n_anchors, rng)
    if not _agree(fit.held_out, topics[fit.rows]):  # then even the kernel was chosen on noise
        topics = leading_axes(weighted(images), draw_rows(len(topics), SAMPLE_ROWS, rng), whitening=0)
        fit = regress(images, topics, n_anchors, rng)
    similarities = dense(fit.kernel(fit.scaling(images[fit.rows])))
    axes, spreads = singular_axes(similarities - similarities.mean(axis=0), VISUAL_AXES)
    levelling = Affine(axes / (spreads + spreads.sum() / VISUAL_AXES))  # strong axes end up about equal
    visual = _part(levelling, levelling(similarities))
    trust = _trust(fit.held_out, topics[fit.rows])
    expected = _part(Affine(fit.linear.weights @ trust, fit.linear.offset @ trust), fit.held_out @ trust)
    return Lesson(fit, topics[fit.rows], expected, visual)


def _agree(estimates: Floats, topics: Floats) -> bool:
    by_row = (estimates * topics).sum(axis=1)
    return bool(by_row.sum() > SURE * np.sqrt(2 * by_row @ by_row))  # a pair of rows counts in both its terms


def _trust(estimates: Floats, topics: Floats) -> Floats:
    """Axes for the estimates, each scaled by the root of the slope of the true topics along it.

    One penalty serves all topics, so estimates along axes that the images say nothing of are noise.
    """
    agreement = estimates.T @ topics
    doubled, axes = np.linalg.eigh(agreement + agreement.T)
    slopes = doubled.clip(min=0) / 2 * reciprocal(np.square(estimates @ axes).sum(axis=0))
    return axes * np.sqrt(slopes)


def _part(linear: Affine, values: Floats) -> Part:
    mean, size = values.mean(axis=0), float(np.sqrt(values.var(axis=0).sum())) or 1.0
    return Part(Affine(linear.weights / size, (linear.offset + mean) / size), (values - mean) / size)


def best_visual_weight(lesson: Lesson, rng: Generator) -> float:
    """Step 4: the weight under which most of an item's nearest images are also among its nearest texts."""
    queries = draw_rows(len(lesson.topics), JUDGING_QUERIES, rng)
    count = max(round(NEIGHBOUR_SHARE * len(lesson.topics)), 1)

    def neighbours(directions: Floats) -> Bits:
        singles = directions.astype(np.float32)
        cosines = singles[queries] @ singles.T
        cosines[np.arange(len(queries)), queries] = -2
        return most_similar(cosines, count)

    by_text = neighbours(unit_rows(lesson.topics))
    return max(VISUAL_WEIGHTS, key=lambda weight: by_text[neighbours(lesson.descriptions(weight))].mean())

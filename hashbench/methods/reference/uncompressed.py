"""Rows that keep every dimension of the features, whatever the table's code length."""

from numpy.random import Generator

from hashbench.core.arrays import Floats
from hashbench.core.errors import Unsupported
from hashbench.core.limits import MAX_BITS
from hashbench.core.transforms import Chain
from hashbench.methods.base import Hasher, Standing, Views
from hashbench.methods.blocks.thresholds import constant_bits_note


class Exact(Hasher):
    """Exhaustive search of the features themselves, as float32.

    It ranks by the distance of the config's `relevance`, or else the dataset's own, or else Euclidean.
    """

    standing = Standing.OWN
    ranked_by = "euclidean"
    keeps_geometry = True
    has_length = False
    single_precision = True

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        self.functions_ = {self.view_: Chain()}


class Sign(Hasher):
    """A bit for each dimension, set where the feature is positive, as embedding libraries binarise.

    Like them, it does not centre the features. The preprocessing step `centre` does.
    """

    standing = Standing.OWN
    has_length = False

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        positive = (views[self.view_] > 0).sum(axis=0)
        if len(positive) > MAX_BITS:
            raise Unsupported(
                f"needs a bit for each of {len(positive):,} dimensions, past the limit of {MAX_BITS:,}"
            )
        self.notes_.append(f"its codes have {len(positive):,} bits, one for each dimension")
        if constant := int(((positive == 0) | (positive == len(labels))).sum()):
            self.notes_.append(
                constant_bits_note(constant, len(positive), "those features never change sign")
            )
        self.functions_ = {self.view_: Chain()}

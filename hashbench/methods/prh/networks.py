"""Small networks that code what is believed of an item, one for queries and one for database items.

A network maps beliefs to a relaxed code, the tanh of its outputs. The networks climb the AP of Hamming
ranking, with each pair of items counted as relevant by its chance of being so. Relaxed codes find each bit a
task. But they also hide information in bits that are not quite -1 or +1, so the last updates judge the
items' true bits.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hashbench.core.arrays import Floats, Indices, Matrix, Singles, dense
from hashbench.core.progress import report_step
from hashbench.core.transforms import Transform

HIDDEN_UNITS = 128
QUERY_BATCH, ITEM_BATCH = 128, 256
START_SIZE = 0.3  # of the outputs. Small ones let the bits find their tasks before tanh saturates
RATE, MOMENTUM, MEMORY = 0.03, 0.9, 0.99
SAME_VIEW_EVERY = 5  # updates, which keeps search within a view working
WORK = 2**30  # updates x a network's weights, which bounds the time with many classes and long codes
RELAXED_SHARE = 0.75  # of the updates
PUSH = 0.1  # of relaxed codes towards -1 and +1 at the last update, beside 1 for the slope of AP

Pairs: TypeAlias = Callable[[int], list[tuple["Learner", "Learner"]]]  # by update: queries, and their items


@dataclass(frozen=True)
class Network(Transform):
    """x S + max(x U + c, 0) V + b, where x is a row less `mean`, over `spread`."""

    mean: Floats
    spread: float
    straight: Singles  # S
    inner: Singles  # U
    inner_bias: Singles  # c
    outer: Singles  # V
    bias: Singles  # b

    def __call__(self, features: Matrix) -> Floats:
        return self.layers((dense(features) - self.mean) / self.spread)[1]

    def layers(self, inputs: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The hidden units and the outputs for x, in its precision."""
        hidden = inputs @ self.inner
        hidden += self.inner_bias
        np.maximum(hidden, 0, out=hidden)
        return hidden, inputs @ self.straight + hidden @ self.outer + self.bias


def _view_shift(done: int, n_views: int) -> int:
    """How many views along the database is from the queries: now and then 0, else each other in turn."""
    rounds, place = divmod(done, SAME_VIEW_EVERY)
    if n_views == 1 or place == 0:
        return 0
    return 1 + (done - rounds) % (n_views - 1)


class Batch(NamedTuple):
    """Some of a learner's rows, and what its network made of them."""

    rows: Indices
    hidden: Singles
    codes: Singles  # relaxed


class Learner:
    """A network in training by Adam. A query's and an item's `vectors` multiply to their relevance.

    It begins as the linear map `start`, scaled so that its outputs have the deviation `size`.
    """

    def __init__(
        self, inputs: Floats, vectors: Floats, start: Floats, rng: Generator, size: float = START_SIZE
    ) -> None:
        self.n_rows, self.n_bits = len(inputs), start.shape[1]
        self.vectors = np.where(vectors > 1e-8, vectors, 0).astype(np.float32)  # subnormal products are slow
        mean, spread = inputs.mean(axis=0), max(float(np.sqrt(inputs.var(axis=0).sum())), 1e-6)
        self._inputs = ((inputs - mean) / spread).astype(np.float32)
        n_inputs, n_bits = start.shape
        self.n_weights = start.size + HIDDEN_UNITS * (n_inputs + n_bits)
        weights = (
            start * (size / max((self._inputs @ start).std(), 1e-6)),
            rng.standard_normal((n_inputs, HIDDEN_UNITS)),
            np.zeros(HIDDEN_UNITS),
            np.zeros((HIDDEN_UNITS, n_bits)),
            np.zeros(n_bits),
        )
        self._weights = [part.astype(np.float32) for part in weights]
        self._moments = [(np.zeros_like(part), np.zeros_like(part)) for part in self._weights]
        self._done = 0
        self.network = Network(mean, spread, *self._weights)

    def draw(self, count: int, rng: Generator) -> Batch:
        """Random rows, with their relaxed codes."""
        rows = rng.integers(self.n_rows, size=min(count, self.n_rows))
        hidden, outputs = self.network.layers(self._inputs[rows])
        return Batch(rows, hidden, np.tanh(outputs))

    def gradients(self, batch: Batch, by_codes: Singles) -> list[Singles]:
        """In each of the network's weights, given those in the batch's codes."""
        inputs, by_outputs = self._inputs[batch.rows].T, by_codes * (1 - batch.codes**2)
        by_hidden = (by_outputs @ self.network.outer.T) * (batch.hidden > 0)
        inner = [inputs @ by_hidden, by_hidden.sum(axis=0)]
        return [inputs @ by_outputs, *inner, batch.hidden.T @ by_outputs, by_outputs.sum(axis=0)]

    def climb(self, batch: Batch, by_codes: Singles, rate: float) -> None:
        """One step up the gradient, in place."""
        self._done += 1
        rate *= (1 - MEMORY**self._done) ** 0.5 / (1 - MOMENTUM**self._done)
        gradients = self.gradients(batch, by_codes)
        for weights, (velocity, energy), slope in zip(self._weights, self._moments, gradients, strict=True):
            velocity += (1 - MOMENTUM) * (slope - velocity)
            energy += (1 - MEMORY) * (slope * slope - energy)
            weights += rate * velocity / (np.sqrt(energy) + 1e-9)


def train_roles(queries: list[Learner], items: list[Learner], updates: int, rng: Generator) -> None:
    """Train each view's two networks, so that any view can be searched from any other."""

    def pairs(done: int) -> list[tuple[Learner, Learner]]:
        shift = _view_shift(done, len(items))
        return list(zip(queries, items[shift:] + items[:shift], strict=True))

    _train(pairs, _affordable(updates, queries), rng, moves_queries=True)


def train_items(queries: list[Learner], items: Learner, updates: int, rng: Generator) -> None:
    """Train one more network for items, to be searched by queries whose networks stay as they are."""

    def pairs(done: int) -> list[tuple[Learner, Learner]]:
        return [(queries[done % len(queries)], items)]

    _train(pairs, _affordable(updates, [items]), rng, moves_queries=False)


def _affordable(updates: int, learners: Sequence[Learner]) -> int:
    return min(updates, max(each.n_rows for each in learners), WORK // learners[0].n_weights)


def _train(pairs: Pairs, updates: int, rng: Generator, *, moves_queries: bool) -> None:
    n_relaxed = int(RELAXED_SHARE * updates)
    for done, rate in enumerate(_rates(n_relaxed)):
        push = PUSH * done / n_relaxed
        for asking, searched in pairs(done):
            queries, items, relevance = _draw(asking, searched, rng)
            slopes = _relaxed_slopes(queries.codes, items.codes, relevance)
            if moves_queries:
                asking.climb(queries, _pushed(slopes @ items.codes, queries.codes, push), rate)
            searched.climb(items, _pushed(slopes.T @ queries.codes, items.codes, push), rate)
        report_step("update", done + 1, updates)
    for done, rate in enumerate(_rates(updates - n_relaxed), start=n_relaxed):
        for asking, searched in pairs(done):
            queries, items, relevance = _draw(asking, searched, rng)
            query_bits, bits = (np.copysign(np.float32(1), side.codes) for side in (queries, items))
            gains = flip_gains(query_bits, bits, relevance)
            searched.climb(items, -bits * _of_unit_size(gains), rate)
        report_step("update", done + 1, updates)


def _rates(updates: int) -> Iterator[float]:
    """The full rate for half of the updates, and then one that falls to 0."""
    return (RATE * min(1, 2 * (1 - done / updates)) for done in range(updates))


def _draw(asking: Learner, searched: Learner, rng: Generator) -> tuple[Batch, Batch, Singles]:
    queries, items = asking.draw(QUERY_BATCH, rng), searched.draw(ITEM_BATCH, rng)
    return queries, items, asking.vectors[queries.rows] @ searched.vectors[items.rows].T


def _relaxed_slopes(queries: Singles, items: Singles, relevance: Singles) -> Singles:
    """The slope of AP in each inner product of relaxed codes, up to a factor."""
    from hashbench.methods.prh.soft_ap import ap_slopes

    n_bits = queries.shape[1]
    farthest = int(2 * np.sqrt(n_bits))  # a level is then as wide as the deviation of a random distance
    places = (n_bits - queries @ items.T) * (farthest / (2 * n_bits))
    return -_of_unit_size(ap_slopes(places, relevance, farthest + 1))


def flip_gains(queries: Singles, items: Singles, relevance: Singles) -> Singles:
    """What flipping each bit of each item adds to the sum of the queries' AP, to first order.

    A flip moves an item one level back for each query that agreed with the bit, and one level forward for
    the others. AP has another slope in each direction.
    """
    from hashbench.methods.prh.soft_ap import ap_slopes

    n_bits = queries.shape[1]
    places = (n_bits - queries @ items.T) / 2 + 1  # with an empty level at each end
    back, forward = (ap_slopes(places + np.float32(side), relevance, n_bits + 3) for side in (1e-3, -1e-3))
    return ((back - forward).sum(axis=0)[:, None] + items * ((back + forward).T @ queries)) / 2


def _pushed(by_codes: Singles, codes: Singles, push: float) -> Singles:
    return by_codes + push * float(np.sqrt(np.square(by_codes).mean())) * codes


def _of_unit_size(slopes: Singles) -> Singles:
    """Without this, the views that are easiest would drown the rest."""
    return slopes / (np.linalg.norm(slopes) + np.float32(1e-30))

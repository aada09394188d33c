"""Codes for a database whose labels are uncertain: one small network for queries, and one for its items.

Each view's two networks map an item's chances of the classes to a relaxed code, the tanh of their outputs.
They climb the AP of Hamming ranking, with each pair of items counted as relevant by its chance of being so.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import special

from hashbench.core.arrays import Bits, Floats, Indices, Matrix, Singles, dense
from hashbench.core.linalg import signs
from hashbench.core.progress import report_step
from hashbench.core.transforms import Chain, Transform
from hashbench.methods.base import Functions, Role
from hashbench.methods.prh.posteriors import Evidence, Posteriors, Prototypes

HIDDEN_UNITS = 128
QUERY_BATCH, ITEM_BATCH = 128, 256
START_SIZE = 0.3  # of the outputs. Small ones let the bits find their tasks before tanh saturates
RATE, MOMENTUM, MEMORY = 0.03, 0.9, 0.99
SAME_VIEW_EVERY = 5  # updates, which keeps search within a view working
WORK = 2**30  # updates x a network's weights, which bounds the time with many classes and long codes


@dataclass(frozen=True)
class ClassChances(Transform):
    """From evidence to each class's chance, without the costly sum over sets of labels."""

    log_priors: Floats  # of the classes' shares if they exclude one another, else of their odds
    exclusive: bool

    def __call__(self, features: Matrix) -> Floats:
        logits = dense(features) + self.log_priors
        return special.softmax(logits, axis=1) if self.exclusive else special.expit(logits)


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


def learn_roles(
    posteriors: Posteriors, codebook: Bits, updates: int, rng: Generator
) -> dict[Role, Functions]:
    """Each view's function for queries and for database items. `codebook` has the prototypes' codes.

    Training uses left-out posteriors, which are as uncertain as those of new items.
    """
    from hashbench.methods.prh.soft_ap import ap_slopes

    prototypes, n_bits = posteriors.groups.prototypes, codebook.shape[1]
    start = _class_codes(prototypes, codebook)
    pairs = {name: _pair(evidence, prototypes, start, rng) for name, evidence in posteriors.evidence.items()}
    queries, items = [pair.queries for pair in pairs.values()], [pair.items for pair in pairs.values()]
    n_weights = start.size + HIDDEN_UNITS * sum(start.shape)
    updates = min(updates, max(side.n_rows for side in queries), WORK // n_weights)
    farthest = int(2 * np.sqrt(n_bits))  # a level is then as wide as the deviation of a random distance

    for done in range(updates):
        rate = RATE * min(1, 2 * (1 - done / updates))
        shift = _view_shift(done, len(pairs))
        for asking, searched in zip(queries, items[shift:] + items[:shift], strict=True):
            left, right = asking.draw(QUERY_BATCH, rng), searched.draw(ITEM_BATCH, rng)
            places = (n_bits - left.codes @ right.codes.T) * (farthest / (2 * n_bits))
            relevance = asking.vectors[left.rows] @ searched.vectors[right.rows].T
            slopes = ap_slopes(places, relevance, farthest + 1)
            slopes /= -np.linalg.norm(slopes) - 1e-30  # or the views that are easiest would drown the rest
            asking.climb(left, slopes @ right.codes, rate)
            searched.climb(right, slopes.T @ left.codes, rate)
        report_step("update", done + 1, updates)
    return {
        "query": {name: pair.chances.then(pair.queries.network) for name, pair in pairs.items()},
        "database": {name: pair.chances.then(pair.items.network) for name, pair in pairs.items()},
    }


def _class_codes(prototypes: Prototypes, codebook: Bits) -> Floats:
    """The mean code of each class's items, less that of all items."""
    weights = prototypes.sets.T * prototypes.shares
    return (weights / weights.sum(axis=1, keepdims=True) - prototypes.shares) @ signs(codebook)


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
    codes: Singles


class Learner:
    """A network in training by Adam. A query's and an item's `vectors` multiply to their relevance."""

    def __init__(self, inputs: Floats, vectors: Floats, start: Floats, rng: Generator) -> None:
        self.n_rows = len(inputs)
        self.vectors = np.where(vectors > 1e-8, vectors, 0).astype(np.float32)  # subnormal products are slow
        mean, spread = inputs.mean(axis=0), max(float(np.sqrt(inputs.var(axis=0).sum())), 1e-6)
        self._inputs = ((inputs - mean) / spread).astype(np.float32)
        n_inputs, n_bits = start.shape
        weights = (
            start * (START_SIZE / max((self._inputs @ start).std(), 1e-6)),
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


class _Pair(NamedTuple):
    chances: Chain  # from one view's features to its networks' inputs
    queries: Learner
    items: Learner


def _pair(evidence: Evidence, prototypes: Prototypes, start: Floats, rng: Generator) -> _Pair:
    exclusive = bool(prototypes.sets.sum(axis=1).max() == 1)
    log_priors = np.log(prototypes.shares @ prototypes.sets) if exclusive else prototypes.log_odds
    chances, theta = ClassChances(log_priors, exclusive), evidence.mixing(evidence.held_out)
    inputs = chances(theta)
    return _Pair(
        Chain((evidence.quickly, evidence.mixing, chances)),
        Learner(inputs, prototypes.as_queries(theta), start, rng),
        Learner(inputs, prototypes.as_items(theta), start, rng),
    )

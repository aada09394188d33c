"""Discrete latent factor hashing."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field
from scipy.special import expit

from hashbench.core.arrays import Bits, Floats
from hashbench.core.linalg import Features, Ridge, signs
from hashbench.core.progress import report_step
from hashbench.methods.base import Standing, Views
from hashbench.methods.blocks.kernels import draw_rows
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, Positive

Integers = NDArray[np.int32]


class DLFH(CrossModalHasher):
    """Discrete latent factor hashing (Jiang and Li, TIP 2019).

    Each view has its own binary codes B_t, learned from the labels alone. With S marking the pairs that
    share a label, K the code length and T = (lambda / K) B_1 B_2', it maximises the log-likelihood

        sum_ij [S_ij T_ij - log(1 + exp(T_ij))].

    Each round samples K items, and raises a lower bound on their terms one bit at a time. Each view's hash
    function is a ridge regression onto its codes, with penalty epsilon. As in the authors' demo, the
    features are not centred. `centre: true` centres them, which costs up to 0.03 in encoded mAP on Wiki.

    Departure: with more than two views, each view's codes are fitted to those of all the others.
    """

    standing = Standing.CHECKED
    citation = "jiang2019dlfh"
    supervised = True
    search_space: ClassVar[dict[str, list[Any]]] = {"lam": [4.0, 8.0, 16.0], "epsilon": [1e-6, 1.0, 100.0]}

    lam: Annotated[Positive, Field(alias="lambda")] = 8.0
    epsilon: Positive = 1e-6
    rounds: Count = 30
    centre: bool = False

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        codes = {
            name: signs(rng.standard_normal((len(labels), self.n_bits))).astype(np.int32) for name in views
        }
        for done in range(self.rounds):
            sampled = draw_rows(len(labels), self.n_bits, rng)
            related = labels @ labels[np.tile(sampled, len(views) - 1)].T > 0
            for own in codes.values():
                partners = np.vstack([other[sampled] for other in codes.values() if other is not own])
                raise_likelihood(own, partners, related, self.lam / self.n_bits)
            report_step("round", done + 1, self.rounds)
        self.codes_ = {name: own.astype(np.float64) for name, own in codes.items()}
        self.functions_ = {
            name: Ridge(Features(views[name], centre=self.centre), self.epsilon).projection(own)
            for name, own in self.codes_.items()
        }


def raise_likelihood(codes: Integers, partners: Integers, related: Bits, a: float) -> None:
    """b_k <- sgn((S - logistic(a B C')) c_k + (m a / 4) b_k) for each column k in turn, in place.

    The argument of sgn can be exactly 0, since logistic(x) + logistic(-x) = 1. In floating point, the order
    of the sum would decide those bits, and all later rounds follow from them. So probabilities are counted
    in whole units, whose sum is the same in any order, and a tie leaves its bit as it is.
    """
    n_bits, n_partners = codes.shape[1], len(partners)
    certain = 2 ** (31 - n_partners.bit_length())  # the units in a probability of 1. No sum overflows
    inner_products = codes.astype(np.float32) @ partners.T.astype(np.float32)  # exact, and done by BLAS
    distances = (n_bits - inner_products.astype(np.int32)) >> 1
    chance = np.rint(certain * expit(a * (n_bits - 2.0 * np.arange(n_bits + 1)))).astype(np.int32)
    inertia = certain * n_partners * a / 4
    _compiled_flip_bits()(
        codes, np.ascontiguousarray(partners.T), distances, related, chance, certain, inertia
    )


@cache
def _compiled_flip_bits() -> Callable[..., None]:
    """Only training loads numba, so that a search with a saved model starts quickly."""
    from hashbench.core.compiling import compiled

    return compiled(_flip_bits)


def _flip_bits(
    codes: Integers,
    partners: Integers,
    distances: Integers,
    related: Bits,
    chance: Integers,
    certain: int,
    inertia: float,
) -> None:
    """Update each item's bits in turn, in place, each seeing the flips before it.

    `partners` is bits x sampled items. `distances` and `related` are items x sampled items, and
    `chance[d] / certain` is the modelled probability that two items at Hamming distance d are related.
    """
    n_bits, n_partners = partners.shape
    surprise = np.empty(n_partners, dtype=np.int32)
    for item in range(len(codes)):
        distance, stale = distances[item], True
        for bit in range(n_bits):
            if stale:
                for j in range(n_partners):
                    surprise[j] = certain * related[item, j] - chance[np.uint32(distance[j])]
            gradient = np.int32(0)
            for j in range(n_partners):
                gradient = np.int32(gradient + surprise[j] * partners[bit, j])  # or numba widens the sum
            sign = codes[item, bit]
            stale = sign * gradient + inertia < 0
            if stale:
                codes[item, bit] = -sign
                for j in range(n_partners):
                    distance[j] += sign * partners[bit, j]

"""The one test behind every mark and verdict. docs/statistics.md explains it.

A row is compared with a rival on the same splits. For seed s of S, d_s is the difference of their scores, and
d_s(-g) is that difference after group g of G is deleted from both the queries and the database. Then

    d      = mean_s d_s
    u_sg   = (G - 1) (mean_h d_s(-h) - d_s(-g))
    own    = var_s(d_s) / S
    shared = max(0, sum_g [(sum_s u_sg)^2 - sum_s u_sg^2] / (S (S - 1) G (G - 1)))

`own` is the variance that more seeds would remove. `shared` is the jackknife's estimate of the covariance of
two seeds' differences. They owe it to drawing on one pool of items, so no number of seeds removes it.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt
from typing import Literal

import numpy as np
from scipy.special import stdtr, stdtrit

from hashbench.core.arrays import Floats

LEVEL = 0.05
POWER = 0.8
_MOST_SEEDS = 10**6  # by then `own` is nothing
_ROUNDING = 1e-12  # equal rankings can differ by this much through the order of a sum

Decision = Literal["fails", "holds", "no gain", "undecided"]


@dataclass(frozen=True)
class Gap:
    """The mean difference between a row's score and a rival's, with its variance."""

    mean: float
    own: float
    shared: float
    n_seeds: int
    n_groups: int

    @classmethod
    def of(cls, differences: Floats, without_groups: Floats) -> "Gap":
        """Estimate it from d_s, which has two seeds or more, and from d_s(-g) as seeds x groups."""
        n_seeds, n_groups = without_groups.shape
        influence = (n_groups - 1) * (without_groups.mean(axis=1, keepdims=True) - without_groups)
        across_seeds = (influence.sum(axis=0) ** 2 - (influence**2).sum(axis=0)).sum()
        shared = across_seeds / (n_seeds * (n_seeds - 1) * n_groups * (n_groups - 1))
        mean = float(differences.mean())
        own = float(differences.var(ddof=1)) / n_seeds
        return cls(mean if abs(mean) > _ROUNDING else 0.0, own, max(0.0, float(shared)), n_seeds, n_groups)

    @property
    def error(self) -> float:
        """The standard error of the mean."""
        return max(sqrt(self.own + self.shared), _ROUNDING / 10)

    @property
    def freedom(self) -> float:
        """Satterthwaite's degrees of freedom, capped because few seeds estimate `shared` poorly."""
        spread = self.own**2 / (self.n_seeds - 1) + self.shared**2 / (self.n_groups - 1)
        cap = 2 * (self.n_seeds - 1)
        return min((self.own + self.shared) ** 2 / spread, cap) if spread else cap

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval."""
        reach = self.errors(1 - LEVEL / 2)
        return self.mean - reach, self.mean + reach

    @property
    def p_value(self) -> float:
        """Two-sided, against a true gap of 0."""
        return float(2 * stdtr(self.freedom, -abs(self.mean) / self.error))

    @property
    def outcome(self) -> int:
        """1 if the row is significantly ahead, -1 if it is significantly behind, and otherwise 0."""
        return int(np.sign(self.mean)) if self.p_value < LEVEL else 0

    @property
    def detectable(self) -> float:
        """The true gap that a run like this one would find 80% of the time."""
        return self.errors(1 - LEVEL / 2) + self.errors(POWER)

    def p_value_below(self, margin: float) -> float:
        """One-sided, against a true gap of `margin` or more."""
        return float(stdtr(self.freedom, (self.mean - margin) / self.error))

    def errors(self, quantile: float) -> float:
        """The standard error times a quantile of Student's t."""
        return float(stdtrit(self.freedom, quantile)) * self.error


def holm(p_values: Sequence[float]) -> Floats:
    """Adjust p-values so that the chance of any false finding among them is at most the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def behind_after_holm(gaps: Sequence[Gap]) -> list[int]:
    """Return the positions of the gaps that are significantly negative, as one family."""
    adjusted = holm([gap.p_value for gap in gaps])
    return [position for position, gap in enumerate(gaps) if gap.mean < 0 and adjusted[position] < LEVEL]


def decide(rivals: Sequence[Gap], margin: float, cells: Sequence[Gap] = ()) -> Decision:
    """Judge that a row beats its rivals, from its average gap to each and from its gaps in single cells.

    Being ahead of every rival needs no correction, since every one of the tests must pass.
    """
    if behind_after_holm(rivals) or behind_after_holm(cells):
        return "fails"
    if all(gap.outcome == 1 for gap in rivals):
        return "holds"
    return "no gain" if _is_within(rivals, margin) else "undecided"


def _is_within(gaps: Sequence[Gap], margin: float) -> bool:
    """Whether some gap is significantly below the margin, as one family."""
    return bool(holm([gap.p_value_below(margin) for gap in gaps]).min() < LEVEL)


def seeds_to_settle(rivals: Sequence[Gap], margin: float) -> int | None:
    """Return how many seeds would decide a claim 80% of the time, if the true gaps are those that were seen.

    It is None if no number would.
    """

    def is_enough(n_seeds: int) -> bool:
        gaps = [replace(gap, own=gap.own * gap.n_seeds / n_seeds, n_seeds=n_seeds) for gap in rivals]
        low = [replace(gap, mean=gap.mean - gap.errors(POWER)) for gap in gaps]
        high = [replace(gap, mean=gap.mean + gap.errors(POWER)) for gap in gaps]
        return decide(low, margin) == "holds" or bool(behind_after_holm(high)) or _is_within(high, margin)

    counts = range(rivals[0].n_seeds + 1, _MOST_SEEDS)
    first = bisect_left(counts, True, key=is_enough)
    return counts[first] if first < len(counts) else None

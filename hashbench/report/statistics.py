"""Paired tests between rows that saw the same splits, with Holm's correction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from hashbench.core.arrays import Floats
from hashbench.report.scoreboard import OUTSIDE_STANDING, Column, Scoreboard, SeedScores

LEVEL = 0.05
_ROUNDING = 1e-12  # equal rankings can differ by this much through the order of a sum


def paired_p_value(differences: Floats) -> float:
    """Two-sided, from Student's t. NaN marks a pair that is left out."""
    kept = differences[~np.isnan(differences)]
    if len(kept) < 2 or abs(kept.mean()) < _ROUNDING:
        return 1.0
    error = kept.std(ddof=1) / np.sqrt(len(kept))
    return float(2 * stdtr(len(kept) - 1, -abs(kept.mean()) / error)) if error else 0.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding in the family is at most the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


@dataclass(frozen=True)
class PairedTest:
    """One row against a rival, in one column."""

    column: Column
    rival: str
    margin: float  # of the row under test over its rival
    p_value: float | None  # adjusted; None if either side ran only once

    @property
    def outcome(self) -> int:
        """1 if the row is significantly ahead, -1 if it is significantly behind, and otherwise 0."""
        return int(np.sign(self.margin)) if self.p_value is not None and self.p_value < LEVEL else 0


def paired_tests(
    board: Scoreboard, label: str, rivals: Sequence[str], columns: Iterable[Column]
) -> list[PairedTest]:
    """One family of tests: `label` against each rival in each column where both have every seed."""
    found = []
    for column in columns:
        complete = board.complete(column)
        for rival in rivals:
            if label in complete and rival in complete and rival != label:
                ours, theirs = complete[label], complete[rival]
                repeated = _ran_again(board, label, ours) and _ran_again(board, rival, theirs)
                p_value = _p_value(ours, theirs, _is_drawn(board, column.dataset)) if repeated else None
                found.append((column, rival, ours.spread.mean - theirs.spread.mean, p_value))
    adjusted = iter(holm([p_value for *_, p_value in found if p_value is not None]))
    return [PairedTest(*test[:3], None if test[3] is None else next(adjusted)) for test in found]


def describe_test(board: Scoreboard, family: str) -> str:
    """The test, as a phrase. `family` says what Holm's correction runs over."""
    drawn = {_is_drawn(board, dataset) for dataset in board.datasets}
    units = {
        True: "where each seed draws its own split, the unit is the seed",
        False: "on a fixed split it is run with seeds and with queries as the unit, and the larger p counts",
    }
    unit = "; ".join(units[kind] for kind in sorted(drawn, reverse=True))
    return f"two-sided paired t-test at {LEVEL:g} with Holm's correction over {family}; {unit}"


def _is_drawn(board: Scoreboard, dataset: str) -> bool:
    return bool(board.datasets[dataset]["split"]["drawn"])


def _ran_again(board: Scoreboard, label: str, scores: SeedScores) -> bool:
    """One run says nothing of the next, however many queries it has. Nor does one file of codes, reread."""
    if board.contenders[label].standing == OUTSIDE_STANDING:
        return len({score.value for score in scores.by_seed.values()}) > 1
    return len(scores.by_seed) > 1


def _p_value(ours: SeedScores, theirs: SeedScores, is_drawn: bool) -> float:
    """On one fixed split, seeds alone would call any gap between two deterministic methods certain, and
    queries alone would mistake a lucky start for a better method. So there a difference must pass both."""
    pairs = [(score, theirs.by_seed[seed]) for seed, score in ours.by_seed.items() if seed in theirs.by_seed]
    by_seed = np.array([first.value - second.value for first, second in pairs])
    if is_drawn:
        return paired_p_value(by_seed)
    if ours.by_query is None or theirs.by_query is None:
        return 1.0
    by_query = ours.by_query - theirs.by_query
    # Where queries are left out, those that both rows keep can favour the row with the lower mean.
    if np.nansum(by_query) * by_seed.sum() <= 0:
        return 1.0
    return max(paired_p_value(by_seed), paired_p_value(by_query))

"""Paired tests between rows that saw the same splits, with Holm's correction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from hashbench.core.arrays import Floats
from hashbench.report.scores import Column, Sample, Scores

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
class Comparison:
    column: Column
    rival: str
    margin: float  # of the row under test over its rival
    p_value: float  # adjusted

    @property
    def significant(self) -> bool:
        return self.p_value < LEVEL


def units(scores: Scores) -> tuple[str, ...]:
    """On one fixed split, seeds alone would call any gap between two deterministic methods certain, and
    queries alone would mistake a lucky start for a better method. So a difference must pass both."""
    if len(scores.provenance["seeds"]) == 1:
        return ("queries",)
    return ("seeds",) if scores.provenance["split"]["drawn"] else ("seeds", "queries")


def describe_test(scores: Scores, family: str) -> str:
    unit = {
        ("queries",): "the unit is the query, so the test says nothing of other seeds",
        ("seeds",): "the unit is the seed, and each seed draws its own split",
        ("seeds", "queries"): "run once with seeds and once with queries as the unit, keeping the larger p",
    }[units(scores)]
    return f"two-sided paired t-test at {LEVEL:g} with Holm's correction over {family}; {unit}"


def compare(scores: Scores, label: str, rivals: Sequence[str], columns: Sequence[Column]) -> list[Comparison]:
    """One family of tests: `label` against each rival in each column where both have every seed."""
    tests = []
    for column in columns:
        samples = scores.complete_samples(column)
        for rival in rivals:
            if label in samples and rival in samples and rival != label:
                ours, theirs = samples[label], samples[rival]
                tests.append((column, rival, ours.mean - theirs.mean, _p_value(scores, ours, theirs)))
    adjusted = holm([test[-1] for test in tests]) if tests else []
    return [Comparison(*test[:-1], p_value) for test, p_value in zip(tests, adjusted, strict=True)]


def _p_value(scores: Scores, ours: Sample, theirs: Sample) -> float:
    pairs = [(score, theirs.by_seed[seed]) for seed, score in ours.by_seed.items() if seed in theirs.by_seed]
    differences = {"seeds": np.array([first.value - second.value for first, second in pairs])}
    if "queries" in units(scores):
        if not pairs or any(score.Index not in scores.results.per_query for pair in pairs for score in pair):
            return 1.0
        gaps = np.mean(
            [scores.per_query(first) - scores.per_query(second) for first, second in pairs], axis=0
        )
        # Where queries are left out, those that both rows keep can favour the row with the lower mean.
        if np.nansum(gaps) * differences["seeds"].sum() <= 0:
            return 1.0
        differences["queries"] = gaps
    return max(paired_p_value(differences[unit]) for unit in units(scores))

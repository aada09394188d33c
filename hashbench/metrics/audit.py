"""One set of codes under every convention of scoring, and which conventions would give a claimed number."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from itertools import product
from typing import Any, TypeVar, get_args

import numpy as np

from hashbench.core.errors import InputError
from hashbench.metrics import Metric
from hashbench.metrics.conventions import ApDivisor, EmptyQueries, Ties
from hashbench.metrics.hamming.tallying import tally
from hashbench.metrics.task import RetrievalTask

Setting = TypeVar("Setting")

USUAL_CUTOFFS = (50, 100, 500, 1000, 2000, 5000)
TIE_RULES: tuple[Ties, ...] = get_args(Ties)
_COLLAPSED_SHARE = 0.01


@dataclass(frozen=True)
class Convention:
    """A metric, under the settings that give these codes the same values. Other metrics than AP have none."""

    metric: str
    ap_divisor: list[ApDivisor]
    empty_queries: list[EmptyQueries]
    values: dict[Ties, float]
    chance: float


@dataclass(frozen=True)
class Audit:
    conventions: list[Convention]  # the first has the default settings
    warnings: list[str]


def audit_codes(task: RetrievalTask, metrics: Sequence[Metric] = ()) -> Audit:
    """By default, of full mAP and of mAP at each usual cut-off within the database."""
    usual = [
        Metric("map"),
        *(Metric("map", cutoff) for cutoff in USUAL_CUTOFFS if cutoff < len(task.database)),
    ]
    metrics = list(dict.fromkeys(metrics)) or usual
    tallies = [tally(task, metrics, ties) for ties in TIE_RULES]
    tallies.append(tally(task.without_information(), metrics, "expected"))

    conventions = []
    for metric in metrics:
        table = {
            (divisor, empty): [each.score(metric, divisor, empty).value for each in tallies]
            for divisor, empty in product(get_args(ApDivisor), get_args(EmptyQueries))
        }
        divisors = _alike({d: [table[d, e] for e in get_args(EmptyQueries)] for d in get_args(ApDivisor)})
        for same_divisors in divisors:
            for same_empties in _alike({e: table[same_divisors[0], e] for e in get_args(EmptyQueries)}):
                *values, chance = table[same_divisors[0], same_empties[0]]
                settings = (same_divisors, same_empties) if metric.kind == "map" else ([], [])
                conventions.append(
                    Convention(str(metric), *settings, dict(zip(TIE_RULES, values, strict=True)), chance)
                )
    return Audit(conventions, [*task.warnings(tallies[0].queries_without_relevant), *_flaws(task)])


def _alike(values: dict[Setting, Any]) -> list[list[Setting]]:
    """The keys, in groups whose values differ by rounding at most."""
    groups: list[list[Setting]] = []
    for key, value in values.items():
        for group in groups:
            if np.allclose(values[group[0]], value, rtol=0, atol=1e-12):
                group.append(key)
                break
        else:
            groups.append([key])
    return groups


def _flaws(task: RetrievalTask) -> list[str]:
    codes, found = task.database, []
    n_classes = len(np.unique(task.database_labels.classes))
    possible = min(len(codes), 2**codes.n_bits)
    if 1 < codes.distinct < possible and codes.distinct <= max(n_classes, _COLLAPSED_SHARE * possible):
        found.append(
            f"The codes have collapsed: {len(codes):,} database items in {n_classes:,} classes share "
            f"{codes.distinct:,} distinct codes. Codes learned from the labels often do, and they score "
            "far higher than encoded ones: ask which these are."
        )
    if codes.constant_bits and len(codes) > 1:
        found.append(
            f"{codes.constant_bits:,} of {codes.n_bits:,} bits are constant over the database, "
            "so they change no ranking."
        )
    return found


@dataclass(frozen=True)
class Claim:
    """A printed score, which stands for every value that rounds to it."""

    value: float
    tolerance: float

    @classmethod
    def parse(cls, text: str) -> "Claim":
        """`0.83`, `83` and `83%` are alike. `0.830` is ten times as strict, and `0.8` is read as `0.80`."""
        try:
            number = Decimal(text.strip().removesuffix("%"))
            valid = 0 <= number <= 100
        except InvalidOperation:
            valid = False
        if not valid:
            raise InputError(f"--claimed: {text!r} is not a score. Write it as printed, like 0.83 or 83.1%.")
        if "%" in text or number > 1:
            number = number.scaleb(-2)
        return cls(float(number), 0.5 * 10.0 ** max(-12, min(-2, int(number.as_tuple().exponent))))

    def gap(self, low: float, high: float) -> float:
        """How far the claim is from fitting any value from `low` to `high`; 0 if it fits one."""
        return max(0.0, max(low - self.value, self.value - high) - self.tolerance - 1e-13)


@dataclass(frozen=True)
class Verdict:
    matches: list[tuple[Convention, Ties]]
    nearest: tuple[Convention, Ties]
    within_tie_range: list[Convention]  # where the tie rules give values on both sides of the claim


def judge(claim: Claim, conventions: list[Convention]) -> Verdict:
    cells = list(product(conventions, TIE_RULES))
    return Verdict(
        matches=[(row, ties) for row, ties in cells if not claim.gap(row.values[ties], row.values[ties])],
        nearest=min(cells, key=lambda cell: abs(cell[0].values[cell[1]] - claim.value)),
        within_tie_range=[
            row for row in conventions if not claim.gap(min(row.values.values()), max(row.values.values()))
        ],
    )

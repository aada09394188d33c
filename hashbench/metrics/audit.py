"""One set of codes under every convention of scoring, and which conventions would give a claimed number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from itertools import product
from typing import Any, TypeVar, get_args

import numpy as np

from hashbench.core.arrays import Floats, row_blocks
from hashbench.core.errors import InputError
from hashbench.metrics.conventions import ApDivisor, Cutoff, EmptyQueries, Metric, Ties, parse_metric
from hashbench.metrics.copies import Copies
from hashbench.metrics.measures import Tallies, radius_curve, radius_sums, within_radii
from hashbench.metrics.rankings import Rankings
from hashbench.metrics.task import RetrievalTask

Setting = TypeVar("Setting")

TIE_RULES: tuple[Ties, ...] = get_args(Ties)
_USUAL_CUTOFFS = (50, 100, 500, 1000, 2000, 5000)
_COLLAPSED_SHARE = 0.01
_TALLIED_AT_ONCE = 2**17  # queries times cut-offs


@dataclass(frozen=True)
class Reading:
    """One way to score the codes: a metric, and the settings that give it the same values."""

    metric: str
    ap_divisor: list[str]  # this and the next are empty where they do not apply
    empty_queries: list[str]
    values: dict[Ties, float]
    chance: float | None = None

    def __str__(self) -> str:
        settings = {"ap_divisor": self.ap_divisor, "empty_queries": self.empty_queries}
        stated = [f"{name}: {'|'.join(values)}" for name, values in settings.items() if values]
        return ", ".join([self.metric, *stated])


@dataclass(frozen=True)
class Audit:
    """The readings of one set of codes."""

    conventions: list[Reading]  # which `evaluate` can give; the first has the default settings
    other_forms: list[Reading]  # which published code also calls mAP
    warnings: list[str]
    verdict: "Verdict | None" = None  # on the claimed score, if there is one


@dataclass(frozen=True)
class Verdict:
    """Which readings give a claimed score. Each match is a reading, and the tie rule under which it does."""

    claim: "ClaimedScore"
    matches: list[tuple[Reading, Ties]]
    at_other_cutoffs: list[tuple[Reading, Ties]]  # hundreds are tried, so these may match by coincidence
    nearest: tuple[Reading, Ties]
    within_tie_range: list[Reading]  # whose tie rules fall on both sides of the claim


def audit(
    query_codes: Any,
    database_codes: Any,
    query_labels: Any,
    database_labels: Any,
    metrics: str | Sequence[str] = (),
    *,
    claimed: str | float | None = None,
    copies: Copies = "refuse",
    threshold: float | None = None,
    packed_bits: int | None = None,
    threads: int | None = None,
) -> Audit:
    """Score binary codes under every convention, and say which would give the `claimed` score.

    The arguments are those of `evaluate`. By default, the metrics are full mAP and mAP at the usual cut-offs.
    Give `claimed` as it was printed, such as "0.830", since its digits say how close a match must be.
    """
    task = RetrievalTask.checked(
        query_codes,
        database_codes,
        query_labels,
        database_labels,
        threshold=threshold,
        packed_bits=packed_bits,
    )
    task, count = task.with_copies_settled(copies)
    found = audit_task(task, metrics, claimed, threads)
    if copies == "keep" and count["note"]:
        return replace(found, warnings=[count["note"], *found.warnings])
    return found


def audit_task(
    task: RetrievalTask, metrics: str | Sequence[str], claimed: str | float | None, threads: int | None
) -> Audit:
    """`audit`, for input that has been checked."""
    claim = None if claimed is None else ClaimedScore.parse(str(claimed))
    found = audit_codes(
        task, list(map(parse_metric, [metrics] if isinstance(metrics, str) else metrics)), threads
    )
    if claim is None:
        return found
    listed = [*found.conventions, *found.other_forms]
    verdict = Verdict(
        claim,
        matches=claim.matches(listed),
        at_other_cutoffs=[] if metrics else claim.matches(search_cutoffs(task, threads)),
        nearest=claim.nearest(listed),
        within_tie_range=[each for each in listed if claim.fits(*each.values.values())],
    )
    return replace(found, verdict=verdict)


def audit_codes(task: RetrievalTask, metrics: Sequence[Metric] = (), threads: int | None = None) -> Audit:
    """The readings of `metrics`: by default, full mAP and mAP at each usual cut-off within the database."""
    metrics = list(dict.fromkeys(metrics)) or [Metric("map"), *map(_map_at, _usual_cutoffs(task))]
    if any(metric.is_graded for metric in metrics):
        task = task.graded()
    tallies, by_radius = _tally(task, metrics, threads)
    other_forms = [reading for metric in metrics for reading in _other_forms(metric, tallies)]
    if Metric("map") in metrics:
        other_forms += _areas(by_radius, len(task.query))
    return Audit(
        [reading for metric in metrics for reading in _conventions(metric, tallies)],
        other_forms,
        [*task.warnings(tallies["expected"].relevant), *_flaws(task)],
    )


def search_cutoffs(task: RetrievalTask, threads: int | None = None) -> list[Reading]:
    """mAP at the other cut-offs of one or two significant digits, the roundest first."""
    sizes = {digits * 10**zeros for digits in range(1, 100) for zeros in range(9)} - {*_usual_cutoffs(task)}
    in_order = sorted(sizes, key=lambda size: (len(f"{size}".rstrip("0")), size % 5 != 0, size))
    metrics, readings = [_map_at(size) for size in in_order if size < len(task.database)], []
    for block in row_blocks(len(metrics), max(1, _TALLIED_AT_ONCE // len(task.query))):
        tallies, _ = _tally(task, metrics[block], threads)
        for metric in metrics[block]:
            readings += [*_conventions(metric, tallies, with_chance=False), *_other_forms(metric, tallies)]
    return readings


def _map_at(size: int) -> Metric:
    return Metric("map", Cutoff("items", size))


def _usual_cutoffs(task: RetrievalTask) -> list[int]:
    """The round ones and, if all classes are equally large, their size."""
    class_sizes = set(np.unique_counts(task.relevance.database.classes).counts.tolist())
    sizes = {*_USUAL_CUTOFFS, *(class_sizes if len(class_sizes) == 1 else ())}
    return sorted(size for size in sizes if size < len(task.database))


def _first_hits(metric: Metric) -> list[Metric]:
    """For map@N, the AP of the first N hits wherever they rank."""
    if metric.kind == "map" and metric.cutoff.unit == "items":
        return [Metric("map", Cutoff("hits", metric.cutoff.size))]
    return []


def _tally(
    task: RetrievalTask, metrics: list[Metric], threads: int | None
) -> tuple[dict[Ties, Tallies], Floats]:
    """The tallies under each tie rule, and what `_areas` needs."""
    in_fixed_orders = [*metrics, *(form for metric in metrics for form in _first_hits(metric))]
    tallies = {
        ties: Tallies(
            metrics if ties == "expected" else in_fixed_orders, ties, task.shape, task.relevance.top_grade
        )
        for ties in TIE_RULES
    }

    def visit(rankings: Rankings) -> Floats:
        for each in tallies.values():
            each.add(rankings)
        items, hits = within_radii(rankings.counts)
        steps = hits / np.maximum(items, 1) * np.diff(hits, prepend=0) / np.maximum(hits[:, -1:], 1)
        return np.vstack([radius_sums(rankings.counts), *(each.sum(axis=0) for each in (items, hits, steps))])

    return tallies, np.sum(task.rank(visit, in_database_order=True, threads=threads), axis=0)


def _conventions(
    metric: Metric, tallies: dict[Ties, Tallies], *, with_chance: bool = True
) -> Iterator[Reading]:
    divisors, rules = get_args(ApDivisor), get_args(EmptyQueries)
    if tallies["expected"].relevant.all():  # skip-absent is then the same as zero
        rules = tuple(rule for rule in rules if rule != "skip-absent")
    table = {}
    for settings in product(divisors, rules):
        table[settings] = [each.score(metric, *settings).value for each in tallies.values()]
        if with_chance:
            table[settings].append(tallies["expected"].score(metric, *settings, by_chance=True).value)
    for same_divisors in _alike({divisor: [table[divisor, rule] for rule in rules] for divisor in divisors}):
        for same_rules in _alike({rule: table[same_divisors[0], rule] for rule in rules}):
            values = table[same_divisors[0], same_rules[0]]
            has_rules = metric.is_average_precision or len(same_rules) < len(rules)
            stated = (same_divisors if metric.is_average_precision else [], same_rules if has_rules else [])
            by_ties = dict(zip(TIE_RULES, values, strict=False))
            yield Reading(str(metric), *stated, by_ties, values[-1] if with_chance else None)


def _other_forms(metric: Metric, tallies: dict[Ties, Tallies]) -> Iterator[Reading]:
    for first_hits in _first_hits(metric):
        size = metric.cutoff.size
        values = {ties: each.score(metric, "length").value for ties, each in tallies.items()}
        yield Reading(f"{metric}, divided by the list's length of {size}", [], [], values)
        if size >= tallies["index"].relevant.max():
            continue  # the next form is then full mAP
        # Only code that sorts has this form, so it is not averaged over the orders of ties.
        values = {ties: each.score(first_hits).value for ties, each in tallies.items() if ties != "expected"}
        yield Reading(f"AP of the first {size} relevant items, wherever they rank", [], [], values)


def _areas(by_radius: Floats, n_queries: int) -> Iterator[Reading]:
    """Areas under precision against recall by Hamming radius, on which the order of ties has no effect."""
    curve, (items, hits, steps) = radius_curve(by_radius[:3], n_queries), by_radius[3:]
    areas = {
        "mean of the queries that retrieve anything": np.trapezoid(curve.precision, curve.recall),
        "mean of all queries": np.trapezoid(curve.precision * curve.answered, curve.recall),
        "all pairs pooled": np.trapezoid(hits / np.maximum(items, 1), hits / max(hits[-1], 1)),
        "each query's, in steps": steps.sum() / n_queries,
    }
    for form, area in areas.items():
        yield Reading(f"area under the radius curve: {form}", [], [], dict.fromkeys(TIE_RULES, float(area)))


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
    (n_items, n_bits), distinct, found = task.database.shape, task.database.distinct, []
    n_classes = len(np.unique(task.relevance.database.classes))
    possible = min(n_items, 2**n_bits)
    if 1 < distinct < possible and distinct <= max(n_classes, _COLLAPSED_SHARE * possible):
        found.append(
            f"The codes have collapsed: {n_items:,} database items in {n_classes:,} classes share "
            f"{distinct:,} distinct codes. Codes learned from the labels often do, and they score "
            "far higher than encoded ones: ask which these are."
        )
    if task.constant_bits and n_items > 1:
        found.append(
            f"{task.constant_bits:,} of {n_bits:,} bits are constant over the database, "
            "so they change no ranking."
        )
    return found


@dataclass(frozen=True)
class ClaimedScore:
    """A printed score, which stands for every value that rounds to it."""

    value: float
    tolerance: float

    @classmethod
    def parse(cls, text: str) -> "ClaimedScore":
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

    def fits(self, *values: float) -> bool:
        """Whether any value from the least to the greatest of these rounds to the claim."""
        return max(min(values) - self.value, self.value - max(values)) <= self.tolerance + 1e-13

    def matches(self, readings: list[Reading]) -> list[tuple[Reading, Ties]]:
        """The readings and tie rules that give it."""
        return [(each, ties) for each in readings for ties, value in each.values.items() if self.fits(value)]

    def nearest(self, readings: list[Reading]) -> tuple[Reading, Ties]:
        """The reading and tie rule that come closest."""
        cells = [(each, ties) for each in readings for ties in each.values]
        return min(cells, key=lambda cell: abs(cell[0].values[cell[1]] - self.value))

"""What the results show: which row leads each column, and whether each claim is borne out.

Marks, summaries and claims all take their comparisons from `Tests`, so they cannot disagree.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from statistics import fmean
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from hashbench.core.arrays import Floats
from hashbench.metrics.jackknife import WITHOUT_GROUPS
from hashbench.report.frame import AT_THE_END, Frame, records, where
from hashbench.report.statistics import Decision, Gap, behind_after_holm, decide, seeds_to_settle
from hashbench.results.report_options import Claim

# Why a cell takes no part in a test. The first three leave a claim untested.
Obstacle = Literal["one run", "quoted", "no jackknife", "failed", "skipped", "seeds skipped", "no such row"]
_UNTESTED = ("one run", "quoted", "no jackknife")


class Cell(NamedTuple):
    """One row in one column of the first metric's table."""

    dataset: str
    condition: str
    protocol: str
    task: str
    bits: int
    label: str

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Cell":
        """Name the cell of a row of the frame."""
        return cls._make(row[name] for name in cls._fields)


CELL = list(Cell._fields)
COLUMN = CELL[:-1]


class Tests:
    """Paired comparisons between the cells of the first metric."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.scores = {Cell.of(row): row for row in records(frame.scores())}

    def obstacle(self, cell: Cell) -> Obstacle | None:
        """Say why a cell cannot be tested, or return None if it can."""
        score = self.scores.get(cell)
        if score is None or not (score["seeds"] or score["failed"]):
            return "skipped"
        if score["origin"] == "quoted":
            return "quoted"
        if score["failed"]:
            return "failed"
        if self.frame.rows[cell.label].is_outside and (score["seeds"] < 2 or not score["deviation"]):
            return "one run"  # one file of codes, which stands for the first seed or is read again for each
        if not score["complete"]:
            return "seeds skipped"
        if score["seeds"] < 2:
            return "one run"
        return None if len(self._by_seed.get(cell, ())) == score["seeds"] else "no jackknife"

    def gap(self, pairs: Sequence[tuple[Cell, Cell]]) -> Gap:
        """Return the average gap of the first cell of each pair over the second. All must be testable."""
        differences = np.mean([self._by_seed[ours] - self._by_seed[theirs] for ours, theirs in pairs], axis=0)
        return Gap.of(differences[:, 0], differences[:, 1:])

    def mean_gap(self, pairs: Sequence[tuple[Cell, Cell]]) -> float:
        """Return the same average alone, which cells that cannot be tested have too."""
        return fmean(self.scores[ours]["mean"] - self.scores[theirs]["mean"] for ours, theirs in pairs)

    def against(self, cell: Cell, rival: str) -> Gap | None:
        """Return a cell's gap to a rival in its column, or None if either cannot be tested."""
        theirs = cell._replace(label=rival)
        return None if self.obstacle(cell) or self.obstacle(theirs) else self.gap([(cell, theirs)])

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The scores that were run with every seed, by rows that have the column's code length."""
        with_length = [label for label, row in self.frame.rows.items() if row.has_length]
        return self.frame.scores(origin="run", complete=True, label=with_length)

    @cached_property
    def to_best(self) -> dict[Cell, dict[str, Gap | None]]:
        """For the best cell of each column, its gap to each other row."""
        found = {}
        for column, scores in self.ranked.groupby(COLUMN, sort=False):
            best, *others = scores.sort_values(["mean", "label"], ascending=[False, True])["label"]
            cell = Cell._make([*column, best])
            found[cell] = {rival: self.against(cell, rival) for rival in others}
        return found

    def leads(self, cell: Cell) -> bool:
        """Whether a cell is significantly ahead of every other ranked row of its column."""
        gaps = self.to_best.get(cell, {}).values()
        return bool(gaps) and all(gap and gap.outcome == 1 for gap in gaps)

    @cached_property
    def _by_seed(self) -> dict[Cell, Floats]:
        """Each cell's seeds as rows: the score, and then the score without each group."""
        wanted = {"metric": self.frame.metric, "step": AT_THE_END}
        scores = where(self.frame.table("scores"), **wanted)[[*CELL, "seed", "value"]]
        table = scores.merge(where(self.frame.table("jackknife"), **wanted)).dropna(subset=WITHOUT_GROUPS)
        table = table.sort_values("seed", ignore_index=True)
        values = table[["value", *WITHOUT_GROUPS]].to_numpy()
        return {Cell(*cell): values[rows] for cell, rows in table.groupby(CELL).indices.items()}


@dataclass(frozen=True)
class Finding:
    """The verdict on one claim, on one dataset and under one protocol, with its evidence."""

    claim: Claim
    dataset: str
    protocol: str
    verdict: Decision | Literal["untested", "not run"]
    rival: str = ""  # the closest, to which the next three refer
    gap: float | None = None
    low: float | None = None
    high: float | None = None
    ahead: int = 0  # single cells, by the test that gives the mark †
    level: int = 0
    behind: int = 0
    left_out: int = 0  # cells that one side cannot fill
    cause: str = ""  # an Obstacle, if it is untested or not run
    culprit: str = ""  # the row that keeps it from holding
    lost_cell: Cell | None = None  # the rival's, if a single cell makes it fail
    detectable: float | None = None  # the next two are given if it is undecided
    seeds_needed: int | None = None  # None then means that no number would settle it


def judge_claims(tests: Tests) -> Iterator[Finding]:
    """Judge each claim on each dataset that has any of its tasks, under each of the dataset's protocols."""
    frame = tests.frame
    for dataset, protocol, claim in product(frame.runs, frame.protocols, frame.options.claims):
        having = [name for name in frame.runs if _tasks(frame, claim, name)]
        is_about_it = dataset in having or not having
        if is_about_it and protocol in frame.runs[dataset].config.database_codes:
            yield _judge(tests, claim, dataset, protocol)


def _tasks(frame: Frame, claim: Claim, dataset: str) -> list[str]:
    named = {task.casefold() for task in claim.tasks}
    return [task for task in frame.runs[dataset].config.tasks if task.casefold() in named or not named]


def _judge(tests: Tests, claim: Claim, dataset: str, protocol: str) -> Finding:
    frame = tests.frame
    finding = Finding(claim, dataset, protocol, "not run")
    for label in [claim.better, *claim.than]:
        if label not in frame.rows:
            return replace(finding, cause="no such row", culprit=label)

    pairs, blocked, left_out = _comparisons(tests, claim, dataset, protocol)
    means = {rival: tests.mean_gap(held) for rival, held in pairs.items()}
    closest = min(means, key=means.__getitem__, default="")
    finding = replace(finding, rival=closest, gap=means.get(closest), left_out=left_out)
    tested = {rival: held for rival, held in pairs.items() if rival not in blocked}
    if tested:
        finding = _with_decision(tests, finding, tested, closest)
    if finding.verdict == "fails" or (tested and not blocked):
        return finding
    culprit, cause = next(iter(blocked.values()), (claim.better, "skipped"))
    verdict: Literal["untested", "not run"] = "untested" if cause in _UNTESTED else "not run"
    return replace(finding, verdict=verdict, cause=cause, culprit=culprit, detectable=None, seeds_needed=None)


def _comparisons(
    tests: Tests, claim: Claim, dataset: str, protocol: str
) -> tuple[dict[str, list[tuple[Cell, Cell]]], dict[str, tuple[str, Obstacle]], int]:
    """Return each rival's pairs of cells, what blocks any rival's test, and how many cells were skipped."""
    frame, run = tests.frame, tests.frame.runs[dataset]
    usual = [
        row.label for row in run.rows if row.has_length and not row.is_quoted and row.label != claim.better
    ]
    bits = claim.bits or run.config.bits
    lengths = list(product(bits, claim.than_bits)) if claim.than_bits else [(each, each) for each in bits]
    conditions = where(frame.trials, dataset=dataset)["condition"].unique()
    columns = list(product(conditions, _tasks(frame, claim, dataset), lengths))
    pairs: dict[str, list[tuple[Cell, Cell]]] = {}
    blocked: dict[str, tuple[str, Obstacle]] = {}
    left_out = 0
    for rival in sorted(claim.than or usual):  # so that the order of the rows changes nothing
        for condition, task, (own_bits, their_bits) in columns:
            ours = Cell(dataset, condition, protocol, task, own_bits, claim.better)
            theirs = ours._replace(bits=their_bits, label=rival)
            obstacles = {cell: found for cell in (ours, theirs) if (found := tests.obstacle(cell))}
            if ours == theirs or "skipped" in obstacles.values():
                left_out += ours != theirs
                continue
            for cell, obstacle in obstacles.items():
                blocked.setdefault(rival, (cell.label, obstacle))
            if "failed" not in obstacles.values():
                pairs.setdefault(rival, []).append((ours, theirs))
        if claim.than and rival not in pairs:
            blocked.setdefault(rival, (rival, "skipped"))
    return pairs, blocked, left_out


def _with_decision(
    tests: Tests, finding: Finding, pairs: dict[str, list[tuple[Cell, Cell]]], closest: str
) -> Finding:
    gaps = {rival: tests.gap(held) for rival, held in pairs.items()}
    singles = [pair for held in pairs.values() for pair in held]
    cell_gaps, rival_gaps = [tests.gap([pair]) for pair in singles], list(gaps.values())
    verdict = decide(rival_gaps, finding.claim.margin, cell_gaps)
    outcomes = Counter(gap.outcome for gap in cell_gaps)
    finding = replace(finding, verdict=verdict, ahead=outcomes[1], level=outcomes[0], behind=outcomes[-1])
    if closest in gaps:
        finding = replace(finding, low=gaps[closest].interval[0], high=gaps[closest].interval[1])
    if verdict == "fails" and (beaten_by := behind_after_holm(rival_gaps)):
        worst = min(beaten_by, key=lambda n: rival_gaps[n].mean)
        return replace(finding, culprit=list(gaps)[worst])
    if verdict == "fails":
        worst = min(behind_after_holm(cell_gaps), key=lambda n: cell_gaps[n].mean)
        _, lost = singles[worst]
        return replace(finding, culprit=lost.label, lost_cell=lost)
    if verdict == "no gain":
        culprit = min(gaps, key=lambda rival: gaps[rival].p_value_below(finding.claim.margin))
        return replace(finding, culprit=culprit)
    if verdict == "undecided":
        culprit = min(gaps, key=lambda rival: gaps[rival].interval[0])
        needed = seeds_to_settle(rival_gaps, finding.claim.margin)
        return replace(finding, culprit=culprit, detectable=gaps[culprit].detectable, seeds_needed=needed)
    return finding

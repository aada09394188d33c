"""The tables of verdicts: on claims, on each column's best row, and on a paper's printed numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan
from typing import Any

import pandas as pd

from hashbench.report import agreement, escaping, footnotes, rendering, wording
from hashbench.report.agreement import Agreement
from hashbench.report.frame import Frame, records
from hashbench.report.tables.layout import by_length, pivot, score_cell, with_shared_notes_lifted
from hashbench.report.tables.model import MISSING, Heading, Table, TableCell, TableRow
from hashbench.report.tables.terminal import wrapped
from hashbench.report.verdicts import Finding, Tests
from hashbench.results.provenance import RECONSTRUCTION

_CLAIM_HEADINGS = [
    Heading("Verdict", prose=True),
    Heading("name", "Closest rival", prose=True),
    Heading("gap", "Closest rival"),
    Heading("95% interval", "Closest rival"),
    *(Heading(title, "Single cells") for title in ("ahead", "level", "behind")),
]
_CLAIM_RULE = (
    "A gap is averaged over the claim's code lengths and tasks. "
    "Single cells are counted by the test that gives †."
)
TONES = {
    "holds": "good",
    "fails": "bad",
    "matches": "good",
    "differs": "bad",
    "further": "bad",
} | dict.fromkeys(agreement.REBUILT_VERDICTS[:2], "good")


def explanation(frame: Frame, finding: Finding) -> str:
    """Say why a claim does not hold, what would settle it, and what was left out."""
    return rendering.sentences("finding.txt", finding=finding, frame=frame, wording=wording)


def _claim_row(frame: Frame, finding: Finding, block: str) -> TableRow:
    decimals, note = frame.options.decimals, explanation(frame, finding)
    cells = [TableCell(finding.verdict, tone=TONES.get(finding.verdict, ""), notes=(note,) if note else ())]
    if finding.gap is not None:
        cells += [
            TableCell(finding.rival),
            TableCell(wording.signed(finding.gap, decimals), data={"": finding.gap}),
        ]
    if finding.low is not None and finding.high is not None:
        interval = f"{wording.signed(finding.low, decimals)} to {wording.signed(finding.high, decimals)}"
        cells.append(TableCell(interval, data={"low": finding.low, "high": finding.high}))
        cells += [
            TableCell(str(count), data={"": count})
            for count in (finding.ahead, finding.level, finding.behind)
        ]
    else:
        cells += [MISSING] * (3 - len(cells)) + [replace(MISSING, data={"low": None, "high": None})]
    protocol = f" ({finding.protocol} database codes)" if len(frame.protocols) > 1 else ""
    return TableRow(
        finding.claim.statement + protocol, cells + [MISSING] * (len(_CLAIM_HEADINGS) - len(cells)), block
    )


def claim_table(frame: Frame, findings: Sequence[Finding]) -> Table:
    """Make the table of claims, with a block for each dataset."""
    return Table(
        "claims",
        f"Claims, judged by {wording.metric_name(frame.metric)} {wording.on_datasets(frame, frame.runs)}",
        _CLAIM_HEADINGS,
        [
            _claim_row(frame, finding, wording.place_name(frame, {"dataset": finding.dataset}))
            for finding in findings
        ],
        caption=_CLAIM_RULE,
        caveats=wording.kept_copies(frame, frame.runs),
        stub="Claim",
        block_kind="dataset",
    )


def paired_test_tables(tests: Tests) -> Iterator[Table]:
    """Make the table of the tests behind †: each row against the best of its column."""
    frame, cells = tests.frame, []
    for best, gaps in tests.to_best.items():
        for rival, gap in gaps.items():
            if gap:
                p_value = "p < 0.001" if gap.p_value < 0.001 else f"p = {gap.p_value:.3f}"
                text = wording.signed(-gap.mean, frame.options.decimals)
                cell = TableCell(text, p_value, data={"": -gap.mean, "p": gap.p_value})
                cells.append(best._asdict() | {"label": rival, "cell": cell})
        if any(gaps.values()):
            cells.append(best._asdict() | {"cell": TableCell("best", data={"": 0.0, "p": None})})
    for protocol, held in pd.DataFrame(cells).groupby("protocol", sort=False) if cells else []:
        yield Table(
            wording.file_stem(frame, "paired-tests", protocol=protocol),
            f"Paired tests {wording.on_datasets(frame, held['dataset'], protocol)}",
            *pivot(frame, by_length(frame, held)),
            caption=f"Each row's {wording.metric_name(frame.metric)} less the best of its column, with the "
            "two-sided p-value of that one comparison.",
            caveats=wording.kept_copies(frame, held["dataset"]),
        )


def describe_agreement(found: Agreement) -> str:
    """Tell how near a run came to a printed table."""
    return rendering.sentences("agreement.txt", found=found, misses=describe_misses(found), limits=agreement)


def describe_misses(found: Agreement) -> str:
    """List the rows that miss the print, as in `CVH, 8 cells, +0.061 to +0.090; LSH, 1 cell, −0.012`."""
    described = []
    for miss in found.misses:
        gaps = dict.fromkeys(wording.signed(gap, 3) for gap in (miss.least_gap, miss.greatest_gap))
        described.append(f"{miss.label}, {wording.counted(miss.cells, 'cell')}, {' to '.join(gaps)}")
    return "; ".join(described)


def agreement_lines(found: Agreement) -> str:
    """Tell the same in a terminal, with the reasons why any cell is not comparable."""
    reasons = [f"Not comparable: {reason}." for reason in found.reasons]
    return wrapped(escaping.terminal(wording.joined(f"{found.source}.", describe_agreement(found), *reasons)))


def printed_table(frame: Frame, cells: pd.DataFrame, found: Agreement) -> Table:
    """Set each printed number beside ours."""
    printed = frame.printed_tables[found.dataset]
    by_place = {(cell["task"], cell["label"], cell["bits"]): cell for cell in records(cells)}
    rows = []
    for task, labels in printed.values.items():
        block = task.replace("->", " → ")
        for label in labels:
            held = [by_place.get((task, label, bits)) for bits in printed.bits]
            ours = with_shared_notes_lifted(
                TableRow(label, [_our_cell(frame, cell, found.rebuilt) for cell in held], block)
            )
            theirs = [_number(cell["printed"] if cell else float("nan")) for cell in held]
            rows.append(
                replace(ours, cells=[cell for pair in zip(theirs, ours.cells, strict=True) for cell in pair])
            )
        chance = cells[cells["task"] == task].groupby("bits")["chance"].mean().reindex(printed.bits)
        if chance.notna().any():
            rows.append(
                TableRow("Chance", [cell for value in chance for cell in (MISSING, _number(value))], block)
            )
    features = " on rebuilt features" if found.rebuilt else ""
    return Table(
        "printed-rebuilt" if found.rebuilt else "printed",
        f"{wording.metric_name(printed.metric)} in {printed.source}, printed and ours{features}",
        [Heading(title, f"{bits} bits") for bits in printed.bits for title in ("printed", "ours")],
        rows,
        caption=describe_agreement(found),
        caveats=[printed_rule(found.rebuilt)],
    )


def printed_rule(rebuilt: bool) -> str:
    """Say how a cell gets its verdict."""
    if rebuilt:
        return (
            "The features are rebuilt by the paper's recipe, and are not its own. So no cell is said to "
            "match: each is placed by the distance of our mean from the printed number."
        )
    return (
        f"A cell matches if ours is within {agreement.TOLERANCE:g}, or within two deviations over seeds, "
        "of the printed number. It is not comparable (n/c) if the data, the protocol or the method is not "
        "the paper's."
    )


def _number(value: float) -> TableCell:
    return MISSING if isnan(value) else TableCell(f"{value:.4f}", data={"": value})


def _our_cell(frame: Frame, cell: dict[str, Any] | None, rebuilt: bool) -> TableCell:
    if cell is None:
        return MISSING
    verdict = cell["verdict"]
    if verdict == "not run":
        notes = footnotes.cell_notes(frame, pd.DataFrame([cell]))[0]
        return replace(MISSING, aside=verdict, notes=notes, data={"": None, "verdict": verdict})
    shown = replace(score_cell(frame, cell), data={"": cell["mean"], "gap": cell["gap"], "verdict": verdict})
    if cell["obstacles"]:
        return replace(
            shown, aside="n/c", notes=tuple(f"Not comparable: {each}." for each in cell["obstacles"])
        )
    is_reconstruction = frame.rows[cell["label"]].standing == RECONSTRUCTION
    return replace(
        shown,
        aside=wording.signed(cell["gap"], 3) if rebuilt else verdict,
        tone=TONES[verdict],
        notes=(footnotes.STANDINGS[RECONSTRUCTION],) if is_reconstruction else (),
    )

"""Whether the results bear out each claim of the config."""

from collections import Counter
from dataclasses import dataclass

from hashbench.core.errors import suggest
from hashbench.experiment.config.report_options import Claim
from hashbench.report import captions
from hashbench.report.scoreboard import Measure, Scoreboard
from hashbench.report.statistics import describe_test, paired_tests
from hashbench.report.tables.model import MISSING, Heading, Table, TableCell, TableRow

RULE = (
    "A claim holds if its row is significantly ahead of every rival at every code length and in every task. "
    "It fails if the row is significantly behind in any of those comparisons. Otherwise it is within noise."
)
HEADINGS = [
    Heading("Verdict", prose=True),
    *(Heading(title, "Comparisons") for title in ("ahead", "level", "behind")),
    Heading("margin", "Worst comparison"),
    Heading("against", "Worst comparison", prose=True),
]
_TONES = {"holds": "good", "fails": "bad"}


@dataclass(frozen=True)
class Finding:
    """The verdict on one claim on one dataset, with its evidence."""

    statement: str
    verdict: str  # holds, holds where run, fails, within noise, untested or not run
    ahead: int = 0
    level: int = 0
    behind: int = 0
    worst_margin: float = 0.0
    worst_rival: str = ""
    note: str = ""
    dataset: str = ""

    def row(self, block: str = "", decimals: int = 4) -> TableRow:
        """Under `HEADINGS`."""
        counts = [TableCell(str(count), data={"": count}) for count in (self.ahead, self.level, self.behind)]
        margin = TableCell(captions.signed(self.worst_margin, decimals), data={"": self.worst_margin})
        cells = [
            TableCell(
                self.verdict, tone=_TONES.get(self.verdict, ""), notes=(self.note,) if self.note else ()
            ),
            *(counts if self.ahead + self.level + self.behind else [MISSING] * 3),
            *([margin, TableCell(self.worst_rival)] if self.worst_rival else [MISSING] * 2),
        ]
        return TableRow(self.statement, cells, block)


def judge_claims(board: Scoreboard) -> list[Finding]:
    """Each claim, on each dataset and under each protocol."""
    return [
        _judge(board, claim, measure, dataset)
        for dataset in board.datasets
        for measure in board.main_measures
        for claim in board.options.claims
    ]


def claim_table(board: Scoreboard, findings: list[Finding]) -> Table:
    """A block for each dataset."""
    several = len(board.datasets) > 1
    test = describe_test(board, "the claim's comparisons")
    return Table(
        "claims",
        captions.title(board, "Claims, tested"),
        HEADINGS,
        [finding.row(finding.dataset if several else "", board.options.decimals) for finding in findings],
        captions.joined(
            f"Judged by {captions.metric_name(board.measures[0].metric)}.", captions.describe_database(board)
        ),
        f"{RULE} The test is a {test}.",
        captions.caveats(board),
        "Claim",
        "dataset",
    )


def _judge(board: Scoreboard, claim: Claim, measure: Measure, dataset: str) -> Finding:
    statement = (
        f"{claim.statement} ({measure.protocol} database)" if len(board.protocols) > 1 else claim.statement
    )
    for label in [claim.better, *claim.than]:
        if label not in board.contenders:
            note = f"No row is labelled {label!r}. {suggest(label, board.contenders)}"
            return Finding(statement, "not run", note=note, dataset=dataset)
    equals = [label for label, row in board.contenders.items() if row.has_length and row.quoted is None]
    rivals = [label for label in claim.than or equals if label != claim.better]
    columns = board.columns(measure, dataset)
    compared = paired_tests(board, claim.better, rivals, columns)
    if not compared:
        return Finding(
            statement, "not run", note="No column has complete runs of both sides.", dataset=dataset
        )
    worst = min(compared, key=lambda test: test.margin)
    where = captions.joined(
        worst.rival,
        captions.counted(worst.column.bits, "bit"),
        captions.arrow(worst.column.task) if len(board.tasks[dataset]) > 1 else "",
        captions.condition_name(worst.column.condition),
        by=", ",
    )
    outcomes = Counter(test.outcome for test in compared if test.p_value is not None)
    absent = len(rivals) * len(columns) - outcomes.total()
    note = (
        f"Leaves out {captions.counted(absent, 'comparison')} with a skipped, failed, quoted or single run."
        if absent
        else ""
    )
    if not outcomes:
        verdict, note = (
            "untested",
            "One run cannot tell a better method from a lucky start. Give several seeds.",
        )
    elif outcomes[-1]:
        verdict = "fails"
    elif outcomes[0]:
        verdict = "within noise"
    else:
        verdict = "holds where run" if absent else "holds"
    return Finding(
        statement, verdict, outcomes[1], outcomes[0], outcomes[-1], worst.margin, where, note, dataset
    )

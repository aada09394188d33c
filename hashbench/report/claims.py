"""Whether the results bear out each claim of the config."""

from dataclasses import dataclass

from hashbench.core.errors import suggest
from hashbench.experiment.config.report_options import Claim
from hashbench.report import wording
from hashbench.report.scores import Measure, Scores
from hashbench.report.statistics import compare, describe_test
from hashbench.report.tables.accuracy import signed
from hashbench.report.tables.model import MISSING, Cell, Heading, Row, Table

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
    statement: str
    verdict: str  # holds, holds where run, fails, within noise or not run
    ahead: int = 0
    level: int = 0
    behind: int = 0
    worst_margin: float = 0.0
    worst_rival: str = ""
    note: str = ""

    def row(self, block: str = "") -> Row:
        evidence = [MISSING] * (len(HEADINGS) - 1)
        if self.verdict != "not run":
            evidence = [
                *(Cell(str(count), data={"": count}) for count in (self.ahead, self.level, self.behind)),
                Cell(signed(self.worst_margin), data={"": self.worst_margin}),
                Cell(self.worst_rival),
            ]
        verdict = Cell(self.verdict, tone=_TONES.get(self.verdict, ""), notes=(self.note,) * bool(self.note))
        return Row(self.statement, [verdict, *evidence], block)


def judge_claims(scores: Scores) -> list[Finding]:
    return [
        _judge(scores, claim, measure) for measure in scores.main_measures for claim in scores.options.claims
    ]


def claim_table(scores: Scores, findings: list[Finding]) -> Table:
    test = describe_test(scores, "the claim's comparisons")
    caption = f"{RULE} Judged by {wording.metric_name(scores.measures[0].metric)} ({test})."
    rows = [finding.row() for finding in findings]
    return Table(
        "claims", f"Claims, tested on {wording.dataset_name(scores)}", caption, HEADINGS, rows, "Claim"
    )


def _judge(scores: Scores, claim: Claim, measure: Measure) -> Finding:
    statement = claim.statement + f" ({measure.protocol} database)" * (len(scores.protocols) > 1)
    for label in [claim.better, *claim.than]:
        if label not in scores.rows:
            return Finding(
                statement, "not run", note=f"No row is labelled {label!r}. {suggest(label, scores.rows)}"
            )
    rivals = [label for label in claim.than or scores.rows if label != claim.better]
    columns = scores.columns(measure)
    tests = compare(scores, claim.better, rivals, columns)
    if not tests:
        return Finding(statement, "not run", note="No column has complete scores for both sides.")
    ahead = sum(test.significant and test.margin > 0 for test in tests)
    behind = sum(test.significant and test.margin < 0 for test in tests)
    worst = min(tests, key=lambda test: test.margin)
    where = [
        worst.rival,
        wording.counted(worst.column.bits, "bit"),
        *[worst.column.task] * (len(scores.tasks) > 1),
    ]
    absent = len(rivals) * len(columns) - len(tests)
    holds = "holds where run" if absent else "holds"
    return Finding(
        statement,
        "fails" if behind else holds if ahead == len(tests) else "within noise",
        ahead,
        len(tests) - ahead - behind,
        behind,
        worst.margin,
        ", ".join(where),
        f"Leaves out {wording.counted(absent, 'comparison')} with skipped or failed trials." * bool(absent),
    )

"""One page of every verdict that the bundled configs reach."""

import enum
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from hashbench.core.arrays import digest
from hashbench.experiment.config.schema import Config
from hashbench.report import claims, printed
from hashbench.report.folders import update_folder
from hashbench.report.publishing import report_code_digest
from hashbench.report.rendering import write_page
from hashbench.report.tables.model import Cell, Heading, Row, Table
from hashbench.report.verdicts import Verdicts

SUMMARY_PAGES = {"index.html": "summary.html", "README.md": "summary.md"}


class State(enum.StrEnum):
    DONE = "done"
    FAILED = "some trials failed"
    REFUSED = "refused"
    OTHER_DATA = "ran on other data"
    NO_DATA = "no data"
    NOT_CHOSEN = "not chosen"


@dataclass(frozen=True)
class Outcome:
    name: str
    config: Config
    state: State
    detail: str
    verdicts: Verdicts | None  # of what its folder holds, which an earlier run may have written

    @property
    def dataset(self) -> str:
        return self.verdicts.dataset if self.verdicts else self.config.dataset

    @property
    def kept(self) -> bool:
        fresh = self.state in (State.DONE, State.FAILED) and not self.detail
        return self.verdicts is not None and not fresh

    @cached_property
    def awaiting_data(self) -> printed.PrintedComparison | None:
        """Its printed numbers, if we have none to put beside them."""
        numbers = None if self.verdicts else printed.find_printed(self.config.report.printed, self.dataset)
        return printed.compare_printed(numbers, None) if numbers else None

    def own(self, row: Row) -> Row:
        """With a link to the report behind it."""
        notes = ("Kept from an earlier run.",) * self.kept
        return replace(row, link=self.name if self.verdicts else "", notes=row.notes + notes)


@dataclass(frozen=True)
class Summary:
    outcomes: list[Outcome]
    missing: dict[str, str]  # dataset -> how to get it

    @property
    def exit_status(self) -> int:
        states = {outcome.state for outcome in self.outcomes}
        return 2 if State.REFUSED in states else 1 if State.FAILED in states else 0

    @cached_property
    def tables(self) -> list[Table]:
        return [table for table in (self._claims(), self._printed(), self._experiments()) if table.rows]

    def write(self, folder: Path) -> None:
        waiting = [
            replace(outcome.awaiting_data.table, name=outcome.name)
            for outcome in self.outcomes
            if outcome.awaiting_data
        ]
        values = {
            "title": "What reproduces",
            "tables": self.tables,
            "waiting": waiting,
            "missing": self.missing,
        }

        def write_pages(staging: Path) -> None:
            for name, template in SUMMARY_PAGES.items():
                write_page(staging / name, template, **values)

        update_folder(folder, digest(repr(values), report_code_digest()), write_pages)

    def _by_dataset(self) -> list[Outcome]:
        """Datasets with results come first."""
        scored = {outcome.dataset for outcome in self.outcomes if outcome.verdicts}
        return sorted(self.outcomes, key=lambda outcome: (outcome.dataset not in scored, outcome.dataset))

    def _claims(self) -> Table:
        rows = []
        for outcome in self._by_dataset():
            untested = [claims.Finding(claim.statement, "not run") for claim in outcome.config.report.claims]
            findings = outcome.verdicts.claims if outcome.verdicts else untested
            rows += [outcome.own(finding.row(outcome.dataset)) for finding in findings]
        caption = f"{claims.RULE} Each experiment's report gives its metric, its test and its assumptions."
        return Table("claims", "Claims", caption, claims.HEADINGS, rows, "Claim", "dataset")

    def _printed(self) -> Table:
        rows = []
        for outcome in self.outcomes:
            waiting = outcome.awaiting_data
            if tally := outcome.verdicts.printed if outcome.verdicts else waiting and waiting.tally:
                cells = [
                    Cell(str(count), notes=tuple(tally.reasons) if verdict == "not comparable" else ())
                    for verdict, count in tally.counts.items()
                ]
                rows.append(outcome.own(Row(tally.source, cells)))
        headings = [Heading(verdict, "Cells") for verdict in printed.VERDICTS]
        return Table("printed", "Printed numbers", printed.RULE, headings, rows, "Table")

    def _experiments(self) -> Table:
        rows = []
        for outcome in self._by_dataset():
            state = Cell(outcome.state, notes=(outcome.detail,) * bool(outcome.detail))
            rows.append(outcome.own(Row(outcome.name, [Cell(outcome.config.title), state], outcome.dataset)))
        headings = [Heading("Title", prose=True), Heading("This run", prose=True)]
        caption = "Each has a folder of its name, with its tables and figures."
        return Table("experiments", "Experiments", caption, headings, rows, "Config", "dataset")

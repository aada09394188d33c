"""What each run concluded, in a file small enough to keep; and one page that sums up a folder of runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, model_validator

from hashbench.core.arrays import digest
from hashbench.experiment.config.report_options import ReportOptions
from hashbench.report import captions, claims, printed, rendering
from hashbench.report.document import Report
from hashbench.report.folders import update_folder
from hashbench.report.tables.model import MISSING, Heading, Table, TableCell, TableRow

VERDICTS_FILE = "verdicts.json"
SUMMARY_PAGES = {"index.html": "summary.html", "README.md": "summary.md"}


class Verdicts(BaseModel):
    """A run's verdicts, and what must be said beside them."""

    format_version: Literal[2] = 2
    title: str
    datasets: list[str]
    failed_cells: int
    claims: list[claims.Finding]
    printed: list[printed.Tally]
    caveats: dict[str, list[str]] = {}  # by dataset
    assumptions: list[str] = []

    @model_validator(mode="before")
    @classmethod
    def _from_version_1(cls, stored: Any) -> Any:
        if stored.get("format_version") != 1:
            return stored
        return stored | {
            "format_version": 2,
            "datasets": [stored.get("dataset")],
            "claims": [finding | {"dataset": stored.get("dataset")} for finding in stored.get("claims", [])],
            "printed": [stored["printed"]] if stored.get("printed") else [],
        }

    @classmethod
    def of(cls, report: Report) -> "Verdicts":
        """Those of a report."""
        return cls(
            title=report.title,
            datasets=list(report.board.datasets),
            failed_cells=int((report.results.cells["status"] == "failed").sum()),
            claims=report.findings,
            printed=[comparison.tally for comparison in report.printed],
            caveats={name: captions.caveats(report.board, [name]) for name in report.board.datasets},
            assumptions=report.results.provenance["assumptions"],
        )

    @classmethod
    def read(cls, folder: Path) -> "Verdicts | None":
        """None, if the folder has none that can be read."""
        try:
            return cls.model_validate_json((folder / VERDICTS_FILE).read_bytes())
        except (OSError, ValidationError, AttributeError):
            return None

    def write(self, folder: Path) -> None:
        """Into a folder that exists."""
        (folder / VERDICTS_FILE).write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")


@dataclass(frozen=True)
class Expected:
    """A config that the summary lists even if it has no results."""

    title: str
    datasets: Sequence[str]
    options: ReportOptions
    trouble: str = ""  # why this attempt at it did not replace its folder
    detail: str = ""


@dataclass(frozen=True)
class Summary:
    """Of every run in `folder`, and of the configs that should be there."""

    folder: Path
    expected: dict[str, Expected]  # by the name of its subfolder
    missing: dict[str, str]  # dataset -> how to get it

    @cached_property
    def runs(self) -> dict[str, Verdicts]:
        """By the name of each one's subfolder."""
        found = {
            path.parent.name: Verdicts.read(path.parent)
            for path in sorted(self.folder.glob(f"*/{VERDICTS_FILE}"))
        }
        return {
            name: verdicts for name, verdicts in found.items() if verdicts and not name.endswith(".attempt")
        }

    @cached_property
    def tables(self) -> list[Table]:
        """The verdicts on printed numbers and on claims, and the list of runs."""
        return [
            table
            for table in (self._rebuilt(), self._printed(), self._claims(), self._experiments())
            if table.rows
        ]

    def write(self) -> None:
        """As README.md and index.html."""
        waiting = [
            replace(comparison.table, name=f"{name}-{n}")
            for n, (name, comparison) in enumerate(self._awaiting_data())
        ]
        values = {
            "title": "What reproduces",
            "tables": self.tables,
            "waiting": waiting,
            "missing": self.missing,
        }
        pages = {name: rendering.render(template, **values) for name, template in SUMMARY_PAGES.items()}

        def write_pages(staging: Path) -> None:
            for name, text in pages.items():
                (staging / name).write_text(text, encoding="utf-8", newline="\n")

        update_folder(self.folder, digest(pages), write_pages)

    def _awaiting_data(self) -> Iterator[tuple[str, printed.PrintedComparison]]:
        for name, config in self.expected.items():
            tables = printed.bundled_tables(config.options.printed or "")
            if name not in self.runs:
                yield from (
                    (name, printed.awaiting_data(tables[dataset]))
                    for dataset in config.datasets
                    if dataset in tables
                )

    def _linked(self, name: str, row: TableRow, dataset: str = "") -> TableRow:
        """With a link to the report behind it, and what that says of duplicates."""
        if name not in self.runs:
            return row
        caveats = [
            line for held, lines in self.runs[name].caveats.items() if dataset in ("", held) for line in lines
        ]
        if name in self.expected and self.expected[name].trouble:
            caveats.append("Kept from an earlier run.")
        return replace(row, link=name, notes=(*row.notes, *caveats))

    def _claims(self) -> Table:
        found = [(name, finding) for name, verdicts in self.runs.items() for finding in verdicts.claims]
        found += [
            (name, claims.Finding(claim.statement, "not run", dataset=dataset))
            for name, config in self.expected.items()
            for dataset in config.datasets
            for claim in config.options.claims
            if name not in self.runs
        ]
        scored = {dataset for verdicts in self.runs.values() for dataset in verdicts.datasets}
        found.sort(key=lambda pair: (pair[1].dataset not in scored, pair[1].dataset))
        rows = [self._linked(name, finding.row(finding.dataset), finding.dataset) for name, finding in found]
        caption = f"{claims.RULE} Each experiment's report gives its metric, its test and its assumptions."
        return Table("claims", "Claims", claims.HEADINGS, rows, caption, stub="Claim", block_kind="dataset")

    def _printed(self) -> Table:
        tallies = [(name, tally) for name, verdicts in self.runs.items() for tally in verdicts.printed]
        tallies += [(name, comparison.tally) for name, comparison in self._awaiting_data()]
        rows = [
            self._linked(name, TableRow(tally.source, _count_cells(tally)))
            for name, tally in tallies
            if not tally.rebuilt
        ]
        headings = [Heading(verdict, "Cells") for verdict in printed.VERDICTS]
        return Table(
            "printed", "Printed numbers, on the papers' features", headings, rows, printed.RULE, stub="Table"
        )

    def _rebuilt(self) -> Table:
        rows = []
        for name, verdicts in self.runs.items():
            for tally in (tally for tally in verdicts.printed if tally.rebuilt):
                chance = MISSING if tally.chance is None else TableCell(f"{tally.chance:.3f}")
                notes = filter(None, [tally.finding, " ".join(verdicts.assumptions)])
                cells = [
                    TableCell(f"{tally.near} of {sum(tally.counts.values())}"),
                    chance,
                    *_count_cells(tally),
                ]
                rows.append(self._linked(name, TableRow(tally.source, cells, notes=tuple(notes))))
        headings = [Heading(f"Within {printed.NEAR:g} in all"), Heading("Chance")]
        headings += [Heading(verdict, "Cells") for verdict in printed.REBUILT_VERDICTS]
        return Table(
            "rebuilt",
            "Printed numbers, on rebuilt features",
            headings,
            rows,
            printed.REBUILT_RULE,
            stub="Table",
        )

    def _experiments(self) -> Table:
        rows = []
        for name in dict.fromkeys([*self.runs, *self.expected]):
            verdicts, config = self.runs.get(name), self.expected.get(name)
            about = verdicts or self.expected[name]
            state = "not run" if not verdicts else "some trials failed" if verdicts.failed_cells else "done"
            cell = TableCell(state)
            if config and config.trouble:
                cell = TableCell(config.trouble, notes=(config.detail,) if config.detail else ())
            row = TableRow(name, [TableCell(about.title), cell], ", ".join(about.datasets))
            rows.append(replace(row, link=name if verdicts else ""))
        with_results = {row.block for row in rows if row.link}
        rows.sort(key=lambda row: (row.block not in with_results, row.block))
        headings = [Heading("Title", prose=True), Heading("State", prose=True)]
        caption = "Each has a folder of its name, with its assumptions, tables and figures."
        return Table(
            "experiments", "Experiments", headings, rows, caption, stub="Config", block_kind="dataset"
        )


def _count_cells(tally: printed.Tally) -> list[TableCell]:
    return [
        TableCell(str(count), notes=tuple(tally.reasons) if verdict == "not comparable" else ())
        for verdict, count in tally.counts.items()
    ]

"""One page that sums up a folder of runs: their verdicts, and what could not be run."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from hashbench.core.arrays import digest
from hashbench.core.errors import InputError
from hashbench.core.outputs import update_folder
from hashbench.report import agreement, rendering, wording
from hashbench.report.agreement import Agreement, NearCells, unrun_cells
from hashbench.report.document import Report, load_report
from hashbench.report.tables import verdicts
from hashbench.report.tables.model import MISSING, Heading, Table, TableCell, TableRow
from hashbench.results.io import PROVENANCE_FILE
from hashbench.results.printed_tables import PrintedTable, bundled_tables
from hashbench.results.report_options import ReportOptions

SUMMARY_PAGES = {"index.html": "summary.html", "README.md": "summary.md"}


@dataclass(frozen=True)
class Expected:
    """A config that the summary lists even if it has no results."""

    title: str
    datasets: Sequence[str]
    options: ReportOptions
    trouble: str = ""  # why it was not run this time
    detail: str = ""


@dataclass(frozen=True)
class Summary:
    """Of every run in `folder`, and of the configs that should be there."""

    folder: Path
    expected: dict[str, Expected]  # by the name of its subfolder
    missing: dict[str, str]  # dataset -> how to get it

    @cached_property
    def reports(self) -> dict[str, Report]:
        """Each run that can be read, by the name of its subfolder."""
        found = {}
        for path in sorted(self.folder.glob(f"*/{PROVENANCE_FILE}")):
            with suppress(InputError):
                found[path.parent.name] = load_report(path.parent)
        return found

    @cached_property
    def tables(self) -> list[Table]:
        """The verdicts on printed numbers and on claims, and the list of runs."""
        return [table for table in (self._printed(), self._claims(), self._experiments()) if table.rows]

    def write(self) -> None:
        """Write README.md and index.html."""
        waiting = []
        for number, (name, dataset, printed) in enumerate(self._awaiting_data()):
            cells = unrun_cells(printed)
            table = verdicts.printed_table(printed, cells, Agreement.of(printed, dataset, cells))
            waiting.append(replace(table, name=f"{name}-{number}", caveats=()))
        values = {
            "title": "What reproduces",
            "tables": self.tables,
            "waiting": waiting,
            "missing": self.missing,
        }
        pages = {name: rendering.render(template, **values) for name, template in SUMMARY_PAGES.items()}

        def write_pages(staging: Path) -> list[str]:
            for name, text in pages.items():
                (staging / name).write_text(text, encoding="utf-8", newline="\n")
            return []

        update_folder(self.folder, digest(pages), write_pages)

    def _awaiting_data(self) -> list[tuple[str, str, PrintedTable]]:
        return [
            (name, dataset, printed)
            for name, config in self.expected.items()
            for dataset, printed in bundled_tables(config.options.printed or "").items()
            if name not in self.reports and dataset in config.datasets
        ]

    def _linked(self, name: str, row: TableRow, dataset: str) -> TableRow:
        """Link a row to the report behind it."""
        notes = wording.kept_copies(self.reports[name].frame, [dataset])
        if name in self.expected and self.expected[name].trouble:
            notes.append("Kept from an earlier run.")
        return replace(row, link=name, notes=(*row.notes, *notes))

    def _claims(self) -> Table:
        rows = [
            self._linked(name, verdicts.claim_row(report.frame, finding, finding.dataset), finding.dataset)
            for name, report in self.reports.items()
            for finding in report.findings
        ]
        not_run = [TableCell("not run"), *[MISSING] * (len(verdicts.CLAIM_HEADINGS) - 1)]
        rows += [
            TableRow(claim.statement, not_run, dataset)
            for name, config in self.expected.items()
            for dataset in config.datasets
            for claim in config.options.claims
            if name not in self.reports
        ]
        caption = f"{verdicts.CLAIM_RULE} Each experiment's report gives its metric and its assumptions."
        return Table(
            "claims",
            "Claims",
            verdicts.CLAIM_HEADINGS,
            _in_blocks(rows),
            caption,
            stub="Claim",
            block_kind="dataset",
        )

    def _printed(self) -> Table:
        """Tables on rebuilt features stand in a block of their own, with their own total."""
        rows, by_block = [], defaultdict(list)
        for name, report in self.reports.items():
            for found in report.agreements:
                by_block["Rebuilt" if found.rebuilt else "Published"].append((name, found))
        for block, tables in sorted(by_block.items()):
            for name, found in tables:
                notes = [f"Not comparable: {reason}." for reason in found.reasons]
                correlation = (
                    MISSING if found.rank_correlation is None else TableCell(f"{found.rank_correlation:.2f}")
                )
                cells = [
                    TableCell(str(sum(found.counts.values()))),
                    *_near_cells([found.every_cell]),
                    *_near_cells([found.above_chance]),
                    correlation,
                    TableCell(verdicts.describe_misses(found)) if found.misses else MISSING,
                ]
                rows.append(
                    self._linked(name, TableRow(found.source, cells, block, tuple(notes)), found.dataset)
                )
            rows.append(_total([found for _, found in tables], block))
        groups = ("Comparable cells", f"Those over {agreement.NEAR_CHANCE:g} above chance")
        counts = ("all", f"within {agreement.TOLERANCE:g}", f"within {agreement.NEAR:g}", "a constant")
        headings = [Heading(title, group) for group in groups for title in counts]
        caption = (
            "Rebuilt features follow a paper's recipe, and are not its own. The constant is the one number "
            f"that would have the most cells within {agreement.NEAR:g}. A miss is further than "
            f"{agreement.TOLERANCE:g}, and is ours less the print."
        )
        return Table(
            "printed",
            "Printed numbers",
            [Heading("Cells"), *headings, Heading("Rank correlation"), Heading("Misses", prose=True)],
            rows,
            caption,
            stub="Table",
            block_kind="features",
        )

    def _experiments(self) -> Table:
        rows = []
        for name in dict.fromkeys([*self.reports, *self.expected]):
            report, config = self.reports.get(name), self.expected.get(name)
            if report:
                title, datasets, link = report.title, list(report.frame.runs), name
                notes = _release_notes(report)
                state = TableCell("some trials failed" if report.results.failed else "done", notes=notes)
            else:
                title, datasets, link = self.expected[name].title, list(self.expected[name].datasets), ""
                state = TableCell("not run")
            if config and config.trouble:
                state = TableCell(config.trouble, notes=(config.detail,) if config.detail else ())
            rows.append(TableRow(name, [TableCell(title), state], ", ".join(datasets), link=link))
        headings = [Heading("Title", prose=True), Heading("State", prose=True)]
        caption = "Each has a folder of its name, with its assumptions, tables and figures."
        return Table(
            "experiments",
            "Experiments",
            headings,
            _in_blocks(rows),
            caption,
            stub="Config",
            block_kind="dataset",
        )


def _release_notes(report: Report) -> tuple[str, ...]:
    """Say so if another release made the scores, since a method's defaults may differ there."""
    if all(run.versions.get("hashbench") == version("hashbench") for run in report.frame.runs.values()):
        return ()
    return ("Run by another release, whose defaults may differ. The changelog lists those that changed.",)


def _in_blocks(rows: list[TableRow]) -> list[TableRow]:
    """Sort rows by their block, with the blocks that have results first."""
    with_results = {row.block for row in rows if row.link}
    return sorted(rows, key=lambda row: (row.block not in with_results, row.block))


def _total(tables: list[Agreement], block: str) -> TableRow:
    cells = [
        TableCell(str(sum(sum(found.counts.values()) for found in tables))),
        *_near_cells([found.every_cell for found in tables]),
        *_near_cells([found.above_chance for found in tables]),
    ]
    return TableRow("Total", [*cells, MISSING, MISSING], block)


def _near_cells(tables: list[NearCells | None]) -> list[TableCell]:
    """Add up the counts of some tables."""
    counts = [
        (each.cells, each.close, each.near, each.by_a_constant) for each in tables if each and each.cells
    ]
    return [TableCell(str(sum(column))) for column in zip(*counts, strict=True)] or [MISSING] * 4

"""One page of answers from a folder of runs: claims, printed tables, and which method to use."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from hashbench.core.arrays import digest
from hashbench.core.errors import InputError
from hashbench.core.outputs import update_folder
from hashbench.report import agreement, rendering, wording
from hashbench.report.agreement import Agreement
from hashbench.report.document import Report, load_report
from hashbench.report.tables import verdicts
from hashbench.report.tables.choices import choice_table
from hashbench.report.tables.model import MISSING, Heading, Table, TableCell, TableRow
from hashbench.report.verdicts import Finding
from hashbench.results.io import PROVENANCE_FILE
from hashbench.results.provenance import OWN_STANDING

SUMMARY_PAGES = {"index.html": "summary.html", "README.md": "summary.md"}


@dataclass(frozen=True)
class Expected:
    """A config that the summary mentions even if it has no results."""

    title: str
    datasets: Sequence[str]
    trouble: str = ""  # why it was not run this time
    detail: str = ""


@dataclass(frozen=True)
class Section:
    """The tables and figures that answer one question."""

    name: str  # chooses its heading and its introduction in the templates
    tables: Sequence[Table]
    figures: Sequence[tuple[str, str]] = ()  # each one's title, and its path from the summary's folder


@dataclass(frozen=True)
class Summary:
    """The summary of every run in `folder`, and of the configs that should be there."""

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
    def sections(self) -> list[Section]:
        """The page's sections, without those that would be empty."""
        answers = [Section("claims", self._claims()), Section("printed", self._printed()), self._choices()]
        linked = {row.link for section in answers for table in section.tables for row in table.rows}
        return [section for section in [*answers, Section("others", self._others(linked))] if section.tables]

    @property
    def tables(self) -> list[Table]:
        """Every section's tables."""
        return [table for section in self.sections for table in section.tables]

    @property
    def not_run(self) -> list[str]:
        """The expected configs that have no results."""
        return [name for name in self.expected if name not in self.reports]

    @property
    def notes(self) -> dict[str, str]:
        """The path of each page that someone wrote into the folder `notes`, by its name."""
        return {path.stem: f"notes/{path.name}" for path in sorted(self.folder.glob("notes/*.md"))}

    def write(self) -> None:
        """Write README.md and index.html."""

        def say(part: str) -> str:
            return rendering.sentences(
                "questions.txt", part=part, summary=self, wording=wording, limits=agreement
            )

        values = {"title": "Results", "summary": self, "say": say}
        pages = {name: rendering.render(template, **values) for name, template in SUMMARY_PAGES.items()}

        def write_pages(staging: Path) -> list[str]:
            for name, text in pages.items():
                (staging / name).write_text(text, encoding="utf-8", newline="\n")
            return []

        update_folder(self.folder, digest(pages), write_pages)

    def _linked(self, name: str, row: TableRow, *datasets: str) -> TableRow:
        """Link a row to the report behind it, and note what a reader must know of that run."""
        report = self.reports[name]
        notes = wording.kept_copies(report.frame, datasets)
        if name in self.expected and self.expected[name].trouble:
            notes.append("Kept from an earlier run.")
        if any(run.versions.get("hashbench") != version("hashbench") for run in report.frame.runs.values()):
            notes.append("Run by another release, whose defaults may differ.")
        return replace(row, link=name, notes=(*row.notes, *notes))

    def _claims(self) -> list[Table]:
        """Make a table for each method that has configs under its name, and one for all other claims."""
        by_subject = defaultdict(list)
        for name, report in self.reports.items():
            for finding in report.findings:
                row = self._linked(name, _claim_row(report, finding), finding.dataset)
                by_subject[_subject(name, report, finding)].append(row)
        headings = [
            Heading("Verdict", prose=True),
            Heading("Closest rival", prose=True),
            Heading("Gap to it (95% interval)", prose=True),
        ]
        return [
            Table(wording.slug(title), title, headings, _in_blocks(rows), stub="Dataset", block_kind="claim")
            for (_, title), rows in sorted(by_subject.items())
        ]

    def _printed(self) -> list[Table]:
        """Make a table for the papers' own features, one for rebuilt ones, and one for the rest."""
        titles = {False: "On the papers' own features", True: "On features rebuilt by the papers' recipes"}
        by_kind, unlike = defaultdict(list), dict[str, TableRow]()
        for name, report in self.reports.items():
            for found in report.agreements:
                if found.every_cell.cells:
                    by_kind[found.rebuilt].append((name, found))
                elif found.reasons:
                    why = TableCell("; ".join(found.reasons))
                    unlike.setdefault(found.source, TableRow(found.source, [why], link=name))
        headings = [
            Heading("Cells"),
            Heading(f"Within {agreement.TOLERANCE:g}"),
            Heading(f"Within {agreement.TOLERANCE:g} and well above chance"),
            Heading(f"Within {agreement.NEAR:g}"),
            Heading(f"Within {agreement.NEAR:g} of a constant"),
            Heading(f"Beyond {agreement.TOLERANCE:g} (ours minus printed)", prose=True, wraps=True),
        ]
        tables = []
        for rebuilt, held in sorted(by_kind.items()):
            rows = [self._linked(name, _printed_row(found), found.dataset) for name, found in held]
            rows.append(TableRow("Total", [*_counts([found for _, found in held]), MISSING]))
            tables.append(Table(wording.slug(titles[rebuilt]), titles[rebuilt], headings, rows, stub="Table"))
        if unlike:
            reason = [Heading("Reason", prose=True, wraps=True)]
            tables.append(Table("unlike", "Not comparable", reason, list(unlike.values()), stub="Table"))
        return tables

    def _choices(self) -> Section:
        tables, figures = [], []
        for name, report in self.reports.items():
            if report.frame.options.leaderboard and (table := choice_table(report.tests, name)).rows:
                tables.append(replace(table, rows=[self._linked(name, row) for row in table.rows]))
                figures += [
                    (each.title, f"{name}/figures/{each.name}.png") for each in report.figures.values()
                ]
        return Section("choices", tables, figures)

    def _others(self, linked: set[str]) -> list[Table]:
        """List the runs that no answer links to, and those that went wrong."""
        rows = [
            self._linked(name, TableRow(name, [TableCell(report.title)]), *report.frame.runs)
            for name, report in self.reports.items()
            if name not in linked
        ]
        about, state = ([Heading(title, prose=True, wraps=True)] for title in ("Experiment", "What happened"))
        tables = [
            Table("others", "Other experiments", about, rows, stub="Config"),
            Table("troubles", "Runs that went wrong", state, list(self._troubles()), stub="Config"),
        ]
        return [table for table in tables if table.rows]

    def _troubles(self) -> Iterator[TableRow]:
        for name, report in self.reports.items():
            if report.results.failed:
                yield TableRow(name, [TableCell("some trials failed")], link=name)
        for name, config in self.expected.items():
            if config.detail:
                yield TableRow(name, [TableCell(config.trouble, notes=(config.detail,))])


def _subject(name: str, report: Report, finding: Finding) -> tuple[int, str]:
    """Return the place and the title of a claim's table. The papers' methods come before our own."""
    row = report.frame.rows.get(finding.claim.better)
    if row is None or name.partition("-")[0] != row.method:
        return 2, "Other claims"
    if row.standing == OWN_STANDING:
        return 1, f"Claims about {row.title}, one of hashbench's own methods"
    return 0, f"Claims about {row.title}"


def _claim_row(report: Report, finding: Finding) -> TableRow:
    frame = report.frame
    note = "" if _is_told_by_its_gap(finding) else verdicts.explanation(frame, finding)
    notes = (note,) if note else ()
    cells = [TableCell(finding.verdict, tone=verdicts.TONES.get(finding.verdict, ""), notes=notes)]
    if finding.gap is None:
        cells += [MISSING, MISSING]
    else:
        interval = None if finding.low is None or finding.high is None else (finding.low, finding.high)
        cells += [TableCell(finding.rival), TableCell(wording.gap_with_interval(finding.gap, interval))]
    codes = f", {finding.protocol} database codes" if len(frame.protocols) > 1 else ""
    return TableRow(wording.dataset_name(frame, finding.dataset) + codes, cells, finding.claim.statement)


def _is_told_by_its_gap(finding: Finding) -> bool:
    """Whether the gap to the closest rival accounts for a verdict, and hides nothing."""
    hides_a_loss = finding.behind and finding.verdict == "holds"
    is_partial = finding.cause or finding.left_out
    return finding.culprit in ("", finding.rival) and not (finding.lost_cell or hides_a_loss or is_partial)


def _in_blocks(rows: list[TableRow]) -> list[TableRow]:
    """Put the rows of each claim together. The claim that was tested most often comes first."""
    blocks = [row.block for row in rows]
    return sorted(rows, key=lambda row: (-blocks.count(row.block), blocks.index(row.block)))


def _printed_row(found: Agreement) -> TableRow:
    misses = TableCell(verdicts.describe_misses(found)) if found.misses else MISSING
    notes = tuple(f"Some cells are not comparable: {reason}." for reason in found.reasons)
    return TableRow(found.source, [*_counts([found]), misses], notes=notes)


def _counts(tables: Sequence[Agreement]) -> list[TableCell]:
    """Add up how many cells of some printed tables are near the print."""
    every = [found.every_cell for found in tables]
    totals = [
        sum(each.cells for each in every),
        sum(each.close for each in every),
        sum(found.above_chance.close for found in tables if found.above_chance),
        sum(each.near for each in every),
        sum(each.by_a_constant for each in every),
    ]
    return [TableCell(str(total), data={"": total}) for total in totals]

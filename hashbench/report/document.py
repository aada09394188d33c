"""A run's report: which tables and figures it holds, in what order, and what it concludes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

import pandas as pd

from hashbench.core.errors import InputError
from hashbench.experiment.results import Results
from hashbench.report import captions, rendering
from hashbench.report.claims import Finding, claim_table, judge_claims
from hashbench.report.figures.charts import charts
from hashbench.report.figures.model import Chart
from hashbench.report.folders import settled
from hashbench.report.printed import PrintedComparison, printed_comparisons
from hashbench.report.scoreboard import Scoreboard
from hashbench.report.tables import accuracy, diagnostics
from hashbench.report.tables.model import Table

REFERENCES = Path(str(files("hashbench"))) / "methods" / "references.bib"

_Part = TypeVar("_Part", Table, Chart)


class Report:
    """The tables, figures and verdicts of stored results. It displays in a notebook, and prints as text."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.board = Scoreboard(results)
        self.title: str = results.provenance["title"] or results.provenance["name"]

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self.main_tables))

    def _repr_html_(self) -> str:
        shown = {"tables": self.main_tables, "charts": self.figures.values()}
        return rendering.render("notebook.html", self.board.options.math, **shown)

    @property
    def scores(self) -> pd.DataFrame:
        """The rows of results.csv."""
        return self.results.scores

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Every table, by the name of its files."""
        return {table.name: table for table in self.main_tables + self.detail_tables}

    @cached_property
    def figures(self) -> dict[str, Chart]:
        """Every figure, by the name of its files."""
        return {chart.name: chart for chart in _named_apart(charts(self.board))}

    @cached_property
    def findings(self) -> list[Finding]:
        """The verdict on each claim."""
        return judge_claims(self.board)

    @cached_property
    def printed(self) -> list[PrintedComparison]:
        """Ours beside each printed table that the config names."""
        return list(printed_comparisons(self.board))

    @property
    def failed_claims(self) -> list[str]:
        """A sentence on each claim that fails the run under `require_claims`."""
        required = self.board.options.require_claims
        passing = ["holds"] if required == "strictly" else ["holds", "holds where run", "within noise"]
        return [
            captions.joined(
                f"Required claim {finding.statement!r} on {finding.dataset}: {finding.verdict}.", finding.note
            )
            for finding in self.findings
            if required and finding.verdict not in passing
        ]

    @cached_property
    def result_tables(self) -> list[Table]:
        """Those that a paper prints."""
        board, options, tables = self.board, self.board.options, []
        if options.timing:
            tables.append(diagnostics.timing_table(board))
        if options.leaderboard:
            tables += [accuracy.leaderboard_table(board, measure) for measure in board.main_measures]
        tables += [table for measure in board.measures for table in accuracy.score_tables(board, measure)]
        for make in (accuracy.summary_table, accuracy.tuning_table):
            tables += [make(board, measure) for measure in board.main_measures]
        return self._usable(tables)

    @cached_property
    def main_tables(self) -> list[Table]:
        """The scores and the verdicts, which a run also prints."""
        verdicts = [claim_table(self.board, self.findings), *(printed.table for printed in self.printed)]
        return self.result_tables + self._usable(verdicts)

    @cached_property
    def detail_tables(self) -> list[Table]:
        """What a doubter looks up."""
        board = self.board
        return self._usable(
            [
                *(accuracy.significance_table(board, measure) for measure in board.main_measures),
                *([] if board.options.timing else [diagnostics.timing_table(board)]),
                diagnostics.epoch_table(board),
                diagnostics.tuned_values_table(board),
                *(diagnostics.code_table(board, measure) for measure in board.main_measures),
                *(diagnostics.miss_table(board, measure) for measure in board.measures),
            ]
        )

    def _usable(self, tables: Iterable[Table]) -> list[Table]:
        return _named_apart([replace(table, options=self.board.options) for table in tables if table.rows])

    @cached_property
    def references(self) -> dict[str, tuple[str, str]]:
        """The BibTeX key and entry of each dataset and label that has one."""
        known = _bibtex_entries(REFERENCES.read_text(encoding="utf-8"))
        found = {}
        for name, record in self.board.datasets.items():
            for number, entry in enumerate(_bibtex_entries(record["dataset"]["citation"]).items()):
                found[f"{name} ({number})" if number else name] = entry
        for label, row in self.board.contenders.items():
            if row.citation in known:
                found[label] = row.citation, known[row.citation]
        return found

    @property
    def bibliography(self) -> str:
        """BibTeX for the data and the methods that the run used."""
        return "".join(f"{entry}\n\n" for entry in dict(self.references.values()).values())

    @property
    def protocol(self) -> dict[str, list[tuple[str, str]]]:
        """The paragraphs that a paper needs in its text: see `captions.protocol_paragraphs`."""
        return captions.protocol_paragraphs(
            self.board, {name: key for name, (key, _) in self.references.items()}
        )

    @property
    def warnings(self) -> list[str]:
        """What the run warned of."""
        several = len(self.board.datasets) > 1
        records = self.board.datasets.items()
        return [
            f"{name}: {line}" if several else line for name, record in records for line in record["warnings"]
        ]

    @property
    def facts(self) -> list[tuple[str, str]]:
        """What it takes to repeat the run."""
        facts = []
        for name, record in self.board.datasets.items():
            dataset = record["dataset"]
            size = f"{name}: {dataset['items']:,} items in {dataset['classes']:,} classes"
            facts += [
                ("Dataset", size),
                ("Source", dataset["source"]),
                ("Fingerprint", dataset["fingerprint"]),
            ]
        for record in self.board.datasets.values():
            facts.append(("Seeds", ", ".join(map(str, record["seeds"]))))
            facts.append(
                ("Versions", ", ".join(f"{name} {version}" for name, version in record["versions"].items()))
            )
        return [(name, fact) for name, fact in dict.fromkeys(facts) if fact]


def load_report(folder: str | Path, /, *others: str | Path) -> Report:
    """The report of a finished run, or of several as one. Nothing is trained or written."""
    return Report(read_merged([Path(path) for path in (folder, *others)], Path(folder)))


def read_merged(folders: Sequence[Path], destination: Path) -> Results:
    """The results of these runs as one, with any path in their config leading from `destination`."""
    parts = []
    for folder in folders:
        with settled(folder):
            parts.append(Results.read(folder).seen_from(destination, written_in=folder))
    try:
        return Results.combine(parts)
    except InputError as error:
        raise InputError(f"{captions.listed(map(str, folders))} are not comparable: {error}") from None


def _named_apart(parts: Iterable[_Part]) -> list[_Part]:
    """The second of a name ends in -2, and so on."""
    seen: Counter[str] = Counter()
    named = []
    for part in parts:
        seen[part.name] += 1
        named.append(part if seen[part.name] == 1 else replace(part, name=f"{part.name}-{seen[part.name]}"))
    return named


def _bibtex_entries(bibtex: str) -> dict[str, str]:
    """By key. An entry runs from an @ at the start of a line to the last brace before the next."""
    parts = re.split(r"^(?=@)", bibtex, flags=re.MULTILINE)
    matches = (re.match(r"@\w+\s*\{\s*([\w:./+-]+)\s*,.*\}", part, flags=re.DOTALL) for part in parts)
    return {match[1]: match[0] for match in matches if match}

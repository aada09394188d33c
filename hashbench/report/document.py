"""A run's report: which tables and figures it holds, in what order, and what it concludes."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from hashbench.core.errors import InputError
from hashbench.core.outputs import settled
from hashbench.report import protocol, rendering, wording
from hashbench.report.agreement import Agreement, judged_cells
from hashbench.report.figures import items, training
from hashbench.report.figures import scores as score_figures
from hashbench.report.figures.layout import pages
from hashbench.report.figures.model import Chart
from hashbench.report.frame import Frame
from hashbench.report.tables import classes, diagnostics, scores, setup, standings, variants, verdicts
from hashbench.report.tables.model import Table
from hashbench.report.verdicts import Finding, Tests, judge_claims
from hashbench.results.bibliography import references
from hashbench.results.io import read_results
from hashbench.results.merge import merge, moved
from hashbench.results.report_options import Entry
from hashbench.results.schema import Results

logger = logging.getLogger(__name__)

TABLE_KINDS: dict[str, Callable[[Tests, Entry], Iterator[Table]]] = {
    "datasets": setup.dataset_tables,
    "parameters": setup.parameter_tables,
    "scores": scores.score_tables,
    "leaderboard": standings.leaderboard_tables,
    "summary": standings.summary_tables,
    "tuning": variants.tuning_tables,
    "ablation": variants.ablation_tables,
    "by-class": classes.class_tables,
    "timing": diagnostics.timing_tables,
}
# In the order of a report that lists none. The last three have numbers only if the run was asked for them.
FIGURE_KINDS: dict[str, Callable[[Frame, Entry], Iterator[Chart]]] = {
    "precision-scope": score_figures.precision_scope,
    "precision-recall": score_figures.precision_recall,
    "precision-recall-ranking": score_figures.precision_recall,
    "bits": score_figures.bits,
    "conditions": score_figures.conditions,
    "rounds": score_figures.rounds,
    "epochs": score_figures.epochs,
    "sensitivity": score_figures.sensitivity,
    "convergence": training.convergence,
    "loss-terms": training.loss_terms,
    "time-accuracy": score_figures.time_accuracy,
    "by-class": score_figures.by_class,
    "top-results": items.top_results,
    "code-map": items.code_map,
}

_Part = TypeVar("_Part", Table, Chart)


class Report:
    """The tables, figures and verdicts of stored results. It displays in a notebook, and prints as text."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.frame = Frame(results)
        self.title = results.provenance.title or results.provenance.name

    def __repr__(self) -> str:
        """The scores and the verdicts."""
        tables = [table for table in self.paper_tables if table.name not in ("datasets", "parameters")]
        claims = [table for table in self.verdict_tables if table.name == "claims"]
        printed = [verdicts.agreement_lines(found) for found in self.agreements]
        return "\n\n".join([*map(str, tables + claims), *printed])

    def _repr_html_(self) -> str:
        shown = {"tables": self.main_tables, "charts": self.figures.values()}
        return rendering.render("notebook.html", self.frame.options.math, **shown)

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
        listed = self.frame.options.figures
        entries = [Entry(kind=kind) for kind in FIGURE_KINDS] if listed is None else listed
        charts: list[Chart] = []
        for entry in entries:
            filled = [chart for chart in FIGURE_KINDS[entry.kind](self.frame, entry) if chart.panels]
            for chart in self._as_asked(entry, filled):
                charts += pages(replace(chart, caption=wording.joined(chart.caption, *chart.caveats)))
        return {chart.name: chart for chart in _named_apart(charts)}

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """A row for each claim on each dataset: its verdict, and its gap to the closest rival."""
        return pd.DataFrame([self.described(finding) for finding in self.findings])

    @property
    def failed_claims(self) -> list[str]:
        """A sentence on each claim that fails the run under `require_claims`."""
        required = self.frame.options.require_claims
        passing = ["holds"] if required == "strictly" else ["holds", "no gain", "undecided"]
        return [
            wording.joined(
                f"Required claim {finding.claim.statement!r} on {finding.dataset}: {finding.verdict}.",
                verdicts.explanation(self.frame, finding),
            )
            for finding in self.findings
            if required and finding.verdict not in passing
        ]

    @cached_property
    def tests(self) -> Tests:
        """The paired tests behind every mark and verdict."""
        return Tests(self.frame)

    @cached_property
    def findings(self) -> list[Finding]:
        """The verdict on each claim."""
        return list(judge_claims(self.tests))

    @cached_property
    def agreements(self) -> list[Agreement]:
        """How near the run comes to each printed table that the config names."""
        printed = self.frame.printed_tables
        return [Agreement.of(printed[name], name, cells) for name, cells in self._printed_cells.items()]

    @cached_property
    def paper_tables(self) -> list[Table]:
        """The tables that a paper prints."""
        return _named_apart(self._tables_of(self._table_entries))

    @cached_property
    def verdict_tables(self) -> list[Table]:
        """The tables of claims and of printed numbers."""
        frame = self.frame
        printed = [
            verdicts.printed_table(frame, self._printed_cells[found.dataset], found)
            for found in self.agreements
        ]
        return _named_apart(
            self._with_rows([verdicts.claim_table(frame, self.findings), *printed]), self.paper_tables
        )

    @property
    def main_tables(self) -> list[Table]:
        """The paper's tables, and then the verdicts."""
        return self.paper_tables + self.verdict_tables

    @cached_property
    def detail_tables(self) -> list[Table]:
        """The tables that a doubting reader looks up, and the usual ones that the paper leaves out."""
        frame, listed = self.frame, {entry.kind for entry in self._table_entries}
        unlisted = [
            Entry(kind=kind) for kind in ("scores", "timing", "datasets", "parameters") if kind not in listed
        ]
        details = [
            *verdicts.paired_test_tables(self.tests),
            *diagnostics.epoch_tables(frame),
            *setup.tuned_value_tables(frame),
            *diagnostics.code_tables(frame),
            *diagnostics.miss_tables(frame),
        ]
        return _named_apart(self._tables_of(unlisted) + self._with_rows(details), self.main_tables)

    @property
    def conclusions(self) -> list[str]:
        """A sentence for a paper's text on each claim that was tested."""
        judged = [finding for finding in self.findings if finding.low is not None and not finding.cause]
        return [protocol.conclusion(self.tests, finding) for finding in judged]

    @cached_property
    def bibliography(self) -> str:
        """BibTeX for the data and the methods that the run used."""
        return "".join(f"{entry}\n\n" for entry in references(self.results.provenance).values())

    @property
    def warnings(self) -> list[str]:
        """What the run warned of."""
        runs = self.frame.runs
        return [
            f"{name}: {line}" if len(runs) > 1 else line
            for name, run in runs.items()
            for line in run.warnings
        ]

    @property
    def facts(self) -> list[tuple[str, str]]:
        """What it takes to repeat the run."""
        facts, runs = [], self.frame.runs.values()
        for dataset in (run.dataset for run in runs):
            size = f"{dataset.name}: {dataset.items:,} items"
            size += f" in {dataset.classes:,} classes" if dataset.classes else ", with no labels"
            facts += [("Dataset", size), ("Source", dataset.source), ("Fingerprint", dataset.fingerprint)]
            facts.append(("Usual steps to make it", dataset.steps))
        seeds = [("Seeds", ", ".join(map(str, run.seeds))) for run in runs]
        versions = [("Versions", ", ".join(map(" ".join, run.versions.items()))) for run in runs]
        return [(name, fact) for name, fact in [*facts, *dict.fromkeys(seeds + versions)] if fact]

    @cached_property
    def _printed_cells(self) -> dict[str, pd.DataFrame]:
        return {dataset: judged_cells(self.frame, dataset) for dataset in self.frame.printed_tables}

    @cached_property
    def _table_entries(self) -> Sequence[Entry]:
        options = self.frame.options
        if options.tables is None:
            usual = ["datasets", "scores", "summary", "tuning"]
            usual += ["ablation"] if variants.has_switches(self.frame) else []
            entries = [Entry(kind=kind) for kind in usual]
        else:
            entries = list(options.tables)
        for kind, is_wanted in {"leaderboard": options.leaderboard, "timing": options.timing}.items():
            if is_wanted and all(entry.kind != kind for entry in entries):
                entries.append(Entry(kind=kind))
        return entries

    def _tables_of(self, entries: Iterable[Entry]) -> list[Table]:
        return [
            table
            for entry in entries
            for table in self._as_asked(entry, self._with_rows(TABLE_KINDS[entry.kind](self.tests, entry)))
        ]

    def _with_rows(self, tables: Iterable[Table]) -> list[Table]:
        return [replace(table, options=self.frame.options) for table in tables if table.rows]

    def _as_asked(self, entry: Entry, parts: list[_Part]) -> list[_Part]:
        """Give the parts the entry's own name, caption and width."""
        if not parts and entry.model_dump(exclude_defaults=True).keys() != {"kind"}:
            logger.warning(
                "The report's %s has nothing to show. Check its datasets, tasks, bits and rows.", entry.kind
            )
        options = self.frame.options
        options = options.model_copy(update={"columns": entry.columns or options.columns})
        parts = [replace(part, name=entry.name or part.name, options=options) for part in parts]
        if not entry.caption:
            return parts
        # Where one entry makes several floats, only their own titles tell which metric or data each shows.
        are_unlike = len({part.title for part in parts}) > 1
        title = entry.caption.rstrip(". ")
        return [replace(part, title=title, caption=f"{part.title}." if are_unlike else "") for part in parts]

    def described(self, finding: Finding) -> dict[str, Any]:
        """Return a verdict as plain values, with its explanation."""
        evidence = {
            name: value
            for name, value in asdict(finding).items()
            if name not in ("claim", "cause", "culprit", "lost_cell")
        }
        return {
            "statement": finding.claim.statement,
            **evidence,
            "note": verdicts.explanation(self.frame, finding),
        }


def load_report(folder: str | Path, /, *others: str | Path) -> Report:
    """Return the report of a finished run, or of several as one. Nothing is trained or written."""
    return Report(read_merged([Path(path) for path in (folder, *others)], Path(folder)))


def read_merged(folders: Sequence[Path], destination: Path) -> Results:
    """Read these runs as one, with any path in their config leading from `destination`."""
    parts = []
    for folder in folders:
        with settled(folder):
            parts.append(moved(read_results(folder), folder, destination))
    try:
        return merge(parts)
    except InputError as error:
        raise InputError(f"{wording.listed(folders)} are not comparable: {error}") from None


def _named_apart(parts: Iterable[_Part], earlier: Iterable[_Part] = ()) -> list[_Part]:
    """The second of a name ends in -2, and so on."""
    taken, named = {part.name for part in earlier}, []
    for part in parts:
        names = (part.name if number == 1 else f"{part.name}-{number}" for number in count(1))
        named.append(replace(part, name=next(name for name in names if name not in taken)))
        taken.add(named[-1].name)
    return named

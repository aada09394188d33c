"""Results and their whole report, written to a folder."""

import json
import shutil
from functools import cache
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from hashbench.core.arrays import digest
from hashbench.core.spreadsheets import write_csv
from hashbench.experiment.config.report_options import printed_files
from hashbench.experiment.results import FAILURE_LOG_FILE, PER_QUERY_FILE, PROVENANCE_FILE, Results
from hashbench.report import wording
from hashbench.report.bibliography import REFERENCES, bibliography
from hashbench.report.contents import Contents
from hashbench.report.figures.charts import Charts
from hashbench.report.folders import check_folder, file_digest, update_folder
from hashbench.report.rendering import write_page
from hashbench.report.verdicts import VERDICTS_FILE, Verdicts

PAGES = ("index.html", "report.md", "report.tex")
CONFIG_FILE = "config.yaml"
_STORED_FILES = (
    *(f"{table}.csv" for table in ("results", "cells", "curves", "objectives")),
    *(PER_QUERY_FILE, PROVENANCE_FILE, FAILURE_LOG_FILE, CONFIG_FILE),
)


def check_output_folder(folder: Path) -> None:
    """Raise InputError now, before training, if `publish` would refuse this folder."""
    names = [*PAGES, *_STORED_FILES, "references.bib", VERDICTS_FILE]
    check_folder(folder, [*names, "tables/timing.csv", "figures/precision-scope.csv"], _holds_results(folder))


def publish(results: Results, folder: Path) -> None:
    """If the folder already has this report of these results, nothing is drawn or written."""

    def write(staging: Path) -> None:
        results.write(staging)
        _write_report(results, staging)

    check_output_folder(folder)
    update_folder(
        folder, digest(_results_digest(results), report_code_digest()), write, _holds_results(folder)
    )


def redraw(folder: Path) -> Results:
    """Make the report again from the stored files, which stay byte for byte as they are."""
    results = Results.read(folder)
    stored = [folder / name for name in _STORED_FILES if (folder / name).exists()]

    def write(staging: Path) -> None:
        for path in stored:
            shutil.copy2(path, staging)
        _write_report(results, staging)

    check_output_folder(folder)
    update_folder(
        folder, digest([file_digest(path) for path in stored], report_code_digest()), write, adopt=True
    )
    return results


@cache
def report_code_digest() -> str:
    package = Path(__file__).parent
    sources = [
        *sorted(package.rglob("*.py")),
        *sorted(package.glob("templates/*")),
        *printed_files().values(),
    ]
    return digest([file_digest(path) for path in (*sources, REFERENCES)], version("matplotlib"))


def _results_digest(results: Results) -> str:
    tables = (results.scores, results.cells, results.curves, results.objectives)
    rows = [pd.util.hash_pandas_object(table, index=False).to_numpy() for table in tables]
    return digest(
        rows, sorted(results.per_query.items()), json.dumps(results.provenance), results.failure_log
    )


def _holds_results(folder: Path) -> bool:
    try:
        return json.loads((folder / PROVENANCE_FILE).read_bytes())["format"] == "hashbench-results"
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _write_report(results: Results, folder: Path) -> None:
    from hashbench.report.figures.drawing import draw  # matplotlib is slow to load

    contents = Contents(results)
    provenance = contents.scores.provenance
    if not (folder / CONFIG_FILE).exists():
        _write_config(provenance["config"], folder / CONFIG_FILE)
    verdicts = Verdicts.of(contents)
    verdicts.write(folder)
    references = bibliography(provenance)
    (folder / "references.bib").write_text(references, encoding="utf-8")
    run_name = wording.slug(provenance["name"])  # keeps LaTeX labels apart when a paper uses several runs
    tables, figures = folder / "tables", folder / "figures"
    tables.mkdir()
    figures.mkdir()
    for table in contents.main_tables + contents.detail_tables:
        write_csv(table.frame(), tables / f"{table.name}.csv")
        for suffix in ("md", "tex"):
            write_page(tables / f"{table.name}.{suffix}", f"table.{suffix}", table=table, run_name=run_name)
    charts = list(Charts(contents.scores))
    for chart in charts:
        write_csv(chart.frame(), figures / f"{chart.name}.csv")
        draw(chart, figures)
    for page in PAGES:
        write_page(
            folder / page,
            page,
            title=verdicts.title,
            run_name=run_name,
            provenance=provenance,
            facts=wording.run_facts(contents.scores),
            contents=contents,
            charts=charts,
            references=references,
            read=lambda name: (folder / name).read_bytes(),
        )


def _write_config(config: dict[str, object], path: Path) -> None:
    yaml = YAML()
    yaml.width = 1000
    yaml.dump(json.loads(json.dumps(config)), path)  # through JSON, or shared lists would become aliases

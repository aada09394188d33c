"""Results and their whole report, written to a folder."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from hashbench.core.arrays import digest
from hashbench.core.errors import InputError
from hashbench.core.files import file_digest
from hashbench.core.outputs import check_folder, claimed, settled, update_folder
from hashbench.core.spreadsheets import write_csv
from hashbench.core.stamps import source_stamp
from hashbench.report import rendering, wording
from hashbench.report.document import Report
from hashbench.report.protocol import protocol_paragraphs
from hashbench.results.bibliography import REFERENCES
from hashbench.results.io import STORED_FILES, holds_results, read_results, write_results
from hashbench.results.merge import merge, updated
from hashbench.results.printed_tables import printed_files
from hashbench.results.provenance import Provenance
from hashbench.results.schema import Results, key_of

PAGES = ("index.html", "report.md", "report.tex", "experiments.tex", "protocol.tex", "protocol.md")
CONFIG_FILE = "config.yaml"
REFERENCES_FILE = "references.bib"
VERDICTS_FILE = "verdicts.json"
VERDICTS_VERSION = 3


def check_output_folder(folder: Path, adding: Sequence[Provenance] = ()) -> None:
    """Raise InputError now, before training, if `publish` would refuse this folder.

    `adding` describes a run whose rows are to join those that the folder holds.
    """
    names = [*PAGES, *STORED_FILES, CONFIG_FILE, REFERENCES_FILE, VERDICTS_FILE]
    with settled(folder):
        check_folder(folder, [*names, "tables/timing.csv", "figures/bits.csv"], holds_results(folder))
        if adding:
            _with_other_rows(merge([Results.of(provenance, {}) for provenance in adding]), folder)


def publish(results: Results, folder: Path, *, add: bool = False, compact: bool = False) -> Report:
    """Store results with their report. With `add`, the folder's other rows stay.

    If the folder already has this report of these results, nothing is drawn or written.
    """
    check_output_folder(folder)
    with claimed(folder):
        report = Report(_with_other_rows(results, folder) if add else results)

        def write(staging: Path) -> list[str]:
            write_results(report.results, staging, compact=compact)
            _write_report(report, staging)
            return _irreplaceable(folder, report.results, staging)

        fingerprint = digest(_results_digest(report.results), compact, _code_digest())
        update_folder(folder, fingerprint, write, adopt=holds_results(folder))
    return report


def redraw(folder: Path) -> Report:
    """Make the report again from the stored files, which stay byte for byte as they are."""
    with settled(folder):
        report = Report(read_results(folder))
        stored = _stored_files(folder, report.results)

        def write(staging: Path) -> list[str]:
            _copy(stored, folder, staging)
            _write_report(report, staging)
            if len(report.results.tables["curves"]):
                return []
            # Without its curves, a folder's earlier figures cannot be drawn again.
            return [f"figures/{path.name}" for path in folder.glob("figures/*")]

        check_output_folder(folder)
        fingerprint = digest([file_digest(folder / name) for name in stored], _code_digest())
        update_folder(folder, fingerprint, write, adopt=True)
    return report


def _with_other_rows(results: Results, folder: Path) -> Results:
    if not holds_results(folder):
        return results
    try:
        return updated(read_results(folder), results)
    except InputError as error:
        raise InputError(
            f"{folder} holds other rows, which these cannot join: {error} To replace them all, run the whole "
            "config; or choose another folder with --out."
        ) from None


def _irreplaceable(folder: Path, results: Results, staging: Path) -> list[str]:
    """List the folder's stored files if it has a score that the new results lack.

    Its plugins' files are carried over in any case, since a config in the folder may run from them.
    """
    if not holds_results(folder):
        return []
    try:
        earlier = read_results(folder)
    except InputError:
        return [name for name in (*STORED_FILES, CONFIG_FILE) if (folder / name).exists()]
    _copy([name for name in earlier.files if name not in results.files], folder, staging)
    columns = [*key_of(earlier.scores), "metric", "value"]
    before, now = (
        held.scores.reindex(columns=columns).round(9).drop_duplicates() for held in (earlier, results)
    )
    return _stored_files(folder, earlier) if len(before.merge(now)) < len(before) else []


def _stored_files(folder: Path, results: Results) -> list[str]:
    names = [*STORED_FILES, *_configs(results), *results.files]
    return [name for name in names if (folder / name).exists()]


def _copy(names: Sequence[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source / name, target / name)


@cache
def _code_digest() -> str:
    code = source_stamp(Path(__file__).parents[1], "report/**/*.py", "report/templates/*", "results/*.py")
    data = [file_digest(path) for path in (*printed_files().values(), REFERENCES)]
    return digest(code, data, version("matplotlib"))


def _results_digest(results: Results) -> str:
    # Each query's values follow from the same codes as the scores, and are slow to hash.
    tables = [table for name, table in results.tables.items() if name != "per_query"]
    rows = [pd.util.hash_pandas_object(table, index=False).to_numpy() for table in tables]
    return digest(rows, results.provenance.model_dump_json(), results.failure_log, results.files)


def _configs(results: Results) -> dict[str, object]:
    """By the name of each one's file."""
    first, *others = results.provenance.configs()
    return {
        CONFIG_FILE: first,
        **{f"config-{number}.yaml": config for number, config in enumerate(others, 2)},
    }


def _write_verdicts(report: Report, path: Path) -> None:
    verdicts = {
        "format_version": VERDICTS_VERSION,
        "title": report.title,
        "datasets": list(report.frame.runs),
        "failed_cells": int((report.results.cells["status"] == "failed").sum()),
        "claims": [report.described(finding) for finding in report.findings],
        "printed": [asdict(found) for found in report.agreements],
        "assumptions": report.results.provenance.assumptions,
    }
    path.write_text(json.dumps(verdicts, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _write_report(report: Report, folder: Path) -> None:
    for name, config in _configs(report.results).items():
        if not (folder / name).exists():
            yaml = YAML()
            yaml.width = 1000
            yaml.dump(json.loads(json.dumps(config)), folder / name)  # or shared lists would become aliases
    _write_verdicts(report, folder / VERDICTS_FILE)
    (folder / REFERENCES_FILE).write_text(report.bibliography, encoding="utf-8")
    run_name = wording.slug(report.results.provenance.name)  # keeps apart the LaTeX labels of several runs
    write = partial(rendering.write_page, math=report.frame.options.math, run_name=run_name)
    tables, figures = folder / "tables", folder / "figures"
    tables.mkdir(exist_ok=True)
    figures.mkdir(exist_ok=True)
    for name, table in report.tables.items():
        write_csv(table.frame(), tables / f"{name}.csv")
        for suffix in ("md", "tex"):
            write(tables / f"{name}.{suffix}", f"table.{suffix}", table=table)
    for name, chart in report.figures.items():
        write_csv(chart.frame(), figures / f"{name}.csv")
        write(figures / f"{name}.tex", "figure.tex", chart=chart)
        for suffix, content in chart.drawn("png", "pdf").items():
            (figures / f"{name}.{suffix}").write_bytes(content)
    for page in PAGES:
        write(
            folder / page,
            page,
            title=report.title,
            report=report,
            protocol=partial(protocol_paragraphs, report.tests),
            read=lambda name: (folder / name).read_bytes(),
        )

"""Results and their whole report, written to a folder."""

import gc
import json
import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from ruamel.yaml import YAML

from hashbench.core.arrays import digest
from hashbench.core.errors import InputError
from hashbench.core.files import file_digest
from hashbench.core.spreadsheets import write_csv
from hashbench.experiment.config.report_options import printed_files
from hashbench.experiment.results import PROVENANCE_FILE, STORED_FILES, TABLES, Results
from hashbench.report import captions, rendering
from hashbench.report.document import REFERENCES, Report
from hashbench.report.folders import check_folder, claimed, settled, unused_subfolder, update_folder
from hashbench.report.summary import VERDICTS_FILE, Verdicts

logger = logging.getLogger(__name__)

PAGES = ("index.html", "report.md", "report.tex", "experiments.tex", "protocol.tex", "protocol.md")
CONFIG_FILE = "config.yaml"
REFERENCES_FILE = "references.bib"


def check_output_folder(folder: Path, adding: Sequence[Mapping[str, Any]] = ()) -> None:
    """Raise InputError now, before training, if `publish` would refuse this folder.

    `adding` has each dataset's provenance, for a run whose rows are to join those that the folder holds.
    """
    names = [*PAGES, *STORED_FILES, CONFIG_FILE, REFERENCES_FILE, VERDICTS_FILE]
    with settled(folder):
        check_folder(folder, [*names, "tables/timing.csv", "figures/bits.csv"], _holds_results(folder))
        if adding:
            _with_other_rows(
                Results.combine([Results.of_dataset(part, per_query={}) for part in adding]), folder
            )


def publish(results: Results, folder: Path, add: bool = False) -> Report:
    """Store results with their report. With `add`, the folder's other rows stay.

    If the folder already has this report of these results, nothing is drawn or written.
    """
    check_output_folder(folder)
    with claimed(folder):
        report = Report(_with_other_rows(results, folder) if add else results)

        def write(staging: Path) -> None:
            report.results.write(staging)
            _write_report(report, staging)
            _set_aside_another_run(folder, report.results)

        update_folder(
            folder, digest(_results_digest(report.results), _code_digest()), write, _holds_results(folder)
        )
    return report


def redraw(folder: Path) -> Report:
    """Make the report again from the stored files, which stay byte for byte as they are."""
    with settled(folder):
        report = Report(Results.read(folder))
        names = [*STORED_FILES, *_configs(report.results), *report.results.files]
        stored = [name for name in names if (folder / name).exists()]

        def write(staging: Path) -> None:
            for name in stored:
                (staging / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(folder / name, staging / name)
            _write_report(report, staging)

        check_output_folder(folder)
        update_folder(
            folder, digest([file_digest(folder / name) for name in stored], _code_digest()), write, adopt=True
        )
    return report


def _with_other_rows(results: Results, folder: Path) -> Results:
    """These results, and the rows that only the folder has."""
    if not _holds_results(folder):
        return results
    try:
        return Results.read(folder).updated(results)
    except InputError as error:
        raise InputError(
            f"{folder} holds other rows, which these cannot join: {error} To replace them all, run the whole "
            "config; or choose another folder with --out."
        ) from None


def _set_aside_another_run(folder: Path, results: Results) -> None:
    """A config that is run again replaces its own results. Another config's rows must not be lost by it."""
    with suppress(InputError):
        earlier = Results.read(folder)
        if earlier.provenance["name"] != results.provenance["name"] and not _same_scores(earlier, results):
            copy = unused_subfolder(folder, "earlier")
            copy.mkdir()
            earlier.write(copy)
            logger.warning("%s held another config's results. They are kept in %s.", folder, copy)


def _same_scores(earlier: Results, results: Results) -> bool:
    def rows(held: Results) -> set[tuple[Any, ...]]:
        return set(held.scores[["dataset", "label", "metric", "value"]].itertuples(index=False))

    return rows(earlier) <= rows(results)


@cache
def _code_digest() -> str:
    package = Path(__file__).parent
    sources = [
        *sorted(package.rglob("*.py")),
        *sorted(package.glob("templates/*")),
        *printed_files().values(),
    ]
    return digest([file_digest(path) for path in (*sources, REFERENCES)], version("matplotlib"))


def _results_digest(results: Results) -> str:
    rows = [pd.util.hash_pandas_object(getattr(results, table), index=False).to_numpy() for table in TABLES]
    texts = json.dumps(results.provenance), results.failure_log, repr(results.files)
    return digest(rows, sorted(results.per_query.items()), results.samples, *texts)


def _holds_results(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / PROVENANCE_FILE).read_bytes())["format"] == "hashbench-results")
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _configs(results: Results) -> dict[str, dict[str, Any]]:
    """By the name of each one's file."""
    first, *others = results.configs()
    return {CONFIG_FILE: first} | {f"config-{number}.yaml": config for number, config in enumerate(others, 2)}


@contextmanager
def _sparing_the_collector() -> Iterator[None]:
    """Drawing makes many short-lived objects, and each collection would also walk every imported module."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


@_sparing_the_collector()
def _write_report(report: Report, folder: Path) -> None:
    for name, config in _configs(report.results).items():
        if not (folder / name).exists():
            yaml = YAML()
            yaml.width = 1000
            yaml.dump(json.loads(json.dumps(config)), folder / name)  # or shared lists would become aliases
    Verdicts.of(report).write(folder)
    (folder / REFERENCES_FILE).write_text(report.bibliography, encoding="utf-8")
    run_name = captions.slug(
        report.results.provenance["name"]
    )  # keeps apart the LaTeX labels of several runs
    write = partial(rendering.write_page, math=report.board.options.math, run_name=run_name)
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
        for suffix, content in chart.drawn("pdf", "png").items():
            (figures / f"{name}.{suffix}").write_bytes(content)
    for page in PAGES:
        write(
            folder / page,
            page,
            title=report.title,
            report=report,
            read=lambda name: (folder / name).read_bytes(),
        )

"""What `evaluate` and `audit` share: the files of codes, the options for reading them, and their summary."""

import json
import logging
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hashbench.cli.options import copies_option
from hashbench.core.limits import MAX_BITS

if TYPE_CHECKING:
    from hashbench.datasets.importing.variables import Contents
    from hashbench.metrics.task import RetrievalTask


def _finite(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a finite number.")
    return value


_ARRAYS = ("query_codes", "database_codes", "query_labels", "database_labels")
_VARIABLES = (
    "Ranking {database_codes} for {query_codes}, with the labels {database_labels} and {query_labels}."
)
_FACTS = (
    "Queries: {queries:,}. Database items: {database_items:,}. Bits: {bits:,}. "
    "Distinct codes: {distinct_codes:,}. Constant bits: {constant_bits:,}."
)
_OPTIONS = [
    click.argument("codes", nargs=-1, type=click.Path(exists=True, path_type=Path)),
    *(
        click.option(
            f"--{array.replace('_', '-')}",
            metavar="NAME",
            help="A variable or a file. [default: by the usual names]",
        )
        for array in _ARRAYS
    ),
    click.option(
        "--threshold", type=float, callback=_finite, help="Set a bit where a real value is above this."
    ),
    click.option(
        "--packed-bits",
        type=click.IntRange(1, MAX_BITS),
        help="The codes are bytes or words that hold this many bits.",
    ),
    click.option(
        "--transpose/--no-transpose",
        default=None,
        help="Whether each column of the codes is an item. [default: as the shapes show]",
    ),
    copies_option(
        "If the queries are in the database: refuse, drop each from its own ranking, or keep them."
    ),
    click.option("--threads", type=click.IntRange(min=1), help="[default: every usable core]"),
    click.option("--json", "as_json", is_flag=True, help="Print JSON."),
]


def code_file_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the argument CODES, and the options above."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def echo_each_task(
    score: Callable[["RetrievalTask"], dict[str, Any]],
    as_json: bool,
    codes: tuple[Path, ...],
    copies: Any,
    **options: Any,
) -> None:
    """Read the codes and, for each direction, print their facts and call `score`.

    That prints its own tables, and returns what `--json` shows.
    """
    from hashbench.datasets.importing.codes import ReadOptions, errors_in, find_codes
    from hashbench.metrics.task import RetrievalTask

    contents = _read_files(codes, options)
    checked = []
    for read in find_codes(contents, ReadOptions(**options)):
        with errors_in(contents.place):
            task = RetrievalTask.checked(read.query, read.database, read.query_labels, read.database_labels)
            checked.append((read, *task.with_copies_settled(copies)))

    results: dict[str, Any] = {}
    for read, task, count in checked:
        query, database = read.sides
        facts: dict[str, Any] = {
            "variables": dict(
                zip(_ARRAYS, (query.codes, database.codes, query.labels, database.labels), strict=True)
            ),
            "queries": len(task.query),
            "database_items": len(task.database),
            "bits": task.database.shape[1],
            "distinct_codes": task.database.distinct,
            "constant_bits": task.constant_bits,
            "unlabelled_queries": task.relevance.query.unlabelled,
            "unlabelled_database_items": task.relevance.database.unlabelled,
            "copies": count,
        }
        if not as_json:
            if len(checked) > 1:
                click.echo(f"\n{read.direction}" if results else read.direction)
            _echo_facts(facts)
        results[read.direction] = result = facts | score(task)
        for warning in result["warnings"]:
            logging.getLogger(__name__).warning(
                f"{read.direction}: {warning}" if len(checked) > 1 else warning
            )
    if as_json:
        content = {"format_version": 1, **({"tasks": results} if len(results) > 1 else result)}
        click.echo(json.dumps(content, default=lambda array: array.tolist()))


def _read_files(codes: tuple[Path, ...], options: dict[str, Any]) -> "Contents":
    """The variables of CODES, and of each file that an option gives in place of a variable's name."""
    from hashbench.datasets.importing.variables import Contents, read_contents

    files = [options[array] for array in _ARRAYS if options[array] and Path(options[array]).is_file()]
    if not codes and not files:
        raise click.UsageError("Give CODES: a file, a folder, or a file for each array.")
    contents = read_contents(*codes) if codes else Contents(", ".join(files))
    for file in files:
        own = read_contents(file)
        arrays = [name for name in own.variables if name in own.alone] or list(own.variables)
        if len(arrays) != 1:
            raise own.doubt("an option takes a file of one array.", "Give it as CODES, and name a variable.")
        contents.variables.setdefault(file, own.variables[arrays[0]])
        if arrays[0] in own.tables:
            contents.tables[file] = own.tables[arrays[0]]
    return contents


def _echo_facts(facts: dict[str, Any]) -> None:
    if any(array != name for array, name in facts["variables"].items()):
        click.echo(_VARIABLES.format(**facts["variables"]))
    click.echo(_FACTS.format(**facts))
    if facts["copies"]["note"]:
        click.echo(facts["copies"]["note"])

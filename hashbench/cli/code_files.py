"""What `evaluate` and `audit` share: the files of codes, the options for reading them, and their summary."""

import json
import logging
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hashbench.cli.options import copies_option, label_separator
from hashbench.core.limits import MAX_BITS

if TYPE_CHECKING:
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
_FACTS_OF_VECTORS = (
    "Queries: {queries:,}. Database items: {database_items:,}. Dimensions: {bits:,}. Ranked by: {ranked_by}."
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
    label_separator,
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
    ranked_by: Any = "hamming",
    **options: Any,
) -> None:
    """Read the codes and, for each direction, print their facts and call `score`.

    That prints its own tables, and returns what `--json` shows.
    """
    from hashbench.datasets.importing.codes import ReadOptions, errors_in, read_tasks

    checked = []
    for sides, task in read_tasks(codes, ReadOptions(**options), ranked_by).items():
        with errors_in(" and ".join(side.codes for side in sides)):
            checked.append((sides, *task.with_copies_settled(copies)))

    results: dict[str, Any] = {}
    for (query, database), task, count in checked:
        direction = f"{query.view or query.codes}->{database.view or database.codes}"
        facts: dict[str, Any] = {
            "variables": dict(
                zip(_ARRAYS, (query.codes, database.codes, query.labels, database.labels), strict=True)
            ),
            "ranked_by": ranked_by,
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
                click.echo(f"\n{direction}" if results else direction)
            _echo_facts(facts)
        results[direction] = result = facts | score(task)
        for warning in result["warnings"]:
            logging.getLogger(__name__).warning(f"{direction}: {warning}" if len(checked) > 1 else warning)
    if as_json:
        content = {"format_version": 1, **({"tasks": results} if len(results) > 1 else result)}
        click.echo(json.dumps(content, default=lambda array: array.tolist()))


def _echo_facts(facts: dict[str, Any]) -> None:
    if any(array != name for array, name in facts["variables"].items()):
        click.echo(_VARIABLES.format(**facts["variables"]))
    click.echo((_FACTS if facts["ranked_by"] == "hamming" else _FACTS_OF_VECTORS).format(**facts))
    if facts["copies"]["note"]:
        click.echo(facts["copies"]["note"])

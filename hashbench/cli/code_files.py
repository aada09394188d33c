"""What `evaluate` and `audit` share: a file of codes, the options for reading it, and its summary."""

import json
import logging
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hashbench.core.limits import MAX_BITS

if TYPE_CHECKING:
    from hashbench.metrics.task import RetrievalTask


def _finite(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a finite number.")
    return value


_FACTS = (
    "Queries: {queries:,}. Database items: {database_items:,}. Bits: {bits:,}. "
    "Distinct codes: {distinct_codes:,}. Constant bits: {constant_bits:,}."
)
_OPTIONS = [
    click.argument("codes", type=click.Path(exists=True, dir_okay=False, path_type=Path)),
    *(
        click.option(
            f"--{side}-{kind}", metavar="NAME", help=f"The variable to read. [default: {side}_{kind}]"
        )
        for kind in ("codes", "labels")
        for side in ("query", "database")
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
    click.option(
        "--copies",
        type=click.Choice(["refuse", "drop", "keep"]),
        default="refuse",
        show_default=True,
        help="If the queries are in the database: refuse, drop each from its own ranking, or keep them.",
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
    codes: Path,
    copies: Any,
    **options: Any,
) -> None:
    """Read the codes, print their facts, and call `score`, whose result is logged or printed as JSON."""
    from hashbench.experiment.outside_codes import ReadOptions, errors_in, read_codes
    from hashbench.metrics.task import RetrievalTask

    read = read_codes(
        codes, ReadOptions(**{key: value for key, value in options.items() if value is not None})
    )
    with errors_in(codes):
        task = RetrievalTask.checked(read.query, read.database, read.query_labels, read.database_labels)
        task, count = task.with_copies_settled(copies)
    facts = {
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
        click.echo(_FACTS.format(**facts))
        if count["note"]:
            click.echo(count["note"])
    result = facts | score(task)
    for warning in result["warnings"]:
        logging.getLogger(__name__).warning(warning)
    if as_json:
        click.echo(json.dumps({"format_version": 1, **result}, default=lambda array: array.tolist()))

"""What `evaluate` and `audit` share: a file of codes, the options for reading it, and its summary."""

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
        help="The codes are bytes that hold this many bits.",
    ),
    click.option(
        "--transpose/--no-transpose",
        default=None,
        help="Whether each column of the codes is an item. [default: as the shapes show]",
    ),
    click.option("--threads", type=click.IntRange(min=1), help="[default: every usable core]"),
    click.option("--json", "as_json", is_flag=True, help="Print JSON."),
]


def code_file_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def read_task(codes: Path, threads: int | None, **options: Any) -> "RetrievalTask":
    from hashbench.experiment.outside_codes import ReadOptions, errors_in, read_codes
    from hashbench.metrics.task import RetrievalTask

    read = read_codes(
        codes, ReadOptions(**{key: value for key, value in options.items() if value is not None})
    )
    with errors_in(codes):
        return RetrievalTask.checked(
            read.query, read.database, read.query_labels, read.database_labels, threads
        )


def summarise(task: "RetrievalTask", warnings: list[str], as_json: bool) -> dict[str, Any]:
    """Log the warnings and, unless JSON is wanted, print the facts that are returned."""
    for warning in warnings:
        logging.getLogger(__name__).warning(warning)
    facts = {
        "queries": len(task.query),
        "database_items": len(task.database),
        "bits": task.database.n_bits,
        "distinct_codes": task.database.distinct,
        "constant_bits": task.database.constant_bits,
        "unlabelled_queries": task.query_labels.unlabelled,
        "unlabelled_database_items": task.database_labels.unlabelled,
        "warnings": warnings,
    }
    if not as_json:
        click.echo(
            "Queries: {queries:,}. Database items: {database_items:,}. Bits: {bits:,}. "
            "Distinct codes: {distinct_codes:,}. Constant bits: {constant_bits:,}.".format(**facts)
        )
    return {"format_version": 1, **facts}

"""`hashbench evaluate`."""

import json
from dataclasses import asdict, replace
from typing import Any

import click

from hashbench.cli.code_files import code_file_options, read_task, summarise
from hashbench.cli.columns import echo_columns


@click.command()
@click.option(
    "-m",
    "--metric",
    "metrics",
    multiple=True,
    default=["map"],
    metavar="METRIC",
    help="map, map@R, precision@N or recall@N. Repeat it for more. [default: map]",
)
@click.option(
    "--ties",
    default="expected",
    metavar="RULE",
    help="Items at one distance: expected (the mean over their orders), index, optimistic or pessimistic.",
    show_default=True,
)
@click.option(
    "--ap-divisor",
    default="hits",
    metavar="RULE",
    help="AP@R divides by: hits, min or relevant.",
    show_default=True,
)
@click.option(
    "--empty-queries",
    default="zero",
    metavar="RULE",
    help="A query with no hit: zero or skip.",
    show_default=True,
)
@click.option(
    "--scope",
    "scopes",
    multiple=True,
    type=click.IntRange(min=1),
    help="A point of the scope curve. Repeat it.",
)
@code_file_options
def evaluate(
    metrics: tuple[str, ...],
    ties: Any,
    ap_divisor: Any,
    empty_queries: Any,
    scopes: tuple[int, ...],
    as_json: bool,
    **reading: Any,
) -> None:
    """Score codes that were made elsewhere.

    CODES is an .npz, .mat or .h5 file with query_codes, database_codes, query_labels and database_labels.
    """
    from hashbench.metrics.conventions import Request
    from hashbench.metrics.evaluation import evaluate_task

    settings = {"ties": ties, "ap_divisor": ap_divisor, "empty_queries": empty_queries}
    request = Request.checked(metrics, scopes, **settings)
    task = read_task(**reading)
    evaluation = evaluate_task(task, request)
    chance = evaluate_task(task.without_information(), replace(request, ties="expected"))
    facts = summarise(task, evaluation.warnings, as_json)

    if as_json:
        curves = {"scope": asdict(evaluation.scope_curve), "radius": asdict(evaluation.radius_curve)}
        result = {
            "metrics": dict(evaluation),
            "chance": dict(chance),
            "queries_without_hit": evaluation.queries_without_hit,
            "settings": settings,
            **facts,
            "curves": curves,
        }
        click.echo(json.dumps(result, default=lambda array: array.tolist()))
        return
    click.echo(", ".join(f"{name}: {value}" for name, value in settings.items()) + "\n")
    without_hit = {
        name: f"{count:,.2f}".removesuffix(".00") for name, count in evaluation.queries_without_hit.items()
    }
    echo_columns(
        ["metric", "value", "chance", "queries without a hit"],
        (
            [name, f"{value:.4f}", f"{chance[name]:.4f}", without_hit.get(name, "")]
            for name, value in evaluation.items()
        ),
    )
    if scopes:
        curve = evaluation.scope_curve
        click.echo()
        points = zip(curve.at, curve.precision, curve.recall, strict=True)
        echo_columns(
            ["scope", "precision", "recall"],
            ([scope, f"{precision:.4f}", f"{recall:.4f}"] for scope, precision, recall in points),
        )

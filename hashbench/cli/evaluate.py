"""`hashbench evaluate`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from hashbench.cli.code_files import code_file_options, echo_each_task
from hashbench.cli.columns import echo_columns

if TYPE_CHECKING:
    from hashbench.metrics import Evaluation
    from hashbench.metrics.task import RetrievalTask


@click.command()
@click.option(
    "-m",
    "--metric",
    "metrics",
    multiple=True,
    default=["map"],
    metavar="METRIC",
    help="map, precision, recall, hit, ndcg, acg or wmap, cut off as in map@100, precision@radius2 or "
    "map@r. Repeat it for more. [default: map]",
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
    help="AP@N divides by: hits, min or relevant.",
    show_default=True,
)
@click.option(
    "--empty-queries",
    default="zero",
    metavar="RULE",
    help="A query with no hit scores zero, or is left out (skip). skip-absent leaves out only the queries "
    "that have no relevant item in the database.",
    show_default=True,
)
@click.option(
    "--scope",
    "scopes",
    multiple=True,
    type=click.IntRange(min=1),
    help="A point of the scope curve. Repeat it.",
)
@click.option(
    "--ranked-by",
    type=click.Choice(["hamming", "euclidean", "inner-product", "cosine"]),
    default="hamming",
    show_default=True,
    help="Binary codes are ranked by hamming, and real vectors by one of the others.",
)
@code_file_options
def evaluate(
    metrics: tuple[str, ...],
    ties: Any,
    ap_divisor: Any,
    empty_queries: Any,
    scopes: tuple[int, ...],
    threads: int | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Score codes or real vectors that were made elsewhere.

    CODES holds the codes and the labels of the queries and of the database. It is one .npz, .mat, .h5 or .pt
    file, a folder, or a file for each array. Codes of images and texts are scored in both directions.
    """
    from hashbench.metrics import Conventions
    from hashbench.metrics.evaluation import evaluate_task

    settings = {"ties": ties, "ap_divisor": ap_divisor, "empty_queries": empty_queries}
    conventions = Conventions(metrics, scopes, **settings)

    def score_task(task: "RetrievalTask") -> dict[str, Any]:
        evaluation = evaluate_task(task, conventions, threads)
        if not as_json:
            click.echo(", ".join(f"{name}: {value}" for name, value in settings.items()) + "\n")
            _echo_tables(evaluation)
        return {
            "metrics": dict(evaluation),
            "chance": evaluation.chance,
            "queries_without_hit": evaluation.queries_without_hit,
            "settings": settings,
            "warnings": evaluation.warnings,
            "curves": {"scope": asdict(evaluation.scope_curve), "radius": asdict(evaluation.radius_curve)},
        }

    echo_each_task(score_task, as_json, **reading)


def _echo_tables(evaluation: "Evaluation") -> None:
    without_hit = {
        name: f"{count:,.2f}".removesuffix(".00") for name, count in evaluation.queries_without_hit.items()
    }
    echo_columns(
        ["metric", "value", "chance", "queries without a hit"],
        (
            [name, f"{value:.4f}", f"{evaluation.chance[name]:.4f}", without_hit.get(name, "")]
            for name, value in evaluation.items()
        ),
    )
    if len((curve := evaluation.scope_curve).at):
        click.echo()
        points = zip(curve.at, curve.precision, curve.recall, strict=True)
        echo_columns(
            ["scope", "precision", "recall"],
            ([scope, f"{precision:.4f}", f"{recall:.4f}"] for scope, precision, recall in points),
        )

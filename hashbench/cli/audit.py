"""`hashbench audit`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from hashbench.cli.code_files import code_file_options, read_task, summarise
from hashbench.cli.columns import echo_columns

if TYPE_CHECKING:
    from hashbench.metrics.audit import Convention, Verdict
    from hashbench.metrics.conventions import Ties


@click.command()
@click.option("--claimed", metavar="X", help="A score as it was printed. Says which conventions give it.")
@click.option(
    "-m",
    "--metric",
    "metrics",
    multiple=True,
    metavar="METRIC",
    help="A metric to audit. Repeat it for more. [default: map, and map@R at the usual cut-offs]",
)
@code_file_options
def audit(claimed: str | None, metrics: tuple[str, ...], as_json: bool, **reading: Any) -> None:
    """Score codes under every convention, beside chance.

    CODES is a file as for `hashbench evaluate`.
    """
    from hashbench.metrics import parse_metric
    from hashbench.metrics.audit import TIE_RULES, Claim, audit_codes, judge

    claim = None if claimed is None else Claim.parse(claimed)
    wanted = [parse_metric(name) for name in metrics]
    task = read_task(**reading)
    found = audit_codes(task, wanted)
    verdict = claim and judge(claim, found.conventions)
    result = summarise(task, found.warnings, as_json)

    if as_json:
        result["conventions"] = [asdict(row) for row in found.conventions]
        if claim and verdict:
            result["claimed"] = asdict(claim) | {
                "matches": [_cell(*cell) for cell in verdict.matches],
                "nearest": _cell(*verdict.nearest),
                "within_tie_range": [_settings(row) for row in verdict.within_tie_range],
            }
        click.echo(json.dumps(result))
        return
    click.echo("There is a column for each tie rule. Settings that give the same values share a row.\n")
    matches = verdict.matches if verdict else []
    echo_columns(
        ["metric", "ap_divisor", "empty_queries", *TIE_RULES, "chance"],
        (
            [
                row.metric,
                "|".join(row.ap_divisor),
                "|".join(row.empty_queries),
                *(f"{value:.4f}{'*' * ((row, ties) in matches)}" for ties, value in row.values.items()),
                f"{row.chance:.4f}",
            ]
            for row in found.conventions
        ),
    )
    if verdict:
        _echo_verdict(str(claimed), verdict, default=found.conventions[0])


def _settings(row: "Convention") -> dict[str, Any]:
    return {"metric": row.metric, "ap_divisor": row.ap_divisor, "empty_queries": row.empty_queries}


def _cell(row: "Convention", ties: "Ties") -> dict[str, Any]:
    return _settings(row) | {"ties": ties, "value": row.values[ties]}


def _name(row: "Convention") -> str:
    if not row.ap_divisor:
        return row.metric
    return (
        f"{row.metric}, ap_divisor: {'|'.join(row.ap_divisor)}, empty_queries: {'|'.join(row.empty_queries)}"
    )


def _echo_verdict(claimed: str, verdict: "Verdict", default: "Convention") -> None:
    if verdict.matches:
        click.echo(f"\nThe claimed {claimed} is given by these conventions, marked * above:")
    else:
        click.echo(f"\nNo convention above gives the claimed {claimed}. The nearest is:")
    for row, ties in verdict.matches or [verdict.nearest]:
        click.echo(f"  {row.values[ties]:.4f}  {_name(row)}, ties: {ties}")
    if verdict.within_tie_range and not verdict.matches:
        click.echo("Another order of tied items, as from an unstable sort, might give it under:")
        for row in verdict.within_tie_range:
            click.echo(f"  {_name(row)}")
    click.echo(f"Under the default settings, {default.metric} is {default.values['expected']:.4f}.")

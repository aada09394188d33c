"""`hashbench audit`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from hashbench.cli.code_files import code_file_options, echo_each_task
from hashbench.cli.columns import echo_columns

if TYPE_CHECKING:
    from hashbench.metrics.audit import Audit, Reading, Verdict
    from hashbench.metrics.conventions import Ties
    from hashbench.metrics.task import RetrievalTask

_MOST_LISTED = 8


@click.command()
@click.option("--claimed", metavar="X", help="A score as it was printed. Says which conventions give it.")
@click.option(
    "-m",
    "--metric",
    "metrics",
    multiple=True,
    metavar="METRIC",
    help="A metric to audit. Repeat it for more. [default: map, and map@N at the usual cut-offs]",
)
@code_file_options
def audit(
    claimed: str | None, metrics: tuple[str, ...], threads: int | None, as_json: bool, **reading: Any
) -> None:
    """Score codes under every convention, beside chance.

    CODES is a file, a folder or several files, as for `hashbench evaluate`.
    """
    from hashbench.metrics import parse_metric
    from hashbench.metrics.audit import ClaimedScore, audit_task

    if claimed is not None:
        ClaimedScore.parse(claimed)  # before anything is printed
    for name in metrics:
        parse_metric(name)

    def show(task: "RetrievalTask") -> dict[str, Any]:
        found = audit_task(task, metrics, claimed, threads)
        result: dict[str, Any] = {
            "warnings": found.warnings,
            "conventions": [asdict(each) for each in found.conventions],
            "other_forms": [asdict(each) for each in found.other_forms],
        }
        if not as_json:
            _echo_tables(found)
        if verdict := found.verdict:
            result["claimed"] = asdict(verdict.claim) | {
                "matches": [_cell(*cell) for cell in verdict.matches + verdict.at_other_cutoffs],
                "nearest": _cell(*verdict.nearest),
                "within_tie_range": [_settings(each) for each in verdict.within_tie_range],
            }
            if not as_json:
                _echo_verdict(str(claimed), verdict, found.conventions[0])
        return result

    echo_each_task(show, as_json, **reading)


def _settings(reading: "Reading") -> dict[str, Any]:
    return {
        "metric": reading.metric,
        "ap_divisor": reading.ap_divisor,
        "empty_queries": reading.empty_queries,
    }


def _cell(reading: "Reading", ties: "Ties") -> dict[str, Any]:
    return _settings(reading) | {"ties": ties, "value": reading.values[ties]}


def _echo_tables(found: "Audit") -> None:
    from hashbench.metrics.audit import TIE_RULES

    def marked(value: float | None) -> str:
        if value is None:
            return ""
        return f"{value:.4f}*" if found.verdict and found.verdict.claim.fits(value) else f"{value:.4f}"

    def values(reading: "Reading") -> list[str]:
        return [marked(reading.values.get(ties)) for ties in TIE_RULES]

    click.echo("There is a column for each tie rule. Settings that give the same values share a row.\n")
    echo_columns(
        ["metric", "ap_divisor", "empty_queries", *TIE_RULES, "chance"],
        (
            [
                each.metric,
                "|".join(each.ap_divisor),
                "|".join(each.empty_queries),
                *values(each),
                f"{each.chance:.4f}",
            ]
            for each in found.conventions
        ),
    )
    if found.other_forms:
        click.echo()
        echo_columns(
            ["also published as mAP", *TIE_RULES],
            ([each.metric, *values(each)] for each in found.other_forms),
        )


def _echo_verdict(claimed: str, verdict: "Verdict", default: "Reading") -> None:
    matches, elsewhere = verdict.matches, verdict.at_other_cutoffs
    if matches:
        click.echo(f"\nThe claimed {claimed} is given by these conventions, marked * above:")
    else:
        click.echo(f"\nNo convention above gives the claimed {claimed}. The nearest is:")
    _echo_cells(matches or [verdict.nearest])
    if elsewhere:
        click.echo("These other cut-offs give it. Hundreds were tried, so some may do so by coincidence:")
        _echo_cells(elsewhere, _MOST_LISTED)
    if not matches and (around := verdict.within_tie_range):
        click.echo("Another order of tied items, as from an unstable sort, might give it under:")
        click.echo("\n".join(f"  {each}" for each in around))
    click.echo(f"Under the default settings, {default.metric} is {default.values['expected']:.4f}.")


def _echo_cells(cells: list[tuple["Reading", "Ties"]], most: int | None = None) -> None:
    for reading, ties in cells[:most]:
        click.echo(f"  {reading.values[ties]:.4f}  {reading}, ties: {ties}")
    if most and len(cells) > most:
        click.echo(f"  and {len(cells) - most:,} more, which --json lists")

"""hashbench compare."""

from pathlib import Path

import click

_RUN = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("base", type=_RUN)
@click.argument("new", type=_RUN)
@click.option("--tolerance", type=float, metavar="T", help="How far a score may fall. [default: 0.01]")
def compare(base: Path, new: Path, tolerance: float | None) -> None:
    """Show what moved between two runs, and exit with 1 if a score fell or is gone.

    BASE and NEW are results folders or results.csv files. Each seed's score is compared with its own.
    """
    from hashbench.report.comparison import DEFAULT_TOLERANCE, compare_results

    changes = compare_results(base, new, DEFAULT_TOLERANCE if tolerance is None else tolerance)
    click.echo(changes)
    raise SystemExit(0 if changes.passed else 1)

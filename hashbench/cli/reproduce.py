"""hashbench reproduce."""

from pathlib import Path

import click

from hashbench.cli import options


@click.command()
@click.argument("names", metavar="[CONFIG]...", nargs=-1)
@click.option(
    "-o", "--out", type=click.Path(path_type=Path), default="results", help="The folder. [default: results]"
)
@options.jobs
@options.scheduler
def reproduce(names: tuple[str, ...], out: Path, jobs: int | None, scheduler: str | None) -> None:
    """Run the papers' experiments, and judge their numbers and claims.

    It runs each bundled CONFIG, or else every paper's configs, whose data is here or can be fetched, and
    says how to get the rest. Results that it cannot redo are kept. README.md sums up every folder.
    """
    from hashbench import reproduce as reproduction
    from hashbench.experiment.runner import RunOptions

    summary, exit_status = reproduction.reproduce(out, RunOptions(jobs, scheduler), names)
    click.echo("\n\n".join(map(str, summary.tables)))
    for dataset, advice in summary.missing.items():
        click.echo(f"\n{dataset}: {advice}")
    click.echo(f"Verdicts, tables and figures: {out / 'index.html'}", err=True)
    raise SystemExit(exit_status)

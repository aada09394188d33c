"""hashbench run."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import click

from hashbench.cli import options
from hashbench.cli.report import show_report


@click.command()
@click.argument("config")
@click.option("-o", "--out", type=click.Path(path_type=Path), help="The results folder. [default: runs/NAME]")
@options.jobs
@options.scheduler
@click.option(
    "--only", multiple=True, metavar="METHOD", help="Run only this method or label. May be repeated."
)
@click.option(
    "--skip", multiple=True, metavar="METHOD", help="Leave out this method or label. May be repeated."
)
@click.option("--dry-run", is_flag=True, help="Show what would be trained and what is cached, and stop.")
@click.option(
    "--debug",
    is_flag=True,
    help="Run trials one by one in this process, with no cache: breakpoint() works, and a failure stops it.",
)
def run(
    config: str,
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    only: tuple[str, ...],
    skip: tuple[str, ...],
    dry_run: bool,
    debug: bool,
) -> None:
    """Run an experiment, and write its tables and figures.

    CONFIG is a YAML file, or a name from `hashbench configs`. Finished trials are cached, so running
    it again resumes. With --only or --skip, the folder keeps its other rows.
    """
    from hashbench.api import run_and_publish
    from hashbench.cli.columns import echo_columns
    from hashbench.experiment.config.loading import load_experiment
    from hashbench.experiment.runner import RunOptions, preview
    from hashbench.results.io import FAILURE_LOG_FILE

    experiment = load_experiment(config)
    run_options = RunOptions(jobs, scheduler, only, skip, debug)
    if dry_run:
        rows = preview(experiment, run_options)
        total = ("All", sum(row[1] for row in rows), sum(row[2] for row in rows))
        echo_columns(["Method", "To train", "Cached"], [*rows, total])
        return
    folder = out or Path("runs") / experiment.name
    with _showing_the_users_traceback() if debug else nullcontext():
        published = run_and_publish(experiment, run_options, folder)
    show_report(published, folder)
    if published.results.failed:
        click.echo(f"Some trials failed. Their tracebacks: {folder / FAILURE_LOG_FILE}", err=True)
    if published.results.failed or published.failed_claims:
        raise SystemExit(1)


@contextmanager
def _showing_the_users_traceback() -> Iterator[None]:
    """End with the traceback of a trial that fails, from the first line that is the user's own."""
    import traceback
    from bdb import BdbQuit

    from hashbench.experiment.executors.debug import TrialStopped
    from hashbench.plugins.fingerprint import is_users

    try:
        yield
    except TrialStopped as stop:
        error = stop.__cause__ or stop
        if isinstance(error, BdbQuit):
            raise click.Abort from None
        own = error.__traceback__
        while own and not is_users(own.tb_frame.f_code.co_filename):
            own = own.tb_next
        lines = traceback.format_exception(type(error), error, own or error.__traceback__)
        click.echo(f"{stop}:\n{''.join(lines)}", err=True, nl=False)
        raise SystemExit(1) from None

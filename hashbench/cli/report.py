"""hashbench report."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from hashbench.report.document import Report


@click.command()
@click.argument(
    "folders",
    metavar="DIR...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option("-o", "--out", type=click.Path(path_type=Path), help="Write the runs here, as one report.")
def report(folders: tuple[Path, ...], out: Path | None) -> None:
    """Redraw the tables and figures in DIR from its stored results, without training.

    With --out, it merges several runs, or says why they are not comparable.
    """
    if len(folders) > 1 and out is None:
        raise click.UsageError("several runs need a folder for their one report: add --out DIR.")
    from hashbench.report.document import read_merged
    from hashbench.report.publish import publish, redraw

    published = publish(read_merged(folders, out), out) if out else redraw(folders[0])
    show_report(published, out or folders[0])
    if published.failed_claims:
        raise SystemExit(1)


def show_report(published: "Report", folder: Path) -> None:
    """Print the main tables, where the rest is, and any required claim that failed."""
    click.echo(published)
    for line in (f"Tables and figures: {folder / 'index.html'}", *published.failed_claims):
        click.echo(line, err=True)

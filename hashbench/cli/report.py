from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
def report(folder: Path) -> None:
    """Redraw the tables and figures in DIR from its stored results, without training."""
    from hashbench.report.publishing import redraw
    from hashbench.report.terminal import render_terminal

    click.echo(render_terminal(redraw(folder)))
    click.echo(f"Tables and figures: {folder / 'index.html'}", err=True)

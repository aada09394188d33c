"""`hashbench configs`."""

import click


@click.command()
@click.argument("name", required=False)
def configs(name: str | None) -> None:
    """List the bundled configs, or print the one called NAME."""
    from hashbench.cli.columns import echo_columns
    from hashbench.core.errors import InputError, suggest
    from hashbench.datasets.library import present_datasets
    from hashbench.experiment.config.loading import bundled_configs, load_experiment

    bundled = bundled_configs()
    if name is None:
        present = present_datasets()
        loaded = {key: load_experiment(path) for key, path in bundled.items()}
        rows = [
            (
                key,
                ", ".join(each.datasets),
                "present" if set(each.datasets) <= set(present) else "missing",
                each.config.title,
            )
            for key, each in loaded.items()
        ]
        echo_columns(["Config", "Dataset", "Data", "Title"], rows)
    elif name in bundled:
        click.echo(bundled[name].read_text(encoding="utf-8"), nl=False)
    else:
        raise InputError(f"there is no bundled config {name!r}. {suggest(name, bundled)}")

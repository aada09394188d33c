"""Options that several commands take."""

from typing import Any

import click

jobs = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), help="Trials to run at once. [default: every usable core]"
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask cluster.")
parameters = click.option(
    "-p", "--param", "settings", multiple=True, metavar="NAME=VALUE", help="Set a parameter of the method."
)
label_separator = click.option(
    "--label-separator",
    metavar="CHARACTER|none",
    help="What parts an item's labels in text. [default: as the labels show]",
)


def copies_option(
    help_text: str = "If the queries are also training or database items: refuse, drop or keep the copies.",
) -> Any:
    """What to do about copied queries."""
    choices = click.Choice(["refuse", "drop", "keep"])
    return click.option("--copies", type=choices, default="refuse", show_default=True, help=help_text)


def parse_settings(settings: tuple[str, ...]) -> dict[str, Any]:
    """NAME=VALUE pairs. Values are read as a config's are."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    parameters = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        try:
            parameters[name.strip()] = YAML(typ="safe", pure=True).load(value)
        except YAMLError:
            equals = ""
        if not equals:
            raise click.BadParameter(f"{setting!r} is not NAME=VALUE.")
    return parameters

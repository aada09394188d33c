"""hashbench data: list, describe, fetch, import and export datasets."""

import json
import logging
from pathlib import Path
from typing import Any

import click

from hashbench.cli.columns import echo_columns
from hashbench.cli.extract import extract

_REPLACE = click.option("--replace", is_flag=True, help="Replace what already has this name.")
_PATH = click.Path(path_type=Path)


@click.group()
def data() -> None:
    """List, describe, fetch, import and export datasets."""


@data.command("list")
def list_datasets() -> None:
    """Show the datasets that are present, and how to get the rest."""
    from hashbench.core.files import data_folder
    from hashbench.datasets.descriptions import describe_library

    rows, remarks = describe_library()
    echo_columns(["name", "status", "items", "classes", "views"], rows)
    click.echo("\n".join(["", *remarks, f"Data folder: {data_folder()}"]))


@data.command()
@click.argument("name")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def info(name: str, as_json: bool) -> None:
    """Describe a dataset: views, splits, class balance, empty rows and duplicates.

    NAME is a name in the data folder, or the path of an .h5 file.
    """
    from hashbench.datasets import load_dataset
    from hashbench.datasets.descriptions import describe_dataset
    from hashbench.datasets.inspection import summarise

    dataset = load_dataset(name)
    click.echo(json.dumps(summarise(dataset), indent=2) if as_json else describe_dataset(dataset))


@data.command()
@click.argument("name")
@click.option("--url", help="Another copy of the same file. The checksum still applies.")
@_REPLACE
def fetch(name: str, url: str | None, replace: bool) -> None:
    """Download a dataset of the catalogue, check it and convert it."""
    from hashbench.datasets import load_dataset
    from hashbench.datasets.descriptions import describe_dataset
    from hashbench.datasets.library import fetch_dataset, present_datasets

    if name in present_datasets() and not replace:
        click.echo(f"{name} is already at {present_datasets()[name]}. Add --replace to fetch it again.")
        return
    path = fetch_dataset(name, url=url, replace=replace)
    click.echo(f"{describe_dataset(load_dataset(path))}\nSaved to {path}")


def _views(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = [[side.strip() for side in text.split("=", 1)] for text in given]
    if any(len(pair) < 2 or not all(pair) for pair in pairs):
        raise click.BadParameter("write NAME=VARIABLE, such as image=X1")
    views = {pair[0]: pair[1] for pair in pairs}
    if len(views) < len(pairs):
        raise click.BadParameter("each view needs its own name. Join the parts of one: image=TRAIN,QUERY")
    return views


@data.command("import")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=_PATH)
@click.option("--name", required=True, help="What configs will call the dataset.")
@click.option(
    "--view",
    "views",
    multiple=True,
    callback=_views,
    metavar="NAME=VARIABLE",
    help="A view to take. Repeat it.",
)
@click.option("--labels", metavar="VARIABLE", help="The labels.")
@click.option(
    "--label-column", metavar="COLUMN", help="A table's labels: a heading, a number from 1, or `last`."
)
@click.option("--train", metavar="VARIABLE", help="Row numbers or a mask of the training items.")
@click.option("--query", metavar="VARIABLE", help="The same for the queries.")
@click.option(
    "--database", metavar="VARIABLE", help="The same for the database.  [default: the training items]"
)
@click.option("--index-base", type=click.IntRange(0, 1), help="Whether row numbers count from 0 or from 1.")
@click.option("--items", type=click.Choice(["rows", "columns"]), help="Where a square matrix has its items.")
@click.option(
    "--concepts",
    type=click.Choice(["10", "21", "81", "all"]),
    default="10",
    show_default=True,
    help="How many of NUS-WIDE's commonest concepts to keep.",
)
@_REPLACE
def import_files(sources: tuple[Path, ...], name: str, replace: bool, concepts: str, **options: Any) -> None:
    """Convert files, folders or zips to a dataset, and show how they were read.

    It reads MAT, npz, npy, HDF5, CSV and whitespace text, and the official releases of the catalogue's
    datasets. Usual variable names need no options; where a file is ambiguous, the message gives the options.
    A VARIABLE in parts is named by any one of them (I_tr), or listed as TRAIN,QUERY[,DATABASE].
    """
    from hashbench.datasets import save_dataset
    from hashbench.datasets.catalogue import identify
    from hashbench.datasets.descriptions import describe_dataset
    from hashbench.datasets.formats.choices import Choices
    from hashbench.datasets.formats.importing import import_dataset
    from hashbench.datasets.library import destination

    destination(name, replace=replace)
    rows = {role: variable for role in ("train", "query", "database") if (variable := options.pop(role))}
    choices = Choices(rows=rows, concepts=81 if concepts == "all" else int(concepts), **options)
    imported = import_dataset(sources, name, choices)
    path = save_dataset(imported.dataset, replace=replace)
    description = describe_dataset(identify(imported.dataset), imported.origins)
    click.echo("\n".join([description, *imported.notes, f"Saved to {path}"]))


@data.command()
@click.argument("names", metavar="[NAME] OUT", nargs=-1, required=True)
@click.option("--config", help="Take the dataset and the split from this config: a path or a bundled name.")
@click.option("--split", "split_name", help="A split that `data info` lists.  [default: standard]")
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="For a split that is drawn."
)
@_REPLACE
def export(
    names: tuple[str, ...], config: str | None, split_name: str | None, seed: int, replace: bool
) -> None:
    """Write a dataset with one split to OUT, a .mat or .npz file, as I_tr, I_te, I_db, L_tr and so on.

    \b
    hashbench data export wiki wiki.mat
    hashbench data export --config paper.yaml --seed 3 seed3.npz
    """
    from hashbench.core.errors import InputError
    from hashbench.datasets import load_dataset
    from hashbench.datasets.exporting import export_dataset, view_prefixes
    from hashbench.datasets.selection import select_split
    from hashbench.datasets.splits import describe_split, is_drawn, resolve_split

    if len(names) != (1 if config else 2) or (config and split_name):
        raise click.UsageError("give NAME and OUT, or else --config and OUT with no --split.")
    out = Path(names[-1])
    if out.exists() and not replace:
        raise InputError(f"{out} already exists. Choose another name, or add --replace.")
    if config:
        from hashbench.experiment.config.loading import load_experiment

        experiment = load_experiment(config)
        dataset = load_dataset(experiment.config.dataset, relative_to=experiment.folder, fetch=True)
        spec = select_split(dataset, experiment.config.split)
        if experiment.config.preprocess:
            logging.getLogger(__name__).info(
                "The features are exported as stored, without the preprocessing."
            )
    else:
        dataset = load_dataset(names[0])
        spec = select_split(dataset, split_name)
    split = resolve_split(dataset, spec, seed)
    description = f"{dataset.name}, split {describe_split(spec)}" + f", seed {seed}" * is_drawn(dataset, spec)
    export_dataset(dataset, split, out, description)
    sizes = split.sizes()
    views = ", ".join(f"{prefix} ({view})" for view, prefix in view_prefixes(dataset).items())
    click.echo(
        f"Wrote {out}: {description}.\n"
        f"Variables: {views} and L (labels), each with _tr ({sizes['train']:,} rows), "
        f"_te ({sizes['query']:,}) and _db ({sizes['database']:,}). Return codes in the order of _te and _db."
    )


data.add_command(extract)

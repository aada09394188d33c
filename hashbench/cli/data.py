"""hashbench data: list, describe, fetch, import and export datasets."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hashbench.cli.columns import echo_columns
from hashbench.cli.extract import extract
from hashbench.cli.options import copies_option, label_separator

if TYPE_CHECKING:
    from hashbench.datasets import Dataset
    from hashbench.datasets.split_specs import SplitSpec
    from hashbench.metrics.copies import Copies

_REPLACE = click.option("--replace", is_flag=True, help="Replace what already has this name.")
_PATH = click.Path(path_type=Path)


@click.group()
def data() -> None:
    """List, describe, fetch, import and export datasets."""


@data.command("list")
def list_datasets() -> None:
    """Show the datasets that are present, and how to get the rest."""
    from hashbench.core.files import data_folder
    from hashbench.datasets.inspection import describe_library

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
    from hashbench.datasets.inspection import describe_dataset, summarise

    dataset = load_dataset(name)
    click.echo(json.dumps(summarise(dataset), indent=2) if as_json else describe_dataset(dataset))


@data.command()
@click.argument("name")
@click.option("--url", help="Another copy of the same file. The checksum still applies.")
@_REPLACE
def fetch(name: str, url: str | None, replace: bool) -> None:
    """Download a dataset of the catalogue, check it and convert it."""
    from hashbench.datasets import load_dataset
    from hashbench.datasets.inspection import describe_dataset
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
@label_separator
@click.option("--no-labels", is_flag=True, help="There are none: runs will score against nearest neighbours.")
@click.option(
    "--no-neighbours", is_flag=True, help="Leave out the stored true neighbours: runs will find them."
)
@click.option(
    "--drop-column",
    "drop_columns",
    multiple=True,
    metavar="[VIEW:]COLUMN",
    help="Leave out this column of features: a heading, or a number from 1. Repeat it.",
)
@click.option(
    "--keep-column",
    "keep_columns",
    multiple=True,
    metavar="[VIEW:]COLUMN",
    help="This column is a feature, though it looks like ids or labels. Repeat it.",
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
    help="How many of NUS-WIDE's commonest concepts to keep.  [default: 10]",
)
@copies_option()
@_REPLACE
def import_files(
    sources: tuple[Path, ...],
    name: str,
    replace: bool,
    concepts: str | None,
    copies: "Copies",
    **options: Any,
) -> None:
    """Convert files, folders or zips to a dataset, and show how they were read.

    It reads MAT, NumPy, HDF5, PyTorch, Parquet, fvecs and text, and the official releases of the catalogue's
    datasets. Usual variable names need no options; where a file is ambiguous, the message gives the options.
    A VARIABLE in parts is named by any one of them (I_tr), or listed as TRAIN,QUERY[,DATABASE].
    """
    from hashbench.datasets import adding
    from hashbench.datasets.importing.choices import Choices

    choices = Choices(concepts=int(concepts.replace("all", "81")) if concepts else None, **options)
    adding.import_files(sources, name, choices, copies, replace, report=click.echo)


@data.command()
@click.argument("names", metavar="[NAME] OUT", nargs=-1, required=True)
@click.option("--config", help="Take the dataset and the split from this config: a path or a bundled name.")
@click.option("--split", "split_name", help="A split that `data info` lists.  [default: standard]")
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="For a split that is drawn."
)
@click.option("--replace", is_flag=True, help="Replace an earlier export of this name.")
def export(
    names: tuple[str, ...], config: str | None, split_name: str | None, seed: int, replace: bool
) -> None:
    """Write a dataset with one split to OUT, a .mat or .npz file, as I_tr, I_te, I_db, L_tr and so on.

    With --config, NAME picks one of the config's datasets.

    \b
    hashbench data export wiki wiki.mat
    hashbench data export --config paper.yaml --seed 3 seed3.npz
    """
    from hashbench.core.errors import InputError
    from hashbench.core.outputs import check_output
    from hashbench.datasets import load_dataset
    from hashbench.datasets.exporting import export_dataset, view_prefixes
    from hashbench.datasets.splits import check_leaks, describe_split, is_drawn, resolve_split, select_split

    if len(names) not in ((1, 2) if config else (2,)) or (config and split_name):
        raise click.UsageError("give NAME and OUT, or else --config and OUT with no --split.")
    check_output(out := Path(names[-1]))
    if out.exists() and not replace:
        raise InputError(f"{out} already exists. Choose another name, or add --replace.")
    if config:
        dataset, spec, run_views, copies = _configured(config, names[0] if len(names) == 2 else None)
    else:
        dataset, run_views, copies = load_dataset(names[0]), None, "refuse"
        spec = select_split(dataset, split_name)
    split, count = check_leaks(dataset, resolve_split(dataset, spec, seed), run_views, copies)
    description = f"{dataset.name}, split {describe_split(spec)}"
    if is_drawn(dataset, spec):
        description += f", seed {seed}"
    export_dataset(dataset, split, out, description)
    sizes = split.sizes()
    variables = [f"{prefix} ({view})" for view, prefix in view_prefixes(dataset).items()]
    if dataset.class_names:
        variables.append("L (labels)")
    click.echo(
        f"Wrote {out}: {description}.\n"
        f"Variables: {', '.join(variables)}, each with _tr ({sizes['train']:,} rows), "
        f"_te ({sizes['query']:,}) and _db ({sizes['database']:,}). Return codes in the order of _te and _db."
    )
    if count["action"] != "none":
        click.echo(count["note"])


def _configured(config: str, name: str | None) -> tuple["Dataset", "SplitSpec", list[str] | None, "Copies"]:
    """A config's dataset, with the split, the views and the choice about copies that a run would use."""
    from hashbench.core.errors import InputError
    from hashbench.datasets.splits import select_split
    from hashbench.experiment.config.loading import load_experiment
    from hashbench.experiment.resolving import resolve

    experiment = load_experiment(config)
    parts = [part for part in experiment.parts if name in (None, part.config.dataset)]
    if len(parts) != 1:
        raise InputError(f"{config}: name one of its datasets before OUT: {', '.join(experiment.datasets)}.")
    if parts[0].config.preprocess:
        logging.getLogger(__name__).info("The features are exported as stored, without the preprocessing.")
    setup = resolve(parts[0])
    spec = select_split(setup.dataset, setup.config.split)
    return setup.dataset, spec, setup.config.views, setup.config.copies


data.add_command(extract)

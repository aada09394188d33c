"""`hashbench data extract`."""

from pathlib import Path
from typing import Any

import click

from hashbench.cli.options import copies_option, label_separator

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=_PATH)
@click.option("--name", required=True, help="What configs will call the dataset.")
@click.option(
    "--image-features", metavar="sift|edge-histogram|gist|raw|MODEL", default="sift", help="[default: sift]"
)
@click.option("--text-features", metavar="words|tags|raw|MODEL", help="[default: words]")
@click.option(
    "--image-size",
    metavar="PIXELS",
    type=click.IntRange(16, 4096),
    help="The side of a raw photo, of GIST's or of a model's input; otherwise a photo's longest side. "
    "[default: 224; 128; the model's own; 512]",
)
@click.option("--visual-words", type=click.IntRange(2, 100_000), help="Of SIFT. [default: 1000]")
@click.option("--words", type=click.IntRange(1), help="Of words or tags. [default: 2000]")
@click.option(
    "--min-words", type=click.IntRange(0), default=0, help="Leave out items with fewer of those words."
)
@click.option("--text-prompt", metavar="TEXT", help="Put before each text. [default: the model's own]")
@click.option("--image-column", metavar="HEADING", help="The photos' paths. [default: by the usual names]")
@click.option("--text-column", metavar="HEADING", help="The same for the texts.")
@click.option("--label-column", metavar="HEADING", help="The same for the labels.")
@label_separator
@click.option(
    "--drop-like", multiple=True, metavar="PHOTO", help="Leave out this photo and its copies. Repeat it."
)
@click.option("--photos", type=_PATH, help="The folder or zip that the listed paths start from.")
@copies_option()
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), help="For SIFT's k-means. [default: 0]")
@click.option(
    "-j", "--jobs", type=click.IntRange(1), help="Photos read at once. [default: every usable core]"
)
@click.option("--replace", is_flag=True, help="Replace a dataset of this name.")
def extract(sources: tuple[Path, ...], name: str, **options: Any) -> None:
    """Make a dataset of features from photos and texts.

    SOURCE is an items.csv with the columns image (a path from that file) and, optionally, text, labels and
    split; or list files with lines such as "a.jpg 0 1 0"; or a folder of class folders, or of train and test
    folders that hold them; or a zip of any of these; or the release of Wiki, MIRFlickr or VOC 2007. MODEL is
    a Hugging Face name or a folder.

    `raw` keeps the photos or the texts themselves, for a config's `backbone`. Then SOURCE may also be a MAT,
    NumPy or HDF5 file that holds the photos as an array.

    If it is interrupted, the same command goes on from where it stopped.
    """
    from hashbench.datasets.adding import extract_dataset

    extract_dataset(sources, name, report=click.echo, **options)

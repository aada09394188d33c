"""`hashbench data extract`."""

from pathlib import Path
from typing import Any

import click

from hashbench.cli.options import copies_option

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=_PATH)
@click.option("--name", required=True, help="What configs will call the dataset.")
@click.option("--image-features", metavar="sift|edge-histogram|MODEL", default="sift", help="[default: sift]")
@click.option("--text-features", metavar="words|tags|MODEL", default="words", help="[default: words]")
@click.option(
    "--image-size",
    metavar="PIXELS",
    type=click.IntRange(16, 4096),
    help="The side of a model's input; otherwise a photo's longest side. [default: the model's own; 512]",
)
@click.option(
    "--visual-words", type=click.IntRange(2, 100_000), default=1000, show_default=True, help="Of SIFT."
)
@click.option("--words", type=click.IntRange(1), default=2000, show_default=True, help="Of words or tags.")
@click.option(
    "--min-words", type=click.IntRange(0), default=0, help="Leave out items with fewer of those words."
)
@click.option("--photos", type=_PATH, help="The folder or zip that the listed paths start from.")
@copies_option()
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, help="For k-means.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1), help="Photos read at once. [default: every usable core]"
)
@click.option("--replace", is_flag=True, help="Replace a dataset of this name.")
def extract(
    sources: tuple[Path, ...],
    name: str,
    photos: Path | None,
    copies: Any,
    jobs: int | None,
    replace: bool,
    **features: Any,
) -> None:
    """Make a dataset of features from photos and texts.

    SOURCE is an items.csv with the columns image (a path from that file) and, optionally, text, labels and
    split; or list files with lines such as "a.jpg 0 1 0"; or a folder or zip that holds either; or the
    release of Wiki, MIRFlickr or VOC 2007. MODEL is a Hugging Face name or a folder.

    If it is interrupted, the same command goes on from where it stopped.
    """
    from contextlib import ExitStack
    from shutil import rmtree

    from joblib import cpu_count

    from hashbench.core.files import locked, remembering_interrupts
    from hashbench.datasets.catalogue import identify
    from hashbench.datasets.extractors.batches import Batches
    from hashbench.datasets.extractors.extracting import Features, extract_dataset
    from hashbench.datasets.extractors.layouts import read_collection
    from hashbench.datasets.inspection import describe_dataset
    from hashbench.datasets.library import destination, save_dataset
    from hashbench.datasets.splits import settle_copies

    path = destination(name, replace=replace)
    batches = Batches(jobs or cpu_count(), path.with_name(f".{name}.extracting"))
    with remembering_interrupts(), locked(path), ExitStack() as stack:
        destination(name, replace=replace)  # a command that held the lock may have made it
        collection = read_collection(sources, stack, photos)
        dataset, notes = settle_copies(
            extract_dataset(collection, name, Features(**features), batches), copies
        )
        save_dataset(dataset, replace=replace)
        rmtree(batches.folder, ignore_errors=True)
    click.echo("\n".join([describe_dataset(identify(dataset)), *notes, f"Saved to {path}"]))

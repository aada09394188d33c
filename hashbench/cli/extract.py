from pathlib import Path

import click


@click.command()
@click.argument("source", metavar="ITEMS.csv", type=click.Path(path_type=Path))
@click.option("--name", required=True, help="What configs will call the dataset.")
@click.option(
    "--visual-words", type=click.IntRange(2, 100_000), default=1000, show_default=True, help="Of SIFT."
)
@click.option("--words", type=click.IntRange(1), default=2000, show_default=True, help="Of the texts.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, help="For k-means.")
@click.option("-j", "--jobs", type=click.IntRange(1), help="Photos at once. [default: every usable core]")
@click.option("--replace", is_flag=True, help="Replace a dataset of this name.")
def extract(
    source: Path, name: str, visual_words: int, words: int, seed: int, jobs: int | None, replace: bool
) -> None:
    """Make a dataset of bags of words from photos and texts.

    ITEMS.csv has the columns image (a path from that file), text and labels (optional, separated by |).
    It may instead be a folder or zip that holds items.csv, or Wiki's raw release.
    """
    from contextlib import ExitStack

    from loky import cpu_count

    from hashbench.datasets.descriptions import describe_dataset
    from hashbench.datasets.extractors.extracting import extract_dataset
    from hashbench.datasets.extractors.items import read_collection
    from hashbench.datasets.library import destination, save_dataset

    destination(name, replace=replace)
    with ExitStack() as stack:
        collection = read_collection(source, stack)
        dataset = extract_dataset(
            collection,
            name,
            n_visual_words=visual_words,
            n_words=words,
            seed=seed,
            threads=jobs or cpu_count(),
        )
    path = save_dataset(dataset, replace=replace)
    click.echo(f"{describe_dataset(dataset)}\nSaved to {path}")
    if skipped := len(collection.items) - dataset.n_items:
        click.echo(
            f"Skipped {skipped:,} of {len(collection.items):,} items, whose photos are unreadable.", err=True
        )

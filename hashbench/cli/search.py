"""`hashbench search`."""

import json
from pathlib import Path

import click

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("file", type=_PATH)
@click.option("--image", type=_PATH, help="Search with this photo.")
@click.option("--text", help="Search with these words.")
@click.option("--features", type=_PATH, help="Search with each row of this file of features.")
@click.option("--view", help="The view of --features. [default: the one of that length]")
@click.option("--variable", help="The matrix to take from --features, if it has several.")
@click.option(
    "--among", metavar="VIEW", help="Compare with the items' codes in this view. [default: the first]"
)
@click.option(
    "--top", type=click.IntRange(1), default=10, show_default=True, help="How many items to return."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--sheet", type=_PATH, help="Draw the query and its results in this image file.")
@click.option("--photos", type=_PATH, help="For --sheet: where the photos are now, if they have moved.")
@click.option(
    "--method", metavar="FILE.py:Class", help="The class, if the index was made with one of your own."
)
def search(
    file: Path,
    image: Path | None,
    text: str | None,
    features: Path | None,
    view: str | None,
    variable: str | None,
    among: str | None,
    top: int,
    as_json: bool,
    sheet: Path | None,
    photos: Path | None,
    method: str | None,
) -> None:
    """Find the items of an index that are nearest to a photo, some words or rows of features."""
    from hashbench.cli.columns import echo_columns
    from hashbench.methods.registry import find_method
    from hashbench.retrieval.queries import feature_queries, photo_query, text_query
    from hashbench.retrieval.store import load_index

    if sum(query is not None for query in (image, text, features)) != 1:
        raise click.UsageError("give one of --image, --text and --features.")
    if not features and (view or variable):
        raise click.UsageError("--view and --variable apply only to --features.")
    if photos and not sheet:
        raise click.UsageError("--photos applies only to --sheet.")
    index = load_index(file, find_method(method) if method else None)
    if image:
        queries = photo_query(index, image)
    elif features:
        queries = feature_queries(index, features, view, variable)
    else:
        queries = text_query(index, text or "")
    found = index.search(queries.features, queries.view, top=top, among=among)
    if sheet:
        from hashbench.retrieval.sheet import draw_sheet

        draw_sheet(sheet, index, image or queries.names[0], found, photos)
    rows = [
        (name, rank, distance, item)
        for name, ids, distances in zip(
            queries.names, found.ids.tolist(), found.distances.tolist(), strict=True
        )
        for rank, (item, distance) in enumerate(zip(ids, distances, strict=True), start=1)
    ]
    if as_json:
        click.echo(
            json.dumps([dict(zip(("query", "rank", "distance", "id"), row, strict=True)) for row in rows])
        )
    else:
        first = 0 if len(queries.names) > 1 else 1
        echo_columns(["Query", "Rank", "Distance", "Item"][first:], [row[first:] for row in rows])

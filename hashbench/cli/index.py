"""`hashbench index`."""

from pathlib import Path
from typing import Any

import click

from hashbench.cli import options


@click.command()
@click.argument("dataset_name", metavar="DATASET")
@click.option("--method", default="thh", show_default=True, help="A method's name, or FILE.py:Class.")
@click.option("--bits", type=int, help="The code length. [default: 64]")
@click.option("-o", "--out", required=True, type=click.Path(path_type=Path), help="The index file to write.")
@options.parameters
@click.option(
    "--view", "views", multiple=True, help="A view to train on; the first is searched. [default: all]"
)
@click.option(
    "--preprocess", multiple=True, metavar="VIEW=STEPS", help="As in a config: all=l2, image=sqrt,l2."
)
@click.option("--backbone", multiple=True, metavar="VIEW=MODEL", help="The pretrained model for a raw view.")
@click.option("--split", help="Train on this split's training items, and index its database.")
@click.option("--seed", type=click.IntRange(0), help="For the method and the split. [default: 0]")
@click.option(
    "--export-codes", type=click.Path(path_type=Path), help="Also write the codes as .npy, for faiss."
)
def index(
    dataset_name: str,
    method: str,
    bits: int | None,
    out: Path,
    settings: tuple[str, ...],
    views: tuple[str, ...],
    preprocess: tuple[str, ...],
    backbone: tuple[str, ...],
    split: str | None,
    seed: int | None,
    export_codes: Path | None,
) -> None:
    """Train a method, encode the database, and save both for `hashbench search`.

    In a dataset with no split, every item is used for training and is indexed.
    """
    from hashbench.core.errors import InputError, Unsupported
    from hashbench.core.files import remembering_interrupts
    from hashbench.core.outputs import check_output
    from hashbench.datasets import load_dataset
    from hashbench.datasets.backbones import with_backbones
    from hashbench.methods.registry import locate_method
    from hashbench.plugins.saved import noting_files_read
    from hashbench.retrieval.index import build_index, training_views
    from hashbench.retrieval.store import check_replaceable, save_codes, save_index

    reference, parameters = locate_method(method), options.parse_settings(settings)
    for name, option, value, default in [("n_bits", "--bits", bits, 64), ("seed", "--seed", seed, 0)]:
        if value is not None and parameters.get(name, value) != value:
            raise click.UsageError(f"{option} and --param {name} disagree. Give one of them.")
        parameters.setdefault(name, default if value is None else value)
    hasher = reference.load()(**parameters)  # so that a wrong parameter is refused before any download
    steps: dict[str, Any] = {
        view: given.split(",") if isinstance(given, str) else given if isinstance(given, list) else [given]
        for view, given in options.parse_settings(preprocess).items()
    }
    if views and (idle := set(map(str.lower, steps)) - {"all", *map(str.lower, views)}):
        raise click.UsageError(f"--preprocess {min(idle)} cannot apply, since --view leaves that view out.")
    models = {view: str(model) for view, model in options.parse_settings(backbone).items()}
    check_replaceable(out)
    if export_codes:
        if export_codes.suffix != ".npy" or export_codes.resolve() == out.resolve():
            raise InputError(f"{export_codes}: give exported codes a name of their own that ends in .npy.")
        check_output(export_codes)
    with remembering_interrupts():
        dataset = load_dataset(dataset_name, fetch=True)
        # Here, so that a backbone's files and its cache are not taken for files that a user's method read.
        dataset = with_backbones(dataset, models, training_views(dataset, hasher, views))
        try:
            with noting_files_read(reference.plugin, parameters):
                hasher = reference.load()(**parameters)
                built = build_index(dataset, hasher, split=split, views=views, preprocess=steps)
        except Unsupported as reason:
            raise InputError(f"{hasher.name()} cannot index {dataset.name}: {reason}.") from None
        save_index(built, out)
        if export_codes:
            save_codes(built, export_codes)
    for note in hasher.notes_:
        click.echo(f"Note: {note}", err=True)
    length = f" at {hasher.n_bits} bits" if hasher.has_length else ""
    click.echo(
        f"Wrote {out}: {len(built.item_ids):,} items of {dataset.name}, {hasher.name()}{length}. "
        f"Queries may be: {', '.join(built.dimensions)}."
    )

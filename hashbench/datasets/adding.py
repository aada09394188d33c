"""`hashbench data import` and `hashbench data extract`, as functions: from files to a saved dataset."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import fields
from os import PathLike
from pathlib import Path
from shutil import rmtree
from typing import Any, TypeAlias

from hashbench.core.errors import InputError
from hashbench.core.files import locked, remembering_interrupts
from hashbench.datasets.catalogue import identify
from hashbench.datasets.dataset import Dataset
from hashbench.datasets.importing.choices import Choices, refuse_options
from hashbench.datasets.importing.reading import read_sources
from hashbench.datasets.inspection import describe_dataset
from hashbench.datasets.library import destination, load_dataset, save_dataset
from hashbench.datasets.splits import settle_copies
from hashbench.metrics.copies import Copies

logger = logging.getLogger(__name__)

Sources: TypeAlias = str | PathLike[str] | Sequence[str | PathLike[str]]


def import_dataset(
    sources: Sources,
    name: str,
    *,
    copies: Copies = "refuse",
    replace: bool = False,
    report: Callable[[str], object] = logger.info,
    **options: Any,
) -> Dataset:
    """Convert files of features and labels to a dataset, save it in the data folder, and return it.

    Args:
        sources: A file, a folder or a zip, or several.
        name: What configs and `load_dataset` will call it.
        copies: If the queries are also training or database items: `refuse`, `drop` or `keep` the copies.
        replace: Whether to replace a dataset of this name.
        report: Is given the account of which variable became what. Pass `print` to see it.
        **options: The command's other options, such as `labels="gnd"` or `index_base=1`. Those that it
            repeats are `views={"image": "X1"}`, `drop_columns=[...]` and `keep_columns=[...]`.
    """
    return load_dataset(import_files(sources, name, Choices(**options), copies, replace, report))


def import_files(
    sources: Sources,
    name: str,
    choices: Choices,
    copies: Copies,
    replace: bool,
    report: Callable[[str], object],
) -> Path:
    """`import_dataset`, without loading what was saved."""
    destination(name, replace=replace)
    with remembering_interrupts():
        imported = read_sources(_paths(sources), name, choices)
        return _save(imported.dataset, copies, replace, report, imported.origins, imported.notes)


def extract_dataset(
    sources: Sources,
    name: str,
    *,
    photos: str | PathLike[str] | None = None,
    copies: Copies = "refuse",
    jobs: int | None = None,
    replace: bool = False,
    report: Callable[[str], object] = logger.info,
    **options: Any,
) -> Dataset:
    """Make a dataset of features from photos and texts, save it in the data folder, and return it.

    Args:
        sources: An items.csv, list files, class folders, or a folder or zip that holds any of those.
            With `image_features="raw"`, also files of arrays that hold pixels.
        name: What configs and `load_dataset` will call it.
        photos: The folder or zip that listed paths start from, if that is not the list's own.
        copies: If the queries are also training or database items: `refuse`, `drop` or `keep` the copies.
        jobs: How many photos are read at once. By default, one for each usable core.
        replace: Whether to replace a dataset of this name.
        report: Is given the dataset's description. Pass `print` to see it.
        **options: The command's other options, such as `image_features="edge-histogram"` or `words=500`.
    """
    from joblib import cpu_count  # these are slow to import, and `import_dataset` does not need them

    from hashbench.datasets.extractors.batches import Batches
    from hashbench.datasets.extractors.extracting import Features, extract_features
    from hashbench.datasets.extractors.layouts import read_collection
    from hashbench.datasets.extractors.listings import Columns
    from hashbench.datasets.extractors.pixel_arrays import holds_arrays, read_pixel_arrays

    columns = Columns(**{each.name: options.pop(each.name, None) for each in fields(Columns)})
    features, path = Features(**options), destination(name, replace=replace)
    batches = Batches(jobs or cpu_count(), path.with_name(f".{name}.extracting"))
    with remembering_interrupts(), locked(path), ExitStack() as stack:
        destination(name, replace=replace)  # a command that held the lock may have made it
        paths = _paths(sources)
        if arrays := list(filter(holds_arrays, paths)):
            if features.image_features != "raw":
                raise InputError(
                    f"{arrays[0]} holds arrays. If they are features, use `hashbench data import`. "
                    "If they are pixels, add --image-features raw."
                )
            given = [key for key, value in (options | {"photos": photos}).items() if value]
            idle = [key for key in given if key not in ("image_features", "image_size")]
            refuse_options([*idle, *columns.given], "the photos are an array")
            dataset = read_pixel_arrays(paths, name, features.raw_photos)
        else:
            collection = read_collection(paths, stack, Path(photos) if photos else None, columns)
            dataset = extract_features(collection, name, features, batches)
        _save(dataset, copies, replace, report)
        rmtree(batches.folder, ignore_errors=True)
    return load_dataset(path)


def _paths(sources: Sources) -> list[Path]:
    return [Path(source) for source in ([sources] if isinstance(sources, str | PathLike) else sources)]


def _save(
    dataset: Dataset,
    copies: Copies,
    replace: bool,
    report: Callable[[str], object],
    origins: Mapping[str, str] | None = None,
    notes: Sequence[str] = (),
) -> Path:
    dataset, copy_notes = settle_copies(dataset, copies)
    description = describe_dataset(identify(dataset), origins)
    path = save_dataset(dataset, replace=replace)
    report("\n".join([description, *notes, *copy_notes, f"Saved to {path}"]))
    return path

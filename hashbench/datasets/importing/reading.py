"""From the files that a user names to a dataset."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from hashbench.core.errors import InputError
from hashbench.datasets.catalogue import name_views, pinned_release
from hashbench.datasets.damage import reading
from hashbench.datasets.exporting import EXPORT_VERSION, SUFFIXES
from hashbench.datasets.formats.sources import SourceFile, list_files
from hashbench.datasets.importing.assemble import Imported, assemble
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.matrices import compact
from hashbench.datasets.importing.releases import (
    ann_benchmarks,
    mirflickr,
    mnist,
    nus_wide,
    pascal_voc,
    wiki,
    xmedia,
)
from hashbench.datasets.importing.variables import Contents, gather, is_data_file
from hashbench.datasets.store import is_dataset_file, read_dataset

_RELEASES = (nus_wide, wiki, pascal_voc, mirflickr)
_EXPORT_RECORD = ("hashbench_export", "view_names", "view_prefixes")


def read_sources(sources: Sequence[Path | str], name: str, choices: Choices | None = None) -> Imported:
    """The validated dataset, and how it was read. Nothing is written, and a large view stays in its file."""
    choices = choices or Choices()
    paths = [Path(source) for source in sources]
    place = ", ".join(map(str, paths))
    try:
        with ExitStack() as stack:
            imported = _read(list_files(paths, stack), place, choices)
        views = {view: compact(features) for view, features in imported.dataset.views.items()}
    except MemoryError:
        raise InputError(f"{place}: the data does not fit in the memory available.") from None
    source = imported.dataset.source or ", ".join(path.resolve().name for path in paths)
    dataset = replace(imported.dataset, name=name, views=views, source=source)
    if not dataset.release and len(paths) == 1 and paths[0].is_file() and choices == Choices():
        dataset = replace(dataset, release=pinned_release(paths[0], name))
    with reading(place, "file"):
        dataset.validate()
    if not choices.views and not dataset.present and (names := name_views(dataset)):
        dataset = replace(dataset, views={new: views[old] for old, new in names.items()})
        renamed = {f"view {new}": imported.origins.get(f"view {old}", old) for old, new in names.items()}
        imported = replace(imported, origins=imported.origins | renamed)
    return replace(imported, dataset=dataset)


def _read(files: list[SourceFile], place: str, choices: Choices) -> Imported:
    for release in _RELEASES:
        if imported := release.read_release(files, place, choices):
            return imported
    data = list(filter(is_data_file, files))
    if len(data) == 1 and not data[0].member and not choices.views and is_dataset_file(data[0].path):
        reason = f"{place} is a dataset already, and is taken whole unless --view NAME=views/NAME is given"
        choices.refuse(reason, *choices.given)
        return Imported(read_dataset(data[0].path))
    contents = gather(files, place, choices)
    if not data:
        raise InputError(
            f"{place}: there is no MAT, NumPy, HDF5, PyTorch, Parquet, .fvecs or text file here."
        )
    choices = _with_exported_views(contents, choices)
    stated = ann_benchmarks.take_stated_distance(contents)
    imported = (
        xmedia.read_variables(contents, choices)
        or mnist.read_variables(contents, choices)
        or ann_benchmarks.read_variables(contents, choices, stated)
        or assemble(contents, choices)
    )
    return replace(imported, dataset=replace(imported.dataset, distance=imported.dataset.distance or stated))


def _with_exported_views(contents: Contents, choices: Choices) -> Choices:
    """A file that `hashbench data export` wrote says which variable is which view."""
    if choices.views or not all(name in contents.variables for name in _EXPORT_RECORD):
        return choices
    version, names, prefixes = (np.ravel(contents.variables.pop(name)).tolist() for name in _EXPORT_RECORD)
    if version != [EXPORT_VERSION]:
        raise InputError(f"{contents.place}: its export version is not {EXPORT_VERSION}. Upgrade hashbench.")

    def parts(prefix: str) -> str:
        return ",".join(prefix + suffix for suffix in SUFFIXES.values())

    views = {str(name): parts(str(prefix)) for name, prefix in zip(names, prefixes, strict=False)}
    choices = replace(choices, views=views, items=choices.items or "rows")
    if choices.no_labels or choices.labels:
        return choices
    return (
        replace(choices, labels=parts("L"))
        if "L_te" in contents.variables
        else replace(choices, no_labels=True)
    )

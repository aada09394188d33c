"""From the files that a user names to a dataset."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from hashbench.core.errors import InputError
from hashbench.datasets.catalogue import name_views
from hashbench.datasets.damage import reading
from hashbench.datasets.formats.assembly import Imported, assemble
from hashbench.datasets.formats.choices import Choices
from hashbench.datasets.formats.exported import read_export
from hashbench.datasets.formats.gathering import gather, is_data_file
from hashbench.datasets.formats.matrices import compact
from hashbench.datasets.formats.sources import SourceFile, list_files
from hashbench.datasets.releases import mirflickr, nus_wide, pascal_voc, wiki, xmedia
from hashbench.datasets.store import is_dataset_file, read_dataset

_RELEASES = (nus_wide, wiki, pascal_voc, mirflickr)


def import_dataset(sources: Sequence[Path | str], name: str, choices: Choices | None = None) -> Imported:
    """The validated dataset, and how it was read. Nothing is written."""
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
    with reading(place, "file"):
        dataset.validate()
    if not choices.views and (names := name_views(dataset)):
        dataset = replace(dataset, views={new: views[old] for old, new in names.items()})
        renamed = {f"view {new}": imported.origins.get(f"view {old}", old) for old, new in names.items()}
        imported = replace(imported, origins=imported.origins | renamed)
    return replace(imported, dataset=dataset)


def _read(files: list[SourceFile], place: str, choices: Choices) -> Imported:
    for release in _RELEASES:
        if imported := release.read_release(files, place, choices):
            return imported
    files = list(filter(is_data_file, files))
    if not files:
        raise InputError(f"{place}: there is no MAT, NumPy, HDF5 or text file here.")
    if len(files) == 1 and not files[0].member and not choices.views and is_dataset_file(files[0].path):
        return Imported(read_dataset(files[0].path))
    contents = gather(files, place, choices.label_column)
    return (
        xmedia.read_variables(contents, choices)
        or read_export(contents, choices)
        or assemble(contents, choices)
    )

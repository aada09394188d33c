"""Finding, fetching, loading and saving datasets by name.

Every user of `hashbench.datasets` imports this, so the catalogue, which is slow to read, is imported late.
"""

import os
import re
from dataclasses import replace as with_fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from hashbench.core.errors import InputError, suggest
from hashbench.core.files import data_folder, locked
from hashbench.datasets.attachments import IMAGE, extractor_settings
from hashbench.datasets.dataset import Dataset
from hashbench.datasets.store import read_dataset, write_dataset

if TYPE_CHECKING:
    from hashbench.datasets.catalogue import Entry

BUNDLED = {"mfeat": Path(__file__).with_name("bundled") / "mfeat.h5"}


class MissingDataset(InputError):
    """The message says how to get it."""


def present_datasets() -> dict[str, Path]:
    """The bundled datasets and those in the data folder, by name."""
    return BUNDLED | {path.stem: path for path in sorted(data_folder().glob("[!.]*.h5"))}


def how_to_get(entry: "Entry") -> str:
    """What a user must do to get a catalogue entry."""
    return f"Run: hashbench data fetch {entry.name}" if entry.download else entry.manual_steps


def steps_to_make(name: str) -> str:
    """Return how to fetch, import or extract the dataset of this name, if the catalogue knows it."""
    from hashbench.datasets.catalogue import find_entry, recipe_for

    entry = find_entry(name)
    return how_to_get(entry) if entry else recipe_for(name) or ""


def steps_that_made(dataset: Dataset) -> str:
    """Return the catalogue's steps for a dataset, or nothing if it only shares a name with ours."""
    from hashbench.datasets.catalogue import recipe_of

    if dataset.catalogue_name:
        return steps_to_make(dataset.catalogue_name)
    is_extracted = bool(extractor_settings(dataset.attachments, IMAGE))
    return steps_to_make(dataset.name) if is_extracted and recipe_of(dataset) else ""


def locate_dataset(name_or_path: str | Path, *, relative_to: Path = Path(), fetch: bool = False) -> Path:
    """With `fetch`, a missing catalogue entry is downloaded, unless HASHBENCH_OFFLINE=1."""
    from hashbench.datasets.catalogue import CATALOGUE, find_entry, recipe_for

    name, present = str(name_or_path).strip(), present_datasets()
    if name in present:
        return present[name]
    path = relative_to / Path(name).expanduser()
    if path.is_file():
        return path
    entry = find_entry(name)
    for other, found in present.items():
        if other.lower() == name.lower() or (entry and find_entry(other) is entry):
            return found
    if entry and entry.download and fetch and not is_offline():
        return fetch_dataset(entry.name)
    if entry:
        raise MissingDataset(f"dataset {entry.name} is not in {data_folder()}. {how_to_get(entry)}")
    if recipe := recipe_for(name):
        raise MissingDataset(f"dataset {name} is not in {data_folder()}. {recipe}")
    if path.suffix.lower() in (".h5", ".hdf5") or Path(name).name != name:
        raise MissingDataset(f"{path}: no such dataset file.")
    raise MissingDataset(
        f"there is no dataset {name!r} in {data_folder()}. {suggest(name, [*present, *CATALOGUE])} "
        f"To add your own features, run: hashbench data import FILE --name {name}. "
        f"For photos: hashbench data extract items.csv --name {name}"
    )


def load_dataset(name_or_path: str | Path, *, relative_to: Path = Path(), fetch: bool = False) -> Dataset:
    """A validated dataset, from the data folder by name or from an .h5 file by path."""
    from hashbench.datasets.catalogue import MFEAT_SPLITS, identify

    path = locate_dataset(name_or_path, relative_to=relative_to, fetch=fetch)
    steps = steps_to_make(path.stem)
    dataset = with_fields(identify(read_dataset(path)), how_to_remake=f"{steps} --replace" if steps else "")
    return with_fields(dataset, drawn_splits=MFEAT_SPLITS) if path == BUNDLED["mfeat"] else dataset


def destination(name: str, *, replace: bool = False) -> Path:
    """Where a dataset of this name may be written. Ask before long work, so as to fail early."""
    if not re.fullmatch(r"\w[\w.+-]{0,99}", name):
        raise InputError(f"{name!r} cannot name a dataset. Use up to 100 letters, digits and _ . + -")
    if name.lower() in BUNDLED:
        raise InputError(f"{name} is the name of a bundled dataset. Choose another.")
    path = data_folder() / f"{name}.h5"
    if path.exists() and not replace:
        raise InputError(f"dataset {name} already exists, at {path}. Choose another name, or add --replace.")
    return path


def save_dataset(dataset: Dataset, *, replace: bool = False) -> Path:
    """Into the data folder. A dataset that was there is untouched until the new one is whole."""
    path = destination(dataset.name, replace=replace)
    dataset.validate()
    with locked(path):
        destination(dataset.name, replace=replace)  # another import may have come first
        write_dataset(dataset, path)
    return path


def is_offline() -> bool:
    """Whether HASHBENCH_OFFLINE forbids downloads."""
    return os.environ.get("HASHBENCH_OFFLINE", "").strip().lower() not in ("", "0", "false", "no")


def fetch_dataset(name: str, *, url: str | None = None, replace: bool = False) -> Path:
    """Download, check and convert a catalogue entry. `url` is another copy of the same file."""
    # Imported here, so that loading a dataset does not pay for an HTTP client and every importer.
    from hashbench.datasets.catalogue import CATALOGUE, find_entry
    from hashbench.datasets.downloading import DownloadFailed, download
    from hashbench.datasets.importing.reading import read_sources

    if (entry := find_entry(name)) is None:
        raise InputError(f"{name!r} is not in the catalogue. {suggest(name, CATALOGUE)}")
    destination(entry.name, replace=replace)
    if entry.download is None:
        raise MissingDataset(f"{entry.name} has no download that can be checked. {entry.manual_steps}")
    if is_offline():
        raise MissingDataset(
            f"HASHBENCH_OFFLINE forbids downloading {entry.name}. By hand: {entry.manual_steps}"
        )
    source = with_fields(entry.download, url=url or entry.download.url)
    with TemporaryDirectory(prefix="hashbench-") as folder:
        file = Path(folder) / entry.download.url.rpartition("/")[2]
        try:
            download(source, file)
        except DownloadFailed as error:
            raise MissingDataset(f"{error} Nothing was saved. By hand: {entry.manual_steps}") from None
        dataset = read_sources([file], entry.name).dataset
    # Another run may have fetched it meanwhile, which is no error.
    return save_dataset(with_fields(dataset, source=entry.download.url, release=entry.name), replace=True)

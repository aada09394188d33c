"""Finding, loading and saving datasets by name."""

import re
from pathlib import Path

from hashbench.core.errors import InputError, suggest
from hashbench.core.files import data_folder
from hashbench.datasets.dataset import Dataset
from hashbench.datasets.store import read_dataset, write_dataset

BUNDLED = {"mfeat": Path(__file__).with_name("bundled") / "mfeat.h5"}


class MissingDataset(InputError):
    """The message says how to get it."""


def present_datasets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(data_folder().glob("[!.]*.h5"))} | BUNDLED


def locate_dataset(name_or_path: str | Path, *, relative_to: Path = Path(), fetch: bool = False) -> Path:
    present = present_datasets()
    if str(name_or_path) in present:
        return present[str(name_or_path)]
    path = relative_to / Path(name_or_path).expanduser()
    if path.is_file():
        return path
    raise MissingDataset(f"no dataset {str(name_or_path)!r}. {suggest(name_or_path, present)}")


def load_dataset(name_or_path: str | Path, *, relative_to: Path = Path(), fetch: bool = False) -> Dataset:
    return read_dataset(locate_dataset(name_or_path, relative_to=relative_to, fetch=fetch))


def save_dataset(dataset: Dataset, *, replace: bool = False) -> Path:
    if not re.fullmatch(r"\w[\w.+-]{0,99}", dataset.name):
        raise InputError(f"{dataset.name!r} cannot name a dataset.")
    path = data_folder() / f"{dataset.name}.h5"
    if path.exists() and not replace:
        raise InputError(f"{path} exists. Choose another name, or pass --replace.")
    dataset.validate()
    write_dataset(dataset, path)
    return path

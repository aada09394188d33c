"""Models and indexes as versioned HDF5 files. docs/formats.md gives the layout."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np

from hashbench.core.errors import InputError
from hashbench.core.outputs import check_output, write_output
from hashbench.datasets.damage import Damaged
from hashbench.datasets.formats.hdf5 import as_text, open_hdf5, read_array
from hashbench.datasets.formats.hdf5_writing import new_hdf5, storable, write_array
from hashbench.datasets.migrations import upgrade_attachments
from hashbench.methods.base import Hasher
from hashbench.methods.registry import find_method, method_names, registered_name
from hashbench.plugins.saved import changed_sources, sources_of
from hashbench.retrieval.index import Index
from hashbench.retrieval.state import read_state, write_state

FORMAT = "hashbench-index"
# Version 1 had no stamps of a user's sources. Version 2 had no checksums, and other settings of extractors.
FORMAT_VERSION = 3


def save_model(hasher: Hasher, path: str | Path) -> None:
    """Write a fitted model. It replaces an earlier model or index, but no file of the user's."""
    with _new_file(Path(path)) as file:
        _write_model(file, hasher)


def load_model(path: str | Path, method: type[Hasher] | None = None) -> Hasher:
    """From a model or an index. A file never brings code, so give `method` if it is a class of your own."""
    with _opened(Path(path)) as file:
        return _read_model(file, method)


def save_index(index: Index, path: str | Path) -> None:
    """Write an index. It replaces an earlier model or index, but no file of the user's."""
    with _new_file(Path(path)) as file:
        _write_model(file, index.hasher)
        inputs = {name: getattr(index, name) for name in ("preprocessing", "dimensions", "attachments")}
        write_state(file.create_group("inputs"), inputs)
        write_array(file, "item_ids", index.item_ids)
        for view, codes in index.codes.items():
            write_array(file, f"codes/{view}", codes)


def load_index(path: str | Path, method: type[Hasher] | None = None) -> Index:
    """Give `method` if it is a class of your own. It is refused if its source has changed since."""
    with _opened(Path(path)) as file:
        if "codes" not in file:
            raise InputError("it holds a model but no database. Make an index with `hashbench index`.")
        hasher, inputs = _read_model(file, method), read_state(file["inputs"])
        item_ids = file["item_ids"][()]
        codes = {view: file["codes"][view][()] for view in inputs["dimensions"]}
        n_bytes = -(-hasher.n_bits // 8) if hasher.has_length else next(iter(codes.values())).shape[-1]
        if any(packed.shape != (len(item_ids), n_bytes) for packed in codes.values()):
            raise Damaged("its codes do not fit its items and its model")
        inputs["attachments"] = upgrade_attachments(inputs["attachments"])
        return Index(hasher, codes=codes, item_ids=item_ids, **inputs)


def save_codes(index: Index, path: Path) -> None:
    """The first view's database, as the bytes that `faiss.IndexBinary.add` takes."""
    with write_output(path) as scratch, scratch.open("wb") as file:
        np.save(file, index.codes[index.choose_view(None)])


def check_replaceable(path: Path) -> None:
    """Refuse, before any training, a path that `save_index` would refuse."""
    check_output(path, _is_ours)


def _is_ours(path: Path) -> bool:
    """Datasets end in .h5 too, and a slip of the keyboard must not cost one. An empty file may go."""
    if not path.stat().st_size:
        return True
    if not h5py.is_hdf5(path):
        return False
    with open_hdf5(path, place=path) as file:
        return as_text(file.attrs.get("format")) == FORMAT


@contextmanager
def _new_file(path: Path) -> Iterator[h5py.File]:
    with write_output(path, _is_ours) as scratch, new_hdf5(scratch) as file:
        file.attrs.update(format=storable(FORMAT), format_version=FORMAT_VERSION)
        yield file


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    with open_hdf5(path, place=path) as file:
        if as_text(file.attrs.get("format")) != FORMAT:
            raise InputError("this is not a hashbench index. Make one with `hashbench index`.")
        if (version := file.attrs["format_version"]) not in range(1, FORMAT_VERSION + 1):
            raise InputError(f"it has format version {version}, not {FORMAT_VERSION}. Upgrade hashbench.")
        try:
            yield file
        except (
            json.JSONDecodeError,
            KeyError,
        ) as error:  # the early versions have no checksums to tell of it
            raise Damaged(f"its description of the model is unsound: {error}") from error


def _write_model(file: h5py.File, hasher: Hasher) -> None:
    hasher.check_fitted()
    group = file.create_group("model")
    group.attrs["method"] = storable(registered_name(type(hasher)) or "")
    group.attrs["class"] = storable(type(hasher).__name__)
    group.attrs["parameters"] = storable(json.dumps(hasher.fitted_with_))
    write_array(group, "sources", [json.dumps(sources_of(type(hasher)))])
    arrays = {name: value for name, value in hasher.get_params().items() if isinstance(value, np.ndarray)}
    if arrays:  # JSON holds only their descriptions
        write_state(group.create_group("array_parameters"), arrays)
    # A parameter that fitting has changed is state too.
    unfitted = vars(type(hasher)(**hasher.fitted_with_ | arrays)) | {"fitted_with_": hasher.fitted_with_}
    state = {
        name: value
        for name, value in vars(hasher).items()
        if name not in unfitted or repr(value) != repr(unfitted[name])
    }
    write_state(group, state)


def _read_model(file: h5py.File, method: type[Hasher] | None) -> Hasher:
    group = file["model"]
    name, class_name = as_text(group.attrs["method"]), as_text(group.attrs["class"])
    if method is None:
        if name not in method_names():
            raise InputError(
                f"it was made with your own class {class_name}, and a file never brings code with it. "
                f"Name the class: --method FILE.py:{class_name}"
            )
        method = find_method(name)
    elif method.__name__ != class_name:
        raise InputError(f"it was made with {class_name}, not {method.__name__}.")
    sources = json.loads(read_array(group["sources"]).item()) if "sources" in group else {}
    if changed := changed_sources(sources, method):
        raise InputError(
            f"{', '.join(changed[:3])} has changed since {class_name} was trained, so it might now code "
            "queries unlike the database. Undo the change, or train it again."
        )
    arrays = read_state(group["array_parameters"]) if "array_parameters" in group else {}
    hasher = method(**json.loads(group.attrs["parameters"]) | arrays)
    hasher.fitted_with_ = hasher.plain_params()
    vars(hasher).update(read_state(group))
    return hasher
